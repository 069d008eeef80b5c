package preflight

import (
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

var deadTarget = rule{results.Rule{
	ID: "plan-dead-target", Severity: results.Critical,
	Fires: "The plan registers an address that an endpoint no longer has, as the refresh or a given state shows; it is info if the plan " +
		"only keeps such a target. With --dead-address, a plan that registers or keeps a target at that address is critical.",
	Quiet: "Something else has the address now, the plan pins it again, or the target means the same address in another VPC.",
	Fix:   "Change the value to the endpoint's present address, wherever it is written.",
}, checkDeadTarget}

// loss says which endpoint no longer has an address.
type loss struct {
	root subject
	name string
	// gone is set if the endpoint itself no longer exists.
	gone bool
	// present lists its addresses after the apply, if they are all known.
	present []netip.Addr
}

// lossOf describes an endpoint of the plan that lost an address.
func (m *model) lossOf(e *instance) loss {
	l := loss{root: m.subjectOf(e), name: e.String()}
	after := m.addressesAfter(e)
	if !e.after.IsUnknown("subnet_ids") && all(e.after.Subnets, func(subnet string) bool {
		return slices.ContainsFunc(after, func(a inventory.SubnetAddress) bool { return a.Subnet == subnet })
	}) {
		l.present = inventory.SortedAddrs(convert(after, func(a inventory.SubnetAddress) netip.Addr { return a.Address }))
	}
	return l
}

// noteLosses compares addresses that an endpoint once had with what the plan's refresh found.
// It reports false if the plan does not know the endpoint.
func (m *model) noteLosses(id, vpc string, once []inventory.SubnetAddress, records ...*inventory.Origin) bool {
	e, drift := m.byID[id], m.drift[id]
	var l loss
	switch {
	case e != nil:
		now := e.before
		once = filter(once, func(a inventory.SubnetAddress) bool {
			return len(now.Subnets) > 0 && a.Subnet != "" && !slices.Contains(now.Subnets, a.Subnet) ||
				slices.ContainsFunc(now.SubnetAddresses, func(next inventory.SubnetAddress) bool {
					return next.Subnet == a.Subnet && next.Address.Is4() == a.Address.Is4()
				}) && !slices.Contains(now.SubnetAddresses, a)
		})
		if len(once) > 0 {
			l, vpc, records = m.lossOf(e), now.VPC, append(records, m.originOf(e))
		}
	case drift != nil && drift.Action == tfstate.Delete:
		l = loss{root: m.subjectOf(&instance{Address: drift.Address, before: &drift.Before}), name: drift.Address.String(), gone: true}
	default:
		return false
	}
	m.lose(l, vpc, once, records...)
	return true
}

func (m *model) lose(l loss, vpc string, addresses []inventory.SubnetAddress, records ...*inventory.Origin) {
	for _, a := range addresses {
		place := m.locate(a, vpc)
		m.addresses.lost[place] = l
		for _, record := range records {
			m.addresses.note(place, record, l.root.id)
		}
	}
}

func (m *model) findLossesInPlan() {
	for _, c := range m.plan.Drift {
		if c.Address.Type == endpointType {
			m.noteLosses(c.Before.ID, c.Before.VPC, c.Before.SubnetAddresses, m.originOf(&instance{Address: c.Address}))
		}
	}
	// Until a refresh, subnet_configuration keeps the addresses of subnets that an apply removed.
	for _, e := range m.byKind[endpointType] {
		m.noteLosses(e.before.ID, e.before.VPC, e.before.SubnetAddresses, m.originOf(e))
	}
}

func (m *model) findLossesInStates() {
	g := &m.given
	associated := setOf(convert(g.SubnetAssociations, func(a inventory.SubnetAssociation) [2]string { return [2]string{a.Endpoint, a.Subnet} }))
	for _, e := range g.Endpoints {
		if e.Deposed || m.noteLosses(e.ID, e.VPC, e.Addresses, &e.Origin) || len(e.Subnets) == 0 {
			continue
		}
		l := loss{root: subject{e.ID, e.Scope}, name: m.nameOf(locationOf(e.Origin))}
		if m.plan.Sensitive(e.ID) {
			l.root = subject{id: l.name}
		}
		m.lose(l, e.VPC, filter(e.Addresses, func(a inventory.SubnetAddress) bool {
			return !slices.Contains(e.Subnets, a.Subnet) && !associated[[2]string{e.ID, a.Subnet}]
		}), &e.Origin)
	}
	for _, eni := range g.ENIs {
		if eni.Endpoint != "" && m.endpointOf[eni.ID] == nil {
			m.noteLosses(eni.Endpoint, eni.VPC, ownAddresses(eni.Subnet, eni.Addresses(), nil), &eni.Origin)
		}
	}
}

// deadUse is an attachment whose address is dead.
type deadUse struct {
	attachment *instance
	// loss is the zero loss if only the caller says that the address is dead.
	loss     loss
	severity results.Severity
}

func checkDeadTarget(m *model) []problem {
	var uses []deadUse
	var claimed map[located]bool
	for _, a := range m.byKind[attachmentType] {
		addr, err := netip.ParseAddr(a.after.Target)
		// What an errored plan did not reach would be planned anew.
		if err != nil || !a.remains() || !a.planned && m.plan.Errored || len(m.dead)+len(m.book().lost) == 0 {
			continue
		}
		if claimed == nil {
			claimed = map[located]bool{}
			for _, claims := range m.claims() {
				claimed[claims[0].place] = slices.ContainsFunc(claims, func(c claim) bool { return c.fresh })
			}
		}
		place, _ := m.meaningOf(m.holderInPlan(a, a.after.Target), addr)
		l, lost := m.book().lost[place]
		if !lost && !m.dead[addr] || claimed[place] || m.aliveFor(a, place, l) {
			continue
		}
		use := deadUse{a, l, results.Critical}
		if !m.dead[addr] && !a.action.Creates() {
			use.severity = results.Info
		}
		uses = append(uses, use)
	}
	return convert(groupBy(uses, func(u deadUse) [3]string {
		return [3]string{u.loss.root.id, u.attachment.Resource(), string(u.severity)}
	}), m.deadTargets)
}

// aliveFor reports whether something has an address that a target may rightly use. An address that the caller
// calls dead may have passed to a stranger, so then only an endpoint or what the attachment depends on counts.
func (m *model) aliveFor(attachment *instance, place located, l loss) bool {
	return slices.ContainsFunc(m.book().owners[place], func(o owner) bool {
		if !m.dead[place.addr] {
			// A state's lookup of the lost ENI is out of date.
			return o.in != nil || !o.lookup || o.endpoint != l.root.id
		}
		if o.in == nil {
			return false
		}
		if o.in.Type == endpointType {
			return slices.Contains(m.recordedAddresses(o.in), place.addr.String())
		}
		return slices.Contains(m.arguments(attachment.block, "target_id").takes(o.in.kind()), o.in.block) ||
			slices.Contains(attachment.dependencies, o.in.block.Address)
	})
}

func (m *model) deadTargets(uses []deadUse) problem {
	attachments, l := convert(uses, func(u deadUse) *instance { return u.attachment }), uses[0].loss
	sample := attachments[0]
	name, dead := sample.Resource(), m.show(convert(attachments, func(a *instance) string { return a.after.Target })...)
	verb, them := "keeps", plural(len(dead), "it", "them")
	if slices.ContainsFunc(attachments, func(a *instance) bool { return a.action.Creates() }) {
		verb = "registers"
	}
	p := problem{severity: uses[0].severity, root: l.root, about: []string{name}, at: m.locations(attachments...), related: dead,
		title:    name + " " + verb + " " + plural(len(dead), "a dead address", "dead addresses"),
		cause:    l.name + " no longer has " + listOf(dead) + ", but " + name + " " + verb + " " + them + ".",
		impact:   "Requests sent to " + plural(len(dead), "that target", "those targets") + " do not reach the service, and Terraform does not check who has an address.",
		expected: "addresses that are in use", actual: listOf(dead), chain: nonEmpty(l.name, name)}
	if l.name == "" {
		p.root, p.cause = subject{id: name}, "--dead-address names "+listOf(dead)+", but "+name+" "+verb+" "+them+"."
	} else if l.gone {
		p.cause = l.name + " is gone, and with it " + listOf(dead) + ", but " + name + " " + verb + " " + them + "."
	}

	t := m.arguments(sample.block, "target_id")
	var from, to string
	switch remote := t.takes("terraform_remote_state"); {
	case len(remote) > 0:
		from = "The value comes from " + remote[0].Address + ", so bring that state's outputs up to date first."
	case len(t.variables) > 0:
		from = "The value comes from " + listOf(t.variables) + ": look in your .tfvars files, and at the default."
	case len(t.locals) > 0:
		from = "The value comes from " + listOf(convert(t.locals, local.String)) + "."
	}
	if len(l.present) > 0 {
		to = l.name + " now has " + listOf(m.show(convert(l.present, netip.Addr.String)...)) + "."
	} else if l.name != "" {
		to = "The plan does not know the new addresses. Pin them in subnet_configuration, or read them from the endpoint's ENIs."
	}
	p.fix = []step{edit(nil, "Replace "+listOf(dead)+" in the target_id of "+name+" with "+plural(len(dead), "a live address", "live addresses")+", and plan again", to, from)}
	return p
}
