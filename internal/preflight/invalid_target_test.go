package preflight

import (
	"testing"

	"github.com/enidrift/enidrift/internal/tfstate"
)

func TestInvalidTarget(t *testing.T) {
	const wrong, right = "eni-id-as-target", "first-apply"
	fires := []string{"invalid-target " + targets + "[0]"}
	from := func(refs ...tfstate.Reference) func(*sample) {
		return func(s *sample) { s.block(targets).Arguments["target_id"] = expr(refs...) }
	}
	known := func(target string) func(*sample) {
		return func(s *sample) { s.edit(targets, func(c *tfstate.Change) { c.After.Target = target }) }
	}
	run(t, []testCase{
		{name: "from the endpoint", plan: wrong, want: fires, says: []string{api + " > " + targets, "subnet_configuration"}},
		{name: "from a lookup's id", plan: right, edit: from(ref(apiENIs, "id")), want: fires},
		{name: "through a local", plan: wrong, edit: from(ref("local.enis")), want: fires, says: []string{"through local.enis"}},
		{name: "a known ENI ID", plan: right, edit: known("eni-0123456789abcdef0"), want: fires},
		{name: "a known address", plan: wrong, edit: known("10.20.0.4")},
		{name: "an address through a local", plan: right, edit: from(ref("local.addresses"))},
		{name: "the ID as an index into a lookup", plan: right, edit: from(ref(apiENIs), ref(api, eniSet))},
		{name: "the ID as an index into a local", plan: wrong, edit: from(ref("local.addresses"), ref(api, eniSet))},
		{name: "an attachment that is removed", plan: wrong, edit: func(s *sample) { s.setAction(targets, tfstate.Delete) }},
	})
}
