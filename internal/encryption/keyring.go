package encryption

import (
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"errors"
	"runtime"
	"sync"
)

// maxKeys bounds what a daemon keeps, since each apply draws a new salt. It is twice the states of the largest audit.
const maxKeys = 200_000

// ErrOutOfTime is the error for a key that was not derived before the context ended.
var ErrOutOfTime = errors.New("it is encrypted, and the audit ran out of time to derive its key, which takes about a second of CPU for each state; raise --timeout")

// Keyring derives keys on all cores, and each only once. It is safe for concurrent use.
type Keyring struct {
	cores chan struct{}

	mu   sync.Mutex
	keys map[keyID]*derivation
}

type keyID struct {
	passphrase            [sha256.Size]byte
	salt, hash            string
	iterations, keyLength int
}

type derivation struct {
	done chan struct{}
	key  []byte
	err  error
}

// NewKeyring returns an empty Keyring.
func NewKeyring() *Keyring {
	return &Keyring{cores: make(chan struct{}, runtime.GOMAXPROCS(0)), keys: map[keyID]*derivation{}}
}

func (r *Keyring) derive(ctx context.Context, passphrase string, p pbkdf2Params) ([]byte, error) {
	id := keyID{sha256.Sum256([]byte(passphrase)), string(p.Salt), p.Hash, p.Iterations, p.KeyLength}
	r.mu.Lock()
	d := r.keys[id]
	if d == nil {
		if len(r.keys) == maxKeys {
			clear(r.keys)
		}
		d = &derivation{done: make(chan struct{})}
		r.keys[id] = d
		// PBKDF2 cannot be interrupted. A key that comes too late for this audit serves the next.
		go r.run(ctx, id, d, passphrase)
	}
	r.mu.Unlock()

	select {
	case <-d.done:
		return d.key, d.err
	case <-ctx.Done():
		return nil, ErrOutOfTime
	}
}

func (r *Keyring) run(ctx context.Context, id keyID, d *derivation, passphrase string) {
	defer close(d.done)
	select {
	case r.cores <- struct{}{}:
		defer func() { <-r.cores }()
		d.key, d.err = pbkdf2.Key(hashes[id.hash], passphrase, []byte(id.salt), id.iterations, id.keyLength)
	case <-ctx.Done():
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.keys, id)
		d.err = ErrOutOfTime
	}
}
