package main

import (
	"bytes"
	"runtime"
	"testing"

	"github.com/enidrift/enidrift/internal/preflight"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// Allocated bytes stand in for time here, since they do not vary from run to run.
func TestLargePlansKeepTheirFindingsAndGrowLinearly(t *testing.T) {
	for _, shape := range planShapes {
		for _, layout := range shape.layouts {
			allocated := func(changes int) float64 {
				text, copies, err := largePlan("../../../"+recordedPlans, shape, layout, changes)
				if err != nil {
					t.Fatal(err)
				}
				plan, err := tfstate.DecodePlan(bytes.NewReader(text))
				if err != nil {
					t.Fatal(err)
				}
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				report := preflight.Check(preflight.Input{Plan: plan}, results.Options{})
				runtime.ReadMemStats(&after)
				if s := report.Summary; s.Findings != shape.wantFindings(copies) || s.Gaps > 0 {
					t.Errorf("%s, as %s: %d copies have %d findings and %d gaps", shape.name, layout, copies, s.Findings, s.Gaps)
				}
				return float64(after.TotalAlloc-before.TotalAlloc) / float64(copies)
			}
			if small, large := allocated(100), allocated(800); large > 1.3*small {
				t.Errorf("%s, as %s: each copy takes %.0f bytes in a small plan, and %.0f in a large one", shape.name, layout, small, large)
			}
		}
	}
}
