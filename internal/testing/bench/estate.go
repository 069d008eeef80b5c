package main

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

const (
	roleName         = "enidrift"
	bucketName       = "bench-tfstate"
	groupsPerService = 2
)

var (
	regions = []string{"us-east-1", "eu-west-1", "us-west-2", "ap-southeast-2"}
	zones   = []string{"a", "b", "c"}
)

// size is the shape of an estate. Each service has one state.
type size struct{ accounts, servicesPerAccount, enisPerAccount int }

var standard = size{accounts: 20, servicesPerAccount: 50, enisPerAccount: 5000}

func (s size) states() int { return s.accounts * s.servicesPerAccount }
func (s size) groups() int { return s.states() * groupsPerService }

// estate is a healthy organisation in the fake.
type estate struct {
	size
	cloud    *fakeaws.Cloud
	accounts []*account
}

// account is one account's region, with one VPC that all its services share.
type account struct {
	*fakeaws.Region
	alias     string
	vpc       *fakeaws.VPC
	subnets   []*fakeaws.Subnet
	endpoints []*fakeaws.Endpoint
	gateway   *fakeaws.TransitGateway
	nat       *fakeaws.NextHop
	table     *fakeaws.VPCRouteTable
	zone      *fakeaws.HostedZone
	// enis counts the interfaces made so far.
	enis int
	// services holds the audited resources of each service, and filler the rest of any one, as JSON.
	services [][]byte
	filler   []byte
}

// newEstate builds all that the states describe. The unrelated interfaces come with crowd.
func newEstate(s size) *estate {
	e := &estate{size: s, cloud: fakeaws.New()}
	for i := range s.accounts {
		a := &account{Region: e.cloud.Region(fmt.Sprint(200_000_000_000+i), regions[i%len(regions)]), alias: fmt.Sprint("account", i)}
		e.cloud.AddRole(a.Account, roleName, "")
		own := a.network()
		a.filler = a.render(fillerModule, a.unaudited())
		for n := range s.servicesPerAccount {
			a.services = append(a.services, a.render(a.module(n), append(own, a.service(n)...)))
			own = nil
		}
		e.accounts = append(e.accounts, a)
	}
	return e
}

// crowd fills the audited subnets with interfaces that no state knows, and returns how many it added.
func (e *estate) crowd() (added int) {
	for _, a := range e.accounts {
		for ; a.enis < e.enisPerAccount; a.enis++ {
			a.subnets[a.enis%len(a.subnets)].ENI()
			added++
		}
	}
	return added
}

func (a *account) network() []fakeaws.Resource {
	a.vpc = a.VPC("10.0.0.0/14")
	resources := []fakeaws.Resource{a.vpc.Record("aws_vpc.main")}
	a.gateway, a.nat, a.table, a.zone = a.TransitGateway(), a.vpc.NextHop("nat"), a.vpc.RouteTable(), a.HostedZone(a.alias+".internal", a.vpc)
	for i, zone := range zones {
		subnet := a.vpc.Subnet(fmt.Sprintf("10.%d.0.0/16", i), zone)
		subnet.Tag("Tier", "private")
		a.subnets = append(a.subnets, subnet)
		resources = append(resources, subnet.Record(fmt.Sprintf("aws_subnet.private[%d]", i)),
			a.table.Associate(subnet).RecordAssociation(fmt.Sprintf("aws_route_table_association.private[%d]", i), subnet))
	}
	gateway := a.gateway
	attachment := gateway.AttachVPC(a.subnets...)
	// Each service's route to an office ends at this VPN.
	gateway.DefaultTable().Route("10.96.0.0/11", gateway.AttachVPN())
	acl := a.vpc.NetworkACL(a.subnets...).Put(fakeaws.ACLEntry{Number: 90, Deny: true, Protocol: "tcp", FromPort: 22, ToPort: 22, CIDR: "0.0.0.0/0"},
		fakeaws.ACLEntry{Number: 100, CIDR: "0.0.0.0/0"}, fakeaws.ACLEntry{Number: 100, Egress: true, CIDR: "0.0.0.0/0"})
	return append(resources, acl.Record("aws_network_acl.private"), a.table.Record("aws_route_table.private"), a.zone.Record("aws_route53_zone.private"),
		attachment.RecordAssociation("aws_ec2_transit_gateway_route_table_association.main", gateway.DefaultTable()),
		gateway.Record("aws_ec2_transit_gateway.hub"),
		attachment.Record("aws_ec2_transit_gateway_vpc_attachment.main"),
		gateway.DefaultTable().Record("data.aws_ec2_transit_gateway_route_table.default"),
		gateway.DefaultTable().Route(a.vpc.CIDR, attachment).Record("aws_ec2_transit_gateway_route.main"))
}

func (a *account) subnetIDs() []string {
	var ids []string
	for _, subnet := range a.subnets {
		ids = append(ids, subnet.ID)
	}
	return ids
}

