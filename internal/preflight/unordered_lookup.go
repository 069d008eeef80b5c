package preflight

import (
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfstate"
	"github.com/enidrift/enidrift/reconcile"
)

var unorderedLookup = rule{reconcile.Rule{
	ID: "plan-unordered-lookup", Severity: reconcile.Warning,
	Fires: "A subnet lookup asks, by CIDR or by tag, for a subnet that this plan creates, with no dependency on it. " +
		"An errored plan omits the failed lookup: there, its arguments or for_each reach a variable that holds the new subnet's CIDR.",
	Quiet: "A reference or depends_on orders the lookup after the subnet, or a local may; the subnet exists; or the lookup asks in another VPC.",
	Fix:   "Use the subnet resource itself, or make the lookup depend on it.",
}, checkUnorderedLookup}

var subnetLookups = []string{subnetType, "aws_subnets", "aws_subnet_ids"}

func checkUnorderedLookup(m *model) []problem {
	created := filter(m.byKind[subnetType], func(in *instance) bool { return !in.Data && in.action.Creates() })
	if len(created) == 0 {
		return nil
	}
	var problems []problem
	for _, b := range m.plan.Blocks {
		if !b.Data || !slices.Contains(subnetLookups, b.Type) {
			continue
		}
		for _, module := range m.instancesOfModule(b.Parent) {
			near := filter(created, func(in *instance) bool { return in.Module.Beside(module) })
			for _, subnets := range byResource(near) {
				if p, ok := m.unordered(b, module, subnets); ok {
					problems = append(problems, p)
				}
			}
		}
	}
	return problems
}

// unordered judges one lookup against the new instances of one subnet block.
func (m *model) unordered(b *block, module modulePath, subnets []*instance) (problem, bool) {
	before, locals := m.upstream(b)
	// A subnet that is made from the lookup's answer is not what the lookup is for.
	if inputs, _ := m.upstream(subnets[0].block); slices.Contains(before, subnets[0].block) || slices.Contains(inputs, b) {
		return problem{}, false
	}
	var asking, asked []*instance
	for _, lookup := range m.beside(b, module) {
		if found := filter(subnets, func(subnet *instance) bool { return m.asksFor(lookup, subnet) }); len(found) > 0 {
			asking, asked = append(asking, lookup), inventory.AppendNew(asked, found...)
		}
	}
	address := addressIn(module, b)
	switch {
	// An errored plan can keep the answers of an earlier run, so an early read there proves nothing.
	case len(asking) > 0 && asking[0].action != tfstate.Read && !m.plan.Errored:
		p := m.lookupProblem(b, module, asked, "it was read while planning, before that")
		p.at, p.impact = m.locations(asking...), "What uses "+address+" is applied with an answer that lacks the new subnet."
		return p, true
	case len(asking) > 0 && asking[0].action == tfstate.Read && !m.mayHide(locals, subnets[0].block):
		p := m.lookupProblem(b, module, asked, "nothing orders the lookup after the creation")
		p.at, p.impact = m.locations(asking...), "The two race in the apply, and if the lookup wins it finds no such subnet."
		return p, true
	case len(asking) == 0 && m.plan.Errored:
		if asked = filter(subnets, func(subnet *instance) bool { return m.failedOn(b, module, subnet) }); len(asked) > 0 {
			p := m.lookupProblem(b, module, asked, "nothing orders the lookup after the creation, so it is read while planning")
			p.impact, p.failsPlan = "Planning fails: no matching EC2 Subnet found.", true
			return p, true
		}
	}
	return problem{}, false
}

// mayHide reports whether one of some locals could hold the subnet, and so order what uses it.
func (m *model) mayHide(locals []local, subnet *block) bool {
	// The subnet cannot be behind a local that it depends on itself, nor behind any if nothing uses it.
	_, own := m.upstream(subnet)
	if len(m.plan.Relevant) > 0 && !m.relevant(subnet) {
		return false
	}
	return slices.ContainsFunc(locals, func(l local) bool {
		return l.reaches(subnet) && !slices.Contains(own, l) && !m.givesOnlyVPC(l)
	})
}

// givesOnlyVPC reports whether a local is the vpc_id of some block, which no one takes from a subnet that is yet to be made.
func (m *model) givesOnlyVPC(l local) bool {
	return slices.ContainsFunc(m.contents[l.module], func(b *block) bool {
		refs := b.Arguments["vpc_id"].References
		return len(refs) == 1 && refs[0].To == tfstate.ToLocal && refs[0].Name == l.name && len(refs[0].Path) == 0
	})
}

// question returns a lookup's arguments as filters. Once a singular lookup is
// read, its answer overwrites them, so only those that its block sets count.
func question(lookup *instance) []inventory.Filter {
	v := lookup.after
	filters := slices.Clone(v.Filters)
	add := func(argument, name, value string) {
		if _, set := lookup.block.Arguments[argument]; set && value != "" {
			filters = append(filters, inventory.Filter{Name: name, Values: []string{value}})
		}
	}
	if v.CIDR.IsValid() {
		add("cidr_block", "cidr-block", v.CIDR.String())
	}
	add("vpc_id", "vpc-id", v.VPC)
	add("availability_zone", "availability-zone", v.Zone)
	for key, value := range v.Tags {
		add("tags", "tag:"+key, value)
	}
	return filters
}

