package topology

import (
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Holder is the ENI that has an address now.
type Holder struct {
	// ENI is nil unless the address is known to be held.
	ENI *inventory.LiveENI
	// Endpoint is the endpoint that the ENI belongs to, if any.
	Endpoint Endpoint
	// Scope is the one that was asked last.
	Scope inventory.Scope
}

// Holder finds the ENI that has an address in a VPC. A participant in a shared
// VPC sees only its own ENIs, so only the VPC's owner can say that there is none.
func (v *View) Holder(scope inventory.Scope, vpc string, addr netip.Addr) (Holder, inventory.Presence) {
	endpoints := v.endpointAddresses(vpc)
	if held := endpoints.holder(addr); held.ENI != nil {
		return held, inventory.Present
	}
	if endpoints.pending {
		// An answer that the endpoints then made needless would not be read again to confirm a finding.
		v.MarkIncomplete()
		return Holder{Scope: scope}, inventory.Unasked
	}

	eni, presence := AskWithin(v, inventory.Holders, scope, vpc, addr.String())
	if presence == inventory.Absent {
		live, known := Ask(v, inventory.VPCs, scope, vpc)
		switch {
		case !known.Known():
			return Holder{Scope: scope}, known
		case !v.VPCContains(scope, vpc, addr):
			return Holder{Scope: scope}, inventory.Absent
		case scope.As(live.Owner) != scope:
			scope = scope.As(live.Owner)
			eni, presence = AskWithin(v, inventory.Holders, scope, vpc, addr.String())
		}
	}
	if presence == inventory.Absent && !endpoints.complete {
		// An ENI that AWS hides could have it.
		v.MarkIncomplete()
		presence = inventory.Unknown
	}
	held := Holder{ENI: eni, Scope: scope}
	if eni != nil && eni.Endpoint != "" {
		held.Endpoint = Endpoint{Resource{eni.Endpoint, scope}, vpc}
	}
	return held, presence
}

// VPCContains reports whether an address lies within a VPC that the scope can see.
func (v *View) VPCContains(scope inventory.Scope, vpc string, addr netip.Addr) bool {
	live, _ := Ask(v, inventory.VPCs, scope, vpc)
	return live != nil && slices.ContainsFunc(live.CIDRs, func(cidr netip.Prefix) bool { return cidr.Contains(addr) })
}

// AddressOutlives reports whether another ENI has the primary address that is recorded for one which is gone.
func (v *View) AddressOutlives(eni string) bool {
	var scope inventory.Scope
	var subnet string
	var addr netip.Addr
	if record := v.enis[eni]; record != nil {
		scope, subnet, addr = record.Scope, record.Subnet, record.Primary
	} else if record := v.instanceOfENI[eni]; record != nil {
		scope, subnet, addr = record.Scope, record.Subnet, record.Address
	}
	if !addr.IsValid() || subnet == "" {
		return false
	}
	vpc := v.vpcOfSubnet(subnet)
	if vpc == "" {
		return false
	}
	held, _ := v.Holder(scope, vpc, addr)
	return held.ENI != nil
}
