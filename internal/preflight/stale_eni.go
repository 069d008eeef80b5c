package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

var staleENI = rule{results.Rule{
	ID: "plan-stale-eni", Severity: results.Critical,
	Fires: "An endpoint's subnets or addresses change, or it is replaced or destroyed, while something in the plan still holds an ENI " +
		"that the change deletes, or its address: a target, a DNS record, a firewall rule or anything else. With --state, also when another state does.",
	Quiet: "A subnet is only added, the ENIs in use stay, or their IDs are unknown until the apply. " +
		"Tags, descriptions, the plan's outputs, plural ENI lookups and values that the provider only mirrors do not count.",
	Fix: "Pin the endpoint's addresses and use those, or find each ENI by its subnet rather than by network_interface_ids.",
}, checkStaleENI}

func checkStaleENI(m *model) []problem {
	risk := newAtRisk()
	for _, e := range m.byKind[endpointType] {
		if len(e.before.ENIs) == 0 || m.byID[e.before.ID] != e || !m.moveOf(e).endangersENIs() {
			continue
		}
		mv := m.moveOf(e)
		for _, id := range e.before.ENIs {
			if mv.fateOf(id) != kept {
				risk.values[id] = e
			}
		}
		for _, place := range m.addressesBefore(e) {
			if mv.fateOf(place.addr.String()) != kept {
				risk.addAddress(place, e)
			}
		}
	}

	var inPlan, inStates []problem
	for _, holders := range m.holdersAtRisk(risk) {
		mv := m.moveOf(holders[0].owner)
		// A destroy reads its lookups too, to no effect.
		holders = filter(holders, func(h held) bool {
			return h.in == nil || !h.in.Data || h.in.action == tfstate.Read || mv.endpoint.action != tfstate.Delete
		})
		gone, exact := mv.deletedAmong(valuesOf(holders))
		broken := filter(holders, func(h held) bool { return slices.Contains(gone, h.value) })
		switch {
		case len(holders) == 0:
		case len(broken) == 0:
			m.undecided(holders[0].at.State, fmt.Sprintf("%s, which may delete an ENI that %s uses, but %s",
				mv.describe(), holders[0].at.Address, m.howToDecide(mv, valuesOf(holders))))
		case broken[0].in != nil:
			inPlan = append(inPlan, m.staleInPlan(mv, broken, exact))
		default:
			inStates = append(inStates, m.staleInState(mv, broken, exact))
		}
	}
	return append(inPlan, inStates...)
}

// howToDecide says what the plan lacks to tell the fate of some ENI IDs and addresses, and how to get a plan that has it.
func (m *model) howToDecide(mv *move, values []string) string {
	e := mv.endpoint
	if mv.count(undecided) == 0 {
		lookups := convert(m.show(e.before.Subnets...), func(id string) string { return `data "aws_subnet" with id = "` + id + `"` })
		if _, isENI := mv.enis[values[0]]; isENI {
			lookups = convert(m.show(values...), func(id string) string { return `data "aws_network_interface" with id = "` + id + `"` })
		}
		return "the plan does not say which subnet that ENI is in. For one plan, add " + strings.Join(lookups, ", and ") +
			", and check that plan. The " + plural(mv.count(deleted), "subnet that goes is ", "subnets that go are ") + listOf(m.show(mv.subnetsWith(deleted)...)) + "."
	}

	const why = "its new subnets are unknown until the apply. "
	var unknown []*selection
	for _, s := range m.arguments(e.block, "subnet_ids").sources {
		unknown = append(unknown, m.instancesOf(s, e.Module).unknown(""))
	}
	for _, b := range m.dependenciesOf(&selection{all: []*instance{e}}) {
		if slices.Contains(subnetLookups, b.Type) {
			unknown = append(unknown, m.visible(b, e.Module).unknown(""))
		}
	}
	for _, s := range unknown {
		from := s.first()
		if from != nil && from.Data {
			from = m.deferralOf(from).pending
		}
		if from != nil {
			return why + "Apply the change to " + from.block.Address + " on its own, with -target, and check the next plan."
		}
	}
	return why + "Apply the change that they come from on its own, with -target, and check the next plan."
}

