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
	a, err := b.auditHealthy(ctx, e)
	stop()
	running.Wait()
	if err != nil {
		return err
	}

	b.note("Wall time", "%s, with a floor of %s when alone", seconds(a.Wall), seconds(a.floor()))
	b.note("enidrift's pace", "%.1f calls a second, of a budget of %.0f", float64(a.elbCalls)/a.Wall.Seconds(), elbRefill*budget)
	b.note("Throttled calls", "%d of enidrift's %d, and %d of the other user's %d", a.throttled, a.elbCalls, wanted-granted, wanted)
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
