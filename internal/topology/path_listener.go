package topology

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// BalancersOf returns the ARNs of the load balancers that are recorded in front of a group, or are there now.
func (v *View) BalancersOf(g *TargetGroup) []string {
	var arns []string
	if g.Live != nil {
		arns = slices.Clone(g.Live.Balancers)
	}
	for _, f := range v.forwardersOfGroup[g.ARN] {
		arns = append(arns, f.Balancer)
	}
	return inventory.Sorted(arns)
}

// addListeners adds the recorded load balancers, listeners and rules in front of a path's group.
func (v *View) addListeners(p *Path) {
	g := p.Group
	for _, arn := range v.BalancersOf(g) {
		if len(v.balancers[arn]) > 0 {
			p.Stages = append(p.Stages, v.balancerStage(StageLoadBalancer, arn))
		}
	}
	forwarders := v.forwardersOfGroup[g.ARN]
	// Listeners draw on the same rate limit as target health, so they are read only where some are recorded.
	p.InUse = g.Live != nil && len(g.Live.Balancers) > 0 && (len(forwarders) == 0 || v.InUse(g))
	for _, f := range forwarders {
		s := v.listenerStage(f, g)
		if weight, _ := weightOf(f.Forwards, g.ARN); weight > 0 && s.Status == Broken {
			// It would be in use, but for this very fault.
			p.InUse = true
		}
		if len(v.balancers[f.Balancer]) > 0 {
			s.After = f.Balancer
		}
		p.Stages = addStage(p.Stages, s)
	}
}

func (v *View) balancerStage(kind StageKind, arn string) Stage {
	s := Stage{Kind: kind, ID: arn, Name: inventory.BalancerName(arn), Status: OK, Origins: originsOf(v.balancers[arn])}
	switch live, presence := Ask(v, inventory.Balancers, inventory.ScopeOfARN(arn), arn); {
	case presence == inventory.Absent:
		s.Status, s.Detail, s.Impact = Broken, "gone", fmt.Sprintf("Load balancer `%s` is gone.", s.Name)
	case live == nil:
		s.Status, s.Detail = Unknown, notChecked
	case live.State == "failed":
		s.Status, s.Detail, s.Impact = Broken, live.State, fmt.Sprintf("Load balancer `%s` has failed.", s.Name)
	case live.State == "active_impaired":
		s.Status, s.Detail, s.Impact = Degraded, "impaired", fmt.Sprintf("Load balancer `%s` routes traffic, but cannot scale.", s.Name)
	default:
		s.Detail = live.State
	}
	return s
}

func (v *View) listenerStage(f *Forwarder, g *TargetGroup) Stage {
	s := Stage{Kind: StageListener, ID: f.ARN, Name: f.String(), Status: OK, Origins: []*inventory.Origin{f.Origin}}
	live, known := v.LiveForwarder(f)
	if !known {
		s.Status, s.Detail = Unknown, notChecked
		return s
	}
	switch v.Forwarding(f, live, g) {
	case AsRecorded:
		if weight, _ := weightOf(live.Forwards, g.ARN); weight == 0 {
			s.Detail = "sends it no traffic"
		}
	case Replaced:
		s.Detail = "replaced"
	case FailedOver:
		s.Status, s.Detail = Degraded, "failed over"
		s.Impact = fmt.Sprintf("Listener `%s` sends the traffic for `%s` to %s, which has healthy targets.", s.Name, g.Name, DescribeForwards(live.Forwards))
	case Dropped:
		s.Status, s.Detail = Broken, "forwards elsewhere"
		s.Impact = fmt.Sprintf("Listener `%s` no longer sends traffic to `%s`.", s.Name, g.Name)
		if live.Gone != "" {
			s.Detail, s.Impact = "gone", fmt.Sprintf("Listener `%s` is gone, so it sends no traffic to `%s`.", s.Name, g.Name)
		}
	}
	return s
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
	return Series(inventory.Sorted(names))
}

// unreachable says who cannot reach what along a broken path to a group or an endpoint, by the names that people use.
func (v *View) unreachable(p *Path) string {
	var hosts, balancers, services []string
	var vpc string
	for _, s := range p.Stages {
		switch s.Kind {
		case StageDNSName:
			hosts = inventory.AppendNew(hosts, s.Name)
		case StageOwner:
			services = inventory.AppendNew(services, s.Name)
		case StageEndpoint:
			vpc = v.vpcs().vpcOf[s.ID]
			if service := ServiceName(v.peekService(s.ID, p)); service != "" {
				services = inventory.AppendNew(services, service)
			}
		default:
		}
	}
	if g := p.Group; g != nil {
		if _, stages := p.Fault(); g.FailsOpen() && stages[0].Kind == StageTarget {
			return ""
		}
		for _, arn := range v.BalancersOf(g) {
			balancers = append(balancers, "`"+inventory.BalancerName(arn)+"`")
		}
		if vpc == "" && g.Live != nil {
			vpc = g.Live.VPC
		}
	}

	words := []string{"Requests"}
	if len(hosts) > 0 {
		words = append(words, "to", Series(hosts))
	}
	if len(balancers) > 0 {
		words = append(words, "through load balancer", Series(balancers))
	}
	if len(services) == 0 || len(services) > maxNamedServices {
		services = []string{"their targets"}
	}
	words = append(words, "cannot reach", Series(services))
	if vpc != "" {
		words = append(words, "in", v.DescribeVPC(vpc))
	}
	return strings.Join(words, " ") + "."
}

// maxNamedServices keeps a group of many instances from filling a sentence.
const maxNamedServices = 2

// peekService returns the service of an endpoint on a path from its record, or from what its targets lead or led to.
func (v *View) peekService(endpoint string, p *Path) string {
	if records := v.endpoints[endpoint]; len(records) > 0 && records[0].Service != "" {
		return records[0].Service
	}
	if p.Group == nil {
		return ""
	}
	for _, t := range p.Group.Targets {
		for _, owner := range []*Owner{t.Now, t.Was} {
			if owner.Endpoint().ID == endpoint && owner.Service != "" {
				return owner.Service
			}
		}
	}
	return ""
}