// service is a load balancer in front of an interface endpoint, and of either instances or ECS tasks.
// It has a DNS name, a listener for each group, three security groups, and two routes to networks of its own.
func (a *account) service(n int) []fakeaws.Resource {
	name := fmt.Sprint("svc", n)
	outer := a.vpc.SecurityGroup(name+"-lb").SetIngress(fakeaws.TCP(443, a.vpc.CIDR), fakeaws.TCP(8080, a.vpc.CIDR))
	toEndpoint, toApp := fakeaws.TCP(443, outer.ID), fakeaws.TCP(8080, outer.ID)
	guard, inner := a.vpc.SecurityGroup(name+"-vpce").SetIngress(toEndpoint), a.vpc.SecurityGroup(name+"-app").SetIngress(toApp)
	endpoint := a.vpc.Endpoint("execute-api", a.subnets...).SetSecurityGroups(guard)
	front := a.vpc.TargetGroup(name+"-api", 443).Register(endpoint.IPs()...)
	back := a.vpc.TargetGroup(name+"-app", 8080)
	balancer := a.vpc.LoadBalancer(name, a.subnets...).SetSecurityGroups(outer).Forward(front, back)
	a.endpoints = append(a.endpoints, endpoint)
	a.enis += 2 * len(a.subnets)

	resources := []fakeaws.Resource{
		fakeaws.Generic("data.terraform_remote_state.network", object{"backend": "s3", "outputs": object{
			"value": object{"vpc_id": a.vpc.ID, "subnet_ids": a.subnetIDs()},
			"type":  []any{"object", object{"vpc_id": "string", "subnet_ids": []string{"list", "string"}}}}}),
		a.RecordSubnets("data.aws_subnets.private",
			fakeaws.Filter{Name: "vpc-id", Values: []string{a.vpc.ID}}, fakeaws.Filter{Name: "tag:Tier", Values: []string{"private"}}),
		outer.Record("aws_security_group.lb"), guard.Record("aws_security_group.vpce"), inner.Record("aws_security_group.app"),
		guard.RecordRule("aws_vpc_security_group_ingress_rule.vpce", toEndpoint), inner.RecordRule("aws_vpc_security_group_ingress_rule.app", toApp),
		endpoint.Record("aws_vpc_endpoint.api"), front.Record("aws_lb_target_group.api"), balancer.Record("aws_lb.main"),
		a.zone.Alias(name+"."+a.zone.Name, balancer.DNSName).Record("aws_route53_record.main"),
		a.table.Route(fmt.Sprintf("10.%d.%d.0/24", 100+n/256, n%256), a.gateway.ID).Record("aws_route.office"),
		a.table.Route(fmt.Sprintf("198.%d.%d.0/24", 18+n/256, n%256), a.nat.ID).Record("aws_route.partner"),
	}
	for i, listener := range balancer.Listeners() {
		resources = append(resources, listener.Record(fmt.Sprintf("aws_lb_listener.main[%d]", i)))
	}
	for i, eni := range endpoint.ENIs() {
		resources = append(resources, eni.Record(fmt.Sprintf("data.aws_network_interface.api[%d]", i)),
			front.RecordTarget(fmt.Sprintf("aws_lb_target_group_attachment.api[%d]", i), eni.IP).DependsOn("data.aws_network_interface.api"))
	}

	if n%2 == 0 {
		for _, subnet := range a.subnets {
			back.Register(subnet.ENI().SetSecurityGroups(inner).IP)
		}
		return append(resources, back.Record("aws_lb_target_group.app"), fakeaws.Generic("aws_ecs_service.app", object{
			"load_balancer":         []object{{"target_group_arn": back.ARN, "container_port": 8080}},
			"network_configuration": []object{{"subnets": a.subnetIDs()}}}))
	}
	back.SetType("instance")
	for i, subnet := range a.subnets {
		instance := subnet.Instance()
		instance.ENI.SetSecurityGroups(inner)
		back.Register(instance.ID)
		resources = append(resources, instance.Record(fmt.Sprintf("aws_instance.app[%d]", i)),
			back.RecordTarget(fmt.Sprintf("aws_lb_target_group_attachment.app[%d]", i), instance.ID).DependsOn("aws_instance.app"))
	}
	return append(resources, back.Record("aws_lb_target_group.app"))
}

func (a *account) module(service int) string { return fmt.Sprintf("module.%s_svc%d", a.alias, service) }

// render returns resources as the elements of a state's list, within a module and under the account's provider.
func (a *account) render(module string, resources []fakeaws.Resource) []byte {
	state := fakeaws.NewState()
	for _, r := range resources {
		r.Address = module + "." + r.Address
		state.Add(r.Alias(a.alias))
	}
	var file struct {
		Resources json.RawMessage `json:"resources"`
	}
	if err := json.Unmarshal(state.JSON(), &file); err != nil {
		panic(err)
	}
	return bytes.TrimRight(file.Resources[1:], "] \n")
}

// resources returns all of one service's resources, as render does.
func (a *account) resources(service int) [][]byte {
	return [][]byte{a.services[service], bytes.ReplaceAll(a.filler, []byte(fillerModule), []byte(a.module(service)))}
}

// stateOf returns a state whose lineage ends with a number.
func stateOf(resources [][]byte, number int) []byte {
	head := fmt.Appendf(nil, `{
  "version": 4,
  "terraform_version": "1.15.5",
  "serial": 1,
  "lineage": "38cd279e-da20-abfc-32bf-%012x",
  "outputs": {},
  "resources": [`, number)
	return bytes.Join([][]byte{head, bytes.Join(resources, []byte(",")), []byte("\n  ],\n  \"check_results\": null\n}\n")}, nil)
}

// storeStates puts one state for each service in the bucket, and returns their total size.
func (e *estate) storeStates() (total int) {
	bucket := e.cloud.Bucket(bucketName, regions[0])
	for i, a := range e.accounts {
		for n := range a.services {
			state := stateOf(a.resources(n), i*e.servicesPerAccount+n)
			bucket.Put(fmt.Sprintf("%s/svc%d/terraform.tfstate", a.alias, n), state)
			total += len(state)
		}
	}
	return total
}

// oneState returns the whole estate as a single state.
func (e *estate) oneState() []byte {
	var resources [][]byte
	for _, a := range e.accounts {
		for n := range a.services {
			resources = append(resources, a.resources(n)...)
		}
	}
	return stateOf(resources, 0)
}
