package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// recordedPlans is where the plans that real Terraform wrote are, from the repository's root.
const recordedPlans = "internal/preflight/testdata"

// planShape is a kind of large plan, made of copies of a recorded one.
type planShape struct {
	name, recording string
	// unchanged makes every copy but the first a no-op.
	unchanged bool
	// findings is how many each changing copy has.
	findings int
	layouts  []planLayout
}

// planLayout is how the copies lie in the configuration.
type planLayout string

const (
	moduleInstances planLayout = "instances of one module"
	moduleCalls     planLayout = "separate module calls"
	resourceKeys    planLayout = "keys of the root's blocks"
)

var planShapes = []planShape{
	{"many endpoints move", "move-subnets-aws6", false, 1, []planLayout{moduleInstances, moduleCalls, resourceKeys}},
	{"many move, with stale ENIs", "move-subnets-aws5", false, 2, []planLayout{moduleInstances, moduleCalls, resourceKeys}},
	{"one move among no-ops", "move-subnets-aws6", true, 1, []planLayout{moduleInstances, moduleCalls, resourceKeys}},
	{"a clean first apply", "first-apply", false, 0, []planLayout{moduleInstances, moduleCalls, resourceKeys}},
	// Under shared blocks, these two would be one finding however large the plan.
	{"racing lookups", "subnet-lookup-race", false, 1, []planLayout{moduleInstances, moduleCalls}},
	{"`for_each` over ENIs", "for-each-over-enis", false, 1, []planLayout{moduleInstances, moduleCalls}},
}

// plans checks each shape at a size and at ten times that, and reports its worst layout.
func (b *bench) plans(ctx context.Context) error {
	const changes = 10_000
	for _, shape := range planShapes {
		var worst float64
		var slowest time.Duration
		for _, layout := range shape.layouts {
			small, err := b.checkPlan(ctx, shape, layout, changes, 3)
			if err != nil {
				return err
			}
			large, err := b.checkPlan(ctx, shape, layout, 10*changes, 1)
			if err != nil {
				return err
			}
			detail("  "+string(layout), "%.2f s, then %.2f s and %s", small.CPU.Seconds(), large.CPU.Seconds(), mebibytes(large.PeakMiB))
			worst, slowest = max(worst, large.CPU.Seconds()/small.CPU.Seconds()), max(slowest, large.CPU)
		}
		b.check(fmt.Sprintf("CPU for %s changes over %s: %s", count(10*changes), count(changes), shape.name),
			fmt.Sprintf("%.1f times, to %s", worst, seconds(slowest)), "12 times", worst <= 12)
	}
	return nil
}

// checkPlan returns the median of some runs of the plan check, and fails if a finding is missing or there is a gap.
func (b *bench) checkPlan(ctx context.Context, shape planShape, layout planLayout, changes, runs int) (usage, error) {
	text, copies, err := largePlan(recordedPlans, shape, layout, changes)
	file := filepath.Join(b.scratch, "plan.json")
	if err == nil {
		err = os.WriteFile(file, text, 0o600)
	}
	if err != nil {
		return usage{}, err
	}
	byCPU := map[time.Duration]usage{}
	var times []time.Duration
	for range runs {
		// An empty environment, unlike a nil one, leaves out the caller's Go settings.
		used, stdout, err := b.measure(ctx, append([]string{}, b.env...), b.binary, "plan", file, "--format", "json", "--fail-on", "never")
		if err != nil {
			return usage{}, err
		}
		var report struct {
			Summary struct{ Findings, Gaps int }
		}
		if err := json.Unmarshal(stdout, &report); err != nil {
			return usage{}, fmt.Errorf("reading the report: %w", err)
		}
		if want := shape.wantFindings(copies); report.Summary.Findings != want || report.Summary.Gaps > 0 {
			return usage{}, fmt.Errorf("%s, as %s: want %d findings and no gap, got %+v", shape.name, layout, want, report.Summary)
		}
		byCPU[used.CPU], times = used, append(times, used.CPU)
	}
	return byCPU[median(times)], nil
}

func (s planShape) wantFindings(copies int) int {
	if s.unchanged {
		return s.findings
	}
	return s.findings * copies
}
