package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
)

// reportedPath leaves out the stages.
func reportedPath(p *paths.Path) results.Path {
	reported := results.Path{ID: inventory.Fingerprint("path", p.Scope, p.ID), Kind: p.Kind, Name: p.Name(), Status: p.Status,
		InUse: p.InUse, EndsAt: p.End, Impact: p.Impact(), Account: p.Scope.Account, Region: p.Scope.Region, Stages: []results.Stage{}, Incidents: []string{}}
	if len(p.Obstacles) > 0 {
		reported.Obstacle = p.Obstacles[0].FirstFault().ID
	}
	for _, check := range p.LeftOut {
		reported.ChecksOff = append(reported.ChecksOff, string(check))
	}
	return reported
}

// listedStage is a stage as a report lists it.
type listedStage struct {
	*paths.Stage
	after string
}

// stageLister lists the stages of paths so that a report grows no faster than the estate.
// What many paths share is listed in full on the first of them, and in brief on the others.
type stageLister struct {
	unabridged bool
	// briefs holds the brief form of the members of each stage that has been listed.
	briefs map[*paths.Stage][]listedStage
}

func newStageLister(unabridged bool) *stageLister {
	return &stageLister{unabridged, map[*paths.Stage][]listedStage{}}
}

// whole lists all of a path's own stages.
func (l *stageLister) whole(p *paths.Path) (listed []listedStage) {
	var previous []*paths.Node
	for _, column := range p.Columns() {
		for _, n := range column {
			if n.Members != nil {
				listed = append(listed, l.membersOf(n.Stage)...)
				continue
			}
			own := listedStage{Stage: n.Stage}
			if len(previous) > 1 && len(n.Hops) == 1 && n.Hops[0].From.InColumnOf(previous[0]) && n.Hops[0].From.Members == nil {
				own.after = n.Hops[0].From.ID
			}
			listed = append(listed, own)
		}
		previous = column
	}
	return listed
}

func (l *stageLister) membersOf(bundle *paths.Stage) []listedStage {
	brief, listed := l.briefs[bundle]
	if listed && !l.unabridged {
		return brief
	}
	all := make([]listedStage, len(bundle.Members))
	for i, member := range bundle.Members {
		all[i].Stage = member
	}
	l.briefs[bundle] = abridged(all)
	return all
}

// maxBrief is how many stages of one kind a brief list names.
const maxBrief = 5

// abridged keeps the worst few of each run of stages of one kind, and one stage that stands for the rest.
func abridged(stages []listedStage) (brief []listedStage) {
	for len(stages) > 0 {
		end := slices.IndexFunc(stages, func(s listedStage) bool { return s.Kind != stages[0].Kind })
		if end < 0 {
			end = len(stages)
		}
		run := slices.Clone(stages[:end])
		if stages = stages[end:]; len(run) > maxBrief+1 {
			slices.SortStableFunc(run, func(a, b listedStage) int { return cmp.Compare(b.Status.Rank(), a.Status.Rank()) })
			rest := &paths.Stage{Kind: run[0].Kind, Name: fmt.Sprint(len(run)-maxBrief, " more")}
			for _, s := range run[maxBrief:] {
				rest.Members = append(rest.Members, s.Stage)
			}
			rest.Status = paths.StatusOf(rest.Members)
			run = append(run[:maxBrief], listedStage{Stage: rest})
		}
		brief = append(brief, run...)
	}
	return brief
}

// including returns the stages with a few more that they may lack, each beside those of its kind.
func including(stages []listedStage, faults []fault) []listedStage {
	for _, f := range faults[:min(len(faults), maxBrief)] {
		for _, own := range f.stages[:min(len(f.stages), maxBrief)] {
			if !slices.ContainsFunc(stages, func(s listedStage) bool { return s.Stage == own }) {
				at := slices.IndexFunc(stages, func(s listedStage) bool { return s.Kind == own.Kind })
				stages = slices.Insert(slices.Clone(stages), max(at, 0), listedStage{Stage: own})
			}
		}
	}
	return stages
}

func reportedStages(listed []listedStage) []results.Stage {
	stages := make([]results.Stage, len(listed))
	for i, s := range listed {
		stages[i] = results.Stage{Kind: s.Kind, ID: s.ID, Name: s.Name, Status: s.Status, Detail: s.Detail, After: s.after, Locations: locationsOf(s.Origins)}
	}
	return stages
}

// hopsOf sets the recorded ENIs of some stages against the live ones. undeclared holds the targets that a finding calls that.
func hopsOf(p *paths.Path, listed []listedStage, undeclared map[paths.Key]bool) (hops []results.Hop) {
	for _, s := range listed {
		for _, pair := range s.ENIs {
			hop := results.Hop{Recorded: pair.Recorded, Live: pair.Live, Status: "as recorded"}
			if pair.Address.IsValid() {
				hop.Target = pair.Address.String()
			}
			switch {
			case s.Kind == results.StageTarget:
				hop.Group, hop.Target, hop.Status, hop.Broken = p.Group.Name, s.ID, s.Detail, s.Status == results.StatusBroken
				if undeclared[s.Key] {
					hop.Status, hop.Broken = "not declared", true
				}
			case pair.Live.ENI == "":
				hop.Status, hop.Broken = "ENI gone", true
			case pair.Recorded.ENI == "":
				hop.Status, hop.Broken = "not recorded", true
			}
			hops = append(hops, hop)
		}
	}
	return hops
}
