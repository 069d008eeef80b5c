package rules

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var targetGroupEmpty = Rule{
	ID:       "target-group-empty",
	Severity: results.Critical,
	Fires: "An ip group has no targets while an endpoint in its VPC and state has stale ENIs, as after an apply that failed on the old ENI IDs. " +
		"With alert memory, it also fires for a group in use that had declared targets and has had none of any kind since. " +
		"It fires for a controller's group only if all production traffic goes to it while its twin has healthy targets.",
	Quiet: "A controller's group that is new or scaled to zero, test listeners and rules, and groups whose listeners give them a weight of 0. " +
		"Unless an endpoint has stale ENIs, also groups with no listener and groups that never had a declared target.",
	Fix:    "Declare the targets again and apply. If the group was emptied on purpose, accept the finding with an ignore rule.",
	Impact: "The group carries no traffic.",
	check:  checkTargetGroupEmpty,
}

func checkTargetGroupEmpty(p *Pass) {
	p.eachRegistration(func(g *topology.TargetGroup) {
		if g.Locked || slices.ContainsFunc(g.Targets, (*topology.Target).Registered) {
			return
		}
		v := aboutGroup(g)
		v.Title, v.Actual, v.Apply = fmt.Sprintf("Target group %s is empty", g.Name), "no targets", true

		if twin, by := p.Balancing.Stranded(g); by != nil {
			v.Title, v.Expected = fmt.Sprintf("Listener %s sends all its traffic to %s, which is empty", by, g.Name), "traffic for "+inventory.TargetGroupName(twin)
			v.Message = fmt.Sprintf("Listener %s forwards only to %s, which has no targets, while its twin %s has healthy ones.", by, g.Name, inventory.TargetGroupName(twin))
			v.At, v.Related, v.Remedy = at(by.Origin), []string{twin, by.ARN}, fix.ForwardTo(by, twin)
			p.Report(v)
			return
		}
		endpoints := p.EndpointsOfVPC(g.Live.VPC)
		if i := slices.IndexFunc(endpoints, func(e topology.Endpoint) bool { return g.Live.Type == "ip" && p.hasStaleENIs(e, g) }); i >= 0 {
			if len(g.Live.Balancers) > 0 && !p.Balancing.InUse(g) {
				// The idle half of a blue/green pair is empty by design.
				return
			}
			v.Cause, v.Expected = endpoints[i].Resource, "the addresses of "+endpoints[i].ID
			v.Message = fmt.Sprintf("Target group %s has no targets, and its state has stale ENIs for endpoint %s: an apply probably failed after it deregistered them.", g.Name, endpoints[i].ID)
		} else if lost := p.Memory.LostDeclaredTargets(g); len(lost) > 0 && p.Balancing.InUse(g) {
			var targets []string
			for _, seen := range lost {
				targets = append(targets, seen.Address)
			}
			if seen := lost[0]; seen.Endpoint != "" {
				v.Cause = topology.Resource{ID: seen.Endpoint, Scope: inventory.Scope{Account: seen.EndpointAccount, Region: seen.EndpointRegion}}
			}
			v.Expected = words.List(inventory.Sorted(targets))
			v.Message = fmt.Sprintf("Target group %s is in use and had declared targets, but no state declares any now and none is registered.", g.Name)
			v.Edit = "First find out why the configuration no longer declares targets in " + words.Quote(g.Name) + ", as when a list came back empty. " +
				"If it was emptied on purpose, instead add this under ignore in the config: " +
				words.Quote("{rule: target-group-empty, resource: "+g.Name+", reason: emptied on purpose}")
		} else {
			return
		}
		if p.Groups.NotControllerManaged(g) {
			p.Report(v)
		}
	})
}

// hasStaleENIs reports whether a state that holds the group records an ENI that the endpoint no longer has.
func (p *Pass) hasStaleENIs(endpoint topology.Endpoint, g *topology.TargetGroup) bool {
	return slices.ContainsFunc(p.EndpointRecords(endpoint.ID), func(record *inventory.Endpoint) bool {
		if !record.Auditable() || !slices.ContainsFunc(g.Origins, func(o *inventory.Origin) bool { return o.State == record.State }) {
			return false
		}
		live, presence := p.PrivateLink.Endpoint(endpoint.Resource)
		if live == nil {
			return presence == inventory.Absent && len(record.ENIs) > 0
		}
		return len(inventory.Without(record.ENIs, live.ENIs)) > 0
	})
}
