package preflight

import (
	"slices"

	"github.com/enidrift/enidrift/internal/tfaddr"
	"github.com/enidrift/enidrift/internal/tfstate"
)

const eniSet = "network_interface_ids"

// unexpanded is a count or for_each whose instances Terraform could not work out.
// Plan JSON holds no errors, so this is inferred: the block is absent, what it
// repeats over is unknown, and nothing before it failed.
type unexpanded struct {
	block  *block
	module modulePath
	// on is the endpoint or the deferred lookup whose value is unknown.
	on *instance
	// through is the local that hides the link, if one does.
	through string
	// guessed is set if only elimination ties the local to on.
	guessed bool
}

func (u unexpanded) address() string { return addressIn(u.module, u.block) }

func (m *model) findUnexpanded() []unexpanded {
	if !m.plan.Errored && !m.plan.MayHaveErrored && !m.plan.Incomplete {
		return nil
	}
	var found []unexpanded
	failed := map[*block]bool{}
	for _, b := range m.plan.Blocks {
		for _, module := range m.instancesOfModule(b.Parent) {
			if m.expanded(b, module) {
				continue
			}
			if u, ok := m.whyUnexpanded(b, module); ok {
				found = append(found, u)
				failed[b] = failed[b] || !u.guessed
			} else if b.Repeat == "" && !b.IsModule() && (!b.Data || m.visible(b, module).empty()) {
				failed[b] = true
			}
		}
	}
	// Terraform skips all that comes after a failure, so only the first on each path is a cause.
	var skipped map[*block]bool
	found = filter(found, func(u unexpanded) bool {
		return !remember(&skipped, u.block, func() bool {
			return slices.ContainsFunc(m.upstream(u.block).blocks, func(b *block) bool { return failed[b] })
		})
	})
	// An absent block may just have no instances, so elimination counts only where it leaves one.
	guesses := map[*instance]int{}
	for _, u := range found {
		if u.guessed {
			guesses[u.on]++
		}
	}
	return filter(found, func(u unexpanded) bool { return !u.guessed || guesses[u.on] == 1 })
}

// instancesOfModule returns the instances of a module that are known to exist.
func (m *model) instancesOfModule(call *block) []modulePath {
	if call == nil {
		return []modulePath{nil}
	}
	if call.Repeat != "" {
		return m.modules[call.Address]
	}
	return convert(m.instancesOfModule(call.Parent), func(parent modulePath) modulePath {
		return append(slices.Clip(parent), tfaddr.Step{Name: call.Name})
	})
}

// expanded reports whether the plan has a change, or a no-op, for b in one instance of its module.
func (m *model) expanded(b *block, module modulePath) bool {
	if b.IsModule() {
		return len(m.calls[addressIn(module, b)]) > 0
	}
	return !m.visible(b, module).where(search{name: "planned"}, func(in *instance) bool { return in.planned }).empty()
}

func (m *model) whyUnexpanded(b *block, module modulePath) (unexpanded, bool) {
	u := unexpanded{block: b, module: module}
	if b.Repeat == "" {
		return u, false
	}
	over, existing := m.repetition(b), m.visible(b, module)
	// An absent block may just be turned off. Unless planning is known to have failed, any variable or local could do that.
	switched := len(over.variables)+len(over.locals) > 0 && !m.plan.Errored
	if over.off && existing.empty() || switched && (b.Data || existing.empty()) {
		return u, false
	}
	endpoints, through := m.eniSetsOf(b, module)
	if u.on = oneAmong(endpoints, func(s *selection) *selection { return s.unknown(eniSet) }); u.on != nil {
		u.through = through
		return u, true
	}
	for _, from := range over.sources {
		if from.attribute != "" || !from.loose && !takesFromEach(b) {
			if u.on = m.instancesOf(from, module).deferred().unknown(from.attribute).first(); u.on != nil {
				return u, true
			}
		}
	}
	for _, l := range over.locals {
		if u.on, u.guessed = m.deferredBehind(l, b, module); u.on != nil {
			u.through = l.String()
			return u, true
		}
	}
	return u, false
}

// takesFromEach reports whether b takes attributes of each.value. It then
// repeats over another block's instances, whose keys are known.
func takesFromEach(b *block) bool {
	for _, expr := range b.Arguments {
		if slices.ContainsFunc(expr.References, func(ref tfstate.Reference) bool { return ref.To == tfstate.ToEach && len(ref.Path) > 0 }) {
			return true
		}
	}
	return false
}

