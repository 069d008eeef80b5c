package collect

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/source"
)

// assemble joins the listing's states into facts.
func (c *collection) assemble() {
	// The records of the earlier facts can be freed while the new ones are built.
	c.facts, c.index = nil, nil
	l := c.states
	states := slices.DeleteFunc(l.sorted(), (*candidate).isPlaceholder)
	c.copies = findCopies(states)
	facts := &inventory.Facts{
		States: make(map[string]inventory.StateInfo, len(states)),
		Gaps:   l.gaps(), Notices: slices.Clone(l.notices),
		InScope: c.inScope, Permits: c.permits,
		Partial:        slices.ContainsFunc(l.bySource, func(found source.Listing) bool { return found.Incomplete }),
		Narrowed:       len(c.opts.Accounts)+len(c.opts.Regions) > 0 || c.opts.Shards > 1,
		Hints:          inventory.Hints{ManagedGroups: c.opts.ManagedGroups, Networks: c.opts.Networks, Remembered: c.remembered},
		StatesExcluded: len(l.excluded), PassedOver: len(l.passedOver) + len(c.copies),
	}

	var readable, old []*candidate
	replaced := map[string]bool{}
	for _, state := range states {
		if original := c.copies[state.name]; original != nil {
			old, replaced[state.entry.Place] = append(old, state), original.held == nil
			facts.Notices = append(facts.Notices, copyNotice(state, original))
			continue
		}
		switch {
		case state.state == nil:
			facts.Gaps, facts.Partial = append(facts.Gaps, state.unreadable()), true
		case state.held != nil:
			facts.Gaps = append(facts.Gaps, *state.held)
		case !state.staleSince.IsZero():
			facts.Notices = append(facts.Notices, state.staleLockNotice())
		}
		if state.state != nil {
			readable = append(readable, state)
		}
		facts.States[state.name] = state.describe()
		facts.Partial = facts.Partial || state.entry.Unwritten
	}
	facts.NotVerified = onlyInCopies(old, readable)

	var searched []source.Source
	for i, src := range c.sources {
		facts.Sources = append(facts.Sources, inventory.Source{Name: src.Name(), Covers: src.Covers})
		switch found := l.bySource[i]; {
		case len(found.Gaps) > 0:
		case l.yielded(src, found):
			searched = append(searched, src)
		default:
			facts.Gaps = append(facts.Gaps, results.Gap{Reason: results.GapNoStates, State: src.Name(), Message: l.nothingIn(src)})
		}
	}
	facts.Searched = knownDeleted(searched, l.passedOver, replaced, c.opts.Exclude)

	place(facts, readable, c.permits)
	c.facts = facts
}

func (c *candidate) describe() inventory.StateInfo {
	info := inventory.StateInfo{Audited: c.state != nil && c.held == nil, Identity: c.entry.Place, Modified: c.written(),
		Workspace: c.entry.Workspace, Dir: c.entry.Dir, Runs: c.entry.Runs,
		LockedSince: c.lockedSince, LockOverdue: !c.lockedSince.IsZero() && time.Since(c.lockedSince) >= lockOverdue}
	if c.state != nil {
		info.Lineage = c.state.Lineage
		openTofu := c.encrypted
		for provider := range c.state.Providers {
			openTofu = openTofu || strings.Contains(provider, "registry.opentofu.org/")
		}
		if openTofu {
			info.Command = "tofu"
		}
	}
	if c.entry.Ambiguous {
		info.Identity += inventory.LineageMark + info.Lineage
	}
	return info
}

// knownDeleted returns the test for Facts.Searched. What is still there, but excluded or
// no longer a state, is not known to be deleted. An old copy counts as deleted if the state
// that replaces it was audited, which is what replaced says of it.
func knownDeleted(searched []source.Source, passedOver, replaced map[string]bool, exclude []string) func(string) bool {
	here := source.Absolute(".") + "/"
	return func(place string) bool {
		if audited, isCopy := replaced[place]; isCopy {
			return audited
		}
		for _, name := range []string{place, strings.TrimPrefix(place, here)} {
			if passedOver[name] || source.Excluded(exclude, name) {
				return false
			}
		}
		return slices.ContainsFunc(searched, func(src source.Source) bool { return place == src.Name() || src.ProvesDeleted(place) })
	}
}

// yielded reports whether a source found any state, even one that is left out.
func (l *listing) yielded(src source.Source, found source.Listing) bool {
	return len(found.Excluded) > 0 || l.aliased[src] || slices.ContainsFunc(found.Entries, func(e *source.Entry) bool {
		state := l.byName[e.Name]
		return state != nil && !state.isPlaceholder()
	})
}

func (l *listing) nothingIn(src source.Source) string {
	others := 0
	for name := range l.passedOver {
		if src.Covers(name) {
			others++
		}
	}
	if others > 0 {
		return fmt.Sprintf("No Terraform state was found there, only locks, backups, unused workspaces or other files (%d). %s", others, src.Advice())
	}
	return "No Terraform state was found there. " + src.Advice()
}
