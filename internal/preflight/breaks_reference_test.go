package preflight

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfaddr"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// The resources of the hub's plans. The spoke's state takes their IDs, names and addresses from a remote state.
const (
	hubENI  = "aws_network_interface.nat"
	hubKMS  = `module.partner.aws_vpc_endpoint.this["kms"]`
	hubSMTP = `module.vpce.aws_vpc_endpoint.this["smtp"]`
)

func TestBreaksReferenceInAnotherState(t *testing.T) {
	in := func(address string) []string { return []string{"breaks-reference " + address + " in spoke"} }
	only := func(address string, action tfstate.Action) func(*sample) {
		return func(s *sample) { s.setAction(hubENI, tfstate.NoOp); s.setAction(address, action) }
	}
	// holding gives the spoke nothing but one resource.
	holding := func(resourceType, attributes string) func(*sample) {
		return func(s *sample) { s.states = decodeState(s.t, "spoke", stateOf(resourceType, attributes)) }
	}
	const eni, eniAddress = "eni-7c17dd7b1d0097ab7", "10.70.1.197"
	cases := []testCase{
		{name: "an ENI in a route", want: in("aws_route.out"), says: []string{hubENI + " is replaced, but aws_route.out in spoke still holds " + eni}},
		{name: "a subnet under an ENI", edit: only("aws_subnet.work", tfstate.Delete), want: in("aws_network_interface.worker"), says: []string{"before this plan"}},
		{name: "a target group in an attachment", edit: only("aws_lb_target_group.shared", tfstate.Delete), want: in("aws_lb_target_group_attachment.worker")},
		{name: "a gateway attachment in a route", edit: only("aws_ec2_transit_gateway_vpc_attachment.this", tfstate.DeleteThenCreate),
			want: in("aws_ec2_transit_gateway_route.to_hub")},
		{name: "a service's name in an endpoint", edit: only("aws_vpc_endpoint_service.svc", tfstate.Delete), want: in("aws_vpc_endpoint.hub_service")},
		{name: "an endpoint in a policy and in a CNAME", edit: only(hubKMS, tfstate.Delete), want: in("aws_iam_policy.via_endpoint"),
			says: []string{`aws_iam_policy.via_endpoint and aws_route53_record.by_name["kms"]`}},
		{name: "a load balancer's name, in one zone", want: in("aws_ssm_parameter.x"), edit: func(s *sample) {
			only("aws_lb.svc", tfstate.Delete)(s)
			s.drop("aws_vpc_endpoint_service.svc")
			name := s.change("aws_lb.svc").Before.Refs[slices.IndexFunc(s.change("aws_lb.svc").Before.Refs,
				func(ref tfstate.PlannedRef) bool { return ref.Form == inventory.FormBalancerDNS })].Value
			holding("aws_ssm_parameter", `"insecure_value": "https://us-east-1a.`+name+`/"`)(s)
		}},
		{name: "an ENI's address in a firewall rule", edit: holding("aws_vpc_security_group_egress_rule", `"cidr_ipv4": "`+eniAddress+`/32"`),
			want: in("aws_vpc_security_group_egress_rule.x")},
		{name: "an inline route", edit: holding("aws_route_table", `"id": "rtb-1", "route": [{"network_interface_id": "`+eni+`"}]`), want: in("aws_route_table.x")},
		{name: "a deposed ENI", want: in("aws_route.out"), says: []string{"The deposed object of " + hubENI},
			edit: func(s *sample) {
				s.edit(hubENI, func(c *tfstate.Change) { c.Action, c.Deposed = tfstate.Delete, true })
				s.Prior = nil
			}},

		{name: "nothing changes", edit: only(hubENI, tfstate.NoOp)},
		{name: "it is updated in place", edit: only(hubENI, tfstate.Update)},
		{name: "it is forgotten", edit: only(hubENI, tfstate.Forget)},
		{name: "only the copy of the remote state has it", edit: func(s *sample) {
			s.states.Refs = filter(s.states.Refs, func(ref inventory.Ref) bool { return ref.Address != "aws_route.out" })
		}},
		{name: "the replacement keeps the address", edit: func(s *sample) {
			holding("aws_vpc_security_group_egress_rule", `"cidr_ipv4": "`+eniAddress+`/32"`)(s)
			s.edit(hubENI, func(c *tfstate.Change) { c.After.Addresses = []netip.Addr{addr(eniAddress)} })
		}},
		{name: "a tag", edit: holding("aws_sqs_queue", `"tags": {"Via": "`+eni+`"}`)},
		{name: "an Elastic IP's copy", edit: holding("aws_eip", `"network_interface": "`+eni+`"`)},
		{name: "a default ACL's copy", edit: func(s *sample) {
			only("aws_subnet.work", tfstate.Delete)(s)
			holding("aws_default_network_acl", `"subnet_ids": ["`+s.change("aws_subnet.work").Before.ID+`"]`)(s)
		}},
		{name: "the plan's own state, from before a moved block", edit: func(s *sample) {
			s.edit(hubENI, func(c *tfstate.Change) { c.MovedFrom = "aws_network_interface.x" })
			s.states.ENIs = append(s.states.ENIs, inventory.ENI{Origin: inventory.Origin{State: "spoke", Address: "aws_network_interface.x"}, ID: eni})
		}},
		{name: "a state that the plan imports from is still another", want: in("aws_route.out"), edit: func(s *sample) {
			s.edit(hubENI, func(c *tfstate.Change) { c.Imported = true })
			s.states.ENIs = append(s.states.ENIs, inventory.ENI{Origin: inventory.Origin{State: "spoke", Address: hubENI}, ID: eni})
		}},
	}
	for i, tc := range cases {
		cases[i].plan, cases[i].edit = "hub/replace-eni", func(s *sample) {
			if s.giveSpoke(); tc.edit != nil {
				tc.edit(s)
			}
		}
	}
	run(t, cases)
}

