package inventory

import (
	"net/netip"
	"strings"
)

// The questions about what a route can lead to. One that has been deleted is Absent.
var (
	InternetGateways   = Topic[*LiveGateway]{Kind: "internet gateway", Check: CheckRoutes}
	EgressOnlyGateways = Topic[*LiveGateway]{Kind: "egress-only internet gateway", Check: CheckRoutes}
	NATGateways        = Topic[*LiveGateway]{Kind: "NAT gateway", Check: CheckRoutes}
	PeeringConnections = Topic[*LiveGateway]{Kind: "peering connection", Check: CheckRoutes}
)

// GatewayTopic returns the topic for an ID, if it is one of theirs. Its Kind is what people call such a gateway.
func GatewayTopic(id string) (Topic[*LiveGateway], bool) {
	switch prefix, _, _ := strings.Cut(id, "-"); prefix {
	case "igw":
		return InternetGateways, true
	case "eigw":
		return EgressOnlyGateways, true
	case "nat":
		return NATGateways, true
	case "pcx":
		return PeeringConnections, true
	}
	return Topic[*LiveGateway]{}, false
}

// LiveGateway is an internet, egress-only or NAT gateway, or a peering connection.
type LiveGateway struct {
	// Down is the state that keeps it from carrying traffic, such as "detached" or "failed". It is empty if there is none.
	Down string
	// VPCs holds the one that it is attached to or, for a peering connection, both.
	VPCs []VPCPlace
	// These describe a NAT gateway. A regional one has no subnet.
	Subnet  string
	Address netip.Addr
	Private bool
}

// VPCPlace is a VPC with the account and region in which to ask about it.
type VPCPlace struct {
	ID string
	Scope
}
