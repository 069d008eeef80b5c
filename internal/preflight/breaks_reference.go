package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

var breaksReference = rule{results.Rule{
	ID: "plan-breaks-reference", Severity: results.Critical,
	Fires: "The plan destroys or replaces something whose ID, ARN, private address or DNS name is still declared elsewhere: in a given state, or in " +
		"this plan by a resource that keeps the value. Also when Terraform would delete a subnet, a target group or an " +
		"endpoint service's load balancer before it updates what uses it.",
	Quiet: "The holders are destroyed or updated too; a replacement keeps the address; the resource is only moved, imported or forgotten; " +
		"or the value is a lookup's, or one that the provider only mirrors. An endpoint's ENIs and addresses are left to plan-stale-eni.",
	Fix: "Create the successor first, move every holder over to it, and only then remove the old resource.",
}, checkBreaksReference}

func checkBreaksReference(m *model) []problem {
	var problems []problem
	for _, holders := range m.holdersAtRisk(m.destroyed()) {
		if holders = filter(holders, func(h held) bool { return !h.lookup }); len(holders) > 0 {
			problems = append(problems, m.brokenReference(holders, describeChange(holders[0].owner)))
		}
	}
	return slices.Concat(problems, m.lostZonalNames(), m.blockedDeletions())
}

// destroyed returns what goes with the resources that the plan destroys or replaces.
func (m *model) destroyed() atRisk {
	going := filter(m.instances, func(in *instance) bool { return !in.Data && in.action.Deletes() })
	for i := range m.plan.Changes {
		if c := &m.plan.Changes[i]; c.Deposed && c.Action == tfstate.Delete {
			going = append(going, &instance{Address: c.Address, block: &block{}, action: c.Action, before: &c.Before, after: &c.After, deposed: true})
		}
	}
	risk := newAtRisk()
	if len(going) == 0 {
		return risk
	}
	// An instance calls its ENI and that ENI's address its own, even where another resource manages the ENI.
	stays := map[string]bool{}
	for _, in := range m.instances {
		for _, ref := range in.before.Refs {
			stays[ref.Value] = stays[ref.Value] || ref.Role == inventory.Own && !in.action.Deletes()
		}
	}
	claimed := setOf(convert(m.claims(), func(claims []claim) located { return claims[0].place }))
	for _, in := range going {
		for _, ref := range in.before.Refs {
			// An endpoint's ENIs are left to plan-stale-eni.
			otherENI := ref.Form == inventory.FormENI && (in.Type == endpointType || takesENI(in))
			if ref.Role == inventory.Own && !otherENI && !stays[ref.Value] && !in.after.Holds(ref.Value) {
				risk.values[keyOf(ref.Form, ref.Value)] = in
			}
		}
		if in.Type == endpointType || takesENI(in) {
			continue
		}
		for _, place := range m.addressesBefore(in) {
			if !claimed[place] && !slices.Contains(in.after.Addresses, place.addr) {
				risk.addAddress(place, in)
			}
		}
	}
	return risk
}

// eniArguments are those with which an instance is given an ENI that outlasts it.
var eniArguments = []string{"network_interface", "primary_network_interface"}

func takesENI(in *instance) bool {
	return slices.ContainsFunc(eniArguments, func(name string) bool { _, set := in.block.Arguments[name]; return set }) ||
		slices.ContainsFunc(in.before.Refs, func(ref tfstate.PlannedRef) bool { return ref.Attribute == eniArguments[0] })
}

