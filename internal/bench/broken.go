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
	small, smallMemory, err := b.auditBroken(ctx, size{accounts: 10, servicesPerAccount: 15})
	if err != nil {
		return err
	}
	large, largeMemory, err := b.auditBroken(ctx, size{accounts: 20, servicesPerAccount: 75})
	if err != nil {
		return err
	}
	b.checkGrowth(fmt.Sprintf("CPU for %s findings over that for %s", count(large.Findings), count(small.Findings)),
		small.CPU.Seconds(), large.CPU.Seconds(), "%.1f s")
	b.checkGrowth("Peak memory", small.PeakMiB, large.PeakMiB, "%.0f MiB")
	b.checkGrowth("Stored alert memory", smallMemory, largeMemory, "%.2f MB")
	return nil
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

	memory := filepath.Join(b.scratch, fmt.Sprint("memory", s.states(), ".json"))
	a, err := b.auditEstate(ctx, e, outcome{s.states(), s.states() * findingsPerMove},
		[]string{"SLACK_WEBHOOK_URL=" + e.cloud.Slack().Channel("network").Webhook().URL()}, "--memory", memory, "--fail-on", "never")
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
