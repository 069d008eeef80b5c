package source

import (
	"cmp"
	"maps"
	"slices"

	"github.com/enidrift/enidrift/internal/awsread"
)

// Fairly calls do for each item, so that a slow or large source holds up no other.
// The servers work side by side and divide limit among them, though each keeps
// a sixth of it. The sources on one server take turns.
func Fairly[T any](limit int, items []T, sourceOf func(T) Source, do func(T)) {
	FairlyTwice(limit, items, sourceOf, func(item T, _ bool) bool {
		do(item)
		return true
	})
}

// FairlyTwice is Fairly for work that can be put off. If try reports that an item
// is not done, it gets a last try once all items of its server have had their first.
func FairlyTwice[T any](limit int, items []T, sourceOf func(T) Source, try func(item T, last bool) (done bool)) {
	type job struct {
		item T
		turn int
		done bool
	}
	queues, turns := map[string][]*job{}, map[Source]int{}
	for _, item := range items {
		from := sourceOf(item)
		turns[from]++
		queues[from.Server()] = append(queues[from.Server()], &job{item: item, turn: turns[from]})
	}
	awsread.Parallel(len(queues), slices.Collect(maps.Values(queues)), func(queue []*job) {
		atOnce := max(limit/len(queues), limit/6)
		slices.SortStableFunc(queue, func(a, b *job) int { return cmp.Compare(a.turn, b.turn) })
		awsread.Parallel(atOnce, queue, func(j *job) { j.done = try(j.item, false) })
		awsread.Parallel(atOnce, slices.DeleteFunc(queue, func(j *job) bool { return j.done }), func(j *job) { try(j.item, true) })
	})
}
