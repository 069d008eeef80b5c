package topology

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// placeCopy finds the VPC in which to judge an address: the holder's own if its
// ranges contain it, or else the one that networks, memory or its one known owner gives.
// The copy then takes that VPC's scope, so that exactly one shard judges it.
func (v *View) placeCopy(c *AddressCopy) {
	own, known := v.ownVPCs(c)
	outside := known && len(own) == 0
	if len(own) > 1 {
		own = slices.DeleteFunc(own, func(vpc Resource) bool { return !v.hasKnownOwner(c, vpc.ID) })
	}
	switch mapped, isMapped := v.mappedVPC(c.Copy, c.Addr); {
	case len(own) == 1:
		c.VPC, c.VPCs = own[0], own
	case isMapped:
		c.VPC = mapped
	case outside:
		// Ranges repeat, so an owner elsewhere counts only if the address cannot be the holder's neighbour.
		c.VPC = v.inferVPC(c.Copy, c.Addr)
	}
	if c.VPC.Scope.Complete() {
		c.Scope = c.VPC.Scope
		return
	}

	c.VPC, c.VPCs = Resource{}, nil
	// Any resource can hold a stray address, so one of no known kind is listed only if it may be an owner's.
	worthListing := c.check != "" && isPrivate(c.Addr) || len(v.ownersByIP[c.Addr]) > 0
	if worthListing && !v.ledger.current.Incomplete && !v.ledger.current.Skipped && v.InScope(c.Scope) && v.facts.Checks.Mode(c.check) != inventory.Off {
		v.NotVerified(inventory.Unverified{Resource: c.Ref.ID, Scope: c.Scope, State: c.Ref.State, Address: c.Ref.Address,
			Message: fmt.Sprintf("Nothing says which VPC the address %s in %s belongs to.", c.Addr, c.Name),
			Advice:  "If it is in a VPC, map its range under networks in the config, or add the state that records its owner."})
	}
}

var sharedRange = netip.MustParsePrefix("100.64.0.0/10")

// isPrivate reports whether an address lies in a range that only private networks use.
func isPrivate(addr netip.Addr) bool { return addr.IsPrivate() || sharedRange.Contains(addr) }

func (v *View) hasKnownOwner(c *AddressCopy, vpc string) bool {
	seen := v.remembered[resourceIP{c.Key, c.Addr}]
	return len(v.ownersIn(vpc, c.Addr))+len(v.ownersIn("", c.Addr)) > 0 || seen != nil && seen.VPC == vpc
}

type vpcRange struct {
	vpc  string
	cidr netip.Prefix
}

// recordedToContain is VPCsContaining for one VPC. It stays quick where thousands of VPCs share a range.
func (v *View) recordedToContain(vpc string, addr netip.Addr) bool {
	x := v.copies
	if x.ranges == nil {
		x.ranges = map[vpcRange]bool{}
		for cidr, ids := range v.vpcs().byRange {
			for _, id := range ids {
				x.ranges[vpcRange{id, cidr}] = true
			}
		}
	}
	for bits := range addr.BitLen() + 1 {
		if cidr, _ := addr.Prefix(bits); x.ranges[vpcRange{vpc, cidr}] {
			return true
		}
	}
	return false
}

// ownVPCs returns those of the holder's VPCs that contain the address, and whether the ranges
// of all its VPCs are known. It asks AWS only if the records do not settle it.
func (v *View) ownVPCs(c *AddressCopy) (containing []Resource, known bool) {
	x := v.vpcs()
	var vpcs []Resource
	for _, id := range v.likelyVPCs(c) {
		vpc := Resource{id, cmp.Or(x.owners[id], c.Scope)}
		if vpcs = append(vpcs, vpc); vpc.Scope.Complete() && (v.recordedToContain(id, c.Addr) || len(v.ownersIn(id, c.Addr)) > 0) {
			containing = append(containing, vpc)
		}
	}
	if len(containing) > 0 || !isPrivate(c.Addr) {
		return containing, true
	}
	if c.check == "" || v.facts.Checks.Mode(c.check) == inventory.Off {
		return nil, !slices.ContainsFunc(vpcs, func(vpc Resource) bool { return x.records[vpc.ID] == nil })
	}

	if known = true; c.Record != nil && !v.copies.publicZones[c.Record.HostedZone] {
		vpcs, known = v.liveZoneVPCs(c.Record, func() inventory.Scope { return v.likelyScopeOf(c.Addr) })
	}
	for _, vpc := range vpcs {
		var live *inventory.LiveVPC
		if vpc.Scope.Complete() {
			live, _ = Ask(v, inventory.VPCs, vpc.Scope, vpc.ID)
		}
		if known = known && (live != nil || x.records[vpc.ID] != nil); live != nil && v.VPCContains(vpc.Scope, vpc.ID, c.Addr) {
			containing = append(containing, vpc)
		}
	}
	return containing, known
}

