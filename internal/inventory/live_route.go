package inventory

// The questions about VPC routes and the route tables of transit gateways.
var (
	RouteTables = Topic[*LiveRouteTable]{Kind: "vpc route table", Check: CheckRoutes}
	// RouteTablesOfVPC lists every route table of a VPC. A subnet that none of them lists uses the main one.
	RouteTablesOfVPC = Topic[[]*LiveRouteTable]{Kind: "route tables of vpc", Check: CheckRoutes}
	// TransitAssociations and TransitPropagations list the sorted IDs of the attachments that are associated
	// with a transit gateway route table, and that propagate to it. Only the gateway's owner can see them.
	TransitAssociations = Topic[[]string]{Kind: "associations", Check: CheckRoutes}
	TransitPropagations = Topic[[]string]{Kind: "propagations", Check: CheckRoutes}
	// AttachmentsOfVPC lists a VPC's attachments with their subnets, and AttachmentsOfGateway a gateway's with
	// their route tables, which takes its owner. Both leave out those that have ended, and are Absent if none is left.
	AttachmentsOfVPC     = Topic[[]*LiveTGWAttachment]{Kind: "attachments of vpc", Check: CheckRoutes}
	AttachmentsOfGateway = Topic[[]*LiveTGWAttachment]{Kind: "attachments of gateway", Check: CheckRoutes}
	// RoutesOfTransitTable lists a table's static and propagated routes.
	RoutesOfTransitTable = Topic[*LiveTransitRoutes]{Kind: "routes of table", Check: CheckRoutes}
)

// LiveRouteTable is a VPC route table.
type LiveRouteTable struct {
	ID, VPC string
	Main    bool
	// Subnets and Gateways hold the sorted IDs of what is explicitly associated with it.
	Subnets, Gateways []string
	Routes            []LiveRoute
}

// Route returns the route for a destination, or nil. A route that someone added
// takes precedence over a propagated one, as it does in AWS.
func (t *LiveRouteTable) Route(destination string) *LiveRoute {
	var found *LiveRoute
	for i := range t.Routes {
		if route := &t.Routes[i]; route.Destination == destination && (found == nil || found.Propagated) {
			found = route
		}
	}
	return found
}

// LiveRoute is a route in a VPC route table.
type LiveRoute struct {
	// Destination is a CIDR in its shortest form, or a prefix list's ID.
	Destination string
	// NextHop is the ID of an ENI, endpoint, NAT gateway, peering connection or gateway, a core network's ARN, or "local".
	NextHop string
	// Instance is what a next hop that is an ENI is attached to.
	Instance              string
	Blackhole, Propagated bool
}

// LiveTransitRoutes holds the routes of a transit gateway route table, sorted by destination.
type LiveTransitRoutes struct {
	Routes []*LiveTransitRoute
	// Partial is set if AWS cut the list short, or if some routes are for prefix lists.
	Partial bool
}
