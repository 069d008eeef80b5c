package alerting

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/slack"
)

const memoryNote = "Alert memory is not working, so enidrift may repeat itself and miss the end of an incident. Run `enidrift doctor` to see why."

// send posts a destination's news, records each alert as soon as it has arrived, and then brings older messages into line.
func (d *Dispatcher) send(ctx context.Context, to *destination, alerts []results.Alert, run Run, memoryErr error) error {
	r := &recorder{keeper: &d.keeper, failed: memoryErr != nil}
	sent := func(alerts []results.Alert, whole bool) {
		r.record(ctx, func(m *Memory) { m.Record(to.key, alerts, whole, run) })
	}
	// A message of its own is of use only if a later run can find it and end it.
	threaded := d.HasMemory() && (memoryErr == nil || d.daemon)
	batch := slack.Batch{Alerts: alerts, Threaded: threaded, Details: true, Now: run.Now, Note: d.note(to, alerts, memoryErr),
		Sent: sent, Posted: func(a results.Alert) { sent([]results.Alert{a}, false) }}
	for i, alert := range alerts {
		alerts[i].Mentions = d.router.mentions(to, alert)
	}

	err := to.slack.Send(ctx, batch)
	switch {
	case err != nil:
		r.record(ctx, func(m *Memory) { m.RecordFailure(to.key, alerts) })
	case len(alerts) == 0 && batch.Note == "":
		d.log.Debug("nothing to post", "destination", to.label)
	case !d.dryRun:
		d.log.Info("posted to Slack", "destination", to.label, "alerts", len(alerts))
	}
	if err == nil {
		d.warned[to.key] = d.warned[to.key] || batch.Note != ""
		if threaded {
			err = to.slack.Send(ctx, slack.Batch{Alerts: d.keeper.known.PendingEdits(to.key), Threaded: true, Sent: sent})
		}
	}
	if err != nil && to.variable != "" {
		err = fmt.Errorf("%s: %w", to.variable, err)
	}
	return errors.Join(err, r.err)
}

// note returns what to tell a destination of the memory. Its failure is news until this process has posted it.
// A one-off run also notes it beside any alert, since that may be a repeat.
func (d *Dispatcher) note(to *destination, alerts []results.Alert, memoryErr error) string {
	if memoryErr == nil {
		delete(d.warned, to.key)
		return ""
	}
	mayRepeat := slices.ContainsFunc(alerts, func(a results.Alert) bool {
		return a.Kind != results.AlertIgnored && a.Kind != results.AlertRefreshed
	})
	if !d.warned[to.key] && (mayRepeat || d.router.reaches(to, results.Alert{Kind: results.AlertFailed})) {
		return memoryNote
	}
	return ""
}

// recorder saves what one destination was sent.
type recorder struct {
	keeper *keeper
	// failed is set once the store has failed. More tries would only delay the remaining alerts.
	failed bool
	err    error
}

// record outlasts ctx, so that a run that is told to stop does not repeat what it has just sent.
func (r *recorder) record(ctx context.Context, change func(*Memory)) {
	switch {
	case r.keeper.store == nil:
	case r.failed || r.keeper.readOnly:
		r.keeper.updateInProcess(change)
	default:
		ctx, cancel := outlast(ctx, memoryTimeout)
		defer cancel()
		r.err = r.keeper.update(ctx, func(m *Memory, _ source) { change(m) })
		r.failed = r.err != nil
	}
}
