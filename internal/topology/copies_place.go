package topology

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// placeCopy finds the VPC in which to judge an address. The copy then takes that VPC's scope, so that exactly one shard judges it.
func (v *Copies) placeCopy(c *AddressCopy) {
	// A public address is in a VPC only if a record says so.
	var witness Witness = NoWitness{}
	for _, id := range v.likelyVPCs(c) {
		c.VPCs = append(c.VPCs, Resource{id, cmp.Or(v.vpcs.owners[id], c.Scope)})
	}
	if isPrivate(c.Addr) {
		asks := c.check != "" && v.Facts.Checks.Mode(c.check) != inventory.Off
		witness = rangeWitness{Owners: v.owners, asks: asks}
		settled := slices.ContainsFunc(c.VPCs, func(vpc Resource) bool { return v.recordedIn(vpc.ID, c.Addr) })
		if asks && !settled && c.Record != nil && !v.publicZones[c.Record.HostedZone] {
			live, known := v.dns.liveZoneVPCs(c.Record, func() inventory.Scope { return v.dns.likelyScopeOf(c.Addr) })
			c.VPCs, c.VPCsUnknown = live, !known
		}
	}
	if c.Placement = v.Place(c.Copy, c.Addr, witness); c.VPC.Scope.Complete() {
		c.Scope = c.VPC.Scope
		return
	}
	onPremises := c.Basis == OnPremises
	c.Placement = Placement{}
	// Any resource can hold a stray address, so one of no known kind is listed only if it may be an owner's.
	worthListing := c.check != "" && isPrivate(c.Addr) || len(v.ownersByIP[c.Addr]) > 0
	if worthListing && !onPremises && v.aws.Complete() && v.InScope(c.Scope) && v.Facts.Checks.Mode(c.check) != inventory.Off {
		v.aws.List(evidence.UnplacedAddress(c.Ref, c.Name, c.Scope))
	}
}

// rangeWitness goes by a VPC's ranges alone, since a copy's address is seldom in a VPC that no state records it in.
type rangeWitness struct {
	NoWitness
	*Owners
	// asks is false for a holder that is of no check that runs. AWS is asked nothing for it.
	asks bool
}

func (w rangeWitness) Within(vpc Resource, addr netip.Addr) (within, known bool) {
	recorded := w.VPCRecord(vpc.ID) != nil
	if !w.asks || !vpc.Scope.Complete() {
		return false, recorded
	}
	live, _ := evidence.Ask(w.aws, inventory.VPCs, vpc.Scope, vpc.ID)
	return w.VPCContains(vpc.Scope, vpc.ID, addr), recorded || live != nil
}

var sharedRange = netip.MustParsePrefix("100.64.0.0/10")

// isPrivate reports whether an address lies in a range that only private networks use.
func isPrivate(addr netip.Addr) bool { return addr.IsPrivate() || sharedRange.Contains(addr) }

// likelyVPCs is recordedVPCsOf, narrowed to those that contain the address if a zone has many and some do.
func (v *Copies) likelyVPCs(c *AddressCopy) []string {
	const many = 16
	all := v.recordedVPCsOf(c)
	if len(all) < many || c.Record == nil {
		return all
	}
	var containing []string
	for _, vpc := range v.VPCsContaining(c.Addr) {
		if v.dns.answersIn(c.Record, vpc.ID) {
			containing = append(containing, vpc.ID)
		}
	}
	if len(containing) == 0 {
		return all
	}
	return containing
}

// recordedVPCsOf returns the IDs of the VPCs that states put a holder in.
func (v *Copies) recordedVPCsOf(c *AddressCopy) []string {
	var vpcs []string
	switch {
	case c.Record != nil:
		return v.zoneVPCs[c.Record.HostedZone]
	case c.Resolver != nil:
		vpcs = append(vpcs, c.Resolver.VPC)
	case len(c.Rules) > 0:
		vpcs = append(vpcs, c.Rules[0].VPC)
	default:
		for _, subnet := range v.subnetsHeld()[addressOf(c.Ref.Origin)] {
			vpcs = append(vpcs, v.vpcs.vpcOf[subnet])
		}
	}
	return inventory.Without(inventory.Sorted(vpcs), []string{""})
}

// subnetsOfHolders returns the subnets that each holder of an address declares.
func subnetsOfHolders(refs []inventory.Ref) map[stateAddress][]string {
	held := map[stateAddress][]string{}
	for i := range refs {
		if ref := &refs[i]; ref.Form == inventory.FormAddress && !isAttachment(ref) {
			held[addressOf(ref.Origin)] = nil
		}
	}
	for i := range refs {
		if ref := &refs[i]; ref.Form == inventory.FormSubnet && ref.Role == inventory.Declared {
			if subnets, wanted := held[addressOf(ref.Origin)]; wanted {
				held[addressOf(ref.Origin)] = append(subnets, ref.ID)
			}
		}
	}
	return held
}

// isAssignable reports whether an ENI could have a copy's address: it lies in a subnet, and is not one that AWS reserves there.
func (v *Copies) isAssignable(c *AddressCopy) bool {
	ids, presence := evidence.Ask(v.aws, inventory.SubnetSearches, c.VPC.Scope, inventory.SearchKey([]inventory.Filter{{Name: "vpc-id", Values: []string{c.VPC.ID}}}))
	known := presence.Known()
	for _, id := range ids {
		subnet, presence := evidence.Ask(v.aws, inventory.Subnets, c.VPC.Scope, id)
		if known = known && presence.Known(); subnet == nil {
			continue
		}
		for _, cidr := range []netip.Prefix{subnet.CIDR, subnet.IPv6CIDR} {
			if cidr.Contains(c.Addr) {
				return !isReserved(cidr, c.Addr)
			}
		}
	}
	live, _ := evidence.Ask(v.aws, inventory.VPCs, c.VPC.Scope, c.VPC.ID)
	if known && live != nil && !slices.ContainsFunc(live.CIDRs, func(cidr netip.Prefix) bool { return isReserved(cidr, c.Addr) }) {
		v.aws.CannotSee(c.check, evidence.AddressInNoSubnet(c.Ref, c.Name, c.VPC.ID, c.Scope))
	}
	return false
}

// isReserved reports whether an address is one of the first four of a range, or its last.
func isReserved(cidr netip.Prefix, addr netip.Addr) bool {
	return cidr.Contains(addr) && (!cidr.Contains(addr.Next()) || !cidr.Contains(addr.Prev().Prev().Prev().Prev()))
}
