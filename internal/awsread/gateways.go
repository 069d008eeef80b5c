package awsread

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/enidrift/enidrift/internal/inventory"
)

func (b *batch) attachedGateway(attachments []types.InternetGatewayAttachment) *inventory.LiveGateway {
	for _, a := range attachments {
		// AWS says "available" of an internet gateway, and "attached" of an egress-only one.
		if state := lower(a.State); state != "detached" && state != "detaching" {
			return &inventory.LiveGateway{VPCs: []inventory.VPCPlace{{ID: aws.ToString(a.VpcId), Scope: b.scope}}}
		}
	}
	return &inventory.LiveGateway{Down: "detached"}
}

func (b *batch) internetGateways(ctx context.Context) {
	b.byFilter("internet-gateway-id", func(filters []types.Filter, found answers) error {
		return ec2Pages(ctx, b.scoped, describeInternetGateways, b.ec2.DescribeInternetGateways,
			func(token *string) *ec2.DescribeInternetGatewaysInput {
				return &ec2.DescribeInternetGatewaysInput{Filters: filters, MaxResults: aws.Int32(pageSize), NextToken: token}
			},
			func(out *ec2.DescribeInternetGatewaysOutput) *string {
				for _, g := range out.InternetGateways {
					found[aws.ToString(g.InternetGatewayId)] = inventory.InternetGateways.Found(b.attachedGateway(g.Attachments))
				}
				return out.NextToken
			})
	})
}

// egressOnlyGateways lists the region, since the API has no filter by ID.
func (b *batch) egressOnlyGateways(ctx context.Context) {
	const most = 255
	found := answers{}
	err := ec2Pages(ctx, b.scoped, describeEgressOnlyGateways, b.ec2.DescribeEgressOnlyInternetGateways,
		func(token *string) *ec2.DescribeEgressOnlyInternetGatewaysInput {
			return &ec2.DescribeEgressOnlyInternetGatewaysInput{MaxResults: aws.Int32(most), NextToken: token}
		},
		func(out *ec2.DescribeEgressOnlyInternetGatewaysOutput) *string {
			for _, g := range out.EgressOnlyInternetGateways {
				found[aws.ToString(g.EgressOnlyInternetGatewayId)] = inventory.EgressOnlyGateways.Found(b.attachedGateway(g.Attachments))
			}
			return out.NextToken
		})
	b.settle(b.questions, found, err)
}

func (b *batch) natGateways(ctx context.Context) {
	b.byFilter("nat-gateway-id", func(filters []types.Filter, found answers) error {
		return ec2Pages(ctx, b.scoped, describeNATGateways, b.ec2.DescribeNatGateways,
			func(token *string) *ec2.DescribeNatGatewaysInput {
				return &ec2.DescribeNatGatewaysInput{Filter: filters, MaxResults: aws.Int32(pageSize), NextToken: token}
			},
			func(out *ec2.DescribeNatGatewaysOutput) *string {
				for _, g := range out.NatGateways {
					live := &inventory.LiveGateway{VPCs: []inventory.VPCPlace{{ID: aws.ToString(g.VpcId), Scope: b.scope}},
						Subnet: aws.ToString(g.SubnetId), Private: lower(g.ConnectivityType) == "private"}
					if len(g.NatGatewayAddresses) > 0 {
						live.Address = address(g.NatGatewayAddresses[0].PrivateIp)
					}
					if lower(g.State) == "failed" {
						live.Down = "failed"
					}
					if !deleted(g.State) {
						found[aws.ToString(g.NatGatewayId)] = inventory.NATGateways.Found(live)
					}
				}
				return out.NextToken
			})
	})
}

func (b *batch) peeringConnections(ctx context.Context) {
	b.byFilter("vpc-peering-connection-id", func(filters []types.Filter, found answers) error {
		return ec2Pages(ctx, b.scoped, describePeeringConnections, b.ec2.DescribeVpcPeeringConnections,
			func(token *string) *ec2.DescribeVpcPeeringConnectionsInput {
				return &ec2.DescribeVpcPeeringConnectionsInput{Filters: filters, MaxResults: aws.Int32(pageSize), NextToken: token}
			},
			func(out *ec2.DescribeVpcPeeringConnectionsOutput) *string {
				for _, c := range out.VpcPeeringConnections {
					if live := b.livePeering(c); !deleted(live.Down) {
						found[aws.ToString(c.VpcPeeringConnectionId)] = inventory.PeeringConnections.Found(live)
					}
				}
				return out.NextToken
			})
	})
}

func (b *batch) livePeering(c types.VpcPeeringConnection) *inventory.LiveGateway {
	live := &inventory.LiveGateway{}
	if c.Status != nil && lower(c.Status.Code) != "active" && lower(c.Status.Code) != "provisioning" {
		live.Down = lower(c.Status.Code)
	}
	for _, side := range []*types.VpcPeeringConnectionVpcInfo{c.RequesterVpcInfo, c.AccepterVpcInfo} {
		if side != nil && aws.ToString(side.VpcId) != "" {
			scope := inventory.Scope{Account: aws.ToString(side.OwnerId), Region: inventory.RegionOf(aws.ToString(side.Region))}
			live.VPCs = append(live.VPCs, inventory.VPCPlace{ID: *side.VpcId, Scope: scope.Or(b.scope)})
		}
	}
	return live
}
