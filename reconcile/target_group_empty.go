package reconcile

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

var targetGroupEmpty = rule{
	Rule: Rule{
		ID:       "target-group-empty",
		Severity: Critical,
		Fires:    "An ip group has no targets while an endpoint in its VPC and state has stale ENIs. An apply that dies on the old ENI IDs leaves this behind.",
		Quiet:    "Groups that a controller fills, and other empty groups.",
		Fix:      "Apply the state again: the refresh finds the new ENIs, and the apply registers them.",
	},
	check: checkTargetGroupEmpty,
}

func checkTargetGroupEmpty(a *audit) {
	a.eachGroup(func(g *group) {
		if g.live.Type != "ip" || g.busy || slices.ContainsFunc(g.targets, (*target).registered) {
			return
		}
		for _, endpoint := range a.endpointsOfVPC[g.live.VPC] {
			if !a.hasStaleENIs(endpoint, g) || !a.handFilled(g) {
				continue
			}
			v := g.about()
			v.cause, v.apply = endpoint.cause, true
			v.title = fmt.Sprintf("Target group %s is empty", g.name)
			v.message = fmt.Sprintf("Target group %s has no targets, and its state has stale ENIs for endpoint %s: an apply probably failed after it deregistered them.", g.name, endpoint.id)
			v.expected, v.actual = "the addresses of "+endpoint.id, "no targets"
			a.fire(v)
			return
		}
	})
}

// hasStaleENIs reports whether a state that holds the group records an ENI that the endpoint no longer has.
func (a *audit) hasStaleENIs(endpoint endpointRef, g *group) bool {
	return slices.ContainsFunc(a.endpoints[endpoint.id], func(record *inventory.Endpoint) bool {
		if !record.Auditable() || !slices.ContainsFunc(g.origins, func(o *inventory.Origin) bool { return o.State == record.State }) {
			return false
		}
		live, presence := a.endpoint(endpoint.cause)
		if live == nil {
			return presence == inventory.Absent && len(record.ENIs) > 0
		}
		return len(inventory.Without(record.ENIs, live.ENIs)) > 0
	})
}
