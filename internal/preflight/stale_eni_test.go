package preflight

import (
	"bytes"
	"net/netip"
	"os"
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfaddr"
	"github.com/enidrift/enidrift/internal/tfstate"
)

func TestStaleENI(t *testing.T) {
	stale := []string{"stale-eni " + apiENIs + "[0]"}
	// Each case starts from the move on provider 5, less its targets.
	edit := func(change func(*sample)) func(*sample) {
		return func(s *sample) { s.drop(targets); change(s) }
	}
	subnets := func(s *sample, keep int) {
		s.edit(api, func(c *tfstate.Change) { c.After.Subnets = append(c.After.Subnets, c.Before.Subnets[:keep]...) })
	}
	unknownSubnets := func(s *sample, refs ...tfstate.Reference) {
		s.edit(api, func(c *tfstate.Change) { c.After.Subnets, c.After.Unknown = nil, []string{"subnet_ids"} })
		if refs != nil {
			s.block(api).Arguments["subnet_ids"] = expr(refs...)
		}
	}
	// lookUp follows the advice of an undecided check. The lookup is read while planning.
	lookUp := func(s *sample, subnet int) {
		s.Prior = append(s.Prior, tfstate.PriorInstance{Address: tfaddr.Address{Data: true, Type: eniType, Name: "where"},
			Values: tfstate.Values{ID: s.change(apiENIs).After.ID, Subnet: s.change(api).Before.Subnets[subnet]}})
	}
	cases := []testCase{
		{name: "every subnet goes", edit: func(*sample) {}, want: stale, says: []string{"deletes 2 of its ENIs", "eni-57a64720540173902"}},
		{name: "one subnet goes and every ENI is used", edit: func(s *sample) { subnets(s, 1) }, want: stale, says: []string{"at least one goes"}},
		{name: "one subnet goes and nothing places the ENI in use", want: []string{"gap plan-undecided"},
			says: []string{`add data "aws_network_interface" with id = "eni-57a64720540173902"`}, never: []string{"--state"},
			edit: func(s *sample) { subnets(s, 1); s.drop(apiENIs + "[1]") }},
		{name: "that lookup places the ENI in the subnet that stays", edit: func(s *sample) { subnets(s, 1); s.drop(apiENIs + "[1]"); lookUp(s, 0) }},
		{name: "that lookup places the ENI in the subnet that goes", want: stale, edit: func(s *sample) { subnets(s, 1); s.drop(apiENIs + "[1]"); lookUp(s, 1) }},
		{name: "a state places the ENI in use in a subnet that stays", edit: func(s *sample) {
			subnets(s, 1)
			s.drop(apiENIs + "[1]")
			e, origin := s.change(api).Before, inventory.Origin{State: "own", Address: api}
			s.states.Endpoints = []inventory.Endpoint{{Origin: origin, ID: e.ID}}
			s.states.ENIs = []inventory.ENI{{Origin: origin, ID: s.change(apiENIs).After.ID, Subnet: e.Subnets[0]}}
		}},
		{name: "subnets are only added", edit: func(s *sample) { subnets(s, 2) }},
		{name: "nothing uses the ENIs", edit: func(s *sample) { s.drop(apiENIs) }},
		{name: "the endpoint is replaced", edit: func(s *sample) { s.setAction(api, tfstate.DeleteThenCreate) }, want: stale},
		{name: "everything is destroyed", edit: func(s *sample) {
			s.setAction(api, tfstate.Delete)
			s.edit(apiENIs, func(c *tfstate.Change) { c.Action = tfstate.NoOp })
		}},
		{name: "the endpoint is only forgotten", edit: func(s *sample) { s.setAction(api, tfstate.Forget) }},
		{name: "associations are removed", want: stale, says: []string{"takes a subnet away from " + api}, edit: func(s *sample) {
			s.setAction(api, tfstate.NoOp)
			e := s.change(api).Before
			s.Changes = append(s.Changes, tfstate.Change{Address: tfaddr.Address{Type: associationType, Name: "a"},
				Action: tfstate.Delete, Before: tfstate.Values{Endpoint: e.ID, Subnet: e.Subnets[0]}})
		}},
		{name: "unknown subnets that come from another block", want: stale, edit: func(s *sample) {
			s.Blocks = append(s.Blocks, &block{Address: "aws_subnet.next", Local: "aws_subnet.next", Type: subnetType, Name: "next"})
			unknownSubnets(s, ref("aws_subnet.next"))
		}},
		{name: "unknown subnets that include the present ones", edit: func(s *sample) { unknownSubnets(s, ref("aws_subnet.private")) }},
		{name: "unknown subnets that a variable picks", edit: func(s *sample) { unknownSubnets(s) }, want: []string{"gap plan-undecided"}},
		{name: "a new subnet that a variable picks", want: []string{"gap plan-undecided"}, says: []string{"Apply the change to aws_subnet.private on its own"},
			edit: func(s *sample) { unknownSubnets(s); s.setAction("aws_subnet.private[3]", tfstate.Create) }},
	}
	for i := range cases {
		cases[i].plan, cases[i].edit = "move-subnets-aws5", edit(cases[i].edit)
	}
	run(t, cases)
}

