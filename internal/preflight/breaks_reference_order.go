package preflight

import (
	"slices"

	"github.com/enidrift/enidrift/internal/tfstate"
)

// blockedDeletions finds what AWS will not delete while a resource that the plan only updates still uses it.
// Without create_before_destroy, Terraform runs the deletion first and the update after it.
func (m *model) blockedDeletions() []problem {
	type use struct{ user, used *instance }
	var uses []use
	for _, kind := range []string{endpointType, balancerType, gatewayAttachmentType, listenerType, listenerRuleType, serviceType} {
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
	return convert(groupBy(distinct(uses), func(u use) *instance { return u.used }), func(same []use) problem {
		return m.blockedDeletion(same[0].used, convert(same, func(u use) *instance { return u.user }))
	})
}

// deletedFirst reports whether Terraform deletes a subnet, a target group or a load balancer before it updates a user of it.
func (m *model) deletedFirst(used, user *instance) bool {
	if used.Type != subnetType && used.kind() != groupType && (used.kind() != balancerType || user.Type != serviceType) {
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
	if used.kind() == balancerType {
		p.impact = "AWS does not delete a load balancer that an endpoint service holds, so the apply fails, and its listeners may be gone by then."
		p.order = edit(nil, "Add the new load balancer beside "+used.name()+" and give it to "+listOf(names)+" in one apply, and remove the old one in a later one",
			"Two load balancers cannot share a name. Endpoints that exist stay on the old one, so have its consumers create theirs again before it goes.")
		return p
	}
	p.impact = "AWS does not delete a target group that a listener uses, so the apply fails, and the group's attachments may be gone by then."
	p.fix = []step{edit(used.block.Parent, "Give "+used.Local()+" create_before_destroy, so that the listener moves to the new group first",
		"Two groups cannot share a name, so use name_prefix or change the name.").with(hclOf(used.block, createFirst))}
	return p
}
