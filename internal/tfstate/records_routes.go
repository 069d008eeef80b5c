package tfstate

import (
	"cmp"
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

// addRoute skips routes to other next hops than those of inventory.Route.
func (r *recording) addRoute(table string, from object, destination string, role inventory.Role) bool {
	hop := cmp.Or(from.id("network_interface_id", "eni-"), from.id("vpc_endpoint_id", "vpce-"), from.idIf("gateway_id", "vpce-", "nat-"),
		from.id("nat_gateway_id", "nat-"), from.id("vpc_peering_connection_id", "pcx-"), from.id("transit_gateway_id", "tgw-"))
	// A gateway endpoint adds a route to its service's prefix list.
	if strings.HasPrefix(hop, "vpce-") && strings.HasPrefix(destination, "pl-") {
		return true
	}
	route := inventory.Route{Origin: r.origin, Table: table, Destination: r.intern(destination), NextHop: r.intern(hop), Role: role}
	return keep(&r.state.Routes, route, table, destination, hop)
}

func (r *recording) routeTableAssociation() bool {
	a := inventory.RouteTableAssociation{Origin: r.origin, Table: r.intern(r.id("route_table_id", "rtb-")),
		Subnet: r.subnetID(), Gateway: r.idIf("gateway_id", "igw-", "vgw-"), MainOf: r.vpcID()}
	return keep(&r.state.RouteTableAssociations, a, a.Table, a.Subnet+a.Gateway+a.MainOf)
}

// nextHop makes no record. It shows whether a route table depends on the next hop of one of its routes.
func (r *recording) nextHop() bool {
	r.supplies(r.idIf("id", "nat-", "pcx-"))
	return true
}

// transitGateway notes the gateway's default route tables, which places the routes in them.
func (r *recording) transitGateway() bool {
	gateway := r.id("id", "tgw-")
	r.supplies(gateway)
	for _, attribute := range []string{"association_default_route_table_id", "propagation_default_route_table_id"} {
		table := inventory.TransitRouteTable{Origin: r.origin, ID: r.id(attribute, "tgw-rtb-"), Gateway: gateway}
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
