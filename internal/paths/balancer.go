package paths

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// addBalancers adds the recorded names, load balancers, listeners and rules in front of a path's group.
func (b *Builder) addBalancers(p *Path, group *Node) {
	g, nodes := p.Group, nodeSet{}
	forwarders := b.ForwardersOfGroup(g.ARN)
	// Listeners draw on the same rate limit as target health, so they are read only where some are recorded.
	p.InUse = g.Live != nil && len(g.Live.Balancers) > 0 && (len(forwarders) == 0 || b.Balancing.InUse(g))
	var idle []*Node
	carried := false
	for _, arn := range b.BalancersOf(g) {
		own := slices.DeleteFunc(slices.Clone(forwarders), func(f *topology.Forwarder) bool { return f.Balancer != arn })
		last := b.addNames(p, nodes, arn, own)
		if b.RecordsBalancer(arn) {
			last = []*Node{p.add(b.balancerStage(arn), Flow{}, last...)}
		}
		if len(own) == 0 || !b.includes(p, inventory.CheckListeners) {
			group.follow(Flow{}, last...)
			carried = true
			continue
		}
		for _, f := range own {
			s, sends := b.listenerStage(f, g)
			listener := nodes.add(p, s, Flow{f.Protocol, f.Port}, last...)
			group.follow(Flow{}, listener)
			if !sends {
				idle = append(idle, listener)
			}
			// A path whose listener is broken would be in use, but for this very fault.
			carried, p.InUse = carried || sends, p.InUse || sends && s.Status == results.StatusBroken
		}
	}
	for _, listener := range idle {
		listener.Idle = carried
	}
}

func (b *Builder) balancerStage(arn string) *Stage {
	return cached(b.balancerStages, arn, func() *Stage {
		s := newStage(results.StageLoadBalancer, arn, inventory.BalancerName(arn), b.BalancerOrigins(arn)...)
		live, presence := evidence.Ask(b.AWS, inventory.Balancers, inventory.ScopeOfARN(arn), arn)
		switch {
		case presence == inventory.Absent:
			return s.broken("gone", fmt.Sprintf("Load balancer `%s` is gone.", s.Name))
		case live == nil:
			return s.unknown()
		case live.State == "failed":
			return s.broken(live.State, fmt.Sprintf("Load balancer `%s` has failed.", s.Name))
		case live.State == "active_impaired":
			return s.fail(results.StatusDegraded, "impaired", fmt.Sprintf("Load balancer `%s` routes traffic, but cannot scale.", s.Name))
		}
		s.Detail = live.State
		return s
	})
}

// listenerStage judges a listener or rule, and reports whether it sends the group traffic or is meant to.
func (b *Builder) listenerStage(f *topology.Forwarder, g *topology.TargetGroup) (s *Stage, sends bool) {
	s = newStage(results.StageListener, f.ARN, f.String(), f.Origin)
	s.Key = ListenerKey(f, g)
	sends = topology.WeightOf(f.Forwards, g.ARN) > 0
	live, known := b.Balancing.LiveForwarder(f)
	if !known {
		return s.unknown(), sends
	}
	switch b.Balancing.Forwarding(f, live, g) {
	case topology.AsRecorded:
		if sends = topology.WeightOf(live.Forwards, g.ARN) > 0; !sends {
			s.Detail = "sends it no traffic"
		}
	case topology.Replaced:
		s.Detail = "replaced"
	case topology.FailedOver:
		s.fail(results.StatusDegraded, "failed over",
			fmt.Sprintf("Listener `%s` sends the traffic for `%s` to %s, which has healthy targets.", s.Name, g.Name, DescribeForwards(live.Forwards)))
	case topology.Dropped:
		s.broken("forwards elsewhere", fmt.Sprintf("Listener `%s` no longer sends traffic to `%s`.", s.Name, g.Name))
		if live.Gone != "" {
			s.broken("gone", fmt.Sprintf("Listener `%s` is gone, so it sends no traffic to `%s`.", s.Name, g.Name))
		}
	}
	return s, sends
}

// ListenerKey returns the key of a listener or rule on the path through one of its groups.
func ListenerKey(f *topology.Forwarder, g *topology.TargetGroup) Key { return Key{g.ARN, f.ARN} }

// DescribeForwards names the groups that get traffic, or says "no target group".
func DescribeForwards(forwards []inventory.Forward) string {
	var names []string
	for _, f := range forwards {
		if f.Weight > 0 {
			names = append(names, inventory.TargetGroupName(f.TargetGroup))
		}
	}
	if len(names) == 0 {
		return "no target group"
	}
	return words.Series(inventory.Sorted(names))
}
