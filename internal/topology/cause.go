package topology

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// The cause of an incident is the AWS resource at its root. Findings with the same cause are told as one incident.

// SubnetCause returns the endpoint that was recorded in a subnet and has left
// it, as it must before the subnet can go, or else the subnet.
func (v *View) SubnetCause(id string) Resource {
	for _, endpoint := range v.endpointsOfSubnet[id] {
		if live, presence := v.LiveEndpoint(endpoint); presence == inventory.Absent || live != nil && !slices.Contains(live.Subnets, id) {
			return endpoint
		}
	}
	return Resource{id, v.Home(id).Scope}
}

// AttachmentCause returns an attachment as a cause, or the zero Resource if no state records it.
func (v *View) AttachmentCause(id string) Resource {
	if scope, ok := v.transitOwners[id]; ok {
		return Resource{id, scope}
	}
	return Resource{}
}

// ENICause returns the endpoint or instance that an ENI is part of, or the zero Resource.
func (v *View) ENICause(id string) Resource {
	if endpoint, ok := v.endpointOfENI[id]; ok {
		return endpoint.Resource
	}
	if instance := v.instanceOfENI[id]; instance != nil && instance.Scope.Complete() {
		return Resource{instance.ID, instance.Scope}
	}
	return Resource{}
}

// addressCause returns the instance or ENI that is recorded with an address in the group's VPC, or the zero Resource.
func (v *View) addressCause(g *TargetGroup, addr netip.Addr) Resource {
	for _, t := range v.resourcesByIP[addr] {
		if t.Scope == g.Scope && v.vpcOf(t.subnet) == g.Live.VPC {
			return cmp.Or(v.ENICause(t.ID), t.Resource)
		}
	}
	return Resource{}
}

func (v *View) vpcOf(subnet string) string {
	if record := v.subnets[subnet]; record != nil && record.VPC != "" {
		return record.VPC
	}
	if live, _ := Locate(v, inventory.Subnets, subnet); live != nil {
		return live.VPC
	}
	return ""
}

// Cause returns the endpoint that the group fronts, so that a whole path is one incident, or else the group.
func (g *TargetGroup) Cause() Resource {
	if len(g.Fronts) > 0 {
		return g.Fronts[0].Resource
	}
	return Resource{g.ARN, g.Scope}
}

// TargetCause returns what a target leads or led to, if that is known, or else the cause of its group.
func (v *View) TargetCause(g *TargetGroup, t *Target) Resource {
	switch instance := v.instances[t.ID]; {
	case t.Endpoint.ID != "":
		return t.Endpoint.Resource
	case instance != nil && t.Verdict == Dead:
		return Resource{instance.ID, g.Scope}
	case t.Verdict == Dead && t.Addr.IsValid() && !t.Outside:
		return cmp.Or(v.addressCause(g, t.Addr), g.Cause())
	}
	return g.Cause()
}
