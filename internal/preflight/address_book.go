package preflight

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// located is a private address within a VPC. Ranges repeat, so the address alone says little.
type located struct {
	addr netip.Addr
	vpc  string
}

// owner is something that has a private address before the apply.
type owner struct {
	// in is nil for a record in a given state.
	in *instance
	at results.Location
	// endpoint is the ID of the endpoint that it is, or is an ENI of.
	endpoint string
	// lookup is set if it is only looked up.
	lookup bool
}

// addressBook says who has each private address. Which VPC a copy of one means is for the audit's own book to say.
type addressBook struct {
	owners map[located][]owner
	// lost holds the addresses that an endpoint is known to have had and no longer has.
	lost map[located]loss
	*topology.AddressBook
}

// book builds the address book when a rule first needs it.
func (m *model) book() *addressBook {
	if m.addresses == nil {
		m.addresses = &addressBook{owners: map[located][]owner{}, lost: map[located]loss{}, AddressBook: topology.NewAddressBook(m.given.networks)}
		m.addPlannedOwners()
		m.addGivenOwners()
		m.addresses.SortOwners()
	}
	return m.addresses
}

func (m *model) addPlannedOwners() {
	book := m.addresses
	for _, in := range slices.Concat(m.byKind[vpcType], m.byKind[subnetType]) {
		if vpc := cmp.Or(in.before.VPC, in.before.ID); in.before.CIDR.IsValid() {
			// A plan can hold many VPCs, so being in the same plan says nothing of which one is meant.
			book.AddRange(topology.Resource{ID: vpc}, in.before.CIDR, "")
		}
	}
	for _, in := range m.instances {
		for _, place := range m.addressesBefore(in) {
			o := owner{in: in, at: m.locations(in)[0], endpoint: in.before.Endpoint, lookup: in.Data}
			if in.Type == endpointType {
				o.endpoint = in.before.ID
			}
			book.owners[place] = append(book.owners[place], o)
			book.note(place, m.originOf(in), o.endpoint)
		}
	}
	m.findLossesInPlan()
}

// addressesBefore returns the private addresses that an instance has before the apply.
func (m *model) addressesBefore(in *instance) []located {
	own := ownAddresses(in.before.Subnet, in.before.Addresses, in.before.SubnetAddresses)
	if in.Type == endpointType {
		own = nil
		addresses := m.moveOf(in).addresses
		for _, addr := range inventory.SortedAddrs(slices.Collect(maps.Keys(addresses))) {
			own = append(own, inventory.SubnetAddress{Subnet: addresses[addr], Address: addr})
		}
	}
	return convert(own, func(a inventory.SubnetAddress) located { return m.locate(a, in.before.VPC) })
}

func ownAddresses(subnet string, addresses []netip.Addr, bySubnet []inventory.SubnetAddress) []inventory.SubnetAddress {
	return append(convert(addresses, func(addr netip.Addr) inventory.SubnetAddress {
		return inventory.SubnetAddress{Subnet: subnet, Address: addr}
	}), bySubnet...)
}

// locate places an address in a VPC. Where nothing names its subnet's VPC, the subnet stands in for it.
func (m *model) locate(a inventory.SubnetAddress, vpc string) located {
	ofSubnet, _ := m.subnetOf(a.Subnet)
	return located{a.Address, cmp.Or(vpc, ofSubnet, m.vpcOfSubnet[a.Subnet], a.Subnet)}
}

func (m *model) addGivenOwners() {
	book, g := m.addresses, &m.given
	for _, vpc := range g.VPCs {
		for _, cidr := range vpc.CIDRs {
			book.AddRange(topology.Resource{ID: vpc.ID}, cidr, vpc.State)
		}
	}
	for _, subnet := range g.Subnets {
		if subnet.VPC != "" && subnet.CIDR.IsValid() {
			book.AddRange(topology.Resource{ID: subnet.VPC}, subnet.CIDR, subnet.State)
		}
	}
	add := func(origin inventory.Origin, endpoint, vpc string, own []inventory.SubnetAddress) {
		for _, a := range own {
			place := m.locate(a, vpc)
			book.note(place, &origin, endpoint)
			// The plan's word on an endpoint is newer than any state's.
			if g.foreign(origin) && m.byID[endpoint] == nil && m.drift[endpoint] == nil {
				book.owners[place] = append(book.owners[place], owner{at: locationOf(origin), endpoint: endpoint, lookup: origin.Data})
			}
		}
	}
	for _, e := range g.Endpoints {
		add(e.Origin, e.ID, e.VPC, filter(e.Addresses, func(a inventory.SubnetAddress) bool { return e.Subnets == nil || slices.Contains(e.Subnets, a.Subnet) }))
	}
	for _, eni := range g.ENIs {
		add(eni.Origin, eni.Endpoint, eni.VPC, ownAddresses(eni.Subnet, eni.Addresses(), nil))
	}
	for _, i := range g.Instances {
		if i.Address.IsValid() {
			add(i.Origin, "", "", ownAddresses(i.Subnet, []netip.Addr{i.Address}, nil))
		}
	}
	for _, a := range g.OwnedAddresses {
		add(a.Origin, "", a.VPC, ownAddresses(cmp.Or(a.Subnets...), []netip.Addr{a.Addr}, nil))
	}
	m.findLossesInStates()
}

// originOf returns an instance of the plan as a record would give it.
func (m *model) originOf(in *instance) *inventory.Origin {
	return &inventory.Origin{State: m.name, Address: in.name(), Dependencies: &inventory.Dependencies{Blocks: in.dependencies}}
}

// note records that something has or had an address in a VPC. endpoint is "" unless it is one, or an ENI of one.
func (book *addressBook) note(place located, record *inventory.Origin, endpoint string) {
	owner := &topology.Owner{VPC: place.vpc, Record: record}
	if endpoint != "" {
		owner.Owner = inventory.Owner{Kind: inventory.OwnerEndpoint, ID: endpoint}
	}
	book.AddOwner(owner, place.addr)
}

// meaningOf returns the VPC in which a holder means an address, which is "" if
// nothing known has the address, and whether it could be any of several that have it.
func (m *model) meaningOf(h holder, addr netip.Addr) (place located, ambiguous bool) {
	held := topology.Copy{Origins: []*inventory.Origin{h.origin}, Imported: h.imported}
	if h.in != nil {
		held.Origins[0] = m.originOf(h.in)
	}
	for _, vpc := range h.vpcs {
		held.VPCs = append(held.VPCs, topology.Resource{ID: vpc})
	}
	placement := m.book().Place(held, addr, topology.NoWitness{})
	return located{addr, placement.VPC.ID}, placement.Basis == topology.Ambiguous
}
