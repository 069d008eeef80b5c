package topology

import (
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Verdict says what an address or an instance ID leads to.
type Verdict int

// The verdicts of a trace.
const (
	// NotTraced means that it was not looked up, or could not be.
	NotTraced Verdict = iota
	// Sound means that it leads to what it should.
	Sound
	// Dead means that no ENI has the address, or that the instance is gone.
	Dead
	// Reassigned means that the address has passed to another owner.
	Reassigned
	// Unverified means that nothing says which VPC the address is in.
	Unverified
)

// Trace is what stands behind an address today.
type Trace struct {
	Addr    netip.Addr
	Verdict Verdict
	// ENI has the address now, and belongs to Now. Both are nil for a dead address.
	ENI *inventory.LiveENI
	Now *Owner
	// Was is the owner that records or memory give the address. It is nil if it was never seen on an ENI.
	Was *Owner
	// VPC is the one in which it was looked for. Outside is set if that is not one of the holder's own.
	VPC     string
	Outside bool
}

// Misdirected reports whether the address leads to nothing, or to the wrong thing.
func (t Trace) Misdirected() bool { return t.Verdict == Dead || t.Verdict == Reassigned }

// Endpoint returns the one whose address it is or, if it is dead or reassigned, was.
func (t Trace) Endpoint() Endpoint { return t.meantFor().Endpoint() }

// meantFor returns the owner that the address should lead to, or nil.
func (t Trace) meantFor() *Owner {
	if t.Misdirected() {
		return t.Was
	}
	return t.Now
}

// Copy is a place that holds an address which something else owns.
type Copy struct {
	// Key identifies the holder in memory, as a group's ARN does. Name is for messages.
	Key, Name string
	// VPCs lists the holder's own VPCs, each with the scope to ask.
	VPCs []Resource
	// Scope is the holder's. It completes an entry under networks that lacks an account or a region.
	Scope inventory.Scope
	// Origins lists the resources that declare the address.
	Origins []*inventory.Origin
	// Fronts lists endpoints that the holder is known to lead to.
	Fronts []Endpoint
	// Working and Failing say what health checks show of the address, if it has any.
	Working, Failing bool
}

// TraceAddress finds the ENI behind a copied address, and compares its owner with what had the address before.
func (v *View) TraceAddress(c Copy, addr netip.Addr) Trace {
	for _, vpc := range c.VPCs {
		held, presence := v.Holder(vpc.Scope, vpc.ID, addr)
		if presence != inventory.Absent || v.VPCContains(vpc.Scope, vpc.ID, addr) {
			return v.compare(c, Trace{Addr: addr, VPC: vpc.ID}, held, presence)
		}
	}

	vpc, mapped := v.mappedVPC(c, addr)
	if !mapped {
		vpc = v.inferVPC(c, addr)
	}
	if vpc.ID == "" {
		return Trace{Addr: addr, Verdict: Unverified, Outside: true}
	}
	held, presence := v.Holder(vpc.Scope, vpc.ID, addr)
	t := v.compare(c, Trace{Addr: addr, VPC: vpc.ID, Outside: true}, held, presence)
	switch {
	case t.Verdict != Dead:
	case mapped && t.Was == nil && !v.VPCContains(held.Scope, vpc.ID, addr):
		v.Gap(inventory.Gap{Reason: inventory.GapUnplaced, Account: held.Scope.Account, Region: held.Scope.Region, Message: "The config maps addresses in " + c.Name +
			" to " + vpc.ID + ", but this account and region have no such VPC with those addresses. Correct that entry under networks."})
		return Trace{Addr: addr, Outside: true}
	case !mapped && c.Working && t.Endpoint().ID == "" && (t.Was == nil || !v.dependsOn(c, t.Was, addr)):
		// Something answers at the address, so it is in another network with the same range.
		return Trace{Addr: addr, Verdict: Unverified, Outside: true}
	}
	return t
}

// compare completes a trace from the address's holder.
func (v *View) compare(c Copy, t Trace, held Holder, presence inventory.Presence) Trace {
	if !presence.Known() {
		return t
	}
	recorded := v.recordedOwners(held, t.VPC, t.Addr)
	remembered := v.rememberedOwner(c.Key, t.VPC, t.Addr, recorded)
	if held.ENI == nil {
		if t.Verdict, t.Was = Dead, remembered; remembered == nil && len(recorded) > 0 {
			t.Was = recorded[0]
		}
		return t
	}

	t.ENI, t.Now = held.ENI, v.liveOwner(held, t.Addr, recorded)
	if displaced := v.displacedOwner(c, t, remembered, recorded); displaced != nil {
		t.Verdict, t.Was = Reassigned, displaced
		return t
	}
	t.Verdict = Sound
	if i := slices.IndexFunc(recorded, func(o *Owner) bool { return o.is(t.Now) }); i >= 0 {
		if t.Was = recorded[i]; *t.Was == *t.Now {
			// This is so for most addresses, which then need no second Owner.
			t.Now = t.Was
		}
	}
	return t
}

// displacedOwner returns the owner that the copy was meant for, if the address has passed to another.
func (v *View) displacedOwner(c Copy, t Trace, remembered *Owner, recorded []*Owner) *Owner {
	var displaced *Owner
	if remembered != nil {
		// What this very copy was seen to lead to outranks what states say of the address.
		if !v.succeeds(remembered, t.Now) {
			displaced = remembered
		}
	} else if i := slices.IndexFunc(recorded, func(o *Owner) bool {
		// An address that an endpoint gave up cleanly is often handed to the next one.
		handedOn := o.Weak && t.Now.Record != nil && t.Now.Kind == inventory.OwnerEndpoint
		return !handedOn && !v.succeeds(o, t.Now)
	}); i >= 0 {
		displaced = recorded[i]
	}
	if displaced == nil || slices.ContainsFunc(recorded, func(o *Owner) bool { return o.is(t.Now) && v.dependsOn(c, o, t.Addr) }) {
		return nil
	}
	return displaced
}

// dependsOn reports whether a copy takes its address from an owner's record, directly or through that state's outputs.
func (v *View) dependsOn(c Copy, owner *Owner, addr netip.Addr) bool {
	if owner.Record == nil {
		return false
	}
	return slices.ContainsFunc(c.Origins, func(o *inventory.Origin) bool {
		// A state lists no dependencies for its outputs.
		ownOutput := o.State == owner.Record.State && o.ResourceType() == "output"
		return ownOutput || o.DependsOn(owner.Record) || o.State != owner.Record.State && o.MayCopyAddress() &&
			slices.ContainsFunc(v.RefsTo(addr.String()), func(r *inventory.Ref) bool {
				return r.State == owner.Record.State && r.ResourceType() == "output"
			})
	})
}

// mappedVPC returns the VPC that the config key "networks" gives an address. The narrowest range wins.
func (v *View) mappedVPC(c Copy, addr netip.Addr) (Resource, bool) {
	var mapped *inventory.Network
	for i, n := range v.facts.Networks {
		if n.CIDR.Contains(addr) && (mapped == nil || n.CIDR.Bits() > mapped.CIDR.Bits()) {
			mapped = &v.facts.Networks[i]
		}
	}
	if mapped == nil {
		return Resource{}, false
	}
	return Resource{mapped.VPC, inventory.Scope{Account: mapped.Account, Region: mapped.Region}.Or(c.Scope)}, true
}

// inferVPC returns the VPC of an address outside its holder's own: the one that memory gives, that of its one
// known owner, that of a fronted endpoint which has it now or, if it fails its checks, the one recorded VPC that contains it.
func (v *View) inferVPC(c Copy, addr netip.Addr) Resource {
	if seen := v.remembered[resourceIP{c.Key, addr}]; seen != nil && seen.VPC != "" && ownerScope(seen).Complete() {
		return Resource{seen.VPC, ownerScope(seen)}
	}
	owners := v.ownersByIP[addr]
	// Endpoints are what is shared between VPCs, so another owner in a twin VPC does not make the address ambiguous.
	if endpoints := slices.DeleteFunc(slices.Clone(owners), func(o *Owner) bool { return o.Kind != inventory.OwnerEndpoint }); len(endpoints) > 0 {
		owners = endpoints
	}
	if len(owners) > 0 && owners[0].VPC != "" && owners[0].VPC == owners[len(owners)-1].VPC {
		return Resource{owners[0].VPC, owners[0].Scope}
	}
	for _, fronted := range c.Fronts {
		if v.endpointAddresses(fronted.VPC).holder(addr).Endpoint.ID == fronted.ID {
			return Resource{fronted.VPC, fronted.Scope}
		}
	}
	if c.Failing {
		if vpcs := v.VPCsContaining(addr); len(vpcs) == 1 {
			return vpcs[0]
		}
	}
	return Resource{}
}
