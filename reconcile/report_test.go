package reconcile_test

import (
	"testing"

	"github.com/enidrift/enidrift/reconcile"
)

// Alert memory and users' own tools store these values. If this test fails, mend the code.
func TestFingerprintsNeverChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	l := w.storeLink(w.linkTo(w.vpc.Endpoint("sqs", w.a)))
	l.endpoint.Move(w.a2)

	report := w.expect(l.stale(), l.dead())
	got := map[string]string{"incident": w.incident(report).ID}
	for _, f := range report.Findings {
		got[f.Rule] = f.Fingerprint
	}
	w.equal("fingerprints", got, map[string]string{
		"incident":                  "1edb5668f2a03999",
		"endpoint-subnets-mismatch": "eded98512a54f91b",
		"endpoint-enis-mismatch":    "533273859200dc41",
		"endpoint-eni-unregistered": "eb74b14a4f3bbebd",
		"eni-dangling":              "7798044f74f0a0f9",
		"target-dangling":           "9b926104bb6384b4",
		"target-group-down":         "91d6c52146ca8498",
	})
}

func TestAuditIsRepeatable(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	l := w.storeLink(w.link())
	w.store("web", declare(w.web(l.ips...), l.ips...)...)
	w.damage("old")
	l.endpoint.Move(w.a2, w.b2)

	first, second := w.audit(), w.audit()
	first.Coverage, second.Coverage = nil, nil
	w.equal("report", second, first)
}

func TestZeroSnapshot(t *testing.T) {
	t.Parallel()
	report := reconcile.Audit(reconcile.Snapshot{}, reconcile.Options{})
	if report.Incidents == nil || report.Findings == nil || report.Gaps == nil || report.Notices == nil {
		t.Errorf("a list is nil: %+v", report)
	}
	if report.Coverage.Checked(reconcile.Finding{Locations: []reconcile.Location{{State: "any"}}}) {
		t.Error("a run that read nothing vouches for a finding")
	}
}
