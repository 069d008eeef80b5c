package explain

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// describeEC2 describes what has an EC2 ID.
func (s *search) describeEC2(found *subject, scopes []inventory.Scope) {
	id := found.ID
	switch idPrefix(id) {
	case "eni":
		s.describeInterface(found, scopes)
	case "vpce":
		s.describeEndpoint(found, scopes)
	case "vpce-svc":
		s.describeService(found, scopes)
	case "subnet":
		s.describeSubnet(found, scopes)
	case "i":
		s.describeInstance(found, scopes)
	case "tgw-attach", "tgw-rtb":
		s.describeTransit(found, scopes)
	case "vpc":
		if live, ok := lookFor(s, found, inventory.VPCs, id, scopes); ok {
			found.Now = fmt.Sprintf("It has %s, and account %s owns it.", words.Series(live.CIDRs), live.Owner)
		}
	case "rtb":
		if live, ok := lookFor(s, found, inventory.RouteTables, id, scopes); ok {
			found.VPC, found.Now = live.VPC, fmt.Sprintf("It has %s. Associated subnets: %s.", words.Count(len(live.Routes), "route"), words.List(live.Subnets))
			if live.Main {
				found.Now += " It is its VPC's main table."
			}
		}
	case "tgw":
		if owner, ok := lookFor(s, found, inventory.GatewayOwners, id, scopes); ok {
			found.Now = fmt.Sprintf("It exists, and account %s owns it.", owner)
		}
	case "sg":
		s.describeSecurityGroup(found, scopes)
	case "acl":
		s.describeACL(found, scopes)
	case "pl":
		if entries, ok := lookFor(s, found, inventory.PrefixLists, id, scopes); ok {
			found.Now = "Its entries: " + words.List(entries) + "."
		}
	default:
		if topic, isGateway := inventory.GatewayTopic(id); isGateway {
			s.describeGateway(found, topic, scopes)
		}
	}
}

func (s *search) describeInterface(found *subject, scopes []inventory.Scope) {
	endpoint, recorded := s.EndpointOfENI(found.ID)
	s.nearEndpoint(found, endpoint.Resource)
	live, ok := lookFor(s, found, inventory.ENIs, found.ID, scopes)
	switch {
	case ok:
		addrs := slices.Concat(live.IPv4, live.IPv6)
		found.VPC, found.Now = live.VPC, fmt.Sprintf("It has %s, %s", words.Series(addrs), s.describeENI(live, found.scope()))
		s.nearEndpoint(found, topology.Resource{ID: live.Endpoint, Scope: found.scope()})
		for _, addr := range addrs {
			s.nearAddress(found, live.VPC, addr)
		}
	case found.Existence == present.Absent && recorded:
		// AWS can hide an ENI that an endpoint still has.
		if _, presence := s.Owners.LiveENI(found.ID); presence != inventory.Absent {
			found.unknown()
		} else {
			found.VPC = endpoint.VPC
			found.was("It belonged to endpoint %s.", endpoint.ID)
		}
	}
	for i := range s.ENIs {
		r := &s.ENIs[i]
		if r.ID != found.ID || len(r.Addresses()) == 0 || ok && !slices.ContainsFunc(r.Addresses(), func(a netip.Addr) bool { return !live.Holds(a) }) {
			continue
		}
		found.was("%s records it with %s, in %s.", recordedAt(&r.Origin), words.Series(r.Addresses()), r.Subnet)
		for _, addr := range r.Addresses() {
			found.addresses[addr.String()] = true
			s.nearAddress(found, cmp.Or(r.VPC, found.VPC), addr)
		}
	}
	for _, seen := range s.Facts.Remembered {
		if seen.ENI == found.ID && !ok {
			found.was("Alert memory saw it with %s, in %s.", seen.Address, seen.VPC)
			found.addresses[seen.Address], found.near[seen.Group] = true, true
		}
	}
}

func (s *search) describeEndpoint(found *subject, scopes []inventory.Scope) {
	if known, ok := s.PlaceEndpoint(found.ID); ok {
		scopes = []inventory.Scope{known.Scope}
	}
	live, ok := lookFor(s, found, inventory.Endpoints, found.ID, scopes)
	if ok && (live.State == "deleted" || live.State == "deleting") {
		found.gone()
		ok = false
	}
	s.nearEndpoint(found, topology.Resource{ID: found.ID, Scope: found.scope()})
	if ok {
		found.VPC, found.Now = live.VPC, fmt.Sprintf("It leads to %s, and its state is %s.", live.Service, live.State)
		for _, eni := range s.enisOf(live, found.scope()) {
			found.Now += fmt.Sprintf(" ENI %s has %s, in %s (%s).", eni.ID, words.Series(slices.Concat(eni.IPv4, eni.IPv6)), eni.Subnet, eni.Zone)
		}
	}
	for _, r := range s.EndpointRecords(found.ID) {
		found.VPC = cmp.Or(found.VPC, r.VPC)
		switch {
		case !ok:
			found.was("%s records it with the service %s.", recordedAt(&r.Origin), r.Service)
		case len(inventory.Without(r.ENIs, live.ENIs)) > 0:
			found.was("%s records it with %s, in %s.", recordedAt(&r.Origin), words.Series(r.ENIs), words.Series(r.Subnets))
		}
	}
	for _, seen := range s.Facts.Remembered {
		if seen.Endpoint == found.ID && !ok {
			found.was("Alert memory saw it with %s, in %s.", seen.Address, seen.VPC)
		}
	}
}

