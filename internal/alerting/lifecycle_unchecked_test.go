package alerting

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/testing/audittest"
)

// audit runs a real audit with the rig's memory, and returns the fingerprints of its findings.
func (r *rig) audit(e *copiedEstate) (fingerprints []string) {
	r.t.Helper()
	r.now = r.now.Add(time.Minute)
	d := r.dispatcher()
	report := e.auditWith(d.Addresses(r.t.Context()))
	if err := d.Deliver(r.t.Context(), report, r.now); err != nil {
		r.t.Fatal(err)
	}
	for _, f := range report.Findings {
		fingerprints = append(fingerprints, f.Fingerprint)
	}
	return fingerprints
}

func (r *rig) saidResolved() bool {
	return slices.ContainsFunc(r.slack.Messages(), func(m fakeaws.Message) bool { return strings.Contains(m.Content(), "Resolved") })
}

// staysOpen announces a stale holder, lets something happen, and expects the same findings until the holder is fixed.
func staysOpen(t *testing.T, holder holderKind, meanwhile func(*rig, *copiedEstate)) {
	t.Parallel()
	r, e := webhookRig(t), newCopiedEstate(t, holder)
	r.cfg.Alerts.Grace = 0
	e.Equal("findings at first", r.audit(e), []string{})
	e.replaceOwner()
	announced := r.audit(e)
	if len(announced) == 0 {
		t.Fatal("the stale holder was not found")
	}
	meanwhile(r, e)
	for range 2 {
		e.Equal("findings afterwards", r.audit(e), announced)
	}
	if r.saidResolved() {
		r.shows("no end before the fix")
	}
	e.heal()
	e.Equal("findings after the fix", r.audit(e), []string{})
	e.Equal("resolved after the fix", r.saidResolved(), true)
}

func TestOneBlindAuditLosesNothing(t *testing.T) {
	for kind, holder := range holderKinds {
		for name, blind := range blindSpots {
			t.Run(kind+"/"+name, func(t *testing.T) {
				staysOpen(t, holder, func(r *rig, e *copiedEstate) {
					blind(e)
					r.audit(e)
					e.clearBlindSpots()
				})
			})
		}
	}
}

func TestIncidentStaysOpenWhenItsStateMoves(t *testing.T) {
	for kind, holder := range holderKinds {
		t.Run(kind, func(t *testing.T) { staysOpen(t, holder, func(_ *rig, e *copiedEstate) { e.moveState() }) })
		t.Run(kind+" during a blind audit", func(t *testing.T) {
			staysOpen(t, holder, func(r *rig, e *copiedEstate) {
				e.moveState()
				e.Deny("DescribeNetworkInterfaces")
				r.audit(e)
				e.clearBlindSpots()
			})
		})
	}
}

func TestIncidentStaysOpenWhenItsHolderIsRenamed(t *testing.T) {
	r, e := webhookRig(t), newCopiedEstate(t, holderKinds["any other resource"])
	r.cfg.Alerts.Grace = 0
	r.audit(e)
	e.replaceOwner()
	announced := r.audit(e)
	e.held[1].Address = "aws_ssm_document.renamed"
	e.Store(e.stateName(), e.held...)
	for range 2 {
		e.Equal("findings", len(r.audit(e)), len(announced))
	}
	e.Equal("resolved", r.saidResolved(), false)
}

func TestAddressThatIsNoLongerHeldIsForgotten(t *testing.T) {
	for _, kind := range []string{"target", "DNS record", "firewall rule", "any other resource"} {
		t.Run(kind, func(t *testing.T) {
			r, e := webhookRig(t), newCopiedEstate(t, holderKinds[kind])
			remembers := func(address string) bool {
				return slices.ContainsFunc(r.dispatcher().Addresses(t.Context()), func(a inventory.Sighting) bool { return a.Address == address })
			}
			old := e.owner.IP
			r.audit(e)
			e.Equal("remembered while it is held", remembers(old), true)
			e.replaceOwner()
			e.heal()
			r.audit(e)
			e.Equal("remembered afterwards", remembers(old), false)
		})
	}
}

