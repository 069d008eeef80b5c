package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// The chart's default memory request and limit, and the target for ten times the estate, in MiB.
const defaultRequest, defaultLimit, largeLimit = 192, 512, 768

// pod audits as the chart's CronJob does, with Slack and alert memory. The second audit counts, since it loads what the first one stored.
func (b *bench) pod(ctx context.Context) error {
	if err := b.auditTwice(ctx, standard, defaultLimit, defaultRequest); err != nil {
		return err
	}
	return b.auditTwice(ctx, tenfoldAccounts, largeLimit, largeLimit)
}

func (b *bench) auditTwice(ctx context.Context, s size, limit, target float64) error {
	e, err := serveNew(s)
	if err != nil {
		return err
	}
	defer e.cloud.Close()
	memory := filepath.Join(b.scratch, "memory.json")
	defer func() { _ = os.Remove(memory) }()

	env := []string{e.webhook(), fmt.Sprintf("GOMEMLIMIT=%.0fMiB", limit)}
	var a *audit
	for range 2 {
		if a, err = b.auditEstate(ctx, e, outcome{states: s.states()}, env, "--memory", memory); err != nil {
			return err
		}
	}
	b.checkMemory("Peak memory for "+count(s.states())+" states", a, target)
	return nil
}
