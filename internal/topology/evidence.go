package topology

import (
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Evidence records what one conclusion rests on.
type Evidence struct {
	asked []askedKey
	uses  []*Evidence
	// check is the optional check on whose behalf questions are being asked, if any.
	check inventory.Check
	// Incomplete is set if something that the conclusion needs could not be read.
	Incomplete bool
	// Skipped is set if it needs an optional check that is off, or something that the audit has no means to see.
	Skipped bool
}

// askedKey is a question in a third of its size.
type askedKey struct {
	series *inventory.Question
	key    string
}

// recent is how far back evidence is searched for a repeat. Repeats do no harm but take memory.
const recent = 4

// Reset empties the evidence for use with another conclusion.
func (e *Evidence) Reset() { *e = Evidence{asked: e.asked[:0], uses: e.uses[:0]} }

// Questions returns the questions behind some conclusions, and behind those that they build on.
func Questions(conclusions []*Evidence) []inventory.Question {
	var questions []inventory.Question
	visited := map[*Evidence]bool{}
	var gather func(*Evidence)
	gather = func(e *Evidence) {
		if !visited[e] {
			visited[e] = true
			for _, asked := range e.asked {
				q := *asked.series
				q.Key = asked.key
				questions = append(questions, q)
			}
			for _, used := range e.uses {
				gather(used)
			}
		}
	}
	for _, e := range conclusions {
		gather(e)
	}
	return questions
}

// Ledger collects what the users of a View asked for and could not get.
type Ledger struct {
	// Open holds the questions that AWS has not been asked yet.
	Open        map[inventory.Question]bool
	Gaps        map[inventory.Gap]bool
	NotVerified map[inventory.Unverified]bool
	// KeepsQuestions must be set by a user that will call Questions. It costs memory and time.
	KeepsQuestions bool

	current *Evidence
	// series holds the one copy of each series that evidence points to.
	series map[inventory.Question]*inventory.Question
}

// noteAsked adds a question to the current evidence.
func (l *Ledger) noteAsked(q inventory.Question) {
	if !l.KeepsQuestions {
		return
	}
	asked := askedKey{l.series[q.Series()], q.Key}
	if asked.series == nil {
		asked.series = new(q.Series())
		l.series[q.Series()] = asked.series
	}
	if e := l.current; !slices.Contains(e.asked[max(0, len(e.asked)-recent):], asked) {
		e.asked = append(e.asked, asked)
	}
}

// Track runs do, and attributes what it asks to e.
func (l *Ledger) Track(e *Evidence, do func()) {
	outer := l.current
	l.current = e
	do()
	l.current = outer
}

// gather runs do, and returns the evidence of what it asked. It suits a conclusion that is kept for others to use.
func (v *View) gather(do func()) *Evidence {
	e := &Evidence{}
	v.ledger.Track(e, do)
	return e
}

// consult notes that the current conclusion looked at another, but can stand without it.
func (v *View) consult(e *Evidence) {
	if current := v.ledger.current; v.ledger.KeepsQuestions && !slices.Contains(current.uses[max(0, len(current.uses)-recent):], e) {
		current.uses = append(current.uses, e)
	}
}

// rely notes that the current conclusion is only as complete as another.
func (v *View) rely(e *Evidence) {
	v.consult(e)
	current := v.ledger.current
	current.Incomplete, current.Skipped = current.Incomplete || e.Incomplete, current.Skipped || e.Skipped
}

// Optionally runs do for details that a conclusion can stand without, such as its cause or its fix.
// What do cannot read is still a gap, but does not make the conclusion incomplete.
func (v *View) Optionally(do func()) {
	current := v.ledger.current
	incomplete, skipped := current.Incomplete, current.Skipped
	do()
	current.Incomplete, current.Skipped = incomplete, skipped
}

// onBehalfOf runs do for an optional check, so that an account which only do needs is no gap if it cannot be reached.
// Conclusions that are kept for others to use are not affected.
func (v *View) onBehalfOf(check inventory.Check, do func()) {
	current := v.ledger.current
	outer := current.check
	current.check = check
	do()
	current.check = outer
}

// MarkIncomplete notes that the current conclusion cannot be drawn, for a reason that is reported elsewhere.
func (v *View) MarkIncomplete() { v.ledger.current.Incomplete = true }

// Gap reports why the current conclusion cannot be drawn.
func (v *View) Gap(g inventory.Gap) {
	v.ledger.Gaps[g] = true
	v.MarkIncomplete()
}

// NotVerified reports something that the audit has no means to judge.
func (v *View) NotVerified(u inventory.Unverified) { v.ledger.NotVerified[u] = true }

// CannotSee reports something that an optional check cannot place, see or confirm.
// It is listed as not verified, or is a gap if the check is required.
func (v *View) CannotSee(check inventory.Check, u inventory.Unverified) {
	switch v.facts.Checks.Mode(check) {
	case inventory.Required:
		v.Gap(inventory.Gap{Reason: inventory.GapUnplaced, State: u.State, Account: u.Scope.Account, Region: u.Scope.Region,
			Message: joinSentences(u.Message, u.Advice)})
		return
	case inventory.Auto:
		v.NotVerified(u)
	case inventory.Off:
	}
	v.ledger.current.Skipped = true
}
