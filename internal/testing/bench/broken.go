package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// findingsPerMove counts three each of eni-dangling, target-dangling and
// endpoint-eni-unregistered, two findings on the endpoint, and target-group-down.
const findingsPerMove = 12

// broken compares the audits of two estates in which every endpoint has moved.
// The larger has both more accounts and more in each, since either could make the cost grow faster than the findings.
func (b *bench) broken(ctx context.Context) error {
	small, large := brokenRuns{size: size{accounts: 10, servicesPerAccount: 15}}, brokenRuns{size: size{accounts: 20, servicesPerAccount: 75}}
	// The two take turns, so that a change in the machine's speed slows them alike.
	for range repeats {
		for _, runs := range []*brokenRuns{&small, &large} {
			a, stored, err := b.auditBroken(ctx, runs.size)
			if err != nil {
				return err
			}
			runs.cpu, runs.peak, runs.stored = append(runs.cpu, a.CPU.Seconds()), append(runs.peak, a.PeakMiB), append(runs.stored, stored)
		}
		detail("  CPU of one turn", "%.1f s, then %.1f s", small.cpu[len(small.cpu)-1], large.cpu[len(large.cpu)-1])
	}
	b.checkGrowth(fmt.Sprintf("CPU for %s findings over that for %s", count(large.states()*findingsPerMove), count(small.states()*findingsPerMove)),
		median(small.cpu), median(large.cpu), "%.1f s")
	b.checkGrowth("Peak memory", median(small.peak), median(large.peak), "%.0f MiB")
	b.checkGrowth("Stored alert memory", median(small.stored), median(large.stored), "%.2f MB")
	return nil
}

// brokenRuns holds the figures of each audit of one broken estate.
type brokenRuns struct {
	size
	cpu, peak, stored []float64
}

// auditBroken audits, posts to the fake Slack, and returns the megabytes of alert memory that were stored.
func (b *bench) auditBroken(ctx context.Context, s size) (*audit, float64, error) {
	e := newEstate(s)
	e.storeStates()
	e.moveEndpoints()
	if err := e.serve(); err != nil {
		return nil, 0, err
	}
	defer e.cloud.Close()

	memory := filepath.Join(b.scratch, "memory.json")
	defer func() { _ = os.Remove(memory) }()
	a, err := b.auditEstate(ctx, e, outcome{s.states(), s.states() * findingsPerMove},
		[]string{e.webhook()}, "--memory", memory, "--fail-on", "never")
	if err != nil {
		return nil, 0, err
	}
	stored, err := os.Stat(memory)
	if err != nil {
		return nil, 0, err
	}
	return a, float64(stored.Size()) / 1e6, nil
}

// moveEndpoints moves every endpoint to new subnets, which leaves its targets dead.
func (e *estate) moveEndpoints() {
	for _, a := range e.accounts {
		var spare []*fakeaws.Subnet
		for i, zone := range zones {
			spare = append(spare, a.vpc.Subnet(fmt.Sprintf("10.3.%d.0/18", 64*i), zone))
		}
		for _, endpoint := range a.endpoints {
			endpoint.Move(spare...)
		}
	}
}
