package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/enidrift/enidrift/reconcile"
)

// A card shows one incident. Its head says what is wrong and how badly, and
// its details say where and how to mend it.

const (
	maxTitle    = 300
	maxSentence = 700
	maxName     = 250
	maxPathRows = 12
	// The most that each part of the details takes, and the least that the fix leaves them.
	maxPart, minPart = 2000, 600
)

func badge(severity reconcile.Severity) (icon, word string) {
	switch severity {
	case reconcile.Critical:
		return "🔴", "Critical"
	case reconcile.Warning:
		return "🟠", "Warning"
	}
	return "🔵", "Info"
}

func headline(a reconcile.Alert) text {
	icon, word := badge(a.Incident.Severity)
	switch a.Kind {
	case reconcile.AlertWorse:
		word += ", now worse"
	case reconcile.AlertReminder:
		word += ", still open"
	case reconcile.AlertResolved:
		icon, word = "✅", "Resolved"
	case reconcile.AlertIgnored:
		icon, word = "🔕", "Now ignored"
	}
	return join(" ", own("%s", icon), bold(join(" ", own("%s:", word), prose(a.Incident.Title, maxTitle))))
}

func place(account, region string) text {
	return join(" ", prose(account, 40), prose(region, 40))
}

func since(a reconcile.Alert) text {
	if a.Since.IsZero() || a.Kind == reconcile.AlertNew {
		return text{}
	}
	return join(" ", own("first seen"), date(a.Since))
}

func cardHead(a reconcile.Alert, mentions text, remark string) []block {
	in := a.Incident
	return withFootnote(
		section(join(" ", headline(a), mentions), labelled("Impact", prose(in.Impact, maxSentence)), labelled("Cause", prose(in.Cause, maxSentence))),
		place(in.Account, in.Region), join(" · ", consoleLinks(a)...), since(a), own("%s", remark))
}

func withFootnote(b block, parts ...text) []block {
	if note := join(" · ", parts...); note != (text{}) {
		return []block{b, footnote(note)}
	}
	return []block{b}
}

// endCard replaces the card of an incident that has ended.
func endCard(a reconcile.Alert) message {
	_, was := badge(a.Incident.Severity)
	remark := own("was %s", strings.ToLower(was))
	if a.Kind == reconcile.AlertIgnored {
		remark = own("an ignore rule accepts it, and the drift is still there")
	}
	return message{summary: headline(a).plain, blocks: withFootnote(section(headline(a)),
		place(a.Incident.Account, a.Incident.Region), join(" · ", consoleLinks(a)...), since(a), remark)}
}

func endReply() message {
	const words = "✅ Resolved: the last audit checked this again and found no drift."
	return message{summary: words, blocks: []block{section(own(words))}}
}

// cardDetails fits in room, if that is at least 4*minPart. The fix has first
// call on it. Findings repeat what the path shows, so beside one they are shown only if asked for.
func cardDetails(a reconcile.Alert, room int, withFindings bool) []block {
	in := a.Incident
	var parts []func(room int) []block
	if len(in.Path) > 0 {
		parts = append(parts, func(room int) []block { return pathTable(in.Path, room) })
	}
	if len(a.Findings) > 0 && (withFindings || len(in.Path) == 0) {
		parts = append(parts, func(room int) []block { return findingList(a.Findings, a.Incident.Cause, room) })
	}
	if len(in.Locations) > 0 {
		parts = append(parts, func(room int) []block { return stateList(in.Locations, room) })
	}
	fix := fixSteps(in.Fix, room-len(parts)*minPart)
	room -= size(fix...)
	var blocks []block
	for i, part := range parts {
		blocks = append(blocks, part(min(maxPart, room-size(blocks...)-(len(parts)-1-i)*minPart))...)
	}
	return append(blocks, fix...)
}

func more(noun string) func(int) text {
	return func(n int) text {
		return own("%s left out; the run's report has all.", count(n, noun))
	}
}