func TestStaleAddress(t *testing.T) {
	hardCoded := func(s *sample) { s.setAction(targets, tfstate.NoOp) }
	run(t, []testCase{
		{name: "hard-coded targets stay behind", plan: "move-subnets-aws6", edit: hardCoded, want: []string{"stale-eni " + targets + "[0]"},
			says: []string{"10.20.0.4 and 10.20.1.4"}},
		{name: "one address is pinned anew", plan: "move-subnets-aws6", want: []string{"stale-eni " + targets + "[1]"},
			says: []string{"changes addresses"}, edit: func(s *sample) {
				hardCoded(s)
				s.edit(api, func(c *tfstate.Change) {
					c.After.Subnets, c.After.SubnetAddresses[0].Address = c.Before.Subnets, addr("10.20.0.10")
				})
			}},
		{name: "a replacement keeps its pinned addresses", plan: "move-subnets-aws6",
			edit: func(s *sample) { hardCoded(s); s.setAction(api, tfstate.DeleteThenCreate) }},
		{name: "the same addresses in another VPC", plan: "move-subnets-aws6", edit: func(s *sample) {
			hardCoded(s)
			s.edit("aws_lb_target_group.api", func(c *tfstate.Change) { c.Before.VPC = "vpc-twin" })
			s.Changes = append(s.Changes, tfstate.Change{Address: tfaddr.Address{Type: "aws_vpc", Name: "twin"},
				Before: tfstate.Values{ID: "vpc-twin", CIDR: netip.MustParsePrefix("10.20.0.0/16")}})
		}},
	})
}

