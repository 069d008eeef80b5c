package inventory

import (
	"iter"
	"unique"
)

// Live holds all that AWS has been asked in one audit, by series and key. An audit keeps
// every answer until it ends, so what they have in common is kept once.
type Live map[Question]map[string]keptAnswer

type keptAnswer struct {
	// outcome is the answer without its value.
	outcome unique.Handle[Answer]
	value   any
}

func (k keptAnswer) answer() Answer {
	a := k.outcome.Value()
	a.value = k.value
	return a
}

// Get returns the answer to a question, which is Unasked if there is none.
func (l Live) Get(q Question) Answer {
	if kept, found := l[q.Series()][q.Key]; found {
		return kept.answer()
	}
	return Answer{}
}

// Put stores the answer to a question.
func (l Live) Put(q Question, a Answer) {
	series := l[q.Series()]
	if series == nil {
		series = map[string]keptAnswer{}
		l[q.Series()] = series
	}
	series[q.Key] = keptAnswer{unique.Make(Answer{Presence: a.Presence, Gap: a.Gap, Call: a.Call}), a.value}
}

// Forget makes a question unasked again.
func (l Live) Forget(q Question) { delete(l[q.Series()], q.Key) }

// All yields every question with its answer, in no order.
func (l Live) All() iter.Seq2[Question, Answer] {
	return func(yield func(Question, Answer) bool) {
		for q, series := range l {
			for key, kept := range series {
				if q.Key = key; !yield(q, kept.answer()) {
					return
				}
			}
		}
	}
}
