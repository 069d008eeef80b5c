package alerting

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/testing/audittest"
)

// working puts a report's incidents on one path, on which so many of three targets work.
func working(targets int, report *judge.Report) *judge.Report {
	status := map[int]results.Status{0: results.StatusBroken, 1: results.StatusDegraded, 2: results.StatusDegraded, 3: results.StatusOK}[targets]
	path := &onPath(status, report).Paths[0]
	path.Stages = nil
	for i := range 3 {
		path.Stages = append(path.Stages, results.Stage{Kind: results.StageTarget, ID: fmt.Sprint("10.0.0.", i), Status: results.StatusBroken})
		if i < targets {
			path.Stages[i].Status = results.StatusOK
		}
	}
	return report
}

// firing renames the rule of a report's first finding.
func firing(rule string, report *judge.Report) *judge.Report {
	report.Findings[0].Rule = rule
	return report
}

func TestWorseMeansThatMoreTrafficIsLost(t *testing.T) {
	r := webhookRig(t)
	r.run(working(2, reportOf("A dangling!")), "Critical")
	r.run(working(2, reportOf("A missing!")))
	r.run(onPath(results.StatusUnknown, reportOf("A missing!")))
	r.run(working(1, reportOf("A missing! second!")), "now worse")
	r.run(firing("target-reassigned", working(1, reportOf("A stranger! missing!"))), "now worse")

	// A total outage is news without a new finding, but only once.
	r.run(working(0, reportOf("A missing!")), "now worse")
	r.run(working(0, reportOf("A third!")))
	r.run(working(1, reportOf("A third!")))
	r.run(working(0, reportOf("A third!")))

	// What counts is the loss since the path last recovered.
	r.run(working(3, reportOf("A fourth!")))
	r.run(working(2, reportOf("A fifth!")), "now worse")
}

func TestLossThatCannotBeMeasuredIsTakenToBeWorse(t *testing.T) {
	r := webhookRig(t)
	r.run(working(2, reportOf("A a!")), "Critical")
	clientsCutOff := working(2, reportOf("A a! b!"))
	clientsCutOff.Paths[0].Stages = append(clientsCutOff.Paths[0].Stages, results.Stage{Kind: results.StageWayIn, Status: results.StatusDegraded})
	r.run(clientsCutOff, "now worse")
	r.run(onPath(results.StatusUnknown, reportOf("A a! b! c!")), "now worse")
}

func TestWorseningThatCouldNotBeSentIsSentLater(t *testing.T) {
	r := webhookRig(t)
	r.run(working(2, reportOf("A a!")), "Critical")
	remove := r.cloud.Inject(fakeaws.Fault{Kind: fakeaws.Expired})
	wantError(t, r.try(working(1, reportOf("A a! b!"))), "cannot post")
	remove()
	r.run(working(1, reportOf("A a! b!")), "now worse")
}

func TestFlappingMeansTheSameCauseAgain(t *testing.T) {
	down := func(spec string) *judge.Report { return firing("target-group-down", reportOf(spec)) }
	for name, c := range map[string]struct {
		first, second *judge.Report
		want          string
	}{
		"other addresses":  {firing("target-dangling", reportOf("A a!")), firing("target-dangling", reportOf("A b!")), "Critical, back again, flapping: "},
		"the same symptom": {down("A down!"), down("A down!"), "Critical, back again, flapping: "},
		"another rule":     {reportOf("A moved!"), down("A down!"), "Critical: "},
		"only its symptom": {down("A down! closed!"), down("A down!"), "Critical: "},
	} {
		t.Run(name, func(t *testing.T) {
			r := webhookRig(t)
			r.run(c.first, "Critical")
			r.run(reportOf(), "Resolved")
			r.run(c.second, c.want)
		})
	}
}

func TestAnotherCauseEndsFlapping(t *testing.T) {
	r := webhookRig(t)
	r.run(reportOf("A a"), "Warning")
	r.run(reportOf(), "Resolved")
	r.run(reportOf("A a"), "flapping")
	r.run(reportOf())
	r.run(reportOf("A b"), "Warning, now worse: ")
	r.run(reportOf(), "Resolved")
}

func reactingRig(t *testing.T) *rig {
	r := botRig(t)
	r.slack.SetScopes("chat:write", "reactions:read")
	return r
}

// nextDay runs once a reminder is due.
func (r *rig) nextDay(report *judge.Report, want ...string) []fakeaws.Message {
	r.t.Helper()
	r.now = r.now.Add(24 * time.Hour)
	return r.run(report, want...)
}

func TestEyesStopRemindersButNotWorsening(t *testing.T) {
	r := reactingRig(t)
	r.cfg.Slack.Mentions = []string{"here"}
	card := r.run(reportOf("A a"), "Title of A", "react with 👀")[0]
	r.slack.React(card, "thumbsup", "U0OTHER")
	r.nextDay(reportOf("A a"), "still open", "apply A")

	r.slack.React(card, "eyes", "U0ONCALL", "!channel")
	r.nextDay(reportOf("A a"))
	r.shows("*Taken by:* <@U0ONCALL>\n")

	// The worsening has a new card, and the reaction on the old one still counts.
	r.run(reportOf("A a b!"), "now worse", "apply A")
	r.nextDay(reportOf("A a b!"))

	r.slack.React(card, "eyes")
	r.run(reportOf("A a b!"), "still open", "apply A")
	if now := r.slack.Timeline()[1].Content(); strings.Contains(now, "Taken by") {
		t.Errorf("it was handed back, but the card says:\n%s", now)
	}
}

