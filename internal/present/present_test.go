package present

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOnlyWhatTheTableOrCauseTellsLosesItsMessage(t *testing.T) {
	in := Incident{Incident: results.Incident{Cause: "The same words.", Path: []results.Hop{
		{Target: "10.0.0.4:443", Broken: true}, {Target: "[fd00::4]:443", Broken: true}, {Target: "10.0.0.5:443"}}},
		Findings: []results.Finding{
			{Rule: "target-dangling", Resource: "10.0.0.4", Message: "Dead."},
			{Rule: "target-dangling", Resource: "fd00::4", Message: "Dead."},
			{Rule: "target-dangling", Resource: "10.0.0.4", Message: "Dead on another port."},
			{Rule: "target-missing", Resource: "10.0.0.5", Message: "Its row is not broken."},
			{Rule: "a-later-rule", Resource: "10.0.0.4", Message: "No rule admits it."},
			{Rule: "subnet-missing", Resource: "subnet-1", Message: "Other words.", Explains: true},
			{Rule: "subnet-mismatch", Resource: "subnet-2", Message: "The same words."},
		}}
	expect(t, in.Briefs(), []Brief{
		{Rule: "target-dangling", Resources: []string{"10.0.0.4", "fd00::4"}},
		{Rule: "target-missing", Message: "Its row is not broken."},
		{Rule: "a-later-rule", Message: "No rule admits it."},
		{Rule: "subnet-missing", Resources: []string{"subnet-1"}},
		{Rule: "subnet-mismatch", Message: "The same words."},
	})
}

func TestAStateNamedStateKeepsItsNameInAGap(t *testing.T) {
	expect(t, Gap(results.Gap{State: "state", Message: "The state is truncated."}).Place, []Field{{"state", "state"}})
}

func TestBrokenTargetsAreTheLastToBeLeftOut(t *testing.T) {
	in := Incident{Incident: results.Incident{Path: []results.Hop{{Target: "a"}, {Target: "b"}, {Target: "c", Broken: true}, {Target: "d", Broken: true}}}}
	for limit, want := range map[int]string{1: "c", 2: "cd", 3: "acd", 9: "abcd"} {
		shown, leftOut := in.Targets(limit)
		expect(t, strings.Join(each(shown, func(h results.Hop) string { return h.Target }), ""), want)
		expect(t, leftOut, 4-len(want))
	}
}

func TestAnAlertKeepsTheStepsThatAReportShares(t *testing.T) {
	in := results.Incident{Steps: []results.Step{{Kind: results.StepAWS, Summary: "Register"},
		{Kind: results.StepPlan, State: "a"}, {Kind: results.StepApply, State: "a"}, {Kind: results.StepPlan, State: "b"}}}
	expect(t, len(Of(results.Alert{Incident: in}).FixSteps()), 4)
	expect(t, Incidents(&results.Report{Incidents: []results.Incident{in}, Applies: in.Steps[1:]})[0].FixSteps(), []Step{
		{Number: 1, Summary: "Register."},
		{Number: 2, Summary: "Plan and apply, with the steps at the end of this report.", Notes: []string{"State a", "State b"}}})
}

func TestACleanHeadlineSaysWhatWasNotChecked(t *testing.T) {
	down := []results.Path{{Status: results.StatusBroken, InUse: true}}
	for want, r := range map[string]results.Report{
		"No drift found": {Paths: []results.Path{{Status: results.StatusOK, InUse: true}}},
		"No drift found, but 1 path is down for a reason other than drift": {Paths: down, Summary: results.Summary{PathsDown: 1}},
		"No drift found, but 1 path is down without an incident":           {Paths: down},
		"No drift found, but 2 resources could not be verified and 2 checks did not run (dns, routes)": {
			NotVerified: make([]results.Unverified, 2), SkippedChecks: []results.SkippedCheck{{Check: "dns", Off: true}, {Check: "routes"}}},
	} {
		r.Summary.Resources = 1
		headline := ReportHeadline(&r, false)
		expect(t, headline.Verdict, want)
		expect(t, headline.AllClear, want == "No drift found")
		expect(t, len(Sections(&r)) == 0, headline.AllClear)
	}
}

func TestChanged(t *testing.T) {
	at := time.Date(2026, 3, 1, 3, 4, 5, 0, time.FixedZone("", 3600))
	for want, change := range map[string]*results.Change{
		"": nil,
		"DeleteRoute at 2026-03-01 02:04:05 UTC by kim, through the CLI.":                           {Call: "DeleteRoute", Time: at, Identity: "kim", Via: "CLI"},
		"DeleteRoute, through Terraform. The search was cut short, so there may be other calls.":    {Call: "DeleteRoute", Via: "Terraform", CutShort: true},
		"CloudTrail shows no matching call. Events can take minutes to appear. aws cloudtrail help": {Lookup: "aws cloudtrail help"},
		"The search of CloudTrail was cut short before it found the call.":                          {CutShort: true, Lookup: "hidden \u202e"},
	} {
		sentence, lookup := Incident{Incident: results.Incident{Change: change}}.Changed()
		expect(t, words.Join(" ", sentence, lookup), want)
	}
}

func TestTheHeadlineCountsEveryPathThatIsDown(t *testing.T) {
	down := results.Path{Name: "shop", Status: results.StatusBroken, InUse: true}
	drifted := down
	drifted.Incidents = []string{"a"}
	r := &results.Report{Incidents: []results.Incident{{Severity: results.Warning, Title: "A lookup is stale"}},
		Paths: []results.Path{down, drifted, drifted, {Status: results.StatusBroken}}, Summary: results.Summary{PathsDown: 1}}
	expect(t, ReportHeadline(r, false).String(), "1 incident (1 warning); 3 paths are down (1 for a reason other than drift).")
	expect(t, WorstOutage(r), "Down: shop")
	r.Paths = nil
	expect(t, WorstOutage(r), "")
}

func TestStepsSayWhereOnce(t *testing.T) {
	step := func(kind results.StepKind, account, state string, notes ...string) results.Step {
		return results.Step{Kind: kind, Account: account, Region: "r", State: state, Notes: notes}
	}
	in := Incident{Incident: results.Incident{Account: "1", Region: "r", Steps: []results.Step{step(results.StepAWS, "1", "a"),
		step(results.StepPlan, "1", "a", "Edit.", results.NoteLineage), step(results.StepApply, "1", "a"),
		step(results.StepPlan, "2", "b", "Edit.", results.NoteLineage), step(results.StepApply, "2", "b"), step(results.StepApply, "2", "c")}}}
	expect(t, each(in.FixSteps(), func(s Step) []string { return s.Notes }),
		[][]string{nil, {"State a", "Edit.", results.NoteLineage}, nil, {"Account 2, region r, state b", "Edit."}, nil, {"State c"}})
}

func TestTheFirstActionIsNoLookAndNoRefresh(t *testing.T) {
	steps := []results.Step{{Kind: results.StepInspect}, {Kind: results.StepApply, State: "a", RefreshOnly: true},
		{Kind: results.StepPlan, State: "b"}, {Kind: results.StepApply, State: "b"}}
	for n, want := range map[int]string{1: "", 2: "Refresh a", 4: "Apply b"} {
		step, state, found := Incident{Incident: results.Incident{Steps: steps[:n]}}.FirstAction()
		expect(t, words.Join(" ", step.Summary, state), want)
		expect(t, found, want != "")
	}
}
