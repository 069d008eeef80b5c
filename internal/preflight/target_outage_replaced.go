package preflight

import (
	"slices"

	"github.com/enidrift/enidrift/internal/tfstate"
)

// emptiedBeforeSwitch finds a group that create_before_destroy keeps in service while its attachments, which lack that, are destroyed.
// old holds all of one group's attachments.
func (m *model) emptiedBeforeSwitch(old []*instance, listeners []*instance) (problem, bool) {
	group := m.byID[old[0].before.Group]
	// A plain destroy does not show its create_before_destroy, so one attachment must be seen to lack it.
	sample := first(old, func(in *instance) bool { return in.action == tfstate.DeleteThenCreate })
	if group == nil || group.action != tfstate.CreateThenDelete || sample == nil || len(listeners) == 0 || m.given.filled[group.before.ARN] ||
		!all(old, func(in *instance) bool { return in.action == tfstate.DeleteThenCreate || in.action == tfstate.Delete }) {
		return problem{}, false
	}
	names := listOf(resources(listeners))
	p := problem{root: m.subjectOf(group), about: []string{"replaced"}, at: m.locations(slices.Concat(old, listeners)...),
		title:    "The apply empties " + group.String() + " before its listener switches",
		cause:    group.String() + " is replaced with create_before_destroy, but " + sample.Resource() + " lacks that, so Terraform deregisters the old targets first.",
		impact:   "Requests fail from then until " + names + " " + plural(len(listeners), "forwards", "forward") + " to the new group, and its targets are healthy.",
		expected: "a registered target throughout the apply", actual: "all deregistered first", chain: []string{group.name(), sample.Resource(), listeners[0].name()},
		order: edit(nil, "Add the new group and its targets beside the old ones in one apply, and switch "+names+" in the next, once they are healthy")}
	hcl := []string{hclOf(sample.block, createFirst)}
	for _, same := range groupBy(listeners, func(in *instance) *block { return in.block }) {
		if same[0].block.Parent == nil {
			hcl = append(hcl, hclOf(same[0].block, "depends_on = ["+sample.block.Local+"]"))
		}
	}
	p.fix = []step{edit(sample.block.Parent, "Or give "+sample.block.Local+" create_before_destroy, and have the listener wait for it",
		"That keeps the old targets until the switch, but does not wait until the new ones are healthy.").with(hcl...)}
	return p, true
}

// switchingListeners lists, by target group, the listeners and rules that send it requests now and are changed in place.
func (m *model) switchingListeners() map[string][]*instance {
	listeners := map[string][]*instance{}
	for _, in := range slices.Concat(m.byKind[listenerType], m.byKind[listenerRuleType]) {
		for _, arn := range in.before.Forwards {
			if in.action == tfstate.Update {
				listeners[arn] = append(listeners[arn], in)
			}
		}
	}
	return listeners
}
