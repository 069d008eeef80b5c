package preflight

import (
	"net/netip"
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
		{name: "the group is replaced", edit: func(s *sample) {
			s.setAction("aws_lb_target_group.api", tfstate.DeleteThenCreate)
			s.edit(targets, func(c *tfstate.Change) { c.After.Group, c.After.Refs = "", nil })
		}},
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

func TestEmptyingAGroupInUse(t *testing.T) {
	fires := []string{"target-outage " + targets + "[0]"}
	group := func(s *sample) string { return s.change(targets).Before.Group }
	listener := func(s *sample) {
		s.add(listenerType, `"default_action": [{"type": "forward", "target_group_arn": "`+group(s)+`"}]`)
	}
	weighted := func(weight string) func(*sample) {
		return func(s *sample) {
			s.add(listenerRuleType, `"action": [{"type": "forward", "forward": [{"target_group": [{"arn": "`+group(s)+`", "weight": `+weight+`},
				{"arn": "arn:other", "weight": 50}]}]}]`)
		}
	}
	cases := []testCase{
		{name: "a listener", edit: listener, want: fires, says: []string{"aws_lb_listener.x still forwards to it"}},
		{name: "a rule that sends it a share", edit: weighted("50"), want: fires},
		{name: "a listener in another state", want: fires, says: []string{"aws_lb_listener.x in edge"}, edit: func(s *sample) {
			s.states = decodeState(s.t, "edge", stateOf(listenerType, `"arn": "arn:aws:elasticloadbalancing:us-east-1:123456789012:listener/net/a/1/2",
				"default_action": [{"type": "forward", "target_group_arn": "`+group(s)+`"}]`))
		}},
		{name: "the targets go to another group", want: fires, edit: func(s *sample) {
			listener(s)
			s.edit(targets, func(c *tfstate.Change) { c.Action, c.After.Group = tfstate.DeleteThenCreate, "arn:other" })
		}},

		{name: "a weight of 0", edit: weighted("0")},
		{name: "the listener goes too", edit: func(s *sample) { listener(s); s.setAction(listenerType+".x", tfstate.Delete) }},
		{name: "the listener moves to another group", edit: func(s *sample) {
			listener(s)
			s.edit(listenerType+".x", func(c *tfstate.Change) { c.Action, c.After.Forwards = tfstate.Update, []string{"arn:other"} })
		}},
		{name: "one target stays", edit: func(s *sample) { listener(s); s.setAction(targets+"[1]", tfstate.NoOp) }},
		{name: "the targets are only forgotten", edit: func(s *sample) { listener(s); s.setAction(targets, tfstate.Forget) }},
		{name: "an ECS service takes over", edit: func(s *sample) {
			listener(s)
			s.add("aws_ecs_service", `"load_balancer": [{"target_group_arn": "`+group(s)+`"}]`)
		}},
		{name: "the targets were dead already", edit: func(s *sample) { listener(s); s.dead = []netip.Addr{addr("10.20.0.4"), addr("10.20.1.4")} }},
	}
	for i, tc := range cases {
		cases[i].plan, cases[i].edit = "move-subnets-aws6", func(s *sample) {
			s.drop(api, apiENIs)
			s.edit(targets, func(c *tfstate.Change) { c.Action, c.After = tfstate.Delete, tfstate.Values{} })
			tc.edit(s)
		}
	}
	run(t, cases)
}

func TestAReplacedGroupKeepsItsTargetsUntilTheSwitch(t *testing.T) {
	replacing := func(attachment string) func(*sample) {
		return writing(
			written{address: "aws_lb_target_group.web", actions: `"create", "delete"`, before: webGroup, after: `"port": 81`, unknown: `"id": true, "arn": true`},
			written{address: "aws_lb_target_group_attachment.web", actions: attachment, before: `"target_group_arn": "` + elb + `targetgroup/web/1", "target_id": "10.0.1.9"`,
				after: `"target_id": "10.0.1.9"`, unknown: `"target_group_arn": true`},
			written{address: "aws_lb_listener.web", actions: `"update"`, before: webListener, after: `"port": 80`, unknown: `"default_action": true`})
	}
	runWritten(t, []testCase{
		{name: "its attachment is destroyed first", edit: replacing(`"delete", "create"`), want: []string{"target-outage aws_lb_target_group_attachment.web"},
			says: []string{"depends_on = [aws_lb_target_group_attachment.web]"}},
		{name: "its attachment is created first", edit: replacing(`"create", "delete"`)},
	})
}
