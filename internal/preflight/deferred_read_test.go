package preflight

import (
	"testing"

	"github.com/enidrift/enidrift/internal/tfstate"
)

func TestDeferredRead(t *testing.T) {
	const lookup, members = "module.pool.data.external.addresses", "module.pool.aws_network_interface.member"
	fires, gap := []string{"deferred-read " + members}, []string{"gap plan-errored"}
	throughLocal := func(s *sample) { s.block(members).Over = expr(ref("local.addresses")) }
	unmarked := func(s *sample) {
		s.Plan = load(s.t, "module-depends-on-errored", "1.15.5", "1.5.7", `"errored"`, `"a"`, `"complete"`, `"b"`).Plan
	}
	cases := []testCase{
		{name: "depends_on on the module", want: fires, says: []string{"aws_vpc.main has a pending change and module.pool has depends_on = [aws_vpc.main]",
			"aws_vpc.main > module.pool > " + lookup + " > " + members, "depends_on = []"}},
		{name: "depends_on on what depends on the change", want: fires, says: []string{"aws_vpc.main has a pending change"},
			edit: func(s *sample) { s.block("module.pool").DependsOn = []tfstate.Reference{ref("aws_subnet.app")} }},
		{name: "no cause in sight", edit: func(s *sample) { s.block("module.pool").DependsOn = nil }, want: fires, says: []string{"from an input"}},
		{name: "through a local, by the state's dependencies", edit: throughLocal, want: fires},
		{name: "through a local, by elimination", edit: func(s *sample) { throughLocal(s); s.drop(members) }, want: fires},
		{name: "an incomplete plan", edit: func(s *sample) { s.Errored = false }, want: fires},
		{name: "Terraform 1.5, which does not mark the failure", edit: unmarked, want: fires, says: []string{"Invalid for_each argument"}},
		{name: "Terraform 1.5, where a variable may turn the block off", edit: func(s *sample) { unmarked(s); s.drop(members) }},
		{name: "elimination leaves two blocks", want: gap, edit: func(s *sample) {
			throughLocal(s)
			s.drop(members)
			twin := *s.block(members)
			twin.Address += "_twin"
			s.Blocks = append(s.Blocks, &twin)
		}},
		{name: "a complete plan", edit: func(s *sample) { s.Errored, s.Incomplete = false, false }},
		{name: "the lookup was read", edit: func(s *sample) { s.drop(lookup) }, want: gap},
		{name: "only an argument of the lookup is used", want: gap,
			edit: func(s *sample) { s.block(members).Over = expr(ref("data.external.addresses", "program")) }},
		{name: "the block comes after another failure", edit: func(s *sample) { s.drop("aws_subnet.app") }, want: gap},
		{name: "the block is turned off", want: gap, edit: func(s *sample) { s.drop(members); s.Variables["size"] = tfstate.Literals{Off: true} }},
	}
	for i := range cases {
		cases[i].plan = "module-depends-on-errored"
	}
	run(t, cases)
}
