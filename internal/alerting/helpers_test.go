package alerting

import (
	"bytes"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

// rig runs a fresh Dispatcher for every audit, as a CronJob does, against a fake Slack.
type rig struct {
	t     testing.TB
	cloud *fakeaws.Cloud
	slack *fakeaws.Slack
	cfg   config.Config
	env   map[string]string
	store Store
	now   time.Time

	preview, log bytes.Buffer
	read         int
	// skipReplies makes expect pass over replies in threads.
	skipReplies bool
}

func webhookRig(t testing.TB) *rig {
	t.Helper()
	cloud := fakeaws.New()
	if err := cloud.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cloud.Close)
	r := &rig{t: t, cloud: cloud, slack: cloud.Slack(), cfg: config.Default(), store: NewInProcess(),
		now: time.Date(2026, 3, 1, 3, 0, 0, 0, time.UTC)}
	r.cfg.States = []config.State{{Source: "s3://states/"}}
	r.env = map[string]string{"SLACK_API_URL": r.slack.APIURL(), "SLACK_WEBHOOK_URL": r.slack.Channel("ops").Webhook().URL() + "\n"}
	return r
}

func botRig(t testing.TB) *rig {
	t.Helper()
	r := webhookRig(t)
	r.env = map[string]string{"SLACK_API_URL": r.slack.APIURL(), "SLACK_BOT_TOKEN": fakeaws.SlackToken + "\n"}
	r.cfg.Slack.Channel = "#ops"
	return r
}

func (r *rig) build() (*Dispatcher, error) {
	log := slog.New(slog.NewTextHandler(&r.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	return New(r.cfg, func(name string) string { return r.env[name] }, r.store, &r.preview, log)
}

func (r *rig) dispatcher() *Dispatcher {
	r.t.Helper()
	a, err := r.build()
	if err != nil {
		r.t.Fatal(err)
	}
	return a
}

// try delivers a report a minute after the last.
func (r *rig) try(report *judge.Report) error {
	r.t.Helper()
	r.now = r.now.Add(time.Minute)
	a := r.dispatcher()
	a.Addresses(r.t.Context())
	return a.Deliver(r.t.Context(), report, r.now)
}

// run delivers a report, and expects one new message for each of want, holding it.
func (r *rig) run(report *judge.Report, want ...string) []fakeaws.Message {
	r.t.Helper()
	if err := r.try(report); err != nil {
		r.t.Fatal(err)
	}
	return r.expect(want...)
}

func (r *rig) expect(want ...string) []fakeaws.Message {
	r.t.Helper()
	got := r.slack.Messages()[r.read:]
	r.read += len(got)
	got = slices.DeleteFunc(got, func(m fakeaws.Message) bool { return r.skipReplies && m.ThreadTS != "" })
	var contents []string
	for _, m := range got {
		if m.Blocks == nil {
			r.t.Errorf("Slack refused the blocks of %q", m.Text)
		}
		contents = append(contents, "#"+m.Channel+" "+m.Content())
	}
	if !slices.EqualFunc(contents, want, strings.Contains) {
		r.t.Fatalf("want messages holding %q, got %d:\n%s", want, len(got), strings.Join(contents, "\n=====\n"))
	}
	return got
}

// shows expects the channel, without replies and with all edits, to have one message for each of want, holding it.
func (r *rig) shows(want ...string) {
	r.t.Helper()
	var contents []string
	for _, m := range r.slack.Timeline() {
		contents = append(contents, m.Content())
	}
	if !slices.EqualFunc(contents, want, strings.Contains) {
		r.t.Fatalf("want the channel to show %q, got:\n%s", want, strings.Join(contents, "\n=====\n"))
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("want an error holding %q, got %v", want, err)
	}
}

// coverage has checked all but what it is told to miss.
type coverage struct {
	// missed holds accounts, states and resources.
	missed    []string
	accepted  []string
	modified  time.Time
	addresses []inventory.Sighting
}

func (c coverage) Checked(f results.Finding) bool {
	return !slices.Contains(c.missed, f.Account) && !slices.Contains(c.missed, f.Resource) &&
		!slices.ContainsFunc(f.Locations, func(at results.Location) bool { return slices.Contains(c.missed, at.State) })
}

func (c coverage) Closed(g results.Gap) bool {
	return !slices.Contains(c.missed, g.Account) && !slices.Contains(c.missed, g.State)
}
func (c coverage) Accepted(fingerprint string) bool {
	return slices.Contains(c.accepted, fingerprint)
}
func (c coverage) Identity(state string) string    { return state }
func (c coverage) Modified(string) time.Time       { return c.modified }
func (c coverage) Addresses() []inventory.Sighting { return c.addresses }

// reportOf makes an incident of each "ID finding finding…". A finding that
// ends in ! is critical and one that ends in ? is info. A word that begins with
// @ names a state, and one that begins with = the account.
func reportOf(incidents ...string) *judge.Report {
	report := &judge.Report{Coverage: coverage{}}
	for _, spec := range incidents {
		words := strings.Fields(spec)
		in := results.Incident{ID: words[0], Title: "Title of " + words[0], Cause: "The cause", Impact: "The impact",
			Steps:   []results.Step{{Summary: "Repair " + words[0], Commands: []string{"fix " + words[0]}}, {Summary: "Apply", Commands: []string{"apply " + words[0]}}},
			Account: "111", Region: "eu-west-1", Resource: "vpce-0abc"}
		var findings []results.Finding
		for _, word := range words[1:] {
			if state, ok := strings.CutPrefix(word, "@"); ok {
				in.Locations = append(in.Locations, results.Location{State: state, Address: "aws_vpc_endpoint.api"})
			} else if account, ok := strings.CutPrefix(word, "="); ok {
				in.Account = account
			} else {
				name := strings.TrimRight(word, "!?")
				severity := map[string]results.Severity{"": results.Warning, "!": results.Critical, "?": results.Info}[word[len(name):]]
				findings = append(findings, results.Finding{Rule: "rule-" + name, Fingerprint: name, Resource: name, Severity: severity, Incident: in.ID})
			}
		}
		if in.Locations == nil {
			in.Locations = []results.Location{{State: "s3://states/net"}}
		}
		for _, f := range findings {
			f.Account, f.Region, f.Locations = in.Account, in.Region, in.Locations[:1]
			report.Findings = append(report.Findings, f)
			if f.Severity.Rank() > in.Severity.Rank() {
				in.Severity = f.Severity
			}
		}
		report.Incidents = append(report.Incidents, in)
	}
	return report
}

func with(c coverage, report *judge.Report, gaps ...results.Gap) *judge.Report {
	report.Coverage, report.Gaps = c, gaps
	return report
}

func missing(what string, incidents ...string) *judge.Report {
	return with(coverage{missed: []string{what}}, reportOf(incidents...))
}
