package rules

import (
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var pathBroken = Rule{
	ID:       "path-broken",
	Severity: results.Critical,
	Fires: "Alert memory saw a path working, and configuration now closes it to every client while a DNS record or an endpoint service still leads " +
		"to it. Nothing on it differs from the states, so an apply did that, or a change to something that no state records. It is a warning if " +
		"AWS itself says that a path in use cannot work: its load balancer has failed, or every declared target is in a zone that it does not " +
		"serve.",
	Quiet: "A path that never worked, one that only private DNS leads to, failing servers, and groups that are empty. These are shown as broken, " +
		"and raise no finding.",
	Fix: "Undo the change that closed it, or finish retiring it by removing the name. If it is closed on purpose, accept the finding with an " +
		"ignore rule.",
	Impact: "No client gets an answer.",
}

// CheckPath runs path-broken on one path, which was built with this evidence.
func (r *Result) CheckPath(path *paths.Path, built *evidence.Evidence) {
	p := r.pass(&pathBroken)
	if path.Kind == results.PathRoute {
		return
	}
	p.track(path.ID, func() {
		p.AWS.Need(built)
		held := slices.ContainsFunc(path.Nodes, func(n *paths.Node) bool { return n.Held(p.Facts) })
		if held {
			p.AWS.MarkIncomplete()
		}
		if p.Memory.Noted(path.ID, paths.WorkingMark) || path.InUse && (path.Status == results.StatusOK || path.Status == results.StatusDegraded) {
			for _, id := range append([]string{path.ID}, path.Balancers...) {
				if path.IsLedTo(p.Index) {
					p.Memory.Note(topology.Resource{ID: id, Scope: path.Scope}, paths.WorkingMark)
				}
			}
		}
		if path.Status == results.StatusBroken && path.InUse && !held {
			p.checkBrokenPath(path)
		}
	})
}

func (p *Pass) checkBrokenPath(path *paths.Path) {
	first := path.Obstacles[0]
	v := Verdict{Scope: path.Scope, Resource: path.ID, Related: []string{first.ID}, Stages: []paths.Key{}, Impact: path.Impact(),
		Expected: "a path that carries traffic", Actual: first.Detail, Message: first.Effect, Remedy: fix.Remedy{Group: path.Group}}
	for _, n := range slices.Concat(path.Obstacles, path.Nodes) {
		if len(v.At) == 0 {
			v.At = n.Origins
		}
	}
	all := func(test func(*paths.Node) bool) bool {
		return !slices.ContainsFunc(path.Obstacles, func(n *paths.Node) bool { return !test(n) })
	}
	switch {
	case len(v.At) == 0:
		return
	case all(func(n *paths.Node) bool { return n.Kind == results.StageLoadBalancer && n.Detail == "failed" }):
		v.Severity, v.Cause = results.Warning, topology.Resource{ID: first.ID, Scope: path.Scope}
		v.Title, v.Advice = "Load balancer "+first.Name+" has failed", "See why the load balancer failed, and replace it"
		v.Command = []string{"elbv2", "describe-load-balancers", "--load-balancer-arns", first.ID}
	case !all(func(n *paths.Node) bool { return n.AsRecorded }), p.hasFinding(path):
		return
	case p.Memory.Noted(path.ID, paths.WorkingMark) && path.IsLedTo(p.Index):
		v.Title = "Configuration has closed " + path.Name() + " to every client"
		v.Message += " The path worked in an earlier audit, and nothing on it differs from the states."
		v.Advice = "Undo the apply or the change that closed it. If it is being retired, remove what leads to it, or add this under ignore in the config: " +
			words.Quote("{rule: path-broken, resource: '"+nameOf(path.ID)+"', reason: closed on purpose}")
		v.Clue = clueToObstacle(first.Firewall)
		if strings.Contains(first.ID, "-") {
			v.Cause = topology.Resource{ID: first.ID, Scope: path.Scope}
		}
		for _, n := range path.Obstacles {
			v.Stages = append(v.Stages, n.Key)
		}
	case path.Group != nil && len(path.Group.Declarations) > 0 && all(func(n *paths.Node) bool { return inventory.IsBalancerARN(n.ID) }) &&
		!slices.ContainsFunc(path.Group.Targets, func(t *topology.Target) bool { return t.Declared && t.State != "unused" }):
		v.Severity, v.Title = results.Warning, "Every target of "+path.Group.Name+" is in a zone that its load balancer does not serve"
		v.Advice = "Give the load balancer a subnet in the zone of the targets, or move the targets"
	default:
		return
	}
	p.Report(v)
}

// hasFinding reports whether another rule has already told of an obstacle to a path's targets.
func (p *Pass) hasFinding(path *paths.Path) bool {
	return path.Group != nil && slices.ContainsFunc(p.out.Findings, func(f *Finding) bool {
		return f.Group == path.Group && f.Rule == &targetBlocked
	})
}
