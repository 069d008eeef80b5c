package main

import (
	"context"
	"fmt"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// shape is an outage in which many incidents or paths share the same stages.
type shape struct {
	name  string
	small int
	// build makes the estate at a size, breaks it, and returns its states.
	build func(region *fakeaws.Region, n int) [][]fakeaws.Resource
}

var shapes = []shape{
	{"a gateway's table is deleted under %s spokes", 200, tableUnderSpokes},
	{"all %s instances of a group are terminated", 100, terminatedInstances},
	{"a load balancer with %s names, and a tenth as many rules, is deleted", 100, namesAndRules},
	{"central endpoints move under %s states", 100, centralEndpoints},
}

// shapes checks that ten times each shape costs no more than eleven times the CPU, memory and report.
func (b *bench) shapes(ctx context.Context) error {
	for _, s := range shapes {
		small, err := b.auditShape(ctx, s, s.small)
		if err != nil {
			return err
		}
		large, err := b.auditShape(ctx, s, 10*s.small)
		if err != nil {
			return err
		}
		cpu, peak, size := large.CPU.Seconds()/small.CPU.Seconds(), large.PeakMiB/small.PeakMiB, float64(large.bytes)/float64(small.bytes)
		b.check("CPU, memory and report when "+fmt.Sprintf(s.name, count(10*s.small))+", over a tenth of that",
			fmt.Sprintf("%.1f, %.1f and %.1f times, to %s, %s and %.1f MB", cpu, peak, size, seconds(large.CPU), mebibytes(large.PeakMiB), float64(large.bytes)/1e6),
			fmt.Sprint(maxGrowth, " times"), max(cpu, peak, size) <= maxGrowth)
	}
	return nil
}

func (b *bench) auditShape(ctx context.Context, s shape, n int) (*audit, error) {
	e := &estate{cloud: fakeaws.New()}
	states, bucket := s.build(e.cloud.Region(fakeaws.DefaultAccount, regions[0]), n), e.cloud.Bucket(bucketName, regions[0])
	for i, resources := range states {
		bucket.Put(fmt.Sprint(i, ".tfstate"), fakeaws.NewState(resources...).JSON())
	}
	if err := e.cloud.Start(); err != nil {
		return nil, err
	}
	defer e.cloud.Close()
	return b.auditEstate(ctx, e, outcome{len(states), someFindings}, nil, "--fail-on", "never", "--api-budget", "1")
}

func tableUnderSpokes(region *fakeaws.Region, n int) (states [][]fakeaws.Resource) {
	gateway := region.TransitGateway()
	shared := gateway.RouteTable()
	hub := []fakeaws.Resource{gateway.Record("aws_ec2_transit_gateway.hub"), shared.Record("aws_ec2_transit_gateway_route_table.shared")}
	for i := range n {
		vpc := region.VPC(fmt.Sprintf("10.%d.%d.0/24", i/256, i%256))
		subnet := vpc.Subnet(vpc.CIDR, "a")
		attachment, table := gateway.AttachVPC(subnet).Associate(shared), vpc.RouteTable(subnet)
		hub = append(hub, shared.Route(vpc.CIDR, attachment).Record(fmt.Sprintf("aws_ec2_transit_gateway_route.spoke[%d]", i)),
			attachment.RecordAssociation(fmt.Sprintf("aws_ec2_transit_gateway_route_table_association.spoke[%d]", i), shared))
		states = append(states, []fakeaws.Resource{vpc.Record("aws_vpc.main"), subnet.Record("aws_subnet.main"), table.Record("aws_route_table.main"),
			table.RecordAssociation("aws_route_table_association.main", subnet), attachment.Record("aws_ec2_transit_gateway_vpc_attachment.main"),
			table.Route("10.0.0.0/8", gateway.ID).Record("aws_route.hub")})
	}
	shared.Delete()
	return append(states, hub)
}

func terminatedInstances(region *fakeaws.Region, n int) [][]fakeaws.Resource {
	vpc := region.VPC("10.0.0.0/16")
	subnet, group := vpc.Subnet(vpc.CIDR, "a"), vpc.TargetGroup("web", 80).SetType("instance")
	balancer := vpc.LoadBalancer("web", subnet).Forward(group)
	state := []fakeaws.Resource{group.Record("aws_lb_target_group.web"), balancer.Record("aws_lb.web"), balancer.Listeners()[0].Record("aws_lb_listener.web")}
	for i := range n {
		server := subnet.Instance()
		state = append(state, server.Record(fmt.Sprintf("aws_instance.web[%d]", i)),
			group.Register(server.ID).RecordTarget(fmt.Sprintf("aws_lb_target_group_attachment.web[%d]", i), server.ID))
		server.Terminate()
	}
	return [][]fakeaws.Resource{state}
}

func namesAndRules(region *fakeaws.Region, n int) [][]fakeaws.Resource {
	vpc := region.VPC("10.0.0.0/16")
	subnet, zone := vpc.Subnet(vpc.CIDR, "a"), region.HostedZone("corp.internal", vpc)
	balancer := vpc.ApplicationLoadBalancer("web", subnet)
	listener := balancer.Listen(443)
	state := []fakeaws.Resource{balancer.Record("aws_lb.web"), listener.Record("aws_lb_listener.web"), zone.Record("aws_route53_zone.corp")}
	for i := range n / 10 {
		target := subnet.ENI()
		group := vpc.TargetGroup(fmt.Sprint("app", i), 80).Register(target.IP)
		state = append(state, group.Record(fmt.Sprintf("aws_lb_target_group.app[%d]", i)), listener.Rule(i+1, group).Record(fmt.Sprintf("aws_lb_listener_rule.app[%d]", i)),
			group.RecordTarget(fmt.Sprintf("aws_lb_target_group_attachment.app[%d]", i), target.IP))
	}
	for i := range n {
		state = append(state, zone.Alias(fmt.Sprintf("app%d.corp.internal", i), balancer.DNSName).Record(fmt.Sprintf("aws_route53_record.app[%d]", i)))
	}
	balancer.Delete()
	return [][]fakeaws.Resource{state}
}

// centralEndpoints has one endpoint for each ten states, which all hold the addresses of one of them and of the first.
func centralEndpoints(region *fakeaws.Region, n int) (states [][]fakeaws.Resource) {
	vpc := region.VPC("10.0.0.0/16")
	old, spare, zone := vpc.Subnet("10.0.0.0/20", "a"), vpc.Subnet("10.0.16.0/20", "a"), region.HostedZone("corp.internal", vpc)
	hub := []fakeaws.Resource{vpc.Record("aws_vpc.hub"), zone.Record("aws_route53_zone.corp")}
	var endpoints []*fakeaws.Endpoint
	for i := range n / 10 {
		endpoints = append(endpoints, vpc.Endpoint("sqs", old))
		hub = append(hub, endpoints[i].Record(fmt.Sprintf("aws_vpc_endpoint.central[%d]", i)))
	}
	for i := range n {
		states = append(states, []fakeaws.Resource{
			zone.RecordSet(fmt.Sprintf("own%d.corp.internal", i), "A", endpoints[i/10].IPs()...).Record("aws_route53_record.own"),
			zone.RecordSet(fmt.Sprintf("first%d.corp.internal", i), "A", endpoints[0].IPs()...).Record("aws_route53_record.first")})
	}
	for _, endpoint := range endpoints {
		endpoint.Move(spare)
	}
	return append(states, hub)
}
