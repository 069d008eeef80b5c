package topology

import (
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// UnregisteredENI is an ENI of an endpoint that a group fronts, which the group lacks.
type UnregisteredENI struct {
	Endpoint *inventory.LiveEndpoint
	// Targets are the registrations that it needs: one for each port that the endpoint's other addresses have.
	Targets []*Target
}

// UnregisteredENIs returns the ENIs that a group lacks, in the zones that its load balancers serve.
func (v *Groups) UnregisteredENIs(g *TargetGroup) []UnregisteredENI {
	if g.Locked {
		return nil
	}
	var lacking []UnregisteredENI
	for _, endpoint := range g.Fronts {
		live, _ := v.privateLink.Endpoint(endpoint.Resource)
		if v.Locked(endpoint.ID) {
			v.aws.MarkIncomplete()
			continue
		}
		if live == nil {
			continue
		}
		for _, id := range live.ENIs {
			eni, _ := v.privateLink.ENI(endpoint.Resource, id)
			if eni != nil && g.addressOf(eni).IsValid() &&
				!slices.ContainsFunc(g.Targets, func(t *Target) bool { return t.Registered() && eni.Holds(t.Addr) }) && v.serves(g, endpoint.Scope, eni) {
				lacking = append(lacking, UnregisteredENI{live, g.targetsFor(endpoint, eni)})
			}
		}
	}
	return lacking
}

// addressOf returns the ENI's address in the group's family, if it has one.
func (g *TargetGroup) addressOf(eni *inventory.LiveENI) netip.Addr {
	switch {
	case !g.Live.IPv6:
		return eni.Primary
	case len(eni.IPv6) > 0:
		return eni.IPv6[0]
	}
	return netip.Addr{}
}

func (g *TargetGroup) targetsFor(endpoint Endpoint, eni *inventory.LiveENI) []*Target {
	var ports []int
	for _, t := range g.Targets {
		if t.Endpoint().ID == endpoint.ID || t.Endpoint().ID == g.EndpointCause(endpoint).ID {
			ports = append(ports, t.Port)
		}
	}
	var targets []*Target
	owner := &Owner{Owner: inventory.Owner{Kind: inventory.OwnerEndpoint, ID: endpoint.ID}, Interface: LiveInterface(eni), Scope: endpoint.Scope, VPC: endpoint.VPC}
	for _, port := range inventory.Sorted(ports) {
		addr := g.addressOf(eni)
		targets = append(targets, &Target{ID: addr.String(), Port: port,
			Trace: Trace{Addr: addr, Verdict: Sound, ENI: eni, Now: owner, VPC: eni.VPC, Outside: eni.VPC != g.Live.VPC}})
	}
	return targets
}

// serves reports whether it is known that a load balancer of the group serves the ENI's zone.
func (v *Groups) serves(g *TargetGroup, owner inventory.Scope, eni *inventory.LiveENI) bool {
	if len(g.Live.Balancers) == 0 || owner.Region != g.Scope.Region {
		return true
	}
	served := false
	for _, arn := range g.Live.Balancers {
		balancer, _ := evidence.Ask(v.aws, inventory.Balancers, g.Scope, arn)
		if balancer == nil {
			continue
		}
		for _, zone := range balancer.Zones {
			if owner == g.Scope {
				served = served || zone.Name == eni.Zone
				continue
			}
			// Zone names differ between accounts; zone IDs do not.
			ours, _ := evidence.Ask(v.aws, inventory.Subnets, g.Scope, zone.Subnet)
			theirs, _ := evidence.Ask(v.aws, inventory.Subnets, owner, eni.Subnet)
			served = served || ours != nil && theirs != nil && ours.ZoneID == theirs.ZoneID
		}
	}
	return served
}
