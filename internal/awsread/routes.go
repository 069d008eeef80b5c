package awsread

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/enidrift/enidrift/internal/inventory"
)

func (b *batch) listRouteTables(ctx context.Context, filters []types.Filter, visit func(*inventory.LiveRouteTable)) error {
	return ec2Pages(ctx, b.scoped, describeRouteTables, b.ec2.DescribeRouteTables,
		func(token *string) *ec2.DescribeRouteTablesInput {
			return &ec2.DescribeRouteTablesInput{Filters: filters, MaxResults: aws.Int32(smallPageSize), NextToken: token}
		},
		func(out *ec2.DescribeRouteTablesOutput) *string {
			for i := range out.RouteTables {
				visit(liveRouteTable(&out.RouteTables[i]))
			}
			return out.NextToken
		})
}

func (b *batch) routeTables(ctx context.Context) {
	b.byFilter("route-table-id", func(filters []types.Filter, found answers) error {
		return b.listRouteTables(ctx, filters, func(t *inventory.LiveRouteTable) { found[t.ID] = inventory.RouteTables.Found(t) })
	})
}

func (b *batch) routeTablesOfVPC(ctx context.Context) {
	listsBy(b, inventory.RouteTablesOfVPC, "vpc-id", func(filters []types.Filter, add func(string, *inventory.LiveRouteTable)) error {
		return b.listRouteTables(ctx, filters, func(t *inventory.LiveRouteTable) { add(t.VPC, t) })
	})
}

func liveRouteTable(t *types.RouteTable) *inventory.LiveRouteTable {
	live := &inventory.LiveRouteTable{ID: aws.ToString(t.RouteTableId), VPC: aws.ToString(t.VpcId)}
	for _, a := range t.Associations {
		switch {
		case a.AssociationState != nil && !isAssociated(a.AssociationState.State):
		case aws.ToBool(a.Main):
			live.Main = true
		case aws.ToString(a.SubnetId) != "":
			live.Subnets = append(live.Subnets, *a.SubnetId)
		case aws.ToString(a.GatewayId) != "":
			live.Gateways = append(live.Gateways, *a.GatewayId)
		}
	}
	live.Subnets, live.Gateways = inventory.Sorted(live.Subnets), inventory.Sorted(live.Gateways)
	for i := range t.Routes {
		live.Routes = append(live.Routes, liveRoute(&t.Routes[i]))
	}
	return live
}

func isAssociated[S ~string](state S) bool {
	return lower(state) == "associated" || lower(state) == "associating"
}

func liveRoute(r *types.Route) inventory.LiveRoute {
	route := inventory.LiveRoute{Destination: aws.ToString(r.DestinationPrefixListId), Instance: aws.ToString(r.InstanceId),
		Blackhole: lower(r.State) == "blackhole", Propagated: lower(r.Origin) == "enablevgwroutepropagation" || lower(r.Origin) == "advertisement"}
	if cidr := cmp.Or(prefix(r.DestinationCidrBlock), prefix(r.DestinationIpv6CidrBlock)); cidr.IsValid() {
		route.Destination = cidr.String()
	}
	// An endpoint's ID arrives in GatewayId.
	for _, id := range []*string{r.NetworkInterfaceId, r.NatGatewayId, r.TransitGatewayId, r.VpcPeeringConnectionId, r.GatewayId,
		r.EgressOnlyInternetGatewayId, r.CarrierGatewayId, r.LocalGatewayId, r.CoreNetworkArn, r.OdbNetworkArn, r.InstanceId} {
		route.NextHop = cmp.Or(route.NextHop, aws.ToString(id))
	}
	return route
}
