package preflight

import (
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/tfstate"
)

func TestUndoesResource(t *testing.T) {
	const (
		zone        = `"id": "Z1", "zone_id": "Z1", "name": "corp", "vpc": [{"vpc_id": "vpc-1"}`
		association = `"zone_id": "Z1", "vpc_id": "vpc-2"`
	)
	emptied := becomes("aws_security_group.web", webSG, `"id": "sg-1", "vpc_id": "vpc-1", "ingress": []`)
	undone := []string{"undoes-resource aws_security_group.web"}
	runWritten(t, []testCase{
		{name: "a rule", edit: writing(emptied, stays(ingress+"web", webRule)), want: undone, says: []string{"inbound rule for TCP port 80 from 10.0.0.0/8 that " + ingress + "web"}},
		{name: "a rule of another state", want: undone, says: []string{ingress + "x in spoke"}, edit: func(s *sample) {
			writing(emptied)(s)
			s.states = decodeState(s.t, "spoke", stateOf("aws_vpc_security_group_ingress_rule", webRule))
		}},
		{name: "a sensitive rule", want: undone, never: []string{"80"}, edit: func(s *sample) {
			writing(emptied, stays(ingress+"web", webRule))(s)
			s.edit(ingress+"web", func(c *tfstate.Change) { c.Marked = true })
		}},
		{name: "a zone's association", want: []string{"undoes-resource aws_route53_zone.corp"},
			edit: writing(becomes("aws_route53_zone.corp", zone+`, {"vpc_id": "vpc-2"}]`, zone+"]"), stays("aws_route53_zone_association.spoke", association))},

		{name: "nothing else declares it", edit: writing(emptied)},
		{name: "the rule goes too", edit: writing(emptied, goes(ingress+"web", webRule))},
		{name: "the rule takes over from the list", edit: writing(emptied, comes(ingress+"web", webRule, nil))},
		{name: "the new list is unknown", edit: writing(stays(ingress+"web", webRule),
			written{address: "aws_security_group.web", actions: `"update"`, before: webSG, after: `"id": "sg-1"`, unknown: `"ingress": true`})},
	})
}

func TestRevertedWeights(t *testing.T) {
	green := strings.Replace(webListener, "targetgroup/web", "targetgroup/green", 1)
	back := writing(becomes("aws_lb_listener.web", green, webListener))
	runWritten(t, []testCase{
		{name: "a deployment moved the traffic", want: []string{"undoes-resource aws_lb_listener.web"}, says: []string{"ignore_changes = [default_action]"}, edit: func(s *sample) {
			back(s)
			c := s.Changes[0]
			c.Before, c.After = c.After, c.Before
			s.Drift = []tfstate.Change{c}
		}},
		{name: "Terraform moves it", edit: back},
	})
}
