package preflight

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

func (e *estate) vpcOfBalancer(lb *inventory.LoadBalancer) string {
	return cmp.Or(lb.VPC, e.VPCOf(cmp.Or(lb.Subnets...)))
}

func (e *estate) answerBalancers() {
	balancers := byID(e.LoadBalancers, func(b *inventory.LoadBalancer) string { return b.ARN })
	answer(e, inventory.Balancers, func(arn string) (*inventory.LiveBalancer, bool) {
		record := balancers[arn]
		if record == nil || e.unsure(arn, "") {
			return nil, false
		}
		return withSettings(e, inventory.OfBalancer, arn, &inventory.LiveBalancer{ARN: arn, Name: record.Name, DNSName: record.DNSName, VPC: e.vpcOfBalancer(record),
			Type: record.Type, Subnets: record.Subnets, SecurityGroups: record.SecurityGroups, InternetFacing: record.Internal != nil && !*record.Internal,
			Zones: convert(record.Subnets, func(id string) inventory.BalancerZone { return inventory.BalancerZone{Name: e.ZoneOf(id), Subnet: id} })}), true
	})
	answer(e, inventory.Listeners, func(arn string) (listeners []inventory.LiveListener, known bool) {
		for _, f := range filter(e.ForwardersOfBalancer(arn), func(f *topology.Forwarder) bool { return !f.IsRule() }) {
			listeners = append(listeners, *withSettings(e, inventory.OfListener, f.ARN, &inventory.LiveListener{ARN: f.ARN, Protocol: f.Protocol, Port: f.Port, Forwards: f.Forwards}))
		}
		// A rule shows that its listener exists, in a state that was not given.
		recorded := setOf(convert(listeners, func(l inventory.LiveListener) string { return l.ARN }))
		return listeners, all(e.ForwardersOfBalancer(arn), func(f *topology.Forwarder) bool { return recorded[f.Listener] }) &&
			(len(listeners) > 0 || !e.unsure(arn, "load_balancer_arn"))
	})
	rules := topology.GroupBy(e.ListenerRules, func(r *inventory.ListenerRule) string { return r.Listener })
	answer(e, inventory.ListenerRules, func(arn string) ([]inventory.LiveListenerRule, bool) {
		return convert(rules[arn], func(r *inventory.ListenerRule) inventory.LiveListenerRule {
			return *withSettings(e, inventory.OfListenerRule, r.ARN, &inventory.LiveListenerRule{ARN: r.ARN, Priority: r.Priority, Forwards: r.Forwards})
		}), true
	})
	services := byID(e.EndpointServices, func(s *inventory.EndpointService) string { return s.ID })
	answer(e, inventory.EndpointServices, func(id string) (*inventory.LiveEndpointService, bool) {
		record := cmp.Or(services[id], &inventory.EndpointService{})
		return &inventory.LiveEndpointService{ID: id, Name: record.Name, Balancers: inventory.Sorted(slices.Clone(record.Balancers))}, len(record.Balancers) > 0
	})
	e.answerGroups()
	e.answerHosts()
}

func (e *estate) answerGroups() {
	groups := byID(e.TargetGroups, func(g *inventory.TargetGroup) string { return g.ARN })
	targets := topology.GroupBy(e.Targets, func(t *inventory.Target) string { return t.Group })
	filled := setOf(e.Filled)
	answer(e, inventory.TargetGroups, func(arn string) (*inventory.LiveTargetGroup, bool) {
		record := cmp.Or(groups[arn], &inventory.TargetGroup{})
		return withSettings(e, inventory.OfTargetGroup, arn, &inventory.LiveTargetGroup{ARN: arn, VPC: record.VPC, Type: record.Type, Port: record.Port,
			Protocol: strings.ToLower(record.Protocol), Balancers: e.balancersOf(arn)}), true
	})
	// Nothing is known of the targets' health, as with targets that have just been registered.
	answer(e, inventory.Health, func(arn string) ([]inventory.LiveTarget, bool) {
		live := convert(targets[arn], func(t *inventory.Target) inventory.LiveTarget {
			return inventory.LiveTarget{ID: t.ID, Port: t.Port, State: "initial"}
		})
		if len(live) == 0 || filled[arn] || e.unsure(arn, "target_group_arn") {
			live = append(live, inventory.LiveTarget{ID: someTarget, State: "initial"})
		}
		return live, true
	})
}

func (e *estate) balancersOf(group string) []string {
	return inventory.Sorted(convert(e.ForwardersOfGroup(group), func(f *topology.Forwarder) string { return f.Balancer }))
}

