package collect

import (
	"context"
	"time"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/source"
	"github.com/enidrift/enidrift/internal/topology"
)

// ask calls look, which asks through its view for what it wants to know, and gets the answers from AWS. It does so until look wants nothing more.
func (c *collection) ask(ctx context.Context, look func(*topology.View)) {
	ctx, cancel := source.WithShare(ctx, askingShare)
	defer cancel()
	if len(c.facts.DNSRecords) > 0 && c.opts.Checks.Mode(inventory.CheckDNS) != inventory.Off {
		// Credentials that are no good show in whatever needs them.
		arn, _ := c.session.Caller(ctx)
		c.facts.Caller = inventory.ScopeOfARN(arn).Account
	}
	inquiry := c.session.Inquire(c.live, func(done, total int) { c.opts.Progress("Reading AWS", done, total) })
	for {
		view := topology.NewView(c.snapshot())
		look(view)
		open := view.AWS.Open
		if len(open) == 0 && inquiry.Idle() {
			return
		}
		var questions []inventory.Question
		for q := range open {
			if c.permits(q.Scope) {
				questions = append(questions, q)
			} else {
				c.live.Put(q, inventory.Answer{Presence: inventory.Unknown})
			}
		}
		// If all were out of scope, look may have more to ask before it is time to wait.
		if len(questions) > 0 || len(open) == 0 {
			inquiry.Round(ctx, questions, time.After(patience(ctx)))
		}
	}
}

// answer asks AWS what an audit wants to know.
func (c *collection) answer(ctx context.Context) judge.Suspicion {
	found := false
	c.ask(ctx, func(view *topology.View) { found = judge.Examine(view) })
	if !found {
		return judge.Suspicion{}
	}
	return judge.Suspect(c.snapshot())
}

// askAgain forgets the answers that findings rest on, and gets new ones.
func (c *collection) askAgain(ctx context.Context, needs judge.Suspicion) judge.Suspicion {
	for _, q := range needs.Evidence {
		c.live.Forget(q)
	}
	return c.answer(ctx)
}

// Explore reads the states, and lends the ask loop to a caller that wants less of AWS than a whole audit does.
// It returns the number of calls made. remembered is as for Collect.
func (c *Collector) Explore(ctx context.Context, remembered []inventory.Sighting, explore func(topology.Asker)) (calls int, err error) {
	run := c.start()
	run.remembered = remembered
	if err := run.readStates(ctx); err != nil {
		return 0, err
	}
	explore(func(look func(*topology.View)) { run.ask(ctx, look) })
	return run.session.Calls(), run.session.Fatal()
}
