package preflight

import (
	"testing"

	"github.com/enidrift/enidrift/internal/tfstate"
)

func TestNullLookup(t *testing.T) {
	const route, lookup = "aws_ec2_transit_gateway_route.spoke", "data.aws_ec2_transit_gateway_route_table.default"
	fires := []string{"null-lookup " + route}
	from := func(refs ...tfstate.Reference) func(*sample) {
		return func(s *sample) { s.block(route).Arguments[routeTableArgument] = expr(refs...) }
	}
	cases := []testCase{
		{name: "a route takes it", want: fires,
			says: []string{"aws_ec2_transit_gateway.hub > " + lookup + " > " + route, "= aws_ec2_transit_gateway.hub.association_default_route_table_id"}},
		{name: "the gateway is not at hand", edit: func(s *sample) { clear(s.block(lookup).Arguments) }, want: fires, says: []string{"required_providers"}},
		{name: "through a local", edit: from(ref("local.table")), want: fires},
		{name: "the null fails the plan", edit: func(s *sample) { s.Errored = true; s.drop(route) }, want: fires, says: []string{"planning fails"}},
		{name: "a local that holds a real table", edit: func(s *sample) {
			from(ref("local.table"))(s)
			s.edit(route, func(c *tfstate.Change) { c.After.RouteTable = "tgw-rtb-0123456789abcdef0" })
		}},
		{name: "the id is unknown", edit: func(s *sample) { s.edit(lookup, func(c *tfstate.Change) { c.After.NullID = false }) }},
		{name: "nothing uses it", edit: from()},
		{name: "another attribute is used", edit: from(ref(lookup, "arn"))},
		{name: "an argument that takes no ID", edit: func(s *sample) { from()(s); s.block(route).Arguments["blackhole"] = expr(ref(lookup)) }},
		{name: "the use is unknown anyway",
			edit: func(s *sample) {
				s.edit(route, func(c *tfstate.Change) { c.After.Unknown = []string{routeTableArgument} })
			}},
	}
	for i := range cases {
		cases[i].plan = "null-lookup-id-tf0.13"
	}
	run(t, cases)
}
