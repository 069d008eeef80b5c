// Package alerting tells each Slack destination the news of an audit, by the configured routes and the alert memory.
package alerting

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/memory"
	"github.com/enidrift/enidrift/notify"
	"github.com/enidrift/enidrift/reconcile"
)

const (
	// memoryTimeout bounds one use of the memory, so that a hung store leaves time to post.
	memoryTimeout = 30 * time.Second
	// failureTimeout bounds the posting of a failed run, whose own time may be up.
	failureTimeout = 90 * time.Second
	// stopTimeout is how long posting a failure, or recording, goes on once the run is told to stop.
	stopTimeout = 5 * time.Second

	memoryNote = "Alert memory is not working, so enidrift may repeat itself and miss the end of an incident. Run `enidrift doctor` to see why."
)

// Dispatcher tells each destination what it has yet to hear: it decides, sends, and then records.
type Dispatcher struct {
	router *router
	// store is nil without memory.
	store   memory.Store
	pace    config.Alerts
	dryRun  bool
	preview io.Writer
	log     *slog.Logger
	// run describes what is audited, and is the identity under which a failure is remembered.
	run string
	// shard is the run's index among shards.
	shard, shards int

	mu sync.Mutex
	// handed is what the audit was told of addresses, and blind is set if they could not be read.
	handed []reconcile.EndpointAddress
	blind  bool
	// unsaved holds, by destination, when it was told of a failure that the
	// store did not take: the store often fails for the same reason as the audit.
	unsaved map[string]time.Time
	// warned holds the destinations that have heard of the memory's present failure.
	warned map[string]bool
}

