package fakeaws

import (
	"net/netip"
	"slices"
	"strings"
)

// ResolverEndpoint is an outbound Route 53 Resolver endpoint.
type ResolverEndpoint struct {
	Meta
	VPC *VPC

	enis []*ENI
}

// ResolverRule is a forwarding rule. Its owner sees it, and so does any account whose VPC it has been associated with.
type ResolverRule struct {
	Meta
	Endpoint *ResolverEndpoint
	Domain   string // without the trailing dot

	targets      []netip.AddrPort
	viewers      []*Region
	associations map[*VPC]*ruleAssociation
}

// ruleAssociation belongs to the VPC's owner.
type ruleAssociation struct {
	Meta
	rule *ResolverRule
	vpc  *VPC
}

func (g *Region) newResolverMeta(idPrefix, arnType string) Meta {
	m := g.newPartMeta(idPrefix, arnType)
	m.ARN = g.arn(serviceResolver, arnType+"/"+m.ID)
	return m
}

// ResolverEndpoint creates an endpoint with an interface at the last free address of each subnet.
func (v *VPC) ResolverEndpoint(subnets ...*Subnet) *ResolverEndpoint {
	defer v.lock()()
	e := &ResolverEndpoint{Meta: v.Owner.newResolverMeta("rslvr-out", "resolver-endpoint"), VPC: v}
	for _, s := range subnets {
		eni := v.Owner.newServiceENI(s, "interface", "Route 53 Resolver: "+e.ID+":rni-"+uuid(e.ID + s.ID)[:8])
		eni.requester = serviceAccount
		e.enis = append(e.enis, eni)
	}
	v.Owner.resolverEndpoints.add(e)
	return e
}

// Delete removes the endpoint and its interfaces. Its rules stay.
func (e *ResolverEndpoint) Delete() {
	defer e.lock()()
	for _, eni := range e.enis {
		eni.delete()
	}
	e.Owner.resolverEndpoints.remove(e)
}

// liveENIs leaves out those that went with their subnets.
func (e *ResolverEndpoint) liveENIs() []*ENI { return e.Owner.enis.pick(idsOf(e.enis)) }

// Rule creates a rule that forwards a domain through the endpoint. It applies to no VPC until Associate.
func (e *ResolverEndpoint) Rule(domain string, targets ...string) *ResolverRule {
	defer e.lock()()
	r := &ResolverRule{Meta: e.Owner.newResolverMeta("rslvr-rr", "resolver-rule"), Endpoint: e, Domain: strings.TrimSuffix(domain, "."),
		targets: parseServers(targets), viewers: []*Region{e.Owner}, associations: map[*VPC]*ruleAssociation{}}
	e.Owner.resolverRules.add(r)
	return r
}

// SetTargets replaces the servers. Each is an address, for port 53, or an address and a port.
func (r *ResolverRule) SetTargets(targets ...string) *ResolverRule {
	defer r.lock()()
	r.targets = parseServers(targets)
	return r
}

func parseServers(targets []string) []netip.AddrPort {
	servers := make([]netip.AddrPort, len(targets))
	for i, target := range targets {
		if addr, err := netip.ParseAddr(target); err == nil {
			servers[i] = netip.AddrPortFrom(addr, 53)
		} else {
			servers[i] = netip.MustParseAddrPort(target)
		}
	}
	return servers
}

// Associate applies the rule to a VPC, and shares it with the VPC's owner.
func (r *ResolverRule) Associate(v *VPC) *ResolverRule {
	defer r.lock()()
	g := v.Owner
	if g.Name != r.Owner.Name {
		misuse("%s cannot be shared into %s", r.ID, g.Name)
	}
	if !slices.Contains(r.viewers, g) {
		r.viewers = append(r.viewers, g)
		g.resolverRules.add(r)
	}
	if r.associations[v] == nil {
		r.associations[v] = &ruleAssociation{Meta{ID: r.associationID(v), Owner: g, seq: g.cloud.nextImplied()}, r, v}
		g.ruleAssociations.add(r.associations[v])
	}
	return r
}

// associationID is the same every time, so that a record can name an association that AWS lacks.
func (r *ResolverRule) associationID(v *VPC) string {
	return "rslvr-rrassoc-" + strings.ReplaceAll(uuid(r.ID+v.ID), "-", "")[:17]
}

// Disassociate ends the association with a VPC, if there is one. The rule stays shared.
func (r *ResolverRule) Disassociate(v *VPC) *ResolverRule {
	defer r.lock()()
	r.disassociate(v)
	return r
}

func (r *ResolverRule) disassociate(v *VPC) {
	if a := r.associations[v]; a != nil {
		v.Owner.ruleAssociations.remove(a)
		delete(r.associations, v)
	}
}

// Delete removes the rule and its associations.
func (r *ResolverRule) Delete() {
	defer r.lock()()
	for v := range r.associations {
		r.disassociate(v)
	}
	for _, g := range r.viewers {
		g.resolverRules.remove(r)
	}
}

func (r *ResolverRule) shareStatus(viewer *Region) string {
	switch {
	case viewer != r.Owner:
		return "SHARED_WITH_ME"
	case len(r.viewers) > 1:
		return "SHARED_BY_ME"
	}
	return "NOT_SHARED"
}
