package judge

import (
	"slices"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// maxOtherBreaks keeps the fixes of many incidents on one path from each repeating all the others.
const maxOtherBreaks = 3

// breakers lists, for each path in use, the incidents above info that break it.
type breakers map[*auditedPath][]*incident

func breakersOf(incidents []*incident) breakers {
	all := breakers{}
	for _, in := range incidents {
		for _, p := range in.paths {
			if faults := in.faults[p]; in.severity != results.Info && p.model.InUse && len(faults) > 0 && faults[0].node.Breaks {
				all[p] = append(all[p], in)
			}
		}
	}
	return all
}

// beside returns the other incidents that would keep one of this incident's paths down after its own fix.
func (b breakers) beside(in *incident) (others []*incident) {
	for _, p := range in.paths {
		if !slices.Contains(b[p], in) {
			continue
		}
		for _, other := range b[p] {
			// Incidents at alternatives, such as two dead targets, are one break: mending either brings traffic back.
			if len(others) < maxOtherBreaks && !other.faults[p][0].node.Beside(in.faults[p][0].node) {
				others = inventory.AppendNew(others, other)
			}
		}
	}
	return others
}

// steps returns the fix that brings an incident's paths back, which covers their other breaks too.
func (b breakers) steps(planner fix.Planner, in *incident) []results.Step {
	var others []fix.OtherBreak
	for _, other := range b.beside(in) {
		others = append(others, fix.OtherBreak{ID: other.id, Incident: other.toFix()})
	}
	steps := planner.Steps(in.toFix(), others...)
	if len(steps) == 0 || len(in.paths) == 0 || !slices.Contains(b[in.paths[0]], in) {
		return steps
	}
	p := in.paths[0]
	for _, n := range p.model.Nodes {
		if n.Breaks && n.AsRecorded && !slices.ContainsFunc(b[p], func(other *incident) bool {
			return slices.ContainsFunc(other.faults[p], func(f fault) bool { return f.node.Beside(n) }) ||
				slices.ContainsFunc(other.findings, func(f finding) bool { return f.verdict.Cause.ID == n.ID })
		}) {
			return append(steps, results.Step{Kind: results.StepInspect, Account: p.report.Account, Region: p.report.Region, State: steps[0].State,
				Summary: "The path is also closed at " + words.Quote(n.Name) + ", which is no drift. Open that too"})
		}
	}
	return steps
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
		g := p.model.Group
		if g == nil || g.Live == nil {
			continue
		}
		toFix.Groups = append(toFix.Groups, g)
		if slices.ContainsFunc(p.model.Nodes, func(n *paths.Node) bool { return n.Kind == results.StageWay && n.Breaks }) {
			toFix.Blocked = append(toFix.Blocked, g)
		}
	}
	return toFix
}