func (s *search) describeService(found *subject, scopes []inventory.Scope) {
	s.nearService(found, found.ID)
	live, ok := lookFor(s, found, inventory.EndpointServices, found.ID, scopes)
	switch {
	case ok:
		found.Now = fmt.Sprintf("Its name is %s, and its state is %s. Load balancers: %s.", live.Name, live.State, words.List(mapped(live.Balancers, inventory.BalancerName)))
	case found.Existence == present.Absent && !slices.ContainsFunc(s.EndpointServices, func(r inventory.EndpointService) bool { return r.ID == found.ID }):
		found.Existence, found.Now = present.Unknown, "Only its owner can see it, and none of the accounts that were searched does."
	}
}

func (s *search) describeSubnet(found *subject, scopes []inventory.Scope) {
	live, ok := lookFor(s, found, inventory.Subnets, found.ID, scopes)
	if ok {
		found.VPC, found.Now = live.VPC, fmt.Sprintf("It has %s, in %s.", cmp.Or(live.CIDR, live.IPv6CIDR), live.Zone)
	}
	for _, r := range s.Subnets {
		if r.ID == found.ID && !ok {
			found.VPC = r.VPC
			found.was("%s records it with %s.", recordedAt(&r.Origin), r.CIDR)
		}
	}
	s.addSubnet(found, found.ID)
}

// addSubnet makes the routes that a subnet of the subject's VPC uses paths through the subject.
func (s *search) addSubnet(found *subject, id string) {
	found.stages[id] = true
	for _, r := range s.RouteTableAssociations {
		if r.Subnet == id {
			found.near[r.Table] = true
		}
	}
	// Without an association of its own, it uses its VPC's main table.
	for _, r := range s.RouteTables {
		if r.VPC == found.VPC {
			found.near[r.ID] = true
		}
	}
	for _, r := range s.VPCs {
		if r.ID == found.VPC && r.MainRouteTable != "" {
			found.near[r.MainRouteTable] = true
		}
	}
}

func (s *search) describeInstance(found *subject, scopes []inventory.Scope) {
	s.addInstance(found, found.ID)
	live, ok := lookFor(s, found, inventory.Instances, found.ID, scopes)
	if ok {
		found.Now = "It is " + live.State + "."
	}
	for _, r := range s.Instances {
		if r.ID != found.ID {
			continue
		}
		if r.ENI != "" {
			s.addNextHop(found, r.ENI)
		}
		if !r.Address.IsValid() {
			continue
		}
		found.VPC = s.Owners.VPCOfOwner(&topology.Owner{Interface: results.Interface{Subnet: r.Subnet}, Scope: r.Scope})
		found.addresses[r.Address.String()] = true
		s.nearAddress(found, found.VPC, r.Address)
		if !ok {
			found.was("%s records it with %s, in %s.", recordedAt(&r.Origin), r.Address, r.Subnet)
		}
	}
}

// describeTransit takes a transit gateway's attachment or route table.
func (s *search) describeTransit(found *subject, scopes []inventory.Scope) {
	if idPrefix(found.ID) == "tgw-rtb" {
		if _, ok := lookFor(s, found, inventory.TransitRouteTables, found.ID, scopes); ok {
			found.Now = "It exists."
		} else if found.Existence == present.Absent {
			found.Now += " Only its gateway's owner can see it."
		}
	} else if live, ok := lookFor(s, found, inventory.TGWAttachments, found.ID, scopes); ok {
		found.Now = fmt.Sprintf("It attaches %s to %s, and its state is %s.", live.Resource, live.Gateway, live.State)
		if live.State == "deleted" || live.State == "deleting" {
			found.Existence = present.Absent
		}
		s.nearRoutes(found, live.Gateway)
	}
	for _, r := range s.TGWAttachments {
		if r.ID == found.ID {
			s.nearRoutes(found, r.Gateway)
		}
	}
	for _, r := range s.TransitRouteTables {
		if r.ID == found.ID {
			s.nearRoutes(found, r.Gateway)
		}
	}
}