// deferredBehind finds the deferred lookup that a local holds: one that the
// state says b depends on or, failing that, one that nothing else visibly uses.
func (m *model) deferredBehind(l local, b *block, module modulePath) (lookup *instance, guessed bool) {
	existing := m.visible(b, module)
	for _, from := range m.dependenciesOf(existing) {
		if lookup = m.visible(from, module).deferred().first(); lookup != nil && l.reaches(from) {
			return lookup, false
		}
	}
	if b.Data && !existing.empty() {
		return nil, false
	}
	for _, from := range m.unusedDeferredLookups(l.module) {
		if lookup = m.visible(from, module).deferred().first(); lookup != nil {
			return lookup, true
		}
	}
	return nil, true
}

func (m *model) unusedDeferredLookups(module *block) []*block {
	return remember(&m.unusedLookups, module, func() []*block {
		return filter(m.contents[module], func(b *block) bool { return !m.visible(b, nil).deferred().empty() && len(m.usersOf(b)) == 0 })
	})
}

// eniSetsOf returns the endpoints whose ENI set b's count or for_each may
// be made from, and the local that hides the link, if one does.
func (m *model) eniSetsOf(b *block, module modulePath) (endpoints []*selection, through string) {
	over := m.repetition(b)
	perENI := takesENIPerInstance(b)
	for _, s := range over.sources {
		if s.block.Type == endpointType && !s.block.Data && (s.attribute == eniSet && !s.loose || perENI && (s.loose || s.attribute == "")) {
			endpoints = append(endpoints, m.instancesOf(s, module))
		}
	}
	if len(endpoints) > 0 || !perENI {
		return endpoints, ""
	}
	existing := m.visible(b, module)
	for _, l := range over.locals {
		if existing.empty() {
			endpoints = m.endpointsInReach(l, module)
		} else if owners := m.ownersOfENIs(existing); all(owners, func(e *instance) bool {
			return e != nil && !e.Data && l.reaches(e.block) && e.Module.Beside(module)
		}) {
			endpoints = []*selection{{all: owners}}
		}
		if endpoints = filter(endpoints, func(s *selection) bool { return !s.empty() }); len(endpoints) > 0 {
			return endpoints, l.String()
		}
	}
	return nil, ""
}

// endpointsInReach returns the managed endpoints that a local could hold, in one instance of its module.
func (m *model) endpointsInReach(l local, module modulePath) []*selection {
	// Many blocks of the root module can ask, so they share one selection.
	if len(module) == 0 {
		return []*selection{m.managedEndpoints()}
	}
	blocks := remember(&m.endpointBlocks, l.module, func() []*block {
		return filter(m.within(l.module), func(b *block) bool { return b.Type == endpointType && !b.Data })
	})
	return convert(blocks, func(b *block) *selection { return m.visible(b, module) })
}

func (m *model) managedEndpoints() *selection {
	if m.allEndpoints == nil {
		m.allEndpoints = &selection{all: filter(m.byKind[endpointType], func(e *instance) bool { return !e.Data })}
	}
	return m.allEndpoints
}

// ownersOfENIs returns the endpoints whose ENIs some instances hold, with a nil for those that hold none.
func (m *model) ownersOfENIs(instances *selection) []*instance {
	return distinct(convert(instances.all, func(in *instance) *instance {
		return first(convert(in.before.Refs, func(ref tfstate.PlannedRef) *instance { return m.endpointOf[ref.Value] }), func(e *instance) bool { return e != nil })
	}))
}

// takesENIPerInstance reports whether b gets an ENI's ID from what it repeats
// over. That stands in for the reference where the plan does not show one.
func takesENIPerInstance(b *block) bool {
	names := []string{"network_interface_id", "eni_id"}
	if b.Data && b.Type == eniType {
		names = []string{"id"}
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.ContainsFunc(b.Arguments[name].References, func(ref tfstate.Reference) bool {
			return ref.To == tfstate.ToEach && len(ref.Path) == 0 ||
				slices.ContainsFunc(b.Over.References, func(over tfstate.Reference) bool { return over.To == ref.To && over.Name == ref.Name })
		})
	})
}
