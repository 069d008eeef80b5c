package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// An audit mostly waits on AWS's rate limits, and its pod is sized by its peak of
// memory. So the larger the heap, the more CPU the garbage collector spends to keep it small.
const (
	// smallHeap is how far a heap may grow in any case, since collecting a tiny one saves nothing.
	smallHeap = 16 << 20
	// largeHeap leaves room within the chart's default memory limit of 512 MiB.
	largeHeap = 440 << 20
	// These are values of GOGC. At maxPercent, the runtime first collects at smallHeap.
	minPercent, usualPercent, maxPercent = 10, 40, 400
)

// gcPercent returns the GOGC for a heap of which this many bytes are live.
func gcPercent(live int64) int {
	toReach := func(size int64) int { return int(100 * (size - live) / max(live, 1<<20)) }
	return max(minPercent, min(maxPercent, toReach(smallHeap)), min(usualPercent, toReach(largeHeap)))
}

// tuneGC sets GOGC now, and again after each collection. It takes the value in force, or 0.
func tuneGC(current int) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	percent := gcPercent(int64(sample[0].Value.Uint64())) //nolint:gosec // No heap is that large.
	if percent != current {
		debug.SetGCPercent(percent)
	}
	// Nothing refers to this value, so the next collection frees it.
	runtime.AddCleanup(new(*int), tuneGC, percent)
}
