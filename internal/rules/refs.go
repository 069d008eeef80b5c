package rules

import (
	"strings"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
)

// eachRef calls check for each ID of this form that is this run's to audit, with the references to it.
func (p *Pass) eachRef(form inventory.Form, check func(id string, refs []*inventory.Ref)) {
	for i := range p.Refs {
		id := p.Refs[i].ID
		if p.Refs[i].Form != form || p.RefsTo(id)[0] != &p.Refs[i] {
			continue
		}
		var audited []*inventory.Ref
		for _, ref := range p.RefsTo(id) {
			if p.auditable(&ref.Origin, id) {
				audited = append(audited, ref)
			}
		}
		if len(audited) > 0 {
			p.track(id, func() { check(id, audited) })
		}
	}
}

// reportGone completes a verdict for each reference to an ID that is gone. They
// share a fingerprint, so the report has one finding with many locations.
func (p *Pass) reportGone(v Verdict, refs []*inventory.Ref) {
	v.Expected, v.Actual = "present", "gone"
	for _, ref := range refs {
		v.Scope, v.Resource, v.At, v.Severity = ref.Scope, ref.ID, at(&ref.Origin), ""
		v.Remedy = fix.Remedy{Apply: true, Imported: ref.Kind == inventory.Imported || ref.Kind == inventory.Unused}
		switch {
		case ref.Kind == inventory.Listed || ref.Kind == inventory.Unused:
			v.Severity = Info
		case ref.Kind == inventory.Used && !ref.Data && !strings.HasPrefix(ref.Address, "output."):
			v.Edit = "If " + fix.Word(ref.Address) + " has " + fix.Word(ref.ID) + " hard-coded or pinned, first edit it."
		}
		p.Report(v)
	}
}
