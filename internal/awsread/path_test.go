package awsread

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
)

// one asks a question whose answer must be present.
func one[V any](r *rig, topic inventory.Topic[V], within, key string) V {
	r.t.Helper()
	answer := r.ask(topic.Kind, within, key)[0]
	if answer.Presence != inventory.Present {
		r.t.Fatalf("%s %s is not present: %+v", topic.Kind, key, answer.Gap)
	}
	return topic.Value(answer)
}

func same[V any](t *testing.T, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateComparable(netip.Prefix{}, netip.Addr{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// inSmallPages makes every list take several pages, half of them empty.
func (r *rig) inSmallPages() { r.Set(func(s *fakeaws.Settings) { s.PageSize, s.EmptyPages = 1, true }) }

func TestBalancersAndListeners(t *testing.T) {
	r := newRig(t)
	r.inSmallPages()
	subnet, sg := r.vpc.Subnet("10.0.0.0/24", "a"), r.vpc.SecurityGroup("web")
	blue, green := r.vpc.TargetGroup("blue", 80).SetHealthCheckPort(8080), r.vpc.TargetGroup("green", 80).PreserveClientIP(true)
	other, lb := r.vpc.LoadBalancer("other", subnet), r.vpc.ApplicationLoadBalancer("Web", subnet).SetSecurityGroups(sg)
	secure, plain := lb.Listen(443, blue), lb.Listen(80)
	fixed := secure.Rule(20).SetHosts().SetPaths("/v1/*").SetHeader("X-Origin", "word")
	weighted := secure.Rule(10).SetHosts("b.corp", "a.corp").SetPaths().Weigh(fakeaws.Weighted{Group: green}, fakeaws.Weighted{Group: blue, Weight: 100})

	want := &inventory.LiveBalancer{ARN: lb.ARN, Name: "Web", DNSName: inventory.DNSName(lb.DNSName), VPC: r.vpc.ID, Type: "application", State: "active",
		Zones: []inventory.BalancerZone{{Name: subnet.Zone, Subnet: subnet.ID}}, Subnets: []string{subnet.ID}, SecurityGroups: []string{sg.ID}}
	same(t, one(r, inventory.Balancers, "", lb.ARN), want)
	same(t, one(r, inventory.BalancersByDNSName, "", inventory.DNSTarget("dualstack."+lb.DNSName+".")), want)
	answers, forwards := []string{"fixed-response"}, []string{"forward"}
	same(t, one(r, inventory.Listeners, "", lb.ARN), []inventory.LiveListener{{ARN: plain.ARN, Protocol: "http", Port: 80, Actions: answers},
		{ARN: secure.ARN, Protocol: "http", Port: 443, Actions: forwards, Forwards: []inventory.Forward{{TargetGroup: blue.ARN, Weight: 1}}}})
	byHost := []inventory.Condition{{Field: "host-header", Values: []string{"a.corp", "b.corp"}}}
	byRest := []inventory.Condition{{Field: "path-pattern", Values: []string{"/v1/*"}}, {Field: "http-header:X-Origin", Values: []string{"word"}}}
	same(t, one(r, inventory.ListenerRules, "", secure.ARN), []inventory.LiveListenerRule{
		{ARN: weighted.ARN, Priority: 10, Actions: forwards, Forwards: []inventory.Forward{{TargetGroup: blue.ARN, Weight: 100}, {TargetGroup: green.ARN}},
			Conditions: byHost, ConditionDigests: inventory.ConditionDigests(byHost)},
		{ARN: fixed.ARN, Priority: 20, Actions: answers, Conditions: byRest, ConditionDigests: inventory.ConditionDigests(byRest)}})
	same(t, one(r, inventory.Listeners, "", other.ARN), nil)
	same(t, one(r, inventory.TargetGroupAttributes, "", blue.ARN).PreserveClientIP, false)
	same(t, one(r, inventory.TargetGroupAttributes, "", green.ARN).PreserveClientIP, true)
	same(t, one(r, inventory.TargetGroups, "", blue.ARN).HealthCheck.PortOf(80), 8080)
	same(t, one(r, inventory.TargetGroups, "", green.ARN).Balancers, []string{lb.ARN})

	weighted.Delete()
	same(t, one(r, inventory.TargetGroups, "", green.ARN).Balancers, nil)
	lb.Delete()
	r.want(r.ask(inventory.Balancers.Kind, "", lb.ARN, other.ARN), 1, 1, 0)
	r.want(r.ask(inventory.BalancersByDNSName.Kind, "", want.DNSName, other.DNSName), 1, 1, 0)
	r.want(r.ask(inventory.Listeners.Kind, "", lb.ARN), 0, 1, 0)
	r.want(r.ask(inventory.ListenerRules.Kind, "", secure.ARN), 0, 1, 0)
}

func TestFirewallRules(t *testing.T) {
	r := newRig(t)
	r.inSmallPages()
	list, peer := r.region.PrefixList("offices", "10.1.0.0/16", "10.2.0.7/32"), r.vpc.SecurityGroup("peer")
	sg := r.vpc.SecurityGroup("api").SetIngress(fakeaws.TCP(443, "10.0.0.0/24"), fakeaws.TCP(443, peer.ID), fakeaws.AllTraffic(list.ID),
		fakeaws.FirewallRule{Protocol: "17", FromPort: 50, ToPort: 60, Peer: "::/0"})
	same(t, one(r, inventory.SecurityGroups, "", sg.ID), &inventory.LiveSecurityGroup{ID: sg.ID, Name: "api", VPC: r.vpc.ID,
		Rules: []inventory.GroupRule{
			{Service: inventory.Port("tcp", 443), CIDR: netip.MustParsePrefix("10.0.0.0/24")},
			{Service: inventory.Port("tcp", 443), SecurityGroup: peer.ID},
			{Service: anyTraffic, PrefixList: list.ID},
			{Service: inventory.NewService("udp", 50, 60), CIDR: netip.MustParsePrefix("::/0")},
			{Egress: true, Service: anyTraffic, CIDR: netip.MustParsePrefix("0.0.0.0/0")}}})
	same(t, fmt.Sprint(one(r, inventory.PrefixLists, "", list.ID)), "[10.1.0.0/16 10.2.0.7/32]")
	list.Delete()
	sg.Delete()
	r.want(r.ask(inventory.PrefixLists.Kind, "", list.ID), 0, 1, 0)
	r.want(r.ask(inventory.SecurityGroups.Kind, "", sg.ID, peer.ID), 1, 1, 0)
}

func TestEndpointSettingsAndServices(t *testing.T) {
	r := newRig(t)
	subnet, sg, table := r.vpc.Subnet("10.0.0.0/24", "a"), r.vpc.SecurityGroup("api"), r.vpc.RouteTable()
	lb := r.vpc.LoadBalancer("provider", subnet)
	service := r.region.EndpointService(lb)
	endpoint := r.vpc.Endpoint(service.Name, subnet).SetSecurityGroups(sg).SetPrivateDNS(true)

	live := one(r, inventory.Endpoints, "", endpoint.ID)
	same(t, []any{live.SecurityGroups, live.PrivateDNS, live.DNSNames[0]}, []any{[]string{sg.ID}, true, endpoint.DNSName})
	same(t, one(r, inventory.ENIs, "", endpoint.ENIs()[0].ID).SecurityGroups, []string{sg.ID})
	same(t, one(r, inventory.Endpoints, "", r.vpc.GatewayEndpoint("s3").SetRouteTables(table).ID).RouteTables, []string{table.ID})
	same(t, one(r, inventory.EndpointServices, "", service.ID),
		&inventory.LiveEndpointService{ID: service.ID, Name: service.Name, State: "available", Balancers: []string{lb.ARN}})
	service.SetState("Deleting")
	r.want(r.ask(inventory.EndpointServices.Kind, "", service.ID), 0, 1, 0)
}

func TestRouteTables(t *testing.T) {
	r := newRig(t)
	r.inSmallPages()
	subnet := r.vpc.Subnet("10.0.0.0/24", "a")
	appliance, nat, vpn := subnet.Instance(), r.vpc.NextHop("nat"), r.vpc.NextHop("vgw")
	table := r.vpc.RouteTable(subnet)
	table.Propagate("0.0.0.0/0", vpn.ID)
	table.Route("0.0.0.0/0", appliance.ENI.ID)
	table.Route("64:FF9B:0::/96", nat.ID)
	nat.Delete()

	live := one(r, inventory.RouteTables, "", table.ID)
	same(t, live, &inventory.LiveRouteTable{ID: table.ID, VPC: r.vpc.ID, Subnets: []string{subnet.ID}, Routes: []inventory.LiveRoute{
		{Destination: r.vpc.CIDR, NextHop: "local"},
		{Destination: "0.0.0.0/0", NextHop: vpn.ID, Propagated: true},
		{Destination: "0.0.0.0/0", NextHop: appliance.ENI.ID, Instance: appliance.ID},
		{Destination: "64:ff9b::/96", NextHop: nat.ID, Blackhole: true}}})
	same(t, live.Route("0.0.0.0/0").NextHop, appliance.ENI.ID)
	same(t, one(r, inventory.ENIs, "", appliance.ENI.ID).SourceDestCheck, true)
	same(t, one(r, inventory.ENIs, "", appliance.ENI.SetSourceDestCheck(false).ID).SourceDestCheck, false)
	all := one(r, inventory.RouteTablesOfVPC, "", r.vpc.ID)
	same(t, []bool{len(all) == 2, all[0].Main, all[1].Main}, []bool{true, true, false})

	r.Inject(fakeaws.Fault{Kind: fakeaws.LaterPagesLost, After: 1})
	r.want(r.ask(inventory.RouteTablesOfVPC.Kind, "", r.vpc.ID), 0, 0, 1)
}

func TestTransitAssociationsAndPropagations(t *testing.T) {
	r := newRig(t)
	r.inSmallPages()
	gateway := r.region.TransitGateway()
	table, vpn := gateway.RouteTable(), gateway.AttachVPN()
	attachment := gateway.AttachVPC(r.vpc.Subnet("10.0.0.0/24", "a")).Associate(table).SetPropagation(table, true).SetApplianceMode(true)
	same(t, one(r, inventory.TGWAttachments, "", attachment.ID).RouteTable, table.ID)
	same(t, one(r, inventory.VPCAttachments, "", attachment.ID).ApplianceMode, true)
	same(t, one(r, inventory.TransitAssociations, "", table.ID), []string{attachment.ID})
	same(t, one(r, inventory.TransitPropagations, "", gateway.DefaultTable().ID), inventory.Sorted([]string{attachment.ID, vpn.ID}))

	attachment.Associate(nil).SetPropagation(table, false)
	same(t, one(r, inventory.TGWAttachments, "", attachment.ID).RouteTable, "")
	same(t, one(r, inventory.TransitAssociations, "", table.ID), nil)
	same(t, one(r, inventory.TransitPropagations, "", table.ID), nil)
	table.Delete()
	r.want(r.ask(inventory.TransitPropagations.Kind, "", table.ID), 0, 1, 0)
}
