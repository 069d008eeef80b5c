package preflight

import (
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

func TestWeightsThatTerraformChangesAreNotReverted(t *testing.T) {
	s := load(t, "variations/paths-reverted")
	s.Drift = nil
	for _, f := range s.check().Findings {
		if f.Rule == undoesResource.ID {
			t.Errorf("with no change outside Terraform: %s", f.Message)
		}
	}
}
