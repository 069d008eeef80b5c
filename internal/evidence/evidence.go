// Package evidence is how rules and paths ask for live facts. It notes what each conclusion rests on,
// which questions are still open, and what could not be read. It does no I/O: the collector answers the questions.
package evidence

import (
	"iter"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Evidence records what one conclusion rests on.
type Evidence struct {
	asked []inventory.Question
	uses  []*Evidence
	// check is the optional check that questions are being asked for, if any.
	check inventory.Check
	// Incomplete is set if something that the conclusion needs could not be read.
	Incomplete bool
	// Skipped is set if it needs an optional check that is off, or something that the audit has no means to see.
	Skipped bool
}

// Questions returns the questions behind some conclusions, and behind those that they build on.
func Questions(conclusions []*Evidence) []inventory.Question {
	var questions []inventory.Question
	visited := map[*Evidence]bool{}
	var visit func(*Evidence)
	visit = func(e *Evidence) {
		if e == nil || visited[e] {
			return
		}
		visited[e], questions = true, append(questions, e.asked...)
		for _, used := range e.uses {
			visit(used)
		}
	}
	for _, e := range conclusions {
		visit(e)
	}
	return questions
}

// appendUnlessRecent skips most repeats, which do no harm but take memory.
func appendUnlessRecent[T comparable](list []T, value T) []T {
	const recent = 4
	if slices.Contains(list[max(0, len(list)-recent):], value) {
		return list
	}
	return append(list, value)
}

// Conclude runs do as a conclusion of its own, and returns its evidence. Whoever builds on that conclusion calls Need.
func (l *Ledger) Conclude(do func()) *Evidence {
	outer, own := l.current, &Evidence{}
	l.current = own
	do()
	l.current = outer
	return own
}

// Each yields the values of a sequence, each with the evidence of what was asked while it was made.
func Each[V any](l *Ledger, values iter.Seq[V]) iter.Seq2[V, *Evidence] {
	return func(yield func(V, *Evidence) bool) {
		outer := l.current
		defer func() { l.current = outer }()
		l.current = &Evidence{}
		for value := range values {
			own := l.current
			if l.current = outer; !yield(value, own) {
				return
			}
			l.current = &Evidence{}
		}
	}
}

// Concluded runs do as part of the current conclusion, and reports whether all that it asked for was answered.
func (l *Ledger) Concluded(do func()) bool {
	e := l.Conclude(do)
	l.Need(e)
	return !e.Incomplete
}

// Need notes that the current conclusion is only as complete as another.
func (l *Ledger) Need(e *Evidence) {
	current := l.current
	if l.KeepsQuestions {
		current.uses = appendUnlessRecent(current.uses, e)
	}
	current.Incomplete, current.Skipped = current.Incomplete || e.Incomplete, current.Skipped || e.Skipped
}

// Optionally runs do for details that the current conclusion can stand without, such as its cause or its fix.
// What do cannot read is still a gap, but does not make the conclusion incomplete.
func (l *Ledger) Optionally(do func()) {
	current := l.current
	incomplete, skipped := current.Incomplete, current.Skipped
	do()
	current.Incomplete, current.Skipped = incomplete, skipped
}

// For runs do as part of an optional check. If that is off, do's questions are not asked.
func (l *Ledger) For(check inventory.Check, do func()) {
	current := l.current
	outer := current.check
	current.check = check
	do()
	current.check = outer
}

// Complete reports whether the current conclusion has had an answer to all that it needs so far.
func (l *Ledger) Complete() bool { return !l.current.Incomplete && !l.current.Skipped }
