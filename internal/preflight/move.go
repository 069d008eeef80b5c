package preflight

import (
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// fate is what a plan does to one of an endpoint's ENIs or addresses.
type fate int

const (
	// unrelated is the fate of what is not the endpoint's.
	unrelated fate = iota
	kept
	deleted
	undecided
)

// move is what a plan does to an endpoint's ENIs. There is one in each subnet,
// and it lasts until its subnet is removed or given another address.
type move struct {
	endpoint *instance
	// cause is the endpoint, or the subnet association that is removed from it.
	cause *instance
	// subnets holds the fate of the ENI in each of the endpoint's present subnets.
	subnets map[string]fate
	// enis and addresses give the subnet of each, or "" if nothing at hand says.
	enis      map[string]string
	addresses map[netip.Addr]string
	// pinned lists the addresses that the endpoint is known to have afterwards.
	pinned []netip.Addr
}

func (m *model) moveOf(e *instance) *move {
	if m.moves[e] == nil {
		mv := &move{endpoint: e, cause: e, subnets: map[string]fate{}, enis: map[string]string{}, addresses: map[netip.Addr]string{}}
		for _, subnet := range e.before.Subnets {
			mv.subnets[subnet] = m.subnetFate(e, subnet)
		}
		for _, a := range m.byKind[associationType] {
			if a.action.Deletes() && a.before.Endpoint == e.before.ID && mv.subnets[a.before.Subnet] == kept {
				mv.subnets[a.before.Subnet], mv.cause = deleted, a
			}
		}
		// The provider plans the old subnet_configuration even for subnets that go.
		for _, a := range e.after.SubnetAddresses {
			if mv.cause == e && (a.Subnet == "" || slices.Contains(e.after.Subnets, a.Subnet) || e.action.Replaces()) {
				mv.pinned = append(mv.pinned, a.Address)
			}
		}
		m.place(mv)
		m.moves[e] = mv
	}
	return m.moves[e]
}

func (m *model) subnetFate(e *instance, subnet string) fate {
	switch {
	case e.action.Deletes():
		return deleted
	case e.action != tfstate.Update:
		return kept
	case readdressed(e, subnet):
		return deleted
	case slices.Contains(e.after.Subnets, subnet):
		return kept
	case !e.after.IsUnknown("subnet_ids"):
		return deleted
	}

	// One new subnet makes the whole set unknown, which leaves the references to go by.
	own := m.byID[subnet]
	if own == nil || own.Data {
		return undecided
	}
	if own.action.Deletes() {
		return deleted
	}
	t := m.arguments(e.block, "subnet_ids")
	if len(t.locals)+len(t.variables) > 0 || len(t.sources) == 0 || !all(t.sources, func(s source) bool { return s.block.Type == subnetType && !s.block.Data }) {
		return undecided
	}
	if slices.ContainsFunc(t.sources, func(s source) bool { return slices.Contains(m.instancesOf(s, e.Module), own) }) {
		return kept
	}
	return deleted
}

// readdressed reports whether the plan gives the endpoint another address in a subnet.
func readdressed(e *instance, subnet string) bool {
	return slices.ContainsFunc(e.before.SubnetAddresses, func(old inventory.SubnetAddress) bool {
		return old.Subnet == subnet && slices.ContainsFunc(e.after.SubnetAddresses, func(next inventory.SubnetAddress) bool {
			return next.Subnet == subnet && next.Address.Is4() == old.Address.Is4() && next.Address != old.Address
		})
	})
}

// place finds the subnet and the addresses of each ENI, in the plan and in the states given.
func (m *model) place(mv *move) {
	e := mv.endpoint
	for _, id := range e.before.ENIs {
		mv.enis[id] = ""
	}
	// Older providers record no addresses, but the targets that were taken from the ENIs tell them.
	for _, a := range m.byKind[attachmentType] {
		addr, err := netip.ParseAddr(a.before.Target)
		if err != nil || len(e.before.SubnetAddresses) > 0 {
			continue
		}
		if subnet, possible := m.subnetHolding(addr, e.before.Subnets); possible {
			if fed, _ := m.feeder(a); fed == e {
				mv.addresses[addr] = subnet
			}
		}
	}
	// An ENI that this plan found at an address settles whose it is. A state may be out of date.
	note := func(id, subnet string, addresses []netip.Addr, found bool) {
		_, own := mv.enis[id]
		if own && subnet != "" {
			mv.enis[id] = subnet
		}
		for _, addr := range addresses {
			if own && subnet != "" {
				mv.addresses[addr] = subnet
			} else if !own && mv.addresses[addr] == subnet && found && id != "" {
				delete(mv.addresses, addr)
			}
		}
	}
	for _, eni := range m.others.ENIs {
		note(eni.ID, eni.Subnet, eni.Addresses(), false)
	}
	for _, eni := range m.byKind[eniType] {
		note(eni.before.ID, eni.before.Subnet, eni.before.Addresses, true)
	}
	for _, a := range e.before.SubnetAddresses {
		if mv.subnets[a.Subnet] != unrelated {
			mv.addresses[a.Address] = a.Subnet
		}
	}
}

// subnetHolding returns which of some subnets holds an address. It is possible
// but unnamed if the plan lacks the range of one of them.
func (m *model) subnetHolding(addr netip.Addr, subnets []string) (subnet string, possible bool) {
	for _, id := range subnets {
		switch known := m.byID[id]; {
		case known == nil || addr.Is6():
			possible = true
		case known.before.CIDR.Contains(addr):
			return id, true
		}
	}
	return "", possible
}

// count returns how many of the endpoint's subnets have a fate.
func (mv *move) count(f fate) int {
	n := 0
	for _, own := range mv.subnets {
		if own == f {
			n++
		}
	}
	return n
}

func (mv *move) fateIn(subnet string) fate {
	switch {
	case mv.subnets[subnet] != unrelated:
		return mv.subnets[subnet]
	case mv.count(kept) == len(mv.subnets):
		return kept
	case mv.count(deleted) == len(mv.subnets):
		return deleted
	}
	return undecided
}

// fateOf returns the fate of an ENI, given by ID or by address.
func (mv *move) fateOf(value string) fate {
	if subnet, own := mv.enis[value]; own {
		return mv.fateIn(subnet)
	}
	addr, _ := netip.ParseAddr(value)
	switch subnet, own := mv.addresses[addr]; {
	case !own:
		return unrelated
	case slices.Contains(mv.pinned, addr):
		return kept
	default:
		return mv.fateIn(subnet)
	}
}

// doomed returns those of some ENI IDs and addresses that are deleted. If more
// IDs are in doubt than ENIs can stay, one of them is, so all are returned and exact is false.
func (mv *move) doomed(values []string) (gone []string, exact bool) {
	gone = filter(values, func(v string) bool { return mv.fateOf(v) == deleted })
	doubtful := filter(values, func(v string) bool { _, isENI := mv.enis[v]; return isENI && mv.fateOf(v) == undecided })
	if len(gone) == 0 && len(doubtful) > len(mv.subnets)-mv.count(deleted) {
		return doubtful, false
	}
	return gone, true
}

// describe says what happens to the endpoint, as a clause.
func (mv *move) describe() string {
	e := mv.endpoint
	switch {
	case mv.cause != e:
		return mv.cause.String() + " takes a subnet away from " + e.String()
	case e.action != tfstate.Update:
		return describeChange(e)
	case e.after.IsUnknown("subnet_ids") || !slices.Equal(e.before.Subnets, e.after.Subnets):
		return e.String() + " changes subnets"
	case mv.count(deleted) > 0:
		return e.String() + " changes addresses"
	}
	return describeChange(e)
}

// movedByHand reports whether the refresh found that an endpoint's ENIs changed outside Terraform.
func (m *model) movedByHand(e *instance) bool {
	return slices.ContainsFunc(m.plan.Drift, func(c tfstate.Change) bool {
		return c.Address.Type == endpointType && c.Before.ID == e.before.ID && !slices.Equal(c.Before.ENIs, c.After.ENIs)
	})
}
