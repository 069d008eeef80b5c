package main

import "testing"

func TestGCPercentFallsAsTheHeapGrows(t *testing.T) {
	for mebibytes, want := range map[int64]int{0: 400, 2: 400, 8: 100, 16: 40, 300: 40, 352: 25, 440: 10, 4000: 10} {
		if got := gcPercent(mebibytes << 20); got != want {
			t.Errorf("for %d MiB: got %d, want %d", mebibytes, got, want)
		}
	}
}
