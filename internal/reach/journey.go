package reach

import (
	"cmp"
	"iter"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// journey is a packet's way in one direction.
type journey struct {
	Evaluator
	trace      *Trace
	source, to netip.Prefix
	service    inventory.Service
	// public is set if the source has a public address.
	public, reply bool
	// via is the first route, and aim the host that the packet is meant for, if they are given.
	via *inventory.LiveRoute
	aim *Host
	// transit is set once it has crossed a transit gateway.
	transit bool
}

// arrival is where a journey ends. The zero arrival is nowhere that can be seen.
type arrival struct {
	vpc inventory.VPCPlace
	// nat is set if it ends at a NAT gateway, which sends it on as its own.
	nat *Host
}

// maxHops is more than any working network has between two hosts.
const maxHops = 8

func (j *journey) add(s Step) bool {
	s.Reply = j.reply
	return j.trace.Add(s)
}

func (j *journey) stop(kind Kind, id, fault string) arrival {
	j.add(Step{Kind: kind, IDs: []string{id}, Verdict: None, Fault: fault})
	return arrival{}
}

func (j *journey) unknown(kind Kind, id string) arrival {
	j.add(Step{Kind: kind, IDs: []string{id}, Verdict: Unknown})
	return arrival{}
}

// leave ends the journey where nothing further can be seen. A host that it is known to be meant for still has its ACL.
func (j *journey) leave(where string) arrival {
	if j.trace.End = where; j.aim != nil {
		j.acl(j.aim.VPC, j.aim.Subnet, false)
	}
	return arrival{}
}

// acl passes the edge of a subnet, and reports whether any traffic may get through.
func (j *journey) acl(vpc inventory.VPCPlace, subnet string, egress bool) bool {
	if j.NoFirewalls {
		return true
	}
	traffic := Traffic{Egress: egress, Service: j.service, Peer: j.source}
	if egress {
		traffic.Peer = sample(j.to)
	}
	step, _ := j.aclStep(vpc, subnet, traffic)
	return j.add(step)
}

// subnetOf returns the subnet of a VPC that holds the whole destination, or "".
func (j *journey) subnetOf(vpc inventory.VPCPlace) (id string, known bool) {
	if j.aim != nil && j.aim.VPC.ID == vpc.ID {
		return j.aim.Subnet, true
	}
	subnets, presence := j.Subnets(vpc)
	for _, s := range subnets {
		if Covers(s.CIDR, j.to) || Covers(s.IPv6CIDR, j.to) {
			return s.ID, true
		}
	}
	return "", presence == inventory.Present
}

// Covers reports whether one range holds all of another.
func Covers(outer, inner netip.Prefix) bool {
	return outer.IsValid() && outer.Bits() <= inner.Bits() && outer.Contains(inner.Addr())
}

// travel follows the packet from a subnet.
func (j *journey) travel(vpc inventory.VPCPlace, subnet string) arrival {
	for range maxHops {
		if j.via == nil {
			switch own, known := j.subnetOf(vpc); {
			case !known:
				return j.unknown(Destination, vpc.ID)
			case own == subnet:
				return arrival{vpc: vpc}
			}
		}
		if !j.acl(vpc, subnet, true) {
			return arrival{}
		}
		if j.NoRoutes {
			return j.arrive(cmp.Or(j.aim, &Host{VPC: vpc}).VPC)
		}
		route := j.route(vpc, subnet)
		switch {
		case route == nil:
			return arrival{}
		case route.NextHop == "local":
			return j.arrive(vpc)
		case !strings.HasPrefix(route.NextHop, "tgw-"):
			return j.throughGateway(vpc, subnet, route.NextHop)
		}
		var onward bool
		if vpc, subnet, onward = j.throughTransit(vpc, subnet, route.NextHop); !onward {
			return arrival{}
		}
		if !j.to.IsSingleIP() && j.to.Bits() > 0 && j.aim == nil && j.overlaps(vpc) {
			// The destination is a range of this VPC, and not one host.
			return arrival{}
		}
	}
	return j.stop(Route, subnet, "is on a loop of routes")
}

func (j *journey) overlaps(vpc inventory.VPCPlace) bool {
	subnets, _ := j.Subnets(vpc)
	return slices.ContainsFunc(subnets, func(s *inventory.LiveSubnet) bool { return s.CIDR.Overlaps(j.to) || s.IPv6CIDR.Overlaps(j.to) })
}

// arrive delivers the packet within a VPC.
func (j *journey) arrive(vpc inventory.VPCPlace) arrival {
	switch subnet, known := j.subnetOf(vpc); {
	case !known:
		return j.unknown(Destination, vpc.ID)
	case subnet != "":
		j.acl(vpc, subnet, false)
	case j.to.IsSingleIP() || j.to.Bits() == 0:
		return j.stop(Destination, vpc.ID, "has no subnet for "+j.to.String())
	}
	return arrival{vpc: vpc}
}

// RouteEntry is a route as a step gives it.
type RouteEntry struct{ Destination, NextHop string }

func (r RouteEntry) String() string { return "route to " + r.Destination + " through " + r.NextHop }

// route returns the route that the packet follows from a subnet, or nil if there is none that may work.
func (j *journey) route(vpc inventory.VPCPlace, subnet string) *inventory.LiveRoute {
	if via := j.via; via != nil {
		j.via = nil
		return via
	}
	table := j.RouteTable(vpc, subnet)
	if table == nil {
		j.unknown(Route, subnet)
		return nil
	}
	var best *inventory.LiveRoute
	bits, known, partly := -1, true, false
	for route, cidr := range j.ranges(vpc.Scope, table, sample(j.to), &known) {
		// A static route beats a propagated one to the same range.
		if partly = partly || cidr.Overlaps(j.to); Covers(cidr, sample(j.to)) && (cidr.Bits() > bits || cidr.Bits() == bits && best.Propagated) {
			best, bits = route, cidr.Bits()
		}
	}
	step := Step{Kind: Route, IDs: []string{table.ID, subnet}}
	switch {
	case !known:
		step.Verdict = Unknown
	case best == nil && partly && j.to.Bits() > 0:
		j.leave(table.ID)
		return nil
	case best == nil:
		step.Verdict, step.Fault = None, "has no route to "+j.to.String()
	case best.Blackhole:
		step.Verdict, step.Entry, step.Fault = None, RouteEntry{best.Destination, best.NextHop}, "has a blackhole for "+best.Destination
	default:
		step.Entry = RouteEntry{best.Destination, best.NextHop}
	}
	if j.add(step); step.Verdict != All {
		return nil
	}
	return best
}

// ranges yields a table's routes with each of their ranges. It clears known if a prefix list that could hold some addresses cannot be read.
func (e Evaluator) ranges(scope inventory.Scope, table *inventory.LiveRouteTable, wanted netip.Prefix, known *bool) iter.Seq2[*inventory.LiveRoute, netip.Prefix] {
	return func(yield func(*inventory.LiveRoute, netip.Prefix) bool) {
		for i := range table.Routes {
			route := &table.Routes[i]
			var cidrs []netip.Prefix
			switch cidr, err := netip.ParsePrefix(route.Destination); {
			case err == nil:
				cidrs = []netip.Prefix{cidr}
			case e.NoFirewalls, strings.HasPrefix(route.NextHop, "vpce-") && (!IsPublic(wanted) || wanted == somewhere[wanted.Addr().Is6()]):
				// A gateway endpoint's list holds only its service's public addresses.
			default:
				var presence inventory.Presence
				cidrs, presence = e.PrefixList(scope, route.Destination)
				*known = *known && presence.Known()
			}
			for _, cidr := range cidrs {
				if !yield(route, cidr) {
					return
				}
			}
		}
	}
}

// throughGateway follows the packet to any next hop but a transit gateway.
func (j *journey) throughGateway(vpc inventory.VPCPlace, subnet, id string) arrival {
	topic, known := inventory.GatewayTopic(id)
	if !known {
		return j.leave(id)
	}
	gateway, presence := j.Gateway(vpc.Scope, id)
	switch {
	case presence == inventory.Absent:
		return j.stop(Gateway, id, "is gone")
	case gateway == nil:
		return j.unknown(Gateway, id)
	case gateway.Down != "":
		return j.stop(Gateway, id, "is "+gateway.Down)
	}
	switch topic {
	case inventory.NATGateways:
		return j.throughNAT(vpc, subnet, id, gateway)
	case inventory.PeeringConnections:
		j.add(Step{Kind: Gateway, IDs: []string{id}})
		for _, peer := range gateway.VPCs {
			if peer.ID != vpc.ID && peer.Complete() {
				return j.arrive(peer)
			}
		}
		return j.leave(id)
	}
	switch {
	case j.aim != nil || j.to.Bits() > 0 && !IsPublic(j.to):
		return j.stop(Gateway, id, "does not carry traffic to "+j.to.String()+", which is private")
	case j.to.Addr().Is4() && (!j.public || j.transit):
		return j.stop(Gateway, id, "drops traffic from hosts that have no public address")
	}
	j.add(Step{Kind: Gateway, IDs: []string{id}})
	return j.leave("the internet")
}

func (j *journey) throughNAT(vpc inventory.VPCPlace, subnet, id string, gateway *inventory.LiveGateway) arrival {
	if j.reply {
		return j.stop(Gateway, id, "does not carry replies")
	}
	subnets, _ := j.Subnets(vpc)
	i := slices.IndexFunc(subnets, func(s *inventory.LiveSubnet) bool { return s.ID == gateway.Subnet })
	if gateway.Subnet == "" || j.to.Addr().Is6() {
		j.add(Step{Kind: Gateway, IDs: []string{id}})
		return j.leave(id)
	}
	if i < 0 {
		return j.unknown(Gateway, id)
	}
	if subnet != gateway.Subnet {
		j.acl(vpc, gateway.Subnet, false)
	}
	j.add(Step{Kind: Gateway, IDs: []string{id}})
	nat := &Host{ID: id, VPC: vpc, Subnet: gateway.Subnet, Range: subnets[i].CIDR, Public: !gateway.Private, Managed: true}
	if gateway.Address.IsValid() {
		nat.Range = Single(gateway.Address)
	}
	return arrival{vpc, nat}
}
