package awsread

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
)

type ec2Call[In, Out any] = func(context.Context, *In, ...func(*ec2.Options)) (*Out, error)

// ec2Client holds the methods of ec2.Client that enidrift calls. Since html/template can call any method by
// name, a field of the SDK's type would make the linker keep all of EC2's operations, which take over 25 MB.
type ec2Client struct {
	DescribeEgressOnlyInternetGateways       ec2Call[ec2.DescribeEgressOnlyInternetGatewaysInput, ec2.DescribeEgressOnlyInternetGatewaysOutput]
	DescribeInstances                        ec2Call[ec2.DescribeInstancesInput, ec2.DescribeInstancesOutput]
	DescribeInternetGateways                 ec2Call[ec2.DescribeInternetGatewaysInput, ec2.DescribeInternetGatewaysOutput]
	DescribeNatGateways                      ec2Call[ec2.DescribeNatGatewaysInput, ec2.DescribeNatGatewaysOutput]
	DescribeNetworkAcls                      ec2Call[ec2.DescribeNetworkAclsInput, ec2.DescribeNetworkAclsOutput]
	DescribeNetworkInterfaces                ec2Call[ec2.DescribeNetworkInterfacesInput, ec2.DescribeNetworkInterfacesOutput]
	DescribeRouteTables                      ec2Call[ec2.DescribeRouteTablesInput, ec2.DescribeRouteTablesOutput]
	DescribeSecurityGroups                   ec2Call[ec2.DescribeSecurityGroupsInput, ec2.DescribeSecurityGroupsOutput]
	DescribeSubnets                          ec2Call[ec2.DescribeSubnetsInput, ec2.DescribeSubnetsOutput]
	DescribeTransitGatewayAttachments        ec2Call[ec2.DescribeTransitGatewayAttachmentsInput, ec2.DescribeTransitGatewayAttachmentsOutput]
	DescribeTransitGatewayRouteTables        ec2Call[ec2.DescribeTransitGatewayRouteTablesInput, ec2.DescribeTransitGatewayRouteTablesOutput]
	DescribeTransitGatewayVpcAttachments     ec2Call[ec2.DescribeTransitGatewayVpcAttachmentsInput, ec2.DescribeTransitGatewayVpcAttachmentsOutput]
	DescribeTransitGateways                  ec2Call[ec2.DescribeTransitGatewaysInput, ec2.DescribeTransitGatewaysOutput]
	DescribeVpcAttribute                     ec2Call[ec2.DescribeVpcAttributeInput, ec2.DescribeVpcAttributeOutput]
	DescribeVpcEndpointServiceConfigurations ec2Call[ec2.DescribeVpcEndpointServiceConfigurationsInput, ec2.DescribeVpcEndpointServiceConfigurationsOutput]
	DescribeVpcEndpoints                     ec2Call[ec2.DescribeVpcEndpointsInput, ec2.DescribeVpcEndpointsOutput]
	DescribeVpcPeeringConnections            ec2Call[ec2.DescribeVpcPeeringConnectionsInput, ec2.DescribeVpcPeeringConnectionsOutput]
	DescribeVpcs                             ec2Call[ec2.DescribeVpcsInput, ec2.DescribeVpcsOutput]
	GetManagedPrefixListEntries              ec2Call[ec2.GetManagedPrefixListEntriesInput, ec2.GetManagedPrefixListEntriesOutput]
	GetTransitGatewayRouteTableAssociations  ec2Call[ec2.GetTransitGatewayRouteTableAssociationsInput, ec2.GetTransitGatewayRouteTableAssociationsOutput]
	GetTransitGatewayRouteTablePropagations  ec2Call[ec2.GetTransitGatewayRouteTablePropagationsInput, ec2.GetTransitGatewayRouteTablePropagationsOutput]
	SearchTransitGatewayRoutes               ec2Call[ec2.SearchTransitGatewayRoutesInput, ec2.SearchTransitGatewayRoutesOutput]
}

func newEC2Client(cfg aws.Config) ec2Client {
	c := ec2.NewFromConfig(cfg)
	return ec2Client{
		DescribeEgressOnlyInternetGateways:       c.DescribeEgressOnlyInternetGateways,
		DescribeInstances:                        c.DescribeInstances,
		DescribeInternetGateways:                 c.DescribeInternetGateways,
		DescribeNatGateways:                      c.DescribeNatGateways,
		DescribeNetworkAcls:                      c.DescribeNetworkAcls,
		DescribeNetworkInterfaces:                c.DescribeNetworkInterfaces,
		DescribeRouteTables:                      c.DescribeRouteTables,
		DescribeSecurityGroups:                   c.DescribeSecurityGroups,
		DescribeSubnets:                          c.DescribeSubnets,
		DescribeTransitGatewayAttachments:        c.DescribeTransitGatewayAttachments,
		DescribeTransitGatewayRouteTables:        c.DescribeTransitGatewayRouteTables,
		DescribeTransitGatewayVpcAttachments:     c.DescribeTransitGatewayVpcAttachments,
		DescribeTransitGateways:                  c.DescribeTransitGateways,
		DescribeVpcAttribute:                     c.DescribeVpcAttribute,
		DescribeVpcEndpointServiceConfigurations: c.DescribeVpcEndpointServiceConfigurations,
		DescribeVpcEndpoints:                     c.DescribeVpcEndpoints,
		DescribeVpcPeeringConnections:            c.DescribeVpcPeeringConnections,
		DescribeVpcs:                             c.DescribeVpcs,
		GetManagedPrefixListEntries:              c.GetManagedPrefixListEntries,
		GetTransitGatewayRouteTableAssociations:  c.GetTransitGatewayRouteTableAssociations,
		GetTransitGatewayRouteTablePropagations:  c.GetTransitGatewayRouteTablePropagations,
		SearchTransitGatewayRoutes:               c.SearchTransitGatewayRoutes,
	}
}
