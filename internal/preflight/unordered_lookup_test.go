package preflight

import (
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfstate"
)

func TestUnorderedLookup(t *testing.T) {
	const race, failed, lookup, subnets = "subnet-lookup-race", "subnet-lookup-errored", "data.aws_subnet.by_cidr", "aws_subnet.app"
	races, fails := []string{"unordered-lookup " + lookup + `["10.30.1.0/24"]`}, []string{"unordered-lookup " + lookup}
	gap := []string{"gap plan-errored"}
	ordered := func(s *sample) { s.block(lookup).DependsOn = []tfstate.Reference{ref(subnets)} }
	over := func(address, name string) func(*sample) {
		return func(s *sample) { s.block(address).Over = expr(ref(name)) }
	}
	byName := func(pattern string) func(*sample) {
		return func(s *sample) {
			delete(s.block(lookup).Arguments, "cidr_block")
			s.edit(subnets, func(c *tfstate.Change) { c.After.Tags = map[string]string{"Name": "prod/app[a]"} })
			s.edit(lookup, func(c *tfstate.Change) {
				c.After.Filters = []inventory.Filter{{Name: "tag:Name", Values: []string{pattern}}}
			})
		}
	}
	run(t, []testCase{
		{name: "a race", plan: race, want: races, says: []string{subnets + " > " + lookup, "depends_on = [aws_subnet.app]"}},
		{name: "by a tag with a wildcard", plan: race, edit: byName("*app[?]"), want: races},
		{name: "by another tag", plan: race, edit: byName("*db*")},
		{name: "ordered by depends_on", plan: race, edit: ordered},
		{name: "ordered by for_each", plan: race, edit: over(lookup, subnets)},
		{name: "the subnets exist", plan: race, edit: func(s *sample) { s.edit(subnets, func(c *tfstate.Change) { c.Action = tfstate.Update }) }},
		{name: "a local that cannot hold the subnets, which nothing uses", plan: race, edit: over(lookup, "local.cidrs"), want: races},
		{name: "a local that may hold them", plan: race,
			edit: func(s *sample) { over(lookup, "local.cidrs")(s); s.Relevant = append(s.Relevant, ref(subnets)) }},
		{name: "the subnets are made from the lookup", plan: race, edit: over(subnets, lookup)},
		{name: "known to be in another VPC", plan: race,
			edit: func(s *sample) { s.edit(lookup, func(c *tfstate.Change) { c.After.VPC = "vpc-other" }) }},

		{name: "a failed read", plan: failed, want: fails, says: []string{`aws_subnet.app["10.30.3.0/24"]`, "Planning fails"}},
		{name: "a failed read through a shared local", plan: failed, want: fails,
			edit: func(s *sample) { over(lookup, "local.cidrs")(s); over(subnets, "local.cidrs")(s); s.drop(lookup) }},
		{name: "a failed read through a local of its own", plan: failed, edit: over(lookup, "local.wanted"), want: fails},
		{name: "another failure, with the lookup ordered", plan: failed, edit: ordered, want: gap},
		{name: "another failure, with a lookup of another entry", plan: failed, want: gap, edit: func(s *sample) {
			b := s.block(lookup)
			b.Repeat, b.Arguments["cidr_block"] = "", s.block(subnets).Over
		}},
		{name: "another failure, with other CIDRs", plan: failed, edit: func(s *sample) { delete(s.Variables, "cidrs") }, want: gap},
		{name: "another failure, with the lookup turned off", plan: failed, want: gap,
			edit: func(s *sample) { s.drop(lookup); s.Variables["look_up"] = tfstate.Literals{Off: true} }},
	})
}
