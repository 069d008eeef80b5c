// Package report writes the result of an audit or a plan check as text, JSON,
// Markdown or SARIF. All text in a report is treated as untrusted.
package report

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/enidrift/enidrift/reconcile"
)

// Options shapes the output.
type Options struct {
	// Format is "text", "json", "markdown" or "sarif"; empty means text.
	Format string
	// Color lets text use ANSI colours.
	Color bool
	// Version and Rules describe the tool in SARIF.
	Version string
	Rules   []reconcile.Rule
	// Plan marks the report of a plan check, whose fixes are HCL and not shell.
	Plan bool
}

// Write writes r to w. Text and Markdown cap long lists and say so; JSON holds everything.
func Write(w io.Writer, r *reconcile.Report, o Options) error {
	var err error
	switch o.Format {
	case "", "text":
		_, err = io.WriteString(w, text(r, o))
	case "markdown":
		_, err = io.WriteString(w, markdown(r, o))
	case "json":
		err = writeJSON(w, r)
	case "sarif":
		err = writeJSON(w, sarif(r, o))
	default:
		err = fmt.Errorf("unknown format %q: use text, json, markdown or sarif", o.Format)
	}
	return err
}

func writeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}
