package preflight

import (
	"slices"

	"github.com/enidrift/enidrift/internal/tfstate"
)

const eniSet = "network_interface_ids"

// stall is a count or for_each that the plan could not expand. Plan JSON holds
// no errors, so a stall is inferred: the block is absent, what it repeats over
// is unknown, and nothing before it failed.
type stall struct {
	block  *block
	module modulePath
	// on is the endpoint or the deferred lookup whose value is unknown.
	on *instance
	// through is the local that hides the link, if one does.
	through string
	// guessed is set if no more than elimination ties the local to on.
	guessed bool
}

func (s stall) address() string { return addressIn(s.module, s.block) }

func (m *model) findStalls() []stall {
	if !m.plan.Errored && !m.plan.MayHaveErrored && !m.plan.Incomplete {
		return nil
	}
	var found []stall
	failed := map[*block]bool{}
	for _, b := range m.plan.Blocks {
		for _, module := range m.instancesOfModule(b.Parent) {
			if m.expanded(b, module) {
				continue
			}
			if s, ok := m.explainStall(b, module); ok {
				found = append(found, s)
				failed[b] = failed[b] || !s.guessed
			} else if b.Repeat == "" && !b.IsModule() && (!b.Data || len(m.beside(b, module)) == 0) {
				failed[b] = true
			}
		}
	}
	// Terraform skips all that comes after a failure, so only the first on each path is a cause.
	found = filter(found, func(s stall) bool {
		before, _ := m.upstream(s.block)
		return !slices.ContainsFunc(before, func(b *block) bool { return failed[b] })
	})
	// An absent block may just have no instances, so elimination counts only where it leaves one.
	guesses := map[*instance]int{}
	for _, s := range found {
		if s.guessed {
			guesses[s.on]++
		}
	}
	return filter(found, func(s stall) bool { return !s.guessed || guesses[s.on] == 1 })
}

// instancesOfModule returns the instances of a module that are known to exist.
func (m *model) instancesOfModule(call *block) []modulePath {
	if call == nil {
		return []modulePath{nil}
	}
	if call.Repeat != "" {
		return m.modules[call.Address]
	}
	var paths []modulePath
	for _, parent := range m.instancesOfModule(call.Parent) {
		paths = append(paths, append(slices.Clip(parent), tfstate.Step{Name: call.Name}))
	}
	return paths
}

// expanded reports whether the plan has a change, or a no-op, for b in one instance of its module.
func (m *model) expanded(b *block, module modulePath) bool {
	if b.IsModule() {
		return slices.ContainsFunc(m.modules[b.Address], module.Beside)
	}
	return slices.ContainsFunc(m.byBlock[b], func(in *instance) bool { return in.planned && in.Module.Beside(module) })
}

func (m *model) explainStall(b *block, module modulePath) (stall, bool) {
	s := stall{block: b, module: module}
	if b.Repeat == "" {
		return s, false
	}
	over, existing := m.repetition(b), m.beside(b, module)
	// An absent block may just be turned off. Unless planning is known to have failed, any variable or local could do that.
	switched := len(over.variables)+len(over.locals) > 0 && !m.plan.Errored
	if over.off && len(existing) == 0 || switched && all(existing, func(in *instance) bool { return in.Data }) {
		return s, false
	}
	endpoints, through := m.eniSetsOf(b, module)
	if s.on = first(endpoints, func(e *instance) bool { return e.after.IsUnknown(eniSet) }); s.on != nil {
		s.through = through
		return s, true
	}
	for _, from := range over.sources {
		s.on = first(m.instancesOf(from, module), func(in *instance) bool {
			return in.action == tfstate.Read && (in.after.IsUnknown(from.attribute) || from.attribute == "" && !from.loose && !takesFromEach(b))
		})
		if s.on != nil {
			return s, true
		}
	}
	for _, l := range over.locals {
		if s.on, s.guessed = m.deferredBehind(l, b, module); s.on != nil {
			s.through = l.String()
			return s, true
		}
	}
	return s, false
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
	existing := m.beside(b, module)
	deferred := filter(m.instances, func(in *instance) bool {
		return in.action == tfstate.Read && l.reaches(in.block) && in.Module.Beside(module)
	})
	if lookup = first(deferred, func(in *instance) bool {
		return slices.ContainsFunc(existing, func(e *instance) bool { return slices.Contains(e.recorded, in.block.Address) })
	}); lookup != nil || b.Data && len(existing) > 0 {
		return lookup, false
	}
	return first(deferred, func(in *instance) bool {
		return in.block.Parent == l.module && !slices.ContainsFunc(m.plan.Blocks, func(user *block) bool {
			return slices.ContainsFunc(m.prerequisites(user).sources, func(s source) bool { return s.block == in.block })
		})
	}), true
}

// eniSetsOf returns the endpoints whose ENI set b's count or for_each hangs on,
// and the local that hides the link, if one does.
func (m *model) eniSetsOf(b *block, module modulePath) (endpoints []*instance, through string) {
	over := m.repetition(b)
	perENI := takesENIPerInstance(b)
	for _, s := range over.sources {
		if s.block.Type == endpointType && !s.block.Data && (s.attribute == eniSet && !s.loose || perENI && (s.loose || s.attribute == "")) {
			endpoints = append(endpoints, m.instancesOf(s, module)...)
		}
	}
	if len(endpoints) > 0 || !perENI {
		return endpoints, ""
	}
	existing := m.beside(b, module)
	for _, l := range over.locals {
		endpoints = filter(m.byKind[endpointType], func(e *instance) bool {
			return !e.Data && l.reaches(e.block) && e.Module.Beside(module) && all(existing, func(in *instance) bool { return holdsENIOf(in, e) })
		})
		if len(endpoints) > 0 {
			return endpoints, l.String()
		}
	}
	return nil, ""
}

func holdsENIOf(in, endpoint *instance) bool {
	return slices.ContainsFunc(in.before.HeldENIs, func(id string) bool { return slices.Contains(endpoint.before.ENIs, id) })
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
