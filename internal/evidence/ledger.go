package evidence

import (
	"cmp"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// Ledger collects what one pass over the facts asked for and could not get.
type Ledger struct {
	// Open holds the questions that AWS has not been asked yet.
	Open        map[inventory.Question]bool
	Gaps        map[results.Gap]bool
	NotVerified map[inventory.Unverified]bool
	// KeepsQuestions must be set by a user that will call Questions. It costs memory and time.
	KeepsQuestions bool

	facts   *inventory.Facts
	current *Evidence
}

// NewLedger starts a pass.
func NewLedger(facts *inventory.Facts) *Ledger {
	return &Ledger{Open: map[inventory.Question]bool{}, Gaps: map[results.Gap]bool{}, NotVerified: map[inventory.Unverified]bool{},
		facts: facts, current: &Evidence{}}
}

// Ask returns what AWS said of something, as seen from a scope. The current conclusion needs the answer.
func Ask[V any](l *Ledger, topic inventory.Topic[V], scope inventory.Scope, key string) (V, inventory.Presence) {
	return AskWithin(l, topic, scope, "", key)
}

// AskWithin is Ask for something whose key is unique only within a VPC, table or zone.
func AskWithin[V any](l *Ledger, topic inventory.Topic[V], scope inventory.Scope, within, key string) (V, inventory.Presence) {
	answer := l.ask(cmp.Or(topic.Check, l.current.check), inventory.Question{Kind: topic.Kind, Scope: scope, Within: within, Key: key})
	return topic.Value(answer), answer.Presence
}

func (l *Ledger) ask(check inventory.Check, q inventory.Question) inventory.Answer {
	if !l.Runs(check) {
		return inventory.Answer{Presence: inventory.Unknown}
	}
	if l.KeepsQuestions {
		l.current.asked = appendUnlessRecent(l.current.asked, q)
	}
	answer := l.facts.Live.Get(q)
	switch account := q.Scope.Account; {
	case answer.Presence.Known():
	case answer.Presence == inventory.Unasked:
		l.Open[q] = true
		l.MarkIncomplete()
	case answer.Gap == nil:
		l.MarkIncomplete()
	case answer.Gap.Reason == results.GapAccountUnreachable && l.facts.Checks.Mode(check) == inventory.Auto && !l.facts.OwnAccounts[account]:
		// No state manages anything there, so it may be another party's account.
		l.CannotSee(check, inventory.Unverified{Resource: account, Scope: inventory.Scope{Account: account},
			Message: "The " + string(check) + " check could not reach account " + account + ".", Advice: answer.Gap.Message})
	default:
		l.Gap(*answer.Gap)
	}
	return answer
}

// Runs reports whether a check is on. If it is off, the current conclusion counts as skipped.
func (l *Ledger) Runs(check inventory.Check) bool {
	off := l.facts.Checks.Mode(check) == inventory.Off
	l.current.Skipped = l.current.Skipped || off
	return !off
}

// MarkIncomplete notes that the current conclusion cannot be drawn, for a reason that is reported elsewhere.
func (l *Ledger) MarkIncomplete() { l.current.Incomplete = true }

// Gap reports why the current conclusion cannot be drawn.
func (l *Ledger) Gap(g results.Gap) {
	l.Gaps[g] = true
	l.MarkIncomplete()
}

// List reports something that the audit has no means to judge.
func (l *Ledger) List(u inventory.Unverified) { l.NotVerified[u] = true }

// CannotSee reports something that an optional check cannot place, see or confirm.
// It is listed as not verified, or is a gap if the check is required.
func (l *Ledger) CannotSee(check inventory.Check, u inventory.Unverified) {
	switch l.facts.Checks.Mode(check) {
	case inventory.Required:
		l.Gap(results.Gap{Reason: results.GapUnplaced, State: u.State, Account: u.Scope.Account, Region: u.Scope.Region,
			Message: words.Join(" ", u.Message, u.Advice)})
		return
	case inventory.Auto:
		l.List(u)
	case inventory.Off:
	}
	l.current.Skipped = true
}

// Unconfirmed lists a stale value as not verified, since its holder could not be read, unless that is a gap already.
func (l *Ledger) Unconfirmed(check inventory.Check, u inventory.Unverified) {
	if l.Runs(check) && !l.current.Incomplete {
		u.Advice = "Give enidrift a role in the account that holds it."
		l.List(u)
	}
}
