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
	// through lists paths by the ID of each stage that can be a cause. Addresses are left out, since they repeat between VPCs.
	through map[string][]*auditedPath
}

type auditedPath struct {
	*topology.Path
	// drifted is set if a finding above info lies on it, even an ignored one.
	drifted   bool
	incidents []string
	report    Path
}

// newPathSet builds the paths, and marks the stages that findings say are broken.
func newPathSet(result *rules.Result) *pathSet {
	s := &pathSet{through: map[string][]*auditedPath{}}
	for _, built := range result.View.Paths() {
		s.add(built)
	}
	for _, f := range result.Findings {
		// A group that only a controller fills has a path while something is wrong with it.
		if f.Group != nil && len(s.through[f.Group.ARN]) == 0 {
			s.add(result.View.GroupPath(f.Group))
		}
		for _, p := range s.through[f.Breaks.Stage] {
			p.Break(f.Breaks.Stage, f.Breaks.Detail, f.Breaks.Impact)
		}
	}
	for _, p := range s.all {
		p.report = reportedPath(p.Path)
	}
	for _, p := range s.of(slices.DeleteFunc(slices.Clone(result.Findings), func(f *rules.Finding) bool { return f.Severity == rules.Info })) {
		p.drifted = true
	}
	return s
}

func (s *pathSet) add(built *topology.Path) {
	p := &auditedPath{Path: built}
	s.all = append(s.all, p)
	for _, stage := range p.Stages {
		// Many routes share a subnet, a table or a gateway, so a finding lies only on those that it harms.
		if p.Kind == topology.PathRoute && stage.Status == topology.OK {
			continue
		}
		if listed := s.through[stage.ID]; stage.Kind != topology.StageTarget && stage.Kind != topology.StageAddress &&
			(len(listed) == 0 || listed[len(listed)-1] != p) {
			s.through[stage.ID] = append(listed, p)
		}
	}
}

// of returns the paths that findings lie on, the broken ones first.
func (s *pathSet) of(findings []*rules.Finding) []*auditedPath {
	var paths []*auditedPath
	visited, listed := map[string]bool{}, map[*auditedPath]bool{}
	visit := func(id string) {
		if visited[id] {
			return
		}
		visited[id] = true
		for _, p := range s.through[id] {
			if !listed[p] {
				listed[p], paths = true, append(paths, p)
			}
		}
	}
	for _, f := range findings {
		visit(f.Cause.ID)
		visit(f.Resource)
		visit(f.Stage)
		visit(f.Breaks.Stage)
		if f.Group != nil {
			visit(f.Group.ARN)
		}
	}
	slices.SortFunc(paths, comparePaths)
	return paths
}

// down counts the paths that are in use and broken, with no drift to explain it.
func (s *pathSet) down() (n int) {
	for _, p := range s.all {
		if p.InUse && p.report.Status == StatusBroken && !p.drifted {
			n++
		}
	}
	return n
}

func comparePaths(a, b *auditedPath) int {
	rank := func(p *auditedPath) int { return topology.Status(p.report.Status).Rank() }
	return cmp.Or(cmp.Compare(rank(b), rank(a)), a.Scope.Compare(b.Scope), cmp.Compare(a.report.Name, b.report.Name), cmp.Compare(a.ID, b.ID))
}

func reportedPath(p *topology.Path) Path {
	status, _ := p.Fault()
	path := Path{ID: inventory.Fingerprint("path", p.Scope, p.ID), Kind: PathKind(p.Kind), Name: p.Name(), Status: Status(status),
		InUse: p.InUse, Impact: p.Impact(), Account: p.Scope.Account, Region: p.Scope.Region, Stages: make([]Stage, len(p.Stages))}
	for i, s := range p.Stages {
		path.Stages[i] = Stage{Kind: StageKind(s.Kind), ID: s.ID, Name: s.Name, Status: Status(s.Status), Detail: s.Detail,
			After: s.After, Locations: locationsOf(s.Origins)}
	}
	return path
}

func reportedPaths(paths []*auditedPath) []Path {
	all := make([]Path, len(paths))
	for i, p := range paths {
		all[i] = p.report
		all[i].Incidents = notNil(p.incidents)
	}
	return all
}
