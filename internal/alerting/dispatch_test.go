package alerting

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

func TestLifeOfAnIncident(t *testing.T) {
	r := webhookRig(t)
	r.cfg.Slack.Mentions = []string{"here"}
	r.run(reportOf())
	r.run(reportOf("quiet z?"))
	if m := r.run(reportOf("A a"), "Warning: Title of A"); strings.Contains(m[0].Content(), "<!here>") {
		t.Error("a warning pinged")
	}
	r.run(reportOf("A a"))
	r.run(reportOf("A b"))
	r.run(reportOf("A b dangling!"), "Critical, now worse: Title of A* <!here>")
	r.run(reportOf("A b"))
	r.run(reportOf("A b dangling!"))
	r.run(reportOf("A b reassigned!"), "now worse")
	r.now = r.now.Add(24 * time.Hour)
	r.run(missing("111"))
	if m := r.run(reportOf("A b reassigned!"), "still open"); strings.Contains(m[0].Content(), "<!here>") {
		t.Error("a reminder pinged")
	}
	r.run(reportOf("A b reassigned!"))
	r.run(reportOf(), "Resolved: Title of A")
	r.run(reportOf())
	r.now = r.now.Add(time.Hour)
	r.run(reportOf("A a"), "Warning: Title of A")

	r.cfg.Alerts.RemindAfter = 0
	r.now = r.now.Add(1000 * time.Hour)
	r.run(reportOf("A a"))
}

func TestWithoutMemoryEveryRunPostsOneMessage(t *testing.T) {
	for _, r := range []*rig{webhookRig(t), botRig(t)} {
		r.store = nil
		report := with(coverage{modified: r.now}, reportOf("A a", "B b!"), results.Gap{Reason: "access-denied", Account: "222"})
		report.Notices = []results.Notice{{Reason: "lock-stale", State: "locked"}}
		for range 2 {
			want := []string{"2 incidents: 1 critical, 1 warning"}
			if r.cfg.Slack.Channel != "" {
				want = append(want, "apply B", "apply A")
			}
			posts := r.run(report, want...)
			if last := posts[len(posts)-1]; len(posts) > 1 && last.ThreadTS != posts[0].TS {
				t.Errorf("the details are not in the thread: %+v", last)
			}
			if got := posts[0].Content(); !strings.Contains(got, "Repair A") || !strings.Contains(got, "access-denied") || strings.Contains(got, "lock-stale") {
				t.Errorf("got %s", got)
			}
		}
		r.run(reportOf())
	}
}

func TestWhatWasNotCheckedIsNotResolved(t *testing.T) {
	r := webhookRig(t)
	r.run(reportOf("A a b @net @app"), "Title of A")
	r.run(missing("111"))
	r.run(missing("app"))
	r.run(&judge.Report{})
	r.run(missing("b", "A a @net @app"))
	r.run(missing("b"))
	// The other finding was settled by an earlier run.
	r.run(missing("a"), "Resolved")
}

func TestRunsOverDifferentStatesShareAnIncident(t *testing.T) {
	r := webhookRig(t)
	r.run(missing("app", "A a @net"), "Title of A")
	r.run(missing("net", "A a @app"))
	r.run(missing("app"))
	r.run(missing("net", "A a @app"))
	r.run(missing("net"), "Resolved")
}

func TestShards(t *testing.T) {
	r := webhookRig(t)
	unreadable := results.Gap{Reason: "state-unreadable", State: "broken"}
	shard := func(shard, other string, report *judge.Report, want ...string) {
		t.Helper()
		r.cfg.Shard = shard
		r.run(with(coverage{missed: []string{other}}, report, report.Gaps...), want...)
	}
	shard("1/2", "111", with(coverage{}, reportOf(), unreadable))
	shard("0/2", "222", with(coverage{}, reportOf("A a"), unreadable), "state-unreadable")
	shard("1/2", "111", reportOf("B b =222"), "Title of B")
	shard("0/2", "222", with(coverage{}, reportOf("A a"), unreadable))
	shard("1/2", "111", reportOf(), "Resolved: Title of B")
	shard("0/2", "222", reportOf(), "Resolved: Title of A")
}

