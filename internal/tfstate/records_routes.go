package tfstate

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

func (r *recording) routeTable() bool {
	t := inventory.RouteTable{Origin: r.origin, ID: r.intern(r.id("id", "rtb-")), VPC: r.vpcID()}
	if !r.origin.Data {
		for _, block := range r.blocks("route") {
			r.addRoute(t.ID, block, destination(block, ""), inventory.Inline)
		}
	}
	return keep(&r.state.RouteTables, t, t.ID)
}

func (r *recording) route() bool {
	table, to := r.intern(r.id("route_table_id", "rtb-")), destination(r.object, "destination_")
	if !r.origin.Deposed {
		r.ownRoutes[[2]string{table, to}] = true
	}
	return r.addRoute(table, r.object, to, inventory.Declared)
}

// destination reads a route's. A table's own route blocks name their CIDRs without the prefix.
func destination(route object, prefix string) string {
	if cidr := cmp.Or(route.prefix(prefix+"cidr_block"), route.prefix(prefix+"ipv6_cidr_block")); cidr.IsValid() {
		return cidr.String()
	}
	return route.id("destination_prefix_list_id", "pl-")
}

// nextHopAttributes can hold a route's next hop. A route to an instance also records its ENI, which therefore comes first.
var nextHopAttributes = []string{"network_interface_id", "vpc_endpoint_id", "nat_gateway_id", "vpc_peering_connection_id", "transit_gateway_id",
	"gateway_id", "egress_only_gateway_id", "carrier_gateway_id", "local_gateway_id", "core_network_arn", "odb_network_arn"}

var nextHopID = regexp.MustCompile(`^([a-z]+-[0-9a-z]{1,32}|arn:aws[\w:/-]+)$`)

// addRoute skips a VPC's own local route.
func (r *recording) addRoute(table string, from object, destination string, role inventory.Role) bool {
	var hop string
	for _, attribute := range nextHopAttributes {
		hop = cmp.Or(hop, from.shaped(attribute, func(text string) bool { return text == "local" || text == "VpcLattice" || nextHopID.MatchString(text) }))
	}
	hop = nextHopID.FindString(hop)
	// A gateway endpoint adds a route to its service's prefix list.
	if strings.HasPrefix(hop, "vpce-") && strings.HasPrefix(destination, "pl-") {
		return true
	}
	route := inventory.Route{Origin: r.origin, Table: table, Destination: r.intern(destination), NextHop: r.intern(hop), Role: role}
	return keep(&r.state.Routes, route, table, destination, hop)
}

func (r *recording) routeTableAssociation() bool {
	a := inventory.RouteTableAssociation{Origin: r.origin, ID: r.idIf("id", "rtbassoc-"), Table: r.intern(r.id("route_table_id", "rtb-")),
		Subnet: r.subnetID(), Gateway: r.idIf("gateway_id", "igw-", "vgw-"), MainOf: r.vpcID()}
	return keep(&r.state.RouteTableAssociations, a, a.Table, a.Subnet+a.Gateway+a.MainOf)
}

// gateway records a gateway or a peering connection, or the resource that attaches an internet gateway.
func (r *recording) gateway() bool {
	g := inventory.Gateway{Origin: r.origin, ID: r.intern(cmp.Or(r.id("internet_gateway_id", "igw-"), r.idIf("id", "igw-", "eigw-", "nat-", "pcx-"))),
		VPC: r.vpcID(), Subnet: r.subnetID(), ENI: r.id("network_interface_id", "eni-")}
	r.supplies(g.ID)
	// A request for a peering connection that nobody has accepted was never meant to carry traffic yet.
	if status := r.text("accept_status"); status != "" && status != "active" {
		g.Data = true
	}
	return keep(&r.state.Gateways, g, g.ID)
}

// otherNextHop makes no record. It shows whether a route table depends on the next hop of one of its routes.
func (r *recording) otherNextHop() bool {
	r.supplies(cmp.Or(r.idIf("id", "vgw-", "cagw-", "lgw-"), nextHopID.FindString(r.text("core_network_arn"))))
	return true
}

