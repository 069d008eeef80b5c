// Package alerting tells each Slack destination the news of an audit, by the configured routes and the alert memory.
//
// A run calls Decide, sends the alerts, and calls Record for those that arrived. Both can be repeated on a fresher
// copy of the memory, which is how overlapping runs merge. Decide never marks anything as told, so a run that
// dies before Record repeats an alert and never loses one.
package alerting

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/slack"
)

// failureTimeout bounds the posting of a failed run.
const failureTimeout = 90 * time.Second

// Dispatcher tells each destination what it has yet to hear: it decides, sends, and then records.
// For each audit, call Addresses before it, and Deliver or Fail after it.
type Dispatcher struct {
	router *router
	pace   config.Alerts
	dryRun bool
	// daemon is set if the process runs many audits, and so remembers while its store fails.
	daemon  bool
	preview io.Writer
	log     *slog.Logger
	// run describes what is audited, and is the identity under which a failure is remembered.
	run string
	// shard is the run's index among shards.
	shard, shards int
	fateOf        func(*judge.Report, results.Finding) judge.Fate

	// mu guards the rest.
	mu     sync.Mutex
	keeper keeper
	// handed is what the audit was told of addresses, and unread is set if the stored ones could not be read.
	handed []inventory.Sighting
	unread bool
	// storedUntil is the latest time that the memory held before the audit.
	storedUntil time.Time
	// searched is what ChangesToLookUp last returned.
	searched map[string]time.Time
	// tracksPaths is set if the times at which paths were sound are of use.
	tracksPaths bool
	// warned holds the destinations that have heard of the memory's present failure.
	warned map[string]bool
}

// New makes no request. store is nil if there is no alert memory. It writes to preview only in a dry run.
func New(cfg config.Config, env func(string) string, store Store, preview io.Writer, log *slog.Logger) (*Dispatcher, error) {
	router, err := newRouter(cfg, env, preview)
	if err != nil {
		return nil, err
	}
	d := &Dispatcher{router: router, pace: cfg.Alerts, dryRun: cfg.DryRun, daemon: cfg.Schedule != "", preview: preview, log: log,
		run: runName(cfg), fateOf: (*judge.Report).FateOf, keeper: keeper{store: store, readOnly: cfg.DryRun, known: &Memory{}},
		tracksPaths: cfg.Checks.Changes != string(inventory.Off), warned: map[string]bool{}}
	d.shard, d.shards = cfg.ShardOf()
	return d, nil
}

func runName(cfg config.Config) string {
	var sources, parts []string
	for _, state := range cfg.States {
		sources = append(sources, state.Source)
	}
	add := func(label string, values ...string) {
		if list := strings.Join(slices.Compact(slices.Sorted(slices.Values(values))), ", "); list != "" {
			parts = append(parts, label+list)
		}
	}
	add("shard ", cfg.Shard)
	add("", sources...)
	add("accounts ", cfg.Only.Accounts...)
	add("regions ", cfg.Only.Regions...)
	return strings.Join(parts, "; ")
}

// Addresses reads the memory, and returns the remembered addresses for the audit that is about to run.
// The caller must not change them. If it cannot read them, that audit resolves none of the stored incidents.
func (d *Dispatcher) Addresses(ctx context.Context) []inventory.Sighting {
	d.mu.Lock()
	defer d.mu.Unlock()
	err := d.keeper.load(ctx)
	if err != nil {
		d.log.Warn("auditing without the stored addresses", "error", err)
	}
	d.handed, d.unread, d.searched = d.keeper.known.Addresses(), err != nil, nil
	d.storedUntil = d.keeper.known.Latest()
	return d.handed
}

// OpenStates names the states behind the incidents that were open when Addresses was called.
func (d *Dispatcher) OpenStates() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.keeper.known.OpenStates()
}

// FollowedPaths returns the IDs of those incidents' paths, which the message that ends one describes.
func (d *Dispatcher) FollowedPaths() map[string]bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.keeper.known.FollowedPaths()
}

// ChangesToLookUp returns, by incident ID, from when CloudTrail should be searched for the cause of each incident
// that has no answer yet and has tries left. It gives the report's other incidents their remembered Change.
func (d *Dispatcher) ChangesToLookUp(report *judge.Report, now time.Time) map[string]time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	since, known := d.keeper.known.PlanSearches(incidentsOf(report), now)
	for i, in := range report.Incidents {
		if change := known[in.ID]; change != nil {
			report.Incidents[i].Change = change
		}
	}
	d.searched = since
	return since
}

// Deliver posts a report's news. now is when the audit began, which lets the
// memory tell an overtaken run from a newer one. Neither a broken memory nor a
// broken destination keeps the other destinations from hearing.
func (d *Dispatcher) Deliver(ctx context.Context, report *judge.Report, now time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	run := d.runOf(report, now)
	if n := d.router.unrouted(run.Seen); n > 0 {
		d.log.Warn("incidents match no route and are not posted; set slack.channel or SLACK_WEBHOOK_URL to hear of them", "incidents", n)
	}

	takers := d.readReactions(ctx, run)
	news := map[*destination][]results.Alert{}
	silences := map[*destination]Silence{}
	memoryErr := d.keeper.update(ctx, func(m *Memory, from source) {
		run := run
		if d.unread && from != processOnly {
			// The audit lacked the addresses that these incidents may depend on, so it could not raise every finding again.
			run.FateOf = nil
		} else {
			m.RememberAddresses(run.Coverage, d.handed, now)
		}
		if from != stored && !d.daemon {
			// A hold that is not remembered would never end.
			run.Grace = 0
		}
		for _, to := range d.router.destinations {
			run.Routed = func(alert results.Alert) bool { return d.router.reaches(to, alert) }
			m.noteTaken(to.key, takers[to])
			news[to], silences[to] = m.Decide(to.key, run)
		}
		if d.tracksPaths {
			m.RememberSearches(d.searched, run)
		}
		m.Prune(now)
	})

	errs := []error{memoryErr}
	for _, to := range d.router.destinations {
		errs = append(errs, d.send(ctx, to, news[to], run, memoryErr))
		d.explain(to, silences[to])
	}
	d.explainMinor(run.Seen)
	return errors.Join(errs...)
}

