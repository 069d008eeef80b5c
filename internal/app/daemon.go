package app

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/enidrift/enidrift/internal/judge"
)

// parseSchedule reads a cron schedule, and refuses one that would never fire.
func parseSchedule(spec string) (cron.Schedule, error) {
	spec = strings.TrimSpace(spec)
	bad := func(cause any) error {
		return fmt.Errorf("the schedule %q is not valid: %v. Write five fields with weekdays 0 to 6, as in '*/15 * * * *', "+
			"or '@every 15m'; a time zone goes in front, as in 'CRON_TZ=Europe/Paris 0 8 * * *'", spec, cause)
	}
	// The parser panics on a time zone with nothing after it, and rounds a bad interval up to a second.
	if (strings.HasPrefix(spec, "TZ=") || strings.HasPrefix(spec, "CRON_TZ=")) && !strings.Contains(spec, " ") {
		return nil, bad("it has only a time zone")
	}
	if _, interval, ok := strings.Cut(spec, "@every "); ok {
		if d, err := time.ParseDuration(interval); err == nil && d <= 0 {
			return nil, bad("the interval must be positive")
		}
	}
	schedule, err := cron.ParseStandard(spec)
	if err != nil {
		return nil, bad(err)
	}
	if schedule.Next(time.Now()).IsZero() {
		return nil, bad("no date matches it")
	}
	return schedule, nil
}

// serve runs the daemon until ctx ends.
func (a *auditor) serve(ctx context.Context) error {
	schedule, err := parseSchedule(a.cfg.Schedule)
	if err != nil {
		return err
	}
	if a.cfg.ServeReport && a.cfg.Listen == "" {
		return errors.New("--serve-report needs --listen, with an address such as 127.0.0.1:9090")
	}
	var ready atomic.Bool
	var latest latestReport
	if a.cfg.Listen != "" {
		stop, err := a.listen(ctx, &ready, &latest)
		if err != nil {
			return err
		}
		defer stop()
	}

	a.log.Info("started", "version", currentVersion(), "schedule", a.cfg.Schedule, "memory", a.cfg.Memory)
	repeat(ctx, schedule, func() {
		start := time.Now()
		var result *judge.Report
		var err error
		defer func() {
			if a.cfg.ServeReport {
				latest.update(result, start)
			}
			if err != nil && ctx.Err() == nil {
				a.log.Error("audit failed", "error", err)
			}
		}()
		defer a.recoverTo(&err)
		if result, err = a.run(ctx); result != nil {
			ready.Store(true)
		}
	})
	a.log.Info("stopped")
	return nil
}

// repeat calls job now and then on schedule. One loop cannot overlap itself: a
// turn that comes while job is still running is skipped.
func repeat(ctx context.Context, schedule cron.Schedule, job func()) {
	for ctx.Err() == nil {
		next := schedule.Next(time.Now())
		job()
		// The next turn comes sooner than planned if the clock stepped back during the job.
		if now := time.Now(); next.Before(now) || schedule.Next(now).Before(next) {
			next = schedule.Next(now)
		}
		select {
		case <-time.After(time.Until(next)):
		case <-ctx.Done():
		}
	}
}

// listen serves health, metrics and, if asked, the report. The daemon is ready once an audit has produced a report.
func (a *auditor) listen(ctx context.Context, ready *atomic.Bool, latest *latestReport) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", a.cfg.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen needs a free address such as :9090: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", a.metrics.Handler())
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !ready.Load() {
			http.Error(w, "no audit has finished yet", http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ok")
	})
	if a.cfg.ServeReport {
		mux.Handle("GET /{$}", latest.handler("html", "text/html; charset=utf-8"))
		mux.Handle("GET /report.json", latest.handler("json", "application/json"))
	}

	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			a.log.Error("the listener failed", "error", err)
		}
	}()
	a.log.Info("listening", "address", listener.Addr().String())
	return func() { _ = server.Close() }, nil
}