func TestIgnoredIsNotFixed(t *testing.T) {
	accepted := with(coverage{accepted: []string{"a"}}, reportOf())
	r := webhookRig(t)
	r.run(reportOf("A a b"), "Title of A")
	r.run(accepted)
	r.run(reportOf())
	r.run(reportOf("A a"), "Warning: Title of A")

	r = botRig(t)
	r.run(reportOf("A a"), "Title of A", "fix A")
	r.run(accepted)
	if edits := r.slack.Updates(); len(edits) != 1 || !strings.Contains(edits[0].Content(), "Now ignored") {
		t.Errorf("got edits %+v", edits)
	}
}

func TestGaps(t *testing.T) {
	r := webhookRig(t)
	r.cfg.Slack.MinSeverity = "critical"
	gaps := func(message string) *judge.Report {
		return with(coverage{}, reportOf(),
			results.Gap{Reason: "access-denied", Account: "222", Call: "ec2:DescribeSubnets", Message: message},
			results.Gap{Reason: "state-unreadable", State: "broken", Message: message},
			results.Gap{Reason: "state-unreadable", State: "broken", Message: "again"},
			results.Gap{Reason: "state-locked", State: "busy", Transient: true})
	}
	r.run(gaps("request 1"), "Not checked: 2 gaps")
	r.run(gaps("request 2"))
	r.run(missing("222"))
	r.run(gaps("request 3"), "Not checked: 1 gap")

	locked := reportOf()
	locked.Notices = []results.Notice{{Reason: "lock-stale", State: "busy"}, {Reason: "ignore-unused"}}
	if got := r.run(locked, "Stale lock: 1 state*\n• `busy`")[0].Content(); strings.Contains(got, "Not checked") {
		t.Errorf("a state that was audited is called unchecked: %s", got)
	}
	r.run(locked)
	r.run(reportOf())
	r.run(locked, "Stale lock")
}

