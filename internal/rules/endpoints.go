package rules

import (
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

// endpointClaim is a record that says that an endpoint exists: its own, or an association's.
type endpointClaim struct {
	*inventory.Origin
	id string
	// record is nil for an association.
	record *inventory.Endpoint
}

func (c endpointClaim) resource() topology.Resource {
	return topology.Resource{ID: c.id, Scope: c.Scope}
}

// eachEndpoint calls check for each claim whose endpoint is known to be there, or, with live nil, gone.
func (p *Pass) eachEndpoint(check func(claim endpointClaim, live *inventory.LiveEndpoint)) {
	visit := func(claim endpointClaim) {
		p.Check(claim.Origin, claim.id, func() {
			if live, presence := p.PrivateLink.Endpoint(claim.resource()); presence.Known() {
				check(claim, live)
			}
		})
	}
	for i := range p.Endpoints {
		visit(endpointClaim{&p.Endpoints[i].Origin, p.Endpoints[i].ID, &p.Endpoints[i]})
	}
	for i := range p.SubnetAssociations {
		visit(endpointClaim{&p.SubnetAssociations[i].Origin, p.SubnetAssociations[i].Endpoint, nil})
	}
}

// lostToAssociation reports whether a destroyed association explains why an endpoint no longer has an ENI:
// the endpoint's own list of subnets lags, and it has lost no more ENIs than subnets.
func (p *Pass) lostToAssociation(endpoint topology.Resource, eni string) bool {
	live, _ := p.PrivateLink.Endpoint(endpoint)
	return live != nil && p.PrivateLink.LagsBehindAssociations(live) && slices.ContainsFunc(p.EndpointRecords(endpoint.ID), func(record *inventory.Endpoint) bool {
		return slices.Contains(record.ENIs, eni) &&
			len(inventory.Without(record.ENIs, live.ENIs)) <= len(inventory.Without(record.Subnets, live.Subnets))
	})
}
