package report

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/enidrift/enidrift/internal/results"
)

// Prepared is a served report that was rendered once for all its readers. Only its age differs between them.
// It is kept compressed, because a slow reader holds on to it after later audits have replaced it.
type Prepared struct {
	auditedAt           time.Time
	beforeAge, afterAge []byte
	formatAge           func(seconds int) string
}

// Prepare renders r as "html" or "json". It does not use served.AgeSeconds.
func Prepare(r *results.Report, format string, served Served) (*Prepared, error) {
	served.AgeSeconds = 0
	var text bytes.Buffer
	if err := Write(&text, r, Options{Format: format, Served: &served}); err != nil {
		return nil, err
	}
	// Both formats escape quotes, so no text from a state can pass for these labels.
	label, formatAge := `"age_seconds": `, strconv.Itoa
	if format == "html" {
		label, formatAge = `<span id="age" data-seconds="`, func(seconds int) string { return fmt.Sprintf(`%d">This audit was %s`, seconds, age(seconds)) }
	}
	at := bytes.Index(text.Bytes(), []byte(label+formatAge(0)))
	if at < 0 {
		return nil, fmt.Errorf("the format %q shows no age", format)
	}
	before, after := text.Bytes()[:at+len(label)], text.Bytes()[at+len(label+formatAge(0)):]
	return &Prepared{auditedAt: served.AuditedAt, beforeAge: compress(before), afterAge: compress(after), formatAge: formatAge}, nil
}

// Write writes the report with the age that it has at now. It is safe for concurrent use, and needs only small buffers.
func (p *Prepared) Write(w io.Writer, now time.Time) error {
	if err := decompress(w, p.beforeAge); err != nil {
		return err
	}
	if err := writeString(w, p.formatAge(max(int(now.Sub(p.auditedAt).Seconds()), 0))); err != nil {
		return err
	}
	return decompress(w, p.afterAge)
}

func compress(text []byte) []byte {
	var packed bytes.Buffer
	// The level is valid and a buffer takes every write, so nothing here can fail.
	w, _ := flate.NewWriter(&packed, flate.BestSpeed)
	_, _ = w.Write(text)
	_ = w.Close()
	return packed.Bytes()
}

func decompress(w io.Writer, packed []byte) error {
	_, err := io.Copy(w, flate.NewReader(bytes.NewReader(packed)))
	return err
}
