package main

import "testing"

func TestGCPercentFallsAsTheHeapGrows(t *testing.T) {
	for mebibytes, want := range map[int64]int{0: 400, 2: 400, 8: 100, 16: 50, 300: 50, 4000: 50} {
		if got := gcPercent(mebibytes << 20); got != want {
			t.Errorf("for %d MiB: got %d, want %d", mebibytes, got, want)
		}
	}
}

func TestMemoryLimitRisesWithTheHeapAndNeverFalls(t *testing.T) {
	const overhead = 20 << 20
	limit := int64(usualLimit)
	for _, step := range []struct{ live, want int64 }{
		{live: 100 << 20, want: usualLimit},
		{live: 336 << 20, want: 377 << 20},
		{live: 1030 << 20, want: 1400 << 20},
		{live: 100 << 20, want: 1400 << 20},
	} {
		if limit = memoryLimit(limit, step.live, overhead); limit != step.want {
			t.Errorf("with %d MiB live: got %d MiB, want %d MiB", step.live>>20, limit>>20, step.want>>20)
		}
	}
}