// pathTable lists broken hops first.
func pathTable(path []reconcile.Hop, room int) []block {
	var broken, whole []reconcile.Hop
	for _, hop := range path {
		if hop.Broken {
			broken = append(broken, hop)
		} else {
			whole = append(whole, hop)
		}
	}
	path = slices.Concat(broken, whole)
	for n := min(len(path), maxPathRows); n > 0; n-- {
		blocks := []block{section(bold(own("Path")), codeBlock(table(path[:n])))}
		if n < len(path) {
			blocks = append(blocks, footnote(more("path row")(len(path)-n)))
		}
		if fits(blocks[0], room) && size(blocks...) <= room {
			return blocks
		}
	}
	return []block{footnote(more("path row")(len(path)))}
}

// table keeps rows short, because Slack wraps a code block: each interface has a line of its own.
func table(path []reconcile.Hop) string {
	cell := func(s string) string { return prose(s, 80).plain }
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, hop := range path {
		mark, group := "·", ""
		if hop.Broken {
			mark = "✗"
		}
		if hop.Group != "" {
			group = " in " + cell(hop.Group)
		}
		_, _ = fmt.Fprintf(w, "%s %s%s: %s\n", mark, cell(hop.Target), group, cell(hop.Status))
		row := func(label string, i reconcile.Interface) {
			if i != (reconcile.Interface{}) {
				_, _ = fmt.Fprintf(w, "    %-8s %s\t%s\t%s\n", label, cmp.Or(cell(i.ENI), "-"), cmp.Or(cell(i.Subnet), "-"), cmp.Or(cell(i.Zone), "-"))
			}
		}
		if hop.Recorded != hop.Live {
			row("recorded", hop.Recorded)
		}
		row("live", hop.Live)
	}
	_ = w.Flush()
	return strings.TrimRight(out.String(), "\n")
}

// findingList names only the resource of a finding whose message the card already gives as its cause.
func findingList(findings []reconcile.Finding, cause string, room int) []block {
	var lines []text
	for _, f := range findings {
		detail := f.Message
		if detail == "" || detail == cause {
			detail = f.Resource
		}
		lines = append(lines, join(" ", own("•"), code(f.Rule, 40), prose(detail, maxTitle)))
	}
	return list(bold(own("Findings")), lines, room, more("finding"))
}

func stateList(locations []reconcile.Location, room int) []block {
	const maxAddresses = 3
	var states []string
	addresses := map[string][]string{}
	for _, at := range locations {
		if _, seen := addresses[at.State]; !seen {
			states, addresses[at.State] = append(states, at.State), nil
		}
		if at.Address != "" && !slices.Contains(addresses[at.State], at.Address) {
			addresses[at.State] = append(addresses[at.State], at.Address)
		}
	}
	var lines []text
	for _, state := range states {
		var names []text
		for i, address := range addresses[state] {
			if i == maxAddresses {
				names = append(names, own("and %d more", len(addresses[state])-i))
				break
			}
			names = append(names, code(address, 120))
		}
		lines = append(lines, join("\n    ", join(" ", own("•"), code(cmp.Or(state, "-"), maxName)), join(", ", names...)))
	}
	return list(bold(own("Terraform")), lines, room, more("state"))
}

// fixSteps gives each step a code block to copy. It stops at the first step
// that it cannot show whole, because a later one may be safe only after it.
func fixSteps(steps []string, room int) []block {
	leftOut := func(shown int) block {
		which := fmt.Sprintf("Steps %d to %d of the fix are", shown+1, len(steps))
		if shown+1 == len(steps) {
			which = fmt.Sprintf("Step %d of the fix is", len(steps))
		}
		return section(own("⚠️ %s left out: too long, or not safe to show here. Take the whole fix from the run's report.", which))
	}
	var blocks []block
	for i, step := range steps {
		step = defuseComments(strings.TrimRight(step, "\n"))
		b := section(codeBlock(step))
		if i == 0 {
			b = section(bold(own("Fix")), b.text)
		}
		limit := room - size(blocks...)
		if i < len(steps)-1 {
			limit -= size(leftOut(i + 1))
		}
		if !showable(step) || !fits(b, limit) {
			return append(blocks, leftOut(i))
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// defuseComments changes only a step's leading comments. A later line that begins with # may be inside quotes.
func defuseComments(step string) string {
	lines := strings.Split(step, "\n")
	for i := 0; i < len(lines) && strings.HasPrefix(lines[i], "#"); i++ {
		lines[i] = defuse(clean(lines[i]))
	}
	return strings.Join(lines, "\n")
}
