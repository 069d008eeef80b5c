package app

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/source"
)

func readsStdin(cfg config.Config) bool {
	return slices.ContainsFunc(cfg.States, func(s config.State) bool {
		location, _ := source.Parse(s.Source)
		return location.Kind == source.Stdin
	})
}

func (c *cli) checkStdin(cfg config.Config) error {
	switch {
	case !readsStdin(cfg):
		return nil
	case cfg.Schedule != "":
		return errors.New("a daemon cannot use --state -, since it would audit the same input for ever; give the state's file, or its s3://, hcp:// or https:// address")
	case c.interactive:
		return errors.New("no state was piped in; run `terraform state pull | enidrift --state -`")
	}
	return nil
}

// interruptible lets a signal end a read that would otherwise wait for good.
// It touches its source only once it is read.
type interruptible struct {
	ctx    context.Context
	source io.Reader
	pipe   *io.PipeReader
}

func (r *interruptible) Read(p []byte) (int, error) {
	if r.pipe == nil {
		var writer *io.PipeWriter
		r.pipe, writer = io.Pipe()
		context.AfterFunc(r.ctx, func() { writer.CloseWithError(errors.New("interrupted")) })
		go func() {
			_, err := io.Copy(writer, r.source)
			writer.CloseWithError(err)
		}()
	}
	return r.pipe.Read(p)
}
