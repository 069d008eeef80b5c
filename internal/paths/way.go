package paths

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// DifferenceKeys returns the keys by which findings name some differences.
func DifferenceKeys(differences ...*network.Difference) []Key {
	keys := make([]Key, len(differences))
	for i, d := range differences {
		keys[i] = d.Key
	}
	return keys
}

// causedBy notes the differences that are at fault in a stage.
func (s *Stage) causedBy(differences ...*network.Difference) *Stage {
	s.Also = inventory.AppendNew(s.Also, DifferenceKeys(differences...)...)
	for _, d := range differences {
		s.Origins = inventory.AppendNew(slices.Clip(s.Origins), d.At[:min(len(d.At), max(0, maxOrigins-len(s.Origins)))]...)
	}
	return s
}

// wayStage returns the stage of a way that is not open. to completes "cannot reach".
func (b *Builder) wayStage(kind results.StageKind, way *network.Way, to string) *Stage {
	if way.Obstacle.Kind == "" {
		s := newStage(kind, string(kind), "security groups, ACLs and routes")
		s.Within = to
		return s.unknown()
	}
	var origins []*inventory.Origin
	if len(way.Causes) == 0 {
		origins = b.Net.OriginsOf(way.Obstacle)
	}
	s := newStage(kind, way.Obstacle.IDs[0], way.Obstacle.Name(), origins...).causedBy(way.Causes...)
	if s.Within = to; way.Status == results.StatusUnknown {
		return s.unknown()
	}
	outcome := way.Obstacle.Outcome(way.Peer)
	if way.Secret() {
		outcome = "stops the traffic"
	} else {
		s.Firewall = way.Obstacle
	}
	loss := "cannot reach"
	if way.OnlyChecks {
		loss = "cannot check the health of"
	} else if way.Obstacle.Verdict == reach.Some {
		loss = "can only in part reach"
	}
	s.CutsOff, s.AsRecorded = way.CutsOff, len(way.Causes) == 0
	return s.fail(way.Status, outcome, fmt.Sprintf("%s %s, so %s %s %s.", words.Capitalised(s.Name), outcome, way.From, loss, to))
}

// addWayIn adds the way from the clients to a listener or an endpoint, if it is not open, and returns the nodes that lead on.
func (b *Builder) addWayIn(p *Path, nodes nodeSet, way *network.Way, to string, flow Flow, after []*Node) []*Node {
	b.noteWayChecks(p)
	if way.Status == results.StatusOK {
		return after
	}
	s := b.wayStage(results.StageWayIn, way, to)
	s.Clients = true
	return []*Node{nodes.add(p, s, flow, after...)}
}

// noteWayChecks notes on a path which parts of its ways are left out.
func (b *Builder) noteWayChecks(p *Path) {
	b.includes(p, inventory.CheckFirewall)
	b.includes(p, inventory.CheckRoutes)
}

// WayTo returns the way to a target from its load balancers together. It is broken only if it is from each. It is nil if it is open.
func WayTo(net *network.Network, g *topology.TargetGroup, t *topology.Target) *network.Way {
	ways := net.ToTarget(g, t)
	if !slices.ContainsFunc(ways, func(w *network.Way) bool { return w.Status != results.StatusOK }) {
		return nil
	}
	worst := *slices.MaxFunc(ways, func(a, b *network.Way) int { return cmp.Compare(a.Status.Rank(), b.Status.Rank()) })
	if worst.Status == results.StatusBroken && slices.ContainsFunc(ways, func(w *network.Way) bool { return w.Status != worst.Status }) {
		worst.Status = results.StatusDegraded
	}
	return &worst
}

// addWaysTo adds a stage for each obstacle between a group and its targets, and returns the node before each target that has one.
func (b *Builder) addWaysTo(p *Path, group *Node, targets []*topology.Target, ways map[*topology.Target]*network.Way) map[*topology.Target]*Node {
	// Targets behind the same obstacle share a stage.
	var order []string
	behind := map[string][]*topology.Target{}
	for _, t := range targets {
		if way := ways[t]; way != nil {
			o := way.Obstacle
			key := fmt.Sprint(way.Status, way.OnlyChecks, o.Kind, o.IDs[:min(1, len(o.IDs))], o.Traffic.Egress, o.Traffic.Service, o.Fault, DifferenceKeys(way.Causes...))
			if behind[key] == nil {
				order = append(order, key)
			}
			behind[key] = append(behind[key], t)
		}
	}
	before := map[*topology.Target]*Node{}
	for _, key := range order {
		way, to := *ways[behind[key][0]], fmt.Sprintf("%d of %d targets of `%s`", len(behind[key]), len(targets), p.Group.Name)
		if len(behind[key]) > 1 && way.Peer == "" {
			way.Peer = "the load balancer"
			if o := way.Obstacle; o.Traffic.Egress != o.Reply {
				way.Peer = "the targets"
			}
		}
		node := p.add(b.wayStage(results.StageWay, &way, to), Flow{}, group)
		for _, t := range behind[key] {
			before[t] = node
		}
	}
	return before
}
