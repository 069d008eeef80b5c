package reconcile

import (
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// eachRef calls check for each ID with this prefix that is this run's to audit, with the references to it.
func (a *audit) eachRef(prefix string, check func(id string, refs []*inventory.Ref)) {
	for i := range a.Refs {
		id := a.Refs[i].ID
		if !strings.HasPrefix(id, prefix) || a.refs[id][0] != &a.Refs[i] {
			continue
		}
		var judged []*inventory.Ref
		for _, ref := range a.refs[id] {
			a.judge(&ref.Origin, id, func() { judged = append(judged, ref) })
		}
		if len(judged) > 0 {
			a.on(id, func() { check(id, judged) })
		}
	}
}

// fireGone completes a verdict for each reference to an ID that is gone. They
// share a fingerprint, so the report has one finding with many locations.
func (a *audit) fireGone(v verdict, refs []*inventory.Ref) {
	v.expected, v.actual = "present", "gone"
	for _, ref := range refs {
		v.scope, v.resource, v.at, v.severity = ref.Scope, ref.ID, at(&ref.Origin), ""
		v.remedy = remedy{apply: true, imported: ref.Kind == inventory.Imported || ref.Kind == inventory.Unused}
		switch {
		case ref.Kind == inventory.Listed || ref.Kind == inventory.Unused:
			v.severity = Info
		case ref.Kind == inventory.Used && !ref.Data && !strings.HasPrefix(ref.Address, "output."):
			v.edit = "If " + shellWord(ref.Address) + " has " + shellWord(ref.ID) + " hard-coded or pinned, first edit it."
		}
		a.fire(v)
	}
}

// infoIfPartial lowers a finding that a state which could not be read might explain.
func (a *audit) infoIfPartial() Severity {
	if a.Partial {
		return Info
	}
	return ""
}
