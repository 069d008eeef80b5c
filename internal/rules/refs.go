package rules

import (
	"cmp"
	"slices"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// eachRef calls check for each ID of this form that is this run's to audit, with the references to it.
func (p *Pass) eachRef(form inventory.Form, check func(id string, refs []*inventory.Ref)) {
	for id, refs := range p.Referenced(form) {
		p.checkRefs(id, refs, check)
	}
}

// checkRefs calls check with those references to an ID that are this run's to audit, if there are any. It must not change them.
func (p *Pass) checkRefs(id string, refs []*inventory.Ref, check func(id string, refs []*inventory.Ref)) {
	leftOut := func(ref *inventory.Ref) bool { return !p.auditable(ref.Origin, id) }
	if slices.ContainsFunc(refs, leftOut) {
		refs = slices.DeleteFunc(slices.Clone(refs), leftOut)
	}
	if len(refs) > 0 {
		p.track(id, func() { check(id, refs) })
	}
}

// binds reports whether it matters that a reference is stale. Outputs of a remote state matter if something else holds them.
func binds(ref *inventory.Ref) bool { return ref.Kind != inventory.Unused && ref.Binding() }

// reportGone completes a verdict for each reference to an ID that is gone. They
// share a fingerprint, so the report has one finding with many locations.
// A reference that is not binding only lags behind AWS, and is info.
func (p *Pass) reportGone(v Verdict, refs []*inventory.Ref, binding func(*inventory.Ref) bool) {
	scope := v.Scope
	v.Expected, v.Actual = "present", "gone"
	for _, ref := range refs {
		v.Scope, v.Resource, v.At, v.Severity = cmp.Or(scope, ref.Scope), ref.ID, at(ref.Origin), ""
		v.Remedy = fix.Remedy{Apply: true}
		switch {
		case !binding(ref):
			v.Severity, v.Remedy = results.Info, fix.Refresh()
		case ref.Kind == inventory.Used && !ref.Data && ref.ResourceType() != "output":
			v.Edit = "If " + words.Quote(ref.Address) + " has " + words.Quote(ref.ID) + " hard-coded or pinned, first edit it."
		}
		v.Imported = ref.Kind == inventory.Imported || ref.Kind == inventory.Unused
		p.Report(v)
	}
}
