package topology

import (
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// Owners finds what has an address now, and compares that with what had it before.
type Owners struct {
	part
	privateLink *PrivateLink
}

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
func (v *Owners) Holder(scope inventory.Scope, vpc string, addr netip.Addr) (Holder, inventory.Presence) {
	endpoints := v.privateLink.endpointAddresses(vpc)
	if held := endpoints.holder(addr); held.ENI != nil {
		return held, inventory.Present
	}
	if endpoints.pending {
		// An answer that the endpoints then made needless would not be read again to confirm a finding.
		v.aws.MarkIncomplete()
		return Holder{Scope: scope}, inventory.Unasked
	}

	eni, presence := evidence.AskWithin(v.aws, inventory.Holders, scope, vpc, addr.String())
	if presence == inventory.Absent {
		live, known := evidence.Ask(v.aws, inventory.VPCs, scope, vpc)
		switch {
		case !known.Known():
			return Holder{Scope: scope}, known
		case !v.VPCContains(scope, vpc, addr):
			return Holder{Scope: scope}, inventory.Absent
		case scope.As(live.Owner) != scope:
			scope = scope.As(live.Owner)
			eni, presence = evidence.AskWithin(v.aws, inventory.Holders, scope, vpc, addr.String())
		}
	}
	if presence == inventory.Absent && !endpoints.complete {
		// An ENI that AWS hides could have it.
		v.aws.MarkIncomplete()
		presence = inventory.Unknown
	}
	held := Holder{ENI: eni, Scope: scope}
	if eni != nil && eni.Endpoint != "" {
		held.Endpoint = Endpoint{Resource{eni.Endpoint, scope}, vpc}
	}
	return held, presence
}

// VPCContains reports whether an address lies within a VPC that the scope can see.
func (v *Owners) VPCContains(scope inventory.Scope, vpc string, addr netip.Addr) bool {
	live, _ := evidence.Ask(v.aws, inventory.VPCs, scope, vpc)
	return live != nil && slices.ContainsFunc(live.CIDRs, func(cidr netip.Prefix) bool { return cidr.Contains(addr) })
}

// AddressOutlives reports whether another ENI has the primary address that is recorded for one which is gone.
func (v *Owners) AddressOutlives(eni string) bool {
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

// LiveENI looks for a recorded or referenced ENI.
func (v *Owners) LiveENI(id string) (*inventory.LiveENI, inventory.Presence) {
	eni, presence := locate(v.part, inventory.ENIs, id)
	if presence != inventory.Absent {
		return eni, presence
	}
	for _, owner := range v.mayHide(id) {
		switch endpoint, known := v.privateLink.Endpoint(owner); {
		case !known.Known():
			return nil, known
		case endpoint != nil && slices.Contains(endpoint.ENIs, id):
			return v.privateLink.ENI(owner, id)
		}
	}
	return nil, presence
}

// mayHide returns the endpoints that an ENI which AWS does not show could still
// belong to. An endpoint's record does not list the ENIs that associations add.
func (v *Owners) mayHide(eni string) []Resource {
	if owner, owned := v.endpointOfENI[eni]; owned {
		return []Resource{owner.Resource}
	}
	if v.enis[eni] != nil || v.instanceOfENI[eni] != nil {
		return nil
	}
	var endpoints []Resource
	for _, association := range v.SubnetAssociations {
		if slices.Contains(v.Home(eni).Candidates, association.Scope) {
			endpoints = append(endpoints, Resource{association.Endpoint, association.Scope})
		}
	}
	return endpoints
}
