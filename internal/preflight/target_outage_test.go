package preflight

import (
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfstate"
)

func TestTargetOutage(t *testing.T) {
	outage := []string{"target-outage " + targets + "[0]"}
	// hardCode leaves only two attachments, whose addresses are edited.
	hardCode := func(s *sample, addresses ...string) {
		s.drop(api, apiENIs)
		s.block(targets).Arguments["target_id"] = expr()
		s.edit(targets, func(c *tfstate.Change) { c.After.Target, addresses = addresses[0], addresses[1:] })
	}
	cases := []testCase{
		{name: "targets follow the ENIs", want: outage, says: []string{"loses 2 of its 2 targets", `to   = ` + targets + `["eni2"]`}},
		{name: "addresses that stay are pinned as they are", want: outage, says: []string{`"10.20.0.4"`, `"10.20.1.4"`},
			edit: func(s *sample) { s.edit(api, func(c *tfstate.Change) { c.After.Subnets = c.Before.Subnets }) }},
		{name: "hard-coded addresses are edited", want: outage, says: []string{"create_before_destroy = true"},
			edit: func(s *sample) { hardCode(s, "10.20.2.4", "10.20.3.4") }},
		{name: "the aws_alb names", want: []string{"target-outage aws_alb_target_group_attachment.api[0]"},
			edit: func(s *sample) { s.Plan = load(s.t, "move-subnets-aws6", "aws_lb_", "aws_alb_").Plan }},
		{name: "create_before_destroy with new addresses", edit: func(s *sample) { s.setAction(targets, tfstate.CreateThenDelete) }},
		{name: "create_before_destroy with the same addresses", want: outage, says: []string{"no targets until the next apply"},
			edit: func(s *sample) { hardCode(s, "10.20.0.4", "10.20.1.4"); s.setAction(targets, tfstate.CreateThenDelete) }},
		{name: "create_before_destroy with another port", edit: func(s *sample) {
			hardCode(s, "10.20.0.4", "10.20.1.4")
			s.edit(targets, func(c *tfstate.Change) { c.Action, c.After.Port = tfstate.CreateThenDelete, 8443 })
		}},
		{name: "one target stays", edit: func(s *sample) { hardCode(s, "10.20.2.4", "10.20.0.4"); s.setAction(targets+"[1]", tfstate.NoOp) }},
		{name: "another state has a target in the group", edit: func(s *sample) {
			s.states.Targets = []inventory.Target{{Origin: inventory.Origin{State: "other"}, Group: s.change(targets).Before.Group, ID: "10.20.9.9"}}
		}},
		{name: "the plan's own state is given", want: outage, edit: func(s *sample) {
			c := s.change(targets)
			s.states.Targets = []inventory.Target{{Origin: inventory.Origin{State: "own", Address: c.Address.String()}, Group: c.Before.Group, ID: c.Before.Target}}
		}},
		{name: "nothing replaces the targets", edit: func(s *sample) { s.setAction(targets, tfstate.Delete) }},
		{name: "the group is replaced", edit: func(s *sample) { s.setAction("aws_lb_target_group.api", tfstate.DeleteThenCreate) }},
		{name: "the targets go to another group", edit: func(s *sample) { s.edit(targets, func(c *tfstate.Change) { c.After.Group = "arn:other" }) }},
		{name: "a function as the target", edit: func(s *sample) { s.edit(targets, func(c *tfstate.Change) { c.Before.Target = "arn:aws:lambda" }) }},
		{name: "a repair after dead targets were deregistered", edit: func(s *sample) {
			hardCode(s, "10.20.0.4", "10.20.2.4")
			s.Drift = []tfstate.Change{{Action: tfstate.Delete, Before: s.change(targets + "[0]").Before}}
			s.edit(targets+"[0]", func(c *tfstate.Change) { c.Action, c.Before = tfstate.Create, tfstate.Values{} })
			s.Prior = nil
		}},
		{name: "a repair while the dead targets are still registered", edit: func(s *sample) {
			movedEarlier(s)
			s.edit(targets+"[0]", func(c *tfstate.Change) { c.After.Target = "10.20.2.4" })
			s.edit(targets+"[1]", func(c *tfstate.Change) { c.After.Target = "10.20.3.4" })
		}},
	}
	for i := range cases {
		cases[i].plan = "move-subnets-aws6"
	}
	run(t, cases)
}
