package collect

import (
	"context"
	"maps"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/source"
)

// maxRereads bounds how often an audit starts over for states that keep changing.
const maxRereads = 3

// settle makes sure that AWS is compared with the states as they are now, and
// not as they were before an apply that ran meanwhile.
func (c *collection) settle(ctx context.Context, needs judge.Suspicion) judge.Suspicion {
	clear(c.tableLockIsFresh)
	for try := 1; ; try++ {
		c.noteSuspects(needs)
		c.readTableLocks(ctx)
		rewritten, newlyHeld := c.refresh(ctx)
		switch {
		case len(rewritten) == 0 && !newlyHeld:
			return needs
		case try == maxRereads:
			c.holdAsChanging(rewritten)
		}
		if needs = c.answer(ctx); len(rewritten) > 0 {
			// Answers from before the change may not fit the new state.
			needs = c.askAgain(ctx, needs)
			if try < maxRereads {
				clear(c.tableLockIsFresh)
			}
		}
		if try == maxRereads {
			return c.holdUnseenLocks(ctx, needs)
		}
	}
}

func (c *collection) holdAsChanging(states []*candidate) {
	for _, state := range states {
		state.hold(results.Gap{Reason: results.GapStateChanging, Transient: true,
			Message: "An apply was at work each time that the state was read, so it was not audited."})
	}
	c.assemble()
}

// holdUnseenLocks holds back the states that the last round put behind a finding, since their locks were not read.
func (c *collection) holdUnseenLocks(ctx context.Context, needs judge.Suspicion) judge.Suspicion {
	c.noteSuspects(needs)
	unseen := slices.DeleteFunc(c.states.sorted(), func(state *candidate) bool {
		return !c.suspects[state.name] || !state.entry.LockInTable || c.tableLockIsFresh[state.name] || state.held != nil
	})
	if len(unseen) == 0 {
		return needs
	}
	c.holdAsChanging(unseen)
	return c.answer(ctx)
}

// noteSuspects adds the states in which an apply could explain a finding, or hide one that is still open.
func (c *collection) noteSuspects(needs judge.Suspicion) {
	maps.Copy(c.suspects, c.statesBehind(needs))
	for name := range c.states.byName {
		// Only states in S3 have locks in a table, and their places are their names.
		if c.watched[name] {
			c.suspects[name] = true
		}
	}
	for name, original := range c.copies {
		// Of two equal states, the one that was passed over may be the one in use.
		if c.suspects[original.name] && c.states.byName[name].state.Serial == original.state.Serial {
			c.suspects[name] = true
		}
	}
}

// statesBehind returns the states that findings lie in, and those that could change what findings rest on.
func (c *collection) statesBehind(needs judge.Suspicion) map[string]bool {
	states, asked := map[string]bool{}, map[string]bool{}
	maps.Copy(states, needs.States)
	for _, q := range needs.Evidence {
		asked[q.Key], asked[q.Within] = true, true
	}
	for i := range c.facts.Refs {
		if ref := &c.facts.Refs[i]; asked[ref.ID] && mayChange(ref) {
			states[ref.State] = true
		}
	}
	return states
}

// watchNext keeps for the next audit the states behind findings, and the suspects that were held back.
func (c *collection) watchNext(needs judge.Suspicion) {
	c.watched = c.statesBehind(needs)
	for name := range c.suspects {
		if info, found := c.facts.States[name]; found && !info.Audited {
			c.watched[name] = true
		}
	}
}

// mayChange reports whether an apply of a reference's state could change what it refers to.
// Hundreds of states can use one subnet without managing it.
func mayChange(ref *inventory.Ref) bool {
	if ref.Form == inventory.FormSubnet {
		return ref.Role == inventory.Own
	}
	return !ref.Data || ref.Form == inventory.FormTargetGroup
}

// refresh lists the sources again and reads what has changed. It returns the states
// that an apply has touched since the last listing, and whether any is newly held back.
func (c *collection) refresh(ctx context.Context) (rewritten []*candidate, newlyHeld bool) {
	earlier := c.states
	verdicts := make(map[string]lockVerdict, len(earlier.byName))
	for name, state := range earlier.byName {
		verdicts[name] = state.lockVerdict
	}
	// Once time has run out, the calls that it cut short are gaps already.
	if ctx.Err() == nil {
		ctx, cancel := source.WithShare(ctx, rereadingShare)
		defer cancel()
		if l, err := c.list(ctx); err == nil {
			c.read(ctx, l)
			c.states = l
		}
	}
	c.applyLocks()

	outdated := !slices.Equal(earlier.gaps(), c.states.gaps())
	for name, now := range c.states.byName {
		before, was := earlier.byName[name], verdicts[name]
		justUnlocked := now != before && now.lock.found != nil && now.lock.found.Released
		switch {
		case before == nil && now.isPlaceholder() && !justUnlocked:
		case before == nil || before.content != now.content || was.held != nil && now.held == nil || justUnlocked:
			rewritten = append(rewritten, now)
		case was.held == nil && now.held != nil:
			newlyHeld = true
		default:
			outdated = outdated || !was.staleSince.Equal(now.staleSince) || !was.lockedSince.Equal(now.lockedSince)
		}
	}
	for name, before := range earlier.byName {
		if c.states.byName[name] == nil && (!before.entry.Unwritten || verdicts[name].held != nil) {
			rewritten = append(rewritten, before)
		}
	}
	if outdated || newlyHeld || len(rewritten) > 0 {
		c.assemble()
	}
	return rewritten, newlyHeld
}
