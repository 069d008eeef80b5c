package source

import (
	"context"
	"errors"
	"io"
)

// readOnce is the version of content that cannot be read twice.
const readOnce = "once"

// stdinSource is one state on standard input.
type stdinSource struct{ input io.Reader }

func (*stdinSource) Name() string              { return stdinName }
func (*stdinSource) Server() string            { return stdinName }
func (*stdinSource) Covers(state string) bool  { return state == stdinName }
func (*stdinSource) ProvesDeleted(string) bool { return false }
func (*stdinSource) Advice() string            { return "Run `terraform state pull | enidrift --state -`." }

func (*stdinSource) List(context.Context, *Session) Listing {
	return Listing{Entries: []*Entry{{Name: stdinName, Place: stdinName, Ambiguous: true, Version: readOnce, Size: UnknownSize, Named: true}}}
}

func (s *stdinSource) Open(ctx context.Context, _ *Session, _ *Entry, _ string, read func(io.Reader, int64)) (Opened, error) {
	if s.input == nil {
		return Opened{}, errors.New("there is no standard input")
	}
	return Opened{Version: readOnce}, readInTime(ctx, s.input, UnknownSize, read)
}

func (*stdinSource) Lock(context.Context, *Session, *Entry) (*Lock, error) { return nil, nil }