func TestEyesOnAReminderCount(t *testing.T) {
	r := reactingRig(t)
	r.run(reportOf("A a"), "Title of A", "apply A")
	r.slack.React(r.nextDay(reportOf("A a"), "still open", "apply A")[0], "eyes", "U0ONCALL")
	r.nextDay(reportOf("A a"))
}

func TestUnreadReactionsChangeNothingAndFailNoRun(t *testing.T) {
	r := reactingRig(t)
	r.slack.React(r.run(reportOf("A a", "B b"), "Title of A", "apply A", "Title of B", "apply B")[0], "eyes", "U0ONCALL")
	r.run(reportOf("A a", "B b"))
	r.cloud.Inject(fakeaws.Fault{Kind: fakeaws.Throttled, Action: "reactions.get"})
	r.nextDay(reportOf("A a", "B b"), "still open: Title of B", "apply B")
}

func TestWithoutTheScopeAllElseWorks(t *testing.T) {
	r := reactingRig(t)
	verdict := func() CheckResult { checks := r.dispatcher().Check(t.Context()); return checks[len(checks)-1] }
	r.slack.React(r.run(reportOf("A a"), "Title of A", "apply A")[0], "eyes", "U0ONCALL")
	r.nextDay(reportOf("A a"))
	if got := verdict(); got.Label != "Slack reactions" || got.Err != nil {
		t.Errorf("with the scope: %+v", got)
	}

	r.slack.SetScopes("chat:write")
	if details := r.run(reportOf("A a"), "still open", "apply A")[1].Content(); strings.Contains(details, "👀") {
		t.Errorf("it offers what cannot work:\n%s", details)
	}
	wantError(t, verdict().Err, "reactions:read")
	if !verdict().Optional {
		t.Error("the missing scope counts as a failure")
	}
}

func TestEveryIncidentOfManyHasItsReactionsRead(t *testing.T) {
	r := reactingRig(t)
	var specs []string
	for i := range maxReactionReads + 10 {
		if specs = append(specs, fmt.Sprintf("I%d f%[1]d", i)); len(specs)%10 == 0 {
			must(t, r.try(reportOf(specs...)))
		}
	}
	for _, card := range r.slack.Timeline() {
		r.slack.React(card, "eyes", "U0ONCALL")
	}
	r.read = len(r.slack.Messages())
	for range 8 {
		r.run(reportOf(specs...))
	}
	for _, card := range r.slack.Timeline() {
		holds(t, card, "Taken by")
	}
}

func TestPrintedIgnoreRuleAcceptsOnlyItsIncident(t *testing.T) {
	w := audittest.NewWorld(t)
	link, server := w.Link(), w.C.Instance()
	group := w.VPC.TargetGroup("web", 80).SetType("instance").Register(server.ID)
	w.Cloud.Bucket("states", audittest.HomeRegion).Put("all.tfstate", fakeaws.NewState(append(append(link.Upstream(),
		audittest.Declare(link.Group, link.Endpoint.IPs()...)...), audittest.Declare(group, server.ID)...)...).JSON())
	link.Endpoint.Move(w.A2, w.B2)
	server.Terminate()
	report := w.Audit()
	if len(report.Incidents) != 2 {
		t.Fatalf("got %+v", report.Incidents)
	}
	report.Incidents[0].Title = "a \"title\" with ``` }, <!here> \\ and\na break"

	r := botRig(t)
	must(t, r.try(report))
	var rule string
	for _, m := range r.slack.Messages() {
		if found := regexp.MustCompile(`(?m)^- \{incident: "` + report.Incidents[0].ID + `.*$`).FindString(m.Content()); found != "" {
			rule = html.UnescapeString(found)
		}
	}
	cfg, err := config.Load(strings.NewReader("ignore:\n  " + rule))
	must(t, err)
	for days, want := range map[int]int{7: 1, 8: 2} {
		w.Options.Options = collect.AuditOptionsFrom(cfg, r.now.AddDate(0, 0, days))
		if left := w.Audit().Incidents; len(left) != want || left[want-1].ID != report.Incidents[1].ID {
			t.Errorf("after %d days, %q leaves %+v", days, rule, left)
		}
	}
}

func TestRoutesSelectByTheTagsOfRecordedResources(t *testing.T) {
	r := botRig(t)
	r.skipReplies = true
	for channel, tags := range map[string]map[string]string{
		"orders": {"Team": "orders"}, "billing": {"Team": "billing"}, "orders-test": {"Team": "orders", "Stage": "test"},
	} {
		r.slack.Channel(channel)
		r.cfg.Slack.Routes = append(r.cfg.Slack.Routes, config.Route{Channel: channel, Tags: tags})
	}

	w := audittest.NewWorld(t)
	w.Collect.TagKeys = collect.OptionsFrom(r.cfg).TagKeys
	var resources []fakeaws.Resource
	var servers []*fakeaws.Instance
	for _, team := range []string{"orders", "billing"} {
		server := w.C.Instance()
		group := w.VPC.TargetGroup(team, 80).SetType("instance").Register(server.ID)
		declared := audittest.Declare(group, server.ID)
		declared[0] = declared[0].With("tags_all", map[string]string{"Team": team, "Stage": "prod"})
		resources, servers = append(resources, declared...), append(servers, server)
	}
	w.Cloud.Bucket("states", audittest.HomeRegion).Put("all.tfstate", fakeaws.NewState(resources...).JSON())
	servers[0].Terminate()
	report := w.Audit()
	report.Gaps = []results.Gap{{Reason: "access-denied", Account: "222"}}
	r.run(report, "#ops ", "#orders ")
}
