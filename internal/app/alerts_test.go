package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/reconcile"
)

func TestAlertLifeOfAnIncident(t *testing.T) {
	r := alertWebhookRig(t)
	r.cfg.Slack.Mentions = []string{"here"}
	r.run(alertReport())
	r.run(alertReport("quiet z?"))
	if m := r.run(alertReport("A a"), "Warning: Title of A"); strings.Contains(m[0].Content(), "<!here>") {
		t.Error("a warning pinged")
	}
	r.run(alertReport("A a"))
	r.run(alertReport("A b"))
	r.run(alertReport("A b dangling!"), "Critical, now worse: Title of A* <!here>")
	r.run(alertReport("A b"))
	r.run(alertReport("A b dangling!"))
	r.run(alertReport("A b reassigned!"), "now worse")
	r.now = r.now.Add(24 * time.Hour)
	r.run(alertMissing("111"))
	if m := r.run(alertReport("A b reassigned!"), "still open"); strings.Contains(m[0].Content(), "<!here>") {
		t.Error("a reminder pinged")
	}
	r.run(alertReport("A b reassigned!"))
	r.run(alertReport(), "Resolved: Title of A")
	r.run(alertReport())
	r.run(alertReport("A a"), "Warning: Title of A")

	r.cfg.Alerts.RemindAfter = 0
	r.now = r.now.Add(1000 * time.Hour)
	r.run(alertReport("A a"))
}

func TestAlertWithoutMemoryEveryRunPostsOneMessage(t *testing.T) {
	for _, r := range []*alertRig{alertWebhookRig(t), alertBotRig(t)} {
		r.store = nil
		report := alertWith(alertCoverage{modified: r.now}, alertReport("A a", "B b!"), reconcile.Gap{Reason: "access-denied", Account: "222"})
		report.Notices = []reconcile.Notice{{Reason: "lock-stale", State: "locked"}}
		for range 2 {
			got := r.run(report, "2 incidents: 1 critical, 1 warning")[0].Content()
			if !strings.Contains(got, "mend A") || !strings.Contains(got, "access-denied") || strings.Contains(got, "lock-stale") {
				t.Errorf("got %s", got)
			}
		}
		r.run(alertReport())
	}
}

func TestAlertWhatWasNotCheckedIsNotResolved(t *testing.T) {
	r := alertWebhookRig(t)
	r.run(alertReport("A a b @net @app"), "Title of A")
	r.run(alertMissing("111"))
	r.run(alertMissing("app"))
	r.run(&reconcile.Report{})
	r.run(alertMissing("b", "A a @net @app"))
	r.run(alertMissing("b"))
	// The other finding was settled by an earlier run.
	r.run(alertMissing("a"), "Resolved")
}

func TestAlertRunsOverDifferentStatesShareAnIncident(t *testing.T) {
	r := alertWebhookRig(t)
	r.run(alertMissing("app", "A a @net"), "Title of A")
	r.run(alertMissing("net", "A a @app"))
	r.run(alertMissing("app"))
	r.run(alertMissing("net", "A a @app"))
	r.run(alertMissing("net"), "Resolved")
}

func TestAlertShards(t *testing.T) {
	r := alertWebhookRig(t)
	unreadable := reconcile.Gap{Reason: "state-unreadable", State: "broken"}
	shard := func(shard, other string, report *reconcile.Report, want ...string) {
		t.Helper()
		r.cfg.Shard = shard
		r.run(alertWith(alertCoverage{missed: []string{other}}, report, report.Gaps...), want...)
	}
	shard("1/2", "111", alertWith(alertCoverage{}, alertReport(), unreadable))
	shard("0/2", "222", alertWith(alertCoverage{}, alertReport("A a"), unreadable), "state-unreadable")
	shard("1/2", "111", alertReport("B b =222"), "Title of B")
	shard("0/2", "222", alertWith(alertCoverage{}, alertReport("A a"), unreadable))
	shard("1/2", "111", alertReport(), "Resolved: Title of B")
	shard("0/2", "222", alertReport(), "Resolved: Title of A")
}

func TestAlertReattribution(t *testing.T) {
	r := alertWebhookRig(t)
	r.run(alertReport("A a! b!"), "Title of A")
	r.run(alertReport("Renamed a! b!"))
	r.run(alertReport("Left a!", "Right b!"))
	r.run(alertReport("Left a! b!"))
	r.run(alertReport("Left a!", "Split b! c!"), "now worse: Title of Split")
	r.run(alertReport("Left a!"), "Resolved: Title of Split")
	r.run(alertReport(), "Resolved: Title of Left")
}

