package collector

import (
	"context"

	"github.com/enidrift/enidrift/internal/inventory"
)

func (c *Collector) boundFirstLook(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.opts.FirstLookTimeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, c.opts.FirstLookTimeout)
}

// wantsConfirming reports whether the first look found something that is worth waiting and looking again for.
func (c *collection) wantsConfirming(needs inventory.Needs) bool {
	return c.opts.ConfirmAfter > 0 && len(needs.Seen) > 0 && (c.opts.ConfirmIf == nil || c.opts.ConfirmIf(c.snapshot()))
}