// likelyVPCs is recordedVPCsOf, narrowed to those that contain the address if a zone has many and some do.
func (v *View) likelyVPCs(c *AddressCopy) []string {
	const many = 16
	all := v.recordedVPCsOf(c)
	if len(all) < many || c.Record == nil {
		return all
	}
	var containing []string
	for _, vpc := range v.VPCsContaining(c.Addr) {
		if v.answersIn(c.Record, vpc.ID) {
			containing = append(containing, vpc.ID)
		}
	}
	if len(containing) == 0 {
		return all
	}
	return containing
}

// recordedVPCsOf returns the IDs of the VPCs that states put a holder in.
func (v *View) recordedVPCsOf(c *AddressCopy) []string {
	var vpcs []string
	switch {
	case c.Record != nil:
		return v.copies.zoneVPCs[c.Record.HostedZone]
	case c.Resolver != nil:
		vpcs = append(vpcs, c.Resolver.VPC)
	case len(c.Rules) > 0:
		vpcs = append(vpcs, c.Rules[0].VPC)
	case c.Ref.Attribute.String() == "":
		// An output is in no VPC, but likely passes on an address that its own state records.
		vpcs = append(vpcs, v.vpcsOfOwnersIn(c.Ref.State, c.Addr)...)
	default:
		for _, subnet := range v.subnetsHeldBy(c.Ref.Origin) {
			vpcs = append(vpcs, v.vpcs().vpcOf[subnet])
		}
	}
	return inventory.Without(inventory.Sorted(vpcs), []string{""})
}

// vpcsOfOwnersIn returns the VPCs in which one state records an owner of an address.
func (v *View) vpcsOfOwnersIn(state string, addr netip.Addr) []string {
	if v.copies.ownerVPCs == nil {
		v.copies.ownerVPCs = map[netip.Addr]map[string][]string{}
	}
	byState := v.copies.ownerVPCs[addr]
	if byState == nil {
		byState = map[string][]string{}
		for _, owner := range v.ownersByIP[addr] {
			byState[owner.Record.State] = append(byState[owner.Record.State], owner.VPC)
		}
		v.copies.ownerVPCs[addr] = byState
	}
	return byState[state]
}

// subnetsHeldBy returns the subnets that the holder of an address declares.
func (v *View) subnetsHeldBy(o *inventory.Origin) []string {
	if v.copies.subnetsHeld == nil {
		v.copies.subnetsHeld = map[stateAddress][]string{}
		held := v.copies.subnetsHeld
		for i := range v.Refs {
			if ref := &v.Refs[i]; ref.Form == inventory.FormAddress && !isAttachment(ref) {
				held[addressOf(ref.Origin)] = nil
			}
		}
		for i := range v.Refs {
			if ref := &v.Refs[i]; ref.Form == inventory.FormSubnet && ref.Role == inventory.Declared {
				if subnets, wanted := held[addressOf(ref.Origin)]; wanted {
					held[addressOf(ref.Origin)] = append(subnets, ref.ID)
				}
			}
		}
	}
	return v.copies.subnetsHeld[addressOf(o)]
}

// isAssignable reports whether an ENI could have a copy's address: it lies in a subnet, and is not one that AWS reserves there.
func (v *View) isAssignable(c *AddressCopy) bool {
	ids, presence := Ask(v, inventory.SubnetSearches, c.VPC.Scope, inventory.SearchKey([]inventory.Filter{{Name: "vpc-id", Values: []string{c.VPC.ID}}}))
	known := presence.Known()
	for _, id := range ids {
		subnet, presence := Ask(v, inventory.Subnets, c.VPC.Scope, id)
		if known = known && presence.Known(); subnet == nil {
			continue
		}
		for _, cidr := range []netip.Prefix{subnet.CIDR, subnet.IPv6CIDR} {
			if cidr.Contains(c.Addr) {
				return !isReserved(cidr, c.Addr)
			}
		}
	}
	live, _ := Ask(v, inventory.VPCs, c.VPC.Scope, c.VPC.ID)
	if known && live != nil && !slices.ContainsFunc(live.CIDRs, func(cidr netip.Prefix) bool { return isReserved(cidr, c.Addr) }) {
		v.CannotSee(c.check, inventory.Unverified{Resource: c.Ref.ID, Scope: c.Scope, State: c.Ref.State, Address: c.Ref.Address,
			Message: fmt.Sprintf("The address %s in %s lies in no subnet of %s. It may be a floating address that a route leads to.", c.Addr, c.Name, c.VPC.ID)})
	}
	return false
}

// isReserved reports whether an address is one of the first four of a range, or its last.
func isReserved(cidr netip.Prefix, addr netip.Addr) bool {
	return cidr.Contains(addr) && (!cidr.Contains(addr.Next()) || !cidr.Contains(addr.Prev().Prev().Prev().Prev()))
}
