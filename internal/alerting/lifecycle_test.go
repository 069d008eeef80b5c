package alerting

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

// onPath puts all of a report's incidents on one path, whose only target has this status.
func onPath(status results.Status, report *judge.Report) *judge.Report {
	path := results.Path{ID: "p", Name: "api.corp > lb:443 > api", Status: status, InUse: true, Account: "111", Region: "eu-west-1",
		Stages: []results.Stage{{Kind: results.StageListener, Status: results.StatusUnknown}, {Kind: results.StageTarget, ID: "10.0.0.1", Status: status}}}
	if status.Rank() >= results.StatusDegraded.Rank() {
		path.Obstacle = "10.0.0.1"
	}
	for i, in := range report.Incidents {
		path.Incidents = append(path.Incidents, in.ID)
		report.Incidents[i].Paths = []results.Path{path}
	}
	report.Paths = []results.Path{path}
	return report
}

func holds(t *testing.T, m fakeaws.Message, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(m.Content(), text) {
			t.Errorf("the message lacks %q:\n%s", text, m.Content())
		}
	}
}

func TestSplitsAndMergesLeaveEachIncidentOneCard(t *testing.T) {
	r := botRig(t)
	r.cfg.Slack.Mentions = []string{"here"}
	r.run(reportOf("A a! b!"), "<!here>", "apply A")
	r.run(reportOf("Renamed a! b!"))
	r.shows("Critical: Title of Renamed")
	for _, m := range r.run(reportOf("Left a!", "Right b!"), "apply Left", "*Announced as:* Title of Renamed", "apply Right") {
		if strings.Contains(m.Content(), "<!here>") || m.Broadcast {
			t.Errorf("a split drew attention: %+v", m)
		}
	}
	r.shows("still open: Title of Left", "still open: Title of Right")
	r.run(reportOf("Both a! b!"), "apply Both")
	r.shows("still open: Title of Both", "Continued in another message:* Title of Both")
	r.run(reportOf("Left a!", "Right b!"), "apply Left", "apply Right")
	r.run(reportOf("Right b!"), "Resolved")
	r.shows("Resolved: Title of Left", "still open: Title of Right")
}

func TestWebhookHearsOfSplitsAndMerges(t *testing.T) {
	r := webhookRig(t)
	r.run(reportOf("A a! b!"), "Title of A")
	r.run(reportOf("Renamed a! b!"))
	holds(t, r.run(reportOf("Left a!", "Right b!"), "*Announced as:* Title of A")[0], "still open: Title of Left", "still open: Title of Right")
	r.run(reportOf("Left a! b!"), "*Announced as:* Title of Right")
	r.run(reportOf("Left a!", "Split b! c!"), "now worse: Title of Split")
	r.run(reportOf("Left a!"), "Resolved: Title of Split")
	r.run(reportOf("Renamed a!"))
	r.run(reportOf(), "Resolved: Title of Left")
}

func TestHalfThatIsRoutedElsewhereStillHoldsBackResolved(t *testing.T) {
	r := webhookRig(t)
	r.cfg.Slack.MinSeverity = "critical"
	r.run(reportOf("A a! b"), "Title of A")
	r.run(reportOf("A a!", "B b"))
	r.run(reportOf("B b"))
	r.run(reportOf(), "Resolved: Title of A")
}

func TestTenFlapsAreThreePostsAndTwoPings(t *testing.T) {
	for _, r := range []*rig{webhookRig(t), botRig(t)} {
		r.cfg.Slack.Mentions = []string{"U0ONCALL"}
		for i := range 20 {
			r.now = r.now.Add(14 * time.Minute)
			report := reportOf()
			if i%2 == 0 {
				report = reportOf("A a!")
			}
			if err := r.try(report); err != nil {
				t.Fatal(err)
			}
		}
		if r.cfg.Slack.Channel == "" {
			r.expect("Critical: Title of A* <@U0ONCALL>", "Resolved", "back again, flapping: Title of A* <@U0ONCALL>")
		} else {
			r.expect("Critical: Title of A* <@U0ONCALL>", "apply A", "Resolved", "back again, flapping: Title of A* <@U0ONCALL>", "apply A")
			r.shows("Flapping, clean at the moment")
		}
		r.now = r.now.Add(58 * time.Minute)
		r.run(reportOf())
		r.run(missing("111"))
		r.run(reportOf(), "Resolved")
	}
}