// stale fills in what the findings in the plan and in other states share. Its cause ends in a clause that the caller completes.
func (m *model) stale(mv *move, holders []held, exact bool) problem {
	p := problem{root: m.subjectOf(mv.endpoint), related: m.show(valuesOf(holders)...),
		at:       distinct(convert(holders, func(h held) results.Location { return h.at })),
		title:    "The change to " + mv.endpoint.String() + " deletes ENIs that are still in use",
		cause:    fmt.Sprintf("%s, so AWS deletes %d of its ENIs, but ", mv.describe(), mv.count(deleted)),
		expected: "no use of an ENI that the change deletes", chain: []string{mv.cause.String(), mv.endpoint.String()}}
	if p.actual = strings.Join(p.related, ", "); !exact {
		p.actual = "at least one of " + p.actual
	}
	return p
}

func (m *model) staleInPlan(mv *move, holders []held, exact bool) problem {
	p := m.stale(mv, holders, exact)
	users := distinct(convert(holders, func(h held) *instance { return h.in }))
	// Lookups come first, as they do in the chain of cause.
	users = append(filter(users, func(in *instance) bool { return in.Data }), filter(users, func(in *instance) bool { return !in.Data })...)
	names := resources(users)
	p.cause += fmt.Sprintf("%s %s planned with the old %s.", listOf(names), plural(len(names), "is", "are"), listed(p.related, exact))
	p.chain = append(p.chain, names[0])

	// The endpoint's rewrite serves targets and what holds an ENI's ID. The rest hold an address.
	rewritten := func(h held) bool { _, isENI := mv.enis[h.value]; return isENI || h.in.kind() == attachmentType }
	copies := resources(convert(filter(holders, func(h held) bool { return !rewritten(h) }), func(h held) *instance { return h.in }))
	switch target := first(users, func(in *instance) bool { return in.kind() == attachmentType }); {
	case slices.ContainsFunc(users, func(in *instance) bool { return in.action == tfstate.Read }):
		p.impact = "The apply changes the endpoint, and then fails when it looks up a deleted ENI."
	case target != nil:
		p.impact = "Targets stay registered at addresses that no longer answer, and the apply does not notice."
		p.chain = append(p.chain, target.Resource())
	case len(copies) < len(names):
		p.impact = "What holds the old ID either fails in the apply or is left pointing at nothing."
	}
	if len(copies) > 0 {
		p.impact = strings.TrimSpace(p.impact + " " + listOf(copies) + " " + plural(len(copies), "is", "are") + " left with an address that the endpoint no longer has.")
	}

	if !mv.endpoint.remains() {
		p.fix = []step{edit(nil, "Remove "+listOf(names)+" in the same change, or point "+plural(len(names), "it", "them")+" at another endpoint first")}
		return p
	}
	rewrite := m.rewriteFor(mv.endpoint)
	for _, same := range groupBy(filter(holders, rewritten), func(h held) string { return h.in.Resource() }) {
		p.fix = append(p.fix, rewrite.steps(same[0].in.block, same[0].in.Module)...)
	}
	if len(copies) > 0 {
		p.fix = append(p.fix, rewrite.forCopies(copies)...)
	}
	return p
}

func (m *model) staleInState(mv *move, holders []held, exact bool) problem {
	p := m.stale(mv, holders, exact)
	state, names := holders[0].at.State, convert(p.at, func(at results.Location) string { return at.Address })
	p.about = append([]string{"another state"}, p.related...)
	p.cause += fmt.Sprintf("%s in %s %s the old %s.", listOf(names), state, plural(len(names), "holds", "hold"), listed(p.related, exact))
	p.impact = state + " is left pointing at what is gone, and this apply does not change it."
	p.chain = append(p.chain, names[0]+" in "+state)
	p.fix = []step{edit(nil, "Update "+listOf(names)+" and apply "+state+" straight after this plan",
		"To keep traffic flowing, add the new subnets first, move that state over, then remove the old ones.")}
	if mv.endpoint.action.Deletes() {
		p.fix = []step{moveHoldersFirst(mv.endpoint, names, state)}
	}
	return p
}

// moveHoldersFirst is the fix for holders, in another state, of something that the plan destroys or replaces.
func moveHoldersFirst(owner *instance, names []string, state string) step {
	if !owner.remains() {
		return edit(nil, "Remove "+listOf(names)+" from "+state+" or point "+plural(len(names), "it", "them")+" elsewhere, and apply that state before this plan")
	}
	return edit(nil, "Update "+listOf(names)+" and apply "+state+" straight after this plan",
		"To keep traffic flowing, create the successor of "+owner.String()+" under another name, move that state over, then remove the old one.")
}

func listed(values []string, exact bool) string {
	list := plural(len(values), "value ", "values ") + listOf(values)
	if !exact {
		list += ", of which at least one goes"
	}
	return list
}
