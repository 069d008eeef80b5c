package main

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// neighbourRate is the calls a second of another user, who leaves less of the ELBv2 bucket than our budget.
const neighbourRate = 8

// contention audits one account while another user takes most of its ELBv2 bucket.
func (b *bench) contention(ctx context.Context) error {
	e := newEstate(size{1, standard.servicesPerAccount, standard.enisPerAccount})
	e.storeStates()
	if err := e.serve(); err != nil {
		return err
	}
	defer e.cloud.Close()

	var wanted, granted int
	var running sync.WaitGroup
	during, stop := context.WithCancel(ctx)
	running.Go(func() { wanted, granted = neighbour(during, e.accounts[0].Region) })
	a, err := b.auditEstate(ctx, e, e.states())
	stop()
	running.Wait()
	if err != nil {
		return err
	}

	sent := a.calls[healthCall] + a.calls["DescribeTargetGroups"]
	note("size", "1 account, %d groups; another user makes %d of the %d calls a second", e.groups(), neighbourRate, elbRefill)
	note("wall time", "%s, with a floor of %s alone", seconds(a.Wall), seconds(e.floor()))
	note("our pace", "%.1f calls a second, of a budget of %.0f", float64(sent)/a.Wall.Seconds(), elbRefill*budget)
	note("our throttled calls", "%d of %d", a.throttled, sent)
	note("the other user's throttled calls", "%d of %d", wanted-granted, wanted)
	return nil
}

// neighbour calls at uneven intervals, and never backs off.
func neighbour(ctx context.Context, region *fakeaws.Region) (wanted, granted int) {
	// A fixed interval would fall into step with the bucket's refill.
	gaps := rand.New(rand.NewPCG(1, 1))
	for next := time.Now(); sleep(ctx, time.Until(next)) == nil; wanted++ {
		granted += region.TakeTokens(healthCall, 1)
		next = next.Add(time.Duration((0.5 + gaps.Float64()) / neighbourRate * float64(time.Second)))
	}
	return wanted, granted
}