func TestCriticalFindingThatFlapsBesideAWarningPingsTwice(t *testing.T) {
	r := webhookRig(t)
	r.run(reportOf("A a down!"), "Critical")
	for _, want := range [][]string{{"now worse, flapping"}, nil, nil} {
		r.run(reportOf("A a"))
		r.now = r.now.Add(15 * time.Minute)
		r.run(reportOf("A a down!"), want...)
	}
	r.run(reportOf("A a"))
	r.now = r.now.Add(time.Hour)
	r.run(reportOf("A a down!"), "now worse")
}

func TestResolvedSaysWhatWasVerifiedAndForHowLong(t *testing.T) {
	r := botRig(t)
	details := r.run(onPath(results.StatusBroken, reportOf("A a! b")), "`api.corp &gt; lb:443 &gt; api`: broken at `10.0.0.1`", "apply A")[1]
	r.now = r.now.Add(89 * time.Minute)
	r.run(onPath(results.StatusOK, reportOf()), "*Resolved* (lasted 1 hour 30 minutes)")
	holds(t, r.slack.Timeline()[0], "2 findings were checked again", "ok (1 of 1 target ok)", "*Not checked:* listener", "lasted 1 hour 30 minutes")
	holds(t, details, "*Cause:* The cause")
}

func TestDriftFixedButPathStillDown(t *testing.T) {
	// The rules may or may not mention such a path at info, and under the same ID or another.
	for _, left := range [][]string{nil, {"A a?"}, {"Other a?"}, {"Other z?"}} {
		r := webhookRig(t)
		r.run(onPath(results.StatusBroken, reportOf("A a!")), "Critical")
		r.run(onPath(results.StatusBroken, reportOf(left...)), "Drift fixed; path still down: Title of A")
		r.now = r.now.Add(48 * time.Hour)
		r.run(onPath(results.StatusBroken, reportOf(left...)))
		r.run(onPath(results.StatusUnknown, reportOf()))
		r.run(onPath(results.StatusBroken, reportOf("A a!")), "Critical, back again: Title of A")
		r.run(onPath(results.StatusBroken, reportOf(left...)), "path still down")
		r.run(onPath(results.StatusOK, reportOf()), "Resolved: Title of A")
	}
}

func TestPathThatWasTakenOutOfUseIsNotStillDown(t *testing.T) {
	r := webhookRig(t)
	r.run(onPath(results.StatusBroken, reportOf("A a!")), "Critical")
	retired := onPath(results.StatusBroken, reportOf())
	retired.Paths[0].InUse = false
	holds(t, r.run(retired, "Resolved")[0], "broken, not in use")
}

func TestPathThatAnotherIncidentBreaksIsNotCalledResolved(t *testing.T) {
	r := webhookRig(t)
	r.run(onPath(results.StatusBroken, reportOf("A a", "B b!")), "2 incidents")
	r.run(onPath(results.StatusBroken, reportOf("B b!")), "path still down: Title of A")
	r.run(onPath(results.StatusOK, reportOf()), "Resolved: 2 incidents")
}

func TestBrokenPathBehindAGapWaitsAndBehindASkippedCheckDoesNot(t *testing.T) {
	r := webhookRig(t)
	r.run(onPath(results.StatusBroken, reportOf("A a!")), "Critical")
	gap := results.Gap{Reason: "throttled", Account: "111", Region: "eu-west-1"}
	r.run(with(coverage{}, onPath(results.StatusUnknown, reportOf()), gap), "Not checked: 1 gap")
	holds(t, r.run(onPath(results.StatusUnknown, reportOf()), "Resolved")[0], "*Not checked:* listener, target")
}

func TestOnlyInfoFindingsRemain(t *testing.T) {
	r := webhookRig(t)
	r.run(reportOf("A a z?"), "Warning")
	// A rule lowers its finding to info while a state that might explain it cannot be read.
	r.run(with(coverage{}, reportOf("A a? z?"), results.Gap{Reason: "state-locked", State: "other", Transient: true}))
	r.run(reportOf("A z?"), "Only info findings remain: Title of A")
	r.run(reportOf("A z?"))
	r.run(reportOf(), "Resolved")
}

func TestFindingThatWasIgnoredEarlierIsNotCalledResolved(t *testing.T) {
	r := botRig(t)
	accepted := coverage{accepted: []string{"a"}}
	r.run(reportOf("A a b z?"), "Title of A", "apply A")
	r.run(with(accepted, reportOf("A b z?")))
	r.run(with(accepted, reportOf("A z?")))
	r.shows("Now ignored")
}

