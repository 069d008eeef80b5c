package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/alerting"
	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/metrics"
	"github.com/enidrift/enidrift/internal/results"
)

const (
	// deliveryTimeout is separate from --timeout, so that an audit that ran out of time is still posted.
	deliveryTimeout = 3 * time.Minute
	// hangGrace is how long past its deadline an audit may take to wind down.
	hangGrace = 10 * time.Second
)

var errInterrupted = errors.New("interrupted before the audit had finished")

// auditor runs audits, one at a time.
type auditor struct {
	*cli
	cfg     config.Config
	log     *slog.Logger
	alerts  *alerting.Dispatcher
	metrics *metrics.Metrics

	options    collect.Options
	confirming collect.Confirming
	collector  *collect.Collector
	progress   *progress
	// preview holds the messages of a dry run until the report has been written.
	preview bytes.Buffer
}

func (c *cli) newAuditor(cfg config.Config, aws collect.AWS) (*auditor, error) {
	a := &auditor{cli: c, cfg: cfg, log: c.newLogger(cfg), metrics: metrics.New(), progress: newProgress(c.Stderr)}
	a.options = c.collectorOptions(cfg, aws)
	a.options.Progress, a.options.Once = a.progress.show, cfg.Schedule == ""
	a.confirmNewsByDefault()
	var err error
	if a.collector, err = collect.New(a.options); err != nil {
		return nil, err
	}
	a.alerts, err = alerting.New(cfg, c.Env, openMemory(cfg, aws), &a.preview, a.log)
	return a, err
}

// previewOutput keeps Slack previews out of a report that a program will read.
func (c *cli) previewOutput(format string) io.Writer {
	if format == "text" {
		return c.Stdout
	}
	return c.Stderr
}

// run audits once: it writes the report, tells Slack, and updates the metrics.
// With an error, there is a report if only its delivery failed.
func (a *auditor) run(ctx context.Context) (*judge.Report, error) {
	start := time.Now()
	result, err := a.audit(ctx, start, a.cfg.Format == "html" || a.cfg.ServeReport)
	if ctx.Err() != nil {
		return nil, errInterrupted
	}

	var found *results.Report
	if err != nil {
		if postErr := a.alerts.Fail(ctx, err, start); postErr != nil && postErr.Error() != err.Error() {
			a.log.Error("the failure could not be posted or recorded", "error", postErr)
		}
	} else {
		found = &result.Report
		a.logResult(result, time.Since(start))
		delivery, cancel := context.WithTimeout(ctx, deliveryTimeout)
		defer cancel()
		err = errors.Join(a.writeReport(found, a.cfg.Format, false), a.alerts.Deliver(delivery, result, start))
	}
	if a.preview.Len() > 0 {
		_, _ = fmt.Fprintf(a.previewOutput(a.cfg.Format), "\n%s", &a.preview)
		a.preview.Reset()
	}

	a.metrics.Observe(found, err, start, time.Since(start))
	a.announce(ctx, err == nil)
	return result, err
}

// audit collects and judges. Neither a panic nor a read that ignores its deadline gets past it.
// showsPaths says whether the report will be shown with its healthy paths.
func (a *auditor) audit(ctx context.Context, now time.Time, showsPaths bool) (*judge.Report, error) {
	defer a.progress.clear()
	remembered := a.alerts.Addresses(ctx)
	a.collector.Confirming = a.confirming
	a.collector.Watch(a.alerts.OpenStates()...)
	options, followed := judge.Options{Options: reconcileOptions(a.cfg, now)}, a.alerts.FollowedPaths()
	options.WantsStages = func(path string) bool { return showsPaths || followed[path] }
	bounded, cancel := context.WithTimeout(ctx, a.cfg.Timeout)
	defer cancel()

	type outcome struct {
		report *judge.Report
		err    error
	}
	done := make(chan outcome, 1)
	go func(c *collect.Collector) {
		var o outcome
		defer func() { done <- o }()
		defer a.recoverTo(&o.err)
		snapshot, err := c.Collect(bounded, remembered...)
		if o.err = err; err == nil {
			o.report = judge.Audit(snapshot, options)
		}
	}(a.collector)

	select {
	case o := <-done:
		if o.err == nil {
			a.findChanges(ctx, o.report, now)
		}
		return o.report, o.err
	case <-ctx.Done():
		return nil, errInterrupted
	case <-time.After(a.cfg.Timeout + min(hangGrace, max(a.cfg.Timeout, time.Second))):
		a.renewCollector()
		return nil, fmt.Errorf("the audit hung, and was given up after --timeout of %s; check that each local source can be read", a.cfg.Timeout)
	}
}

// findChanges adds who caused the incidents. The report is complete without it, so not even a panic fails the audit.
func (a *auditor) findChanges(ctx context.Context, result *judge.Report, now time.Time) {
	defer a.recoverTo(new(error))
	a.collector.FindChanges(ctx, &result.Report, a.alerts.ChangesToLookUp(result, now))
}

// renewCollector leaves the old collector to an audit that is stuck in it.
func (a *auditor) renewCollector() {
	// These options have made one before.
	a.collector, _ = collect.New(a.options)
}

// recoverTo, when deferred, turns a panic into an error.
func (a *auditor) recoverTo(err *error) {
	if p := recover(); p != nil {
		a.log.Error("panic", "value", fmt.Sprint(p), "stack", string(debug.Stack()))
		*err = errors.New("enidrift hit a bug; its log has the details")
	}
}

func (a *auditor) logResult(r *judge.Report, took time.Duration) {
	// A person who runs one audit has the report itself.
	level := slog.LevelDebug
	if a.cfg.Schedule != "" || a.cfg.LogFormat == "json" {
		level = slog.LevelInfo
	}
	a.log.Log(context.Background(), level, "audit finished", "states", r.Summary.States, "states_audited", r.Summary.StatesAudited,
		"incidents", len(r.Incidents), "findings", r.Summary.Findings, "gaps", r.Summary.Gaps, "api_calls", r.Summary.APICalls,
		"took", took.Round(time.Millisecond).String())
}

// announce tells monitors of a run. They raise their own alarm when they do not hear, so a failure is only logged.
func (a *auditor) announce(ctx context.Context, succeeded bool) {
	if a.cfg.DryRun {
		return
	}
	if a.cfg.Pushgateway != "" {
		if err := a.metrics.Push(ctx, a.cfg.Pushgateway, a.cfg.PushgatewayJob, a.cfg.Shard); err != nil {
			a.log.Warn("metrics were not pushed", "error", err)
		}
	}
	if a.cfg.HeartbeatURL != "" && succeeded {
		if err := metrics.Ping(ctx, a.cfg.HeartbeatURL); err != nil {
			a.log.Warn("the heartbeat was not sent", "error", err)
		}
	}
}
