package preflight

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfstate"
	"github.com/enidrift/enidrift/reconcile"
)

var staleENI = rule{reconcile.Rule{
	ID: "plan-stale-eni", Severity: reconcile.Critical,
	Fires: "An endpoint's subnets or addresses change, or it is replaced or destroyed, while something in the plan still uses an ENI " +
		"that the change deletes, or its address. With --state, also when another state does.",
	Quiet: "A subnet is only added, the ENIs in use stay, or their IDs are unknown until the apply. " +
		"Tags, descriptions, the plan's outputs and plural ENI lookups do not count.",
	Fix: "Pin the endpoint's addresses and register those, or find each ENI by its subnet rather than by network_interface_ids.",
}, checkStaleENI}

// use is an ENI ID or a target's address, and where it is held.
type use struct {
	value string
	at    reconcile.Location
	// by is nil for a use in another state.
	by *instance
}

func checkStaleENI(m *model) []problem {
	var problems []problem
	for _, e := range m.byKind[endpointType] {
		if len(e.before.ENIs) == 0 || m.byID[e.before.ID] != e || !e.pending() && len(m.byKind[associationType]) == 0 {
			continue
		}
		mv := m.moveOf(e)
		if mv.count(kept) == len(mv.subnets) {
			continue
		}
		if uses, exact := m.broken(mv, m.usesInPlan(mv)); len(uses) > 0 {
			problems = append(problems, m.staleInPlan(mv, uses, exact))
		}
		for _, ofState := range groupBy(m.usesInStates(mv), func(u use) string { return u.at.State }) {
			if uses, exact := m.broken(mv, ofState); len(uses) > 0 {
				problems = append(problems, m.staleInState(mv, uses, exact))
			}
		}
	}
	return problems
}

func (m *model) usesInPlan(mv *move) []use {
	var uses []use
	for _, in := range m.instances {
		switch {
		case !in.remains(), in.Type == endpointType, in.Data && in.Type != eniType:
			continue
		// What an errored plan did not reach would be planned anew.
		case !in.planned && m.plan.Errored:
			continue
		// A destroy reads its lookups too, to no effect.
		case in.Data && in.action != tfstate.Read && mv.endpoint.action == tfstate.Delete:
			continue
		}
		values := in.after.HeldENIs
		if kindOf(in.Type) == attachmentType && !m.inGroupsOwnVPC(in, mv.endpoint.before.VPC) {
			values = []string{in.after.Target}
		}
		for _, value := range values {
			if mv.fateOf(value) != unrelated {
				uses = append(uses, use{value, m.locations(in)[0], in})
			}
		}
	}
	return uses
}

// inGroupsOwnVPC reports whether a target lies in its group's VPC, and that is another than the endpoint's. Ranges repeat.
func (m *model) inGroupsOwnVPC(attachment *instance, endpointVPC string) bool {
	group := m.byID[attachment.after.Group]
	if group == nil || group.before.VPC == endpointVPC {
		return false
	}
	addr, _ := netip.ParseAddr(attachment.after.Target)
	return slices.ContainsFunc(slices.Concat(m.byKind["aws_vpc"], m.byKind[subnetType]), func(in *instance) bool {
		return (in.before.ID == group.before.VPC || in.before.VPC == group.before.VPC) && in.before.CIDR.Contains(addr)
	})
}

func (m *model) usesInStates(mv *move) []use {
	var uses []use
	add := func(origin inventory.Origin, value string) {
		if m.foreign(origin) && mv.fateOf(value) != unrelated {
			uses = append(uses, use{value: value, at: reconcile.Location{State: origin.State, Address: origin.Address}})
		}
	}
	for _, eni := range m.others.ENIs {
		add(eni.Origin, eni.ID)
	}
	for _, ref := range m.others.Refs {
		if ref.Kind == inventory.Used || ref.Kind == inventory.Imported {
			add(ref.Origin, ref.ID)
		}
	}
	for _, t := range m.others.Targets {
		if f := mv.fateOf(t.ID); f != unrelated && f != kept && m.foreign(t.Origin) && m.pointsAt(t, mv) {
			add(t.Origin, t.ID)
		}
	}
	slices.SortStableFunc(uses, func(a, b use) int { return strings.Compare(a.at.Address, b.at.Address) })
	return uses
}

// pointsAt reports whether another state's target is the endpoint's address,
// rather than the same address in another VPC. Where it could be either, that is a gap.
func (m *model) pointsAt(t inventory.Target, mv *move) bool {
	e := mv.endpoint.before
	if here, there := inventory.ScopeOfARN(e.ARN).Region, inventory.ScopeOfARN(t.Group).Region; here != "" && there != "" && here != there {
		return false
	}
	if group := m.byID[t.Group]; group != nil && group.before.VPC == e.VPC {
		return true
	}
	addr, _ := netip.ParseAddr(t.ID)
	var ours, theirs, contested bool
	note := func(origin inventory.Origin, vpc string, holds bool) {
		if vpc != "" && origin.State == t.State {
			ours, theirs = ours || vpc == e.VPC, theirs || vpc != e.VPC
		}
		contested = contested || holds && vpc != "" && vpc != e.VPC
	}
	for _, subnet := range m.others.Subnets {
		if subnet.CIDR.Contains(addr) {
			note(subnet.Origin, subnet.VPC, false)
		}
	}
	for _, eni := range m.others.ENIs {
		if slices.Contains(eni.Addresses(), addr) {
			note(eni.Origin, eni.VPC, true)
		}
	}
	for _, other := range m.others.Endpoints {
		if slices.ContainsFunc(other.Addresses, func(a inventory.SubnetAddress) bool { return a.Address == addr }) {
			note(other.Origin, other.VPC, true)
		}
	}
	if ours || theirs {
		return ours
	}
	if contested {
		m.gaps = append(m.gaps, inventory.Gap{Reason: inventory.GapPlanUndecided, State: t.State, Message: fmt.Sprintf(
			"%s, and %s targets an address that both it and something in another VPC hold. Nothing says which is meant.", mv.describe(), t.Address)})
	}
	return !contested
}