func TestRefusedEditsStopNoAlert(t *testing.T) {
	for name, refuse := range map[string]func(*fakeaws.Slack){
		"an archived channel whose name is reused": func(s *fakeaws.Slack) { s.Channel("ops").Archive().Rename("old"); s.Channel("ops") },
		"a closed edit window":                     func(s *fakeaws.Slack) { s.RefuseEdits("edit_window_closed") },
		"a code that is new":                       func(s *fakeaws.Slack) { s.RefuseEdits("some_new_rule") },
	} {
		t.Run(name, func(t *testing.T) {
			r := botRig(t)
			r.skipReplies = true
			r.run(reportOf("A a", "B b", "C c"), "Title of A", "Title of B", "Title of C")
			refuse(r.slack)
			r.run(reportOf("A a x!", "Renamed c", "D d"), "now worse: Title of A", "Title of D", "Resolved: Title of B")
			r.run(reportOf("A a x!", "Renamed c", "D d"))
		})
	}
}

func TestFailingEditsStopNoAlertAndAreRepeated(t *testing.T) {
	r := botRig(t)
	r.skipReplies = true
	r.run(reportOf("A a", "B b"), "Title of A", "Title of B")
	remove := r.cloud.Inject(fakeaws.Fault{Kind: fakeaws.ServerError, Action: "chat.update"})
	wantError(t, r.try(reportOf("A a x!", "D d")), "Slack is failing")
	r.expect("now worse: Title of A", "Title of D")
	remove()
	r.run(reportOf("A a x!", "D d"))
	r.shows("Continued in another message", "Resolved: Title of B", "now worse: Title of A", "Title of D")
}

func TestOvertakenRunAnnouncesNothingThatANewerOneEnded(t *testing.T) {
	r := webhookRig(t)
	r.cfg.Alerts.FlapWindow = 0
	r.run(reportOf("A a!"), "Title of A")
	slow, began := r.dispatcher(), r.now.Add(time.Second)
	slow.Addresses(t.Context())
	r.run(reportOf(), "Resolved")
	if err := slow.Deliver(t.Context(), reportOf("A a!", "B b"), began); err != nil {
		t.Fatal(err)
	}
	r.expect("Warning: Title of B")
	r.run(reportOf("A a!", "B b"), "Critical: Title of A")
}

