package reconcile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/rules"
	"github.com/enidrift/enidrift/internal/topology"
)

// incident is the findings that share a cause, in the order of their rules, and the paths that they lie on.
type incident struct {
	findings []finding
	paths    []*auditedPath
}

// tellIncidents starts a report with the findings, their incidents and fixes, and the paths.
func tellIncidents(view *topology.View, paths *pathSet, findings []finding, roots []Root) Report {
	byID := map[string]*incident{}
	for _, f := range findings {
		if byID[f.Incident] == nil {
			byID[f.Incident] = &incident{}
		}
		byID[f.Incident].findings = append(byID[f.Incident].findings, f)
	}
	ids := slices.Sorted(maps.Keys(byID))
	for _, id := range ids {
		in := byID[id]
		verdicts := make([]*rules.Finding, len(in.findings))
		for i, f := range in.findings {
			verdicts[i] = f.verdict
		}
		in.paths = paths.of(verdicts)
		for _, p := range in.paths {
			p.incidents = append(p.incidents, id)
		}
	}

	planner := fix.Planner{View: view}
	for _, root := range roots {
		planner.Roots = append(planner.Roots, fix.Root(root))
	}
	var draft Report
	var outages, others []fix.Incident
	for _, id := range ids {
		in := byID[id]
		told, toFix := in.tell(view), in.toFix()
		told.Steps = reportedSteps(planner.Steps(toFix))
		switch {
		case !slices.ContainsFunc(told.Steps, func(s Step) bool { return s.Kind == StepApply }):
		case slices.ContainsFunc(in.findings, func(f finding) bool { return f.Severity == Critical }):
			outages = append(outages, toFix)
		default:
			others = append(others, toFix)
		}
		draft.Incidents = append(draft.Incidents, told)
		for _, f := range in.findings {
			f.Explains = f.Message == told.Cause
			draft.Findings = append(draft.Findings, f.Finding)
		}
	}
	if needApply := slices.Concat(outages, others); len(needApply) > 1 {
		draft.Applies = reportedSteps(planner.Applies(needApply...))
	}
	draft.Findings = merge(draft.Findings)
	return draft
}

func (in *incident) tell(view *topology.View) Incident {
	// What is only worth a mention does not give a graver incident its title.
	lead := in.findings[max(0, slices.IndexFunc(in.findings, func(f finding) bool { return f.Severity != Info }))].verdict
	told := Incident{ID: lead.Incident, Title: lead.Title, Cause: cmp.Or(lead.Why, lead.Message), Impact: cmp.Or(in.impact(), lead.Impact),
		Account: lead.Cause.Scope.Account, Region: lead.Cause.Scope.Region, Resource: lead.Cause.ID,
		Paths: reportedPaths(in.paths), Path: in.hops()}
	for _, record := range view.EndpointRecords(lead.Cause.ID) {
		told.Locations = append(told.Locations, Location{record.State, record.Address})
	}
	return told
}

// maxImpacts is how many paths an impact describes. It counts the others, which the incident's Paths describe.
const maxImpacts = 3

// impact says what the incident's broken and degraded paths do to traffic. It is "" if none is.
func (in *incident) impact() string {
	var impacts []string
	others := 0
	for _, p := range in.paths {
		switch {
		case p.report.Impact == "" || slices.Contains(impacts, p.report.Impact):
		case len(impacts) < maxImpacts:
			impacts = append(impacts, p.report.Impact)
		default:
			others++
		}
	}
	if others > 0 {
		impacts = append(impacts, fmt.Sprintf("Other paths that are broken or degraded: %d.", others))
	}
	// Paths that break at the same stage start with the same sentence.
	var sentences []string
	for _, impact := range impacts {
		sentences = inventory.AppendNew(sentences, strings.SplitAfter(impact+" ", ". ")...)
	}
	return strings.TrimSpace(strings.Join(sentences, ""))
}

// hops gives the addresses of the incident's paths. A registered target that no state declares is at fault only if a finding says so.
func (in *incident) hops() []Hop {
	undeclared := map[[2]string]bool{}
	for _, f := range in.findings {
		if t := f.verdict.Target; t != nil && !t.Declared && !t.Misdirected() {
			undeclared[[2]string{f.verdict.Group.ARN, t.String()}] = true
		}
	}
	var hops []Hop
	for _, p := range in.paths {
		for _, h := range p.Hops {
			if undeclared[[2]string{p.ID, h.Target}] {
				h.Status, h.Broken = "not declared", true
			}
			hops = append(hops, Hop{Group: h.Group, Target: h.Target, Recorded: Interface(h.Recorded), Live: Interface(h.Live), Status: h.Status, Broken: h.Broken})
		}
	}
	return hops
}

func (in *incident) toFix() fix.Incident {
	var toFix fix.Incident
	for _, f := range in.findings {
		fault := fix.Fault{Remedy: f.verdict.Remedy, Resource: topology.Resource{ID: f.Resource, Scope: f.verdict.Scope}, Cause: f.verdict.Cause.ID}
		for _, at := range f.Locations {
			fault.States = append(fault.States, at.State)
		}
		fault.States = inventory.Sorted(fault.States)
		toFix.Faults = append(toFix.Faults, fault)
	}
	for _, p := range in.paths {
		if p.Group != nil && p.Group.Live != nil {
			toFix.Groups = append(toFix.Groups, p.Group)
		}
	}
	return toFix
}

func reportedSteps(steps []fix.Step) []Step {
	all := make([]Step, len(steps))
	for i, s := range steps {
		all[i] = Step{Kind: StepKind(s.Kind), Summary: s.Summary, Account: s.Scope.Account, Region: s.Scope.Region, State: s.State,
			Notes: s.Notes, Commands: s.Shell()}
	}
	return all
}
