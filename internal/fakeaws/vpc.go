package fakeaws

import (
	"net/netip"
	"slices"
)

// VPC is a virtual private cloud.
type VPC struct {
	Meta
	CIDR string // the primary block

	blocks  []netip.Prefix
	viewers []*Region // the owner, then the participants
	subnets []*Subnet

	routeTables []*VPCRouteTable
	mainTable   *VPCRouteTable
	defaultACL  *NetworkACL

	noDNSSupport, noDNSHostnames bool
}

// VPC creates a VPC.
func (g *Region) VPC(cidr string) *VPC {
	defer g.cloud.lock()()
	v := &VPC{Meta: g.newMeta("vpc", "vpc"), CIDR: cidr, blocks: []netip.Prefix{netip.MustParsePrefix(cidr)}, viewers: []*Region{g}}
	v.mainTable = v.newRouteTable()
	v.defaultACL = v.newACL(g.newImpliedMeta("acl", "network-acl"))
	v.defaultACL.allowAll(100, anyIPv4)
	g.vpcs.add(v)
	return v
}

// AddCIDR associates another IPv4 or IPv6 block, with a local route in every
// table. The first IPv6 block adds rule 101 to the default network ACL.
func (v *VPC) AddCIDR(cidr string) *VPC {
	defer v.lock()()
	block := netip.MustParsePrefix(cidr)
	if block.Addr().Is6() && !v.hasIPv6() {
		v.defaultACL.allowAll(101, anyIPv6)
	}
	v.blocks = append(v.blocks, block)
	for _, rt := range v.routeTables {
		rt.addLocal(block)
	}
	return v
}

func (v *VPC) hasIPv6() bool { return len(cidrs(v.blocks, true)) > 0 }

// SetDNS sets enableDnsSupport and enableDnsHostnames, which both start on.
func (v *VPC) SetDNS(support, hostnames bool) *VPC {
	defer v.lock()()
	v.noDNSSupport, v.noDNSHostnames = !support, !hostnames
	return v
}

// Share shows the VPC and all its subnets, present and future, to a
// participant. The participant builds in them through the methods of its Region.
func (v *VPC) Share(participant *Region) *VPC {
	defer v.lock()()
	if participant.Name != v.Owner.Name {
		misuse("%s cannot be shared into %s", v.ID, participant.Name)
	}
	v.viewers = append(v.viewers, participant)
	participant.vpcs.add(v)
	for _, s := range v.subnets {
		participant.subnets.add(s)
	}
	return v
}

// Unshare hides the VPC and its subnets again. The participant's resources stay.
func (v *VPC) Unshare(participant *Region) {
	defer v.lock()()
	v.viewers = without(v.viewers, participant)
	participant.vpcs.remove(v)
	for _, s := range v.subnets {
		participant.subnets.remove(s)
	}
}

// Delete removes the VPC with its endpoints, subnets, route tables, network ACLs,
// security groups, next hops and Resolver associations. Target groups outlive it.
func (v *VPC) Delete() {
	defer v.lock()()
	for _, e := range slices.Clone(v.Owner.endpoints.all) {
		if e.VPC == v {
			e.delete()
		}
	}
	for _, s := range slices.Clone(v.subnets) {
		s.delete()
	}
	for _, rt := range v.routeTables {
		v.Owner.vpcRouteTables.remove(rt)
	}
	for _, sg := range slices.Clone(v.Owner.securityGroups.all) {
		if sg.VPC == v {
			sg.delete()
		}
	}
	for _, acl := range slices.Clone(v.Owner.acls.all) {
		if acl.VPC == v {
			v.Owner.acls.remove(acl)
		}
	}
	for _, h := range slices.Clone(v.Owner.nextHops.all) {
		if h.vpc == v || h.peer == v {
			h.delete()
		}
	}
	for _, a := range slices.Clone(v.Owner.ruleAssociations.all) {
		if a.vpc == v {
			a.rule.disassociate(v)
		}
	}
	for _, g := range v.viewers {
		g.vpcs.remove(v)
	}
}

