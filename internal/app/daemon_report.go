package app

import (
	"bytes"
	"net/http"
	"sync"
	"time"

	"github.com/enidrift/enidrift/internal/report"
	"github.com/enidrift/enidrift/reconcile"
)

// latestReport holds the report that --serve-report shows.
type latestReport struct {
	// mu also makes requests take turns at rendering, so that many readers cannot starve an audit.
	mu        sync.Mutex
	report    *reconcile.Report
	auditedAt time.Time
	failed    bool
}

// update records the audit that began at start. One that produced no report leaves the earlier one in place.
func (l *latestReport) update(r *reconcile.Report, start time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failed = r == nil; l.failed {
		return
	}
	// Coverage refers to all that the audit read, which would stay in memory through the next one.
	kept := *r
	kept.Coverage = nil
	l.report, l.auditedAt = &kept, start.UTC().Truncate(time.Second)
}

// render returns nil if there is no report yet.
func (l *latestReport) render(format string, now time.Time) ([]byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.report == nil {
		return nil, nil
	}
	var body bytes.Buffer
	served := &report.Served{AuditedAt: l.auditedAt, AgeSeconds: max(int(now.Sub(l.auditedAt).Seconds()), 0), LatestAuditFailed: l.failed}
	err := report.Write(&body, l.report, report.Options{Format: format, Served: served})
	return body.Bytes(), err
}

func (l *latestReport) handler(format, contentType string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		switch body, err := l.render(format, time.Now()); {
		case err != nil:
			http.Error(w, "the report could not be written", http.StatusInternalServerError)
		case body == nil:
			http.Error(w, "no audit has finished yet", http.StatusServiceUnavailable)
		default:
			w.Header().Set("Content-Type", contentType)
			w.Header().Set("X-Content-Type-Options", "nosniff")
			// The page carries the rest of its policy, but a browser takes this part only from a header.
			w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
			_, _ = w.Write(body)
		}
	}
}
