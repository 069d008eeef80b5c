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
	pinned []inventory.SubnetAddress
}

// moves holds each endpoint's move, and what is looked up to work one out.
type moves struct {
	byEndpoint map[*instance]*move
	// associations is keyed by endpoint ID.
	associations map[string][]*instance
	// attachments lists those that take an address from each endpoint.
	attachments map[*instance][]*instance
	// found holds the ENI that the plan has at each address.
	found map[inventory.SubnetAddress]string
}

func (m *model) indexMoves() {
	m.moves = moves{associations: map[string][]*instance{}, attachments: map[*instance][]*instance{}, found: map[inventory.SubnetAddress]string{}}
	for _, a := range m.byKind[associationType] {
		m.moves.associations[a.before.Endpoint] = append(m.moves.associations[a.before.Endpoint], a)
	}
	for _, a := range m.byKind[attachmentType] {
		if _, err := netip.ParseAddr(a.before.Target); err == nil {
			e := m.sourceOfTarget(a).endpoint
			m.moves.attachments[e] = append(m.moves.attachments[e], a)
		}
	}
	for _, eni := range m.byKind[eniType] {
		for _, addr := range eni.before.Addresses {
			m.moves.found[inventory.SubnetAddress{Subnet: eni.before.Subnet, Address: addr}] = eni.before.ID
		}
	}
}

func (m *model) moveOf(e *instance) *move {
	return remember(&m.moves.byEndpoint, e, func() *move {
		mv := &move{endpoint: e, cause: e, subnets: map[string]fate{}, enis: map[string]string{}, addresses: map[netip.Addr]string{}}
		for _, subnet := range e.before.Subnets {
			mv.subnets[subnet] = m.subnetFate(e, subnet)
		}
		for _, a := range m.moves.associations[e.before.ID] {
			if a.action.Deletes() && mv.subnets[a.before.Subnet] == kept {
				mv.subnets[a.before.Subnet], mv.cause = deleted, a
			}
		}
		// The provider plans the old subnet_configuration even for subnets that go.
		for _, a := range e.after.SubnetAddresses {
			stays := slices.Contains(e.after.Subnets, a.Subnet) || e.after.IsUnknown("subnet_ids") && !slices.Contains(e.before.SubnetAddresses, a)
			if mv.cause == e && (a.Subnet == "" || stays || e.action.Creates()) {
				mv.pinned = append(mv.pinned, a)
			}
		}
		m.locateENIs(mv)
		return mv
	})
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
	if slices.ContainsFunc(t.sources, func(s source) bool {
		return !m.instancesOf(s, e.Module).having(search{name: "ID"}, func(in *instance) []string { return []string{in.before.ID} }, subnet).empty()
	}) {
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

// locateENIs finds the subnet and the addresses of each ENI, in the plan and in the states given.
func (m *model) locateENIs(mv *move) {
	e := mv.endpoint
	// Older providers record no addresses, but the targets that were taken from the ENIs tell them.
	if len(e.before.SubnetAddresses) == 0 {
		for _, a := range m.moves.attachments[e] {
			addr := netip.MustParseAddr(a.before.Target)
			subnet, possible := m.subnetHolding(addr, e.before.Subnets)
			// An ENI that this plan found at an address settles whose it is.
			if other := m.moves.found[inventory.SubnetAddress{Subnet: subnet, Address: addr}]; possible && (other == "" || slices.Contains(e.before.ENIs, other)) {
				mv.addresses[addr] = subnet
			}
		}
	}
	note := func(id, subnet string, addresses []netip.Addr) {
		if subnet == "" {
			return
		}
		mv.enis[id] = subnet
		for _, addr := range addresses {
			mv.addresses[addr] = subnet
		}
	}
	for _, id := range e.before.ENIs {
		mv.enis[id] = ""
		for _, eni := range m.given.enis[id] {
			note(id, eni.Subnet, eni.Addresses())
		}
		if eni := m.byID[id]; eni != nil {
			note(id, eni.before.Subnet, eni.before.Addresses)
		}
	}
	for _, a := range e.before.SubnetAddresses {
		if mv.subnets[a.Subnet] != unrelated {
			mv.addresses[a.Address] = a.Subnet
		}
	}
}

// subnetHolding returns which of some subnets holds an address. It is possible
// but unnamed if the range of one of them is not known.
func (m *model) subnetHolding(addr netip.Addr, subnets []string) (subnet string, possible bool) {
	for _, id := range subnets {
		switch _, cidr := m.subnetOf(id); {
		case !cidr.IsValid() || addr.Is6():
			possible = true
		case cidr.Contains(addr):
			return id, true
		}
	}
	return "", possible
}

// subnetOf returns a subnet's VPC and range, as far as the plan or a given state has them.
func (m *model) subnetOf(id string) (vpc string, cidr netip.Prefix) {
	if in := m.byID[id]; in != nil {
		return in.before.VPC, in.before.CIDR
	}
	if recorded := m.given.subnets[id]; recorded != nil {
		return recorded.VPC, recorded.CIDR
	}
	return "", netip.Prefix{}
}

// subnetsWith returns the endpoint's subnets whose ENIs have a fate.
func (mv *move) subnetsWith(f fate) []string {
	return filter(mv.endpoint.before.Subnets, func(subnet string) bool { return mv.subnets[subnet] == f })
}

func (mv *move) count(f fate) int { return len(mv.subnetsWith(f)) }

// endangersENIs reports whether the plan deletes one of the endpoint's ENIs, or may.
func (mv *move) endangersENIs() bool { return mv.count(deleted)+mv.count(undecided) > 0 }

func (mv *move) fateIn(subnet string) fate {
	switch {
	case mv.subnets[subnet] != unrelated:
		return mv.subnets[subnet]
	case !mv.endangersENIs():
		return kept
	case mv.count(kept)+mv.count(undecided) == 0:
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
	case slices.ContainsFunc(mv.pinned, func(a inventory.SubnetAddress) bool { return a.Address == addr }):
		return kept
	default:
		return mv.fateIn(subnet)
	}
}

// deletedAmong returns those of some ENI IDs and addresses that are deleted. If more
// IDs are in doubt than ENIs can stay, one of them is, so all are returned and exact is false.
func (mv *move) deletedAmong(values []string) (gone []string, exact bool) {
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
	c := m.drift[e.before.ID]
	return c != nil && !slices.Equal(c.Before.ENIs, c.After.ENIs)
}