// New makes no request. It writes to preview only in a dry run.
func New(cfg config.Config, env func(string) string, store memory.Store, preview io.Writer, log *slog.Logger) (*Dispatcher, error) {
	router, err := newRouter(cfg, env, preview)
	if err != nil {
		return nil, err
	}
	a := &Dispatcher{router: router, store: store, pace: cfg.Alerts, dryRun: cfg.DryRun, preview: preview, log: log,
		run: runName(cfg), unsaved: map[string]time.Time{}, warned: map[string]bool{}}
	a.shard, a.shards = cfg.ShardOf()
	return a, nil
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

// Addresses returns the remembered addresses for the audit that is about to run.
// If it cannot read them, that audit resolves nothing.
func (a *Dispatcher) Addresses(ctx context.Context) []reconcile.EndpointAddress {
	if a.store == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, memoryTimeout)
	defer cancel()
	m, err := a.store.Load(ctx)
	if err != nil {
		a.log.Warn("auditing without remembered addresses", "error", err)
		m = &memory.Memory{}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.handed, a.blind = m.Addresses, err != nil
	return slices.Clone(m.Addresses)
}

// Deliver posts a report's news. now is when the audit began, which lets the
// memory tell an overtaken run from a newer one. Neither a broken memory nor a
// broken destination keeps the other destinations from hearing.
func (a *Dispatcher) Deliver(ctx context.Context, report *reconcile.Report, now time.Time) error {
	run := memory.Run{Name: a.run, Now: now, Coverage: report.Coverage, Seen: slices.DeleteFunc(alertsOf(report, a.store != nil), a.leftToFirstShard),
		Shard: a.shard, Shards: a.shards, RemindAfter: a.pace.RemindAfter, Grace: a.pace.Grace}
	a.mu.Lock()
	handed, unsaved := a.handed, a.unsaved
	a.unsaved = map[string]time.Time{}
	if a.blind && run.Coverage != nil {
		run.Coverage = blindCoverage{run.Coverage}
	}
	a.mu.Unlock()
	if n := a.router.unrouted(run.Seen); n > 0 {
		a.log.Warn("incidents match no route and are not posted; set slack.channel or SLACK_WEBHOOK_URL to hear of them", "incidents", n)
	}

	news := map[*destination][]reconcile.Alert{}
	silences := map[*destination]memory.Silence{}
	decide := func(m *memory.Memory) {
		for _, to := range a.router.destinations {
			run.Routed = func(alert reconcile.Alert) bool { return a.router.reaches(to, alert) }
			news[to], silences[to] = m.Decide(to.key, run)
		}
	}
	m, memoryErr := a.update(ctx, func(m *memory.Memory) {
		a.recordFailures(m, unsaved)
		m.RememberAddresses(run.Coverage, handed)
		decide(m)
	})
	if a.store == nil || memoryErr != nil {
		// A hold that is not stored would never end.
		run.Grace = 0
		decide(m)
	}

	errs := []error{memoryErr}
	for _, to := range a.router.destinations {
		_, err := a.send(ctx, to, news[to], run, memoryErr)
		errs = append(errs, err)
		a.explain(to, silences[to])
	}
	a.explainMinor(run.Seen)
	return errors.Join(errs...)
}

// leftToFirstShard reports whether an alert is a gap that every shard would post. A
// failed call can be one shard's alone, so any shard posts it: a repeat is better than silence.
func (a *Dispatcher) leftToFirstShard(alert reconcile.Alert) bool {
	return a.shard > 0 && alert.Kind == reconcile.AlertGap && alert.Gap.Account == "" && alert.Gap.Call == ""
}

// Fail posts that the audit failed outright, unless that is known already. It outlasts ctx.
func (a *Dispatcher) Fail(ctx context.Context, cause error, now time.Time) error {
	if len(a.router.destinations) == 0 {
		return nil
	}
	ctx, cancel := outlast(ctx, failureTimeout)
	defer cancel()
	a.mu.Lock()
	unsaved := maps.Clone(a.unsaved)
	a.mu.Unlock()
	m, memoryErr := a.update(ctx, func(m *memory.Memory) { a.recordFailures(m, unsaved) })
	alert := reconcile.Alert{Kind: reconcile.AlertFailed, Run: a.run, Error: a.router.redact(cause.Error())}

	errs := []error{memoryErr}
	for _, to := range a.router.destinations {
		if !a.router.reaches(to, alert) || m.Failing(to.key, a.run) {
			continue
		}
		sent, err := a.send(ctx, to, []reconcile.Alert{alert}, memory.Run{Now: now}, memoryErr)
		if sent && (memoryErr != nil || err != nil) {
			a.mu.Lock()
			a.unsaved[to.key] = now
			a.mu.Unlock()
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// outlast returns a context that ends after timeout, or stopTimeout after ctx if that is sooner.
func outlast(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(stopTimeout):
			cancel()
		case <-longer.Done():
		}
	})
	return longer, func() { stop(); cancel() }
}

func (a *Dispatcher) recordFailures(m *memory.Memory, told map[string]time.Time) {
	for destination, at := range told {
		m.Record(destination, []reconcile.Alert{{Kind: reconcile.AlertFailed, Run: a.run}}, true, memory.Run{Now: at})
	}
}

// update applies change to the memory, and returns the result even if it could
// not be stored. If the memory cannot be read, change is applied to an empty one.
func (a *Dispatcher) update(ctx context.Context, change func(*memory.Memory)) (result *memory.Memory, err error) {
	if a.store != nil {
		bounded, cancel := context.WithTimeout(ctx, memoryTimeout)
		defer cancel()
		if !a.dryRun {
			err = a.store.Update(bounded, func(m *memory.Memory) { result = m; change(m) })
			if result != nil {
				return result, err
			}
		}
		// A memory that cannot be locked can still be read.
		var loadErr error
		if result, loadErr = a.store.Load(bounded); err == nil {
			err = loadErr
		}
	}
	if result == nil {
		result = &memory.Memory{}
	}
	change(result)
	return result, err
}

// note returns what to tell a destination of the memory. A failure is noted beside all
// news, since that may be a repeat, and is news itself until this process has posted it.
func (a *Dispatcher) note(to *destination, alerts []reconcile.Alert, memoryErr error) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if memoryErr == nil {
		delete(a.warned, to.key)
		return ""
	}
	if slices.ContainsFunc(alerts, func(alert reconcile.Alert) bool { return alert.Kind != reconcile.AlertIgnored }) ||
		!a.warned[to.key] && a.router.reaches(to, reconcile.Alert{Kind: reconcile.AlertFailed}) {
		return memoryNote
	}
	return ""
}

