package collect

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/source"
)

const (
	maxClockSkew = 10 * time.Minute
	// lockOverdue is the age from which an apply's lock no longer excuses a dead path.
	lockOverdue = 15 * time.Minute
)

// lockReading is the outcome of looking for a lock. The zero value is no lock.
type lockReading struct {
	found *source.Lock
	err   error
}

// readListedLocks reads the locks that the listing pointed to.
func (c *collection) readListedLocks(ctx context.Context, l *listing) {
	var listed []*candidate
	for _, state := range l.byName {
		if state.state != nil && state.entry.MayBeLocked {
			listed = append(listed, state)
		}
	}
	source.Fairly(downloads, listed, (*candidate).source, func(state *candidate) {
		ctx, cancel := source.WithShare(ctx, 0.5)
		defer cancel()
		state.lock.found, state.lock.err = state.from.Lock(ctx, c.reading, state.entry)
	})
}

// readTableLocks reads the DynamoDB locks of the suspect states, if it has not since AWS was last read.
//
// It must come after AWS is read and before the states are listed again. An apply
// that changed AWS meanwhile then either still holds its lock, or has written its state.
func (c *collection) readTableLocks(ctx context.Context) {
	wanted := map[source.Source][]*source.Entry{}
	for _, state := range c.states.sorted() {
		if c.suspects[state.name] && !c.tableLockIsFresh[state.name] && state.entry.LockInTable && state.state != nil {
			wanted[state.from] = append(wanted[state.from], state.entry)
		}
	}
	ctx, cancel := source.WithShare(ctx, 0.8)
	defer cancel()
	if len(wanted) > 0 {
		c.opts.Progress("Reading locks", 0, 0)
	}
	var mu sync.Mutex
	// The sources of one bucket take turns, since they share its table's capacity.
	source.Fairly(1, c.sources, func(from source.Source) source.Source { return from }, func(from source.Source) {
		table, ok := from.(source.TableLocker)
		if !ok || len(wanted[from]) == 0 {
			return
		}
		locks, err := table.TableLocks(ctx, c.reading, wanted[from])
		mu.Lock()
		defer mu.Unlock()
		for _, e := range wanted[from] {
			reading := lockReading{err: err}
			if lock, read := locks[e.Name]; read {
				reading = lockReading{found: lock}
			}
			c.tableLocks[e.Name], c.tableLockIsFresh[e.Name] = reading, true
		}
	})
}

// applyLocks holds back the states that are being applied, and those of which that cannot be ruled out.
func (c *collection) applyLocks() {
	now := time.Now()
	for name, state := range c.states.byName {
		state.lockVerdict = lockVerdict{}
		if state.state == nil {
			continue
		}
		if state.notRelisted != nil && c.suspects[name] {
			gap := *state.notRelisted
			gap.Message = "Its findings are held back, since an apply may have begun meanwhile. " + gap.Message
			state.hold(gap)
		}
		state.applyLock(c.tableLocks[name], now, c.opts.LockMaxAge)
		state.applyLock(state.lock, now, c.opts.LockMaxAge)
	}
}

const unlockAdvice = "If no apply is running, release it with `terraform force-unlock`."

func (c *candidate) applyLock(reading lockReading, now time.Time, maxAge time.Duration) {
	switch lock := reading.found; {
	case reading.err != nil:
		gap := source.GapOf(c.name, reading.err)
		gap.Message = "Its lock could not be read, so it was not audited. " + gap.Message
		c.hold(gap)
	case lock == nil || !lock.Applying:
	case lock.Since.IsZero() || lock.Since.Sub(now) > maxClockSkew:
		// Such a lock would never grow stale, so it must not be silent.
		c.hold(results.Gap{Reason: results.GapStateLocked, Message: "The state has a lock of unknown age, so it was not audited. " + unlockAdvice})
	case now.Sub(lock.Since) > maxAge:
		c.staleSince = lock.Since
	default:
		c.lockedSince = lock.Since
		c.hold(results.Gap{Reason: results.GapStateLocked, Transient: true,
			Message: "An apply holds the state's lock, so it was not audited. What it declares still counts as declared."})
	}
}

func (c *candidate) staleLockNotice() results.Notice {
	return results.Notice{Reason: results.NoticeLockStale, State: c.name, Message: fmt.Sprintf(
		"The state has been locked since %s, so it was audited anyway. %s", c.staleSince.UTC().Format("2006-01-02 15:04 MST"), unlockAdvice)}
}
