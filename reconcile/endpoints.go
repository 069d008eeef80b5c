package reconcile

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// endpoint returns a live endpoint. One that is listed as deleted is absent.
func (a *audit) endpoint(c cause) (*inventory.LiveEndpoint, inventory.Presence) {
	live, presence := ask(a, inventory.Endpoints, c.scope, c.id)
	if presence == inventory.Present && (live.State == "deleted" || live.State == "deleting") {
		return nil, inventory.Absent
	}
	return live, presence
}

// endpointClaim is a record that says that an endpoint exists: its own, or an association's.
type endpointClaim struct {
	*inventory.Origin
	id string
	// record is nil for an association.
	record *inventory.Endpoint
}

// eachEndpoint calls check for each claim whose endpoint is known to be there, or, with live nil, gone.
func (a *audit) eachEndpoint(check func(claim endpointClaim, live *inventory.LiveEndpoint)) {
	visit := func(claim endpointClaim) {
		a.judge(claim.Origin, claim.id, func() {
			if live, presence := a.endpoint(cause{claim.id, claim.Scope}); presence.Known() {
				check(claim, live)
			}
		})
	}
	for i := range a.Endpoints {
		visit(endpointClaim{&a.Endpoints[i].Origin, a.Endpoints[i].ID, &a.Endpoints[i]})
	}
	for i := range a.SubnetAssociations {
		visit(endpointClaim{&a.SubnetAssociations[i].Origin, a.SubnetAssociations[i].Endpoint, nil})
	}
}

// associatedSubnets returns the subnets that associations in any state add to an endpoint.
// A deposed association may have been destroyed or not, so it counts only while the endpoint is in its subnet.
func (a *audit) associatedSubnets(live *inventory.LiveEndpoint) []string {
	var subnets []string
	for _, association := range a.associations[live.ID] {
		if !association.Deposed || slices.Contains(live.Subnets, association.Subnet) {
			subnets = append(subnets, association.Subnet)
		}
	}
	return subnets
}

// endpointENI returns an ENI that a live endpoint lists. If AWS does not show it, it is hidden, not gone.
func (a *audit) endpointENI(endpoint cause, id string) (*inventory.LiveENI, inventory.Presence) {
	eni, presence := ask(a, inventory.ENIs, endpoint.scope, id)
	if presence == inventory.Absent {
		a.gap(inventory.Gap{Reason: inventory.GapHiddenENI, Account: endpoint.scope.Account, Region: endpoint.scope.Region,
			Message: "An endpoint lists ENIs that ec2:DescribeNetworkInterfaces does not return, so addresses in its VPC cannot be judged. " +
				"Make managed resources visible in this account."})
		return nil, inventory.Unknown
	}
	return eni, presence
}

// eni looks for a recorded or referenced ENI.
func (a *audit) eni(id string) (*inventory.LiveENI, inventory.Presence) {
	eni, presence := locate(a, inventory.ENIs, id)
	if presence != inventory.Absent {
		return eni, presence
	}
	for _, owner := range a.mayHide(id) {
		switch endpoint, known := a.endpoint(owner); {
		case !known.Known():
			return nil, known
		case endpoint != nil && slices.Contains(endpoint.ENIs, id):
			return a.endpointENI(owner, id)
		}
	}
	return nil, presence
}

// mayHide returns the endpoints that an ENI which AWS does not show could still
// belong to. An endpoint's record does not list the ENIs that associations add.
func (a *audit) mayHide(eni string) []cause {
	if owner, owned := a.endpointOfENI[eni]; owned {
		return []cause{owner.cause}
	}
	if a.enis[eni] != nil || a.instanceOfENI[eni] != nil {
		return nil
	}
	var endpoints []cause
	for _, association := range a.SubnetAssociations {
		if slices.Contains(a.Homes[eni].Candidates, association.Scope) {
			endpoints = append(endpoints, cause{association.Endpoint, association.Scope})
		}
	}
	return endpoints
}

// network holds the live addresses of the recorded endpoints of one VPC.
type network struct {
	holders map[netip.Addr]endpointHolder
	// complete is set if every ENI of those endpoints could be seen.
	complete bool
	// pending is set while AWS has yet to be asked about some of them.
	pending bool
	trail   *trail
}

type endpointHolder struct {
	endpoint endpointRef
	eni      *inventory.LiveENI
}

func (a *audit) network(vpc string) *network {
	n := a.networks[vpc]
	if n == nil {
		n = &network{holders: map[netip.Addr]endpointHolder{}, complete: true, trail: &trail{}}
		for _, ref := range a.endpointsOfVPC[vpc] {
			a.on(ref.id, func() {
				n.trail.uses = append(n.trail.uses, a.trail)
				a.addToNetwork(n, ref)
			})
		}
		a.networks[vpc] = n
	}
	a.trail.uses = inventory.AppendNew(a.trail.uses, n.trail)
	return n
}

func (a *audit) addToNetwork(n *network, ref endpointRef) {
	live, presence := a.endpoint(ref.cause)
	n.complete, n.pending = n.complete && presence.Known(), n.pending || presence == inventory.Unasked
	if live == nil {
		return
	}
	for _, id := range live.ENIs {
		eni, presence := a.endpointENI(ref.cause, id)
		if eni == nil {
			n.complete, n.pending = false, n.pending || presence == inventory.Unasked
			continue
		}
		for _, addr := range slices.Concat(eni.IPv4, eni.IPv6) {
			n.holders[addr] = endpointHolder{ref, eni}
		}
	}
}

// describeEndpoint names an endpoint with its service, as in "vpce-1 (execute-api)".
func describeEndpoint(live *inventory.LiveEndpoint) string {
	parts := strings.Split(live.Service, ".")
	if i := slices.IndexFunc(parts, func(part string) bool { return inventory.RegionOf(part) != "" }); i >= 0 && i+1 < len(parts) {
		return fmt.Sprintf("%s (%s)", live.ID, strings.Join(parts[i+1:], "."))
	}
	return live.ID
}
