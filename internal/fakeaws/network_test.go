package fakeaws_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestNetworkACLs(t *testing.T) {
	e := start(t)
	list := func() []types.NetworkAcl {
		return must(e.ec2.DescribeNetworkAcls(t.Context(), &ec2.DescribeNetworkAclsInput{Filters: filter("vpc-id", e.vpc.ID)})).NetworkAcls
	}
	web := fakeaws.ACLEntry{Number: 10, Protocol: "tcp", FromPort: 80, ToPort: 81, CIDR: "10.0.0.0/8"}
	acl := e.vpc.NetworkACL(e.a).Put(fakeaws.ACLEntry{Number: 10, Deny: true, CIDR: "::/0"}, web, fakeaws.ACLEntry{Number: 10, Egress: true, CIDR: "::/0"}).Remove(10, true)
	got := list()
	entry := got[0].Entries[1]
	equal(t, "own", row(len(got[0].Entries), *got[0].Associations[0].SubnetId, *entry.Protocol, *entry.PortRange.To, entry.RuleAction), row(3, e.a.ID, 6, 81, "allow"))
	equal(t, "default", row(*got[1].IsDefault, len(got[1].Entries), len(got[1].Associations)), "true 4 2")
	equal(t, "record", recorded(acl.Record("aws_network_acl.x"), "ingress.0.rule_no", "ingress.0.protocol", "egress", "subnet_ids.0"), "10 6 [] "+e.a.ID)
	equal(t, "rule", recorded(acl.RecordRule("aws_network_acl_rule.x", web), "rule_number", "rule_action", "egress"), "10 allow false")
	equal(t, "association", recorded(acl.RecordAssociation("aws_network_acl_association.x", e.a), "id"), *got[0].Associations[0].NetworkAclAssociationId)

	acl.Delete()
	e.vpc.AddCIDR("2001:db8::/56")
	got = list()
	equal(t, "default alone", row(len(got), len(got[0].Entries), len(got[0].Associations)), "1 8 3")
	equal(t, "default's record", recorded(e.vpc.DefaultACL().Record("aws_default_network_acl.x"), "egress.1.rule_no", "egress.1.ipv6_cidr_block"), "101 ::/0")
}

func TestNextHops(t *testing.T) {
	e, ctx := start(t), t.Context()
	far := e.Region(guest, region).VPC("10.9.0.0/16")
	client := ec2.NewFromConfig(e.config(guest, region))
	igw, eigw, nat, pcx := e.vpc.NextHop("igw"), e.vpc.NextHop("eigw"), e.a.NATGateway(), e.vpc.Peer(far)
	table := e.vpc.AddCIDR("100.64.0.0/16").MainRouteTable()
	table.Route("0.0.0.0/0", igw.ID)
	v6 := table.Route("::/0", eigw.ID)
	e.vpc.GatewayEndpoint("s3").SetRouteTables(table)
	far.MainRouteTable().Route(e.vpc.CIDR, pcx.ID)
	routes := func(c *ec2.Client) []types.Route { return must(c.DescribeRouteTables(ctx, nil)).RouteTables[0].Routes }
	attachments := func() []types.InternetGatewayAttachment {
		return must(e.ec2.DescribeInternetGateways(ctx, &ec2.DescribeInternetGatewaysInput{Filters: filter("internet-gateway-id", nat.ID, igw.ID)})).InternetGateways[0].Attachments
	}

	r := routes(e.ec2)
	equal(t, "routes", row(*r[1].GatewayId, *r[2].GatewayId, *r[3].EgressOnlyInternetGatewayId, (*r[4].DestinationPrefixListId)[:3]), row("local", igw.ID, eigw.ID, "pl-"))
	equal(t, "route's record", recorded(v6.Record("aws_route.x"), "egress_only_gateway_id"), eigw.ID)
	equal(t, "internet gateway", *attachments()[0].VpcId, e.vpc.ID)
	equal(t, "egress-only", *must(e.ec2.DescribeEgressOnlyInternetGateways(ctx, nil)).EgressOnlyInternetGateways[0].EgressOnlyInternetGatewayId, eigw.ID)
	n := must(e.ec2.DescribeNatGateways(ctx, &ec2.DescribeNatGatewaysInput{Filter: filter("nat-gateway-id", nat.ID)})).NatGateways[0]
	equal(t, "NAT", row(*n.SubnetId, *n.NatGatewayAddresses[0].PrivateIp), recorded(nat.Record("aws_nat_gateway.x"), "subnet_id", "private_ip"))
	p := must(client.DescribeVpcPeeringConnections(ctx, nil)).VpcPeeringConnections[0]
	equal(t, "peering", row(p.Status.Code, *p.AccepterVpcInfo.VpcId), recorded(pcx.Record("aws_vpc_peering_connection.x"), "accept_status", "peer_vpc_id"))
	equal(t, "the peer's route", routes(client)[1].State, "active")

	igw.Detach()
	pcx.Detach()
	equal(t, "detached", row(len(attachments()), routes(e.ec2)[2].State, routes(client)[1].State), "0 blackhole blackhole")
}

