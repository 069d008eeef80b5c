package awsread

import (
	"context"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// The IAM actions of the calls that read an account.
const (
	describeEndpoints      = "ec2:DescribeVpcEndpoints"
	describeENIs           = "ec2:DescribeNetworkInterfaces"
	describeSubnets        = "ec2:DescribeSubnets"
	describeVPCs           = "ec2:DescribeVpcs"
	describeInstances      = "ec2:DescribeInstances"
	describeGateways       = "ec2:DescribeTransitGateways"
	describeTransitTables  = "ec2:DescribeTransitGatewayRouteTables"
	describeAttachments    = "ec2:DescribeTransitGatewayAttachments"
	describeVPCAttachments = "ec2:DescribeTransitGatewayVpcAttachments"
	searchRoutes           = "ec2:SearchTransitGatewayRoutes"
	describeGroups         = "elasticloadbalancing:DescribeTargetGroups"
	describeHealth         = "elasticloadbalancing:DescribeTargetHealth"
	describeTags           = "elasticloadbalancing:DescribeTags"
	describeBalancers      = "elasticloadbalancing:DescribeLoadBalancers"

	describeListeners       = "elasticloadbalancing:DescribeListeners"
	describeRules           = "elasticloadbalancing:DescribeRules"
	describeGroupAttributes = "elasticloadbalancing:DescribeTargetGroupAttributes"
	describeServices        = "ec2:DescribeVpcEndpointServiceConfigurations"
	describeRouteTables     = "ec2:DescribeRouteTables"
	getAssociations         = "ec2:GetTransitGatewayRouteTableAssociations"
	getPropagations         = "ec2:GetTransitGatewayRouteTablePropagations"
	describeSecurityGroups  = "ec2:DescribeSecurityGroups"
	getPrefixListEntries    = "ec2:GetManagedPrefixListEntries"
	listHostedZones         = "route53:ListHostedZones"
	getHostedZone           = "route53:GetHostedZone"
	listRecordSets          = "route53:ListResourceRecordSets"

	describeNetworkACLs        = "ec2:DescribeNetworkAcls"
	describeInternetGateways   = "ec2:DescribeInternetGateways"
	describeEgressOnlyGateways = "ec2:DescribeEgressOnlyInternetGateways"
	describeNATGateways        = "ec2:DescribeNatGateways"
	describePeeringConnections = "ec2:DescribeVpcPeeringConnections"
	describeVPCAttribute       = "ec2:DescribeVpcAttribute"
	describeBalancerAttributes = "elasticloadbalancing:DescribeLoadBalancerAttributes"
	describeScalingGroups      = "autoscaling:DescribeAutoScalingGroups"
	listResolverEndpoints      = "route53resolver:ListResolverEndpoints"
	listResolverRules          = "route53resolver:ListResolverRules"
	listResolverAssociations   = "route53resolver:ListResolverRuleAssociations"
)

// LookupEvents is the IAM action that the changes check needs.
const LookupEvents = "cloudtrail:LookupEvents"

// topic says how the questions of one kind are answered.
type topic struct {
	kind  inventory.Kind
	check inventory.Check
	// action is the call that its answers rest on.
	action string
	fetch  func(*batch, context.Context)
	// probe asks about something that does not exist, to try the permission. It is nil if another topic tries the same one.
	probe probe
}

func read[V any](t inventory.Topic[V], action string, fetch func(*batch, context.Context), probe probe) topic {
	return topic{t.Kind, t.Check, action, fetch, probe}
}

var topics = []topic{
	read(inventory.Endpoints, describeEndpoints, (*batch).endpoints, probeID("vpce-")),
	read(inventory.ENIs, describeENIs, (*batch).enis, probeID("eni-")),
	read(inventory.Holders, describeENIs, (*batch).holders, nil),
	read(inventory.Subnets, describeSubnets, (*batch).subnets, probeID("subnet-")),
	read(inventory.SubnetSearches, describeSubnets, (*batch).subnetSearches, nil),
	read(inventory.VPCs, describeVPCs, (*batch).vpcs, probeID("vpc-")),
	read(inventory.Instances, describeInstances, (*batch).instances, probeID("i-")),
	read(inventory.GatewayOwners, describeGateways, (*batch).gateways, probeID("tgw-")),
	read(inventory.TransitRouteTables, describeTransitTables, (*batch).transitRouteTables, probeID("tgw-rtb-")),
	read(inventory.TGWAttachments, describeAttachments, (*batch).attachments, probeID("tgw-attach-")),
	read(inventory.VPCAttachments, describeVPCAttachments, (*batch).vpcAttachments, probeID("tgw-attach-")),
	read(inventory.TransitRoutes, searchRoutes, (*batch).transitRoutes, probeRoute),
	read(inventory.TargetGroups, describeGroups, (*batch).groups, probeARN("targetgroup")),
	read(inventory.Health, describeHealth, (*batch).health, probeARN("targetgroup")),
	read(inventory.TagKeys, describeTags, (*batch).tagKeys, probeARN("targetgroup")),
	read(inventory.Balancers, describeBalancers, (*batch).balancers, probeARN("loadbalancer/net")),
	read(inventory.BalancersByDNSName, describeBalancers, (*batch).balancersByDNSName, nil),

	read(inventory.Listeners, describeListeners, (*batch).listeners, probeARN("loadbalancer/net")),
	read(inventory.ListenerRules, describeRules, (*batch).listenerRules, probeListener),
	read(inventory.TargetGroupAttributes, describeGroupAttributes, (*batch).groupAttributes, probeARN("targetgroup")),
	read(inventory.EndpointServices, describeServices, (*batch).endpointServices, probeID("vpce-svc-")),
	read(inventory.RouteTables, describeRouteTables, (*batch).routeTables, probeID("rtb-")),
	read(inventory.RouteTablesOfVPC, describeRouteTables, (*batch).routeTablesOfVPC, nil),
	read(inventory.TransitAssociations, getAssociations, (*batch).transitAssociations, probeID("tgw-rtb-")),
	read(inventory.TransitPropagations, getPropagations, (*batch).transitPropagations, probeID("tgw-rtb-")),
	read(inventory.SecurityGroups, describeSecurityGroups, (*batch).securityGroups, probeID("sg-")),
	read(inventory.PrefixLists, getPrefixListEntries, (*batch).prefixLists, probeID("pl-")),
	read(inventory.HostedZones, listHostedZones, (*batch).hostedZones, probeID("Z")),
	read(inventory.HostedZoneVPCs, getHostedZone, (*batch).hostedZoneVPCs, probeID("Z")),
	read(inventory.RecordSets, listRecordSets, (*batch).recordSets, probeRecord),
	read(inventory.SubnetsOfVPC, describeSubnets, (*batch).subnetsOfVPC, nil),
	read(inventory.BalancerNodes, describeENIs, (*batch).balancerNodes, nil),
	read(inventory.BalancerAttributes, describeBalancerAttributes, (*batch).balancerAttributes, probeARN("loadbalancer/net")),
	read(inventory.ScalingGroups, describeScalingGroups, (*batch).scalingGroups, probeID("enidrift-doctor-")),
	read(inventory.NetworkACLs, describeNetworkACLs, (*batch).networkACLs, probeID("acl-")),
	read(inventory.NetworkACLsOfVPC, describeNetworkACLs, (*batch).networkACLsOfVPC, nil),
	read(inventory.InternetGateways, describeInternetGateways, (*batch).internetGateways, probeID("igw-")),
	read(inventory.EgressOnlyGateways, describeEgressOnlyGateways, (*batch).egressOnlyGateways, probeID("eigw-")),
	read(inventory.NATGateways, describeNATGateways, (*batch).natGateways, probeID("nat-")),
	read(inventory.PeeringConnections, describePeeringConnections, (*batch).peeringConnections, probeID("pcx-")),
	read(inventory.AttachmentsOfVPC, describeVPCAttachments, (*batch).attachmentsOfVPC, nil),
	read(inventory.AttachmentsOfGateway, describeAttachments, (*batch).attachmentsOfGateway, nil),
	read(inventory.RoutesOfTransitTable, searchRoutes, (*batch).routesOfTransitTable, nil),
	read(inventory.DNSSupport, describeVPCAttribute, (*batch).dnsSupport, probeID("vpc-")),
	read(inventory.DNSHostnames, describeVPCAttribute, (*batch).dnsHostnames, nil),
	read(inventory.ResolverEndpoints, listResolverEndpoints, (*batch).resolverEndpoints, probeID("rslvr-in-")),
	read(inventory.ResolverRules, listResolverRules, (*batch).resolverRules, probeID("rslvr-rr-")),
	read(inventory.ResolverRuleVPCs, listResolverAssociations, (*batch).resolverRuleVPCs, probeID("rslvr-rr-")),
	// No rule asks about events, so this is only ever probed.
	{"events", inventory.CheckChanges, LookupEvents, (*batch).probeEvents, probeID("EnidriftDoctor")},
}

func topicOf(kind inventory.Kind) topic {
	return topics[slices.IndexFunc(topics, func(t topic) bool { return t.kind == kind })]
}

// Actions lists the IAM actions that auditing an account takes, without those of the checks that are off.
func Actions(checks inventory.Checks) []string {
	var actions []string
	for _, t := range topics {
		if checks.Mode(t.check) != inventory.Off {
			actions = append(actions, t.action)
		}
	}
	return inventory.Sorted(actions)
}
