package paths

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// ThroughGroup builds the path through a target group.
func (b *Builder) ThroughGroup(g *topology.TargetGroup) *Path { return b.throughGroup(g, "") }

func (b *Builder) throughGroup(g *topology.TargetGroup, onlyBalancer string) *Path {
	p := &Path{Resource: topology.Resource{ID: g.ARN, Scope: g.Scope}, Kind: results.PathTargetGroup, Group: g}
	group := p.add(groupStage(g), Flow{})
	b.addBalancers(p, group, onlyBalancer)
	if g.Live != nil {
		b.addTargets(p, group)
	}
	return b.finish(p)
}

func groupStage(g *topology.TargetGroup) *Stage {
	s := newStage(results.StageTargetGroup, g.ARN, g.Name, g.Origins...)
	switch {
	case g.Presence == inventory.Absent:
		return s.broken("gone", fmt.Sprintf("`%s` is gone, so no listener can send traffic to it.", g.Name))
	case g.Live == nil:
		return s.unknown()
	case g.Empty():
		return s.broken("no targets", fmt.Sprintf("`%s` has no targets, so it carries no traffic.", g.Name))
	}
	return s
}

// targetsOf returns the targets that are meant to carry traffic, and then those that the group lacks.
func (b *Builder) targetsOf(g *topology.TargetGroup) []*topology.Target {
	targets := slices.DeleteFunc(slices.Clone(g.Targets), func(t *topology.Target) bool { return !t.Expected() })
	expected := len(targets)
	for _, lacking := range b.Groups.UnregisteredENIs(g) {
		for _, t := range lacking.Targets {
			if _, listed := slices.BinarySearchFunc(targets[:expected], t, topology.CompareTargets); !listed {
				targets = append(targets, t)
			}
		}
	}
	slices.SortFunc(targets[expected:], topology.CompareTargets)
	return targets
}

// addTargets adds the stages from the targets onwards.
func (b *Builder) addTargets(p *Path, group *Node) {
	g, later := p.Group, nodeSet{}
	dropped := b.Groups.DropsToEndpoints(g)
	targets, ways := b.targetsOf(g), map[*topology.Target]*network.Way{}
	for _, t := range targets {
		ways[t] = WayTo(b.Net, g, t)
	}
	if len(g.Live.Balancers) > 0 {
		b.noteWayChecks(p)
	}
	effect, before := targetsEffect(g, dropped, ways), b.addWaysTo(p, group, targets, ways)
	failsOpen := g.FailsOpen()
	// toEndpoint holds the nodes that lead, or were meant to lead, to each endpoint.
	toEndpoint := map[string][]*Node{}
	var lost []*Node
	for _, t := range targets {
		s := targetStage(g, t, dropped)
		if s.Effect = effect; failsOpen && t.Failing() && ways[t] != nil && ways[t].OnlyChecks && (!dropped || !t.OnEndpoint()) {
			// Only its checks are stopped, and a group with no healthy target sends traffic to all.
			s.Status = results.StatusDegraded
		}
		detached := t.Failing() && b.Groups.LostItsInstance(t)
		if detached {
			s.Also = []Key{KeyOf(t.ENI.ID)}
		}
		target := p.add(s, Flow{g.Live.Protocol, t.Port}, cmp.Or(before[t], group))
		last := target
		if t.ENI != nil {
			last = later.add(p, b.eniStage(t.ENI, detached), Flow{}, target)
		}
		switch endpoint := t.Endpoint().ID; {
		case t.Misdirected():
			lost, toEndpoint[endpoint] = append(lost, target), append(toEndpoint[endpoint], target)
		case endpoint != "":
			toEndpoint[endpoint] = append(toEndpoint[endpoint], last)
		case t.Verdict == topology.Sound && t.Now != nil && t.Now.Kind != "":
			later.add(p, ownerStage(t.Now), Flow{}, last)
		}
	}
	for _, endpoint := range g.Fronts {
		after := toEndpoint[endpoint.ID]
		if len(after) == 0 {
			// It has replaced the endpoint that the targets were meant for.
			after = lost
		}
		if len(after) > 0 {
			b.addService(p, later, p.add(b.endpointStage(endpoint.Resource), Flow{}, after...), g.Live.Port)
		}
	}
}

// targetStage judges a target. dropped says that AWS drops the group's traffic to endpoints.
func targetStage(g *topology.TargetGroup, t *topology.Target, dropped bool) *Stage {
	key := TargetKey(g, t)
	s := newStage(results.StageTarget, key.ID, key.ID, t.Origins()...)
	s.Key, s.ENIs = key, []ENIPair{{Address: t.Addr, Live: topology.LiveInterface(t.ENI)}}
	if t.Was != nil {
		s.ENIs[0].Recorded = t.Was.Interface
	}
	s.Status, s.Detail = results.StatusBroken, words.Join(": ", t.State, t.Reason)
	switch {
	case t.State == "":
		s.Detail = "not registered"
	case t.State == "draining":
	case t.Verdict == topology.Dead && t.Addr.IsValid():
		s.Detail = "dead address"
	case t.Verdict == topology.Dead:
		s.Detail = "instance gone"
	case t.Verdict == topology.Reassigned:
		s.Detail = "wrong ENI"
	case dropped && t.OnEndpoint():
		s.Detail = "client address preserved"
	case t.Failing():
	case t.State == "unused" && len(g.Live.Balancers) > 0:
		// Its instance is stopped, or no load balancer serves its zone.
	case t.Verdict == topology.Unverified && !t.Passing():
		s.Status, s.Detail = results.StatusUnknown, "not verified"
	case t.State == "initial", t.Verdict == topology.NotTraced && !g.Traced():
		s.Status = results.StatusUnknown
	default:
		s.Status = results.StatusOK
	}
	return s
}

// targetsEffect says how many of a group's targets carry traffic.
func targetsEffect(g *topology.TargetGroup, dropped bool, ways map[*topology.Target]*network.Way) string {
	total, serving, unused, reachable := 0, 0, 0, 0
	for _, t := range g.Targets {
		closed := ways[t] != nil && ways[t].Status == results.StatusBroken
		if t.Failing() && !t.Misdirected() && !closed {
			reachable++
		}
		if t.Expected() {
			total++
		}
		if t.Serving() && !closed && (!dropped || !t.OnEndpoint()) {
			serving++
		} else if t.State == "unused" {
			unused++
		}
	}
	count := fmt.Sprintf("%d of %d targets of `%s` can carry traffic", serving, total, g.Name)
	switch {
	case dropped:
		return count + ". It preserves client addresses, so AWS drops its traffic to the endpoint even while health checks pass."
	case g.FailsOpen() && reachable > 0:
		return fmt.Sprintf("Every target of `%s` fails its health check. Load balancers then send traffic to all targets, so some may still get through.", g.Name)
	case unused > 0 && len(g.Live.Balancers) == 0:
		return count + ", but no load balancer uses it."
	}
	return count + "."
}

func (b *Builder) eniStage(eni *inventory.LiveENI, detached bool) *Stage {
	s := newStage(results.StageENI, eni.ID, eni.ID, b.ENIOrigins(eni.ID)...)
	if detached {
		return s.broken("detached", fmt.Sprintf("ENI %s is attached to nothing, so nothing answers at its addresses.", eni.ID))
	}
	s.Detail = eni.Zone
	return s
}

func ownerStage(o *topology.Owner) *Stage {
	s := newStage(results.StageOwner, cmp.Or(o.ID, string(o.Kind)), o.String())
	if o.Record != nil {
		s.Origins = []*inventory.Origin{o.Record}
	}
	return s
}
