package preflight

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// summarise counts what the check saw, and adds a notice for each part that it could not see. It runs after the rules.
func (m *model) summarise(r *results.Report) {
	s := &r.Summary
	s.Resources = len(m.instances)
	s.Plan.Changes = len(filter(m.instances, func(in *instance) bool { return !in.Data && in.pending() }))
	s.Plan.OtherStates = max(s.States-len(m.given.own), 0)
	deleting := inventory.Sorted(convert(m.deleting, (*instance).name))
	s.Plan.Shareable = len(deleting)

	if s.Plan.Shareable > 0 && s.Plan.OtherStates == 0 {
		r.Notices = append(r.Notices, results.Notice{Reason: results.NoticePlanOtherStates, State: m.name, Message: fmt.Sprintf(
			"Other states were not checked. They may hold an ID, address or DNS name that %s %s in this plan. Give them with --state.",
			listOf(deleting), plural(len(deleting), "loses", "lose"))})
	}
	if m.plan.Incomplete && !m.plan.Errored {
		r.Notices = append(r.Notices, results.Notice{Reason: results.NoticePlanIncomplete, State: m.name,
			Message: "The plan leaves out part of the configuration, as -target does. What it leaves out is taken to stay as it is."})
	}
}
