package reach

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// throughTransit follows the packet from a subnet across transit gateways. If it comes out in a VPC, it returns the attachment's subnet there.
func (j *journey) throughTransit(vpc inventory.VPCPlace, subnet, gateway string) (_ inventory.VPCPlace, _ string, onward bool) {
	j.transit = true
	attachment, zone := j.enterTransit(vpc, subnet, gateway)
	if attachment == "" {
		return vpc, "", false
	}
	scope, previous := vpc.Scope, ""
	for range maxHops {
		transit, presence := j.Transit(scope, gateway)
		switch {
		case presence != inventory.Present:
			j.unknown(Gateway, gateway)
			return vpc, "", false
		case transit == nil:
			j.leave(gateway)
			return vpc, "", false
		}
		from := transit.Attachment(attachment)
		if previous != "" {
			from = transit.PeeringWith(previous)
		}
		next := j.transitRoute(transit, gateway, from)
		if next == nil {
			return vpc, "", false
		}
		switch scope = transit.Beyond(next); {
		case !scope.Complete():
			j.leave(next.ID)
			return vpc, "", false
		case strings.HasPrefix(next.Resource, "vpc-"):
			vpc = inventory.VPCPlace{ID: next.Resource, Scope: scope}
			subnet = j.leaveTransit(vpc, gateway, zone)
			return vpc, subnet, subnet != ""
		}
		previous, gateway = gateway, next.Resource
	}
	j.stop(Gateway, gateway, "is on a loop of routes")
	return vpc, "", false
}

// attachmentOf returns a VPC's attachment with the VPC's subnets, or nil if it carries no traffic or is not known.
func (j *journey) attachmentOf(vpc inventory.VPCPlace, gateway string) (*inventory.LiveTGWAttachment, []*inventory.LiveSubnet) {
	attachment, presence := j.Attachment(vpc, gateway)
	subnets, listed := j.Subnets(vpc)
	switch {
	case presence == inventory.Absent:
		j.stop(Gateway, gateway, "is not attached to "+vpc.ID)
	case attachment == nil || listed != inventory.Present:
		j.unknown(Gateway, gateway)
	case attachment.State == "pendingacceptance":
		j.stop(Attachment, attachment.ID, "is waiting for acceptance")
	default:
		return attachment, subnets
	}
	return nil, nil
}

// enterTransit takes the packet to the attachment's subnet in its own zone. It returns the attachment and the zone's ID, or "".
func (j *journey) enterTransit(vpc inventory.VPCPlace, subnet, gateway string) (attachment, zone string) {
	a, subnets := j.attachmentOf(vpc, gateway)
	if a == nil {
		return "", ""
	}
	i := slices.IndexFunc(subnets, func(s *inventory.LiveSubnet) bool { return s.ID == subnet })
	if i < 0 {
		j.unknown(Attachment, a.ID)
		return "", ""
	}
	own := subnets[i]
	i = slices.IndexFunc(subnets, func(s *inventory.LiveSubnet) bool { return s.Zone == own.Zone && slices.Contains(a.Subnets, s.ID) })
	if i < 0 {
		j.stop(Attachment, a.ID, "has no subnet in "+own.Zone)
		return "", ""
	}
	if subnets[i] != own && !j.acl(vpc, subnets[i].ID, false) || !j.add(Step{Kind: Attachment, IDs: []string{a.ID}}) {
		return "", ""
	}
	return a.ID, own.ZoneID
}

// leaveTransit returns the attachment's subnet in which the packet enters a VPC, or "". It stays in its zone if it can.
func (j *journey) leaveTransit(vpc inventory.VPCPlace, gateway, zone string) (subnet string) {
	a, subnets := j.attachmentOf(vpc, gateway)
	if a == nil {
		return ""
	}
	for _, s := range subnets {
		if slices.Contains(a.Subnets, s.ID) && (subnet == "" || s.ZoneID == zone) {
			subnet = s.ID
		}
	}
	if subnet == "" {
		j.unknown(Attachment, a.ID)
		return ""
	}
	j.add(Step{Kind: Attachment, IDs: []string{a.ID}})
	return subnet
}

// transitRoute returns the attachment to which a gateway sends the packet that came from another, or nil.
func (j *journey) transitRoute(transit Transit, gateway string, from *inventory.LiveTGWAttachment) *inventory.LiveTGWAttachment {
	switch {
	case from == nil:
		j.unknown(Gateway, gateway)
		return nil
	case from.RouteTable == "":
		j.stop(Attachment, from.ID, "has no route table")
		return nil
	}
	table := transit.Routes(from.RouteTable, j.to)
	if table == nil {
		j.unknown(TransitRoute, from.RouteTable)
		return nil
	}
	best := longestMatch(table.Routes, sample(j.to))
	leadsOn := func(r *inventory.LiveTransitRoute) bool {
		return !r.Blackhole && Covers(j.to, r.Destination) && !slices.Contains(r.Attachments, from.ID)
	}
	switch {
	case (best == nil || best.Blackhole) && slices.ContainsFunc(table.Routes, leadsOn):
		// A wide route often leads to a gateway that knows only some networks within it.
		j.leave(from.RouteTable)
	case table.Partial && (best == nil || best.Destination != j.to):
		j.leave(from.RouteTable)
	case best == nil:
		j.stop(TransitRoute, from.RouteTable, "has no route to "+j.to.String())
	case best.Blackhole || len(best.Attachments) == 0:
		j.add(Step{Kind: TransitRoute, IDs: []string{from.RouteTable}, Verdict: None, Entry: RouteEntry{best.Destination.String(), "a blackhole"},
			Fault: "has a blackhole for " + best.Destination.String()})
	default:
		j.add(Step{Kind: TransitRoute, IDs: []string{from.RouteTable}, Entry: RouteEntry{best.Destination.String(), best.Attachments[0]}})
		next := transit.Attachment(best.Attachments[0])
		if next == nil {
			j.stop(Attachment, best.Attachments[0], "is gone")
		}
		return next
	}
	return nil
}

// longestMatch returns the most specific of some sorted routes that holds all of a range, or nil.
func longestMatch(routes []*inventory.LiveTransitRoute, to netip.Prefix) *inventory.LiveTransitRoute {
	for bits := to.Bits(); bits >= 0; bits-- {
		if i, found := slices.BinarySearchFunc(routes, netip.PrefixFrom(to.Addr(), bits).Masked(),
			func(r *inventory.LiveTransitRoute, p netip.Prefix) int { return r.Destination.Compare(p) }); found {
			return routes[i]
		}
	}
	return nil
}
