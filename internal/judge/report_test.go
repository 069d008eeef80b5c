package judge_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// Alert memory and users' own tools store these values. If this test fails, fix the code.
func TestFingerprintsNeverChange(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	l := w.StoreLink(w.LinkTo(w.VPC.Endpoint("sqs", w.A)))
	l.Endpoint.Move(w.A2)

	report := w.Expect(l.Stale(), l.Dead())
	got := map[string]string{"incident": w.Incident(report).ID}
	for _, f := range report.Findings {
		got[f.Rule] = f.Fingerprint
	}
	w.Equal("fingerprints", got, map[string]string{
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
	w := NewWorld(t)
	l := w.StoreLink(w.Link())
	w.Store("web", Declare(w.Web(l.IPs...), l.IPs...)...)
	w.Damage("old")
	l.Endpoint.Move(w.A2, w.B2)

	first, second := w.Audit(), w.Audit()
	first.Coverage, second.Coverage = nil, nil
	w.Equal("report", second, first)
}

func TestZeroSnapshot(t *testing.T) {
	t.Parallel()
	report := judge.Audit(judge.Open(judge.Snapshot{}), judge.Options{})
	if report.Incidents == nil || report.Findings == nil || report.Gaps == nil || report.Notices == nil {
		t.Errorf("a list is nil: %+v", report)
	}
	if report.Coverage.Checked(results.Finding{Locations: []results.Location{{State: "any"}}}) {
		t.Error("a run that read nothing claims to have checked a finding")
	}
}
