package fakeaws_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestStateLayout(t *testing.T) {
	r := fakeaws.Generic(`module.a["x.y"].random_id.r[0]`, map[string]any{"id": "1"})
	s := fakeaws.NewState(
		r.With("id", "2").Deposed("0000000a"),
		r.Tainted().DependsOn("b.b", "a.a", "b.b"),
		fakeaws.Generic(`data.aws_region.r["k"]`, map[string]any{"id": "3"}).Alias("west"),
		fakeaws.Generic("aws_eip.gone", nil),
		fakeaws.Output("ips", []string{"a"}).With("sensitive", true),
	).Remove("aws_eip.gone")
	s.Lineage = "l"
	equal(t, "state", string(s.JSON()), string(must(os.ReadFile("testdata/layout.tfstate"))))
}

func TestOrderOfAddingDoesNotMatter(t *testing.T) {
	e := start(t)
	resources := []fakeaws.Resource{e.a.Record("aws_subnet.x[10]"), e.vpc.Record("aws_vpc.x"), e.b.Record("aws_subnet.x[2]")}
	forward := fakeaws.NewState(resources...).JSON()
	slices.Reverse(resources)
	equal(t, "state", string(fakeaws.NewState(resources...).JSON()), string(forward))
}

func TestRecordsAreSnapshots(t *testing.T) {
	e := start(t)
	ep := e.vpc.Endpoint("sts", e.a)
	eni := ep.ENI(e.a)
	ep.Tag("k", "1")
	s := fakeaws.NewState(ep.Record("aws_vpc_endpoint.x"), eni.Record("aws_network_interface.x"))
	before := string(s.JSON())
	eni.AddIP("10.0.0.50")
	ep.Move(e.b).Tag("k", "2")
	equal(t, "state", string(s.JSON()), before)
}

func TestRecordedAttributes(t *testing.T) {
	e := start(t)
	participant := e.Region(guest, region)
	e.vpc.Share(participant)
	e.a.Tag("Tier", "app")
	ep, instance, group, tgw := e.vpc.Endpoint("sts", e.a), e.b.Instance(), e.vpc.TargetGroup("api", 443), e.home.TransitGateway()
	eni, table, attachment, vpn := e.b.ENI().Attach(instance, 1), tgw.DefaultTable(), tgw.AttachVPC(e.a), tgw.AttachVPN()
	type want = map[string]any
	for _, c := range []struct {
		fakeaws.Resource
		want want
	}{
		{ep.Record("aws_vpc_endpoint.x"), want{
			"arn": "arn:aws:ec2:us-east-1:" + owner + ":vpc-endpoint/" + ep.ID, "region": region, "network_interface_ids": []string{ep.ENI(e.a).ID},
			"subnet_configuration": []want{{"ipv4": "10.0.0.4", "ipv6": "", "subnet_id": e.a.ID}},
		}},
		{ep.Record("aws_vpc_endpoint.old").Provider5(), want{"subnet_ids": []string{e.a.ID}, "subnet_configuration": nil, "region": nil}},
		{e.vpc.GatewayEndpoint("s3").Record("data.aws_vpc_endpoint.x"), want{"vpc_endpoint_type": "Gateway", "subnet_ids": []string{}}},
		{ep.RecordAssociation("aws_vpc_endpoint_subnet_association.x", e.b), want{"vpc_endpoint_id": ep.ID, "subnet_id": e.b.ID, "arn": nil}},
		{ep.ENI(e.a).Record("data.aws_network_interface.x"), want{"vpc_id": e.vpc.ID, "description": "VPC Endpoint Interface " + ep.ID}},
		{eni.Record("aws_network_interface.x"), want{"private_ips": []string{eni.IP}, "vpc_id": nil}},
		{eni.RecordAttachment("aws_network_interface_attachment.x"), want{"instance_id": instance.ID, "device_index": 1}},
		{instance.Record("aws_instance.x"), want{"primary_network_interface_id": instance.ENI.ID, "private_ip": instance.IP}},
		{e.a.RecordAs(participant, "data.aws_subnet.x"), want{"owner_id": owner, "availability_zone": "us-east-1f", "availability_zone_id": "use1-az1", "tags": want{}}},
		{
			e.home.RecordSubnets("data.aws_subnets.x", fakeaws.Filter{Name: "vpc-id", Values: []string{e.vpc.ID}}, fakeaws.Filter{Name: "tag:Tier", Values: []string{"a*"}}),
			want{"id": region, "ids": []string{e.a.ID}, "tags": want{"Tier": "a*"}, "filter": []want{{"name": "vpc-id", "values": []string{e.vpc.ID}}}},
		},
		{e.home.RecordENIs("data.aws_network_interfaces.x", fakeaws.Filter{Name: "subnet-id", Values: []string{e.c.ID}}), want{"ids": []string{}}},
		{group.Record("aws_alb_target_group.x"), want{"id": group.ARN, "port": 443, "target_type": "ip"}},
		{group.RecordTarget("aws_lb_target_group_attachment.x", "10.0.0.4"), want{"id": group.ARN + ",10.0.0.4,443", "port": 443}},
		{group.RecordAttachment("aws_lb_target_group_attachment.y", fakeaws.Target{ID: "10.9.0.4", Zone: "all"}), want{"port": nil, "availability_zone": "all"}},
		{tgw.Record("aws_ec2_transit_gateway.x"), want{"association_default_route_table_id": table.ID}},
		{table.Record("data.aws_ec2_transit_gateway_route_table.x"), want{"default_association_route_table": true}},
		{attachment.Record("aws_ec2_transit_gateway_vpc_attachment.x"), want{"subnet_ids": []string{e.a.ID}, "vpc_owner_id": owner}},
		{vpn.Record("aws_vpn_connection.x"), want{"id": vpn.ResourceID, "transit_gateway_attachment_id": vpn.ID}},
		{table.Route("10.1.0.0/16", vpn).Record("aws_ec2_transit_gateway_route.x"), want{"id": table.ID + "_10.1.0.0/16", "blackhole": false, "transit_gateway_attachment_id": vpn.ID}},
		{table.Route("10.2.0.0/16", nil).Record("aws_ec2_transit_gateway_route.y"), want{"blackhole": true}},
	} {
		var state struct {
			Resources []struct{ Instances []struct{ Attributes want } }
		}
		if err := json.Unmarshal(fakeaws.NewState(c.Resource).JSON(), &state); err != nil {
			t.Fatal(err)
		}
		for name, value := range c.want {
			got := state.Resources[0].Instances[0].Attributes[name]
			equal(t, c.Address+"."+name, string(must(json.Marshal(got))), string(must(json.Marshal(value))))
		}
	}
}