func TestBreaksReferenceInThePlan(t *testing.T) {
	const subnet, group = `aws_subnet.private["b"]`, "aws_lb_target_group.shared"
	const eni = "eni-7c17dd7b1d0097ab7"
	fires := func(address string) []string { return []string{"breaks-reference " + address} }
	// table adds a route table whose inline route leads to the ENI.
	table := func(s *sample, arguments ...string) {
		s.add("aws_route_table", `"id": "rtb-1", "route": [{"network_interface_id": "`+eni+`"}]`, arguments...)
	}
	updated := func(s *sample, address, attribute string) {
		s.edit(address, func(c *tfstate.Change) {
			c.Action, c.After = tfstate.Update, tfstate.Values{Unknown: []string{attribute}}
		})
	}
	// replace replaces what only one resource uses, and updates that one.
	replace := func(s *sample, used string, action tfstate.Action, user, attribute string) {
		s.setAction(hubENI, tfstate.NoOp)
		s.drop(hubENI, hubKMS, "module.vpce.aws_vpc_endpoint.this", "aws_lb.svc", "aws_ec2_transit_gateway_vpc_attachment.this")
		id := s.change(used).Before.ID
		s.edit(used, func(c *tfstate.Change) { c.Action, c.After = action, tfstate.Values{} })
		s.add(user, `"id": "vpce-0000000a", "`+attribute+`": ["`+id+`"]`, attribute)
		s.block(user + ".x").Arguments[attribute] = expr(ref(tfaddr.BlockOf(used)))
		updated(s, user+".x", attribute)
	}
	cases := []testCase{
		{name: "a literal in a route", want: fires("aws_route.x"), says: []string{"by a reference"},
			edit: func(s *sample) { s.add("aws_route", `"network_interface_id": "`+eni+`"`, "network_interface_id") }},
		{name: "a literal that the provider also copies into the id", want: fires("aws_x.x"),
			edit: func(s *sample) { s.add("aws_x", `"id": "`+eni+`", "resource_id": "`+eni+`"`, "resource_id") }},
		{name: "an inline route", edit: func(s *sample) { table(s, "route") }, want: fires("aws_route_table.x")},
		{name: "a dynamic block", edit: func(s *sample) { table(s) }, want: fires("aws_route_table.x")},
		{name: "a subnet is replaced under an endpoint", want: fires(endpointType + ".x"), says: []string{"the apply hangs"},
			edit: func(s *sample) { replace(s, subnet, tfstate.DeleteThenCreate, endpointType, "subnet_ids") }},
		{name: "a subnet is destroyed as a load balancer leaves it", want: fires("aws_lb.x"),
			edit: func(s *sample) { replace(s, subnet, tfstate.Delete, "aws_lb", "subnets") }},
		{name: "a target group is replaced under a listener", want: fires("aws_lb_listener.x"), says: []string{"create_before_destroy = true"},
			edit: func(s *sample) { replace(s, group, tfstate.DeleteThenCreate, "aws_lb_listener", "default_action") }},

		{name: "the route is updated too", edit: func(s *sample) {
			s.add("aws_route", `"network_interface_id": "`+eni+`"`, "network_interface_id")
			updated(s, "aws_route.x", "network_interface_id")
		}},
		{name: "the provider filled the attribute in", edit: func(s *sample) { s.add("aws_route", `"network_interface_id": "`+eni+`"`) }},
		{name: "a route table mirrors an aws_route that is updated", edit: func(s *sample) {
			table(s)
			s.add("aws_route", `"network_interface_id": "`+eni+`"`, "network_interface_id")
			updated(s, "aws_route.x", "network_interface_id")
		}},
		{name: "the whole stack is destroyed", edit: func(s *sample) {
			table(s, "route")
			s.Prior = append(s.Prior, tfstate.PriorInstance{Address: tfaddr.Address{Data: true, Type: eniType, Name: "read"}, Values: s.change(hubENI).Before})
			for i := range s.Changes {
				s.Changes[i].Action, s.Changes[i].After = tfstate.Delete, tfstate.Values{}
			}
		}},
		{name: "an instance is destroyed, and the ENI that it was given stays", edit: func(s *sample) {
			s.setAction(hubENI, tfstate.NoOp)
			table(s, "route")
			s.add("aws_instance", `"id": "i-0000000a", "primary_network_interface_id": "`+eni+`"`)
			s.edit("aws_instance.x", func(c *tfstate.Change) { c.Action, c.After = tfstate.Delete, tfstate.Values{} })
		}},
		{name: "the new subnet comes first", edit: func(s *sample) { replace(s, subnet, tfstate.CreateThenDelete, endpointType, "subnet_ids") }},
		{name: "the new target group comes first", edit: func(s *sample) { replace(s, group, tfstate.CreateThenDelete, "aws_lb_listener", "default_action") }},
	}
	for i := range cases {
		cases[i].plan = "hub/replace-eni"
	}
	run(t, cases)
}

