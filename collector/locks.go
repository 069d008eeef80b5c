package collector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
)

// lock is what matters of Terraform's lock information. Who holds it stays out of reports.
type lock struct {
	Operation string
	Created   time.Time
}

const (
	maxLockSize  = 64 << 10
	maxClockSkew = 10 * time.Minute
)

// parseLock takes what it cannot understand as an apply, since that claims least.
func parseLock(text []byte, seen time.Time) lock {
	var l lock
	_ = json.Unmarshal(text, &l)
	if l.Created.IsZero() {
		l.Created = seen
	}
	return l
}

// checkLocks holds back the states that are being applied, and those whose lock cannot be read.
func (c *collection) checkLocks(ctx context.Context, l *listing) {
	var mu sync.Mutex
	note := func(state *candidate, held lock) {
		mu.Lock()
		defer mu.Unlock()
		switch age := time.Since(held.Created); {
		case held.Operation == "OperationTypePlan":
		case held.Created.IsZero() || age < -maxClockSkew:
			// Such a lock would never grow stale, so it must not be silent.
			state.hold(inventory.Gap{Reason: inventory.GapStateLocked,
				Message: "The state has a lock of unknown age, so it was not audited. If no apply is running, release it with `terraform force-unlock`."})
		case age > c.opts.LockMaxAge:
			l.notices = append(l.notices, inventory.Notice{Reason: inventory.NoticeLockStale, State: state.name, Message: fmt.Sprintf(
				"The state has been locked since %s, so it was audited anyway. If no apply is running, release it with `terraform force-unlock`.",
				held.Created.UTC().Format("2006-01-02 15:04 MST"))})
		default:
			state.hold(inventory.Gap{Reason: inventory.GapStateLocked, Transient: true,
				Message: "An apply holds the state's lock, so it was not audited. What it declares still counts as declared."})
		}
	}
	unknown := func(state *candidate, err error) {
		failure := awsread.AsFailure(err)
		state.hold(inventory.Gap{Reason: failure.Reason, Call: failure.Call,
			Message: "Its lock could not be read, so it was not audited. " + failure.Message})
	}

	var withFile []*candidate
	withTable := map[*awsread.Store][]string{}
	for _, state := range l.sorted() {
		if state.state != nil && state.lockFile != "" {
			withFile = append(withFile, state)
		}
		if state.state != nil && state.store != nil && state.store.LockTable != "" {
			withTable[state.store] = append(withTable[state.store], state.key)
		}
	}

	awsread.Parallel(downloads, withFile, func(state *candidate) {
		switch text, err := state.readLockFile(ctx); {
		case err == nil:
			note(state, parseLock(text, state.lockTime))
		case state.lockTime.IsZero() && awsread.AsFailure(err).Reason == awsread.ReasonDenied:
			// To those who may not list a bucket, S3 denies that a missing key is missing.
		case !errors.Is(err, fs.ErrNotExist) && !awsread.AsFailure(err).NotFound():
			unknown(state, err)
		}
	})
	for store, keys := range withTable {
		locks, err := store.TableLocks(ctx, keys)
		for _, key := range keys {
			state := l.byName[store.URL(key)]
			if info, locked := locks[key]; locked {
				note(state, parseLock([]byte(info), time.Time{}))
			} else if err != nil {
				unknown(state, err)
			}
		}
	}
}

func (c *candidate) readLockFile(ctx context.Context) (text []byte, err error) {
	if c.store == nil {
		return os.ReadFile(c.lockFile)
	}
	// Get reports a download that breaks off.
	err = c.store.Get(ctx, c.lockFile, "", func(_ awsread.Object, body io.Reader) { text, _ = io.ReadAll(io.LimitReader(body, maxLockSize)) })
	return text, err
}
