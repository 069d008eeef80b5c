package preflight

import (
	"bytes"
	"net/netip"
	"os"
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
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
	cases := []testCase{
		{name: "every subnet goes", edit: func(*sample) {}, want: stale, says: []string{"deletes 2 of its ENIs", "eni-57a64720540173902"}},
		{name: "one subnet goes and every ENI is used", edit: func(s *sample) { subnets(s, 1) }, want: stale, says: []string{"at least one goes"}},
		{name: "one subnet goes and nothing places the ENI in use", want: []string{"gap plan-undecided"},
			edit: func(s *sample) { subnets(s, 1); s.drop(apiENIs + "[1]") }},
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
			s.Changes = append(s.Changes, tfstate.Change{Address: tfstate.Address{Type: associationType, Name: "a"},
				Action: tfstate.Delete, Before: tfstate.Values{Endpoint: e.ID, Subnet: e.Subnets[0]}})
		}},
		{name: "unknown subnets that come from another block", want: stale, edit: func(s *sample) {
			s.Blocks = append(s.Blocks, &block{Address: "aws_subnet.next", Local: "aws_subnet.next", Type: subnetType, Name: "next"})
			unknownSubnets(s, ref("aws_subnet.next"))
		}},
		{name: "unknown subnets that include the present ones", edit: func(s *sample) { unknownSubnets(s, ref("aws_subnet.private")) }},
		{name: "unknown subnets that a variable picks", edit: func(s *sample) { unknownSubnets(s) }, want: []string{"gap plan-undecided"}},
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
			s.Changes = append(s.Changes, tfstate.Change{Address: tfstate.Address{Type: "aws_vpc", Name: "twin"},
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
	}
	holds := func(kind inventory.RefKind) func(*sample) {
		return func(s *sample) {
			s.states.Refs = []inventory.Ref{{Origin: edge, ID: s.change(api).Before.ENIs[0], Kind: kind}}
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
		{name: "an ENI ID", edit: holds(inventory.Used), want: broken},
		{name: "an ENI ID from a remote state", edit: holds(inventory.Imported), want: broken},
		{name: "an unused remote output", edit: holds(inventory.Unused)},
		{name: "a plural lookup", edit: holds(inventory.Listed)},
		{name: "the plan's own state", edit: func(s *sample) {
			target(s, "10.20.0.4")
			s.states.Endpoints = []inventory.Endpoint{{Origin: inventory.Origin{State: edge.State, Address: api}, ID: s.change(api).Before.ID}}
		}},
		{name: "the state's own endpoint has that address", edit: func(s *sample) { twin(s, edge.State) }},
		{name: "a third state's endpoint has it too", edit: func(s *sample) { twin(s, "third") }, want: []string{"gap plan-undecided"}},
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
