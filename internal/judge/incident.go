package judge

import (
	"cmp"
	"slices"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/rules"
	"github.com/enidrift/enidrift/internal/topology"
)

// incident is the findings that share a cause, in the order of their rules, and the paths that they lie on.
type incident struct {
	id       string
	severity results.Severity
	findings []finding
	paths    []*auditedPath
	faults   map[*auditedPath][]fault
}

// groupFindings returns the incidents, the most severe first.
func groupFindings(set *pathSet, findings []finding) (incidents []*incident) {
	byID := map[string]*incident{}
	for _, f := range findings {
		in := byID[f.Incident]
		if in == nil {
			in = &incident{id: f.Incident}
			byID[in.id], incidents = in, append(incidents, in)
		}
		if in.findings = append(in.findings, f); f.Severity.Rank() > in.severity.Rank() {
			in.severity = f.Severity
		}
	}
	slices.SortFunc(incidents, func(a, b *incident) int {
		return cmp.Or(cmp.Compare(b.severity.Rank(), a.severity.Rank()), cmp.Compare(a.id, b.id))
	})
	for _, in := range incidents {
		verdicts := make([]*rules.Finding, len(in.findings))
		for i, f := range in.findings {
			verdicts[i] = f.verdict
		}
		in.paths, in.faults = set.through(verdicts), set.faultsOf(verdicts)
		for _, p := range in.paths {
			p.report.Incidents = append(p.report.Incidents, in.id)
		}
	}
	return incidents
}

// tellIncidents starts a report with the findings, and their incidents and fixes.
func tellIncidents(view *topology.View, set *pathSet, findings []finding, roots []results.Root) (draft results.Report) {
	planner := fix.Planner{Index: view.Index, Roots: roots}
	shown := pathShower{newStageLister(false), map[*auditedPath][]listedStage{}}
	var needApply []fix.Incident
	incidents := groupFindings(set, findings)
	breakers := breakersOf(incidents)
	for _, in := range incidents {
		lead := in.lead()
		told := in.tell(view, lead)
		shown.addPaths(&told, in)
		told.Steps = breakers.steps(planner, in)
		if slices.ContainsFunc(told.Steps, func(s results.Step) bool { return s.Kind == results.StepApply }) {
			needApply = append(needApply, in.toFix())
		}
		draft.Incidents = append(draft.Incidents, told)
		for _, f := range in.findings {
			f.Explains = f.Message == cmp.Or(lead.Why, lead.Message)
			draft.Findings = append(draft.Findings, f.Finding)
		}
	}
	if len(needApply) > 1 {
		draft.Applies = planner.Applies(needApply...)
	}
	draft.Findings = merge(draft.Findings)
	return draft
}

func (in *incident) tell(view *topology.View, lead *rules.Finding) results.Incident {
	told := results.Incident{ID: in.id, Cause: causeOf(lead), Impact: cmp.Or(impactOf(in.paths, in.faults, lead), lead.Impact),
		Account: lead.Cause.Scope.Account, Region: lead.Cause.Scope.Region, Resource: lead.Cause.ID}
	told.Title, told.Harm = in.title(view.Index, lead)
	for _, record := range view.EndpointRecords(lead.Cause.ID) {
		told.Locations = append(told.Locations, record.Location())
	}
	return told
}

// maxRepeats is how many paths an incident shows that an earlier incident has shown, and how many incidents such a path names.
const maxRepeats = 10

// pathShower gives incidents their paths. A path is whole in the first incident on it, and brief in the others,
// so that many incidents on the same paths do not multiply the size of a report.
type pathShower struct {
	lister *stageLister
	briefs map[*auditedPath][]listedStage
}

func (s pathShower) addPaths(told *results.Incident, in *incident) {
	// A registered target that no state declares is at fault only if a finding says so.
	undeclared := map[paths.Key]bool{}
	for _, f := range in.findings {
		if t := f.verdict.Target; t != nil && !t.Declared && !t.Misdirected() {
			undeclared[paths.TargetKey(f.verdict.Group, t)] = true
		}
	}
	repeats := 0
	for _, p := range in.paths {
		stages, repeated := s.briefs[p]
		if !repeated {
			stages = s.lister.whole(p.model)
			s.briefs[p] = abridged(stages)
		} else if repeats++; repeats > maxRepeats {
			continue
		}
		stages = including(stages, in.faults[p])
		shown := p.report
		shown.Stages = reportedStages(stages)
		if len(shown.Incidents) > maxRepeats {
			shown.Incidents = inventory.AppendNew(slices.Clone(shown.Incidents[:maxRepeats]), in.id)
		}
		told.Paths, told.Path = append(told.Paths, shown), append(told.Path, hopsOf(p.model, stages, undeclared)...)
	}
	told.PathCount = len(in.paths)
	if len(in.paths) > 0 && len(in.faults[in.paths[0]]) > 0 {
		told.Stage = in.faults[in.paths[0]][0].stages[0].ID
	}
}
