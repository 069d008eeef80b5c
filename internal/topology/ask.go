package topology

import (
	"cmp"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Ask returns what AWS said of something, as seen from a scope.
func Ask[V any](v *View, topic inventory.Topic[V], scope inventory.Scope, key string) (V, inventory.Presence) {
	return AskWithin(v, topic, scope, "", key)
}

// AskWithin is Ask for something whose key is unique only within a VPC, table or zone.
func AskWithin[V any](v *View, topic inventory.Topic[V], scope inventory.Scope, within, key string) (V, inventory.Presence) {
	evidence, mode := v.ledger.current, v.facts.Checks.Mode(topic.Check)
	if mode == inventory.Off {
		evidence.Skipped = true
		return topic.Value(inventory.Answer{}), inventory.Unknown
	}

	q := inventory.Question{Kind: topic.Kind, Scope: scope, Within: within, Key: key}
	v.ledger.noteAsked(q)
	answer, asker := v.facts.Live.Get(q), cmp.Or(topic.Check, evidence.check)
	switch {
	case answer.Presence.Known():
	case answer.Presence == inventory.Unasked:
		v.ledger.Open[q], evidence.Incomplete = true, true
	case answer.Gap == nil:
		evidence.Incomplete = true
	case v.facts.Checks.Mode(asker) == inventory.Auto && answer.Gap.Reason == inventory.GapAccountUnreachable && !v.facts.OwnAccounts[scope.Account]:
		// No state manages anything there, so it may be another party's account.
		v.CannotSee(asker, inventory.Unverified{Resource: scope.Account, Scope: inventory.Scope{Account: scope.Account},
			Message: "The " + string(asker) + " check could not reach account " + scope.Account + ".", Advice: answer.Gap.Message})
	default:
		v.Gap(*answer.Gap)
	}
	return topic.Value(answer), answer.Presence
}

// Peek returns an answer that has come already. It asks nothing, and leaves no evidence.
func Peek[V any](v *View, topic inventory.Topic[V], scope inventory.Scope, key string) (V, inventory.Presence) {
	answer := v.facts.Live.Get(inventory.Question{Kind: topic.Kind, Scope: scope, Key: key})
	return topic.Value(answer), answer.Presence
}

// Locate looks for a referenced ID in each scope that could see it.
func Locate[V any](v *View, topic inventory.Topic[V], id string) (V, inventory.Presence) {
	var none V
	home, verdict := v.Home(id), inventory.Absent
	if len(home.Candidates) == 0 {
		v.MarkIncomplete()
		return none, inventory.Unknown
	}
	for _, scope := range home.Candidates {
		switch value, presence := Ask(v, topic, scope, id); presence {
		case inventory.Present, inventory.Unasked:
			return value, presence
		case inventory.Unknown:
			verdict = presence
		case inventory.Absent:
		}
	}
	if verdict == inventory.Absent && home.Guessed {
		for _, ref := range v.RefsTo(id) {
			v.Gap(inventory.Gap{Reason: inventory.GapUnplaced, State: ref.State, Account: home.Scope.Account, Region: home.Scope.Region,
				Message: id + " came from a remote state, and no audited state says " +
					"which account and region it is in. Add the state that records it with --state."})
		}
		return none, inventory.Unknown
	}
	return none, verdict
}
