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
	// These are values of GOGC. At maxPercent, the runtime first collects at smallHeap.
	usualPercent, maxPercent = 50, 400
	// usualLimit and the program's own code leave room within the chart's default memory limit of 512 MiB.
	usualLimit = 350 << 20
)

// gcPercent returns the GOGC for a heap of which this many bytes are live.
func gcPercent(live int64) int {
	return max(usualPercent, min(maxPercent, int(100*(smallHeap-live)/max(live, 1<<20))))
}

// memoryLimit returns the GOMEMLIMIT for such a heap, beside which the runtime holds an overhead that no collection frees.
// The limit rises with a heap that cannot fit, which would otherwise be collected without a pause, and what lies
// beyond usualLimit grows at the usual pace. It does not fall again, since staying below an earlier peak saves a pod nothing.
func memoryLimit(earlier, live, overhead int64) int64 {
	needed := live + overhead
	return max(earlier, needed+max(live/16, (needed-usualLimit)*usualPercent/100))
}

// tuneGC sets GOGC and GOMEMLIMIT now, and again after each collection. It stays within the limit that the user set.
func tuneGC() { gcTuner{users: debug.SetMemoryLimit(-1), limit: usualLimit}.tune() }

// gcTuner holds the user's memory limit, and its own.
type gcTuner struct{ users, limit int64 }

func (t gcTuner) tune() {
	live := bytesOf("/gc/heap/live:bytes")
	overhead := bytesOf("/memory/classes/total:bytes") -
		bytesOf("/memory/classes/heap/objects:bytes", "/memory/classes/heap/free:bytes", "/memory/classes/heap/released:bytes")
	t.limit = memoryLimit(t.limit, live, overhead)
	debug.SetGCPercent(gcPercent(live))
	debug.SetMemoryLimit(min(t.users, t.limit))
	// Nothing refers to this value, so the next collection frees it.
	runtime.AddCleanup(new(*int), gcTuner.tune, t)
}

// bytesOf adds up some of the runtime's metrics.
func bytesOf(names ...string) (sum int64) {
	for _, name := range names {
		sample := []metrics.Sample{{Name: name}}
		metrics.Read(sample)
		sum += int64(sample[0].Value.Uint64()) //nolint:gosec // No heap is that large.
	}
	return sum
}
