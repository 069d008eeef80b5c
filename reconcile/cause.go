package reconcile

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// cause is the AWS resource at the root of an incident.
type cause struct {
	id    string
	scope inventory.Scope
}

// subnetCause returns the endpoint that was recorded in a subnet and has left
// it, as it must before the subnet can go, or else the subnet.
func (a *audit) subnetCause(id string) cause {
	for _, endpoint := range a.endpointsOfSubnet[id] {
		if live, presence := a.endpoint(endpoint); presence == inventory.Absent || live != nil && !slices.Contains(live.Subnets, id) {
			return endpoint
		}
	}
	return cause{id, a.Homes[id].Scope}
}

// attachmentCause returns an attachment as a cause, or the zero cause if no state records it.
func (a *audit) attachmentCause(id string) cause {
	if scope, ok := a.transitOwners[id]; ok {
		return cause{id, scope}
	}
	return cause{}
}

// eniCause returns the endpoint or instance that an ENI is part of, or the zero cause.
func (a *audit) eniCause(id string) cause {
	if endpoint, ok := a.endpointOfENI[id]; ok {
		return endpoint.cause
	}
	if instance := a.instanceOfENI[id]; instance != nil && instance.Scope.Complete() {
		return cause{instance.ID, instance.Scope}
	}
	return cause{}
}

// addressCause returns the instance or ENI that is recorded with an address in the group's VPC, or the zero cause.
func (a *audit) addressCause(g *group, addr netip.Addr) cause {
	for _, t := range a.tenants[addr] {
		if t.scope == g.scope && a.vpcOf(t.subnet) == g.live.VPC {
			return cmp.Or(a.eniCause(t.id), t.cause)
		}
	}
	return cause{}
}

func (a *audit) vpcOf(subnet string) string {
	if record := a.subnets[subnet]; record != nil && record.VPC != "" {
		return record.VPC
	}
	if live, _ := locate(a, inventory.Subnets, subnet); live != nil {
		return live.VPC
	}
	return ""
}
