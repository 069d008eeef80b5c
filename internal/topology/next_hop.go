package topology

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// DropsForwarded reports whether an ENI's source/destination check drops the
// traffic that is routed to it. The check passes only what is addressed to the ENI itself.
func DropsForwarded(eni *inventory.LiveENI, destination string) bool {
	cidr, err := netip.ParsePrefix(destination)
	own := err == nil && (cidr.IsSingleIP() && eni.Holds(cidr.Addr()) || slices.ContainsFunc(eni.Prefixes, func(p netip.Prefix) bool { return covers(p, cidr) }))
	return eni.SourceDestCheck && !own
}

// HopFault says what is wrong with a route's next hop.
type HopFault int

// What can be wrong with a next hop.
const (
	HopSound HopFault = iota
	HopUnknown
	HopGone
	// HopUnavailable is a gateway that is detached or has failed, and all that a blackhole tells of a next hop which is not read.
	HopUnavailable
	// HopChecksSource is an ENI whose source/destination check drops the route's traffic.
	HopChecksSource
	// HopEndpointDown is an endpoint that is not accepted, or has failed.
	HopEndpointDown
)

// NextHop is what AWS says of a route's next hop.
type NextHop struct {
	Fault HopFault
	// State is that of an endpoint which is down.
	State string
}

// Down reports whether it is known to drop the route's traffic.
func (h NextHop) Down() bool { return h.Fault > HopUnknown }

// scopeOfHop returns where a next hop is recorded. Both sides can record a peering connection, and the same one must count each time.
func (ix *Index) scopeOfHop(id string) inventory.Scope {
	scope := ix.Home(id).Scope
	for _, g := range ix.gateways[id] {
		if g.Scope.Complete() && (!scope.Complete() || g.Scope.Compare(scope) < 0) {
			scope = g.Scope
		}
	}
	return scope
}

// GatewayCause returns a gateway or a peering connection as the cause of an incident.
func (ix *Index) GatewayCause(id string) Resource { return Resource{id, ix.scopeOfHop(id)} }

// Gateway looks for what has an ID that inventory.GatewayTopic knows.
func (v *Routing) Gateway(scope inventory.Scope, id string) (*inventory.LiveGateway, inventory.Presence) {
	topic, _ := inventory.GatewayTopic(id)
	return evidence.Ask(v.aws, topic, scope, id)
}

// NextHop looks at a route's next hop. AWS is asked about ENIs, endpoints and the VPC's own gateways. Of other next hops, the route's own state tells.
func (v *Routing) NextHop(scope inventory.Scope, route *inventory.LiveRoute) (hop NextHop) {
	id, presence := route.NextHop, inventory.Present
	// In a shared VPC, the next hop can be another account's.
	if home := v.Home(id).Scope; home.Complete() {
		scope = home
	}
	v.aws.For(inventory.CheckRoutes, func() {
		switch _, isGateway := inventory.GatewayTopic(id); {
		case isGateway:
			var gateway *inventory.LiveGateway
			if gateway, presence = v.Gateway(scope, id); gateway != nil && gateway.Down != "" {
				hop.Fault = HopUnavailable
			}
		case strings.HasPrefix(id, "eni-"):
			var eni *inventory.LiveENI
			if eni, presence = evidence.Ask(v.aws, inventory.ENIs, scope, id); eni != nil && DropsForwarded(eni, route.Destination) {
				hop.Fault = HopChecksSource
			}
		case strings.HasPrefix(id, "vpce-"):
			var endpoint *inventory.LiveEndpoint
			if endpoint, presence = v.privateLink.Endpoint(Resource{id, scope}); endpoint != nil && endpoint.Down() {
				hop = NextHop{HopEndpointDown, endpoint.State}
			}
		}
	})
	switch {
	case presence == inventory.Absent:
		hop.Fault = HopGone
	case route.Blackhole:
		hop.Fault = HopUnavailable
	case !presence.Known():
		hop.Fault = HopUnknown
	}
	return hop
}
