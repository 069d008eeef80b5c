package report

import (
	"cmp"
	"strings"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// Budgets in bytes. Together they stay under the 65,536 characters that GitHub takes in a comment.
const (
	incidentBudget = 36_000
	headlineBudget = 4_000
	appliesBudget  = 8_000
)

var sectionBudgets = map[present.SectionKind]int{present.PathsDown: 2_000, present.Gaps: 6_000, present.NotVerified: 4_000,
	present.SkippedChecks: 1_500, present.Notices: 2_000}

// page builds Markdown from blocks that are already escaped.
type page struct{ strings.Builder }

// block adds lines as one block, skipping the empty ones.
func (p *page) block(lines ...string) {
	if text := words.Join("\n", lines...); text != "" {
		p.WriteString(text + "\n\n")
	}
}

// table adds rows of escaped cells. The first row holds the headings.
func (p *page) table(rows [][]string) {
	lines := []string{tableRow(rows[0]...), "|" + strings.Repeat("---|", len(rows[0]))}
	for _, row := range rows[1:] {
		lines = append(lines, tableRow(row...))
	}
	p.block(lines...)
}

func markdown(r *results.Report, o Options) string {
	var p page
	p.block("## " + reportTitle(o.Plan))
	p.block("**" + prose(present.ReportHeadline(r, o.Plan).String()) + "**")
	if worst := present.WorstOutage(r); worst != "" && (len(r.Incidents) == 0 || worst != present.Incidents(r)[0].Title) {
		p.block("**" + prose(worst) + "**")
	}

	all := present.Incidents(r)
	for shown := 0; len(all) > 0 && shown < maxIncidents; shown++ {
		section := markdownIncident(all[0], o.Plan)
		if p.Len()+len(section) > incidentBudget {
			section = markdownSummary(all[0])
		}
		if p.Len()+len(section) > incidentBudget {
			break
		}
		p.WriteString(section)
		all = all[1:]
	}
	var headlines []string
	for _, in := range all {
		headlines = append(headlines, "- "+words.Join(" ", markdownHeadline(in), code(in.ID)))
	}
	p.list("Incidents with no room for details", headlines, headlineBudget, "incident")
	if steps := present.Steps(r.Applies); len(steps) > 0 {
		p.block("### " + appliesHeading)
		p.block(appliesAdvice)
		p.steps(steps, fitting(steps, appliesBudget, markdownStep))
	}
	p.sections(present.Sections(r))
	return p.String() + present.Coverage(r, o.Plan) + "\n"
}

// fitting counts the first items that fit in budget bytes, once show has written them.
func fitting[T any](items []T, budget int, show func(T) string) int {
	for i, item := range items {
		if budget -= len(show(item)) + len("\n\n"); budget < 0 {
			return i
		}
	}
	return len(items)
}

// list adds a section with as many items as fit in budget bytes.
func (p *page) list(title string, items []string, budget int, noun string) {
	if len(items) == 0 {
		return
	}
	shown, rest := capped(items, fitting(items, budget, strings.TrimSpace), noun)
	p.block("### " + title)
	p.block(shown...)
	p.block(rest)
}

func (p *page) sections(all []present.Section) {
	for _, section := range all {
		items := make([]string, len(section.Remarks))
		for i, r := range section.Remarks {
			items[i] = words.Join("\n", "- "+words.Join(", ", code(r.Subject), fields(r.Place, code))+": "+prose(r.Message), stateItems("  ", r.States))
		}
		p.list(section.Title, items, sectionBudgets[section.Kind], section.Noun)
	}
}

func markdownHeadline(in present.Incident) string {
	return prose(strings.ToUpper(string(in.Severity))) + ": " + prose(clipped(in.Title))
}

// markdownSummary is what is left of an incident whose tables and fix do not fit.
func markdownSummary(in present.Incident) string {
	var p page
	p.summary(in)
	p.block("Its findings and its fix are left out. The JSON report has everything.")
	return p.String()
}

func (p *page) summary(in present.Incident) {
	p.block("### " + markdownHeadline(in))
	facts := []string{labelled("- **ID:**", code(in.ID)), labelled("- **Where:**", fields(present.Place("", in.Account, in.Region), code))}
	paths, rest := capped(in.Paths, maxPaths, "path")
	for _, path := range paths {
		facts = append(facts, "- **Path:** "+prose(present.PathStatus(path))+": "+code(clipped(path.Name)))
	}
	changed, lookup := in.Changed()
	p.block(append(facts, labelled("-", rest), labelled("- **Impact:**", prose(clipped(in.Impact))), labelled("- **Cause:**", prose(clipped(in.Cause))),
		labelled("- **Change:**", words.Join(" ", prose(changed), code(lookup))))...)
}

func markdownIncident(in present.Incident, plan bool) string {
	var p page
	p.summary(in)
	p.block(fence("mermaid", picture(in)))
	p.targets(in)
	p.findings(in)
	if len(in.Locations) > 0 {
		p.block("**Terraform**")
		p.block(stateItems("", present.States(in.Locations)))
	}
	if steps := in.FixSteps(); len(steps) > 0 {
		p.block("**" + fixHeading(plan, steps) + "**")
		p.steps(steps, maxSteps)
	}
	return p.String()
}

// steps gives each step a block of its own, and so its own copy button.
func (p *page) steps(all []present.Step, limit int) {
	steps, rest := pasteable(all, limit)
	for _, step := range steps {
		p.block(markdownStep(step))
	}
	p.block(rest)
}

func markdownStep(step present.Step) string {
	if step.IsCode {
		return fence("hcl", stepText(step))
	}
	return fence("sh", stepText(step))
}

func (p *page) targets(in present.Incident) {
	hops, more := in.Targets(maxTargets)
	if len(hops) == 0 {
		return
	}
	eni := func(i results.Interface) string {
		return cmp.Or(words.Join("<br>", code(i.ENI), code(i.Subnet), prose(i.Zone)), "-")
	}
	rows := [][]string{{"Target group", "Target", "Status", "ENI in Terraform", "ENI in AWS"}}
	for _, hop := range hops {
		status := prose(hop.Status)
		if hop.Broken && status != "" {
			status = "**" + status + "**"
		}
		rows = append(rows, []string{code(hop.Group), code(hop.Target), status, eni(hop.Recorded), eni(hop.Live)})
	}
	p.table(rows)
	p.block(leftOut(more, "target"))
}

func (p *page) findings(in present.Incident) {
	briefs, rest := capped(in.Briefs(), maxBriefs, "finding")
	if len(briefs) == 0 {
		return
	}
	rows := [][]string{{"Severity", "Rule", "Finding"}}
	for _, b := range briefs {
		finding := words.Join("<br>", prose(clipped(b.Message)), few(b.Resources, code), labelled("Expected:", prose(clipped(b.Expected))), labelled("Actual:", prose(clipped(b.Actual))))
		rows = append(rows, []string{prose(string(b.Severity)), code(b.Rule), finding})
	}
	p.table(rows)
	p.block(rest)
}

// stateItems writes states and their addresses as a nested list.
func stateItems(indent string, all []present.State) string {
	states, rest := capped(all, maxStates, "state")
	var items []string
	for _, state := range states {
		items = append(items, indent+"- "+code(state.Name))
		addresses, rest := capped(state.Addresses, maxAddresses, "address")
		for _, address := range addresses {
			items = append(items, indent+"  - "+code(address))
		}
		items = append(items, labelled(indent+"  -", rest))
	}
	return words.Join("\n", append(items, labelled(indent+"-", rest))...)
}