func TestGrace(t *testing.T) {
	r := webhookRig(t)
	justWritten := func(incidents ...string) *judge.Report {
		return with(coverage{modified: r.now}, reportOf(incidents...))
	}
	r.run(justWritten("Rollout a"))
	r.run(reportOf())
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

func TestThreads(t *testing.T) {
	r := botRig(t)
	first := r.run(reportOf("A a", "B b!"), "Critical: Title of B", "fix B", "Warning: Title of A", "fix A")
	if first[0].ThreadTS != "" || first[1].ThreadTS != first[0].TS || first[3].ThreadTS != first[2].TS {
		t.Fatalf("details are not in their threads: %+v", first)
	}
	r.cfg.Slack.Mentions = []string{"U123"}
	if m := r.run(reportOf("A a c!", "B b!"), "now worse: Title of A* <@U123>", "fix A")[0]; m.ThreadTS != first[2].TS || !m.Broadcast {
		t.Errorf("worse is not a reply shown in the channel: %+v", m)
	}
	r.cfg.Slack.Mentions = []string{"here"}
	second := r.run(reportOf("A a d!", "B b!"), "<!here>", "fix A")[0]
	if second.ThreadTS != "" {
		t.Error("@here was posted in a thread, where it notifies nobody")
	}

	before := len(r.slack.Updates())
	if m := r.run(reportOf("B b!"), "Resolved")[0]; m.ThreadTS != second.TS || m.Broadcast {
		t.Errorf("got %+v", m)
	}
	edits := r.slack.Updates()[before:]
	if len(edits) != 2 || edits[0].TS != first[2].TS || edits[1].TS != second.TS || !strings.Contains(edits[0].Content(), "Resolved: Title of A") {
		t.Errorf("got edits %+v", edits)
	}
}

func TestStorm(t *testing.T) {
	var incidents []string
	for i := range 500 {
		incidents = append(incidents, fmt.Sprintf("I%d f%d =%d", i, i, i%7))
	}
	incidents[499] += " down!"
	for _, r := range []*rig{webhookRig(t), botRig(t)} {
		bot := r.cfg.Slack.Channel != ""
		want := []string{"500 incidents: 1 critical, 499 warning"}
		if bot {
			want = append(want, "apply I499", "apply I0", "apply I1")
		}
		got := r.run(reportOf(incidents...), want...)[0].Content()
		if !strings.Contains(got, "Repair I499") || !strings.Contains(got, "incidents left out") {
			t.Errorf("got %s", got)
		}
		r.run(reportOf(incidents...))
		r.run(reportOf(incidents[:2]...), "Resolved: 498 incidents")
		if bot {
			r.shows("Still open, of 500 incidents: 2 warning*\n🟠 Title of I0 · 0 eu-west-1\n🟠 Title of I1 ·", "Resolved")
		}
		r.run(reportOf(), "Resolved: 2 incidents")
		r.run(reportOf())
		if bot {
			r.shows("Resolved: all 500 incidents", "Resolved", "Resolved")
		}
	}
}

func TestFailedRun(t *testing.T) {
	r := webhookRig(t)
	fail := func(cause string, want ...string) string {
		t.Helper()
		if err := r.dispatcher().Fail(t.Context(), errors.New(cause), r.now); err != nil {
			t.Fatal(err)
		}
		for _, m := range r.expect(want...) {
			return m.Content()
		}
		return ""
	}
	r.run(reportOf("A a"), "Title of A")
	if got := fail("request 1 to "+r.env["SLACK_WEBHOOK_URL"], "could not run"); strings.Contains(got, "/services/") {
		t.Errorf("the webhook's URL was posted: %s", got)
	}
	fail("request 2")

	own := r.cfg
	r.cfg.Only = config.Only{Regions: []string{"eu-west-1"}}
	r.run(reportOf("A a"))
	fail("request 3", "regions eu-west-1")

	r.cfg = own
	fail("request 4")
	r.run(reportOf("A a"), "auditing again")
	r.run(reportOf("A a"))
	fail("request 5", "request 5")

	r.store = nil
	fail("request 6", "request 6")
	fail("request 7", "request 7")
}

func TestAddresses(t *testing.T) {
	r := webhookRig(t)
	r.env = nil
	one := inventory.Sighting{Account: "111", Group: "api", Address: "10.0.0.1", Endpoint: "vpce-1"}
	two := inventory.Sighting{Account: "111", Group: "db", Address: "10.0.0.2", Endpoint: "vpce-2"}
	want := func(addresses ...inventory.Sighting) {
		t.Helper()
		if got := r.dispatcher().Addresses(t.Context()); fmt.Sprint(got) != fmt.Sprint(addresses) {
			t.Fatalf("got %v, want %v", got, addresses)
		}
	}
	overtaken := r.dispatcher()
	overtaken.Addresses(t.Context())
	r.run(with(coverage{addresses: []inventory.Sighting{two, one}}, reportOf("A a")))
	if err := overtaken.Deliver(t.Context(), reportOf(), r.now); err != nil {
		t.Fatal(err)
	}
	want(one, two)
	r.run(missing("db"))
	want(two)
	r.run(reportOf())
	want()
}

func TestDryRun(t *testing.T) {
	r := botRig(t)
	r.run(reportOf("A a"), "Title of A", "fix A")
	if r.preview.Len() > 0 {
		t.Errorf("a real run wrote a preview: %s", &r.preview)
	}
	r.cfg.DryRun, r.env = true, nil
	r.run(reportOf("B b"))
	if err := r.dispatcher().Fail(t.Context(), errors.New("no state"), r.now); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"Slack channel #ops", "Warning: Title of B", "fix B", "Resolved: Title of A", "no state"} {
		if !strings.Contains(r.preview.String(), want) {
			t.Errorf("the preview lacks %q:\n%s", want, &r.preview)
		}
	}
	r.expect()

	r.preview.Reset()
	r.run(reportOf("B b"))
	if !strings.Contains(r.preview.String(), "Warning: Title of B") || len(r.slack.Updates()) > 0 {
		t.Error("the dry run stored or sent something")
	}

	r.preview.Reset()
	r.cfg.Slack.Channel, r.store = "", nil
	r.run(reportOf("C c"))
	if !strings.Contains(r.preview.String(), "fix C") {
		t.Errorf("with no settings at all, got %q", &r.preview)
	}
}
