package preflight

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

var unorderedLookup = rule{results.Rule{
	ID: "plan-unordered-lookup", Severity: results.Warning,
	Fires: "A subnet lookup asks, by CIDR or by tag, for a subnet that this plan creates, with no dependency on it. " +
		"An errored plan omits the failed lookup: there, its arguments or for_each reach a variable that holds the new subnet's CIDR.",
	Quiet: "A reference or depends_on orders the lookup after the subnet, or a local may; the subnet exists; or the lookup asks in another VPC.",
	Fix:   "Take the IDs from the subnet resource, and pass them in if the lookup is in a module.",
}, checkUnorderedLookup}

var subnetLookups = []string{subnetType, "aws_subnets", "aws_subnet_ids"}

// newSubnets finds the blocks that create subnets, by what could tie a lookup to them.
type newSubnets struct {
	all []*block
	// byVPC is keyed by a VPC's ID and by the address of its block. Under "" are those that refer to no VPC.
	byVPC map[string][]*block
	// feedChanges holds the blocks that some change of the plan uses, by any route.
	feedChanges map[string]bool
}

func createsSubnet(in *instance) bool { return !in.Data && in.action.Creates() }

func (m *model) findNewSubnets() newSubnets {
	n := newSubnets{byVPC: map[string][]*block{}, feedChanges: setOf(convert(m.plan.Relevant, func(ref tfstate.Reference) string { return ref.Name }))}
	for _, same := range groupBy(filter(m.byKind[subnetType], createsSubnet), func(in *instance) *block { return in.block }) {
		b := same[0].block
		n.all = append(n.all, b)
		keys := convert(m.vpcSources(b), func(s source) string { return s.block.Address })
		if len(keys) == 0 {
			keys = []string{""}
		}
		for _, key := range distinct(append(keys, nonEmpty(convert(same, func(in *instance) string { return in.after.VPC })...)...)) {
			n.byVPC[key] = append(n.byVPC[key], b)
		}
	}
	return n
}

// subnetsNear returns the blocks whose new subnets may lie in a VPC in which a lookup asks.
func (m *model) subnetsNear(lookup *block, n newSubnets) []*block {
	keys := convert(m.vpcSources(lookup), func(s source) string { return s.block.Address })
	if len(keys) == 0 {
		return n.all
	}
	for _, in := range m.visible(lookup, nil).all {
		for _, f := range question(in) {
			if f.Name == "vpc-id" {
				keys = append(keys, f.Values...)
			}
		}
	}
	return distinct(slices.Concat(convert(distinct(append(keys, "")), func(key string) []*block { return n.byVPC[key] })...))
}

func checkUnorderedLookup(m *model) []problem {
	n := m.findNewSubnets()
	var problems []problem
	for _, b := range m.plan.Blocks {
		if len(n.all) == 0 || !b.Data || !slices.Contains(subnetLookups, b.Type) {
			continue
		}
		for _, subnet := range m.subnetsNear(b, n) {
			// A subnet that is made from the lookup's answer is not what the lookup is for.
			if m.upstream(b).includes[subnet] || m.upstream(subnet).includes[b] {
				continue
			}
			mayBeOrdered := (len(n.feedChanges) == 0 || n.feedChanges[subnet.Address]) && m.mayHide(m.upstream(b).locals, subnet)
			for _, module := range m.instancesOfModule(b.Parent) {
				if created := m.visible(subnet, module).where(search{name: "created"}, createsSubnet); !created.empty() {
					problems = append(problems, m.unordered(b, module, created, mayBeOrdered)...)
				}
			}
		}
	}
	return problems
}

// unordered judges one lookup against the new instances of a subnet block that it does not visibly depend on.
func (m *model) unordered(b *block, module modulePath, created *selection, mayBeOrdered bool) []problem {
	type match struct{ lookup, subnet *instance }
	var found []match
	for _, lookup := range m.visible(b, module).all {
		for _, subnet := range m.askedFor(lookup, created) {
			found = append(found, match{lookup, subnet})
		}
	}
	var problems []problem
	for _, same := range groupBy(found, func(f match) string { return f.subnet.Resource() }) {
		asking := distinct(convert(same, func(f match) *instance { return f.lookup }))
		asked := distinct(convert(same, func(f match) *instance { return f.subnet }))
		var p problem
		switch deferred := asking[0].action == tfstate.Read; {
		// An errored plan can keep the answers of an earlier run, so an early read there proves nothing.
		case !deferred && !m.plan.Errored:
			p = m.lookupProblem(b, module, asked, "it was read while planning, before that")
			p.impact = "What uses " + addressIn(module, b) + " is applied with an answer that lacks the new subnet."
		case deferred && !mayBeOrdered:
			p = m.lookupProblem(b, module, asked, "nothing orders the lookup after the creation")
			p.impact = "The two race in the apply, and if the lookup wins it finds no such subnet."
		default:
			continue
		}
		p.at = m.locations(asking...)
		problems = append(problems, p)
	}
	if len(found) > 0 || !m.plan.Errored {
		return problems
	}
	for _, asked := range byResource(m.failedOn(b, module, created)) {
		p := m.lookupProblem(b, module, asked, "nothing orders the lookup after the creation, so it is read while planning")
		p.impact, p.failsPlan = "Planning fails if no other subnet matches: no matching EC2 Subnet found.", true
		problems = append(problems, p)
	}
	return problems
}

