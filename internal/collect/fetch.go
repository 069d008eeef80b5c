package collect

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/encryption"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/source"
	"github.com/enidrift/enidrift/internal/tfstate"
)

const defaultPassphraseEnv = "ENIDRIFT_STATE_PASSPHRASE" //nolint:gosec // The name of a variable.

// content is what one version of a candidate decoded to.
type content struct {
	// version is empty if it must be read again in the next audit.
	version string
	// modified is zero unless opening it told when it was written.
	modified  time.Time
	encrypted bool
	// state is nil if it could not be read. It is shared between audits and never changed.
	state *inventory.State
	err   error
}

// noContent stands for a state that has not been written yet.
var noContent = &content{state: &inventory.State{}}

const (
	// downloads is enough to hide S3's latency. Each takes little memory, since states are streamed.
	downloads = 48
	// earlyDerivations is less than the downloads that any one server is sure of.
	earlyDerivations = 4
)

// download is the work of giving one candidate its content.
type download struct {
	*candidate
	room reservation
	// mayWait is set if it may wait for memory or for a core, and not give up with errBusy.
	mayWait bool
}

// fetchAll gives each candidate its content. States that have to wait for memory
// or for a key are put off until their server's other states have been read.
func (c *collection) fetchAll(ctx context.Context, stale []*candidate) {
	ctx, cancel := source.WithShare(ctx, downloadShare)
	defer cancel()
	queue := make([]*download, len(stale))
	for i, cand := range stale {
		queue[i] = &download{candidate: cand, room: reservation{budget: c.memory}}
	}

	var mu sync.Mutex
	done := 0
	source.FairlyTwice(downloads, queue, (*download).source, func(d *download, last bool) bool {
		d.mayWait = last || !d.entry.Reopens
		if d.content = c.fetchInTurn(ctx, d, len(stale) > 1); errors.Is(d.err, errBusy) {
			return false
		}
		mu.Lock()
		defer mu.Unlock()
		done++
		c.opts.Progress("Reading states", done, len(stale))
		return true
	})
}

// fetchInTurn fetches a candidate, and again whenever it has waited for more memory.
// Unless it is alone, each try may take half of the time left, since others may need its place or its memory.
func (c *collection) fetchInTurn(ctx context.Context, d *download, others bool) *content {
	defer d.room.release()
	share := 1.0
	if others {
		share = 0.5
	}
	for {
		if err := d.room.wait(ctx); err != nil {
			return &content{err: err}
		}
		try, cancel := source.WithShare(ctx, share)
		got := c.fetch(try, d)
		cancel()
		if !d.mayWait || !errors.Is(got.err, errBusy) {
			return got
		}
	}
}

// fetch opens, decrypts and decodes a candidate.
func (c *collection) fetch(ctx context.Context, d *download) *content {
	cand := d.candidate
	if cand.entry.Size > tfstate.MaxSize && cand.claimed() {
		return &content{version: cand.entry.Version, err: tfstate.ErrTooLarge}
	}
	room := d.room.grow
	if !cand.entry.Reopens {
		// A pipe cannot start again, so it goes on whatever the others hold.
		room = func(int64) error { return nil }
	}
	cached, got := cmp.Or(c.cache[cand.name], noContent), &content{}
	opened, err := cand.from.Open(ctx, c.reading, cand.entry, cached.version, func(body io.Reader, size int64) {
		got.state, got.err = decode(body, size, cand.claimed(), room, c.opts.TagKeys)
	})
	switch {
	case errors.Is(err, source.ErrNotModified):
		cached.version = cmp.Or(opened.Version, cached.version)
		return cached
	case err != nil:
		return &content{err: err}
	case errors.As(got.err, new(*tfstate.ReadError)):
		return got
	case errors.Is(got.err, tfstate.ErrNotState) && opened.Unexpected != nil:
		return &content{err: opened.Unexpected}
	}

	if envelope, ok := errors.AsType[*tfstate.Encrypted](got.err); ok {
		if !d.mayWait && encryption.NeedsDerivedKey(envelope.Meta) {
			if !c.deriving.TryAcquire(1) {
				return &content{err: errBusy}
			}
			defer c.deriving.Release(1)
		}
		plaintext, err := c.keyring.Decrypt(ctx, envelope.Meta, envelope.Data, c.secretsOf(cand.src))
		if err != nil {
			return &content{err: err}
		}
		defer clear(plaintext)
		got.encrypted = true
		got.state, got.err = tfstate.Decode(bytes.NewReader(plaintext), c.opts.TagKeys...)
	}
	got.version, got.modified = opened.Version, opened.Modified
	return got
}

// decode reads content. Of what is too large, only the start is read, to see if it is a state at all.
func decode(r io.Reader, size int64, claimed bool, room tfstate.Room, tagKeys []string) (*inventory.State, error) {
	if size <= tfstate.MaxSize {
		return tfstate.DecodeWithin(r, size, room, tagKeys...)
	}
	if _, err := tfstate.Decode(io.LimitReader(r, 4<<10)); !claimed && errors.Is(err, tfstate.ErrNotState) && !errors.Is(err, tfstate.ErrEmpty) {
		return nil, err
	}
	return nil, tfstate.ErrTooLarge
}

func (c *collection) secretsOf(src *settings) encryption.Secrets {
	variable := cmp.Or(src.passphraseEnv, defaultPassphraseEnv)
	access := awsread.KeyAccess{Bucket: src.bucket, Region: cmp.Or(src.keyRegion, src.fallback.Region)}
	return encryption.Secrets{Passphrase: c.opts.Getenv(variable), PassphraseEnv: variable,
		KMS: func(ctx context.Context, blob []byte, encryptionContext map[string]string) ([]byte, error) {
			return c.kms.Decrypt(ctx, access, blob, encryptionContext)
		}}
}

// unreadable returns the gap of a state that could not be read.
func (c *candidate) unreadable() results.Gap {
	gap := source.GapOf(c.name, c.err)
	if errors.Is(c.err, encryption.ErrOutOfTime) {
		gap.Reason = results.GapTimeout
	}
	return gap
}
