package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// Each example is a whole audit, so TestMain makes the examples few and always the same.
// For a longer search, pass -rapid.checks=2000 -rapid.seed=0.

func TestHealthyEstateIsQuiet(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		e := NewEstate(t)
		e.Scatter()
		e.Equal("not verified", e.Quiet().Summary.TargetsNotVerified, 0)
	})
}

func TestEachDriftIsFound(t *testing.T) {
	t.Parallel()
	for _, rule := range judge.Rules() {
		// These depend on what the states hold, and not on a change in AWS.
		if rule.ID == "target-group-empty" || rule.ID == "target-declared-twice" {
			continue
		}
		t.Run(rule.ID, func(t *testing.T) {
			t.Parallel()
			rapid.Check(t, func(t *rapid.T) {
				e := NewEstate(t)
				e.Scatter()
				resource := Drifts[rule.ID](e.Stacks[len(e.Stacks)-1])
				report := e.Audit()
				if !slices.ContainsFunc(report.Findings, func(f results.Finding) bool { return f.Rule == rule.ID && f.Resource == resource }) {
					t.Errorf("nothing about %s among %+v", resource, report.Findings)
				}
				e.Equal("gaps", report.Gaps, []results.Gap{})
				e.Incident(report)
			})
		})
	}
}

// identities returns what must not depend on how the work or the states are divided.
func identities(r *judge.Report) (all []string) {
	for _, f := range r.Findings {
		if f.Rule == "subnet-lookup-stale" {
			// It is graver if its own state copied its answer.
			f.Severity = ""
		}
		if f.Rule != "target-group-empty" {
			all = append(all, fmt.Sprint(f.Rule, " ", f.Severity, " ", f.Resource, " ", f.Fingerprint, " in ", f.Incident))
		}
	}
	return Sorted(all)
}

func TestSplittingStatesChangesNoIdentity(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		e := NewEstate(t)
		e.DriftAll()
		e.Store("all", e.Records...)
		whole := e.Audit()
		e.Scatter()
		e.Equal("findings", identities(e.Audit()), identities(whole))
	})
}

func TestShardsAddUp(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		e := NewEstate(t)
		e.DriftAll()
		e.Scatter()
		whole := e.Audit().Findings

		var parts []results.Finding
		e.Collect.Shards = rapid.IntRange(2, 4).Draw(t, "shards")
		for e.Collect.Shard = range e.Collect.Shards {
			parts = append(parts, e.Audit().Findings...)
		}
		byFingerprint := func(a, b results.Finding) int { return strings.Compare(a.Fingerprint, b.Fingerprint) }
		slices.SortFunc(whole, byFingerprint)
		slices.SortFunc(parts, byFingerprint)
		e.Equal("findings", parts, whole)
	})
}
