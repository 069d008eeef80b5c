package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/tfstate"
)

// deferral is why Terraform does not read a lookup until the apply.
type deferral struct {
	lookup *instance
	// pending is the change that it waits for, or nil if the plan does not show one.
	pending *instance
	// waiter is the lookup or module call whose depends_on leads to pending, and nil where a reference does.
	waiter *block
	entry  tfstate.Reference
}

// deferralOf looks for causes in Terraform's order: an unknown argument, a depends_on, then any reference.
func (m *model) deferralOf(lookup *instance) deferral {
	for _, s := range m.arguments(lookup.block, argumentNames(lookup.block)...).sources {
		if in := m.instancesOf(s, lookup.Module).unknown(s.attribute).one(); in != nil && !lookup.change.WaitsForChange {
			return deferral{lookup: lookup, pending: in}
		}
	}
	for waiter := lookup.block; waiter != nil; waiter = waiter.Parent {
		for _, entry := range waiter.DependsOn {
			if in := m.pendingBehind(waiter, entry, lookup.Module); in != nil {
				return deferral{lookup: lookup, pending: in, waiter: waiter, entry: entry}
			}
		}
	}
	return deferral{lookup: lookup, pending: m.pendingSource(m.prerequisites(lookup.block), lookup.Module)}
}

// pendingBehind returns a resource with a pending change among those that an entry of a depends_on
// names or, failing that, among what they depend on. Any one of them is enough to defer a read.
func (m *model) pendingBehind(waiter *block, entry tfstate.Reference, module modulePath) *instance {
	changing := remember(&m.changingBehind, waiter.Parent.Within(entry.Name), func() []*block {
		named := m.named(waiter.Parent, []tfstate.Reference{entry})
		return filter(m.upstreamOf(named...).blocks, func(b *block) bool { return !b.Data && !m.visible(b, nil).pending().empty() })
	})
	for _, b := range changing {
		if in := m.visible(b, module).pending().first(); in != nil {
			return in
		}
	}
	return nil
}

// explainDeferral returns a clause that ends in the deferred read, and the chain of cause up to the lookup.
func (m *model) explainDeferral(d deferral) (clause string, chain []string) {
	lookup := d.lookup.Resource()
	clause = "the read of " + lookup + " is deferred to the apply"
	switch {
	case d.pending == nil:
		return clause, []string{lookup}
	case d.waiter == nil:
		return fmt.Sprintf("%s and %s refers to it, so %s", describeChange(d.pending), lookup, clause), []string{d.pending.name(), lookup}
	}
	waiter := m.addressNear(d.waiter, d.lookup.Module)
	return fmt.Sprintf("%s and %s has depends_on = [%s], so %s", describeChange(d.pending), waiter, d.entry.Name+d.entry.Key, clause),
		[]string{d.pending.name(), waiter, lookup}
}

// rootOfDeferral returns the change that defers a lookup or, if the plan shows none, the lookup.
func (m *model) rootOfDeferral(d deferral) subject {
	if d.pending == nil {
		return subject{id: d.lookup.Resource()}
	}
	return m.subjectOf(d.pending)
}

// removeDependsOn returns the steps that have a lookup read while planning again. The deferral must have a waiter.
func (m *model) removeDependsOn(d deferral) []step {
	var steps []step
	var removed, kept []string
	for _, entry := range d.waiter.DependsOn {
		if m.pendingBehind(d.waiter, entry, d.lookup.Module) == nil {
			kept = append(kept, entry.Name+entry.Key)
			continue
		}
		removed = append(removed, entry.Name+entry.Key)
		// Without its depends_on, a lookup of those subnets would miss each new one.
		subnets := first(m.named(d.waiter.Parent, []tfstate.Reference{entry}), func(b *block) bool { return b.Type == subnetType && !b.Data })
		if subnets != nil && slices.Contains(subnetLookups, d.lookup.Type) {
			steps = append(steps, m.passSubnetIDs(d.lookup.block, subnets))
		}
	}
	summary := "Take " + listOf(removed) + " out of the depends_on of " + d.waiter.Local
	if len(steps) > 0 && !d.waiter.IsModule() {
		return steps
	} else if len(steps) == 0 {
		summary += ", so that the lookup is read while planning"
	}
	remove := edit(d.waiter.Parent, summary, "If a resource has to wait, give it a reference or a depends_on of its own.")
	return append(steps, remove.with(hclOf(d.waiter, "depends_on = ["+strings.Join(kept, ", ")+"]")))
}