// broken returns the uses that the move breaks. If it may break some and the plan does not say, that is a gap.
func (m *model) broken(mv *move, uses []use) (broken []use, exact bool) {
	gone, exact := mv.doomed(valuesOf(uses))
	if doubtful := filter(uses, func(u use) bool { return mv.fateOf(u.value) == undecided }); len(gone) == 0 && len(doubtful) > 0 {
		why := "the plan does not say which subnet that ENI is in; give the state that looks it up with --state"
		if mv.count(undecided) > 0 {
			why = "its new subnets are unknown until the apply; create the subnets in an apply of their own, and check the next plan"
		}
		m.gaps = append(m.gaps, inventory.Gap{Reason: inventory.GapPlanUndecided, State: doubtful[0].at.State, Message: fmt.Sprintf(
			"%s, which may delete an ENI that %s uses, but %s.", mv.describe(), doubtful[0].at.Address, why)})
	}
	return filter(uses, func(u use) bool { return slices.Contains(gone, u.value) }), exact
}

func valuesOf(uses []use) []string {
	values := make([]string, len(uses))
	for i, u := range uses {
		values[i] = u.value
	}
	return inventory.Sorted(values)
}

// stale fills in what the findings in the plan and in other states share.
func (m *model) stale(mv *move, uses []use, exact bool) problem {
	p := problem{root: m.subjectOf(mv.endpoint), related: m.show(valuesOf(uses)...),
		title:    "The change to " + mv.endpoint.String() + " deletes ENIs that are still in use",
		expected: "no use of an ENI that the change deletes", chain: []string{mv.cause.String(), mv.endpoint.String()}}
	p.actual = strings.Join(p.related, ", ")
	p.cause = mv.describe() + ", so AWS deletes " + strconv.Itoa(mv.count(deleted)) + " of its ENIs, but "
	if !exact {
		p.actual = "at least one of " + p.actual
	}
	for _, u := range uses {
		p.at = append(p.at, u.at)
	}
	return p
}

func (m *model) staleInPlan(mv *move, uses []use, exact bool) problem {
	p := m.stale(mv, uses, exact)
	var users []*instance
	for _, u := range uses {
		users = append(users, u.by)
	}
	// Lookups come first, as they do in the chain of cause.
	users = append(filter(users, func(in *instance) bool { return in.Data }), filter(users, func(in *instance) bool { return !in.Data })...)
	names := resources(users)
	p.cause += fmt.Sprintf("%s %s planned with the old %s.", prose(names), plural(len(names), "is", "are"), listed(p.related, exact))
	p.chain = append(p.chain, names[0])

	isTarget := func(in *instance) bool { return kindOf(in.Type) == attachmentType }
	switch target := first(users, isTarget); {
	case slices.ContainsFunc(users, func(in *instance) bool { return in.action == tfstate.Read }):
		p.impact = "The apply fails at that lookup, after the endpoint has changed."
	case target != nil:
		p.impact = "Targets stay registered at addresses that no longer answer, and the apply does not notice."
		p.chain = append(p.chain, target.Resource())
	default:
		p.impact = "What holds the old ID fails in the apply, or is left pointing at nothing."
	}

	if !mv.endpoint.remains() {
		p.fix = []step{edit(nil, "Remove "+prose(names)+" in the same change, or point "+plural(len(names), "it", "them")+" at another endpoint first")}
		return p
	}
	rewrite := m.rewriteFor(mv.endpoint)
	for _, same := range byResource(users) {
		p.fix = inventory.AppendNew(p.fix, rewrite.steps(same[0].block, same[0].Module)...)
	}
	return p
}

func (m *model) staleInState(mv *move, uses []use, exact bool) problem {
	p := m.stale(mv, uses, exact)
	state := uses[0].at.State
	var names []string
	for _, u := range uses {
		names = inventory.AppendNew(names, u.at.Address)
	}
	p.about = append([]string{"another state"}, p.related...)
	p.cause += fmt.Sprintf("%s in %s %s the old %s.", prose(names), state, plural(len(names), "holds", "hold"), listed(p.related, exact))
	p.impact = state + " is left pointing at what is gone, and this apply does not change it."
	p.chain = append(p.chain, names[0]+" in "+state)
	p.fix = []step{edit(nil, "Update "+prose(names)+" and apply "+state+" straight after this plan",
		"To keep traffic flowing, add the new subnets first, move that state over, then remove the old ones.")}
	return p
}

func listed(values []string, exact bool) string {
	list := plural(len(values), "value ", "values ") + prose(values)
	if !exact {
		list += ", of which at least one goes"
	}
	return list
}
