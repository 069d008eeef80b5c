package rules

import (
	"cmp"
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/topology"
)

var targetDangling = Rule{
	ID:       "target-dangling",
	Severity: Critical,
	Fires:    "A registered address belongs to no ENI, or a target instance is gone.",
	Quiet:    "Draining targets, undeclared targets of a group that fronts no endpoint, secondary and prefix-delegated addresses, and Lambda and ALB targets.",
	Fix:      "Register the live addresses, wait until they are healthy, and deregister the dead ones. Then bring the configuration and state into line.",
	Impact:   "Requests that are sent to these targets fail.",
	check:    checkTargetDangling,
}

func checkTargetDangling(p *Pass) {
	p.eachTracedTarget(topology.Dead, func(g *topology.TargetGroup, t *topology.Target) {
		v := p.aboutTarget(g, t)
		v.Remedy = fix.Replace(g, t)
		v.Title = fmt.Sprintf("Target group %s sends traffic to dead addresses", g.Name)
		v.Message = fmt.Sprintf("Target %s of %s is an address that no ENI has.", t, g.Name)
		v.Expected, v.Actual = cmp.Or(t.Was.ENI, "an ENI"), "no ENI"
		switch {
		case !t.Addr.IsValid():
			v.Title = fmt.Sprintf("Target group %s sends traffic to an instance that is gone", g.Name)
			v.Message = fmt.Sprintf("Target %s of %s is an instance that is gone.", t, g.Name)
			v.Expected, v.Actual = "present", "gone"
		case t.Endpoint.ID != "":
			v.Why = fmt.Sprintf("Endpoint %s no longer has addresses that are still registered in %s. Its ENIs were replaced, and the targets stayed.", t.Endpoint.ID, g.Name)
		default:
			v.Why = fmt.Sprintf("Addresses that belong to no ENI are still registered in %s. What had them was deleted or moved, which a Terraform plan does not show.", g.Name)
		}
		p.Report(v)
	})
}
