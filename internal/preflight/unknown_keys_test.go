package preflight

import (
	"testing"

	"github.com/enidrift/enidrift/internal/tfstate"
)

func TestUnknownKeys(t *testing.T) {
	const failed = "for-each-over-enis"
	fires := []string{"unknown-keys " + apiENIs}
	over := func(refs ...tfstate.Reference) func(*sample) {
		return func(s *sample) { s.block(apiENIs).Over = expr(refs...) }
	}
	// keyed turns the lookup of the move on provider 5 into one that repeats over the ENI set.
	keyed := func(s *sample) {
		s.drop(targets)
		s.block(apiENIs).Repeat, s.block(apiENIs).Over = "for_each", expr(ref(api, eniSet))
		s.edit(apiENIs, func(c *tfstate.Change) { c.Address.Key = `["` + c.After.ID + `"]` })
	}
	steady := func(s *sample) { keyed(s); s.setAction(api, tfstate.NoOp) }
	run(t, []testCase{
		{name: "at creation", plan: failed, want: fires, says: []string{api + " is yet to be created", "for_each   = local.api_addresses"}},
		{name: "through a local", plan: failed, edit: over(ref("local.enis")), want: fires, says: []string{api + " > local.enis > " + apiENIs}},
		{name: "through a computed index", plan: failed, edit: over(ref(api)), want: fires},
		{name: "over another attribute", plan: failed, edit: over(ref(api, "dns_entry")), want: []string{"gap plan-errored"}},
		{name: "a local that nothing ties to ENIs", plan: failed, want: []string{"gap plan-errored"},
			edit: func(s *sample) { over(ref("local.zones"))(s); delete(s.block(apiENIs).Arguments, "id") }},
		{name: "left out by -target", plan: failed, edit: func(s *sample) { s.Errored = false }, want: []string{fires[0] + " (info)"}},
		{name: "expanded over the old set", plan: "move-subnets-aws5", edit: keyed,
			want: []string{"stale-eni " + apiENIs + `["eni-57a64720540173902"]`, fires[0]}},
		{name: "the endpoint does not change", plan: "move-subnets-aws5", edit: steady, want: []string{fires[0] + " (info)"}},
		{name: "a repair", plan: "move-subnets-aws5", edit: func(s *sample) {
			steady(s)
			moved := s.change(api)
			moved.Before.ENIs = []string{"eni-0"}
			s.Drift = []tfstate.Change{moved}
		}},
		{name: "fixed keys with ENIs as values", plan: "move-subnets-aws5", edit: func(s *sample) {
			steady(s)
			s.edit(apiENIs, func(c *tfstate.Change) { c.Address.Key = `["` + c.After.ID[4:8] + `"]` })
		}},
	})
}
