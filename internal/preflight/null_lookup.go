package preflight

import (
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

var nullLookup = rule{results.Rule{
	ID: "plan-null-lookup", Severity: results.Warning,
	Fires: "A deferred lookup's id plans as null, not unknown, and a resource uses it.",
	Quiet: "The id is unknown, nothing uses it, or what uses the lookup is itself unknown until the apply.",
	Fix:   "Take the ID from the resource that owns it, or upgrade the provider.",
}, checkNullLookup}

const routeTableArgument = "transit_gateway_route_table_id"

func checkNullLookup(m *model) []problem {
	var problems []problem
	lookups := filter(m.instances, func(in *instance) bool { return in.action == tfstate.Read && in.after.NullID })
	if len(lookups) == 0 {
		return nil
	}
	// A route table can also arrive through a local, from the local's module or one below it.
	throughLocal := map[*block][]*block{}
	for _, b := range m.plan.Blocks {
		for _, l := range m.arguments(b, routeTableArgument).locals {
			throughLocal[l.module] = append(throughLocal[l.module], b)
		}
	}
	for _, same := range byResource(lookups) {
		users := slices.Concat(m.usersOf(same[0].block), throughLocal[nil])
		for call := same[0].block.Parent; call != nil; call = call.Parent {
			users = append(users, throughLocal[call]...)
		}
		for _, b := range distinct(users) {
			if b.IsModule() {
				continue
			}
			for _, argument := range argumentNames(b) {
				if p, ok := m.usesNullID(b, argument, same[0]); ok {
					problems = append(problems, p)
				}
			}
		}
	}
	return problems
}

func (m *model) usesNullID(b *block, argument string, lookup *instance) (problem, bool) {
	t := m.arguments(b, argument)
	// Where the plan does not say which attribute is taken, the argument's name has to.
	_, echoes := lookup.block.Arguments[argument]
	takesID := !echoes && (strings.HasSuffix(argument, "_id") || strings.HasSuffix(argument, "_ids"))
	direct := slices.ContainsFunc(t.sources, func(s source) bool {
		return s.block == lookup.block && !s.loose && (s.attribute == "id" || s.attribute == "" && takesID)
	})
	// Behind a local, a route table that is no route table's ID gives the link away.
	through := ""
	if !direct && argument == routeTableArgument && lookup.Type == "aws_ec2_transit_gateway_route_table" {
		if i := slices.IndexFunc(t.locals, func(l local) bool { return l.reaches(lookup.block) }); i >= 0 {
			through = t.locals[i].String()
		}
	}
	if !direct && through == "" {
		return problem{}, false
	}
	// Every other result of a deferred lookup is unknown, so an argument that is known was made from the null.
	users := filter(m.visible(b, lookup.Module).all, func(in *instance) bool {
		return in.planned && in.remains() && !in.after.IsUnknown(argument) && (direct || !strings.HasPrefix(in.after.RouteTable, "tgw-rtb-"))
	})
	failed := m.plan.Errored && b.Repeat == "" && !b.Data && !m.expanded(b, lookup.Module)
	if len(users) == 0 && !failed {
		return problem{}, false
	}

	address, name := m.addressNear(b, lookup.Module), lookup.Resource()
	p := problem{root: subject{id: name}, about: []string{address, argument}, at: m.locations(users...),
		title:    "The id of " + name + " is planned as null",
		cause:    name + " is not read until the apply, but its id is planned as null rather than unknown, and the " + argument + " of " + address + " is made from it" + probablyThrough(through) + ".",
		impact:   "If the real id gives another value, the apply fails: Provider produced inconsistent final plan.",
		expected: "an id that is unknown until the apply", actual: "null",
		chain: nonEmpty(name, through, address), fix: []step{m.avoidNullID(b, argument, lookup)}}
	if origin := m.pendingSource(m.prerequisites(lookup.block), lookup.Module); origin != nil {
		p.cause, p.chain = describeChange(origin)+", so "+p.cause, append([]string{origin.name()}, p.chain...)
	}
	if failed {
		p.at, p.impact, p.failsPlan = m.location(address), "If the argument is required, Terraform takes the null as a missing value, and planning fails.", true
	}
	return p, true
}

func (m *model) avoidNullID(b *block, argument string, lookup *instance) step {
	if lookup.Type == "aws_ec2_transit_gateway_route_table" {
		attribute := "association_default_route_table_id"
		for _, f := range lookup.after.Filters {
			if f.Name == "default-propagation-route-table" {
				attribute = "propagation_default_route_table_id"
			}
		}
		for _, s := range m.prerequisites(lookup.block).sources {
			if s.block.Type == "aws_ec2_transit_gateway" && s.block.Parent == b.Parent {
				return edit(b.Parent, "Take the default route table from the "+attribute+" of "+s.block.Local+", and drop "+lookup.Local()).with(
					hclOf(b, argument+" = "+s.block.Local+s.key+"."+attribute))
			}
		}
	}
	if !strings.HasPrefix(lookup.Type, "aws_") {
		return edit(b.Parent, "Take the "+argument+" of "+b.Local+" from the resource that "+lookup.Local()+" finds, or upgrade its provider")
	}
	return edit(nil, "Upgrade to an AWS provider that plans the id as unknown").with(
		nest("terraform", nest("required_providers", `aws = { source = "hashicorp/aws", version = ">= 5.38" }`)))
}