func TestStaleENIInOtherStates(t *testing.T) {
	const group = "arn:aws:elasticloadbalancing:us-east-1:210987654321:targetgroup/edge/0123456789abcdef"
	edge := inventory.Origin{State: "edge.tfstate", Address: "aws_x.edge"}
	broken := []string{"stale-eni aws_x.edge in edge.tfstate"}
	target := func(s *sample, id string) {
		s.states.Targets = append(s.states.Targets, inventory.Target{Origin: edge, Group: group, ID: id})
		s.states.Refs = append(s.states.Refs, inventory.Ref{Origin: &edge, ID: id, Form: inventory.FormAddress})
	}
	holds := func(role inventory.Role, kind inventory.RefKind) func(*sample) {
		return func(s *sample) {
			s.states.Refs = []inventory.Ref{{Origin: &edge, ID: s.change(api).Before.ENIs[0], Form: inventory.FormENI, Role: role, Kind: kind}}
		}
	}
	twin := func(s *sample, state string) {
		target(s, "10.20.0.4")
		s.states.Endpoints = []inventory.Endpoint{{Origin: inventory.Origin{State: state}, ID: "vpce-twin", VPC: "vpc-twin",
			Addresses: []inventory.SubnetAddress{{Address: addr("10.20.0.4")}}}}
	}
	cases := []testCase{
		{name: "a copied address", edit: func(s *sample) { target(s, "10.20.0.4") }, want: broken, says: []string{"aws_x.edge in edge.tfstate"}},
		{name: "another address", edit: func(s *sample) { target(s, "10.20.0.5") }},
		{name: "an ENI ID", edit: holds(inventory.Declared, inventory.Used), want: broken},
		{name: "an ENI ID from a remote state", edit: holds(inventory.Declared, inventory.Imported), want: broken},
		{name: "an unused remote output", edit: holds(inventory.Lookup, inventory.Unused)},
		{name: "a plural lookup", edit: holds(inventory.Lookup, inventory.Listed)},
		{name: "a mirror", edit: holds(inventory.Mirror, inventory.Used)},
		{name: "the plan's own state", edit: func(s *sample) {
			target(s, "10.20.0.4")
			s.states.Endpoints = []inventory.Endpoint{{Origin: inventory.Origin{State: edge.State, Address: api}, ID: s.change(api).Before.ID}}
		}},
		{name: "the state's own endpoint has that address", edit: func(s *sample) { twin(s, edge.State) }},
		{name: "a third state's endpoint has it too", edit: func(s *sample) { twin(s, "third") }, want: []string{"gap plan-undecided"},
			says: []string{"under `networks`"}},
		{name: "networks says that the endpoint is meant", want: broken, edit: func(s *sample) {
			twin(s, "third")
			s.networks = []inventory.Network{{CIDR: netip.MustParsePrefix("10.20.0.0/16"), VPC: s.change(api).Before.VPC}}
		}},
		{name: "another region", edit: func(s *sample) {
			target(s, "10.20.0.4")
			s.states.Targets[0].Group = "arn:aws:elasticloadbalancing:eu-west-1:210987654321:targetgroup/edge/0123456789abcdef"
		}},
	}
	for i, tc := range cases {
		cases[i].plan, cases[i].edit = "move-subnets-aws6", func(s *sample) { s.drop(targets); tc.edit(s) }
	}
	run(t, cases)
}

func TestStaleENINamesEveryHolder(t *testing.T) {
	const rule = "aws_vpc_security_group_egress_rule"
	inPlan := func(arguments ...string) func(*sample) {
		return func(s *sample) { s.add(rule, `"cidr_ipv4": "10.70.2.5/32"`, arguments...) }
	}
	run(t, []testCase{
		{name: "a record and a firewall rule in another state", plan: "hub/move-smtp", edit: (*sample).giveSpoke,
			want: []string{"stale-eni aws_route53_record.smtp in spoke"}, says: []string{"aws_route53_record.smtp and " + rule + ".smtp["}},
		{name: "a security group beside the targets", plan: "modular/move-mail", want: []string{"stale-eni aws_lb_target_group_attachment.mail[1]"},
			says: []string{"aws_security_group.senders is left with an address", "in aws_security_group.senders from local.mail_addresses"}},
		{name: "a firewall rule alone", plan: "hub/move-smtp", edit: inPlan("cidr_ipv4"), want: []string{"stale-eni " + rule + ".x"}},
		{name: "a security group that mirrors a rule which is removed", plan: "hub/move-smtp", edit: func(s *sample) {
			inPlan("cidr_ipv4")(s)
			s.setAction(rule+".x", tfstate.Delete)
			s.add("aws_security_group", `"id": "sg-1", "egress": [{"cidr_blocks": ["10.70.2.5/32"]}]`)
		}},
		{name: "a security group of another VPC with the same range", plan: "hub/move-smtp", edit: func(s *sample) {
			s.add(vpcType, `"id": "vpc-0000000a", "cidr_block": "10.70.0.0/16"`)
			s.add("aws_security_group", `"id": "sg-1", "vpc_id": "vpc-0000000a", "egress": [{"cidr_blocks": ["10.70.2.5/32"]}]`, "egress")
		}},
		{name: "an endpoint that is reached only by name", plan: "hub/move-by-name", edit: (*sample).giveSpoke},
	})
}

func TestARecordedOwnStateIsNotAnother(t *testing.T) {
	content, err := os.ReadFile("../tfstate/testdata/privatelink-aws6.tfstate")
	if err != nil {
		t.Fatal(err)
	}
	state, err := tfstate.Decode(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	run(t, []testCase{{name: "the state that was planned from", plan: "move-subnets-aws6",
		edit: func(s *sample) { s.states = &state.Records }, want: []string{"target-outage " + targets + "[0]"}}})
}