func TestWhatANeedlessReplacementBreaksJoinsItsIncident(t *testing.T) {
	s := load(t, "hub/retag")
	s.giveSpoke()
	report := s.check()
	want := []string{"breaks-reference aws_iam_policy.via_endpoint in spoke", "forced-replacement " + hubKMS}
	if got := verdicts(report); !slices.Equal(got, want) || len(report.Incidents) != 1 || len(report.Incidents[0].Steps) != 2 {
		t.Errorf("verdicts %v in %+v", got, report.Incidents)
	}
}

func TestAnEndpointsZonalNameGoesWithItsZone(t *testing.T) {
	// The plan moves the endpoint from zones a and b to zones a and c.
	cname := func(zone string) func(*sample) {
		return func(s *sample) {
			name := s.change(hubSMTP).Before.ID + "-c3ebd55c" + zone + ".email-smtp.us-east-1.vpce.amazonaws.com"
			s.states = decodeState(s.t, "dns", stateOf("aws_route53_record", `"records": ["`+name+`"]`))
		}
	}
	run(t, []testCase{
		{name: "the zone that it leaves", plan: "hub/move-smtp", edit: cname("-us-east-1b"),
			want: []string{"breaks-reference aws_route53_record.x in dns"}, says: []string{hubSMTP + " leaves us-east-1b"}},
		{name: "a zone that stays", plan: "hub/move-smtp", edit: cname("-us-east-1a")},
		{name: "the regional name", plan: "hub/move-smtp", edit: cname("")},
	})
}

func TestAReferenceThatIsThereIsNotAskedFor(t *testing.T) {
	const subnet = "subnet-0123456789abcdef0"
	holder := func(from ...tfstate.Reference) func(*sample) {
		lb := stays("aws_lb.web", `"subnets": ["`+subnet+`"]`)
		lb.refers = references{"subnets": from}
		return writing(lb, written{address: "aws_subnet.a", actions: `"delete", "create"`, before: `"id": "` + subnet + `"`, after: `"tags": {}`, unknown: `"id": true`})
	}
	want := []string{"breaks-reference aws_lb.web"}
	runWritten(t, []testCase{
		{name: "a reference", edit: holder(ref("aws_subnet.a", "id")), want: want, says: []string{"the whole list is unknown"}, never: []string{"by a reference"}},
		{name: "a literal", edit: holder(), want: want, says: []string{"by a reference"}},
	})
}

func TestALoadBalancerIsReplacedUnderAService(t *testing.T) {
	replacing := func(actions string) func(*sample) {
		return writing(written{address: "aws_lb.web", actions: actions, before: webBalancer, after: `"name": "new"`, unknown: `"id": true, "arn": true`},
			written{address: "aws_vpc_endpoint_service.web", actions: `"update"`, after: `"id": "vpce-svc-1"`, unknown: `"network_load_balancer_arns": true`,
				before: `"id": "vpce-svc-1", "network_load_balancer_arns": ["` + elb + `loadbalancer/app/web/1"]`,
				refers: references{"network_load_balancer_arns": {ref("aws_lb.web", "arn")}}})
	}
	runWritten(t, []testCase{
		{name: "it is deleted first", edit: replacing(`"delete", "create"`), want: []string{"breaks-reference aws_vpc_endpoint_service.web"}, says: []string{"so the apply fails"}},
		{name: "it is created first", edit: replacing(`"create", "delete"`)},
	})
}
