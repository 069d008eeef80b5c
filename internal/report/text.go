package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

func text(r *results.Report, o Options) string {
	t := &terminal{Options: o}
	all := present.Incidents(r)
	headline := present.ReportHeadline(r, o.Plan)
	tone := yellow
	switch {
	case len(all) > 0:
		tone = severityStyles[present.Gravest(r.Incidents)]
	case headline.AllClear:
		tone = green
	}
	t.line(bold+";"+tone, headline.String())

	if worst := present.WorstOutage(r); len(all) < 2 || worst != all[0].Title {
		t.hang("  ", plain, worst)
	}
	if len(all) > 1 {
		// The first incident's fix can fill a screen, so all are named before it.
		headlines, rest := capped(all, maxHeadlines, "incident")
		for i, in := range headlines {
			t.hang(fmt.Sprintf("  %*d. %-8s  ", len(fmt.Sprint(len(headlines))), i+1, in.Severity), severityStyles[in.Severity], in.Title)
		}
		t.note("  ", rest)
	}
	shown, rest := capped(all, maxIncidents, "incident")
	for i, in := range shown {
		t.incident(in, fmt.Sprintf("%d of %d", i+1, len(all)))
	}
	if rest != "" {
		t.blank()
		t.note("", rest)
	}
	if len(r.Applies) > 0 {
		t.rule(strings.ToUpper(appliesHeading), cyan)
		t.note("  ", appliesAdvice)
		t.steps(present.Steps(r.Applies), maxApplies)
	}
	sections := present.Sections(r)
	t.sections(sections)
	if len(all)+len(sections) > 0 {
		t.blank()
	}
	t.line(plain, present.Coverage(r, o.Plan))
	return t.String()
}

func (t *terminal) incident(in present.Incident, position string) {
	t.rule(strings.ToUpper(string(in.Severity))+" "+position, severityStyles[in.Severity])
	for _, line := range wrap(in.Title, width) {
		t.line(bold, line)
	}
	t.hang("  ID      ", bold, in.ID)
	t.hang("  Where   ", bold, fields(present.Place("", in.Account, in.Region), Printable))
	paths, rest := capped(in.Paths, maxPaths, "path")
	for _, p := range paths {
		t.hang("  Path    ", bold, present.PathStatus(p)+": "+p.Name)
	}
	t.note("          ", rest)
	t.hang("  Impact  ", bold, in.Impact)
	t.hang("  Cause   ", bold, in.Cause)
	changed, lookup := in.Changed()
	t.hang("  Change  ", bold, changed)
	if lookup != "" {
		t.line(plain, "          "+lookup)
	}
	t.targets(in)
	if len(in.Chain) > 0 {
		t.heading("Chain of cause")
		t.line(plain, "    "+in.Chain[0])
		for _, link := range in.Chain[1:] {
			t.line(plain, "    -> "+link)
		}
	}
	t.findings(in)
	if len(in.Locations) > 0 {
		t.heading("Terraform")
		t.states(present.States(in.Locations))
	}
	if steps := in.FixSteps(); len(steps) > 0 {
		t.heading(fixHeading(t.Plan, steps))
		t.steps(steps, maxSteps)
	}
}

func (t *terminal) targets(in present.Incident) {
	hops, more := in.Targets(maxTargets)
	if len(hops) == 0 {
		return
	}
	// One table is laid out for all groups, so that their columns line up.
	rows := [][]string{{"TARGET", "STATUS", "SEEN IN", "ENI", "SUBNET", "ZONE"}}
	heights := make([]int, len(hops))
	for i, hop := range hops {
		target, status := cmp.Or(hop.Target, "-"), cmp.Or(hop.Status, "-")
		sides := present.Sides(hop)
		if len(sides) == 0 {
			sides = []present.Side{{}}
		}
		for _, side := range sides {
			rows = append(rows, []string{target, status, cmp.Or(side.Source, "-"), cmp.Or(side.ENI, "-"), cmp.Or(side.Subnet, "-"), cmp.Or(side.Zone, "-")})
			target, status = "", ""
		}
		heights[i] = len(sides)
	}

	lines := columns(rows)
	header, lines := lines[0], lines[1:]
	for i, hop := range hops {
		if i == 0 || hop.Group != hops[i-1].Group {
			t.heading(tableHeading(hop.Group))
			t.line(faint, "  "+header)
		}
		mark, tone := "  ", plain
		if hop.Broken {
			mark, tone = "! ", red
		}
		for range heights[i] {
			t.line(tone, mark+lines[0])
			mark, lines = "  ", lines[1:]
		}
	}
	t.note("    ", leftOut(more, "target"))
}

func (t *terminal) findings(in present.Incident) {
	briefs, rest := capped(in.Briefs(), maxBriefs, "finding")
	if len(briefs) == 0 {
		return
	}
	t.heading("Findings")
	ruleWidth := 0
	for _, b := range briefs {
		ruleWidth = max(ruleWidth, len(b.Rule))
	}
	for _, b := range briefs {
		label := fmt.Sprintf("    %-8s  %-*s  ", b.Severity, ruleWidth, b.Rule)
		t.hang(label, severityStyles[b.Severity], cmp.Or(b.Message, few(b.Resources, Printable), "-"))
		indent := strings.Repeat(" ", len(label))
		if both := words.Join("; ", labelled("expected:", b.Expected), labelled("actual:", b.Actual)); len(label)+len(both) <= width {
			t.hang(indent, plain, both)
		} else {
			t.hang(indent+"expected: ", plain, b.Expected)
			t.hang(indent+"actual:   ", plain, b.Actual)
		}
	}
	t.note("    ", rest)
}

func (t *terminal) states(all []present.State) {
	states, rest := capped(all, maxStates, "state")
	for _, state := range states {
		t.line(plain, "    "+state.Name)
		addresses, rest := capped(state.Addresses, maxAddresses, "address")
		for _, address := range addresses {
			t.line(plain, "      "+address)
		}
		t.note("      ", rest)
	}
	t.note("    ", rest)
}

// steps prints at the margin, since indenting would change a quoted line break.
func (t *terminal) steps(all []present.Step, limit int) {
	steps, rest := pasteable(all, limit)
	for _, step := range steps {
		t.blank()
		script := step.Script
		step.Script = ""
		t.lines(cyan, step.Text(Printable))
		t.lines(plain, script)
	}
	if rest != "" {
		t.blank()
		t.line(yellow, "# "+rest)
	}
}

func (t *terminal) sections(all []present.Section) {
	for _, section := range all {
		tone := yellow
		if section.Kind == present.Notices {
			tone = cyan
		}
		t.rule(strings.ToUpper(section.Title), tone)
		remarks, rest := capped(section.Remarks, maxRemarks[section.Kind], section.Noun)
		for _, r := range remarks {
			t.WriteString("  " + words.Join("  ", t.paint(tone, r.Subject), fields(r.Place, Printable)) + "\n")
			t.hang("    ", plain, r.Message)
			t.states(r.States)
		}
		t.note("  ", rest)
	}
}
