package preflight

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// listenersByGroup lists the listeners and rules that send requests to each target group after the apply.
func (m *model) listenersByGroup() map[string][]results.Location {
	listeners := map[string][]results.Location{}
	for _, in := range slices.Concat(m.byKind[listenerType], m.byKind[listenerRuleType]) {
		if !in.Data && in.remains() {
			for _, arn := range in.after.Forwards {
				listeners[arn] = append(listeners[arn], m.locations(in)...)
			}
		}
	}
	add := func(origin inventory.Origin, forwards []inventory.Forward) {
		for _, f := range forwards {
			if f.Weight > 0 && m.given.foreign(origin) {
				listeners[f.TargetGroup] = append(listeners[f.TargetGroup], locationOf(origin))
			}
		}
	}
	for _, l := range m.given.Listeners {
		add(l.Origin, l.Forwards)
	}
	for _, r := range m.given.ListenerRules {
		add(r.Origin, r.Forwards)
	}
	return listeners
}

// mayRefill reports whether the plan could give a group targets that it does not show as the group's.
func (m *model) mayRefill(created *selection) bool {
	// An errored plan lacks the attachments that failed. A group that is created cannot be this one.
	return m.plan.Errored || !created.where(search{name: "unknown group"}, func(in *instance) bool {
		return in.after.Group == "" && !slices.ContainsFunc(m.arguments(in.block, "target_group_arn").takes(groupType), func(b *block) bool { return !b.Data })
	}).empty()
}

// emptied reports a group that loses every target for good while it is in use.
func (m *model) emptied(t targetChange, listeners []results.Location) problem {
	t.endpoint = nil
	p := m.replacement(t, t.old)
	names := convert(distinct(listeners), m.nameOf)
	p.at = append(p.at, listeners...)
	p.title = "The apply leaves " + t.name + " without targets while a listener uses it"
	p.cause = fmt.Sprintf("The plan removes every target of %s and registers none, but %s still %s to it.",
		t.name, listOf(names), plural(len(names), "forwards", "forward"))
	p.impact = "Unless something outside Terraform registers targets, requests that go to " + t.name + " fail from then on."
	p.actual = fmt.Sprintf("%d of %[1]d deregistered", len(t.old))
	p.chain = []string{t.old[0].Resource(), t.name, names[0]}
	p.fix = []step{edit(nil, "Keep "+listOf(resources(t.old))+" until "+listOf(names)+" no longer "+plural(len(names), "forwards", "forward")+" to the group",
		"Point the listener at another group or give this one a weight of 0, and remove the targets in a later apply.")}
	return p
}
