package collect

import (
	"context"
	"time"

	"github.com/enidrift/enidrift/internal/changes"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// FindChanges searches CloudTrail for the calls that caused a report's incidents, and
// sets their Change. since maps the ID of each incident to look up to the start of its
// search. It takes at most 20 seconds, changes no finding or gap, and does nothing if
// the "changes" check is off. A denied call adds a notice.
func (c *Collector) FindChanges(ctx context.Context, report *results.Report, since map[string]time.Time) {
	if len(since) > 0 && c.opts.Checks.Mode(inventory.CheckChanges) != inventory.Off {
		c.opts.Progress("Searching CloudTrail", 0, 0)
		changes.Find(ctx, c.reader.Session(), report, since, c.permits)
	}
}
