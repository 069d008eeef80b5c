package preflight

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/reconcile"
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
	at reconcile.Location
	// endpoint is the ID of the endpoint that it is, or is an ENI of.
	endpoint string
	// lookup is set if it is only looked up.
	lookup bool
}

// area is a part of the estate in which an address may have just one meaning:
// a state, a module instance, a block, or everything if it is the zero area.
type area struct{ state, module, block string }

// several stands in place of a VPC where an area has an address or a range in more than one.
const several = "several"

// addressBook says who has each private address, and which VPC a copy of one means.
type addressBook struct {
	owners map[located][]owner
	// lost holds the addresses that an endpoint is known to have had and no longer has.
	lost map[located]loss

	vpcByAddress map[area]map[netip.Addr]string
	vpcByRange   map[area]map[netip.Prefix]string
	// ranges holds the ranges of each VPC and its subnets.
	ranges map[vpcRange]bool
}

type vpcRange struct {
	vpc  string
	cidr netip.Prefix
}

// rangesAround returns the ranges that contain an address, narrowest first, down to the widest that a VPC can have.
func rangesAround(addr netip.Addr) []netip.Prefix {
	narrowest, widest := 28, 16
	if addr.Is6() {
		narrowest, widest = 64, 44
	}
	var ranges []netip.Prefix
	for bits := narrowest; bits >= widest; bits-- {
		ranges = append(ranges, netip.PrefixFrom(addr, bits).Masked())
	}
	return ranges
}

// book builds the address book when a rule first needs it.
func (m *model) book() *addressBook {
	if m.addresses == nil {
		m.addresses = &addressBook{owners: map[located][]owner{}, lost: map[located]loss{}, ranges: map[vpcRange]bool{}}
		m.addPlannedOwners()
		m.addGivenOwners()
	}
	return m.addresses
}

func (m *model) addPlannedOwners() {
	book := m.addresses
	for _, in := range slices.Concat(m.byKind[vpcType], m.byKind[subnetType]) {
		if vpc := cmp.Or(in.before.VPC, in.before.ID); in.before.CIDR.IsValid() {
			book.ranges[vpcRange{vpc, in.before.CIDR}] = true
		}
	}
	for _, in := range m.instances {
		for _, place := range m.addressesBefore(in) {
			o := owner{in: in, at: m.locations(in)[0], endpoint: in.before.Endpoint, lookup: in.Data}
			if in.Type == endpointType {
				o.endpoint = in.before.ID
			}
			book.owners[place] = append(book.owners[place], o)
			book.note(place, areasOf(in)...)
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
			book.ranges[vpcRange{vpc.ID, cidr}] = true
			noteVPC(&book.vpcByRange, area{state: vpc.State}, cidr, vpc.ID)
		}
	}
	for _, subnet := range g.Subnets {
		if subnet.VPC != "" && subnet.CIDR.IsValid() {
			book.ranges[vpcRange{subnet.VPC, subnet.CIDR}] = true
			noteVPC(&book.vpcByRange, area{state: subnet.State}, subnet.CIDR, subnet.VPC)
		}
	}
	add := func(origin inventory.Origin, endpoint, vpc string, own []inventory.SubnetAddress) {
		for _, a := range own {
			place := m.locate(a, vpc)
			book.note(place, area{state: origin.State})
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

func areasOf(in *instance) []area {
	areas := []area{{block: in.block.Address}}
	for depth := len(in.Module); depth > 0; depth-- {
		areas = append(areas, area{module: in.Module[:depth].String()})
	}
	return areas
}

// note records that an address is known in a VPC, within some areas and overall.
func (book *addressBook) note(place located, areas ...area) {
	for _, within := range append(areas, area{}) {
		noteVPC(&book.vpcByAddress, within, place.addr, place.vpc)
	}
}

func noteVPC[K comparable](index *map[area]map[K]string, within area, key K, vpc string) {
	vpcs := remember(index, within, func() map[K]string { return map[K]string{} })
	if known := vpcs[key]; known != "" && known != vpc {
		vpc = several
	}
	vpcs[key] = vpc
}

// meaningOf returns the VPC in which a holder means an address. The VPC is "" if nothing
// known has the address, and several if it could be any of some that have it.
func (m *model) meaningOf(h holder, addr netip.Addr) located {
	book := m.book()
	for _, vpc := range h.vpcs {
		place := located{addr, vpc}
		if _, lost := book.lost[place]; lost || len(book.owners[place]) > 0 ||
			slices.ContainsFunc(rangesAround(addr), func(cidr netip.Prefix) bool { return book.ranges[vpcRange{vpc, cidr}] }) {
			return place
		}
	}
	if vpc := networkOf(m.given.networks, addr); vpc != "" {
		return located{addr, vpc}
	}

	anywhere := book.vpcByAddress[area{}][addr]
	if h.in == nil {
		state := area{state: h.at.State}
		vpc := book.vpcByAddress[state][addr]
		// What came from a remote state says nothing of the ranges of the state that holds it.
		for _, cidr := range rangesAround(addr) {
			if vpc == "" && !h.imported {
				vpc = book.vpcByRange[state][cidr]
			}
		}
		return located{addr, cmp.Or(vpc, anywhere)}
	}
	if anywhere == several {
		areas := slices.Concat(areasOf(h.in)[1:], convert(h.in.dependencies, func(address string) area { return area{block: address} }))
		for _, within := range areas {
			if vpc := book.vpcByAddress[within][addr]; vpc != "" && vpc != several {
				return located{addr, vpc}
			}
		}
	}
	return located{addr, anywhere}
}

// networkOf returns the VPC of the narrowest configured network that holds an address.
func networkOf(networks []inventory.Network, addr netip.Addr) (vpc string) {
	bits := -1
	for _, n := range networks {
		if n.CIDR.Contains(addr) && n.CIDR.Bits() > bits {
			vpc, bits = n.VPC, n.CIDR.Bits()
		}
	}
	return vpc
}
