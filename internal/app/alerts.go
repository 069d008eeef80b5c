package app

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
	// alertMemoryTimeout bounds one use of the memory, so that a hung store leaves time to post.
	alertMemoryTimeout = 30 * time.Second
	// alertFailureTimeout bounds the posting of a failed run, whose own time may be up.
	alertFailureTimeout = 90 * time.Second
)

// alerter tells each destination what it has yet to hear: it decides, sends, and then records.
type alerter struct {
	router *alertRouter
	// store is nil without memory.
	store  memory.Store
	pace   config.Alerts
	dryRun bool
	log    *slog.Logger
	// run describes what is audited, and is the identity under which a failure is remembered.
	run string
	// laterShard leaves gaps that have no account to shard 0.
	laterShard bool

	mu sync.Mutex
	// handed is what the audit was told of addresses, and blind is set if they could not be read.
	handed []reconcile.EndpointAddress
	blind  bool
	// unsaved holds, by destination, when it was told of a failure that the
	// store did not take: the store often fails for the same reason as the audit.
	unsaved map[string]time.Time
}

// newAlerter makes no request. It writes to preview only in a dry run.
func newAlerter(cfg config.Config, env func(string) string, store memory.Store, preview io.Writer, log *slog.Logger) (*alerter, error) {
	router, err := newAlertRouter(cfg, env, preview)
	if err != nil {
		return nil, err
	}
	index, _, _ := strings.Cut(cfg.Shard, "/")
	return &alerter{router: router, store: store, pace: cfg.Alerts, dryRun: cfg.DryRun, log: log,
		run: alertRunName(cfg), laterShard: strings.Trim(index, " 0") != "", unsaved: map[string]time.Time{}}, nil
}

func alertRunName(cfg config.Config) string {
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

// addresses returns the remembered addresses for the audit that is about to run.
// If it cannot read them, that audit resolves nothing.
func (a *alerter) addresses(ctx context.Context) []reconcile.EndpointAddress {
	if a.store == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, alertMemoryTimeout)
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

// deliver posts a report's news. now is when the audit began, which lets the
// memory tell an overtaken run from a newer one. Neither a broken memory nor a
// broken destination keeps the other destinations from hearing.
func (a *alerter) deliver(ctx context.Context, report *reconcile.Report, now time.Time) error {
	run := memory.Run{Name: a.run, Now: now, Coverage: report.Coverage, Seen: alertsOf(report, a.store != nil),
		ScopedGapsOnly: a.laterShard, RemindAfter: a.pace.RemindAfter, Grace: a.pace.Grace}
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

	news := map[*alertDestination][]reconcile.Alert{}
	decide := func(m *memory.Memory) {
		for _, to := range a.router.destinations {
			run.Routed = func(alert reconcile.Alert) bool { return a.router.reaches(to, alert) }
			news[to] = m.Decide(to.key, run)
		}
	}
	m, memoryErr := a.update(ctx, func(m *memory.Memory) {
		a.recordFailures(m, unsaved)
		m.RememberAddresses(run.Coverage, handed)
		decide(m)
	})
	remembers := a.store != nil && memoryErr == nil
	if !remembers {
		// A hold that is not stored would never end.
		run.Grace = 0
		decide(m)
	}

	errs := []error{memoryErr}
	for _, to := range a.router.destinations {
		batch := notify.Batch{Alerts: news[to], Threaded: remembers}
		if memoryErr != nil {
			batch.Note = "Alert memory is not working, so this may repeat. Run `enidrift doctor` to see why."
		}
		_, err := a.send(ctx, to, batch, remembers, now)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// fail posts that the audit failed outright, unless that is known already. It works even if ctx has ended.
func (a *alerter) fail(ctx context.Context, cause error, now time.Time) error {
	if len(a.router.destinations) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), alertFailureTimeout)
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
		sent, err := a.send(ctx, to, notify.Batch{Alerts: []reconcile.Alert{alert}}, a.store != nil && memoryErr == nil, now)
		if sent && (memoryErr != nil || err != nil) {
			a.mu.Lock()
			a.unsaved[to.key] = now
			a.mu.Unlock()
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (a *alerter) recordFailures(m *memory.Memory, told map[string]time.Time) {
	for destination, at := range told {
		m.Record(destination, []reconcile.Alert{{Kind: reconcile.AlertFailed, Run: a.run}}, true, at)
	}
}

// update applies change to the memory, and returns the result even if it could
// not be stored. If the memory cannot be read, change is applied to an empty one.
func (a *alerter) update(ctx context.Context, change func(*memory.Memory)) (result *memory.Memory, err error) {
	if a.store != nil {
		bounded, cancel := context.WithTimeout(ctx, alertMemoryTimeout)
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

// send records each message as soon as it has arrived, and reports whether all did.
func (a *alerter) send(ctx context.Context, to *alertDestination, batch notify.Batch, record bool, now time.Time) (bool, error) {
	if len(batch.Alerts) == 0 {
		a.log.Debug("nothing to post", "destination", to.label)
		return true, nil
	}
	for i, alert := range batch.Alerts {
		batch.Alerts[i].Mentions = a.router.mentions(to, alert)
	}
	var recordErr error
	batch.Sent = func(alerts []reconcile.Alert, whole bool) {
		// After one failure, more tries would only delay the remaining alerts.
		if record && recordErr == nil {
			recordErr = a.record(ctx, to, alerts, whole, now)
		}
	}
	err := to.slack.Send(ctx, batch)
	if err != nil && to.variable != "" {
		err = fmt.Errorf("%s: %w", to.variable, err)
	} else if err == nil && !a.dryRun {
		a.log.Info("posted to Slack", "destination", to.label, "alerts", len(batch.Alerts))
	}
	return err == nil, errors.Join(err, recordErr)
}

// record outlasts ctx, so that a run that is told to stop does not repeat what it has just sent.
func (a *alerter) record(ctx context.Context, to *alertDestination, alerts []reconcile.Alert, whole bool, now time.Time) error {
	if a.dryRun {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), alertMemoryTimeout)
	defer cancel()
	return a.store.Update(ctx, func(m *memory.Memory) { m.Record(to.key, alerts, whole, now) })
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
		if withLocks && n.Reason == "lock-stale" {
			alerts = append(alerts, reconcile.Alert{Kind: reconcile.AlertGap, Gap: reconcile.Gap{Reason: n.Reason, Message: n.Message, State: n.State}})
		}
	}
	return alerts
}

// blindCoverage is that of an audit that lacked the remembered addresses, and so could not raise every finding again.
type blindCoverage struct{ reconcile.Coverage }

func (blindCoverage) Checked(reconcile.Finding) bool { return false }

// alertCheck is the verdict on one destination or on the memory. Err is nil if all is well.
type alertCheck struct {
	Label string
	Err   error
}

// check verifies the memory and each destination. It posts and stores nothing.
func (a *alerter) check(ctx context.Context) []alertCheck {
	var checks []alertCheck
	if a.store != nil {
		checks = append(checks, alertCheck{"alert memory", a.store.Check(ctx)})
	}
	for _, to := range a.router.destinations {
		if !a.dryRun {
			checks = append(checks, alertCheck{to.label, to.slack.Check(ctx)})
		}
	}
	return checks
}
