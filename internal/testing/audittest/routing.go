package audittest

import "github.com/enidrift/enidrift/internal/fakeaws"

const (
	AssociationAddress = "aws_ec2_transit_gateway_route_table_association.spoke"
	PropagationAddress = "aws_ec2_transit_gateway_route_table_propagation.spoke"
)

// Routing is the route table of subnets a and b. Its default route leads to a firewall's ENI, and 10.0.0.0/8 to a transit gateway.
type Routing struct {
	Table           *fakeaws.VPCRouteTable
	Default, Onward *fakeaws.VPCRoute
	network         *Network
}

// Routing builds the table, and turns off the firewall's source/destination check.
func (n *Network) Routing(firewall *fakeaws.ENI, gateway *fakeaws.TransitGateway) Routing {
	table := n.VPC.RouteTable(n.A, n.B)
	return Routing{table, table.Route("0.0.0.0/0", firewall.SetSourceDestCheck(false).ID), table.Route("10.0.0.0/8", gateway.ID), n}
}

// Records records the table, its associations and its routes.
func (r Routing) Records() []fakeaws.Resource {
	return []fakeaws.Resource{r.Table.Record("aws_route_table.private"), r.Default.Record("aws_route.default"), r.Onward.Record("aws_route.onward"),
		r.Table.RecordAssociation("aws_route_table_association.a", r.network.A), r.Table.RecordAssociation("aws_route_table_association.b", r.network.B)}
}