// asksFor reports whether a lookup's question singles out a new subnet by its CIDR or a tag.
func (m *model) asksFor(lookup, subnet *instance) bool {
	if _, byID := lookup.block.Arguments["id"]; byID {
		return false
	}
	specific, vpcKnown := false, false
	for _, f := range question(lookup) {
		var have string
		switch key, isTag := strings.CutPrefix(f.Name, "tag:"); {
		case len(f.Values) == 0 && f.Name == "vpc-id", f.Name == "state":
			continue
		case isTag:
			have, specific = subnet.after.Tags[key], true
		case slices.Contains([]string{"cidr-block", "cidr", "cidrBlock"}, f.Name):
			have, specific = subnet.after.CIDR.String(), true
		case f.Name == "vpc-id":
			have, vpcKnown = subnet.after.VPC, true
		case f.Name == "availability-zone" || f.Name == "availabilityZone":
			have = subnet.after.Zone
		default:
			return false
		}
		if have == "" || !slices.ContainsFunc(f.Values, func(pattern string) bool { return matches(pattern, have) }) {
			return false
		}
	}
	// A singular lookup that was read has found a subnet, which is wrong only if the plan replaces that one.
	if lookup.action != tfstate.Read && lookup.Type == subnetType && lookup.after.ID != subnet.before.ID {
		return false
	}
	return specific && (vpcKnown || m.mayShareVPC(lookup.block, subnet.block))
}

// matches applies an EC2 filter value, in which * and ? also stand for a slash.
func matches(pattern, value string) bool {
	flat := strings.NewReplacer("/", "\x00", "[", `\[`)
	ok, _ := path.Match(flat.Replace(pattern), strings.ReplaceAll(value, "/", "\x00"))
	return ok
}

// mayShareVPC compares VPCs by reference, for when their IDs are not known.
func (m *model) mayShareVPC(lookup, subnet *block) bool {
	theirs := filter(m.arguments(lookup, "vpc_id", "filter").sources, func(s source) bool { return s.block.Type == "aws_vpc" })
	ours := filter(m.arguments(subnet, "vpc_id").sources, func(s source) bool { return s.block.Type == "aws_vpc" })
	return len(theirs) == 0 || len(ours) == 0 || slices.ContainsFunc(theirs, func(a source) bool {
		return slices.ContainsFunc(ours, func(b source) bool { return a.block == b.block && (a.key == b.key || a.key == "" || b.key == "") })
	})
}

// failedOn reports whether a lookup that an errored plan lacks would have asked for a new subnet.
func (m *model) failedOn(b *block, module modulePath, subnet *instance) bool {
	found := m.beside(b, module)
	// A plural lookup that matches nothing does not fail, and a deferred one has not run.
	if b.Type == "aws_subnets" || m.expanded(b, module) || len(found) == 0 && m.repetition(b).off || !m.mayShareVPC(b, subnet.block) {
		return false
	}
	if slices.ContainsFunc(found, func(in *instance) bool { return in.after.CIDR == subnet.after.CIDR }) {
		return false
	}
	t := m.arguments(b, "cidr_block", "filter")
	// A single lookup with an answer on record may have picked another entry of the same list.
	if b.Repeat == "" && len(found) > 0 {
		return slices.Equal(t.cidrs, []netip.Prefix{subnet.after.CIDR})
	}
	if slices.Contains(append(t.cidrs, m.repetition(b).cidrs...), subnet.after.CIDR) {
		return true
	}
	if slices.ContainsFunc(m.arguments(subnet.block, "cidr_block").locals, func(l local) bool { return slices.Contains(t.locals, l) }) {
		return true
	}
	// Behind a local of its own, it has so far found just the subnets that the new one joins.
	var siblings, answers []netip.Prefix
	for _, in := range m.beside(subnet.block, module) {
		if in.action == tfstate.NoOp || in.action == tfstate.Update {
			siblings = append(siblings, in.before.CIDR)
		}
	}
	for _, in := range found {
		answers = append(answers, in.after.CIDR)
	}
	return len(t.locals) > 0 && len(answers) > 0 &&
		len(inventory.Without(answers, siblings))+len(inventory.Without(siblings, answers)) == 0
}

func (m *model) lookupProblem(b *block, module modulePath, subnets []*instance, why string) problem {
	address, subnet := addressIn(module, b), subnets[0].Resource()
	var names []string
	for _, in := range subnets {
		names = append(names, in.String())
	}
	return problem{root: subject{id: subnet}, about: []string{address}, at: m.location(address),
		title:    address + " can run before " + subnet + " exists",
		cause:    "This plan creates " + prose(names) + ", " + address + " asks for " + plural(len(names), "it", "them") + ", and " + why + ".",
		expected: "a dependency on " + subnet, actual: "none",
		chain: []string{subnet, address}, fix: []step{orderAfter(b, subnets[0].block)}}
}

// orderAfter writes the depends_on in the innermost module that holds both blocks.
func orderAfter(lookup, subnet *block) step {
	for later := lookup; later != nil; later = later.Parent {
		for earlier := subnet; earlier != nil; earlier = earlier.Parent {
			if later.Parent != earlier.Parent {
				continue
			}
			var list []string
			for _, ref := range later.DependsOn {
				list = append(list, ref.Name+ref.Key)
			}
			summary, note := "Order the lookup after the subnets", "Better still, drop it and take the IDs from "+earlier.Local+"."
			if later.IsModule() {
				summary, note = "Order the module after the subnets", "That defers all its lookups, so better still, pass it the IDs from "+earlier.Local+"."
			}
			return edit(later.Parent, summary, note).with(hclOf(later, "depends_on = ["+strings.Join(append(list, earlier.Local), ", ")+"]"))
		}
	}
	return edit(lookup.Parent, "Make "+lookup.Local+" depend on "+subnet.Address)
}