// routeTableList places the tables that a lookup found, by their VPC.
func (r *recording) routeTableList() bool {
	for _, id := range r.ids("ids", "rtb-") {
		keep(&r.state.RouteTables, inventory.RouteTable{Origin: r.origin, ID: r.intern(id), VPC: r.vpcID()}, r.vpcID())
	}
	return true
}

// transitGateway notes the gateway's default route tables, which places the routes in them.
func (r *recording) transitGateway() bool {
	gateway := r.id("id", "tgw-")
	r.supplies(gateway)
	for _, use := range []string{"association", "propagation"} {
		table := inventory.TransitRouteTable{Origin: r.origin, ID: r.id(use+"_default_route_table_id", "tgw-rtb-"), Gateway: gateway}
		if r.text("default_route_table_"+use) == "enable" {
			table.Associates, table.Propagates = use == "association", use == "propagation"
		}
		table.Data = false
		keep(&r.state.TransitRouteTables, table, table.ID)
	}
	return true
}

func (r *recording) transitRouteTable() bool {
	t := inventory.TransitRouteTable{Origin: r.origin, ID: r.id("id", "tgw-rtb-"), Gateway: r.id("transit_gateway_id", "tgw-"),
		DefaultAssociation: r.isTrue("default_association_route_table"), DefaultPropagation: r.isTrue("default_propagation_route_table")}
	r.ownID(inventory.FormTransitRouteTable, t.ID, r.lacksFilter())
	return keep(&r.state.TransitRouteTables, t, t.ID)
}

func (r *recording) transitRoute() bool {
	route := inventory.TransitRoute{Origin: r.origin, Table: r.id("transit_gateway_route_table_id", "tgw-rtb-"),
		Attachment: r.id("transit_gateway_attachment_id", "tgw-attach-"), Destination: r.prefix("destination_cidr_block"),
		Blackhole: r.isTrue("blackhole")}
	return route.Destination.IsValid() && keep(&r.state.TransitRoutes, route, route.Table)
}

func (r *recording) tgwAttachment() bool {
	a := inventory.TGWAttachment{Origin: r.origin, ID: cmp.Or(r.idIf("id", "tgw-attach-"), r.id("transit_gateway_attachment_id", "tgw-attach-")),
		Gateway: r.id("transit_gateway_id", "tgw-")}
	if strings.Contains(r.kind, "_vpc_") {
		a.VPC, a.Subnets = r.vpcID(), r.internAll(r.ids("subnet_ids", "subnet-"))
		a.DefaultAssociation, a.DefaultPropagation = r.isTrue("transit_gateway_default_route_table_association"), r.isTrue("transit_gateway_default_route_table_propagation")
		if mode := oneOf(r.text("appliance_mode_support"), "enable", "disable"); mode != "" {
			a.ApplianceMode = new(mode == "enable")
		}
	}
	r.supplies(a.Gateway)
	r.ownID(inventory.FormTransitAttachment, a.ID, r.lacksFilter())
	return keep(&r.state.TGWAttachments, a, a.ID)
}

// vpnConnection records the attachment of a connection that ends at a transit gateway.
func (r *recording) vpnConnection() bool {
	a := inventory.TGWAttachment{Origin: r.origin, ID: r.id("transit_gateway_attachment_id", "tgw-attach-"), Gateway: r.id("transit_gateway_id", "tgw-")}
	keep(&r.state.TGWAttachments, a, a.ID)
	return true
}

func (r *recording) transitAssociation() bool {
	a := inventory.TransitAssociation{Origin: r.origin, Table: r.id("transit_gateway_route_table_id", "tgw-rtb-"),
		Attachment: r.id("transit_gateway_attachment_id", "tgw-attach-"), Propagation: strings.HasSuffix(r.kind, "_propagation")}
	return keep(&r.state.TransitAssociations, a, a.Table, a.Attachment)
}
