package collect

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// findCopies returns, for the name of each old copy, the state that is audited in its place.
//
// A state is an old copy if it has another's lineage, no higher serial, and over half
// of its managed resources in that other. Lineage alone proves nothing, since a new
// environment is often started from a copy of another's state.
func findCopies(states []*candidate) map[string]*candidate {
	byLineage := map[uint64][]*candidate{}
	for _, s := range states {
		if s.state != nil && s.state.LineageHash != 0 {
			byLineage[s.state.LineageHash] = append(byLineage[s.state.LineageHash], s)
		}
	}
	copies := map[string]*candidate{}
	for _, family := range byLineage {
		if len(family) > 1 {
			findCopiesIn(family, copies)
		}
	}
	// A copy of a copy points to the state at the end of the chain.
	for name, original := range copies {
		for copies[original.name] != nil {
			original = copies[original.name]
		}
		copies[name] = original
	}
	return copies
}

func findCopiesIn(family []*candidate, copies map[string]*candidate) {
	slices.SortFunc(family, newestFirst)
	holders := map[uint32][]int{}
	for i, s := range family {
		for _, id := range s.state.Managed {
			holders[id] = append(holders[id], i)
		}
	}
	for i, s := range family {
		common := map[int]int{}
		for _, id := range s.state.Managed {
			for _, j := range holders[id] {
				common[j]++
			}
		}
		mostlyIn := func(j int) bool { return 2*common[j] > len(s.state.Managed) }
		best := len(family)
		for j := range common {
			// A state that ranks lower is the original only if it has the same serial, and is not mostly this one.
			outranks := j < i || family[j].state.Serial == s.state.Serial && 2*common[j] <= len(family[j].state.Managed)
			if j != i && j < best && mostlyIn(j) && outranks && !leadsTo(copies, family[j], s) {
				best = j
			}
		}
		if best < len(family) {
			copies[s.name] = family[best]
		}
	}
}

// leadsTo reports whether from is a copy of to, directly or through other copies.
func leadsTo(copies map[string]*candidate, from, to *candidate) bool {
	for from != nil && from != to {
		from = copies[from.name]
	}
	return from == to
}

// newestFirst orders by serial. Of equals, one that is being applied is surely the one in use.
func newestFirst(a, b *candidate) int {
	idle := func(c *candidate) int {
		if c.held != nil {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(b.state.Serial, a.state.Serial), cmp.Compare(idle(a), idle(b)), b.written().Compare(a.written()),
		cmp.Compare(len(a.name), len(b.name)), cmp.Compare(a.name, b.name))
}

// written returns when a state was last written, or the zero time.
func (c *candidate) written() time.Time { return cmp.Or(c.modified, c.entry.Modified) }

func copyNotice(old, original *candidate) results.Notice {
	return results.Notice{Reason: results.NoticeStateCopy, State: old.name, Message: fmt.Sprintf(
		"It was passed over as an old copy (serial %d) of %s (serial %d). Delete it, or leave it out with --exclude.",
		old.state.Serial, original.name, original.state.Serial)}
}

// onlyInCopies lists the audited resources that old copies manage and no other state does.
func onlyInCopies(old, audited []*candidate) (unverified []inventory.Unverified) {
	if len(old) == 0 {
		return nil
	}
	listed := map[resourceKey]bool{}
	for _, s := range audited {
		for key := range managedResources(s.content) {
			listed[key] = true
		}
	}
	for _, s := range old {
		for key, origin := range managedResources(s.content) {
			if !listed[key] {
				listed[key] = true
				unverified = append(unverified, inventory.Unverified{Resource: key.id, Scope: origin.Scope.Or(s.src.fallback), State: s.name, Address: origin.Address,
					Message: "Only an old copy of a state manages it, and that copy was passed over.",
					Advice:  "If it is still in use, import it into a current state, or audit the copy in a run of its own."})
			}
		}
	}
	return unverified
}

// managedResources yields each audited resource that a state manages. One with no ID
// of its own, such as an attachment, is known by its address within the state's lineage.
func managedResources(c *content) iter.Seq2[resourceKey, *inventory.Origin] {
	return func(yield func(resourceKey, *inventory.Origin) bool) {
		for kind := range c.state.Kinds() {
			for record := range kind {
				if _, isRef := record.(*inventory.Ref); isRef || record.Where().Data || record.Where().Deposed {
					continue
				}
				key := resourceKey{id: record.Links().ID}
				if group, ok := record.(*inventory.TargetGroup); ok {
					key.id = group.ARN
				} else if key.id == "" {
					key = resourceKey{record.Where().Address, c.state.LineageHash}
				}
				if !yield(key, record.Where()) {
					return
				}
			}
		}
	}
}

type resourceKey struct {
	id      string
	lineage uint64
}
