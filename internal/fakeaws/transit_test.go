package fakeaws_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestSharedTransitGateway(t *testing.T) {
	e, ctx := start(t), t.Context()
	participant := e.Region(guest, region)
	tgw := e.home.TransitGateway().Share(participant)
	table, spare := tgw.DefaultTable(), tgw.RouteTable()
	spoke := participant.VPC("10.1.0.0/16").Subnet("10.1.0.0/24", "a")
	theirs, ours, vpn := tgw.AttachVPC(spoke), tgw.AttachVPC(e.a), tgw.AttachVPN()
	client := ec2.NewFromConfig(e.config(guest, region))
	attachments := func(c *ec2.Client) []string {
		var rows []string
		for _, a := range must(c.DescribeTransitGatewayAttachments(ctx, nil)).TransitGatewayAttachments {
			rows = append(rows, *a.TransitGatewayAttachmentId+" "+string(a.ResourceType)+" "+*a.ResourceId+" "+string(a.State))
		}
		return rows
	}

	got := must(client.DescribeTransitGateways(ctx, nil)).TransitGateways[0]
	equal(t, "gateway", []string{*got.OwnerId, *got.Options.AssociationDefaultRouteTableId, *got.Options.PropagationDefaultRouteTableId}, []string{owner, table.ID, table.ID})
	equal(t, "participant's tables", len(must(client.DescribeTransitGatewayRouteTables(ctx, nil)).TransitGatewayRouteTables), 0)
	ours.Delete()
	theirRow := theirs.ID + " vpc " + spoke.VPC.ID + " available"
	sameSet(t, "participant's attachments", attachments(client), theirRow)
	sameSet(t, "owner's attachments", attachments(e.ec2), theirRow, ours.ID+" vpc "+e.vpc.ID+" deleted", vpn.ID+" vpn "+vpn.ResourceID+" available")

	ours.Purge()
	vpcs := must(e.ec2.DescribeTransitGatewayVpcAttachments(ctx, nil)).TransitGatewayVpcAttachments
	equal(t, "VPC attachments", []any{len(vpcs), *vpcs[0].VpcOwnerId, vpcs[0].SubnetIds}, []any{1, guest, []string{spoke.ID}})

	tgw.SetDefaultTables(spare, table)
	table.Delete()
	tables := must(e.ec2.DescribeTransitGatewayRouteTables(ctx, nil)).TransitGatewayRouteTables
	equal(t, "tables", []any{string(tables[0].State), *tables[0].DefaultAssociationRouteTable, *tables[1].DefaultAssociationRouteTable}, []any{"deleted", false, true})
	tgw.Delete()
	equal(t, "gateway state", must(client.DescribeTransitGateways(ctx, nil)).TransitGateways[0].State, "deleted")
}

func TestSearchRoutes(t *testing.T) {
	e := start(t)
	tgw := e.home.TransitGateway()
	table, live, dead := tgw.DefaultTable(), tgw.AttachVPC(e.a), tgw.AttachVPN()
	table.Route("10.1.0.0/16", live)
	table.Route("10.2.0.0/16", dead)
	table.Route("10.3.0.0/16", nil)
	table.Propagate("10.4.0.0/16", live)
	table.Route("10.5.0.0/16", live).Delete()
	table.Route("10.6.0.0/16", live).Purge()
	dead.Delete()
	search := func(filters []types.Filter, token *string) (*ec2.SearchTransitGatewayRoutesOutput, error) {
		return e.ec2.SearchTransitGatewayRoutes(t.Context(), &ec2.SearchTransitGatewayRoutesInput{TransitGatewayRouteTableId: &table.ID, Filters: filters, NextToken: token})
	}
	cidrs := func(filters []types.Filter, token *string) []string {
		return pluck(must(search(filters, token)).Routes, func(r types.TransitGatewayRoute) *string { return r.DestinationCidrBlock })
	}

	equal(t, "no filter", code(search([]types.Filter{}, nil)), "MissingParameter")
	sameSet(t, "blackholes", cidrs(filter("state", "blackhole"), nil), "10.2.0.0/16", "10.3.0.0/16")
	sameSet(t, "deleted", cidrs(filter("state", "deleted"), nil), "10.5.0.0/16")
	sameSet(t, "propagated", cidrs(filter("type", "propagated"), nil), "10.4.0.0/16", e.vpc.CIDR)
	route := must(search(filter("route-search.exact-match", "10.1.0.0/16"), nil)).Routes[0]
	equal(t, "attachment", *route.TransitGatewayAttachments[0].TransitGatewayAttachmentId, live.ID)

	static := filter("type", "static")
	e.Set(func(s *fakeaws.Settings) { s.PageSize = 3 })
	sameSet(t, "second page", cidrs(static, must(search(static, nil)).NextToken), "10.5.0.0/16")
	e.Set(func(s *fakeaws.Settings) { s.UnpagedRouteSearch = true })
	cut := must(search(static, nil))
	equal(t, "unpaged", []any{len(cut.Routes), *cut.AdditionalRoutesAvailable, cut.NextToken == nil}, []any{3, true, true})
	table.Delete()
	equal(t, "deleted table", code(search(static, nil)), "InvalidRouteTableID.NotFound")
}