// send reports whether all messages arrived. If the memory works, it records each as soon as it has.
func (a *Dispatcher) send(ctx context.Context, to *destination, alerts []reconcile.Alert, run memory.Run, memoryErr error) (bool, error) {
	remembers := a.store != nil && memoryErr == nil
	batch := notify.Batch{Alerts: alerts, Threaded: remembers, Note: a.note(to, alerts, memoryErr)}
	if len(batch.Alerts) == 0 && batch.Note == "" {
		a.log.Debug("nothing to post", "destination", to.label)
		return true, nil
	}
	for i, alert := range batch.Alerts {
		batch.Alerts[i].Mentions = a.router.mentions(to, alert)
	}
	var recordErr error
	batch.Sent = func(alerts []reconcile.Alert, whole bool) {
		// After one failure, more tries would only delay the remaining alerts.
		if remembers && recordErr == nil {
			recordErr = a.record(ctx, to, alerts, whole, run)
		}
	}
	err := to.slack.Send(ctx, batch)
	if err == nil && batch.Note != "" {
		a.mu.Lock()
		a.warned[to.key] = true
		a.mu.Unlock()
	}
	if err != nil && to.variable != "" {
		err = fmt.Errorf("%s: %w", to.variable, err)
	} else if err == nil && !a.dryRun {
		a.log.Info("posted to Slack", "destination", to.label, "alerts", len(batch.Alerts))
	}
	return err == nil, errors.Join(err, recordErr)
}

// record outlasts ctx, so that a run that is told to stop does not repeat what it has just sent.
func (a *Dispatcher) record(ctx context.Context, to *destination, alerts []reconcile.Alert, whole bool, run memory.Run) error {
	if a.dryRun {
		return nil
	}
	ctx, cancel := outlast(ctx, memoryTimeout)
	defer cancel()
	return a.store.Update(ctx, func(m *memory.Memory) { m.Record(to.key, alerts, whole, run) })
}

// alertsOf lists all that a report could be news of.
func alertsOf(report *reconcile.Report, withLocks bool) []reconcile.Alert {
	findings := map[string][]reconcile.Finding{}
	for _, f := range report.Findings {
		findings[f.Incident] = append(findings[f.Incident], f)
	}
	var alerts []reconcile.Alert
	for _, in := range report.Incidents {
		alerts = append(alerts, reconcile.Alert{Kind: reconcile.AlertNew, Incident: in, Findings: findings[in.ID]})
	}
	for _, g := range report.Gaps {
		alerts = append(alerts, reconcile.Alert{Kind: reconcile.AlertGap, Gap: g})
	}
	for _, n := range report.Notices {
		if withLocks && n.Reason == reconcile.NoticeLockStale {
			alerts = append(alerts, reconcile.Alert{Kind: reconcile.AlertGap, Gap: reconcile.Gap{Reason: n.Reason, Message: n.Message, State: n.State}})
		}
	}
	return alerts
}

// blindCoverage is that of an audit that lacked the remembered addresses, and so could not raise every finding again.
type blindCoverage struct{ reconcile.Coverage }

func (blindCoverage) Checked(reconcile.Finding) bool { return false }

// CheckResult is the verdict on one destination or on the memory. Err is nil if all is well.
type CheckResult struct {
	Label string
	Err   error
}

// Check verifies the memory and each destination. It posts and stores nothing.
func (a *Dispatcher) Check(ctx context.Context) []CheckResult {
	var checks []CheckResult
	if a.store != nil {
		checks = append(checks, CheckResult{"alert memory", a.store.Check(ctx)})
	}
	for _, to := range a.router.destinations {
		if !a.dryRun {
			checks = append(checks, CheckResult{to.label, to.slack.Check(ctx)})
		}
	}
	return checks
}

// HasDestination reports whether any channel or webhook is set up.
func (a *Dispatcher) HasDestination() bool { return len(a.router.destinations) > 0 }

// HasMemory reports whether alerts are remembered from one run to the next.
func (a *Dispatcher) HasMemory() bool { return a.store != nil }
