package reconcile_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/reconcile"
)

func (w *world) ignore(rules ...reconcile.Ignore) { w.options.Ignores = rules }

func notices(r *reconcile.Report) (reasons []string) {
	for _, n := range r.Notices {
		reasons = append(reasons, n.Reason)
	}
	return reasons
}

func TestIgnoreSelectors(t *testing.T) {
	const dead = "10.0.1.99"
	all := cases{}
	for rule, matches := range map[reconcile.Ignore]bool{
		{Rule: "target-dangling"}:                      true,
		{Rule: "target-missing"}:                       false,
		{State: "s3://states/**"}:                      true,
		{State: "s3://states/*"}:                       false,
		{Resource: dead}:                               true,
		{Resource: "web"}:                              true,
		{Resource: "10.0.1.9"}:                         false,
		{Account: homeAccount, Region: homeRegion}:     true,
		{Account: otherAccount}:                        false,
		{Rule: "target-dangling", Region: otherRegion}: false,
		{Address: `module.edge["a"].aws_lb_target_group_attachment.web[0]`}: true,
		{Address: `module.edge["a"].aws_lb_target_group_attachment.web`}:    true,
		{Address: "module.edge"}:      true,
		{Address: "*.web"}:            true,
		{Address: "module.ed"}:        false,
		{Address: `module.edge["b"]`}: false,
		{Gap: "*"}:                    false,
	} {
		all[fmt.Sprint(rule)] = func(w *world) {
			w.store("prod/edge", w.web(dead).RecordTarget(`module.edge["a"].aws_lb_target_group_attachment.web[0]`, dead))
			w.ignore(rule)
			if !matches {
				w.equal("notices", notices(w.expect(critical("target-dangling", dead))), []string{"ignore-unused"})
				return
			}
			report := w.quiet()
			w.equal("ignored, incidents and notices", []int{report.Summary.Ignored, len(report.Incidents), len(report.Notices)}, []int{1, 0, 0})
		}
	}
	all.run(t)
}

func TestIgnore(t *testing.T) {
	cases{
		"it holds through its last day in UTC": func(w *world) {
			w.store("vpc", w.a.Record("aws_subnet.a"))
			w.a.Delete()
			w.ignore(reconcile.Ignore{Resource: w.a.ID, Expires: "2030-06-30"})
			w.options.Now = time.Date(2030, 7, 1, 1, 59, 0, 0, time.FixedZone("east", 2*3600))
			w.equal("notices", notices(w.quiet()), []string(nil))
			w.options.Now = w.options.Now.Add(time.Minute)
			w.equal("notices", notices(w.expect(warning("subnet-missing", w.a.ID))), []string{"ignore-expired"})
		},
		"naming the cause silences the whole incident": func(w *world) {
			l := w.storeLink(w.link())
			l.endpoint.Move(w.a2, w.b2)
			w.ignore(reconcile.Ignore{Resource: l.endpoint.ID})
			w.equal("ignored", w.quiet().Summary.Ignored, len(l.stale())+len(l.dead()))
		},
		"what is left keeps its ID, and sets the severity and the fix": func(w *world) {
			l := w.storeLink(w.link())
			l.endpoint.Move(w.a2, w.b2)
			before := w.incident(w.audit())
			w.ignore(reconcile.Ignore{State: stateURL("edge")})
			after := w.incident(w.expect(l.stale()))
			w.equal("ID", after.ID, before.ID)
			w.equal("severity", after.Severity, reconcile.Warning)
			w.equal("steps", len(after.Fix), 2)
		},
		"a finding stands while one location is not ignored": func(w *world) {
			w.store("vpc", w.a.Record("aws_subnet.a"))
			w.store("app", fakeaws.Output("subnet", w.a.ID))
			w.a.Delete()
			w.ignore(reconcile.Ignore{State: stateURL("app")})
			report := w.expect(warning("subnet-missing", w.a.ID))
			w.equal("locations", report.Findings[0].Locations, []reconcile.Location{{State: stateURL("vpc"), Address: "aws_subnet.a"}})
			w.equal("ignored and notices", []int{report.Summary.Ignored, len(report.Notices)}, []int{0, 0})
			w.equal("accepted", report.Coverage.Accepted(report.Findings[0].Fingerprint), false)
		},
		"gaps are accepted by reason and place": func(w *world) {
			w.store("app", w.anchor(), newNetwork(w.stranger(), "10.0").a.Record("aws_subnet.a"))
			w.damage("old")
			w.ignore(reconcile.Ignore{Account: otherAccount}, reconcile.Ignore{Gap: "account-unreachable", Account: homeAccount})
			w.expect(gap("account-unreachable"), gap("state-unreadable"))
			w.ignore(reconcile.Ignore{Gap: "account-unreachable", Account: otherAccount}, reconcile.Ignore{Gap: "*", State: stateURL("old")})
			summary := w.quiet().Summary
			w.equal("ignored and gaps", []int{summary.Ignored, summary.Gaps}, []int{2, 0})
		},
		"only a run that saw everything calls one unused": func(w *world) {
			w.store("app", w.anchor())
			w.ignore(reconcile.Ignore{Rule: "subnet-missing"}, reconcile.Ignore{Rule: "plan-unknown-keys"})
			w.equal("notices", notices(w.quiet()), []string{"ignore-unused"})
			w.collect.Regions = []string{homeRegion}
			w.equal("notices when narrowed", notices(w.quiet()), []string(nil))
			w.collect.Regions = nil
			w.damage("old")
			w.equal("notices with a gap", notices(w.expect(gap("state-unreadable"))), []string(nil))
		},
	}.run(t)
}
