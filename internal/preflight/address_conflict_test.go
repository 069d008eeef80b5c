package preflight

import (
	"net/netip"
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfaddr"
	"github.com/enidrift/enidrift/internal/tfstate"
)

func TestAddressConflict(t *testing.T) {
	const nat, smtp, free, taken = "aws_network_interface.nat", `module.vpce.aws_vpc_endpoint.this["smtp"]`, "10.70.2.99", "10.70.2.5"
	fires := []string{"address-conflict " + nat}
	// The plan moves an ENI to another subnet, and each case pins an address there.
	pin := func(s *sample, address string) {
		s.edit(nat, func(c *tfstate.Change) { c.After.Addresses = []netip.Addr{addr(address)} })
	}
	inState := func(s *sample, origin inventory.Origin, id, vpc string) {
		pin(s, free)
		s.states.ENIs = []inventory.ENI{{Origin: origin, ID: id, Subnet: s.change(nat).After.Subnet, VPC: vpc, Primary: addr(free)}}
	}
	other := inventory.Origin{State: "other", Address: "aws_network_interface.theirs"}
	samePin := func(action tfstate.Action) func(*sample) {
		return func(s *sample) { s.edit(nat, func(c *tfstate.Change) { c.Action, c.After = action, c.Before }) }
	}
	cases := []testCase{
		{name: "an endpoint has it", edit: func(s *sample) { pin(s, taken) }, want: fires, says: []string{taken + ", which " + smtp}},
		{name: "an ENI in another state has it", edit: func(s *sample) { inState(s, other, "eni-1", "") }, want: fires,
			says: []string{"aws_network_interface.theirs in other"}},
		{name: "its own predecessor has it", edit: samePin(tfstate.CreateThenDelete), want: fires, says: []string{"create_before_destroy"}},

		{name: "a free address", edit: func(s *sample) { pin(s, free) }},
		{name: "its predecessor is destroyed first", edit: samePin(tfstate.DeleteThenCreate)},
		{name: "the endpoint is destroyed", edit: func(s *sample) { pin(s, taken); s.setAction(smtp, tfstate.Delete) }},
		{name: "the endpoint leaves that subnet", edit: func(s *sample) {
			pin(s, taken)
			left := s.change(nat).After.Subnet
			s.edit(smtp, func(c *tfstate.Change) {
				c.Action, c.After.Subnets = tfstate.Update, inventory.Without(c.After.Subnets, []string{left})
			})
		}},
		{name: "another VPC has it", edit: func(s *sample) { inState(s, other, "eni-1", "vpc-twin") }},
		{name: "another state only looks it up", edit: func(s *sample) { inState(s, inventory.Origin{State: "other", Data: true}, "eni-1", "") }},
		{name: "a state records the same ENI under another name", edit: func(s *sample) { inState(s, other, s.change(nat).Before.ID, "") }},
		{name: "two records of one address, and nothing new", edit: func(s *sample) { s.setAction(nat, tfstate.NoOp); pin(s, taken) }},
	}
	for i := range cases {
		cases[i].plan = "hub/replace-eni"
	}
	run(t, cases)
}

func TestAddressConflictInAFirstApply(t *testing.T) {
	// twins adds an ENI that pins the endpoint's address, in one of the plan's new subnets.
	twins := func(s *sample) {
		s.edit(api, func(c *tfstate.Change) {
			c.After.SubnetAddresses = []inventory.SubnetAddress{{Address: addr("10.20.0.10")}}
		})
		s.Blocks = append(s.Blocks, &block{Address: "aws_network_interface.twin", Local: "aws_network_interface.twin", Type: eniType, Name: "twin",
			Arguments: map[string]tfstate.Expression{"subnet_id": expr(ref("aws_subnet.private"))}})
		s.Changes = append(s.Changes, tfstate.Change{Address: tfaddr.Address{Type: eniType, Name: "twin"}, Action: tfstate.Create,
			After: tfstate.Values{Addresses: []netip.Addr{addr("10.20.0.10")}}})
	}
	run(t, []testCase{
		{name: "the references lead to one VPC", plan: "first-apply", edit: twins, want: []string{"address-conflict " + api}},
		{name: "a local hides the subnet", plan: "first-apply", edit: func(s *sample) {
			twins(s)
			s.block("aws_network_interface.twin").Arguments["subnet_id"] = expr(ref("local.subnet"))
		}},
	})
}
