package collector

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/encryption"
	"github.com/enidrift/enidrift/internal/inventory"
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
	state   *inventory.StateHeader
	records inventory.Packed
	err     error
}

// keep takes the outcome of decoding, in the form that needs least memory.
func (c *content) keep(state *inventory.State, err error) {
	if c.state, c.err = nil, err; state != nil {
		c.state, c.records = new(state.StateHeader), inventory.Pack(&state.Records)
	}
}

// noContent stands for a state that has not been written yet.
var noContent = &content{state: &inventory.StateHeader{}}

// fetch opens, decrypts and decodes a candidate. It may take half of the time that
// is left, so that one slow state does not keep the others from being audited.
func (c *collection) fetch(ctx context.Context, cand *candidate) *content {
	if cand.entry.Size > tfstate.MaxSize && cand.claimed() {
		return &content{version: cand.entry.Version, err: tfstate.ErrTooLarge}
	}
	ctx, cancel := source.WithShare(ctx, 0.5)
	defer cancel()
	room := &reservation{budget: c.encryptedBytes}
	defer room.release()

	cached, got := cmp.Or(c.cache[cand.name], noContent), &content{}
	open := func() (source.Opened, error) {
		return cand.from.Open(ctx, c.reading, cand.entry, cached.version, func(body io.Reader, size int64) {
			// Only what can be opened again can wait for its turn.
			if cand.entry.Reopens {
				body, got.err = room.admit(body, size)
			}
			if body != nil {
				got.keep(decode(body, size, cand.claimed()))
			}
		})
	}
	opened, err := open()
	if errors.Is(got.err, errNoRoom) && !errors.Is(err, source.ErrNotModified) {
		if err = room.wait(ctx); err == nil {
			opened, err = open()
		}
	}
	switch {
	case errors.Is(err, source.ErrNotModified):
		return cached
	case err != nil:
		return &content{err: err}
	case errors.As(got.err, new(*tfstate.ReadError)):
		return got
	case errors.Is(got.err, tfstate.ErrNotState) && opened.Unexpected != nil:
		return &content{err: opened.Unexpected}
	}

	if envelope, ok := errors.AsType[*tfstate.Encrypted](got.err); ok {
		plaintext, err := c.keyring.Decrypt(ctx, envelope.Meta, envelope.Data, c.secretsOf(cand.src))
		if err != nil {
			return &content{err: err}
		}
		defer clear(plaintext)
		got.encrypted = true
		got.keep(tfstate.Decode(bytes.NewReader(plaintext)))
	}
	got.version, got.modified = opened.Version, opened.Modified
	return got
}

// decode reads content. Of what is too large, only the start is read, to see if it is a state at all.
func decode(r io.Reader, size int64, claimed bool) (*inventory.State, error) {
	if size <= tfstate.MaxSize {
		return tfstate.DecodeSized(r, size)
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
func (c *candidate) unreadable() inventory.Gap {
	gap := source.GapOf(c.name, c.err)
	if errors.Is(c.err, encryption.ErrOutOfTime) {
		gap.Reason = inventory.GapTimeout
	}
	return gap
}
