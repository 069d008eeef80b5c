package retry

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestDo(t *testing.T) {
	type outcome struct {
		tries    int
		finished bool
		took     time.Duration
	}
	for name, c := range map[string]struct {
		total, deadline time.Duration
		want            outcome
	}{
		"it waits as long as it is asked to":       {0, time.Hour, outcome{3, true, 2 * time.Minute}},
		"it starts no pause that passes the total": {90 * time.Second, time.Hour, outcome{2, false, time.Minute}},
		"it stops with the context":                {0, time.Second, outcome{1, false, time.Second}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), c.deadline)
				defer cancel()
				var got outcome
				start := time.Now()
				got.finished = Do(ctx, Pauses{First: time.Second, Longest: time.Second, Total: c.total}, func(count int) Verdict {
					got.tries = count
					return Verdict{Again: count < 3, NotBefore: time.Minute}
				})
				if got.took = time.Since(start); got != c.want {
					t.Errorf("got %+v, want %+v", got, c.want)
				}
			})
		})
	}
}
