// Package collector finds and reads Terraform states, and reads from AWS what an audit of them
// needs. It compares nothing: pass its snapshots to reconcile.Audit.
package collector

import (
	"context"
	"time"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/reconcile"
)

// The options of a Collector. Only Options.Sources is required.
//
//nolint:revive // Each is documented where it is defined.
type (
	Options = collect.Options
	Source  = collect.Source
	AWS     = collect.AWS
	Access  = collect.Access
	Bucket  = collect.Bucket
	Network = collect.Network
	Checks  = collect.Checks
)

// OptionsFrom returns the collector's options for a valid configuration, such as config.Load returns.
// What a file cannot hold, such as Stdin, Progress and AWS.Config, is left for the caller to set.
func OptionsFrom(cfg config.Config) Options { return collect.OptionsFrom(cfg) }

// AuditOptionsFrom returns the options of reconcile.Audit for a configuration.
// now decides which of its ignore rules have expired.
func AuditOptionsFrom(cfg config.Config, now time.Time) reconcile.Options {
	return collect.AuditOptionsFrom(cfg, now)
}

// Collector gathers snapshots. Between them it keeps credentials and the
// states that have not changed. It is not safe for concurrent use.
type Collector struct{ inner *collect.Collector }

// New checks the options and returns a Collector. It reads nothing yet.
func New(opts Options) (*Collector, error) {
	inner, err := collect.New(opts)
	if err != nil {
		return nil, err
	}
	return &Collector{inner}, nil
}

// Collect reads the states and AWS. What cannot be read becomes a gap in the snapshot, as does what is left when the context's
// deadline passes. It fails only if no state can be read, there are no credentials, a limit is passed, or the context is cancelled.
func (c *Collector) Collect(ctx context.Context) (reconcile.Snapshot, error) {
	index, err := c.inner.Collect(ctx)
	return judge.Seal(index), err
}
