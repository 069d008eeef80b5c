package reconcile

import (
	"cmp"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/rules"
	"github.com/enidrift/enidrift/internal/topology"
)

// pathSet holds an audit's paths, and finds those that a finding lies on.
type pathSet struct {
	all []*auditedPath
	// through lists paths by the ID of a stage. It has a key for each ID that a finding names, and no other.
	through map[string][]*auditedPath
	breaks  map[string]rules.Break
	// wantsStages is that of the Options.
	wantsStages func(string) bool
}

// auditedPath is a path as it is reported. Most are healthy, so it keeps little else.
type auditedPath struct {
	topology.Resource
	// Group and Hops are kept only if a finding lies on the path.
	Group *topology.TargetGroup
	Hops  []topology.Hop
	// drifted is set if a finding above info lies on it, even an ignored one.
	drifted   bool
	incidents []string
	report    Path
}

// stagesOf returns the IDs of the stages that a finding can lie on. Some may be empty.
func stagesOf(f *rules.Finding) []string {
	ids := []string{f.Cause.ID, f.Resource, f.Stage, f.Breaks.Stage}
	if f.Group != nil {
		ids = append(ids, f.Group.ARN)
	}
	return ids
}

// newPathSet builds the paths, and marks the stages that findings say are broken.
func newPathSet(result *rules.Result, wantsStages func(string) bool) *pathSet {
	s := &pathSet{through: map[string][]*auditedPath{}, breaks: map[string]rules.Break{}, wantsStages: wantsStages}
	for _, f := range result.Findings {
		for _, id := range stagesOf(f) {
			s.through[id] = nil
		}
		s.breaks[f.Breaks.Stage] = f.Breaks
	}
	result.View.EachPath(s.add)
	for _, f := range result.Findings {
		// A group that only a controller fills has a path while something is wrong with it.
		if f.Group != nil && len(s.through[f.Group.ARN]) == 0 {
			s.add(result.View.GroupPath(f.Group))
		}
	}
	for _, p := range s.of(slices.DeleteFunc(slices.Clone(result.Findings), func(f *rules.Finding) bool { return f.Severity == rules.Info })) {
		p.drifted = true
	}
	return s
}

func (s *pathSet) add(built *topology.Path) {
	p, hasFinding := &auditedPath{Resource: built.Resource}, false
	for _, stage := range built.Stages {
		listed, named := s.through[stage.ID]
		switch {
		case !named || stage.ID == "" || len(listed) > 0 && listed[len(listed)-1] == p:
		case stage.Kind == topology.StageTarget || stage.Kind == topology.StageAddress:
			// Addresses repeat between VPCs.
		case built.Kind == topology.PathRoute && stage.Status == topology.OK:
			// Many routes share a subnet, a table or a gateway, so a finding lies only on those that it harms.
		default:
			s.through[stage.ID], p.Group, p.Hops, hasFinding = append(listed, p), built.Group, built.Hops, true
			if b, found := s.breaks[stage.ID]; found {
				built.Break(b.Stage, b.Detail, b.Impact)
			}
		}
	}
	p.report = reportedPath(built)
	if hasFinding || p.report.Status != StatusOK || s.wantsStages == nil || s.wantsStages(p.report.ID) {
		p.report.Stages = reportedStages(built)
	}
	s.all = append(s.all, p)
}

// of returns the paths that findings lie on, the broken ones first.
func (s *pathSet) of(findings []*rules.Finding) []*auditedPath {
	var paths []*auditedPath
	visited, listed := map[string]bool{}, map[*auditedPath]bool{}
	for _, f := range findings {
		for _, id := range stagesOf(f) {
			if visited[id] {
				continue
			}
			visited[id] = true
			for _, p := range s.through[id] {
				if !listed[p] {
					listed[p], paths = true, append(paths, p)
				}
			}
		}
	}
	slices.SortFunc(paths, comparePaths)
	return paths
}

// down counts the paths that are in use and broken, with no drift to explain it.
func (s *pathSet) down() (n int) {
	for _, p := range s.all {
		if p.report.InUse && p.report.Status == StatusBroken && !p.drifted {
			n++
		}
	}
	return n
}

func comparePaths(a, b *auditedPath) int {
	rank := func(p *auditedPath) int { return topology.Status(p.report.Status).Rank() }
	return cmp.Or(cmp.Compare(rank(b), rank(a)), a.Scope.Compare(b.Scope), cmp.Compare(a.report.Name, b.report.Name), cmp.Compare(a.ID, b.ID))
}

// reportedPath leaves out the stages.
func reportedPath(p *topology.Path) Path {
	status, _ := p.Fault()
	return Path{ID: inventory.Fingerprint("path", p.Scope, p.ID), Kind: PathKind(p.Kind), Name: p.Name(), Status: Status(status),
		InUse: p.InUse, Impact: p.Impact(), Account: p.Scope.Account, Region: p.Scope.Region, Stages: []Stage{}}
}

func reportedStages(p *topology.Path) []Stage {
	stages := make([]Stage, len(p.Stages))
	for i, s := range p.Stages {
		stages[i] = Stage{Kind: StageKind(s.Kind), ID: s.ID, Name: s.Name, Status: Status(s.Status), Detail: s.Detail,
			After: s.After, Locations: locationsOf(s.Origins)}
	}
	return stages
}

func reportedPaths(paths []*auditedPath) []Path {
	all := make([]Path, len(paths))
	for i, p := range paths {
		all[i] = p.report
		all[i].Incidents = notNil(p.incidents)
	}
	return all
}
