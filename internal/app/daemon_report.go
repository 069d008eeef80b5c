package app

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/report"
	"github.com/enidrift/enidrift/internal/results"
)

// latestReport holds the report that --serve-report shows. Readers and audits share no lock.
type latestReport struct{ current atomic.Pointer[edition] }

// edition is what is served between two audits. The first reader of a format renders it for all.
type edition struct {
	report   *results.Report
	served   report.Served
	prepared map[string]func() (*report.Prepared, error)
}

func newEdition(r *results.Report, served report.Served) *edition {
	e := &edition{report: r, served: served, prepared: map[string]func() (*report.Prepared, error){}}
	for _, format := range []string{"html", "json"} {
		e.prepared[format] = sync.OnceValues(func() (*report.Prepared, error) { return report.Prepare(r, format, served) })
	}
	return e
}

// update records the audit that began at start. One that produced no report leaves the earlier one in place.
// Calls must not overlap.
func (l *latestReport) update(r *judge.Report, start time.Time) {
	if r != nil {
		// Coverage refers to all that the audit read, which would stay in memory through the next one.
		kept := r.Report
		l.current.Store(newEdition(&kept, report.Served{AuditedAt: start.UTC().Truncate(time.Second)}))
	} else if earlier := l.current.Load(); earlier != nil {
		l.current.Store(newEdition(earlier.report, report.Served{AuditedAt: earlier.served.AuditedAt, LatestAuditFailed: true}))
	}
}

// prepared returns nil if there is no report yet.
func (l *latestReport) prepared(format string) (*report.Prepared, error) {
	e := l.current.Load()
	if e == nil {
		return nil, nil
	}
	return e.prepared[format]()
}

func (l *latestReport) handler(format, contentType string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		switch body, err := l.prepared(format); {
		case err != nil:
			http.Error(w, "the report could not be written", http.StatusInternalServerError)
		case body == nil:
			http.Error(w, "no audit has finished yet", http.StatusServiceUnavailable)
		default:
			w.Header().Set("Content-Type", contentType)
			w.Header().Set("X-Content-Type-Options", "nosniff")
			// The page carries the rest of its policy, but a browser takes this part only from a header.
			w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
			// It fails only if the reader has gone.
			_ = body.Write(w, time.Now())
		}
	}
}
