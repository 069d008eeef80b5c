// Package retry holds the one loop by which anything is tried again.
package retry

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Pauses says how long to wait between tries. Each pause is about twice the one before.
type Pauses struct {
	First, Longest time.Duration
	// Total, unless 0, is the time after which no try starts.
	Total time.Duration
}

// Verdict says what follows a try.
type Verdict struct {
	Again bool
	// NotBefore is the pause that a server asked for, if it did.
	NotBefore time.Duration
}

// Do calls try, with a count from 1, until it does not ask for another. It also stops if the next pause would pass Pauses.Total,
// or the context ends during one. It reports whether try had the last word. The caller keeps what its last try gave.
func Do(ctx context.Context, pauses Pauses, try func(count int) Verdict) (finished bool) {
	next := backoff.ExponentialBackOff{InitialInterval: pauses.First, MaxInterval: pauses.Longest, Multiplier: 2, RandomizationFactor: 0.5}
	start := time.Now()
	for count := 1; ; count++ {
		verdict := try(count)
		if !verdict.Again {
			return true
		}
		pause := max(next.NextBackOff(), verdict.NotBefore)
		if pauses.Total > 0 && time.Since(start)+pause > pauses.Total {
			return false
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return false
		}
	}
}
