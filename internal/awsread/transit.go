package awsread

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/enidrift/enidrift/internal/inventory"
)

// deleted reports whether a state means that a listed resource no longer counts.
func deleted[S ~string](state S) bool { return lower(state) == "deleted" || lower(state) == "deleting" }

func (b *batch) gateways(ctx context.Context) {
	b.byFilter("transit-gateway-id", func(filters []types.Filter, found answers) error {
		return ec2Pages(ctx, b.scoped, describeGateways, b.ec2.DescribeTransitGateways,
			func(token *string) *ec2.DescribeTransitGatewaysInput {
				return &ec2.DescribeTransitGatewaysInput{Filters: filters, MaxResults: aws.Int32(pageSize), NextToken: token}
			},
			func(out *ec2.DescribeTransitGatewaysOutput) *string {
				for _, g := range out.TransitGateways {
					found[aws.ToString(g.TransitGatewayId)] = inventory.GatewayOwners.Found(aws.ToString(g.OwnerId))
				}
				return out.NextToken
			})
	})
}

func (b *batch) transitRouteTables(ctx context.Context) {
	b.byFilter("transit-gateway-route-table-id", func(filters []types.Filter, found answers) error {
		return ec2Pages(ctx, b.scoped, describeTransitTables, b.ec2.DescribeTransitGatewayRouteTables,
			func(token *string) *ec2.DescribeTransitGatewayRouteTablesInput {
				return &ec2.DescribeTransitGatewayRouteTablesInput{Filters: filters, MaxResults: aws.Int32(pageSize), NextToken: token}
			},
			func(out *ec2.DescribeTransitGatewayRouteTablesOutput) *string {
				for _, t := range out.TransitGatewayRouteTables {
					if !deleted(t.State) {
						found[aws.ToString(t.TransitGatewayRouteTableId)] = inventory.TransitRouteTables.Found(&inventory.LiveTransitRouteTable{
							DefaultAssociation: aws.ToBool(t.DefaultAssociationRouteTable), DefaultPropagation: aws.ToBool(t.DefaultPropagationRouteTable)})
					}
				}
				return out.NextToken
			})
	})
}

func (b *batch) listAttachments(ctx context.Context, filters []types.Filter, visit func(*inventory.LiveTGWAttachment)) error {
	return ec2Pages(ctx, b.scoped, describeAttachments, b.ec2.DescribeTransitGatewayAttachments,
		func(token *string) *ec2.DescribeTransitGatewayAttachmentsInput {
			return &ec2.DescribeTransitGatewayAttachmentsInput{Filters: filters, MaxResults: aws.Int32(pageSize), NextToken: token}
		},
		func(out *ec2.DescribeTransitGatewayAttachmentsOutput) *string {
			for _, a := range out.TransitGatewayAttachments {
				live := &inventory.LiveTGWAttachment{ID: aws.ToString(a.TransitGatewayAttachmentId), State: lower(a.State), GatewayOwner: aws.ToString(a.TransitGatewayOwnerId),
					Gateway: aws.ToString(a.TransitGatewayId), Resource: aws.ToString(a.ResourceId), ResourceOwner: aws.ToString(a.ResourceOwnerId)}
				if a.Association != nil && isAssociated(a.Association.State) {
					live.RouteTable = aws.ToString(a.Association.TransitGatewayRouteTableId)
				}
				visit(live)
			}
			return out.NextToken
		})
}

func (b *batch) listVPCAttachments(ctx context.Context, filters []types.Filter, visit func(*inventory.LiveTGWAttachment)) error {
	return ec2Pages(ctx, b.scoped, describeVPCAttachments, b.ec2.DescribeTransitGatewayVpcAttachments,
		func(token *string) *ec2.DescribeTransitGatewayVpcAttachmentsInput {
			return &ec2.DescribeTransitGatewayVpcAttachmentsInput{Filters: filters, MaxResults: aws.Int32(pageSize), NextToken: token}
		},
		func(out *ec2.DescribeTransitGatewayVpcAttachmentsOutput) *string {
			for _, a := range out.TransitGatewayVpcAttachments {
				visit(&inventory.LiveTGWAttachment{ID: aws.ToString(a.TransitGatewayAttachmentId), State: lower(a.State), Gateway: aws.ToString(a.TransitGatewayId),
					Resource: aws.ToString(a.VpcId), Subnets: inventory.Sorted(a.SubnetIds), ApplianceMode: a.Options != nil && lower(a.Options.ApplianceModeSupport) == "enable"})
			}
			return out.NextToken
		})
}

func (b *batch) attachments(ctx context.Context) {
	b.byFilter("transit-gateway-attachment-id", func(filters []types.Filter, found answers) error {
		return b.listAttachments(ctx, filters, func(a *inventory.LiveTGWAttachment) { found[a.ID] = inventory.TGWAttachments.Found(a) })
	})
}

func (b *batch) vpcAttachments(ctx context.Context) {
	b.byFilter("transit-gateway-attachment-id", func(filters []types.Filter, found answers) error {
		return b.listVPCAttachments(ctx, filters, func(a *inventory.LiveTGWAttachment) { found[a.ID] = inventory.VPCAttachments.Found(a) })
	})
}

