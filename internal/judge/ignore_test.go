package judge_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func notices(r *judge.Report) (reasons []string) {
	for _, n := range r.Notices {
		reasons = append(reasons, n.Reason)
	}
	return reasons
}

func TestIgnoreSelectors(t *testing.T) {
	const dead = "10.0.1.99"
	all := Cases{}
	for rule, matches := range map[results.Ignore]bool{
		{Rule: "target-dangling"}:                      true,
		{Rule: "target-missing"}:                       false,
		{State: "s3://states/**"}:                      true,
		{State: "s3://states/*"}:                       false,
		{Resource: dead}:                               true,
		{Resource: "web"}:                              true,
		{Resource: "10.0.1.9"}:                         false,
		{Account: HomeAccount, Region: HomeRegion}:     true,
		{Account: OtherAccount}:                        false,
		{Rule: "target-dangling", Region: OtherRegion}: false,
		{Address: `module.edge["a"].aws_lb_target_group_attachment.web[0]`}: true,
		{Address: `module.edge["a"].aws_lb_target_group_attachment.web`}:    true,
		{Address: "module.edge"}:      true,
		{Address: "*.web"}:            true,
		{Address: "module.ed"}:        false,
		{Address: `module.edge["b"]`}: false,
		{Gap: "*"}:                    false,
	} {
		all[fmt.Sprint(rule)] = func(w *World) {
			w.Store("prod/edge", w.Web(dead).RecordTarget(`module.edge["a"].aws_lb_target_group_attachment.web[0]`, dead))
			w.Ignore(rule)
			if !matches {
				w.Equal("notices", notices(w.Expect(Critical("target-dangling", dead))), []string{"ignore-unused"})
				return
			}
			report := w.Quiet()
			w.Equal("ignored, incidents and notices", []int{report.Summary.Ignored, len(report.Incidents), len(report.Notices)}, []int{1, 0, 0})
		}
	}
	all.Run(t)
}

func TestIgnore(t *testing.T) {
	Cases{
		"it holds through its last day in UTC": func(w *World) {
			w.Store("vpc", w.A.Record("aws_subnet.a"))
			w.A.Delete()
			w.Ignore(results.Ignore{Resource: w.A.ID, Expires: "2030-06-30"})
			w.Options.Now = time.Date(2030, 7, 1, 1, 59, 0, 0, time.FixedZone("east", 2*3600))
			w.Equal("notices", notices(w.Quiet()), []string(nil))
			w.Options.Now = w.Options.Now.Add(time.Minute)
			w.Equal("notices", notices(w.Expect(Warning("subnet-missing", w.A.ID))), []string{"ignore-expired"})
		},
		"it ends at its time of day, in its zone": func(w *World) {
			w.Store("vpc", w.A.Record("aws_subnet.a"))
			w.A.Delete()
			w.Ignore(results.Ignore{Resource: w.A.ID, Expires: "2030-06-30T23:30:00-05:00"})
			w.Options.Now = time.Date(2030, 7, 1, 4, 29, 0, 0, time.UTC)
			w.Equal("notices", notices(w.Quiet()), []string(nil))
			w.Options.Now = w.Options.Now.Add(time.Minute)
			w.Equal("notices", notices(w.Expect(Warning("subnet-missing", w.A.ID))), []string{"ignore-expired"})
		},
		"naming the cause silences the whole incident": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Endpoint.Move(w.A2, w.B2)
			w.Ignore(results.Ignore{Resource: l.Endpoint.ID})
			w.Equal("ignored", w.Quiet().Summary.Ignored, len(l.Stale())+len(l.Dead()))
		},
		"what is left keeps its ID, and sets the severity and the fix": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Endpoint.Move(w.A2, w.B2)
			before := w.Incident(w.Audit())
			w.Ignore(results.Ignore{State: StateURL("edge")})
			after := w.Incident(w.Expect(l.Stale()))
			w.Equal("ID", after.ID, before.ID)
			w.Equal("severity", after.Severity, results.Warning)
			w.Equal("steps", len(after.Fix), 2)
		},
		"a finding stands while one location is not ignored": func(w *World) {
			w.Store("vpc", w.A.Record("aws_subnet.a"))
			w.Store("app", fakeaws.Output("subnet", w.A.ID))
			w.A.Delete()
			w.Ignore(results.Ignore{State: StateURL("app")})
			report := w.Expect(Warning("subnet-missing", w.A.ID))
			w.Equal("locations", report.Findings[0].Locations, []results.Location{{State: StateURL("vpc"), Address: "aws_subnet.a"}})
			w.Equal("ignored and notices", []int{report.Summary.Ignored, len(report.Notices)}, []int{0, 0})
			w.Equal("accepted", report.Coverage.Accepted(report.Findings[0].Fingerprint), false)
		},
		"gaps are accepted by reason and place": func(w *World) {
			w.Store("app", w.Anchor(), NewNetwork(w.Stranger(), "10.0").A.Record("aws_subnet.a"))
			w.Damage("old")
			w.Ignore(results.Ignore{Account: OtherAccount}, results.Ignore{Gap: "account-unreachable", Account: HomeAccount})
			w.Expect(Gap("account-unreachable"), Gap("state-unreadable"))
			w.Ignore(results.Ignore{Gap: "account-unreachable", Account: OtherAccount}, results.Ignore{Gap: "*", State: StateURL("old")})
			summary := w.Quiet().Summary
			w.Equal("ignored and gaps", []int{summary.Ignored, summary.Gaps}, []int{2, 0})
		},
		"only a run that saw everything calls one unused": func(w *World) {
			w.Store("app", w.Anchor())
			w.Ignore(results.Ignore{Rule: "subnet-missing"}, results.Ignore{Rule: "plan-unknown-keys"})
			w.Equal("notices", notices(w.Quiet()), []string{"ignore-unused"})
			w.Collect.Regions = []string{HomeRegion}
			w.Equal("notices when narrowed", notices(w.Quiet()), []string(nil))
			w.Collect.Regions = nil
			w.Damage("old")
			w.Equal("notices with a gap", notices(w.Expect(Gap("state-unreadable"))), []string(nil))
		},
	}.Run(t)
}
