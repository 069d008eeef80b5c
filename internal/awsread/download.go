package awsread

import (
	"errors"
	"io"
)

// minProgress is how much of a download must arrive within each call timeout.
// If any byte counted, a server that sends one a second could hold an audit for ever.
const minProgress = 32 << 10

// Download reads a reply's body. It reports progress, and keeps the error that ended it.
type Download struct {
	body     io.Reader
	progress func()
	// unreported counts the bytes since the last report.
	unreported int
	err        error
}

// NewDownload returns a Download that calls progress each time that enough has arrived.
func NewDownload(body io.Reader, progress func()) *Download {
	return &Download{body: body, progress: progress}
}

func (d *Download) Read(p []byte) (int, error) {
	n, err := d.body.Read(p)
	if d.unreported += n; d.unreported >= minProgress {
		d.unreported = 0
		d.progress()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		d.err = err
	}
	return n, err
}

// Err returns the error that cut the download short, if one did.
func (d *Download) Err() error { return d.err }
