package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// podLimit is the chart's default memory limit, in MiB.
const podLimit = 512

// pod audits as the chart's CronJob does, with Slack and alert memory. The second audit counts, since it loads what the first one stored.
func (b *bench) pod(ctx context.Context) error {
	for _, s := range []size{standard, tenfoldAccounts} {
		if err := b.auditTwice(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) auditTwice(ctx context.Context, s size) error {
	e, err := serveNew(s)
	if err != nil {
		return err
	}
	defer e.cloud.Close()
	memory := filepath.Join(b.scratch, "memory.json")
	defer func() { _ = os.Remove(memory) }()

	env := []string{e.webhook(), fmt.Sprintf("GOMEMLIMIT=%dMiB", podLimit)}
	var a *audit
	for range 2 {
		if a, err = b.auditEstate(ctx, e, outcome{states: s.states()}, env, "--memory", memory); err != nil {
			return err
		}
	}
	b.checkMemory("Peak memory for "+count(s.states())+" states", a, podLimit)
	return nil
}
