package collect

import (
	"context"
	"time"

	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// Confirming narrows the wait of Options.ConfirmAfter.
type Confirming struct {
	// ConfirmIf, if not nil, is shown a first look that has findings, and says whether to wait and look again.
	// It must not keep the index.
	ConfirmIf func(*topology.Index) bool
	// FirstLookTimeout, unless 0, bounds all that comes before the wait, so that the rest of the context's time is left for confirming.
	FirstLookTimeout time.Duration
}

func (c *Collector) boundFirstLook(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.FirstLookTimeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, c.FirstLookTimeout)
}

// wantsConfirming reports whether the first look found something that is worth waiting and looking again for.
func (c *collection) wantsConfirming(needs judge.Suspicion) bool {
	return c.opts.ConfirmAfter > 0 && len(needs.Seen) > 0 && (c.ConfirmIf == nil || c.ConfirmIf(c.snapshot()))
}

// pause waits for ConfirmAfter. It reports false if the deadline would not leave time to confirm.
func (c *collection) pause(ctx context.Context) bool {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < c.opts.ConfirmAfter {
		c.facts.Notices = append(c.facts.Notices, results.Notice{Reason: results.NoticeNotConfirmed,
			Message: "The findings were not read a second time, since --timeout would have passed first."})
		return false
	}
	c.opts.Progress("Waiting to confirm findings", 0, 0)
	select {
	case <-time.After(c.opts.ConfirmAfter):
		return true
	case <-ctx.Done():
		return false
	}
}
