// Package report writes an audit, a plan check or a list of paths as text, JSON,
// Markdown, HTML or SARIF. All text in a report is treated as untrusted.
package report

import (
	"bufio"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/enidrift/enidrift/internal/results"
)

// Options shapes the output.
type Options struct {
	// Format is "text", "json", "markdown", "html" or "sarif"; empty means text.
	Format string
	// Color lets text use ANSI colours.
	Color bool
	// Version and Rules describe the tool in SARIF.
	Version string
	Rules   []results.Rule
	// Plan marks the report of a plan check, whose fixes are HCL and not shell.
	Plan bool
	// Time, unless zero, is shown in HTML as the time of the run.
	Time time.Time
	// Served is set for a report that the daemon serves some time after its audit.
	Served *Served
}

// Served says how fresh a served report is.
type Served struct {
	AuditedAt  time.Time `json:"audited_at"`
	AgeSeconds int       `json:"age_seconds"`
	// LatestAuditFailed is set if a later audit produced no report.
	LatestAuditFailed bool `json:"latest_audit_failed"`
}

// document is the JSON report. A nil Served adds no field.
type document struct {
	*results.Report
	*Served
}

// Write writes r to w. JSON holds everything; the other formats shorten long lists and say so.
func Write(w io.Writer, r *results.Report, o Options) error {
	switch o.Format {
	case "", "text":
		return writeString(w, text(r, o))
	case "markdown":
		return writeString(w, markdown(r, o))
	case "html":
		return writeHTML(w, newWebPage(r, o))
	case "json":
		return writeJSON(w, document{r, o.Served})
	case "sarif":
		return writeJSON(w, sarif(r, o))
	}
	return fmt.Errorf("unknown format %q: use text, json, markdown, html or sarif", o.Format)
}

func writeString(w io.Writer, s string) error {
	_, err := io.WriteString(w, s)
	return err
}

// writeJSON writes as encoding/json does, but without holding the whole text, which for a large estate is several times the report's size.
func writeJSON(w io.Writer, v any) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	if err := json.MarshalWrite(buffered, v, jsonv1.DefaultOptionsV1(), jsontext.WithIndent("  "), jsontext.EscapeForHTML(false)); err != nil {
		return err
	}
	// The flush returns any error of this write.
	_ = buffered.WriteByte('\n')
	return buffered.Flush()
}
