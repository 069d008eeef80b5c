package preflight

import (
	"net/netip"
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfaddr"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// movedEarlier turns the plan that moves an endpoint into a later one, whose refresh finds it at 10.20.2.4 and 10.20.3.4.
func movedEarlier(s *sample) {
	s.drop(apiENIs)
	s.edit(api, func(c *tfstate.Change) {
		now := c.Before
		now.Subnets, now.ENIs = c.After.Subnets, []string{"eni-2", "eni-3"}
		now.SubnetAddresses = []inventory.SubnetAddress{{Subnet: now.Subnets[0], Address: addr("10.20.2.4")}, {Subnet: now.Subnets[1], Address: addr("10.20.3.4")}}
		s.Drift = []tfstate.Change{{Address: c.Address, Action: tfstate.Update, Before: c.Before, After: now}}
		c.Action, c.Before, c.After = tfstate.NoOp, now, now
	})
}

func TestDeadTarget(t *testing.T) {
	fires := []string{"dead-target " + targets + "[0]"}
	dead := []netip.Addr{addr("10.20.0.4"), addr("10.20.1.4")}
	// Each case starts after the dead targets were deregistered, with their addresses still in a variable.
	start := func(s *sample) {
		movedEarlier(s)
		s.block(targets).Arguments["target_id"] = expr(tfstate.Reference{To: tfstate.ToVariable, Name: "addresses"})
		s.edit(targets, func(c *tfstate.Change) { c.Action, c.Before, c.After = tfstate.Create, tfstate.Values{}, c.Before })
		s.Prior = nil
	}
	keep := func(s *sample) {
		s.edit(targets, func(c *tfstate.Change) { c.Action, c.Before = tfstate.NoOp, c.After })
	}
	// elsewhere leaves the plan with nothing but the group and its targets, and returns the endpoint's record as the move's apply left it.
	elsewhere := func(s *sample) inventory.Endpoint {
		c := s.Drift[0]
		s.drop(api, "aws_subnet.private", "aws_vpc.main")
		s.Drift = nil
		return inventory.Endpoint{Origin: inventory.Origin{State: "hub", Address: api}, ID: c.After.ID, VPC: c.After.VPC,
			Subnets: c.After.Subnets, ENIs: c.After.ENIs, Addresses: c.Before.SubnetAddresses}
	}
	stranger := func(s *sample, action tfstate.Action) {
		eni := tfstate.Values{ID: "eni-9", VPC: s.change(api).Before.VPC, Addresses: dead}
		c := tfstate.Change{Address: tfaddr.Address{Type: eniType, Name: "other"}, Action: action, Before: eni, After: eni}
		if action == tfstate.Create {
			c.Before = tfstate.Values{}
		}
		s.Changes = append(s.Changes, c)
	}
	cases := []testCase{
		{name: "the refresh shows the move", edit: func(*sample) {}, want: fires,
			says: []string{"no longer has 10.20.0.4 and 10.20.1.4", "now has 10.20.2.4 and 10.20.3.4", "var.addresses"}},
		{name: "the refresh shows the endpoint gone", want: fires, says: []string{"is gone"},
			edit: func(s *sample) { s.drop(api); s.Drift[0].Action, s.Drift[0].After = tfstate.Delete, tfstate.Values{} }},
		{name: "without a refresh, the old addresses lie in subnets that it has left", want: fires, edit: func(s *sample) {
			s.edit(api, func(c *tfstate.Change) {
				c.Before.SubnetAddresses = s.Drift[0].Before.SubnetAddresses
				c.After = c.Before
			})
			s.Drift = nil
		}},
		{name: "a given state looked up an ENI that the endpoint no longer has", want: fires, edit: func(s *sample) {
			was := s.Drift[0].Before
			for i, a := range was.SubnetAddresses {
				s.states.ENIs = append(s.states.ENIs, inventory.ENI{Origin: inventory.Origin{State: "edge", Data: true},
					ID: was.ENIs[i], Endpoint: was.ID, VPC: was.VPC, Subnet: a.Subnet, Primary: a.Address})
			}
			s.Drift = nil
		}},
		{name: "the endpoint's own state shows the move", want: fires, says: []string{api + " in hub"},
			edit: func(s *sample) { s.states.Endpoints = []inventory.Endpoint{elsewhere(s)} }},
		{name: "the plan only keeps the targets", edit: keep, want: []string{fires[0] + " (info)"}},
		{name: "the caller names the addresses", edit: func(s *sample) { elsewhere(s); s.dead = dead }, want: fires, says: []string{"--dead-address names"}},
		{name: "the caller names them, and the plan keeps them", edit: func(s *sample) { elsewhere(s); keep(s); s.dead = dead }, want: fires},
		{name: "the caller names them, and a stranger has them", edit: func(s *sample) { stranger(s, tfstate.NoOp); s.dead = dead }, want: fires},

		{name: "nothing shows the move", edit: func(s *sample) { elsewhere(s) }},
		{name: "the variable holds the new addresses", edit: func(s *sample) {
			s.edit(targets, func(c *tfstate.Change) { c.After.Target = "10.20.2.4" })
			s.dead = dead
		}},
		{name: "the targets are removed", edit: func(s *sample) { keep(s); s.setAction(targets, tfstate.Delete); s.dead = dead }},
		{name: "another ENI has the addresses now", edit: func(s *sample) { stranger(s, tfstate.NoOp) }},
		{name: "the plan pins the addresses again", edit: func(s *sample) { stranger(s, tfstate.Create); s.dead = dead }},
		{name: "the caller names an address that the endpoint has", edit: func(s *sample) {
			s.edit(targets, func(c *tfstate.Change) { c.After.Target = "10.20.2.4" })
			s.dead = []netip.Addr{addr("10.20.2.4")}
		}},
		{name: "an association still gives the endpoint those subnets", edit: func(s *sample) {
			e := elsewhere(s)
			s.states.Endpoints = []inventory.Endpoint{e}
			for _, a := range e.Addresses {
				s.states.SubnetAssociations = append(s.states.SubnetAssociations, inventory.SubnetAssociation{Endpoint: e.ID, Subnet: a.Subnet})
			}
		}},
		{name: "the same addresses in the group's own VPC", edit: func(s *sample) {
			s.edit("aws_lb_target_group.api", func(c *tfstate.Change) { c.Before.VPC = "vpc-twin" })
			s.Changes = append(s.Changes, tfstate.Change{Address: tfaddr.Address{Type: vpcType, Name: "twin"},
				Before: tfstate.Values{ID: "vpc-twin", CIDR: netip.MustParsePrefix("10.20.0.0/16")}})
		}},
	}
	for i, tc := range cases {
		cases[i].plan, cases[i].edit = "move-subnets-aws6", func(s *sample) { start(s); tc.edit(s) }
	}
	run(t, cases)
}