func (b *batch) attachmentsOfGateway(ctx context.Context) {
	listsBy(b, inventory.AttachmentsOfGateway, "transit-gateway-id", func(filters []types.Filter, add func(string, *inventory.LiveTGWAttachment)) error {
		return b.listAttachments(ctx, filters, func(a *inventory.LiveTGWAttachment) {
			if !a.Ended() {
				add(a.Gateway, a)
			}
		})
	})
}

func (b *batch) attachmentsOfVPC(ctx context.Context) {
	listsBy(b, inventory.AttachmentsOfVPC, "vpc-id", func(filters []types.Filter, add func(string, *inventory.LiveTGWAttachment)) error {
		return b.listVPCAttachments(ctx, filters, func(a *inventory.LiveTGWAttachment) {
			if !a.Ended() {
				add(a.Resource, a)
			}
		})
	})
}

func (b *batch) routesOfTransitTable(ctx context.Context) {
	oneByOne(b, inventory.RoutesOfTransitTable, func(table string) (*inventory.LiveTransitRoutes, error) {
		found := answers{}
		cut, err := b.searchRoutes(ctx, table, found, filter("type", "static", "propagated"))
		all := &inventory.LiveTransitRoutes{Partial: cut}
		for _, answer := range found {
			if route := inventory.TransitRoutes.Value(answer); route.Destination.IsValid() {
				all.Routes = append(all.Routes, route)
			} else {
				all.Partial = true
			}
		}
		slices.SortFunc(all.Routes, func(a, b *inventory.LiveTransitRoute) int { return a.Destination.Compare(b.Destination) })
		return all, err
	})
}

// transitRoutes lists each table's static routes. If AWS cuts the list short and
// offers no next page, what is missing is asked for by destination.
func (b *batch) transitRoutes(ctx context.Context) {
	Parallel(callsPerBatch, groupBy(b.questions, func(q inventory.Question) string { return q.Within }), func(questions []inventory.Question) {
		table, found := questions[0].Within, answers{}
		static := filter("type", "static")
		cut, err := b.searchRoutes(ctx, table, found, static)
		if cut && err == nil {
			for _, q := range questions {
				if _, ok := found[q.Key]; !ok && err == nil {
					_, err = b.searchRoutes(ctx, table, found, static, filter("route-search.exact-match", q.Key))
				}
			}
		}
		b.settle(questions, found, unlessNotFound(err))
	})
}

func (b *batch) searchRoutes(ctx context.Context, table string, found answers, filters ...types.Filter) (cut bool, err error) {
	err = ec2Pages(ctx, b.scoped, searchRoutes, b.ec2.SearchTransitGatewayRoutes,
		func(token *string) *ec2.SearchTransitGatewayRoutesInput {
			return &ec2.SearchTransitGatewayRoutesInput{TransitGatewayRouteTableId: &table, Filters: filters, NextToken: token}
		},
		func(out *ec2.SearchTransitGatewayRoutesOutput) *string {
			for _, r := range slices.DeleteFunc(out.Routes, func(r types.TransitGatewayRoute) bool { return deleted(r.State) }) {
				route := &inventory.LiveTransitRoute{Destination: prefix(r.DestinationCidrBlock), Blackhole: lower(r.State) == "blackhole"}
				for _, a := range r.TransitGatewayAttachments {
					route.Attachments = append(route.Attachments, aws.ToString(a.TransitGatewayAttachmentId))
				}
				found[route.Destination.String()] = inventory.TransitRoutes.Found(route)
			}
			cut = aws.ToBool(out.AdditionalRoutesAvailable)
			return out.NextToken
		})
	return cut, err
}

func (b *batch) transitAssociations(ctx context.Context) {
	oneByOne(b, inventory.TransitAssociations, func(table string) (attachments []string, err error) {
		err = ec2Pages(ctx, b.scoped, getAssociations, b.ec2.GetTransitGatewayRouteTableAssociations,
			func(token *string) *ec2.GetTransitGatewayRouteTableAssociationsInput {
				return &ec2.GetTransitGatewayRouteTableAssociationsInput{TransitGatewayRouteTableId: &table, MaxResults: aws.Int32(pageSize), NextToken: token}
			},
			func(out *ec2.GetTransitGatewayRouteTableAssociationsOutput) *string {
				for _, a := range out.Associations {
					if isAssociated(a.State) {
						attachments = append(attachments, aws.ToString(a.TransitGatewayAttachmentId))
					}
				}
				return out.NextToken
			})
		return inventory.Sorted(attachments), err
	})
}

func (b *batch) transitPropagations(ctx context.Context) {
	oneByOne(b, inventory.TransitPropagations, func(table string) (attachments []string, err error) {
		err = ec2Pages(ctx, b.scoped, getPropagations, b.ec2.GetTransitGatewayRouteTablePropagations,
			func(token *string) *ec2.GetTransitGatewayRouteTablePropagationsInput {
				return &ec2.GetTransitGatewayRouteTablePropagationsInput{TransitGatewayRouteTableId: &table, MaxResults: aws.Int32(pageSize), NextToken: token}
			},
			func(out *ec2.GetTransitGatewayRouteTablePropagationsOutput) *string {
				for _, p := range out.TransitGatewayRouteTablePropagations {
					if lower(p.State) == "enabled" || lower(p.State) == "enabling" {
						attachments = append(attachments, aws.ToString(p.TransitGatewayAttachmentId))
					}
				}
				return out.NextToken
			})
		return inventory.Sorted(attachments), err
	})
}
