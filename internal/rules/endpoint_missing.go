package rules

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

var endpointMissing = Rule{
	ID:       "endpoint-missing",
	Severity: results.Critical,
	Fires: "A recorded or referenced endpoint is gone, or is listed as deleted. With no record or memory of it, an ID is judged only in a route, " +
		"an association, a Transfer server or an API Gateway API.",
	Quiet:  "Deposed instances, and an ID that may be another party's, as in a bucket policy. That is listed as not verified.",
	Fix:    "Apply its state to create it again, then the states that use its ID or addresses. If it was meant to go, remove it from the configuration.",
	Impact: "Clients of this endpoint cannot reach its service.",
	check:  checkEndpointMissing,
}

func checkEndpointMissing(p *Pass) {
	claimed := map[[2]string]bool{}
	p.eachEndpoint(func(claim endpointClaim, live *inventory.LiveEndpoint) {
		if live == nil {
			claimed[[2]string{claim.State, claim.Address}] = true
			v := endpointGone(claim.resource(), "recorded")
			v.At, v.Apply = at(claim.Origin), true
			if claim.record != nil {
				v.Remedy = fix.CreateAgain(claim.Origin)
			}
			p.Report(v)
		}
	})
	for id, refs := range p.Referenced(inventory.FormEndpoint) {
		refs = slices.DeleteFunc(slices.Clone(refs), func(ref *inventory.Ref) bool {
			return claimed[[2]string{ref.State, ref.Address}] || ref.ResourceType() == "aws_vpc_endpoint"
		})
		if len(refs) > 0 {
			p.checkEndpointRefs(id, refs)
		}
	}
}

func endpointGone(endpoint topology.Resource, how string) Verdict {
	return Verdict{Scope: endpoint.Scope, Resource: endpoint.ID, Expected: "present", Actual: "gone",
		Title:   fmt.Sprintf("Endpoint %s is gone", endpoint.ID),
		Message: fmt.Sprintf("Endpoint %s is %s, but AWS no longer has it.", endpoint.ID, how)}
}

// checkEndpointRefs judges the resources and outputs that hold an endpoint's ID.
func (p *Pass) checkEndpointRefs(id string, refs []*inventory.Ref) {
	places, how := p.Home(id).Candidates, "referred to"
	if records := p.EndpointRecords(id); len(records) > 0 {
		places, how = []inventory.Scope{records[0].Scope}, "recorded"
	} else if known, ok := p.PlaceEndpoint(id); ok {
		places = []inventory.Scope{known.Scope}
	} else if p.Home(id).Foreign || len(places) == 0 {
		p.listForeignEndpoint(id, refs)
		return
	}

	refs = slices.DeleteFunc(refs, func(ref *inventory.Ref) bool { return !p.auditable(inScopeOf(*ref.Origin, places[0]), id) })
	if len(refs) == 0 {
		return
	}
	p.track(id, func() {
		for _, scope := range places {
			endpoint := topology.Resource{ID: id, Scope: scope}
			if live, presence := p.PrivateLink.Endpoint(endpoint); presence != inventory.Absent {
				if live != nil {
					p.Memory.RememberEndpoint(endpoint)
				}
				return
			}
		}
		gone := topology.Resource{ID: id, Scope: places[0]}
		p.Memory.RememberEndpoint(gone)
		p.reportGone(endpointGone(gone, how), refs, binds)
	})
}

func (p *Pass) listForeignEndpoint(id string, refs []*inventory.Ref) {
	p.Unchecked(id)
	for _, ref := range refs {
		if binds(ref) && !ref.Data && ref.Auditable() && p.InScope(ref.Scope) {
			p.AWS.List(inventory.Unverified{Resource: id, Scope: ref.Scope, State: ref.State, Address: ref.Address,
				Message: "No audited state records endpoint " + id + ", and it may be another party's.",
				Advice:  "If it is yours, add the state that manages it with --state."})
		}
	}
}