func TestAlertIgnoredIsNotMended(t *testing.T) {
	accepted := alertWith(alertCoverage{accepted: []string{"a"}}, alertReport())
	r := alertWebhookRig(t)
	r.run(alertReport("A a b"), "Title of A")
	r.run(accepted)
	r.run(alertReport())
	r.run(alertReport("A a"), "Warning: Title of A")

	r = alertBotRig(t)
	r.run(alertReport("A a"), "Title of A", "mend A")
	r.run(accepted)
	if edits := r.slack.Updates(); len(edits) != 1 || !strings.Contains(edits[0].Content(), "Now ignored") {
		t.Errorf("got edits %+v", edits)
	}
}

func TestAlertGaps(t *testing.T) {
	r := alertWebhookRig(t)
	r.cfg.Slack.MinSeverity = "critical"
	gaps := func(message string) *reconcile.Report {
		return alertWith(alertCoverage{}, alertReport(),
			reconcile.Gap{Reason: "access-denied", Account: "222", Call: "ec2:DescribeSubnets", Message: message},
			reconcile.Gap{Reason: "state-unreadable", State: "broken", Message: message},
			reconcile.Gap{Reason: "state-unreadable", State: "broken", Message: "again"},
			reconcile.Gap{Reason: "state-locked", State: "busy", Transient: true})
	}
	r.run(gaps("request 1"), "Not checked: 2 gaps")
	r.run(gaps("request 2"))
	r.run(alertMissing("222"))
	r.run(gaps("request 3"), "Not checked: 1 gap")

	locked := alertReport()
	locked.Notices = []reconcile.Notice{{Reason: "lock-stale", State: "busy"}, {Reason: "ignore-unused"}}
	if got := r.run(locked, "Stale lock: 1 state*\n• `busy`")[0].Content(); strings.Contains(got, "Not checked") {
		t.Errorf("a state that was audited is called unchecked: %s", got)
	}
	r.run(locked)
	r.run(alertReport())
	r.run(locked, "Stale lock")
}

func TestAlertGrace(t *testing.T) {
	r := alertWebhookRig(t)
	justWritten := func(incidents ...string) *reconcile.Report {
		return alertWith(alertCoverage{modified: r.now}, alertReport(incidents...))
	}
	r.run(justWritten("Rollout a"))
	r.run(alertReport())
	r.run(justWritten("Outage b!"), "Title of Outage")

	stays := justWritten("Outage b!", "Stays c")
	r.run(stays)
	r.now = r.now.Add(10 * time.Minute)
	r.run(stays, "Warning: Title of Stays")

	for range 3 {
		r.run(justWritten("Outage b!", "Stays c", "Busy d"))
		r.now = r.now.Add(9 * time.Minute)
	}
	r.run(justWritten("Outage b!", "Stays c", "Busy d"), "Warning: Title of Busy")
}

func TestAlertThreads(t *testing.T) {
	r := alertBotRig(t)
	first := r.run(alertReport("A a", "B b!"), "Critical: Title of B", "mend B", "Warning: Title of A", "mend A")
	if first[0].ThreadTS != "" || first[1].ThreadTS != first[0].TS || first[3].ThreadTS != first[2].TS {
		t.Fatalf("details are not in their threads: %+v", first)
	}
	r.cfg.Slack.Mentions = []string{"U123"}
	if m := r.run(alertReport("A a c!", "B b!"), "now worse: Title of A* <@U123>", "mend A")[0]; m.ThreadTS != first[2].TS || !m.Broadcast {
		t.Errorf("worse is not a reply shown in the channel: %+v", m)
	}
	r.cfg.Slack.Mentions = []string{"here"}
	second := r.run(alertReport("A a d!", "B b!"), "<!here>", "mend A")[0]
	if second.ThreadTS != "" {
		t.Error("@here was posted in a thread, where it notifies nobody")
	}

	before := len(r.slack.Updates())
	if m := r.run(alertReport("B b!"), "Resolved")[0]; m.ThreadTS != second.TS || m.Broadcast {
		t.Errorf("got %+v", m)
	}
	edits := r.slack.Updates()[before:]
	if len(edits) != 2 || edits[0].TS != first[2].TS || edits[1].TS != second.TS || !strings.Contains(edits[0].Content(), "Resolved: Title of A") {
		t.Errorf("got edits %+v", edits)
	}
}

