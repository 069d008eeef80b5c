package slack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

const (
	maxPathRows = 12
	// The most that each part of the details takes, and the least that the fix leaves them.
	maxPart, minPart = 2000, 600
)

// details is the reply under an incident's card. It repeats the cause, since the card is replaced when the incident ends.
func details(a results.Alert) message {
	in := present.Of(a)
	changed, _ := in.Changed()
	blocks := []block{section(join(" ", bold(own("Details and fix:")), prose(in.Title, maxTitle)), labelled("Where", place(in.Account, in.Region)),
		labelled("Cause", prose(in.Cause, 2*maxSentence)),
		labelled("Impact", prose(in.Impact, 2*maxSentence)), labelled("Change", prose(changed, maxSentence)))}
	blocks = append(blocks, lookupCommand(in)...)

	var parts []func(room int) []block
	if len(in.Paths) > 1 {
		parts = append(parts, func(room int) []block { return pathList(in.Paths, room) })
	}
	if len(in.Path) > 0 {
		parts = append(parts, func(room int) []block { return pathTable(in, room) })
	}
	if briefs := in.Briefs(); len(briefs) > 0 {
		parts = append(parts, func(room int) []block { return findingList(briefs, room) })
	}
	if len(in.Locations) > 0 {
		parts = append(parts, func(room int) []block { return stateList(in.Locations, room) })
	}
	// The fix has first call on the room.
	fix := fixSteps(in.FixSteps(), maxMessage-size(blocks...)-len(parts)*minPart)
	for i, part := range parts {
		blocks = append(blocks, part(min(maxPart, maxMessage-size(fix...)-size(blocks...)-(len(parts)-1-i)*minPart))...)
	}
	return message{summary: "Details and fix: " + clean(in.Title), blocks: slices.Concat(blocks, fix)}
}

// lookupCommand shows how to search CloudTrail by hand, if the audit's own search found nothing.
func lookupCommand(in present.Incident) []block {
	_, command := in.Changed()
	if b := section(codeBlock(command)); command != "" && showable(command) && fits(b, maxPart) {
		return []block{b}
	}
	return nil
}

// changeFound is the reply that says who caused an incident, once CloudTrail has the event.
func changeFound(a results.Alert) message {
	changed, _ := present.Of(a).Changed()
	return oneSection(labelled("Change", prose(changed, maxSentence)))
}

func pathList(paths []results.Path, room int) []block {
	var lines []text
	for _, p := range paths {
		lines = append(lines, join(" ", own("•"), pathStatus(p)))
	}
	return list(bold(own("Paths")), lines, room, more("path"))
}

func more(noun string) func(int) text {
	return func(n int) text {
		return own("%s left out; the run's report has all.", words.Count(n, noun))
	}
}

func pathTable(in present.Incident, room int) []block {
	for n := min(len(in.Path), maxPathRows); n > 0; n-- {
		hops, leftOut := in.Targets(n)
		blocks := []block{section(bold(own("Targets")), codeBlock(table(hops)))}
		if leftOut > 0 {
			blocks = append(blocks, footnote(more("target")(leftOut)))
		}
		if fits(blocks[0], room) && size(blocks...) <= room {
			return blocks
		}
	}
	return []block{footnote(more("target")(len(in.Path)))}
}

// table keeps rows short, because Slack wraps a code block: each interface has a line of its own.
func table(path []results.Hop) string {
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

func stateList(locations []results.Location, room int) []block {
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
		script, ok := stepBlock(step)
		b := section(script)
		if i == 0 {
			b = section(bold(own("Fix")), b.text)
		}
		limit := room - size(blocks...)
		if i < len(steps)-1 {
			limit -= size(leftOut(i + 1))
		}
		if !ok || !fits(b, limit) {
			return append(blocks, leftOut(i))
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// stepBlock returns a step as a code block, and whether that shows it exactly.
func stepBlock(step present.Step) (text, bool) {
	lines := step.Text(func(s string) string { return defuse(clean(s)) })
	return codeBlock(lines), step.Pasteable() && showable(lines)
}