// brokenReference reports the holders, all in the plan or all in one state, of what one resource loses. Change says why, as a clause.
func (m *model) brokenReference(holders []held, change string) problem {
	owner, state := holders[0].owner, holders[0].at.State
	p := problem{root: m.subjectOf(owner), related: m.show(valuesOf(holders)...),
		at:    distinct(convert(holders, func(h held) results.Location { return h.at })),
		title: sentence(change) + ", but is still referred to", expected: "no reference to what the plan deletes"}
	p.actual = strings.Join(p.related, ", ")
	names := convert(p.at, func(at results.Location) string { return at.Address })
	hold, them := plural(len(names), "holds", "hold"), plural(len(names), "it", "them")
	p.chain = []string{owner.name(), m.nameOf(p.at[0])}

	if holders[0].in == nil {
		p.about = append([]string{"another state"}, p.related...)
		p.cause = fmt.Sprintf("%s, but %s in %s still %s %s.", change, listOf(names), state, hold, listOf(p.related))
		p.impact = "Either AWS refuses to delete it while it is in use, or " + state + " is left pointing at what is gone."
		p.fix = []step{moveHoldersFirst(owner, names, state)}
		return p
	}
	p.cause = fmt.Sprintf("%s, but after the apply %s still %s %s.", change, listOf(names), hold, listOf(p.related))
	p.impact = "Either AWS refuses to delete it while it is in use, or " + listOf(names) + " " + plural(len(names), "is", "are") + " left pointing at what is gone."
	p.fix = []step{edit(nil, "Remove "+listOf(names)+" in the same change, or point "+them+" elsewhere first")}
	switch {
	case !owner.remains():
	case all(holders, func(h held) bool { return m.refersTo(h.in, owner) }):
		p.cause += " The reference is there, so probably the whole list is unknown, as the result of distinct or compact is, and the provider plans the old values in its place."
		p.order = edit(nil, "Create the successor of "+owner.String()+" in an apply of its own, move "+listOf(names)+" in the next, and only then remove the old one")
		p.fix = []step{edit(holders[0].in.block.Parent, "Build the list without distinct, compact or a filter, so that its length is known while planning",
			"If it is built that way already, look for an ignore_changes.")}
	default:
		p.fix = []step{edit(nil, "Have "+listOf(names)+" take the value from "+owner.String()+" by a reference, so that Terraform updates "+them+" too",
			"Look for a literal, a variable, a lookup that is read while planning, or an ignore_changes.")}
	}
	return p
}

// refersTo reports whether an argument that holds one of a resource's old values is taken from that resource.
func (m *model) refersTo(user, used *instance) bool {
	return slices.ContainsFunc(user.after.Refs, func(ref tfstate.PlannedRef) bool {
		if !slices.ContainsFunc(used.before.Refs, func(own tfstate.PlannedRef) bool { return own.Role == inventory.Own && own.Value == ref.Value }) {
			return false
		}
		t := m.arguments(user.block, ref.Attribute)
		return slices.Contains(t.takes(used.kind()), used.block) || len(t.locals) > 0 && slices.Contains(user.dependencies, used.block.Address)
	})
}

// lostZonalNames finds holders of an endpoint's DNS name for a zone that it leaves. Its other names outlast a move.
func (m *model) lostZonalNames() []problem {
	risk, left := newAtRisk(), map[*instance][]string{}
	for _, e := range m.byKind[endpointType] {
		if e.Data || e.action.Deletes() || e.after.IsUnknown("subnet_ids") {
			continue
		}
		gone := inventory.Without(e.before.Subnets, e.after.Subnets)
		if remaining := convert(e.after.Subnets, m.zoneOf); len(gone) > 0 && !slices.Contains(remaining, "") {
			risk.values[e.before.ID], left[e] = e, inventory.Without(nonEmpty(convert(gone, m.zoneOf)...), remaining)
		}
	}
	var problems []problem
	for _, holders := range m.holdersAtRisk(risk) {
		e := holders[0].owner
		holders = filter(holders, func(h held) bool {
			label, _, _ := strings.Cut(h.value, ".")
			return slices.ContainsFunc(left[e], func(zone string) bool { return strings.HasSuffix(label, "-"+zone) })
		})
		if len(holders) > 0 {
			p := m.brokenReference(holders, e.String()+" leaves "+listOf(m.show(left[e]...)))
			p.impact = "An endpoint has a zonal DNS name only where it has an ENI, so that name stops resolving."
			p.fix = []step{edit(nil, "Point "+listOf(convert(p.at, m.nameOf))+" at the endpoint's regional name, or at a zone that stays, before this plan")}
			problems = append(problems, p)
		}
	}
	return problems
}

// zoneOf returns a subnet's zone, or "" if neither the plan nor a given state has it.
func (m *model) zoneOf(subnet string) string {
	if in := m.byID[subnet]; in != nil {
		return in.before.Zone
	}
	if recorded := m.given.subnets[subnet]; recorded != nil {
		return recorded.Zone.String()
	}
	return ""
}