func TestAlertStorm(t *testing.T) {
	var incidents []string
	for i := range 500 {
		incidents = append(incidents, fmt.Sprintf("I%d f%d =%d", i, i, i%7))
	}
	incidents[499] += " down!"
	for _, r := range []*alertRig{alertWebhookRig(t), alertBotRig(t)} {
		got := r.run(alertReport(incidents...), "500 incidents: 1 critical, 499 warning")[0].Content()
		if !strings.Contains(got, "mend I499") || !strings.Contains(got, "incidents left out") {
			t.Errorf("got %s", got)
		}
		r.run(alertReport(incidents...))
		r.run(alertReport(), "Resolved: 500 incidents")
		r.run(alertReport())
	}
}

func TestAlertFailedRun(t *testing.T) {
	r := alertWebhookRig(t)
	fail := func(cause string, want ...string) string {
		t.Helper()
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if err := r.alerter().fail(ended, errors.New(cause), r.now); err != nil {
			t.Fatal(err)
		}
		for _, m := range r.expect(want...) {
			return m.Content()
		}
		return ""
	}
	r.run(alertReport("A a"), "Title of A")
	if got := fail("request 1 to "+r.env["SLACK_WEBHOOK_URL"], "could not run"); strings.Contains(got, "/services/") {
		t.Errorf("the webhook's URL was posted: %s", got)
	}
	fail("request 2")

	own := r.cfg
	r.cfg.Only = config.Only{Regions: []string{"eu-west-1"}}
	r.run(alertReport("A a"))
	fail("request 3", "regions eu-west-1")

	r.cfg = own
	fail("request 4")
	r.run(alertReport("A a"), "auditing again")
	r.run(alertReport("A a"))
	fail("request 5", "request 5")

	r.store = nil
	fail("request 6", "request 6")
	fail("request 7", "request 7")
}

func TestAlertAddresses(t *testing.T) {
	r := alertWebhookRig(t)
	r.env = nil
	one := reconcile.EndpointAddress{Account: "111", Group: "api", Address: "10.0.0.1", Endpoint: "vpce-1"}
	two := reconcile.EndpointAddress{Account: "111", Group: "db", Address: "10.0.0.2", Endpoint: "vpce-2"}
	want := func(addresses ...reconcile.EndpointAddress) {
		t.Helper()
		if got := r.alerter().addresses(t.Context()); fmt.Sprint(got) != fmt.Sprint(addresses) {
			t.Fatalf("got %v, want %v", got, addresses)
		}
	}
	overtaken := r.alerter()
	overtaken.addresses(t.Context())
	r.run(alertWith(alertCoverage{addresses: []reconcile.EndpointAddress{two, one}}, alertReport("A a")))
	if err := overtaken.deliver(t.Context(), alertReport(), r.now); err != nil {
		t.Fatal(err)
	}
	want(one, two)
	r.run(alertMissing("db"))
	want(two)
	r.run(alertReport())
	want()
}

func TestAlertDryRun(t *testing.T) {
	r := alertBotRig(t)
	r.run(alertReport("A a"), "Title of A", "mend A")
	if r.preview.Len() > 0 {
		t.Errorf("a real run wrote a preview: %s", &r.preview)
	}
	r.cfg.DryRun, r.env = true, nil
	r.run(alertReport("B b"))
	if err := r.alerter().fail(t.Context(), errors.New("no state"), r.now); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"Slack channel #ops", "Warning: Title of B", "mend B", "Resolved: Title of A", "no state"} {
		if !strings.Contains(r.preview.String(), want) {
			t.Errorf("the preview lacks %q:\n%s", want, &r.preview)
		}
	}
	r.expect()

	r.preview.Reset()
	r.run(alertReport("B b"))
	if !strings.Contains(r.preview.String(), "Warning: Title of B") || len(r.slack.Updates()) > 0 {
		t.Error("the dry run stored or sent something")
	}

	r.preview.Reset()
	r.cfg.Slack.Channel, r.store = "", nil
	r.run(alertReport("C c"))
	if !strings.Contains(r.preview.String(), "mend C") {
		t.Errorf("with no settings at all, got %q", &r.preview)
	}
}
