package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

var eniDangling = Rule{
	ID:       "eni-dangling",
	Severity: results.Warning,
	Fires:    "A resource, lookup or output holds the ID of an ENI that is gone. It is info for a mirror, and for a lookup that the next plan simply answers anew.",
	Quiet:    "IDs in tags, descriptions and sensitive values.",
	Fix:      "Apply the state that holds the ID. If the ID is written into the configuration, edit it first.",
	Impact:   "Whatever still uses this ID leads nowhere. If a lookup has the ID written into it, the next plan fails.",
	check:    checkENIDangling,
}

func checkENIDangling(p *Pass) {
	p.eachRef(inventory.FormENI, func(id string, refs []*inventory.Ref) {
		if _, presence := p.Owners.LiveENI(id); presence != inventory.Absent {
			return
		}
		v := Verdict{Cause: p.Causes.OfENI(id), Title: fmt.Sprintf("ENI %s is gone", id),
			Message: fmt.Sprintf("ENI %s is recorded, but AWS no longer has it.", id)}
		if _, ok := p.EndpointOfENI(id); ok {
			v.Title = fmt.Sprintf("Endpoint %s no longer has ENI %s", v.Cause.ID, id)
		} else if owner := p.ServiceOfENI(id); owner != nil {
			v.Title = fmt.Sprintf("An ENI of %s is gone", owner)
		} else if v.Cause.ID != "" {
			v.Title = fmt.Sprintf("The ENI of instance %s is gone", v.Cause.ID)
		}
		p.reportGone(v, refs, func(ref *inventory.Ref) bool {
			// An endpoint's stale ENI IDs are what makes an apply fail, unless an association explains them.
			if endpoint, ok := p.EndpointOfENI(id); ok && ref.Kind == inventory.Owned {
				return !p.lostToAssociation(endpoint.Resource, id) || ref.Copied
			}
			// A lookup that only supplied an address is harmless while an ENI has that address. Other rules judge who has it.
			if ref.Role == inventory.Lookup && !ref.ByID && ref.Copied && p.Owners.AddressOutlives(id) {
				return false
			}
			return binds(ref)
		})
	})
}
