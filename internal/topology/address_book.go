package topology

import (
	"cmp"
	"iter"
	"net/netip"
	"slices"
	"sort"

	"github.com/enidrift/enidrift/internal/inventory"
)

// AddressBook holds what records, the configuration and alert memory say of addresses. The audit, the
// plan check and explain all place addresses with it, so that they cannot disagree.
type AddressBook struct {
	// ownersByIP lists, for each address, the owners that are recorded with it in any VPC.
	ownersByIP map[netip.Addr][]*Owner
	// remembered holds what earlier audits saw, by holder and address.
	remembered map[resourceIP]*inventory.Sighting
	networks   []inventory.Network

	// ranges holds those of each VPC and its subnets, byRange the VPCs of each, and rangesOfState those that one state records.
	ranges        map[vpcRange]bool
	byRange       map[netip.Prefix][]Resource
	rangesOfState map[stateRange]soleVPC
	// areas is filled for an address when it is first placed by its owners.
	areas map[netip.Addr]map[area]soleVPC
}

type vpcRange struct {
	vpc  string
	cidr netip.Prefix
}

type stateRange struct {
	state string
	cidr  netip.Prefix
}

// NewAddressBook returns a book that knows only what the config key "networks" says.
func NewAddressBook(networks []inventory.Network) *AddressBook {
	return &AddressBook{ownersByIP: map[netip.Addr][]*Owner{}, remembered: map[resourceIP]*inventory.Sighting{}, networks: networks,
		ranges: map[vpcRange]bool{}, byRange: map[netip.Prefix][]Resource{}, rangesOfState: map[stateRange]soleVPC{}, areas: map[netip.Addr]map[area]soleVPC{}}
}

// AddOwner notes that a record gives an owner some addresses. Call SortOwners after the last.
func (b *AddressBook) AddOwner(owner *Owner, addrs ...netip.Addr) {
	for _, addr := range addrs {
		if addr.IsValid() {
			b.ownersByIP[addr] = append(b.ownersByIP[addr], owner)
		}
	}
}

// SortOwners makes the book ready for use.
func (b *AddressBook) SortOwners() {
	for _, owners := range b.ownersByIP {
		slices.SortStableFunc(owners, compareOwners)
	}
}

// AddRange notes that a state, which can be "", records a range of a VPC or of one of its subnets.
func (b *AddressBook) AddRange(vpc Resource, cidr netip.Prefix, state string) {
	if !b.ranges[vpcRange{vpc.ID, cidr}] {
		b.ranges[vpcRange{vpc.ID, cidr}], b.byRange[cidr] = true, append(b.byRange[cidr], vpc)
	}
	if state != "" {
		b.rangesOfState[stateRange{state, cidr}] = b.rangesOfState[stateRange{state, cidr}].and(vpc)
	}
}

// RangesAround yields the ranges that contain an address, from the narrowest that a subnet can have to the widest that a VPC can.
func RangesAround(addr netip.Addr) iter.Seq[netip.Prefix] {
	narrowest, widest := 28, 8
	if addr.Is6() {
		narrowest, widest = 64, 32
	}
	return func(yield func(netip.Prefix) bool) {
		for bits := narrowest; bits >= widest; bits-- {
			if !yield(netip.PrefixFrom(addr, bits).Masked()) {
				return
			}
		}
	}
}

// VPCsContaining returns the recorded VPCs whose ranges contain an address, by ID.
func (b *AddressBook) VPCsContaining(addr netip.Addr) (vpcs []Resource) {
	for cidr := range RangesAround(addr) {
		vpcs = append(vpcs, b.byRange[cidr]...)
	}
	slices.SortFunc(vpcs, func(a, b Resource) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(vpcs, func(a, b Resource) bool { return a.ID == b.ID })
}

// recordedIn reports whether records put an address in a VPC. It stays quick where thousands of VPCs share a range.
func (b *AddressBook) recordedIn(vpc string, addr netip.Addr) bool {
	for cidr := range RangesAround(addr) {
		if b.ranges[vpcRange{vpc, cidr}] {
			return true
		}
	}
	return len(b.OwnersIn(vpc, addr)) > 0
}

// knowsOwner reports whether a record or memory gives a copy's address an owner that can be in a VPC.
func (b *AddressBook) knowsOwner(c Copy, vpc string, addr netip.Addr) bool {
	seen := b.remembered[resourceIP{c.Key, addr}]
	return len(b.OwnersIn(vpc, addr))+len(b.OwnersIn("", addr)) > 0 || seen != nil && seen.VPC == vpc
}

// compareOwners sorts by VPC and then puts the best evidence first, in an order that does not depend on that of the states.
func compareOwners(a, b *Owner) int {
	rank := func(o *Owner) int {
		switch {
		case o.Weak:
			return 3
		case o.Kind != inventory.OwnerEndpoint:
			return 2
		case o.ENI == "":
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(a.VPC, b.VPC), cmp.Compare(rank(a), rank(b)), cmp.Compare(a.ID, b.ID), cmp.Compare(a.ENI, b.ENI), cmp.Compare(b.Type, a.Type))
}

// RecordedOwners returns every owner that a state records with an address, in any VPC.
func (b *AddressBook) RecordedOwners(addr netip.Addr) []*Owner { return b.ownersByIP[addr] }

// OwnersIn is RecordedOwners for one VPC, the best evidence first.
func (b *AddressBook) OwnersIn(vpc string, addr netip.Addr) []*Owner {
	all := b.ownersByIP[addr]
	from := sort.Search(len(all), func(i int) bool { return all[i].VPC >= vpc })
	to := sort.Search(len(all), func(i int) bool { return all[i].VPC > vpc })
	return all[from:to:to]
}

// HoldsNetwork reports whether some recorded range of a VPC or a subnet passes a test.
func (b *AddressBook) HoldsNetwork(test func(netip.Prefix) bool) bool {
	for cidr := range b.byRange {
		if cidr.IsValid() && test(cidr) {
			return true
		}
	}
	return false
}