func (e *estate) answerHosts() {
	associations := topology.GroupBy(e.SubnetAssociations, func(a *inventory.SubnetAssociation) string { return a.Endpoint })
	endpoints := byID(e.Endpoints, func(r *inventory.Endpoint) string { return r.ID })
	answer(e, inventory.Endpoints, func(id string) (*inventory.LiveEndpoint, bool) {
		r := endpoints[id]
		if r == nil || e.unsure(id, "vpc_endpoint_id") {
			return nil, false
		}
		live := &inventory.LiveEndpoint{ID: id, VPC: r.VPC, Service: r.Service, Gateway: r.Type == "Gateway", Balancing: r.Type == "GatewayLoadBalancer",
			ENIs: r.ENIs, PrivateDNS: r.PrivateDNS != nil && *r.PrivateDNS, DNSNames: r.DNSNames,
			Subnets: inventory.Sorted(append(convert(associations[id], func(a *inventory.SubnetAssociation) string { return a.Subnet }), r.Subnets...))}
		groups, _ := e.DeclaredGroupsOf(id)
		live.SecurityGroups, live.RouteTables = inventory.Sorted(slices.Concat(groups, r.SecurityGroups)), inventory.Sorted(slices.Concat(e.DeclaredTablesOf(id), r.RouteTables))
		return withSettings(e, inventory.OfEndpoint, id, live), true
	})

	instances := byID(e.Instances, func(i *inventory.Instance) string { return i.ID })
	answer(e, inventory.Instances, func(id string) (*inventory.LiveInstance, bool) {
		r := cmp.Or(instances[id], &inventory.Instance{})
		live := withSettings(e, inventory.OfInstance, id, &inventory.LiveInstance{VPC: e.VPCOf(r.Subnet), Subnet: r.Subnet, ENI: r.ENI, Address: r.Address})
		return live, len(live.SecurityGroups) > 0 && e.knowsSubnets(live.VPC) && !e.unsure(id, "")
	})

	targets := topology.GroupBy(e.Targets, func(t *inventory.Target) string { return e.VPCOf(t.Group) + t.ID })
	e.answers[inventory.Holders.Kind] = func(q inventory.Question) inventory.Answer {
		if eni := e.holder(q.Within, inventory.SingleAddress(q.Key), targets[q.Within+q.Key]); eni != nil {
			return inventory.Holders.Found(eni)
		}
		return inventory.Answer{Presence: inventory.Unknown}
	}
}

// knowsSubnets reports whether the ways within a VPC can be judged: each subnet that is in use has a range and a zone.
func (e *estate) knowsSubnets(vpc string) bool {
	return remember(&e.knownVPCs, vpc, func() bool {
		return len(e.subnetsOfVPC[vpc]) > 0 && all(e.subnetsOfVPC[vpc], func(s *inventory.LiveSubnet) bool { return s.CIDR.IsValid() && s.Zone != "" })
	})
}

// holder returns the ENI at an address, or nil if not even its subnet is known. targets are those that have the address.
func (e *estate) holder(vpc string, addr netip.Addr, targets []*inventory.Target) *inventory.LiveENI {
	subnet := first(e.subnetsOfVPC[vpc], func(s *inventory.LiveSubnet) bool { return s.CIDR.Contains(addr) })
	if subnet == nil || !e.knowsSubnets(vpc) {
		return nil
	}
	eni := &inventory.LiveENI{ID: "eni-unrecorded", VPC: vpc, Subnet: subnet.ID, Zone: subnet.Zone, Primary: addr, IPv4: []netip.Addr{addr}}
	if owner := cmp.Or(e.OwnersIn(vpc, addr)...); owner != nil && !owner.Weak {
		eni.ID, eni.Owner, eni.Endpoint = cmp.Or(owner.ENI, eni.ID), owner.Owner, owner.Endpoint().ID
		if !e.unsure(eni.ID, "") && !e.unsure(owner.ID, "") {
			eni.SecurityGroups = withSettings(e, inventory.OfInstance, owner.ID, &inventory.LiveInstance{}).SecurityGroups
			eni = withSettings(e, inventory.OfENI, eni.ID, eni)
		}
	}
	if len(eni.SecurityGroups) > 0 {
		return eni
	}
	// Its groups are not known, so it is taken to admit everyone, and to be in each group that its load balancers may send to.
	eni.SecurityGroups = []string{openGroup}
	for _, t := range targets {
		for _, arn := range e.balancersOf(t.Group) {
			for _, group := range withSettings(e, inventory.OfBalancer, arn, &inventory.LiveBalancer{}).SecurityGroups {
				for _, rule := range entriesIn(e.views.lists.rules, e.planned)[group] {
					if rule.Egress && rule.SecurityGroup != "" {
						eni.SecurityGroups = inventory.AppendNew(eni.SecurityGroups, rule.SecurityGroup)
					}
				}
			}
		}
	}
	return eni
}
