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
	// HopUnavailable is all that a blackhole tells of a next hop which is not read.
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

// NextHop looks at a route's next hop. AWS is asked about ENIs and endpoints. Of other next hops, the route's own state tells.
func (v *Routing) NextHop(scope inventory.Scope, route *inventory.LiveRoute) (hop NextHop) {
	id, presence := route.NextHop, inventory.Present
	// In a shared VPC, the next hop can be another account's.
	if home := v.Home(id).Scope; home.Complete() {
		scope = home
	}
	v.aws.For(inventory.CheckRoutes, func() {
		switch {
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