func TestAnotherEnvironmentTakesNoMemoryOfTheSameAddress(t *testing.T) {
	r, e := webhookRig(t), newCopiedEstate(t, holderKinds["any other resource"])
	r.audit(e)
	e.replaceOwner()
	e.Store("twin", audittest.Holding("aws_ssm_document.db", "host", "10.9.9.9"), e.held[1])
	for _, f := range e.auditWith(r.dispatcher().Addresses(t.Context())).Findings {
		e.Equal("locations", f.Locations, []results.Location{{State: audittest.StateURL(e.stateName()), Address: "aws_ssm_document.db"}})
	}
}

func TestResolvedWaitsForAnUncheckedIncidentOnTheSamePath(t *testing.T) {
	unchecked := func() *judge.Report { return onPath(results.StatusOK, missing("b")) }
	t.Run("until it is checked", func(t *testing.T) {
		r := webhookRig(t)
		r.run(onPath(results.StatusBroken, reportOf("A a!", "B b!")), "2 incidents")
		r.run(unchecked())
		r.run(onPath(results.StatusOK, reportOf()), "Resolved: 2 incidents")
	})
	t.Run("at another destination", func(t *testing.T) {
		r := webhookRig(t)
		r.env["OTHER"] = r.slack.Channel("other").Webhook().URL()
		r.cfg.Slack.Routes = []config.Route{{Rules: []string{"rule-b"}, WebhookEnv: "OTHER"}}
		r.run(onPath(results.StatusBroken, reportOf("A a!", "B b!")), "Critical", "Critical")
		r.run(unchecked())
		r.run(onPath(results.StatusOK, reportOf()), "Resolved", "Resolved")
	})
	t.Run("and not on another path", func(t *testing.T) {
		r := webhookRig(t)
		r.run(reportOf("A a!"), "Title of A")
		both := onPath(results.StatusBroken, reportOf("A a!", "B b!"))
		both.Incidents[0].Paths = nil
		r.run(both, "Title of B")
		r.run(unchecked(), "Resolved: Title of A")
	})
}

func TestClockThatStepsBackHoldsUpNoAlert(t *testing.T) {
	for _, step := range []time.Duration{5 * time.Minute, 30 * time.Minute, 3 * time.Hour, 400 * 24 * time.Hour} {
		after := func(name string, before, then func(*rig)) {
			t.Run(step.String()+"/"+name, func(t *testing.T) {
				r := webhookRig(t)
				r.run(reportOf("A a down!"), "Title of A")
				before(r)
				r.now = r.now.Add(-step)
				then(r)
			})
		}
		after("an incident returns",
			func(r *rig) { r.run(reportOf(), "Resolved") },
			func(r *rig) { r.run(reportOf("A a down!"), "Critical") })
		after("an outage returns inside an incident",
			func(r *rig) { r.run(reportOf("A a")) },
			func(r *rig) { r.run(reportOf("A a down!"), "now worse") })
		after("an incident ends", func(*rig) {}, func(r *rig) { r.run(reportOf(), "Resolved") })
		after("a reminder is due", func(*rig) {}, func(r *rig) {
			r.run(reportOf("A a down!"))
			r.now = r.now.Add(r.cfg.Alerts.RemindAfter)
			r.run(reportOf("A a down!"), "still open")
		})
		gap := results.Gap{Reason: "throttled", Account: "222"}
		after("a gap closes and opens again",
			func(r *rig) { r.run(with(coverage{}, reportOf("A a down!"), gap), "Not checked") },
			func(r *rig) {
				r.run(reportOf("A a down!"))
				r.run(with(coverage{}, reportOf("A a down!"), gap), "Not checked")
			})
	}
}
