package fakeaws

import (
	"net/netip"
	"slices"
	"strings"
)

// VPCRouteTable is a VPC's route table.
type VPCRouteTable struct {
	Meta
	VPC *VPC

	subnets []*Subnet
	routes  []*VPCRoute
}

// VPCRoute is a route in a VPC's route table. As on AWS, it is a blackhole while its next hop is gone or stopped.
type VPCRoute struct {
	Table       *VPCRouteTable
	Destination string // a CIDR or a prefix list's ID

	nextHop    string
	propagated bool
}

// MainRouteTable returns the table of the subnets that are associated with none.
func (v *VPC) MainRouteTable() *VPCRouteTable {
	defer v.rlock()()
	return v.mainTable
}

// RouteTable creates a route table and associates the subnets with it.
func (v *VPC) RouteTable(subnets ...*Subnet) *VPCRouteTable {
	defer v.lock()()
	rt := v.newRouteTable()
	rt.associate(subnets)
	return rt
}

func (v *VPC) newRouteTable() *VPCRouteTable {
	rt := &VPCRouteTable{Meta: v.Owner.newPartMeta("rtb", "route-table"), VPC: v}
	for _, block := range v.blocks {
		rt.addLocal(block)
	}
	v.routeTables = append(v.routeTables, rt)
	v.Owner.vpcRouteTables.add(rt)
	return rt
}

func (rt *VPCRouteTable) addLocal(block netip.Prefix) {
	rt.routes = append(rt.routes, &VPCRoute{Table: rt, Destination: block.String(), nextHop: "local"})
}

// Associate moves the subnets to this table.
func (rt *VPCRouteTable) Associate(subnets ...*Subnet) *VPCRouteTable {
	defer rt.lock()()
	rt.associate(subnets)
	return rt
}

func (rt *VPCRouteTable) associate(subnets []*Subnet) {
	for _, s := range subnets {
		s.disassociate()
		rt.subnets = append(rt.subnets, s)
	}
}

// Disassociate leaves the subnet to the main route table.
func (s *Subnet) Disassociate() {
	defer s.lock()()
	s.disassociate()
}

func (s *Subnet) disassociate() {
	for _, rt := range s.VPC.routeTables {
		rt.subnets = without(rt.subnets, s)
	}
}

// MakeMain makes this the VPC's main route table.
func (rt *VPCRouteTable) MakeMain() *VPCRouteTable {
	defer rt.lock()()
	rt.VPC.mainTable = rt
	return rt
}

// Delete removes the table, and leaves its subnets to the main one.
func (rt *VPCRouteTable) Delete() {
	defer rt.lock()()
	if rt.VPC.mainTable == rt {
		misuse("%s is the main route table", rt.ID)
	}
	rt.VPC.routeTables = without(rt.VPC.routeTables, rt)
	rt.Owner.vpcRouteTables.remove(rt)
}

// Route creates or replaces the route for a destination. nextHop is the ID of
// an ENI, endpoint, transit gateway or NextHop.
func (rt *VPCRouteTable) Route(destination, nextHop string) *VPCRoute {
	return rt.set(destination, nextHop, false)
}

// Propagate is Route for a route that a VPN gateway propagates.
func (rt *VPCRouteTable) Propagate(destination, gateway string) *VPCRoute {
	return rt.set(destination, gateway, true)
}

func (rt *VPCRouteTable) set(destination, nextHop string, propagated bool) *VPCRoute {
	defer rt.lock()()
	i := slices.IndexFunc(rt.routes, func(r *VPCRoute) bool { return r.Destination == destination && r.propagated == propagated })
	if i < 0 {
		i, rt.routes = len(rt.routes), append(rt.routes, &VPCRoute{Table: rt, Destination: destination, propagated: propagated})
	}
	rt.routes[i].nextHop = nextHop
	return rt.routes[i]
}

// Delete removes the route.
func (r *VPCRoute) Delete() {
	defer r.Table.lock()()
	r.Table.routes = without(r.Table.routes, r)
}

// nextHopElements holds, by ID prefix, the element that names a route's next hop.
var nextHopElements = map[string]string{"eni": "networkInterfaceId", "nat": "natGatewayId", "pcx": "vpcPeeringConnectionId",
	"tgw": "transitGatewayId", "vpce": "gatewayId", "igw": "gatewayId", "vgw": "gatewayId", "local": "gatewayId",
	"eigw": "egressOnlyInternetGatewayId"}

func (r *VPCRoute) nextHopKind() string {
	kind, _, _ := strings.Cut(r.nextHop, "-")
	return kind
}

func (r *VPCRoute) active() bool {
	g := r.Table.Owner
	switch r.nextHopKind() {
	case "local":
		return true
	case "eni":
		eni := g.enis.byID[r.nextHop]
		return eni != nil && (eni.instance == nil || eni.instance.state != "stopped")
	case "vpce":
		return g.endpoints.byID[r.nextHop] != nil
	case "tgw":
		return slices.ContainsFunc(g.vpcAttachments.all, func(a *TransitAttachment) bool {
			return a.Gateway.ID == r.nextHop && a.ResourceID == r.Table.VPC.ID && a.state != stateDeleted
		})
	}
	hop := g.nextHops.byID[r.nextHop]
	return hop != nil && !hop.detached
}

var vpcRouteTableKind = kind[*VPCRouteTable]{
	list: "routeTableSet", idParam: "RouteTableId", idFilter: "route-table-id", notFound: routeTableNotFound, maxPage: smallEC2Page,
	filters: map[string]attribute[*VPCRouteTable]{"vpc-id": single(func(rt *VPCRouteTable) string { return rt.VPC.ID })},
	write: func(d *document, rt *VPCRouteTable, viewer *Region) {
		d.text("routeTableId", rt.ID)
		d.text("vpcId", rt.VPC.ID)
		d.text("ownerId", rt.Owner.Account)
		each(d, "routeSet", "item", rt.routes, d.vpcRoute)
		associations := idsOf(rt.subnets)
		if rt.VPC.mainTable == rt {
			associations = append(associations, "")
		}
		each(d, "associationSet", "item", associations, func(subnet string) {
			d.text("routeTableId", rt.ID)
			d.optional("subnetId", subnet)
			d.flag("main", subnet == "")
			d.nest("associationState", func() { d.text("state", "associated") })
		})
		d.tags(&rt.Meta, viewer)
	},
}

func (d *document) vpcRoute(r *VPCRoute) {
	switch {
	case strings.HasPrefix(r.Destination, "pl-"):
		d.text("destinationPrefixListId", r.Destination)
	case strings.Contains(r.Destination, ":"):
		d.text("destinationIpv6CidrBlock", r.Destination)
	default:
		d.text("destinationCidrBlock", r.Destination)
	}
	d.text(nextHopElements[r.nextHopKind()], r.nextHop)
	if eni := r.Table.Owner.enis.byID[r.nextHop]; eni != nil {
		d.optional("instanceId", eni.instanceID())
	}
	state, origin := "active", "CreateRoute"
	if !r.active() {
		state = "blackhole"
	}
	if r.propagated {
		origin = "EnableVgwRoutePropagation"
	} else if r.nextHop == "local" {
		origin = "CreateRouteTable"
	}
	d.text("state", state)
	d.text("origin", origin)
}
