package topology

import (
	"cmp"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// Causes finds the AWS resource at the root of a fault. Findings with the same cause are told as one incident.
type Causes struct {
	part
	privateLink *PrivateLink
}

// OfSubnet returns the endpoint that was recorded in a subnet and has left
// it, as it must before the subnet can go, or else the subnet.
func (v *Causes) OfSubnet(id string) Resource {
	for _, endpoint := range v.endpointsOfSubnet[id] {
		if live, presence := v.privateLink.Endpoint(endpoint.Resource); presence == inventory.Absent || live != nil && !slices.Contains(live.Subnets, id) {
			return endpoint.Resource
		}
	}
	return Resource{id, v.Home(id).Scope}
}

// OfAttachment returns an attachment as a cause, or the zero Resource if no state records it.
func (v *Causes) OfAttachment(id string) Resource {
	if scope, ok := v.transitOwners[id]; ok {
		return Resource{id, scope}
	}
	return Resource{}
}

// OfENI returns the endpoint, instance or AWS service that an ENI is part of, or the zero Resource.
func (v *Causes) OfENI(id string) Resource {
	if endpoint, ok := v.endpointOfENI[id]; ok {
		return endpoint.Resource
	}
	if instance := v.instanceOfENI[id]; instance != nil && instance.Scope.Complete() {
		return Resource{instance.ID, instance.Scope}
	}
	if owner := v.ServiceOfENI(id); owner != nil {
		return v.serviceCause(owner)
	}
	return Resource{}
}

// serviceCause names an owner as the rules about the owner itself do, so that all its ENIs join their incident.
func (v *Causes) serviceCause(o *Owner) Resource {
	if b := v.recordedBalancer(o); b != nil {
		return Resource{b.ARN, b.Scope}
	}
	return Resource{o.ID, o.Scope}
}

// recordedBalancer returns the record of an owner that is a load balancer, or nil.
func (v *Causes) recordedBalancer(o *Owner) *inventory.LoadBalancer {
	if o.Kind != inventory.OwnerBalancer || o.ID == "" {
		return nil
	}
	return v.balancerByOwnerID[o.ID]
}

// OfOwner returns the cause for an address that its owner has lost. It is the zero Resource for an
// owner that no state ever recorded, whose addresses are better told together with their holder.
func (v *Causes) OfOwner(was *Owner) Resource {
	switch {
	case was == nil:
	case was.Endpoint().ID != "":
		return was.Endpoint().Resource
	case was.Record == nil && was.State == "" && len(v.RefsTo(was.ENI)) == 0 && v.recordedBalancer(was) == nil:
	case was.isNamedService():
		return v.serviceCause(was)
	case was.Kind == inventory.OwnerInstance && v.enis[was.ENI] == nil && was.Type != "aws_network_interface":
		return Resource{was.ID, was.Scope}
	case was.ENI != "":
		return cmp.Or(v.OfENI(was.ENI), Resource{was.ENI, was.Scope})
	}
	return Resource{}
}

// Cause returns the endpoint that the group fronts, so that a whole path is one incident, or else the group.
func (g *TargetGroup) Cause() Resource {
	if len(g.Fronts) > 0 {
		return g.EndpointCause(g.Fronts[0])
	}
	return Resource{g.ARN, g.Scope}
}

// EndpointCause returns an endpoint of the group or, if that has replaced one which is still targeted, the old one.
func (g *TargetGroup) EndpointCause(e Endpoint) Resource {
	return cmp.Or(g.predecessors[e.ID], e).Resource
}

// OfTarget returns what a target leads or led to, if that is known, or else the cause of its group.
func (v *Causes) OfTarget(g *TargetGroup, t *Target) Resource {
	switch instance := v.instances[t.ID]; {
	case t.Endpoint().ID != "":
		return g.EndpointCause(t.Endpoint())
	case instance != nil && t.Verdict == Dead:
		return Resource{instance.ID, g.Scope}
	case t.Misdirected():
		return cmp.Or(v.OfOwner(t.Was), g.Cause())
	}
	return g.Cause()
}

// DeletedVPC returns the VPC that a resource is recorded in, if that VPC is gone.
// A participant stops seeing a VPC that is no longer shared, so its owner must agree.
func (v *Causes) DeletedVPC(r Resource) (Resource, bool) {
	x := v.vpcs
	vpc := Resource{x.vpcOf[r.ID], x.owners[x.vpcOf[r.ID]]}
	if !vpc.Scope.Complete() || !r.Scope.Complete() {
		return Resource{}, false
	}
	return vpc, !slices.ContainsFunc([]inventory.Scope{r.Scope, vpc.Scope}, func(scope inventory.Scope) bool {
		_, presence := evidence.Ask(v.aws, inventory.VPCs, scope, vpc.ID)
		return presence != inventory.Absent
	})
}

// OrItsService returns the endpoint service behind a cause that is one of its
// endpoints, if that service has drifted. It returns any other cause as it is.
func (v *Causes) OrItsService(cause Resource) Resource {
	if record := v.ServiceOfEndpoint(cause.ID); record != nil && record.Auditable() {
		v.aws.Optionally(func() {
			if _, drifted := v.privateLink.ServiceDrift(record); drifted {
				cause = Resource{record.ID, record.Scope}
			}
		})
	}
	return cause
}
