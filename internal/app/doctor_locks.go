package app

import (
	"context"
	"maps"
	"slices"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/source"
)

// examineLockTables reads one lock from each bucket's table. An audit reads
// none while all is well, so a fault here would first show during an outage.
func (d *doctor) examineLockTables(ctx context.Context, facts *inventory.Facts) {
	tried := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(facts.States)) {
		state, _ := source.Parse(name)
		if state.Kind != source.S3 || tried[state.Bucket] {
			continue
		}
		tried[state.Bucket] = true
		// The source's own check has reported a bucket that cannot be opened.
		store, err := d.session.Store(ctx, state.Bucket)
		if err != nil {
			continue
		}
		if store.LockTable == "" {
			d.line("note", "bucket "+state.Bucket, "it has no lock_table, so only .tflock files show an apply in flight. "+
				"If its backend has a dynamodb_table, set lock_table for it under buckets in the config, or an ordinary apply can look like an outage")
			continue
		}
		// The table is in the bucket's region, which even a refusal names.
		_ = store.List(ctx, state.Path, func(awsread.Object) bool { return false })
		var gaps []results.Gap
		if err := store.TableLocks(ctx, []string{state.Path}, func(string, string, bool) {}); err != nil {
			gaps = append(gaps, source.GapOf(name, err))
		}
		d.checkGaps("lock table "+store.LockTable, "read for "+state.Bucket, gaps)
	}
}
