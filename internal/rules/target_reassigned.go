package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/topology"
)

var targetReassigned = Rule{
	ID:       "target-reassigned",
	Severity: Critical,
	Fires:    "A target's address was an endpoint's, and another ENI holds it now.",
	Quiet:    "Draining targets, a new ENI of the same endpoint, and a new holder that some state records with that address.",
	Fix:      "Register the endpoint's live addresses, wait until they are healthy, and deregister this one. Then bring the configuration and state into line.",
	Impact:   "Requests that are sent to these targets reach the wrong workload.",
	check:    checkTargetReassigned,
}

func checkTargetReassigned(p *Pass) {
	p.eachTracedTarget(topology.Reassigned, func(g *topology.TargetGroup, t *topology.Target) {
		v := p.aboutTarget(g, t)
		v.Remedy, v.Related = fix.Replace(g, t), append(v.Related, t.ENI.ID)
		v.Title = fmt.Sprintf("Target group %s sends traffic to the wrong ENI", g.Name)
		v.Message = fmt.Sprintf("Target %s of %s was an address of endpoint %s, but %s has it now.", t, g.Name, t.Endpoint.ID, t.ENI.ID)
		v.Expected, v.Actual = "an ENI of "+t.Endpoint.ID, t.ENI.ID
		// An address that was given up cleanly may be reused on purpose, by the state that could not be read.
		if t.Was.Weak {
			v.Severity = p.infoIfPartial()
		}
		p.Report(v)
	})
}