func TestVPCDNS(t *testing.T) {
	e := start(t)
	ask := func(name types.VpcAttributeName) *ec2.DescribeVpcAttributeOutput {
		return must(e.ec2.DescribeVpcAttribute(t.Context(), &ec2.DescribeVpcAttributeInput{VpcId: &e.vpc.ID, Attribute: name}))
	}
	equal(t, "at first", *ask("enableDnsHostnames").EnableDnsHostnames.Value, true)
	e.vpc.SetDNS(true, false)
	equal(t, "reply", row(*ask("enableDnsSupport").EnableDnsSupport.Value, *ask("enableDnsHostnames").EnableDnsHostnames.Value), "true false")
	equal(t, "record", recorded(e.vpc.Record("aws_vpc.x"), "enable_dns_support", "enable_dns_hostnames"), "true false")
}

func TestSecurityGroupRecords(t *testing.T) {
	e := start(t)
	sg, other, list := e.vpc.SecurityGroup("a"), e.vpc.SecurityGroup("b"), e.home.PrefixList("l")
	self, out := fakeaws.TCP(1, sg.ID), fakeaws.TCP(2, other.ID)
	sg.SetIngress(self, fakeaws.TCP(3, list.ID), fakeaws.TCP(4, "10.0.0.0/8")).SetEgress(out)
	equal(t, "inline", recorded(sg.Record("aws_security_group.x"), "ingress.0.self", "ingress.0.security_groups", "ingress.1.prefix_list_ids.0", "ingress.2.cidr_blocks.0", "egress.0.security_groups.0"),
		row(true, "[]", list.ID, "10.0.0.0/8", other.ID))
	equal(t, "self", recorded(sg.RecordRule("aws_security_group_rule.x", self), "type", "self"), "ingress true")
	equal(t, "group", recorded(sg.RecordRule("aws_security_group_rule.x", out), "type", "source_security_group_id"), "egress "+other.ID)
	equal(t, "by reference", recorded(sg.RecordRule("aws_vpc_security_group_ingress_rule.x", self), "referenced_security_group_id"), sg.ID)

	i := e.a.Instance()
	i.ENI.SetSecurityGroups(sg).SetPublicIP("203.0.113.1")
	got := must(e.ec2.DescribeInstances(t.Context(), nil)).Reservations[0].Instances[0]
	equal(t, "instance", row(*got.SecurityGroups[0].GroupId, *got.NetworkInterfaces[0].Association.PublicIp), recorded(i.Record("aws_instance.x"), "vpc_security_group_ids.0", "public_ip"))
}

func TestEndpointPolicyAndNames(t *testing.T) {
	e := start(t)
	ep := e.vpc.Endpoint("sts", e.a).SetPrivateDNS(true)
	get := func() types.VpcEndpoint { return must(e.ec2.DescribeVpcEndpoints(t.Context(), nil)).VpcEndpoints[0] }
	equal(t, "default", *get().PolicyDocument, recorded(ep.Record("aws_vpc_endpoint.x"), "policy"))
	ep.SetPolicy("{}")
	equal(t, "set", row(*get().PolicyDocument, recorded(ep.RecordPolicy("aws_vpc_endpoint_policy.x"), "policy")), "{} {}")
	e.Set(func(s *fakeaws.Settings) { s.PrivateDNSNameFirst = true })
	equal(t, "first name", *get().DnsEntries[0].DnsName, "sts.us-east-1.amazonaws.com")
}

func TestVPCsPropagate(t *testing.T) {
	e := start(t)
	tgw := e.home.TransitGateway()
	table, a := tgw.DefaultTable(), tgw.AttachVPC(e.a)
	e.vpc.AddCIDR("100.64.0.0/16")
	propagated := func() []string {
		in := &ec2.SearchTransitGatewayRoutesInput{TransitGatewayRouteTableId: &table.ID, Filters: filter("type", "propagated")}
		return pluck(must(e.ec2.SearchTransitGatewayRoutes(t.Context(), in)).Routes, func(r types.TransitGatewayRoute) *string { return r.DestinationCidrBlock })
	}
	sameSet(t, "every block", propagated(), e.vpc.CIDR, "100.64.0.0/16")
	table.Route(e.vpc.CIDR, nil)
	sameSet(t, "under a static route", propagated(), "100.64.0.0/16")
	a.SetPropagation(table, false)
	sameSet(t, "withdrawn", propagated())
	equal(t, "record", recorded(a.Record("aws_ec2_transit_gateway_vpc_attachment.x"),
		"transit_gateway_default_route_table_association", "transit_gateway_default_route_table_propagation"), "true false")
	a.Delete()
	sameSet(t, "subnets once deleted", must(e.ec2.DescribeTransitGatewayVpcAttachments(t.Context(), nil)).TransitGatewayVpcAttachments[0].SubnetIds)
}

func TestENIsAsAWSShowsThem(t *testing.T) {
	e := start(t)
	participant := e.Region(guest, region)
	e.vpc.Share(participant)
	participant.Instance(e.a)
	participant.SecurityGroup(e.vpc, "theirs")
	e.a.ENI().SetType("branch")
	e.a.ENI().SetType("lambda")
	e.a.ENI().SetRequester("amazon-rds")
	got := must(e.ec2.DescribeNetworkInterfaces(t.Context(), nil)).NetworkInterfaces
	equal(t, "participant's", row(aws.ToString(got[0].Attachment.InstanceId), *got[0].Attachment.InstanceOwnerId), row("", guest))
	equal(t, "branch", row(got[1].Status, got[1].Attachment == nil), "in-use true")
	equal(t, "managed", row(*got[2].RequesterManaged, *got[3].RequesterManaged, *got[3].RequesterId), "false true amazon-rds")
	equal(t, "participant's group", *must(e.ec2.DescribeSecurityGroups(t.Context(), nil)).SecurityGroups[0].OwnerId, guest)
}
