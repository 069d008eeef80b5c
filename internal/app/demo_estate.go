package app

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/results"
)

const (
	demoBucket = "example-tfstate"
	demoRole   = "enidrift"
)

// demoEstate builds resources, records them in states, and then breaks some behind Terraform's back.
type demoEstate struct {
	bucket          *fakeaws.Bucket
	shared, product *fakeaws.Region
}

// buildDemoEstate fills the cloud, and returns the source of its states.
func buildDemoEstate(cloud *fakeaws.Cloud) string {
	e := demoEstate{bucket: cloud.Bucket(demoBucket, "eu-west-1"),
		shared: cloud.Region(fakeaws.DefaultAccount, "us-east-1"), product: cloud.Region("222222222222", "eu-west-1")}
	cloud.AddRole(e.product.Account, demoRole, "")
	balancer := e.movedEndpoint()
	e.healthyPaths()
	e.revokedRule()
	spoke, gateway := e.lostRoute()
	e.takenAddress()
	e.dnsName(balancer)
	e.routeToGateway(spoke, gateway)
	return "s3://" + demoBucket + "/"
}

func demoRoots() []results.Root {
	var roots []results.Root
	for _, name := range []string{"network", "edge", "payments", "transit", "brokers", "dns", "spoke"} {
		roots = append(roots, results.Root{State: "s3://" + demoBucket + "/" + name + ".tfstate", Dir: "infra/" + name})
	}
	return roots
}

func (e demoEstate) store(name string, resources ...fakeaws.Resource) {
	e.bucket.Put(name+".tfstate", fakeaws.NewState(resources...).JSON())
}

// movedEndpoint is an endpoint that moved after its addresses were copied into another state, whose plan shows no change.
func (e demoEstate) movedEndpoint() *fakeaws.LoadBalancer {
	vpc := e.shared.VPC("10.20.0.0/16")
	var network []fakeaws.Resource
	var subnets []*fakeaws.Subnet
	for i, zone := range []string{"a", "b", "a", "b"} {
		subnets = append(subnets, vpc.Subnet(fmt.Sprintf("10.20.%d.0/24", i), zone))
		network = append(network, subnets[i].Record(fmt.Sprintf("aws_subnet.private[%d]", i)))
	}
	endpoint := vpc.Endpoint("execute-api", subnets[0], subnets[1])
	group := vpc.TargetGroup("api", 443).Register(endpoint.IPs()...)
	balancer := vpc.LoadBalancer("edge", subnets[0], subnets[1])
	balancer.Forward(group)

	edge := []fakeaws.Resource{balancer.Record("aws_lb.edge"), balancer.Listeners()[0].Record("aws_lb_listener.api"), group.Record("aws_lb_target_group.api")}
	for i, eni := range endpoint.ENIs() {
		network = append(network, eni.Record(fmt.Sprintf("data.aws_network_interface.api[%d]", i)))
		edge = append(edge, group.RecordTarget(fmt.Sprintf("aws_lb_target_group_attachment.api[%d]", i), eni.IP))
	}
	e.store("network", append(network, endpoint.Record("aws_vpc_endpoint.api"))...)
	e.store("edge", edge...)

	endpoint.Move(subnets[2], subnets[3])
	e.shared.LogEvent(fakeaws.Event{Name: "ModifyVpcEndpoint", Identity: "arn:aws:sts::" + e.shared.Account + ":assumed-role/admin/example", Console: true,
		Request: fmt.Sprintf(`{"VpcEndpointId": %q, "RemoveSubnetId": [%q, %q]}`, endpoint.ID, subnets[0].ID, subnets[1].ID)})
	return balancer
}

// dnsName gives the moved endpoint's path the name that its users know, in a state of its own.
func (e demoEstate) dnsName(balancer *fakeaws.LoadBalancer) {
	zone := e.shared.HostedZone("corp.internal", balancer.VPC)
	e.store("dns", zone.Record("aws_route53_zone.corp"), zone.Alias("api.corp.internal", balancer.DNSName).Record("aws_route53_record.api"))
}

// routeToGateway is a subnet's route that the deleted attachment turned into a blackhole.
func (e demoEstate) routeToGateway(subnet *fakeaws.Subnet, gateway *fakeaws.TransitGateway) {
	table := subnet.VPC.RouteTable(subnet)
	e.store("spoke", table.Record("aws_route_table.private"), table.Route("10.0.0.0/8", gateway.ID).Record("aws_route.hub"))
}

