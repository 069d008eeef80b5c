package preflight

import (
	"cmp"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/reconcile"
)

// holder is a place that holds a copy of something's ID, address or DNS name after the apply.
type holder struct {
	value string
	at    reconcile.Location
	// in is nil for a holder in another state.
	in *instance
	// vpcs lists the VPCs that the holder belongs to, as far as they are known.
	vpcs []string
	// region is set for a target, which is taken to lie in its group's region.
	region string
	// imported is set if the value came from a remote state.
	imported bool
}

func (m *model) holderInPlan(in *instance, value string) holder {
	h := holder{value: value, at: m.locations(in)[0], in: in}
	group := m.byID[in.after.Group]
	if group != nil {
		h.vpcs = nonEmpty(group.before.VPC)
	}
	return h
}

// holdersOf returns the holders of the values that pass a test: first those in the plan, and then those in other states.
func (m *model) holdersOf(wanted func(value string) bool) []holder {
	var holders []holder
	for _, in := range m.instances {
		// What an errored plan did not reach would be planned anew.
		if !in.remains() || in.Type == endpointType || in.Data && in.Type != eniType || !in.planned && m.plan.Errored {
			continue
		}
		values := in.after.HeldENIs
		if in.kind() == attachmentType {
			values = []string{in.after.Target}
		}
		for _, value := range filter(values, wanted) {
			holders = append(holders, m.holderInPlan(in, value))
		}
	}
	var others []holder
	add := func(origin inventory.Origin, h holder) {
		if h.at = locationOf(origin); wanted(h.value) && m.given.foreign(origin) {
			others = append(others, h)
		}
	}
	for _, eni := range m.given.ENIs {
		add(eni.Origin, holder{value: eni.ID})
	}
	for _, ref := range m.given.Refs {
		if ref.Kind == inventory.Used || ref.Kind == inventory.Imported {
			add(ref.Origin, holder{value: ref.ID})
		}
	}
	for _, t := range m.given.Targets {
		h := holder{value: t.ID, region: inventory.ScopeOfARN(t.Group).Region}
		if group := m.byID[t.Group]; group != nil {
			h.vpcs = nonEmpty(group.before.VPC)
		}
		add(t.Origin, h)
	}
	slices.SortStableFunc(others, func(a, b holder) int {
		return cmp.Or(cmp.Compare(a.at.State, b.at.State), cmp.Compare(a.at.Address, b.at.Address))
	})
	return append(holders, others...)
}
