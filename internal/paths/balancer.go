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
// If only is set, it adds what a consumer of that load balancer's endpoint service passes.
func (b *Builder) addBalancers(p *Path, group *Node, only string) {
	g, nodes := p.Group, nodeSet{}
	forwarders := b.ForwardersOf(g.ARN)
	// Listeners draw on the same rate limit as target health, so they are read only where some are recorded.
	p.InUse = g.Live != nil && len(g.Live.Balancers) > 0 && (len(forwarders) == 0 || b.Balancing.InUse(g))
	if p.Balancers = b.BalancersOf(g); only != "" {
		p.Balancers = []string{only}
	}
	var idle []*Node
	carried, production := false, len(forwarders) == 0
	for _, arn := range p.Balancers {
		own := slices.DeleteFunc(slices.Clone(forwarders), func(f *topology.Forwarder) bool { return f.Balancer != arn })
		var last []*Node
		if only == "" {
			last = b.addBalancer(p, arn, b.addNames(p, nodes, arn, own))
		}
		if len(own) == 0 || !b.includes(p, inventory.CheckListeners) {
			group.follow(Flow{}, last...)
			carried, production = true, true
			continue
		}
		for _, f := range own {
			s, sends := b.listenerStage(f, g)
			if !sends && !slices.Contains(b.ForwardersOfGroup(g.ARN), f) {
				// It is only the twin's.
				continue
			}
			listener := b.addListener(p, nodes, f, s, last)
			if group.follow(Flow{}, listener); !sends {
				idle = append(idle, listener)
			}
			// A path whose listener is broken would be in use, but for this very fault.
			carried, p.InUse = carried || sends, p.InUse || sends && s.Status == results.StatusBroken
			production = production || sends && !b.CarriesTests(f)
		}
	}
	for _, listener := range idle {
		listener.Idle = carried
	}
	if g.Empty() && !b.Groups.FilledByTerraform(g) && (!production || b.ScaledToZero(g.ARN)) {
		p.InUse = false
	}
}

// addBalancer adds a recorded load balancer after its names, and returns the nodes that lead on.
func (b *Builder) addBalancer(p *Path, arn string, names []*Node) []*Node {
	if b.RecordsBalancer(arn) {
		return []*Node{p.add(b.balancerStage(arn), Flow{}, names...)}
	}
	return names
}

// addListener adds a listener's or a rule's stage after the way to its port.
func (b *Builder) addListener(p *Path, nodes nodeSet, f *topology.Forwarder, s *Stage, after []*Node) *Node {
	flow := Flow{f.Protocol, f.Port}
	if live := b.Balancing.Listener(f.Listener); live != nil && f.Port == 0 {
		flow = Flow{live.Protocol, live.Port}
	}
	way := b.Net.IntoBalancer(f.Balancer, flow.Protocol, flow.Port)
	return nodes.add(p, s, flow, b.addWayIn(p, nodes, way, fmt.Sprintf("`%s:%d`", inventory.BalancerName(f.Balancer), flow.Port), flow, after)...)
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
