package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfstate"
	"github.com/enidrift/enidrift/reconcile"
)

var breaksReference = rule{reconcile.Rule{
	ID: "plan-breaks-reference", Severity: reconcile.Critical,
	Fires: "The plan destroys or replaces something whose ID, ARN, private address or DNS name is still declared elsewhere: in a given state, or in " +
		"this plan by a resource that keeps the value. Also when Terraform would delete a subnet or a target group before it updates what uses it.",
	Quiet: "The holders are destroyed or updated too; a replacement keeps the address; the resource is only moved, imported or forgotten; " +
		"or the value is a lookup's, or one that the provider only mirrors. An endpoint's ENIs and addresses are left to plan-stale-eni.",
	Fix: "Create the successor first, move every holder over to it, and only then remove the old resource.",
}, checkBreaksReference}

func checkBreaksReference(m *model) []problem {
	var problems []problem
	for _, holders := range m.holdersAtRisk(m.destroyed()) {
		problems = append(problems, m.brokenReference(holders))
	}
	return append(problems, m.blockedDeletions()...)
}

// destroyed returns what goes with the resources that the plan destroys or replaces.
func (m *model) destroyed() atRisk {
	going := filter(m.instances, func(in *instance) bool { return !in.Data && in.action.Deletes() })
	for _, c := range m.plan.Changes {
		if c.Deposed && c.Action == tfstate.Delete {
			going = append(going, &instance{Address: c.Address, block: &block{}, action: c.Action, before: c.Before, deposed: true})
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

// brokenReference reports the holders, all in the plan or all in one state, of what one resource takes with it.
func (m *model) brokenReference(holders []held) problem {
	owner, state := holders[0].owner, holders[0].at.State
	p := problem{root: m.subjectOf(owner), related: m.show(valuesOf(holders)...),
		at:    distinct(convert(holders, func(h held) reconcile.Location { return h.at })),
		title: sentence(describeChange(owner)) + " while it is still referred to", expected: "no reference to what the plan deletes"}
	p.actual = strings.Join(p.related, ", ")
	names := convert(p.at, func(at reconcile.Location) string { return at.Address })
	hold, them := plural(len(names), "holds", "hold"), plural(len(names), "it", "them")
	p.chain = []string{owner.name(), m.nameOf(p.at[0])}

	if holders[0].in == nil {
		p.about = append([]string{"another state"}, p.related...)
		p.cause = fmt.Sprintf("%s, but %s in %s still %s %s.", describeChange(owner), listOf(names), state, hold, listOf(p.related))
		p.impact = "Either AWS refuses to delete it while it is in use, or " + state + " is left pointing at what is gone."
		p.fix = []step{moveHoldersFirst(owner, names, state)}
		return p
	}
	p.cause = fmt.Sprintf("%s, but after the apply %s still %s %s.", describeChange(owner), listOf(names), hold, listOf(p.related))
	p.impact = "Either AWS refuses to delete it while it is in use, or " + listOf(names) + " " + plural(len(names), "is", "are") + " left pointing at what is gone."
	p.fix = []step{edit(nil, "Remove "+listOf(names)+" in the same change, or point "+them+" elsewhere first")}
	if owner.remains() {
		p.fix = []step{edit(nil, "Have "+listOf(names)+" take the value from "+owner.String()+" by a reference, so that Terraform updates "+them+" too",
			"Look for a literal, a variable, a lookup that is read while planning, or an ignore_changes.")}
	}
	return p
}

// blockedDeletions finds what AWS will not delete while a resource that the plan only updates still uses it.
// Without create_before_destroy, Terraform runs the deletion first and the update after it.
func (m *model) blockedDeletions() []problem {
	type use struct{ user, used *instance }
	var uses []use
	for _, kind := range []string{endpointType, balancerType, gatewayAttachmentType, listenerType, listenerRuleType} {
		for _, user := range m.byKind[kind] {
			for _, ref := range user.before.Refs {
				used := m.byID[ref.Value]
				if user.action != tfstate.Update || used == nil || used.Data || !m.deletedFirst(used, user) {
					continue
				}
				// An association that goes takes the ENI with it, before the subnet is deleted.
				if slices.ContainsFunc(m.moves.associations[user.before.ID], func(a *instance) bool { return a.before.Subnet == ref.Value }) {
					continue
				}
				if !slices.ContainsFunc(user.after.Refs, func(kept tfstate.PlannedRef) bool { return kept.Value == ref.Value && m.declares(user, kept) }) {
					uses = append(uses, use{user, used})
				}
			}
		}
	}
	return convert(groupBy(uses, func(u use) *instance { return u.used }), func(same []use) problem {
		return m.blockedDeletion(same[0].used, convert(same, func(u use) *instance { return u.user }))
	})
}

// deletedFirst reports whether Terraform deletes a subnet or a target group before it updates a user of it.
func (m *model) deletedFirst(used, user *instance) bool {
	if used.Type != subnetType && used.kind() != groupType {
		return false
	}
	// A plain destroy does not show its create_before_destroy. Target groups often have one, and subnets hardly ever.
	if used.action != tfstate.DeleteThenCreate && (used.action != tfstate.Delete || used.Type != subnetType) {
		return false
	}
	// Terraform orders only what depends on each other.
	return slices.Contains(user.dependencies, used.block.Address) || m.upstream(user.block).includes[used.block]
}

func (m *model) blockedDeletion(used *instance, users []*instance) problem {
	names := convert(users, (*instance).name)
	p := problem{root: m.subjectOf(used), about: []string{"deleted first"}, at: m.locations(users...), related: m.show(used.before.ID),
		title:    describeChange(used) + " while " + listOf(names) + " still " + plural(len(names), "uses", "use") + " it",
		cause:    describeChange(used) + ", and without create_before_destroy Terraform deletes it before it updates " + listOf(names) + ".",
		expected: "no use of it when it is deleted", actual: "in use by " + listOf(names), chain: []string{used.name(), names[0]}}
	if used.Type == subnetType {
		p.impact = "AWS does not delete a subnet that has an ENI in it, so the apply hangs until that deletion times out."
		p.fix = []step{edit(nil, "Take "+listOf(names)+" out of "+used.name()+" in an apply of its own, and change the subnet in the next one",
			"Leave each at least one other subnet meanwhile.")}
		return p
	}
	p.impact = "AWS does not delete a target group that a listener uses, so the apply fails, and the group's attachments may be gone by then."
	p.fix = []step{edit(used.block.Parent, "Give "+used.Local()+" create_before_destroy, so that the listener moves to the new group first",
		"Two groups cannot share a name, so use name_prefix or change the name.").with(hclOf(used.block, createFirst))}
	return p
}