// mayHide reports whether one of some locals could hold the subnet, and so order what uses it.
func (m *model) mayHide(locals []local, subnet *block) bool {
	// The subnet cannot be behind a local that it depends on itself.
	return slices.ContainsFunc(locals, func(l local) bool {
		return l.reaches(subnet) && !slices.Contains(m.upstream(subnet).locals, l) && !m.givesOnlyVPC(l)
	})
}

// givesOnlyVPC reports whether a local is the vpc_id of some block, which no one takes from a subnet that is yet to be made.
func (m *model) givesOnlyVPC(l local) bool {
	return remember(&m.vpcLocals, l.module, func() map[string]bool {
		names := map[string]bool{}
		for _, b := range m.contents[l.module] {
			if refs := b.Arguments["vpc_id"].References; len(refs) == 1 && refs[0].To == tfstate.ToLocal && len(refs[0].Path) == 0 {
				names[refs[0].Name] = true
			}
		}
		return names
	})[l.name]
}

// failedOn returns the new subnets that a lookup, which an errored plan lacks, would have asked for.
func (m *model) failedOn(b *block, module modulePath, created *selection) []*instance {
	found, subnet := m.visible(b, module), created.first().block
	// A plural lookup that matches nothing does not fail, and a deferred one has not run.
	if b.Type == "aws_subnets" || m.expanded(b, module) || found.empty() && m.repetition(b).off || !m.mayShareVPC(b, subnet) {
		return nil
	}
	cidrOf := func(in *instance) netip.Prefix { return in.after.CIDR }
	answers, t := setOf(convert(found.all, cidrOf)), m.arguments(b, "cidr_block", "filter")
	missing := filter(created.all, func(in *instance) bool { return !answers[in.after.CIDR] })
	// A single lookup with an answer on record may have picked another entry of the same list.
	if b.Repeat == "" && !found.empty() {
		return filter(missing, func(in *instance) bool { return slices.Equal(t.cidrs, []netip.Prefix{in.after.CIDR}) })
	}
	if slices.ContainsFunc(m.arguments(subnet, "cidr_block").locals, func(l local) bool { return slices.Contains(t.locals, l) }) {
		return missing
	}
	// Behind a local of its own, it has so far found just the subnets that the new ones join.
	if len(t.locals) > 0 && !found.empty() {
		siblings := filter(m.visible(subnet, module).all, func(in *instance) bool { return in.action == tfstate.NoOp || in.action == tfstate.Update })
		if maps.Equal(answers, setOf(convert(siblings, cidrOf))) {
			return missing
		}
	}
	wanted := setOf(slices.Concat(t.cidrs, m.repetition(b).cidrs))
	return filter(missing, func(in *instance) bool { return wanted[in.after.CIDR] })
}

func (m *model) lookupProblem(b *block, module modulePath, subnets []*instance, why string) problem {
	address, subnet, names := addressIn(module, b), subnets[0].Resource(), convert(subnets, (*instance).name)
	p := problem{root: subject{id: subnet}, about: []string{address}, at: m.location(address),
		title:    address + " can run before " + subnet + " exists",
		cause:    "This plan creates " + listOf(names) + ", " + address + " asks for " + plural(len(names), "it", "them") + ", and " + why + ".",
		expected: "a dependency on " + subnet, actual: "none",
		chain: []string{subnet, address}, fix: []step{m.passSubnetIDs(b, subnets[0].block)}}

	// A deferred lookup fails a count or for_each, and replaces what exists already and takes an ID from it.
	if b.Parent == nil && !m.mayGiveKeys(b) {
		list := convert(b.DependsOn, func(ref tfstate.Reference) string { return ref.Name + ref.Key })
		p.fix = append(p.fix, edit(nil, "If the lookup has to stay, order it after the subnets instead",
			"Any pending change to them then defers it, which can replace a resource that uses its result.").
			with(hclOf(b, "depends_on = ["+strings.Join(append(list, outermost(subnets[0].block).Local), ", ")+"]")))
	}
	return p
}

// mayGiveKeys reports whether a count or for_each is made from a lookup, or could be through a local.
func (m *model) mayGiveKeys(lookup *block) bool {
	if m.keySources == nil {
		m.keySources = map[*block]bool{}
		for _, b := range m.plan.Blocks {
			over := m.repetition(b)
			for _, s := range over.sources {
				m.keySources[s.block] = true
			}
			for _, l := range over.locals {
				m.keySources[l.module] = true
			}
		}
	}
	return m.keySources[lookup] || m.keySources[lookup.Parent]
}

// passSubnetIDs describes how to do without a subnet lookup. It has no code, since
// plan JSON does not show what the configuration does with the lookup's result.
func (m *model) passSubnetIDs(lookup, subnet *block) step {
	keys := ""
	if m.mayGiveKeys(lookup) {
		keys = "Where a for_each uses them, give it a map under the subnets' own keys, since a new subnet's ID is unknown until the apply. " +
			"Keep its existing instances with moved blocks."
	}
	for call := lookup.Parent; call != nil && !(local{module: call}).reaches(subnet); call = call.Parent {
		for from := subnet; from != nil; from = from.Parent {
			if from.Parent == call.Parent {
				return edit(call.Parent, "Pass the subnet IDs from "+from.Local+" to "+call.Local+" as an input, and use them in place of "+lookup.Local,
					keys, "Do not order the module with depends_on: that defers every lookup in it whenever a subnet has a pending change.")
			}
		}
	}
	return edit(lookup.Parent, "Take the subnet IDs from "+subnet.Address+", and drop "+lookup.Local, keys)
}
