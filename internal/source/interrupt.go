package source

import (
	"context"
	"errors"
	"io"
)

// ErrOutOfTime is the error for a state that the audit had no time left to read.
var ErrOutOfTime = errors.New("reading it hung, or the audit ran out of time for it; raise --timeout")

// readInTime passes local input to read, and cuts it off when ctx ends, even if a read is blocked.
func readInTime(ctx context.Context, input io.Reader, size int64, read func(io.Reader, int64)) error {
	out, in := io.Pipe()
	defer func() { _ = out.Close() }()
	stop := context.AfterFunc(ctx, func() { _ = in.CloseWithError(ErrOutOfTime) })
	panics := make(chan any, 1)
	go func() {
		var err error
		defer func() {
			panics <- recover()
			_ = in.CloseWithError(err)
		}()
		_, err = io.Copy(in, input)
	}()
	read(out, size)
	select {
	case p := <-panics:
		if p != nil {
			// The daemon can recover from it here.
			panic(p)
		}
	default:
	}
	if !stop() {
		return ErrOutOfTime
	}
	return nil
}
