package reconcile

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

var endpointENIUnregistered = rule{
	Rule: Rule{
		ID:       "endpoint-eni-unregistered",
		Severity: Warning,
		Fires:    "A group fronts an endpoint and lacks one of its ENIs.",
		Quiet:    "Zones that the group's load balancers do not serve. A group with no load balancer counts as serving all.",
		Fix:      "Register the ENI's address, and declare it.",
	},
	check: checkEndpointENIUnregistered,
}

func checkEndpointENIUnregistered(a *audit) {
	a.eachGroup(func(g *group) {
		if g.busy {
			return
		}
		for _, endpoint := range g.fronts {
			live, _ := a.endpoint(endpoint.cause)
			if live == nil || a.busy[endpoint.id] {
				a.trail.blind = a.trail.blind || a.busy[endpoint.id]
				continue
			}
			for _, id := range live.ENIs {
				eni, _ := a.endpointENI(endpoint.cause, id)
				if eni == nil {
					continue
				}
				addr := g.addressOf(eni)
				if !addr.IsValid() || slices.ContainsFunc(g.targets, func(t *target) bool { return t.registered() && eni.Holds(t.addr) }) ||
					!a.serves(g, endpoint.scope, eni) {
					continue
				}
				v := g.about()
				v.resource, v.identity, v.related, v.cause = id, []string{g.arn}, []string{g.arn, addr.String()}, endpoint.cause
				v.title = fmt.Sprintf("Target group %s lacks an ENI of endpoint %s", g.name, describeEndpoint(live))
				v.message = fmt.Sprintf("ENI %s of endpoint %s, at %s in %s, is not registered in %s.", id, endpoint.id, addr, eni.Zone, g.name)
				v.expected, v.actual = addr.String()+" registered", "not registered"
				v.register = g.targetsFor(endpoint, eni)
				if len(g.declarations) > 0 && !slices.ContainsFunc(g.targets, func(t *target) bool { return t.declared && t.addr == addr }) {
					v.at, v.apply, v.edit = originsOf(g.declarations), true, declareAddresses(g)
				}
				a.fire(v)
			}
		}
	})
}

// addressOf returns the ENI's address in the group's family, if it has one.
func (g *group) addressOf(eni *inventory.LiveENI) netip.Addr {
	switch {
	case !g.live.IPv6:
		return eni.Primary
	case len(eni.IPv6) > 0:
		return eni.IPv6[0]
	}
	return netip.Addr{}
}

// targetsFor returns the registrations that an ENI needs: one for each port that the endpoint's other addresses have.
func (g *group) targetsFor(endpoint endpointRef, eni *inventory.LiveENI) []*target {
	var ports []int
	for _, t := range g.targets {
		if t.endpoint.id == endpoint.id {
			ports = append(ports, t.port)
		}
	}
	var targets []*target
	for _, port := range inventory.Sorted(ports) {
		addr := g.addressOf(eni)
		targets = append(targets, &target{id: addr.String(), port: port,
			placement: placement{addr: addr, verdict: sound, holder: eni, endpoint: endpoint, outside: eni.VPC != g.live.VPC}})
	}
	return targets
}

// serves reports whether it is known that a load balancer of the group serves the ENI's zone.
func (a *audit) serves(g *group, owner inventory.Scope, eni *inventory.LiveENI) bool {
	if len(g.live.Balancers) == 0 || owner.Region != g.scope.Region {
		return true
	}
	served := false
	for _, arn := range g.live.Balancers {
		zones, _ := ask(a, inventory.BalancerZones, g.scope, arn)
		for _, zone := range zones {
			if owner == g.scope {
				served = served || zone.Name == eni.Zone
				continue
			}
			// Zone names differ between accounts; zone IDs do not.
			ours, _ := ask(a, inventory.Subnets, g.scope, zone.Subnet)
			theirs, _ := ask(a, inventory.Subnets, owner, eni.Subnet)
			served = served || ours != nil && theirs != nil && ours.ZoneID == theirs.ZoneID
		}
	}
	return served
}
