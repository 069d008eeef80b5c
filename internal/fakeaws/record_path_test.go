package fakeaws_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/tfstate"
)

func TestPathRecordsDecode(t *testing.T) {
	region := fakeaws.New().Region(fakeaws.DefaultAccount, "us-east-1")
	vpc := region.VPC("10.0.0.0/16")
	subnet := vpc.Subnet("10.0.1.0/24", "a")
	blue, green := vpc.TargetGroup("blue", 80), vpc.TargetGroup("green", 80)
	lb := vpc.LoadBalancer("edge", subnet)
	zone, table := region.HostedZone("corp.internal", vpc), vpc.RouteTable(subnet)
	endpoint, sg, nat := vpc.Endpoint("sqs", subnet), vpc.SecurityGroup("g").SetIngress(fakeaws.TCP(25, "10.0.1.9/32")), vpc.NextHop("nat")
	gateway := region.TransitGateway()

	s, err := tfstate.Decode(bytes.NewReader(fakeaws.NewState(
		lb.Record("aws_lb.x"), lb.Listen(80).Weigh(fakeaws.Weighted{Group: blue, Weight: 7}, fakeaws.Weighted{Group: green}).Record("aws_lb_listener.x"),
		region.EndpointService(lb).Record("aws_vpc_endpoint_service.x"), endpoint.RecordSecurityGroup("aws_vpc_endpoint_security_group_association.x", sg),
		zone.Record("aws_route53_zone.x"), zone.Alias("api", lb.DNSName).Record("aws_route53_record.x"), sg.Record("aws_security_group.x"),
		region.PrefixList("l", "10.0.1.8/32").Record("aws_ec2_managed_prefix_list.x"), table.RecordAssociation("aws_route_table_association.x", subnet),
		table.Record("aws_route_table.x").WithRoutes(table.Route("::/0", nat.ID)), table.Route("0.0.0.0/0", nat.ID).Record("aws_route.x"),
		gateway.AttachVPC(subnet).RecordAssociation("aws_ec2_transit_gateway_route_table_propagation.x", gateway.DefaultTable()),
	).JSON()))
	if err != nil {
		t.Fatal(err)
	}
	got := []string{s.LoadBalancers[0].DNSName, fmt.Sprint(s.Listeners[0].Forwards), s.EndpointServices[0].Balancers[0], s.EndpointSettings[0].SecurityGroup,
		s.HostedZones[0].VPCs[0], s.DNSRecords[0].Name, s.DNSRecords[0].Alias, s.FirewallRules[0].Addr.String(), s.PrefixListEntries[0].Addr.String(),
		s.RouteTableAssociations[0].Subnet, s.Routes[0].Destination, s.Routes[1].Destination, s.Routes[1].NextHop, fmt.Sprint(s.TransitAssociations[0].Propagation)}
	want := []string{lb.DNSName, fmt.Sprintf("[{%s 7} {%s 0}]", blue.ARN, green.ARN), lb.ARN, sg.ID,
		vpc.ID, "api.corp.internal", lb.DNSName, "10.0.1.9", "10.0.1.8", subnet.ID, "0.0.0.0/0", "::/0", nat.ID, "true"}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
