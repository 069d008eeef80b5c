package judge

import (
	"cmp"
	"iter"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/rules"
	"github.com/enidrift/enidrift/internal/topology"
)

// pathSet holds an audit's paths, and knows where on them the stages that findings name stand.
type pathSet struct {
	// own holds the paths that this run reports.
	own []*auditedPath
	// sites has an entry for each key that a finding names, and no other.
	sites map[paths.Key][]site
	// bundles holds the positions of each stage that has members, or nil if no finding names any of them.
	bundles map[*paths.Stage]*positions
}

// auditedPath is a path as it is reported.
type auditedPath struct {
	report results.Path
	// model is kept only if the path is not OK or a finding lies on it, since a large estate has tens of thousands of paths.
	model *paths.Path
}

// site is where a stage stands: on its own, or as one member of a stage that many paths share.
type site struct {
	*positions
	member *paths.Stage
}

// positions lists the nodes of one stage on all of its paths.
type positions struct {
	all []position
	// These are set if the stage closes a path in use to all the clients that it stands for, cuts a network of them off, or at least degrades it.
	closes, cutsOff, harms bool
}

type position struct {
	path *auditedPath
	node *paths.Node
}

func (ps *positions) add(p *auditedPath, n *paths.Node) {
	ps.all = append(ps.all, position{p, n})
	ps.cutsOff = ps.cutsOff || p.model.InUse && n.CutsOff
	ps.closes = ps.closes || p.model.InUse && (n.Breaks || n.Clients && n.Status == results.StatusBroken)
	ps.harms = ps.harms || p.model.InUse && n.Faulty()
}

// aroundOf returns the keys of the stages whose paths a finding lies on: those that it is about, its cause, and its group.
func aroundOf(f *rules.Finding) []paths.Key {
	keys := append(slices.Clip(f.Stages), paths.KeyOf(f.Cause.ID), paths.KeyOf(f.Resource))
	if f.Group != nil {
		keys = append(keys, paths.KeyOf(f.Group.ARN))
	}
	return keys
}

// pathsOf yields the paths of a run, each with whether it is this run's to report.
// It runs the rule that judges whole paths on each, so the findings can grow meanwhile.
func pathsOf(result *rules.Result) iter.Seq2[*paths.Path, bool] {
	return func(yield func(*paths.Path, bool) bool) {
		builder, built := paths.NewBuilder(result.Net), map[topology.Resource]bool{}
		once := func(p *paths.Path, own bool) bool {
			repeated := built[p.Resource]
			built[p.Resource] = true
			return repeated || yield(p, own)
		}
		for p, behind := range evidence.Each(result.Ledger, builder.All()) {
			if result.CheckPath(p, behind); !once(p, true) {
				return
			}
		}
		looked := map[topology.Resource]bool{}
		for _, f := range result.Findings {
			// A group that has no path of its own has one while something is wrong with it.
			if g := f.Group; g != nil && !built[topology.Resource{ID: g.ARN, Scope: g.Scope}] && !once(builder.ThroughGroup(g), true) {
				return
			}
			if about := (topology.Resource{ID: f.Resource, Scope: f.Scope}); result.View.Facts.Narrowed && f.Severity == results.Warning && !looked[about] {
				looked[about] = true
				for _, p := range builder.Elsewhere(about) {
					if !once(p, false) {
						return
					}
				}
			}
		}
	}
}

func newPathSet(result *rules.Result, opts Options) *pathSet {
	s := &pathSet{sites: map[paths.Key][]site{}, bundles: map[*paths.Stage]*positions{}}
	lister, noted := newStageLister(opts.Unabridged), 0
	for built, own := range pathsOf(result) {
		for ; noted < len(result.Findings); noted++ {
			for _, key := range aroundOf(result.Findings[noted]) {
				s.sites[key] = slices.Clip(s.sites[key])
			}
		}
		p := &auditedPath{reportedPath(built), built}
		matters := s.place(p) || built.Status != results.StatusOK
		if matters || opts.WantsStages == nil || opts.WantsStages(p.report.ID) {
			p.report.Stages = reportedStages(lister.whole(built))
		}
		if !matters {
			p.model = nil
		}
		if own {
			s.own = append(s.own, p)
		}
	}
	return s
}

// place notes where the stages that findings name stand on a path, and reports whether there are any.
func (s *pathSet) place(p *auditedPath) (named bool) {
	for _, n := range p.model.Nodes {
		if p.model.Kind == results.PathRoute && n.Status == results.StatusOK {
			// Many routes share a subnet, a table or a gateway, so a finding lies only on those that it harms.
			continue
		}
		if bundle := s.bundleOf(n.Stage); bundle != nil {
			bundle.add(p, n)
			named = true
		}
		for _, key := range keysOf(n.Stage) {
			sites, wanted := s.sites[key]
			if !wanted {
				continue
			}
			if len(sites) == 0 || sites[0].member != nil {
				s.sites[key] = slices.Insert(sites, 0, site{positions: &positions{}})
			}
			s.sites[key][0].add(p, n)
			named = true
		}
	}
	return named
}

func keysOf(stage *paths.Stage) []paths.Key { return append([]paths.Key{stage.Key}, stage.Also...) }

// bundleOf returns the positions of a stage if a finding names one of its members. It looks at them only once.
func (s *pathSet) bundleOf(stage *paths.Stage) *positions {
	bundle, known := s.bundles[stage]
	if known || stage.Members == nil {
		return bundle
	}
	for _, member := range stage.Members {
		for _, key := range keysOf(member) {
			if sites, wanted := s.sites[key]; wanted {
				bundle = cmp.Or(bundle, &positions{})
				s.sites[key] = append(sites, site{bundle, member})
			}
		}
	}
	s.bundles[stage] = bundle
	return bundle
}

// through returns the paths that findings lie on, the broken ones first.
func (s *pathSet) through(findings []*rules.Finding) (found []*auditedPath) {
	visited, listed := map[*positions]bool{}, map[*auditedPath]bool{}
	for _, f := range findings {
		for _, key := range aroundOf(f) {
			for _, site := range s.sites[key] {
				if visited[site.positions] {
					continue
				}
				visited[site.positions] = true
				for _, at := range site.all {
					if !listed[at.path] {
						listed[at.path], found = true, append(found, at.path)
					}
				}
			}
		}
	}
	slices.SortFunc(found, comparePaths)
	return found
}

// listed returns every path of this run, the broken ones first.
func (s *pathSet) listed() []results.Path {
	slices.SortFunc(s.own, comparePaths)
	all := make([]results.Path, len(s.own))
	for i, p := range s.own {
		all[i] = p.report
	}
	return all
}

func comparePaths(a, b *auditedPath) int {
	p, q := &a.report, &b.report
	return cmp.Or(cmp.Compare(q.Status.Rank(), p.Status.Rank()), cmp.Compare(p.Account, q.Account), cmp.Compare(p.Region, q.Region),
		cmp.Compare(p.Name, q.Name), cmp.Compare(p.ID, q.ID))
}
