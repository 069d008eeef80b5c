package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/reconcile"
)

// A card shows one incident. Its head says what is wrong and how badly, and
// its details say where and how to fix it.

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
	in := present.Of(a)
	changed, _ := in.Changed()
	return withFootnote(
		section(join(" ", headline(a), mentions), labelled("Impact", prose(in.Impact, maxSentence)), labelled("Cause", prose(in.Cause, maxSentence)),
			labelled("Change", prose(changed, maxSentence))),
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

// cardDetails fits in room, if that is at least 4*minPart. The fix has first call on it.
// Beside a table of targets, findings that add nothing to it are shown only if asked for.
func cardDetails(a reconcile.Alert, room int, withFindings bool) []block {
	in := present.Of(a)
	var parts []func(room int) []block
	briefs := in.Briefs()
	if len(in.Path) > 0 {
		parts = append(parts, func(room int) []block { return pathTable(in, room) })
		briefs = slices.DeleteFunc(briefs, func(b present.Brief) bool { return !withFindings && b.Message == "" })
	}
	if len(briefs) > 0 {
		parts = append(parts, func(room int) []block { return findingList(briefs, room) })
	}
	if len(in.Locations) > 0 {
		parts = append(parts, func(room int) []block { return stateList(in.Locations, room) })
	}
	fix := fixSteps(in.FixSteps(), room-len(parts)*minPart)
	room -= size(fix...)
	var blocks []block
	for i, part := range parts {
		blocks = append(blocks, part(min(maxPart, room-size(blocks...)-(len(parts)-1-i)*minPart))...)
	}
	return append(blocks, fix...)
}

func more(noun string) func(int) text {
	return func(n int) text {
		return own("%s left out; the run's report has all.", present.Count(n, noun))
	}
}

func pathTable(in present.Incident, room int) []block {
	for n := min(len(in.Path), maxPathRows); n > 0; n-- {
		hops, leftOut := in.Targets(n)
		blocks := []block{section(bold(own("Path")), codeBlock(table(hops)))}
		if leftOut > 0 {
			blocks = append(blocks, footnote(more("path row")(leftOut)))
		}
		if fits(blocks[0], room) && size(blocks...) <= room {
			return blocks
		}
	}
	return []block{footnote(more("path row")(len(in.Path)))}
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
		for _, side := range present.Sides(hop) {
			_, _ = fmt.Fprintf(w, "    %-9s %s\t%s\t%s\n", side.Source, cmp.Or(cell(side.ENI), "-"), cmp.Or(cell(side.Subnet), "-"), cmp.Or(cell(side.Zone), "-"))
		}
	}
	_ = w.Flush()
	return strings.TrimRight(out.String(), "\n")
}

func findingList(briefs []present.Brief, room int) []block {
	var lines []text
	for _, b := range briefs {
		lines = append(lines, join(" ", own("•"), code(b.Rule, 40), prose(b.Message, maxTitle), firstNames(b.Resources)))
	}
	return list(bold(own("Findings")), lines, room, more("finding"))
}

// firstNames shows the first few names, and counts the rest.
func firstNames(names []string) text {
	const most = 3
	var shown []text
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, code(name, 120))
	}
	if len(names) > most {
		shown = append(shown, own("and %d more", len(names)-most))
	}
	return join(", ", shown...)
}

func stateList(locations []reconcile.Location, room int) []block {
	var lines []text
	for _, state := range present.States(locations) {
		lines = append(lines, join("\n    ", join(" ", own("•"), code(state.Name, maxName)), firstNames(state.Addresses)))
	}
	return list(bold(own("Terraform")), lines, room, more("state"))
}

// fixSteps gives each step a code block to copy. It stops at the first step
// that it cannot show whole, because a later one may be safe only after it.
func fixSteps(steps []present.Step, room int) []block {
	leftOut := func(shown int) block {
		which := fmt.Sprintf("Steps %d to %d of the fix are", shown+1, len(steps))
		if shown+1 == len(steps) {
			which = fmt.Sprintf("Step %d of the fix is", len(steps))
		}
		return section(own("⚠️ %s left out: too long, or not safe to show here. Take the whole fix from the run's report.", which))
	}
	var blocks []block
	for i, step := range steps {
		lines := step.Text(func(s string) string { return defuse(clean(s)) })
		b := section(codeBlock(lines))
		if i == 0 {
			b = section(bold(own("Fix")), b.text)
		}
		limit := room - size(blocks...)
		if i < len(steps)-1 {
			limit -= size(leftOut(i + 1))
		}
		if !step.Pasteable() || !showable(lines) || !fits(b, limit) {
			return append(blocks, leftOut(i))
		}
		blocks = append(blocks, b)
	}
	return blocks
}
