package report

import (
	"cmp"
	"strings"

	"github.com/enidrift/enidrift/reconcile"
)

// Budgets in bytes. Together they stay under the 65,536 characters that GitHub takes in a comment.
const (
	storyBudget    = 44_000
	headlineBudget = 5_000
	gapBudget      = 10_000
	noticeBudget   = 4_000
)

// page builds Markdown from blocks that are already escaped.
type page struct{ strings.Builder }

// block adds lines as one block, skipping the empty ones.
func (p *page) block(lines ...string) {
	if text := joined("\n", lines...); text != "" {
		p.WriteString(text + "\n\n")
	}
}

func markdown(r *reconcile.Report, o Options) string {
	var p page
	title := "enidrift audit"
	if o.Plan {
		title = "enidrift plan check"
	}
	p.block("## " + title)
	p.block("**" + verdict(r, o.Plan) + ".**")

	all := stories(r)
	for told := 0; len(all) > 0 && told < maxStories; told++ {
		section := markdownStory(all[0], o.Plan)
		if p.Len()+len(section) > storyBudget {
			break
		}
		p.WriteString(section)
		all = all[1:]
	}
	var headlines []string
	for _, s := range all {
		headlines = append(headlines, "- "+markdownHeadline(s))
	}
	p.list("Incidents with no room for details", headlines, headlineBudget, "incident")
	p.list("Not checked", markdownRemarks(r.Gaps), gapBudget, "gap")
	p.list("Notices", markdownRemarks(noticesAsGaps(r.Notices)), noticeBudget, "notice")
	return p.String() + coverage(r, o.Plan) + "\n"
}

// list adds a section with as many items as fit in budget bytes.
func (p *page) list(title string, items []string, budget int, noun string) {
	if len(items) == 0 {
		return
	}
	fit := 0
	for fit < len(items) && len(items[fit]) < budget {
		budget -= len(items[fit]) + 1
		fit++
	}
	shown, rest := capped(items, fit, noun)
	p.block("### " + title)
	p.block(shown...)
	p.block(rest)
}

func markdownRemarks(gaps []reconcile.Gap) []string {
	items := make([]string, len(gaps))
	for i, g := range gaps {
		items[i] = "- " + joined(", ", code(g.Reason), gapPlace(g, code)) + ": " + prose(g.Message)
	}
	return items
}

func markdownHeadline(s story) string {
	return prose(strings.ToUpper(string(s.Severity))) + ": " + prose(s.Title)
}

func markdownStory(s story, plan bool) string {
	var p page
	p.block("### " + markdownHeadline(s))
	p.block(labelled("- **Where:**", joined(", ", labelled("account", code(s.Account)), labelled("region", code(s.Region)))),
		labelled("- **Impact:**", prose(s.Impact)), labelled("- **Cause:**", prose(s.Cause)))
	p.block(fence("mermaid", picture(s)))
	p.path(s)
	p.findings(s)
	p.addresses(s)
	if len(s.Fix) > 0 {
		language := "sh"
		if plan {
			language = "hcl"
		}
		steps, rest := s.steps(plan)
		p.block("**" + fixHeading(plan) + "**")
		// A block for each step gives each its own copy button.
		for _, step := range steps {
			p.block(fence(language, step))
		}
		p.block(rest)
	}
	return p.String()
}

func (p *page) path(s story) {
	hops, rest := s.hops(maxHops)
	if len(hops) == 0 {
		return
	}
	eni := func(i reconcile.Interface) string {
		return cmp.Or(joined("<br>", code(i.ENI), code(i.Subnet), prose(i.Zone)), "-")
	}
	rows := []string{"| Target group | Target | Status | Recorded ENI | Live ENI |", "|---|---|---|---|---|"}
	for _, hop := range hops {
		status := prose(hop.Status)
		if hop.Broken && status != "" {
			status = "**" + status + "**"
		}
		rows = append(rows, tableRow(code(hop.Group), code(hop.Target), status, eni(hop.Recorded), eni(hop.Live)))
	}
	p.block(rows...)
	p.block(rest)
}

func (p *page) findings(s story) {
	briefs, rest := s.briefs()
	if len(briefs) == 0 {
		return
	}
	rows := []string{"| Severity | Rule | Finding |", "|---|---|---|"}
	for _, b := range briefs {
		finding := joined("<br>", prose(b.message), b.about(code), labelled("Expected:", prose(b.expected)), labelled("Actual:", prose(b.actual)))
		rows = append(rows, tableRow(prose(string(b.severity)), code(b.rule), finding))
	}
	p.block(rows...)
	p.block(rest)
}

func (p *page) addresses(s story) {
	states, rest := s.states()
	if len(states) == 0 {
		return
	}
	var items []string
	for _, own := range states {
		items = append(items, "- "+code(stateName(own.state)))
		for _, address := range own.addresses {
			items = append(items, "  - "+code(address))
		}
		items = append(items, labelled("  -", own.rest))
	}
	p.block("**Terraform**")
	p.block(items...)
	p.block(rest)
}
