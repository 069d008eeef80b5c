package rules

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

var targetGroupEmpty = Rule{
	ID:       "target-group-empty",
	Severity: Critical,
	Fires:    "An ip group has no targets while an endpoint in its VPC and state has stale ENIs. An apply that dies on the old ENI IDs leaves this behind.",
	Quiet:    "Groups that a controller fills, and other empty groups.",
	Fix:      "Apply the state again: the refresh finds the new ENIs, and the apply registers them.",
	Impact:   "The group carries no traffic.",
	check:    checkTargetGroupEmpty,
}

func checkTargetGroupEmpty(p *Pass) {
	p.eachGroup(func(g *topology.TargetGroup) {
		if g.Live.Type != "ip" || g.Locked || slices.ContainsFunc(g.Targets, (*topology.Target).Registered) {
			return
		}
		for _, endpoint := range p.EndpointsOfVPC(g.Live.VPC) {
			if !p.hasStaleENIs(endpoint, g) || !p.NotControllerManaged(g) {
				continue
			}
			v := aboutGroup(g)
			v.Cause, v.Apply = endpoint.Resource, true
			v.Title = fmt.Sprintf("Target group %s is empty", g.Name)
			v.Message = fmt.Sprintf("Target group %s has no targets, and its state has stale ENIs for endpoint %s: an apply probably failed after it deregistered them.", g.Name, endpoint.ID)
			v.Expected, v.Actual = "the addresses of "+endpoint.ID, "no targets"
			p.Report(v)
			return
		}
	})
}

// hasStaleENIs reports whether a state that holds the group records an ENI that the endpoint no longer has.
func (p *Pass) hasStaleENIs(endpoint topology.Endpoint, g *topology.TargetGroup) bool {
	return slices.ContainsFunc(p.EndpointRecords(endpoint.ID), func(record *inventory.Endpoint) bool {
		if !record.Auditable() || !slices.ContainsFunc(g.Origins, func(o *inventory.Origin) bool { return o.State == record.State }) {
			return false
		}
		live, presence := p.LiveEndpoint(endpoint.Resource)
		if live == nil {
			return presence == inventory.Absent && len(record.ENIs) > 0
		}
		return len(inventory.Without(record.ENIs, live.ENIs)) > 0
	})
}