func TestDaemonWithDamagedMemoryPostsEachThingOnce(t *testing.T) {
	r := botRig(t)
	path := filepath.Join(t.TempDir(), "memory.json")
	r.cfg.Schedule, r.store, r.skipReplies = "@hourly", NewFile(path), true
	daemon := r.dispatcher()
	tick := func(report *judge.Report, damaged bool, want ...string) {
		t.Helper()
		r.now = r.now.Add(time.Hour)
		daemon.Addresses(t.Context())
		if err := daemon.Deliver(t.Context(), report, r.now); (err != nil) != damaged {
			t.Fatalf("got %v", err)
		}
		r.expect(want...)
	}
	tick(reportOf("A a", "B b"), false, "Title of A", "Title of B")
	good, _ := os.ReadFile(path)
	for _, repair := range []func() error{func() error { return os.WriteFile(path, good, 0o600) }, func() error { return os.Remove(path) }} {
		if err := os.WriteFile(path, []byte("{"), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := daemon.Deliver(t.Context(), reportOf("B b", "C c"), r.now); err == nil {
			t.Fatal("the damage went unnoticed")
		}
		r.read = len(r.slack.Messages())
		tick(reportOf("B b", "C c"), true)
		if err := repair(); err != nil {
			t.Fatal(err)
		}
		tick(reportOf("B b", "C c"), false)
	}
	// Another process finds all that the daemon told meanwhile.
	r.run(reportOf())
	r.shows("Resolved: Title of A", "Resolved: Title of B", "Resolved: Title of C", "Alert memory is not working", "Alert memory is not working")
}

func TestWhatNothingChecksFor30DaysIsRemoved(t *testing.T) {
	r := webhookRig(t)
	path := filepath.Join(t.TempDir(), "memory.json")
	r.store = NewFile(path)
	addresses := coverage{addresses: []inventory.Sighting{{Account: "111", Group: "api", Address: "10.0.0.1"}}}
	first := with(addresses, onPath(results.StatusOK, reportOf()), results.Gap{Reason: "access-denied", Account: "111"})
	first.Incidents, first.Findings = reportOf("A a").Incidents, reportOf("A a").Findings
	r.run(first, "Title of A")
	// This leaves the first destination's history behind.
	r.env["SLACK_WEBHOOK_URL"] = r.slack.Channel("new").Webhook().URL()
	r.run(first, "Title of A")

	r.now = r.now.AddDate(0, 0, 30)
	r.run(missing("111"))
	if got := r.dispatcher().Addresses(t.Context()); len(got) != 1 {
		t.Errorf("on the 30th day the memory has the addresses %v", got)
	}
	r.now = r.now.AddDate(0, 0, 1)
	holds(t, r.run(missing("111"), "No longer audited: Title of A")[0], "30 days")
	r.now = r.now.Add(time.Hour)
	r.run(missing("111"))
	if stored, _ := os.ReadFile(path); string(stored) != "{\"version\":3}\n" {
		t.Errorf("left %s", stored)
	}
}

func TestFindingThatNothingChecksStopsHoldingAnIncidentOpen(t *testing.T) {
	r := webhookRig(t)
	r.run(reportOf("A a b"), "Title of A")
	for range 2 {
		r.now = r.now.AddDate(0, 0, 16)
		r.run(missing("b", "A a"), "still open")
	}
	r.run(missing("b"), "Resolved")
}

func TestDeniedCheckIsPostedOnceAndStopsNoResolution(t *testing.T) {
	r := webhookRig(t)
	denied := func(report *judge.Report, actions ...string) *judge.Report {
		report.SkippedChecks = []results.SkippedCheck{{Check: "dns", Denied: actions}, {Check: "routes", Off: true}}
		return report
	}
	holds(t, r.run(denied(reportOf(), "route53:GetHostedZone"), "Not permitted")[0], "`route53:GetHostedZone` for the dns check", "iam-policy")
	r.run(reportOf())
	if got := r.run(denied(reportOf("A a"), "route53:GetHostedZone"), "Title of A")[0].Content(); strings.Contains(got, "route53") {
		t.Errorf("it was repeated: %s", got)
	}
	r.cfg.Shard = "1/2"
	r.run(denied(reportOf(), "route53:GetHostedZone"), "Resolved")
	r.run(denied(reportOf(), "route53:GetHostedZone", "route53:ListResourceRecordSets"), "ListResourceRecordSets")
	r.store = nil
	r.run(denied(reportOf(), "route53:GetHostedZone"))
}

func TestMessagesLinkToTheReport(t *testing.T) {
	r := webhookRig(t)
	r.cfg.ReportURL = "https://reader:secret@drift.example/?a=1&b=|"
	r.run(reportOf("A a"), "<https://drift.example/?a=1&amp;b=%7C#incident-A|latest report>")
	r.run(reportOf("A a", "B b", "C c"), "<https://drift.example/?a=1&amp;b=%7C|latest report>")
}

func TestNothingThatFormat1AnnouncedIsAnnouncedAgain(t *testing.T) {
	// The present release may also give the findings another title, or merge their incidents.
	for _, incidents := range [][]string{{"A a!", "B b"}, {"Renamed a!", "B b"}, {"Merged a! b"}} {
		r := botRig(t)
		cards := r.run(reportOf("A a!", "B b"), "Title of A", "apply A", "Title of B", "apply B")
		record := func(id, fingerprint, severity string, card fakeaws.Message) string {
			return fmt.Sprintf(`%[1]q: {"title": "Title of %[1]s", "since": %[5]q, "changed": %[5]q,
				"findings": [{"fingerprint": %[2]q, "rule": "rule", "severity": %[3]q, "states": ["s3://states/net"]}],
				"told": {"at": %[5]q, "severity": %[3]q, "critical": {"a": {}}, "threads": [%[4]q]}}`,
				id, fingerprint, severity, card.ChannelID+"/"+card.TS, r.now.Format(time.RFC3339))
		}
		path := filepath.Join(t.TempDir(), "memory.json")
		stored := fmt.Sprintf(`{"version": 1, "destinations": {%q: {"incidents": {%s, %s}}}}`,
			Key("channel", "ops"), record("A", "a", "critical", cards[0]), record("B", "b", "warning", cards[2]))
		if err := os.WriteFile(path, []byte(stored), 0o600); err != nil {
			t.Fatal(err)
		}
		r.store = NewFile(path)
		r.run(reportOf(incidents...))
		r.run(reportOf(incidents...))
		r.run(reportOf(), slices.Repeat([]string{"Resolved"}, len(incidents))...)
		r.shows("Resolved", "Resolved")
	}
}