// healthyPaths must stay quiet: an endpoint behind a load balancer, a gateway endpoint, and a group that ECS fills.
func (e demoEstate) healthyPaths() {
	vpc := e.product.VPC("10.20.0.0/16")
	a, b := vpc.Subnet("10.20.0.0/24", "a"), vpc.Subnet("10.20.1.0/24", "b")
	endpoint := vpc.Endpoint("sqs", a, b)
	queue := vpc.TargetGroup("queue", 443).Register(endpoint.IPs()...)
	tasks := vpc.TargetGroup("orders", 8080).Register(a.ENI().IP, b.ENI().IP)
	vpc.LoadBalancer("orders", a, b).Forward(queue, tasks)

	e.store("orders", a.Record("aws_subnet.a"), b.Record("aws_subnet.b"), endpoint.Record("aws_vpc_endpoint.sqs"),
		vpc.GatewayEndpoint("s3").Record("aws_vpc_endpoint.s3"), queue.Record("aws_lb_target_group.queue"),
		queue.RecordTarget("aws_lb_target_group_attachment.queue[0]", endpoint.IPs()[0]),
		queue.RecordTarget("aws_lb_target_group_attachment.queue[1]", endpoint.IPs()[1]),
		tasks.Record("aws_lb_target_group.orders"),
		fakeaws.Generic("aws_ecs_service.orders", map[string]any{"load_balancer": []map[string]string{{"target_group_arn": tasks.ARN}}}))
}

// revokedRule is a security group rule that was removed by hand, and was all that let a load balancer reach its servers.
func (e demoEstate) revokedRule() {
	vpc := e.product.VPC("10.30.0.0/16")
	a, b := vpc.Subnet("10.30.0.0/24", "a"), vpc.Subnet("10.30.1.0/24", "b")
	front := vpc.SecurityGroup("payments-lb").SetIngress(fakeaws.TCP(443, vpc.CIDR))
	rule := fakeaws.TCP(8080, front.ID)
	servers := vpc.SecurityGroup("payments").SetIngress(rule)
	tasks := vpc.TargetGroup("payments", 8080).Register(a.ENI().SetSecurityGroups(servers).IP, b.ENI().SetSecurityGroups(servers).IP)
	balancer := vpc.ApplicationLoadBalancer("payments", a, b).SetSecurityGroups(front)
	e.store("payments", vpc.Record("aws_vpc.payments"), front.Record("aws_security_group.lb"), servers.Record("aws_security_group.tasks"),
		servers.RecordRule("aws_vpc_security_group_ingress_rule.from_lb", rule), balancer.Listen(443, tasks).Record("aws_lb_listener.payments"),
		balancer.Record("aws_lb.payments"), tasks.Record("aws_lb_target_group.payments"),
		fakeaws.Generic("aws_ecs_service.payments", map[string]any{"load_balancer": []map[string]string{{"target_group_arn": tasks.ARN}}}))

	servers.SetIngress()
}

// lostRoute is a transit gateway route whose attachment was deleted, in a table that is no longer the default which its lookup found.
func (e demoEstate) lostRoute() (*fakeaws.Subnet, *fakeaws.TransitGateway) {
	subnet := e.shared.VPC("10.40.0.0/16").Subnet("10.40.1.0/24", "a")
	gateway := e.shared.TransitGateway()
	attachment := gateway.AttachVPC(subnet)
	route := gateway.DefaultTable().Route("10.40.0.0/16", attachment)
	e.store("transit", gateway.Record("aws_ec2_transit_gateway.hub"), attachment.Record("aws_ec2_transit_gateway_vpc_attachment.spoke"),
		gateway.DefaultTable().Record("data.aws_ec2_transit_gateway_route_table.default"), route.Record("aws_ec2_transit_gateway_route.spoke"))

	attachment.Delete()
	table := gateway.RouteTable()
	gateway.SetDefaultTables(table, table)
	return subnet, gateway
}

// takenAddress is an instance that was terminated, after which another ENI got its pinned address.
func (e demoEstate) takenAddress() {
	subnet := e.product.VPC("10.50.0.0/16").Subnet("10.50.1.0/24", "a")
	lost, kept := subnet.Instance("10.50.1.11"), subnet.Instance("10.50.1.12")
	e.store("brokers", subnet.Record("aws_subnet.brokers"), lost.Record(`aws_instance.broker["10.50.1.11"]`), kept.Record(`aws_instance.broker["10.50.1.12"]`))

	lost.Terminate()
	subnet.ENI("10.50.1.11").SetType("lambda")
}
