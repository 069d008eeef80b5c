package collector

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"golang.org/x/sync/semaphore"

	"github.com/enidrift/enidrift/internal/encryption"
	"github.com/enidrift/enidrift/internal/source"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// An encrypted state cannot be streamed, since AES-GCM checks it as a whole. So
// the large ones share a budget, and one that is over it is read alone.
const (
	encryptedBudget = 32 << 20
	// smallState is the size up to which all downloads together stay within a budget of their own.
	smallState = encryptedBudget / downloads
)

var errNoRoom = errors.New("other encrypted states are using the memory that it needs")

// reservation is one state's part of the budget.
type reservation struct {
	budget *semaphore.Weighted
	size   int64
	held   bool
}

// admit returns a reader of all of body, or errNoRoom if body is encrypted and
// must wait. Waiting here would leave the download idle until it timed out.
func (r *reservation) admit(body io.Reader, size int64) (io.Reader, error) {
	if r.held || size != source.UnknownSize && size <= smallState {
		return body, nil
	}
	start, body := peek(body)
	if !tfstate.LooksEncrypted(start) {
		return body, nil
	}
	if r.size = min(size, encryptedBudget); size == source.UnknownSize {
		r.size = encryptedBudget / 4
	}
	if r.held = r.budget.TryAcquire(r.size); !r.held {
		return nil, errNoRoom
	}
	return body, nil
}

// wait takes the room that admit found lacking.
func (r *reservation) wait(ctx context.Context) error {
	if r.held = r.held || r.budget.Acquire(ctx, r.size) == nil; !r.held {
		return encryption.ErrOutOfTime
	}
	return nil
}

func (r *reservation) release() {
	if r.held {
		r.budget.Release(r.size)
	}
}

// peek returns the start of a body, and a reader of all of it.
func peek(body io.Reader) ([]byte, io.Reader) {
	buffered := bufio.NewReader(body)
	start, err := buffered.Peek(buffered.Size())
	if err != nil {
		// Peek has used up the error.
		return start, io.MultiReader(bytes.NewReader(start), failingReader{err})
	}
	return start, buffered
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }
