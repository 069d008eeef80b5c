package preflight

import (
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/tfstate"
)

// selection is a list of instances that remembers how it was searched. Thousands
// of instances can refer to one block that has thousands of its own, and the
// check stays linear only if that block is searched once.
type selection struct {
	all     []*instance
	indexes map[search]map[string]*selection
	standIn *instance
}

// search names a way to search a selection. The same name must always mean the same test.
type search struct{ name, detail string }

// shortList is the length up to which searching again is cheaper than an index.
const shortList = 4

// having returns the instances that have a key among theirs.
func (s *selection) having(by search, keys func(*instance) []string, key string) *selection {
	if len(s.all) <= shortList {
		return &selection{all: filter(s.all, func(in *instance) bool { return slices.Contains(keys(in), key) })}
	}
	index := remember(&s.indexes, by, func() map[string]*selection {
		index := map[string]*selection{}
		for _, in := range s.all {
			for _, key := range keys(in) {
				if index[key] == nil {
					index[key] = &selection{}
				}
				if found := index[key]; len(found.all) == 0 || found.all[len(found.all)-1] != in {
					found.all = append(found.all, in)
				}
			}
		}
		return index
	})
	if found := index[key]; found != nil {
		return found
	}
	return &selection{}
}

// where returns the instances that pass a test.
func (s *selection) where(by search, test func(*instance) bool) *selection {
	passes := []string{""}
	return s.having(by, func(in *instance) []string {
		if test(in) {
			return passes
		}
		return nil
	}, "")
}

func (s *selection) empty() bool { return len(s.all) == 0 }

func (s *selection) first() *instance {
	if s.empty() {
		return nil
	}
	return s.all[0]
}

func (s *selection) pending() *selection {
	return s.where(search{name: "pending"}, (*instance).pending)
}

// deferred returns the lookups that are not read until the apply.
func (s *selection) deferred() *selection {
	return s.where(search{name: "deferred"}, func(in *instance) bool { return in.action == tfstate.Read })
}

// unknown returns the instances in which an attribute is unknown until the apply.
// Without an attribute, it returns those that are created or read then.
func (s *selection) unknown(attribute string) *selection {
	return s.where(search{"unknown", attribute}, func(in *instance) bool {
		return in.after.IsUnknown(attribute) || attribute == "" && (in.action.Creates() || in.action == tfstate.Read)
	})
}

// seenFrom narrows the instances of one block to those that something in a module instance can refer to.
func (s *selection) seenFrom(module modulePath) *selection {
	if s.empty() {
		return s
	}
	depth := s.all[0].Module.SharedCalls(module)
	if depth == 0 {
		return s
	}
	shared := module[:depth]
	return s.having(search{"module", shared.Static()}, func(in *instance) []string { return []string{in.Module[:depth].String()} }, shared.String())
}

// one returns the selection's only instance, or a stand-in if it has several, or nil.
func (s *selection) one() *instance {
	if s.standIn == nil {
		s.standIn = oneOf(s.all...)
	}
	return s.standIn
}

// oneOf returns the only candidate that is not nil. Of several it makes a stand-in
// that names their blocks, so that no instance is blamed on a guess.
func oneOf(candidates ...*instance) *instance {
	candidates = distinct(filter(candidates, func(in *instance) bool { return in != nil }))
	switch len(candidates) {
	case 0:
		return nil
	case 1:
		return candidates[0]
	}
	sample := candidates[0]
	standIn := &instance{Address: sample.Address, block: sample.block, action: sample.action, planned: true, before: new(tfstate.Values), after: new(tfstate.Values)}
	standIn.Key = ""
	var names []string
	for _, same := range groupBy(candidates, func(in *instance) string { return in.block.Address }) {
		name := same[0].Resource()
		for _, in := range same {
			if in.Resource() != name {
				name = in.block.Address
			}
			if in.action != standIn.action {
				standIn.action = tfstate.Update
			}
		}
		names = append(names, name)
	}
	standIn.standsFor = strings.Join(names[:min(len(names), mostNames)], " or ")
	if len(names) > mostNames {
		standIn.standsFor += " or another " + sample.Type
	}
	return standIn
}

// oneAmong is oneOf for what a test leaves of several selections.
func oneAmong(selections []*selection, narrow func(*selection) *selection) *instance {
	candidates := make([]*instance, len(selections))
	for i, s := range selections {
		candidates[i] = narrow(s).one()
	}
	return oneOf(candidates...)
}

func whole(s *selection) *selection { return s }
