// Package reconcile compares what Terraform recorded with what AWS holds, and groups
// the differences into incidents. It does no I/O and reads no clock.
package reconcile

import (
	"github.com/enidrift/enidrift/internal/judge"
)

// Snapshot is all that a collector read for one audit. It is opaque.
type Snapshot = judge.Snapshot

// Audit judges a snapshot. The same snapshot and options give the same report.
func Audit(snapshot Snapshot, opts Options) *Report {
	return &judge.Audit(judge.Open(snapshot), judge.Options{Options: opts}).Report
}
