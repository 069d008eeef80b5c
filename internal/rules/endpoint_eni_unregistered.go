package rules

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

var endpointENIUnregistered = Rule{
	ID:       "endpoint-eni-unregistered",
	Severity: results.Warning,
	Fires:    "A group fronts an endpoint and lacks one of its ENIs.",
	Quiet:    "Zones that the group's load balancers do not serve. A group with no load balancer counts as serving all.",
	Fix:      "Register the ENI's address, and declare it.",
	Impact:   "The group does not use one of the endpoint's zones.",
	check:    checkEndpointENIUnregistered,
}

func checkEndpointENIUnregistered(p *Pass) {
	p.eachGroup(func(g *topology.TargetGroup) {
		if g.Locked {
			return
		}
		for _, lacking := range p.Groups.UnregisteredENIs(g) {
			first := lacking.Targets[0]
			v := aboutGroup(g)
			v.Resource, v.Identity, v.Related, v.Cause = first.ENI.ID, []string{g.ARN}, []string{g.ARN, first.ID}, g.EndpointCause(first.Endpoint())
			v.Title = fmt.Sprintf("Target group %s lacks an ENI of endpoint %s", g.Name, paths.DescribeEndpoint(lacking.Endpoint))
			v.Message = fmt.Sprintf("ENI %s of endpoint %s, at %s in %s, is not registered in %s.", first.ENI.ID, first.Endpoint().ID, first.ID, first.ENI.Zone, g.Name)
			v.Expected, v.Actual = first.ID+" registered", "not registered"
			v.Register = lacking.Targets
			if len(g.Declarations) > 0 && !slices.ContainsFunc(g.Targets, func(t *topology.Target) bool { return t.Declared && t.Addr == first.Addr }) {
				v.At, v.Apply, v.Edit = topology.OriginsOf(g.Declarations), true, fix.DeclareAddresses(g)
			}
			p.Report(v)
		}
	})
}
