package preflight

import (
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

var undoesResource = rule{results.Rule{
	ID: "plan-undoes-resource", Severity: results.Warning,
	Fires: "An inline list removes a rule, route, entry or association that another resource still declares, in the plan or in a given state. " +
		"Also when the plan reverts listener weights that changed outside Terraform, so that all traffic goes to a group that now has none.",
	Quiet: "The other resource is destroyed or replaced too; no given state declares the entry; or the weights are changed in Terraform.",
	Fix:   "Declare a list either inline or in standalone resources, and never both. Leave weights that a deployment sets to ignore_changes.",
}, checkUndoesResource}

func checkUndoesResource(m *model) []problem {
	var problems []problem
	if v := m.views(); v != nil {
		problems = convert(groupBy(v.lists.undone, func(u undoing) *instance { return u.parent }), m.undoneEntries)
	}
	drift := map[string]*tfstate.Change{}
	for i, c := range m.plan.Drift {
		drift[c.Before.ID] = &m.plan.Drift[i]
	}
	for _, in := range slices.Concat(m.byKind[listenerType], m.byKind[listenerRuleType]) {
		if outside := drift[in.before.ID]; outside != nil && revertsWeights(in, outside) {
			problems = append(problems, m.revertedWeights(in))
		}
	}
	return problems
}

func (m *model) undoneEntries(undone []undoing) problem {
	parent := undone[0].parent
	declarers := distinct(convert(undone, func(u undoing) results.Location { return u.declarer.Location() }))
	names := listOf(convert(declarers, m.nameOf))
	entries := plural(len(undone), "entry", "entries")
	if all(undone, func(u undoing) bool { return u.entry != "" }) {
		entries = m.viewed.hide(listOf(distinct(convert(undone, func(u undoing) string { return u.entry }))))
	}
	return problem{root: m.subjectOf(parent), at: append(m.locations(parent), declarers...),
		title:    parent.String() + " undoes " + names,
		cause:    parent.String() + " sets its list inline, so Terraform removes the " + entries + " that " + names + " still " + plural(len(declarers), "declares.", "declare."),
		impact:   "What the list lacks is gone until a later apply creates it again, and the apply after that removes it once more.",
		expected: "one owner for the list", actual: "an inline list and " + names, chain: []string{parent.name(), m.nameOf(declarers[0])},
		order: edit(nil, "Do not apply this plan: first give the list one owner, and check that the next plan removes nothing"),
		fix: []step{edit(parent.block.Parent, "Take the inline list out of "+parent.Local()+", and declare each of its entries as a resource of its own",
			"Leave the argument out, since an empty list removes every entry. Import the entries that exist already.",
			"Where the argument is required, as a private zone's vpc is, put it in ignore_changes.")}}
}

// revertsWeights reports whether a plan takes all traffic from the groups that have it, and gives it back to those that had it at the last apply.
func revertsWeights(in *instance, outside *tfstate.Change) bool {
	now, planned := in.before.Forwards, in.after.Forwards
	return in.action == tfstate.Update && len(now) > 0 && len(planned) > 0 && len(inventory.Without(planned, now)) == len(planned) &&
		len(inventory.Without(planned, outside.Before.Forwards)) == 0
}

func (m *model) revertedWeights(in *instance) problem {
	groups := func(arns []string) string { return listOf(m.show(convert(arns, inventory.TargetGroupName)...)) }
	now, planned := groups(in.before.Forwards), groups(in.after.Forwards)
	argument := "action"
	if in.kind() == listenerType {
		argument = "default_action"
	}
	return problem{root: m.subjectOf(in), about: []string{"weights"}, at: m.locations(in),
		title:    "The apply puts the traffic of " + in.String() + " back on " + planned,
		cause:    "Something outside Terraform moved the traffic of " + in.String() + " to " + now + ", and the plan reverts that.",
		impact:   "All its requests go to " + planned + ", which gets none now, and may be empty or run an old release.",
		expected: "traffic stays on " + now, actual: "all traffic on " + planned, chain: []string{in.name(), "the target group " + planned},
		order: edit(nil, "Before this apply, write the present weights into the configuration, or check that "+planned+" can take the traffic"),
		fix: []step{edit(in.block.Parent, "If a deployment sets the weights, have "+in.Local()+" leave them alone").
			with(hclOf(in.block, nest("lifecycle", "ignore_changes = ["+argument+"]")))}}
}
