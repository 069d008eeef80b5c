package awsread

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
)

var anyTraffic = inventory.NewService("-1", 0, 0)

func TestNetworkACLs(t *testing.T) {
	r := newRig(t)
	r.inSmallPages()
	own, other := r.vpc.Subnet("10.0.0.0/24", "a"), r.vpc.Subnet("10.0.1.0/24", "a")
	acl := r.vpc.NetworkACL(own).Put(fakeaws.ACLEntry{Number: 20, Protocol: "tcp", FromPort: 80, ToPort: 81, CIDR: "10.0.0.0/8"},
		fakeaws.ACLEntry{Number: 10, Egress: true, Deny: true, CIDR: "::/0"})
	want := &inventory.LiveNetworkACL{ID: acl.ID, VPC: r.vpc.ID, Subnets: []string{own.ID}, Entries: []inventory.ACLEntry{
		{Number: 10, Egress: true, Deny: true, Service: anyTraffic, CIDR: netip.MustParsePrefix("::/0")},
		{Number: 20, Service: inventory.NewService("tcp", 80, 81), CIDR: netip.MustParsePrefix("10.0.0.0/8")}}}
	same(t, one(r, inventory.NetworkACLs, "", acl.ID), want)
	subnetsByDefault := map[bool][]string{}
	for _, live := range one(r, inventory.NetworkACLsOfVPC, "", r.vpc.ID) {
		subnetsByDefault[live.Default] = live.Subnets
	}
	same(t, subnetsByDefault, map[bool][]string{false: {own.ID}, true: {other.ID}})

	// AWS refuses the whole call for one unknown ID.
	acl.Delete()
	r.want(r.ask(inventory.NetworkACLs.Kind, "", acl.ID, r.vpc.DefaultACL().ID), 1, 1, 0)
	r.vpc.NetworkACL(own)
	r.Inject(fakeaws.Fault{Kind: fakeaws.LaterPagesLost, After: 1})
	r.want(r.ask(inventory.NetworkACLsOfVPC.Kind, "", r.vpc.ID), 0, 0, 1)
}

func TestGateways(t *testing.T) {
	r := newRig(t)
	r.inSmallPages()
	away := inventory.Scope{Account: "222222222222", Region: "eu-west-1"}
	subnet, far := r.vpc.Subnet("10.0.0.0/24", "a"), r.Region(away.Account, away.Region).VPC("10.9.0.0/16")
	igw, eigw, nat, pcx := r.vpc.NextHop("igw"), r.vpc.NextHop("eigw"), subnet.NATGateway(), r.vpc.Peer(far)
	here := inventory.VPCPlace{ID: r.vpc.ID, Scope: home}
	attached := &inventory.LiveGateway{VPCs: []inventory.VPCPlace{here}}
	same(t, one(r, inventory.InternetGateways, "", igw.ID), attached)
	same(t, one(r, inventory.EgressOnlyGateways, "", eigw.ID), attached)
	same(t, one(r, inventory.NATGateways, "", nat.ID), &inventory.LiveGateway{VPCs: attached.VPCs, Subnet: subnet.ID, Address: netip.MustParseAddr(nat.ENI().IP)})
	same(t, one(r, inventory.PeeringConnections, "", pcx.ID), &inventory.LiveGateway{VPCs: []inventory.VPCPlace{here, {ID: far.ID, Scope: away}}})

	igw.Detach()
	same(t, one(r, inventory.InternetGateways, "", igw.ID), &inventory.LiveGateway{Down: "detached"})
	for _, gateway := range []*fakeaws.NextHop{igw, eigw, nat, pcx} {
		gateway.Delete()
		topic, _ := inventory.GatewayTopic(gateway.ID)
		r.want(r.ask(topic.Kind, "", gateway.ID), 0, 1, 0)
	}
}

func TestResolver(t *testing.T) {
	r := newRig(t)
	r.inSmallPages()
	other := r.region.VPC("10.1.0.0/16")
	endpoint := r.vpc.ResolverEndpoint(r.vpc.Subnet("10.0.0.0/24", "a"))
	rule, unused := endpoint.Rule("corp.example", "192.168.0.3", "192.168.0.2").Associate(r.vpc).Associate(other), endpoint.Rule("old.example", "192.168.0.4")
	r.want(r.ask(inventory.ResolverEndpoints.Kind, "", endpoint.ID, "rslvr-out-0"), 1, 1, 0)
	same(t, one(r, inventory.ResolverRules, "", rule.ID).Targets, []string{"192.168.0.2", "192.168.0.3"})
	same(t, inventory.Sorted(one(r, inventory.ResolverRuleVPCs, "", rule.ID)), inventory.Sorted([]string{r.vpc.ID, other.ID}))
	unused.Delete()
	r.want(r.ask(inventory.ResolverRules.Kind, "", rule.ID, unused.ID), 1, 1, 0)

	// Part of a rule's VPCs must not pass for all.
	r.Set(func(s *fakeaws.Settings) { s.EmptyPages = false })
	r.Inject(fakeaws.Fault{Kind: fakeaws.LaterPagesLost})
	r.want(r.ask(inventory.ResolverRuleVPCs.Kind, "", rule.ID), 0, 0, 1)
}

