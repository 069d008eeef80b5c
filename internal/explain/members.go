package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// A security group, an ACL or an internet gateway is a stage of a path only where it stops traffic.
// The paths through it are therefore found through what stands behind it.

func (s *search) describeSecurityGroup(found *subject, scopes []inventory.Scope) {
	if live, ok := lookFor(s, found, inventory.SecurityGroups, found.ID, scopes); ok {
		found.VPC, found.Now = live.VPC, fmt.Sprintf("It has %s.", words.Count(len(live.Rules), "rule"))
	}
	addListHolders(found, s.RulesOfGroup)
	s.addMembers(found, func(m member) bool { return slices.Contains(m.groups, found.ID) })
}

func (s *search) describeACL(found *subject, scopes []inventory.Scope) {
	var subnets []string
	if live, ok := lookFor(s, found, inventory.NetworkACLs, found.ID, scopes); ok {
		found.VPC, found.Now, subnets = live.VPC, "Associated subnets: "+words.List(live.Subnets)+".", slices.Clone(live.Subnets)
	}
	addListHolders(found, s.EntriesOfACL)
	addListHolders(found, s.SubnetsOfACL)
	for _, r := range s.SubnetsOfACL[found.ID] {
		subnets = append(subnets, r.Values...)
	}
	for _, subnet := range subnets {
		s.addSubnet(found, subnet)
	}
	s.addMembers(found, func(m member) bool { return len(inventory.Without(m.subnets, subnets)) < len(m.subnets) })
}

// addListHolders lists each resource that only adds to the subject's list as a holder, and not as its own record.
// If AWS no longer has the subject, its own record gives its VPC.
func addListHolders[E comparable](found *subject, lists topology.Lists[E]) {
	for _, r := range lists[found.ID] {
		if !r.Inline {
			found.Holders = slices.DeleteFunc(found.Holders, func(h present.Holder) bool { return h.Location == r.Location() })
			found.Holders = append(found.Holders, present.Holder{Location: r.Location()})
		} else if found.VPC == "" {
			found.VPC = r.Near
		}
	}
}

func (s *search) describeGateway(found *subject, topic inventory.Topic[*inventory.LiveGateway], scopes []inventory.Scope) {
	for _, r := range s.GatewayRecords(found.ID) {
		if r.VPC != "" {
			found.VPC = r.VPC
		}
	}
	if live, ok := lookFor(s, found, topic, found.ID, scopes); ok {
		found.Now = "It serves " + words.Series(mapped(live.VPCs, func(vpc inventory.VPCPlace) string { return vpc.ID })) + "."
		if live.Down != "" {
			found.Now = "It carries no traffic, since its state is " + live.Down + "."
		}
		if len(live.VPCs) == 1 {
			found.VPC = live.VPCs[0].ID
		}
	}
	if topic.Kind != inventory.InternetGateways.Kind {
		return
	}
	s.addMembers(found, func(m member) bool { return m.internetFacing })
	for i := range s.Routes {
		if r := &s.Routes[i]; strings.HasPrefix(r.NextHop, "nat-") && r.Scope == found.scope() {
			if nat, _ := evidence.Ask(s.AWS, inventory.NATGateways, r.Scope, r.NextHop); nat != nil && !nat.Private && nat.VPCs[0].ID == found.VPC {
				s.addNextHop(found, r.NextHop)
			}
		}
	}
}

// member is a load balancer, an endpoint or a target, with what it has now or is recorded with.
type member struct {
	subnets, groups []string
	internetFacing  bool
}

// addMembers makes paths through the subject of those whose load balancer, endpoint or target lies in its VPC and passes a test.
func (s *search) addMembers(found *subject, behind func(member) bool) {
	scope := found.scope()
	if found.VPC == "" || !scope.Complete() {
		return
	}
	balancers := map[string]member{}
	for i := range s.LoadBalancers {
		if r := &s.LoadBalancers[i]; r.VPC == found.VPC {
			balancers[r.ARN] = member{subnets: r.Subnets, groups: r.SecurityGroups}
		}
	}
	for _, arn := range s.groupsIn(scope, found.VPC) {
		g := s.Groups.Registrations(arn)
		if g.Live == nil || g.Live.VPC != found.VPC {
			continue
		}
		for _, balancer := range g.Live.Balancers {
			if _, recorded := balancers[balancer]; !recorded {
				balancers[balancer] = member{}
			}
		}
		for _, t := range g.Targets {
			if behind(s.memberOf(g, t)) {
				found.stages[arn], found.near[arn] = true, true
			}
		}
	}
	for arn, m := range balancers {
		if live, _ := evidence.Ask(s.AWS, inventory.Balancers, inventory.ScopeOfARN(arn), arn); live != nil {
			m = member{slices.Concat(m.subnets, live.Subnets), slices.Concat(m.groups, live.SecurityGroups), live.InternetFacing}
		}
		if behind(m) {
			found.stages[arn], found.near[arn] = true, true
			s.nearBalancer(found, arn)
		}
	}
	for _, r := range s.EndpointsOfVPC(found.VPC) {
		if live, _ := s.PrivateLink.Endpoint(r.Resource); live != nil && behind(member{subnets: live.Subnets, groups: live.SecurityGroups}) {
			found.stages[r.ID] = true
			s.nearEndpoint(found, r.Resource)
		}
	}
}

func (s *search) memberOf(g *topology.TargetGroup, t *topology.Target) member {
	if t.Addr.IsValid() {
		if eni, _ := evidence.AskWithin(s.AWS, inventory.Holders, g.Scope, g.Live.VPC, t.Addr.String()); eni != nil {
			return member{subnets: []string{eni.Subnet}, groups: eni.SecurityGroups}
		}
	} else if g.Live.Type == "instance" {
		if instance, _ := evidence.Ask(s.AWS, inventory.Instances, g.Scope, t.ID); instance != nil {
			return member{subnets: []string{instance.Subnet}, groups: instance.SecurityGroups}
		}
	}
	return member{}
}
