package preflight

import (
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

func TestAResultSaysWhatWasChecked(t *testing.T) {
	own := func(s *sample) {
		s.states.ENIs = []inventory.ENI{{Origin: inventory.Origin{State: "hub", Address: hubENI}, ID: s.change(hubENI).Before.ID}}
	}
	for _, tc := range []struct {
		name, plan string
		give       func(*sample)
		want       results.PlanSummary
		notice     bool
	}{
		{"an ENI is replaced", "hub/replace-eni", nil, results.PlanSummary{Changes: 1, Shareable: 1}, true},
		{"an endpoint moves", "hub/move-smtp", nil, results.PlanSummary{Changes: 1, Shareable: 1}, true},
		{"only the plan's own state is given", "hub/replace-eni", own, results.PlanSummary{Changes: 1, Shareable: 1}, true},
		{"another state is given", "hub/move-by-name", (*sample).giveSpoke, results.PlanSummary{Changes: 2, Shareable: 1, OtherStates: 1}, false},
		{"nothing is deleted", "modular/lookup-race", nil, results.PlanSummary{Changes: 4}, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s, states := load(t, tc.plan), 0
			if tc.give != nil {
				tc.give(s)
				states++
			}
			r := Check(Input{Plan: s.Plan, States: s.states, Summary: results.Summary{States: states}}, results.Options{})
			noticed := len(r.Notices) == 1 && r.Notices[0].Reason == results.NoticePlanOtherStates
			if r.Summary.Plan != tc.want || r.Summary.Resources < len(s.Changes) || noticed != tc.notice {
				t.Errorf("summary %+v, notices %v", r.Summary, r.Notices)
			}
		})
	}
}