func covers(blocks []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(blocks, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// cidrs returns the blocks of one address family.
func cidrs(blocks []netip.Prefix, ipv6 bool) []string {
	found := []string{}
	for _, p := range blocks {
		if p.Addr().Is6() == ipv6 {
			found = append(found, p.String())
		}
	}
	return found
}

// Subnet is a subnet. It hands out addresses in ascending order from the fifth,
// and gives a freed one again only when asked for it or when it runs out.
type Subnet struct {
	Meta
	VPC    *VPC
	CIDR   string
	Zone   string // the owner's name for it
	ZoneID string

	zone      int
	settings  SubnetSettings
	v4, v6    pool
	holders   map[netip.Addr]*ENI
	delegated []netip.Prefix
	acl       *NetworkACL
}

// SubnetSettings are the attributes of a subnet that can change in place.
type SubnetSettings struct {
	IPv6CIDR             string
	MapPublicIPOnLaunch  bool
	AssignIPv6OnCreation bool
	EnableDNS64          bool
	DefaultForAZ         bool
}

type pool struct {
	block netip.Prefix
	last  netip.Addr
}

// Subnet creates a subnet in a zone given by its letter, "a" to "f", or its name.
func (v *VPC) Subnet(cidr, zone string) *Subnet {
	defer v.lock()()
	block := netip.MustParsePrefix(cidr)
	if !covers(v.blocks, block.Addr()) {
		misuse("%s is outside %s (%s)", cidr, v.ID, v.CIDR)
	}
	g := v.Owner
	z := g.zoneOf(zone)
	s := &Subnet{
		Meta: g.newMeta("subnet", "subnet"), VPC: v, CIDR: cidr, Zone: g.zoneName(z), ZoneID: g.zoneID(z),
		zone: z, v4: pool{block: block}, holders: map[netip.Addr]*ENI{}, acl: v.defaultACL,
	}
	v.subnets = append(v.subnets, s)
	for _, viewer := range v.viewers {
		viewer.subnets.add(s)
	}
	return s
}

// Set changes the subnet's settings. change must not call the cloud.
func (s *Subnet) Set(change func(*SubnetSettings)) *Subnet {
	defer s.lock()()
	change(&s.settings)
	s.v6.block = netip.Prefix{}
	if s.settings.IPv6CIDR != "" {
		s.v6.block = netip.MustParsePrefix(s.settings.IPv6CIDR)
	}
	return s
}

// Delete removes the subnet and, as AWS would first demand, all that is in it:
// instances are terminated, NAT gateways are detached, and endpoints, load
// balancers and transit gateway attachments lose the subnet.
func (s *Subnet) Delete() {
	defer s.lock()()
	s.delete()
}

func (s *Subnet) delete() {
	for _, e := range s.holders {
		if e.instance != nil && e.deviceIndex == 0 {
			e.instance.terminate()
		}
		e.delete()
	}
	for _, h := range s.Owner.nextHops.all {
		if h.eni != nil && h.eni.Subnet == s {
			h.detach()
		}
	}
	s.disassociate()
	s.VPC.subnets = without(s.VPC.subnets, s)
	for _, g := range s.VPC.viewers {
		g.subnets.remove(s)
		for _, a := range g.vpcAttachments.all {
			a.subnets = without(a.subnets, s)
		}
		for _, lb := range g.balancers.all {
			lb.subnets = without(lb.subnets, s)
		}
	}
}

// lastFree returns the highest unused IPv4 address.
func (s *Subnet) lastFree() netip.Addr {
	block := s.v4.block.Masked()
	first := block.Addr().Next().Next().Next().Next()
	end := block.Addr().As4()
	for bit := block.Bits(); bit < 32; bit++ {
		end[bit/8] |= 0x80 >> (bit % 8)
	}
	for a := netip.AddrFrom4(end).Prev(); !a.Less(first); a = a.Prev() {
		if s.holders[a] == nil && !covers(s.delegated, a) {
			return a
		}
	}
	misuse("%s (%s) has no free address", s.ID, block)
	return netip.Addr{}
}

// free returns an unused address of the pool.
func (s *Subnet) free(p *pool) netip.Addr {
	if !p.block.IsValid() {
		misuse("%s has no IPv6 block", s.ID)
	}
	// AWS keeps the first four addresses and the last.
	first := p.block.Masked().Addr().Next().Next().Next().Next()
	for _, start := range []netip.Addr{p.last.Next(), first} {
		for a := start; p.block.Contains(a) && p.block.Contains(a.Next()); a = a.Next() {
			if s.holders[a] == nil && !covers(s.delegated, a) {
				p.last = a
				return a
			}
		}
	}
	misuse("%s (%s) has no free address", s.ID, p.block)
	return netip.Addr{}
}
