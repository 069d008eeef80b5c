package explain

import (
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

// These functions find what to audit for a subject. Too much only costs calls,
// since a path is shown only if the subject turns out to be one of its stages.

// nearAddress adds the groups that may target an address in a VPC.
func (s *search) nearAddress(found *subject, vpc string, addr netip.Addr) {
	text := addr.String()
	s.nearAddresses[addressInVPC{vpc, addr}] = true
	add := func(group string) {
		if s.vpcOfTarget(group, addr) == vpc {
			found.near[group] = true
		}
	}
	for i := range s.Targets {
		if s.Targets[i].ID == text {
			add(s.Targets[i].Group)
		}
	}
	for i := range s.Facts.Remembered {
		if seen := &s.Facts.Remembered[i]; seen.Address == text && inventory.IsTargetGroupARN(seen.Group) {
			add(seen.Group)
		}
	}
}

// nearEndpoint adds an endpoint and the groups that may front it.
func (s *search) nearEndpoint(found *subject, endpoint topology.Resource) {
	if endpoint.ID == "" || found.near[endpoint.ID] || !endpoint.Scope.Complete() {
		return
	}
	found.near[endpoint.ID] = true
	var vpc string
	var addrs []netip.Addr
	for _, record := range s.EndpointRecords(endpoint.ID) {
		vpc = record.VPC
		for _, a := range record.Addresses {
			addrs = append(addrs, a.Address)
		}
	}
	for i := range s.ENIs {
		if owner, _ := s.EndpointOfENI(s.ENIs[i].ID); owner.ID == endpoint.ID {
			vpc, addrs = owner.VPC, append(addrs, s.ENIs[i].Addresses()...)
		}
	}
	live, _ := s.PrivateLink.Endpoint(endpoint)
	if live != nil {
		vpc = live.VPC
		for _, eni := range s.enisOf(live, endpoint.Scope) {
			addrs = slices.Concat(addrs, eni.IPv4, eni.IPv6)
		}
	}
	for _, addr := range inventory.SortedAddrs(addrs) {
		s.nearAddress(found, vpc, addr)
	}
	for _, seen := range s.Facts.Remembered {
		// A group that fronted an endpoint to the same service now counts as fronting its replacement.
		if seen.Endpoint == endpoint.ID || live != nil && seen.VPC == vpc && seen.Service == live.Service {
			found.near[seen.Group] = true
		}
	}
	s.nearUndeclared(found, vpc)
}

// nearUndeclared adds the groups of a VPC that are filled by hand or by a script, since only AWS knows their targets.
func (s *search) nearUndeclared(found *subject, vpc string) {
	known := map[string]bool{}
	for _, arn := range s.Filled {
		known[arn] = true
	}
	for i := range s.Targets {
		known[s.Targets[i].Group] = true
	}
	for i := range s.TargetGroups {
		if g := &s.TargetGroups[i]; g.VPC == vpc && g.Type == "ip" && !known[g.ARN] {
			found.near[g.ARN] = true
		}
	}
}

// nearControlled adds the groups of a VPC that a controller fills, since only AWS knows which of them has a task or a pod.
func (s *search) nearControlled(found *subject, vpc string) {
	for i := range s.TargetGroups {
		if g := &s.TargetGroups[i]; g.VPC == vpc && g.Type == "ip" && !s.HasDeclaredTargets(g.ARN) && len(s.ForwardersOf(g.ARN)) > 0 {
			found.near[g.ARN] = true
		}
	}
}

func (s *search) enisOf(endpoint *inventory.LiveEndpoint, scope inventory.Scope) []*inventory.LiveENI {
	var enis []*inventory.LiveENI
	for _, id := range endpoint.ENIs {
		if eni, _ := s.PrivateLink.ENI(topology.Resource{ID: endpoint.ID, Scope: scope}, id); eni != nil {
			enis = append(enis, eni)
		}
	}
	return enis
}

// nearBalancer adds the listeners of a load balancer and the groups behind it, as recorded and as they are now.
func (s *search) nearBalancer(found *subject, arn string) {
	add := func(id, balancer string, forwards []inventory.Forward) {
		if balancer != arn {
			return
		}
		// One that gives its own answer has a path of its own.
		found.near[id] = true
		for _, f := range forwards {
			found.near[f.TargetGroup] = true
		}
	}
	for _, r := range s.Listeners {
		add(r.ARN, r.Balancer, r.Forwards)
	}
	for _, r := range s.ListenerRules {
		add(r.ARN, r.Balancer, r.Forwards)
	}
	scope := inventory.ScopeOfARN(arn)
	live, _ := evidence.Ask(s.AWS, inventory.Balancers, scope, arn)
	if live == nil {
		return
	}
	// Groups are described many to a call, and say which load balancers use them.
	for _, group := range s.groupsIn(scope, live.VPC) {
		if g, _ := evidence.Ask(s.AWS, inventory.TargetGroups, scope, group); g != nil && slices.Contains(g.Balancers, arn) {
			found.near[group] = true
		}
	}
}

// groupsIn returns the groups of a scope that states refer to, but for those that are recorded in another VPC.
func (s *search) groupsIn(scope inventory.Scope, vpc string) []string {
	elsewhere := map[string]bool{}
	for i := range s.TargetGroups {
		g := &s.TargetGroups[i]
		elsewhere[g.ARN] = g.VPC != "" && g.VPC != vpc
	}
	var groups []string
	for i := range s.Refs {
		if ref := &s.Refs[i]; ref.Form == inventory.FormTargetGroup && !elsewhere[ref.ID] && inventory.ScopeOfARN(ref.ID) == scope {
			groups = append(groups, ref.ID)
		}
	}
	return inventory.Sorted(groups)
}

// nearService adds the recorded endpoints to a service.
func (s *search) nearService(found *subject, service string) {
	for _, r := range s.Endpoints {
		if inventory.ServiceOfName(r.Service) == service {
			s.nearEndpoint(found, topology.Resource{ID: r.ID, Scope: r.Scope})
		}
	}
}

// nearRoutes adds the route tables that have a recorded route to a next hop.
func (s *search) nearRoutes(found *subject, nextHop string) {
	for i := range s.Routes {
		if s.Routes[i].NextHop == nextHop {
			found.near[s.Routes[i].Table] = true
		}
	}
}

// addNextHop makes the routes to an ENI, endpoint or gateway paths through the subject.
func (s *search) addNextHop(found *subject, id string) {
	found.stages[id] = true
	s.nearRoutes(found, id)
}

// addInstance makes the groups that target an instance paths through the subject.
func (s *search) addInstance(found *subject, id string) {
	for i := range s.Targets {
		if s.Targets[i].ID == id {
			found.stages[id], found.near[s.Targets[i].Group] = true, true
		}
	}
}