func (d *Dispatcher) runOf(report *judge.Report, now time.Time) Run {
	run := Run{Name: d.run, Now: now, StoredUntil: d.storedUntil, Coverage: report.Coverage, Paths: map[string]results.Path{},
		FateOf: func(f results.Finding) judge.Fate { return d.fateOf(report, f) },
		Shard:  d.shard, Shards: d.shards, RemindAfter: d.pace.RemindAfter, Grace: d.pace.Grace, FlapWindow: d.pace.FlapWindow}
	for _, p := range report.Paths {
		run.Paths[p.ID] = p
	}
	run.Seen = incidentsOf(report)
	gaps := report.Gaps
	// Without memory a notice would be posted on every run.
	if d.HasMemory() {
		gaps = slices.Concat(gaps, noticesOf(report))
	}
	for _, g := range gaps {
		run.Seen = append(run.Seen, results.Alert{Kind: results.AlertGap, Gap: g})
	}
	return run
}

func incidentsOf(report *judge.Report) []results.Alert {
	counts := map[string]int{}
	for _, f := range report.Findings {
		counts[f.Incident]++
	}
	alerts := make([]results.Alert, len(report.Incidents))
	byID := map[string]*results.Alert{}
	for i, in := range report.Incidents {
		alerts[i] = results.Alert{Kind: results.AlertNew, Incident: in, Tags: report.Tags[in.ID], Findings: make([]results.Finding, 0, counts[in.ID])}
		byID[in.ID] = &alerts[i]
	}
	for _, f := range report.Findings {
		if a := byID[f.Incident]; a != nil {
			a.Findings = append(a.Findings, f)
		}
	}
	return alerts
}

// noticesOf returns the notices that are posted, in the form of gaps. A denied action is one notice, however many accounts deny it.
func noticesOf(report *judge.Report) []results.Gap {
	var notices []results.Gap
	for _, n := range report.Notices {
		if n.Reason == results.NoticeLockStale {
			notices = append(notices, results.Gap{Reason: results.NoticeLockStale, Message: n.Message, State: n.State})
		}
	}
	for _, skipped := range report.SkippedChecks {
		for _, action := range skipped.Denied {
			notices = append(notices, results.Gap{Reason: results.NoticeCheckNotPermitted, Call: action, Message: "for the " + skipped.Check + " check"})
		}
	}
	return notices
}

// Fail posts that the audit failed outright, unless that is known already.
func (d *Dispatcher) Fail(ctx context.Context, cause error, now time.Time) error {
	if !d.HasDestination() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, failureTimeout)
	defer cancel()
	d.mu.Lock()
	defer d.mu.Unlock()
	known := map[*destination]bool{}
	memoryErr := d.keeper.update(ctx, func(m *Memory, _ source) {
		for _, to := range d.router.destinations {
			known[to] = m.StillFailing(to.key, d.run, now)
		}
	})
	alert := results.Alert{Kind: results.AlertFailed, Run: d.run, Error: d.router.redact(cause.Error())}
	errs := []error{memoryErr}
	for _, to := range d.router.destinations {
		if d.router.reaches(to, alert) && !known[to] {
			errs = append(errs, d.send(ctx, to, []results.Alert{alert}, Run{Now: now}, memoryErr))
		}
	}
	return errors.Join(errs...)
}

// CheckResult is the verdict on one destination or on the memory. Err is nil if all is well.
type CheckResult struct {
	Label string
	Err   error
	// Optional marks a feature that alerts work without.
	Optional bool
}

// Check verifies the memory and each destination. It posts and stores nothing.
func (d *Dispatcher) Check(ctx context.Context) []CheckResult {
	var checks []CheckResult
	if d.keeper.store != nil {
		checks = append(checks, CheckResult{Label: "alert memory", Err: d.keeper.store.Check(ctx)})
	}
	for _, to := range d.router.destinations {
		if !d.dryRun {
			checks = append(checks, CheckResult{Label: to.label, Err: to.slack.Check(ctx)})
		}
	}
	// All channels share one token, so one answer stands for all.
	for _, to := range d.router.destinations {
		if allowed, known := to.slack.Reactions(); known {
			check := CheckResult{Label: "Slack reactions", Optional: true}
			if !allowed {
				check.Err = slack.ErrCannotReadReactions
			}
			return append(checks, check)
		}
	}
	return checks
}

// HasDestination reports whether any channel or webhook is set up.
func (d *Dispatcher) HasDestination() bool { return len(d.router.destinations) > 0 }

// HasMemory reports whether alerts are remembered from one run to the next.
func (d *Dispatcher) HasMemory() bool { return d.keeper.store != nil }
