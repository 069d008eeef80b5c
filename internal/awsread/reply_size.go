package awsread

import (
	"context"
	"errors"
	"io"
	"sync"
)

// The SDK holds all of a reply in memory while it parses it.
const (
	maxReplySize = 32 << 20
	// Only a few replies at a time may grow past usualReplySize.
	usualReplySize = 1 << 20
)

// outsized holds a place for each reply that has grown past usualReplySize. Like the memory, it is the whole process's.
var outsized = make(chan struct{}, 3)

var errReplyTooLarge = errors.New("the reply is too large")

// boundedReply is a body that ends at maxReplySize.
type boundedReply struct {
	body io.ReadCloser
	ctx  context.Context
	read int
	// leave is nil unless it has taken a place in outsized.
	leave func()
}

func (b *boundedReply) Read(p []byte) (int, error) {
	if b.read > maxReplySize {
		return 0, errReplyTooLarge
	}
	if b.read > usualReplySize && b.leave == nil {
		select {
		case outsized <- struct{}{}:
			b.leave = sync.OnceFunc(func() { <-outsized })
			context.AfterFunc(b.ctx, b.leave)
		case <-b.ctx.Done():
			return 0, b.ctx.Err()
		}
	}
	n, err := b.body.Read(p)
	b.read += n
	return n, err
}

func (b *boundedReply) Close() error {
	if b.leave != nil {
		b.leave()
	}
	return b.body.Close()
}
