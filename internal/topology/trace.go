package topology

import (
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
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

// witness asks AWS for the resolver.
type witness struct{ *Owners }

// Within looks for the address itself first, since it is mostly there, and the VPC's ranges need then not be read.
func (w witness) Within(vpc Resource, addr netip.Addr) (within, known bool) {
	_, presence := w.Holder(vpc.Scope, vpc.ID, addr)
	return presence != inventory.Absent || w.VPCContains(vpc.Scope, vpc.ID, addr), true
}

func (w witness) EndpointHas(e Endpoint, addr netip.Addr) bool {
	return w.privateLink.endpointAddresses(e.VPC).holder(addr).Endpoint.ID == e.ID
}

// TraceAddress finds the ENI behind a placed copy of an address, and compares its owner with what had the address before.
func (v *Owners) TraceAddress(c Copy, addr netip.Addr, place Placement) Trace {
	vpc, mapped := place.VPC, place.Basis == Mapped
	if place.Basis == OnPremises {
		return Trace{Addr: addr, Outside: true}
	}
	if vpc.ID == "" {
		return Trace{Addr: addr, Verdict: Unverified, Outside: true}
	}
	held, presence := v.Holder(vpc.Scope, vpc.ID, addr)
	t := v.compare(c, Trace{Addr: addr, VPC: vpc.ID, Outside: place.Basis != OwnVPC}, held, presence)
	switch {
	case t.Verdict != Dead || place.Basis == OwnVPC:
	case mapped && t.Was == nil && !v.VPCContains(held.Scope, vpc.ID, addr):
		v.aws.Gap(evidence.WronglyMapped(c.Name, vpc.ID, held.Scope))
		return Trace{Addr: addr, Outside: true}
	case !mapped && c.Working && t.Endpoint().ID == "" && (t.Was == nil || !v.dependsOn(c, t.Was, addr)):
		// Something answers at the address, so it is in another network with the same range.
		return Trace{Addr: addr, Verdict: Unverified, Outside: true}
	}
	return t
}

// compare completes a trace from the address's holder.
func (v *Owners) compare(c Copy, t Trace, held Holder, presence inventory.Presence) Trace {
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
func (v *Owners) displacedOwner(c Copy, t Trace, remembered *Owner, recorded []*Owner) *Owner {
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
func (v *Owners) dependsOn(c Copy, owner *Owner, addr netip.Addr) bool {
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