func TestDNSSettingsOfAVPC(t *testing.T) {
	r := newRig(t)
	for _, support := range []bool{false, true} {
		r.vpc.SetDNS(support, !support)
		same(t, []bool{one(r, inventory.DNSSupport, "", r.vpc.ID).On, one(r, inventory.DNSHostnames, "", r.vpc.ID).On}, []bool{support, !support})
	}
	r.want(r.ask(inventory.DNSSupport.Kind, "", "vpc-00000000"), 0, 1, 0)
}

func TestScalingGroupsAreBatched(t *testing.T) {
	r := newRig(t)
	group, names := r.vpc.TargetGroup("web", 80), []string{"gone"}
	for i := range 60 {
		names = append(names, fmt.Sprint("servers ", i))
		if scaling := r.region.ScalingGroup(names[i+1], 1); i == 0 {
			scaling.Attach(group)
		}
	}
	r.want(r.ask(inventory.ScalingGroups.Kind, "", names...), 60, 1, 0)
	r.wantCalls("DescribeAutoScalingGroups", 2)
	same(t, inventory.Sorted(one(r, inventory.ScalingGroups, "", names[1])), []string{group.ARN})
	same(t, one(r, inventory.ScalingGroups, "", names[2]), nil)
}

func TestTransitListings(t *testing.T) {
	r := newRig(t)
	r.inSmallPages()
	gateway, subnet := r.region.TransitGateway(), r.vpc.Subnet("10.0.0.0/24", "a")
	table := gateway.RouteTable()
	gateway.AttachVPC(subnet).Delete()
	attachment, vpn := gateway.AttachVPC(subnet), gateway.AttachVPN()
	ofVPC := one(r, inventory.AttachmentsOfVPC, "", r.vpc.ID)
	same(t, []any{len(ofVPC), ofVPC[0].ID, ofVPC[0].Subnets}, []any{1, attachment.ID, []string{subnet.ID}})
	same(t, len(one(r, inventory.AttachmentsOfGateway, "", gateway.ID)), 2)

	table.Propagate("192.168.0.0/16", vpn)
	table.Route("10.0.0.0/8", nil)
	same(t, one(r, inventory.RoutesOfTransitTable, "", table.ID), &inventory.LiveTransitRoutes{Routes: []*inventory.LiveTransitRoute{
		{Destination: netip.MustParsePrefix("10.0.0.0/8"), Blackhole: true}, {Destination: netip.MustParsePrefix("192.168.0.0/16"), Attachments: []string{vpn.ID}}}})
	r.Set(func(s *fakeaws.Settings) { s.EmptyPages, s.UnpagedRouteSearch = false, true })
	same(t, one(r, inventory.RoutesOfTransitTable, "", table.ID).Partial, true)
}

func TestBalancerSettings(t *testing.T) {
	r := newRig(t)
	subnet := r.vpc.Subnet("10.0.0.0/24", "a")
	network, application := r.vpc.LoadBalancer("net", subnet).SetSecurityGroups(r.vpc.SecurityGroup("net")), r.vpc.ApplicationLoadBalancer("app", subnet)
	for _, on := range []bool{false, true} {
		network.SetCrossZone(on).SetPrivateLinkEnforcement(on)
		same(t, one(r, inventory.BalancerAttributes, "", network.ARN).CrossZone, on)
		same(t, one(r, inventory.Balancers, "", network.ARN).Enforcement, map[bool]string{false: "off", true: "on"}[on])
	}
	same(t, one(r, inventory.BalancerAttributes, "", application.ARN).CrossZone, true)
	same(t, one(r, inventory.Balancers, "", application.SetInternetFacing().ARN).InternetFacing, true)

	group := r.vpc.TargetGroup("idle", 80)
	application.Listen(80).Weigh(fakeaws.Weighted{Group: group})
	same(t, one(r, inventory.Listeners, "", application.ARN)[0].Forwards, []inventory.Forward{{TargetGroup: group.ARN, Weight: 0}})
	application.Delete()
	r.want(r.ask(inventory.BalancerAttributes.Kind, "", application.ARN), 0, 1, 0)
}
