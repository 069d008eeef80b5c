package reconcile

import (
	"cmp"
	"fmt"
)

var targetDangling = rule{
	Rule: Rule{
		ID:       "target-dangling",
		Severity: Critical,
		Fires:    "A registered address belongs to no ENI, or a target instance is gone.",
		Quiet:    "Draining targets, undeclared targets of a group that fronts no endpoint, secondary and prefix-delegated addresses, and Lambda and ALB targets.",
		Fix:      "Register the live addresses, wait until they are healthy, and deregister the dead ones. Then bring the configuration and state into line.",
	},
	check: checkTargetDangling,
}

func checkTargetDangling(a *audit) {
	a.eachGroup(func(g *group) {
		for _, t := range g.targets {
			if t.verdict != dead || !t.registered() {
				continue
			}
			v := a.aboutTarget(g, t)
			v.remedy = replace(g, t)
			v.title = fmt.Sprintf("Target group %s sends traffic to dead addresses", g.name)
			v.message = fmt.Sprintf("Target %s of %s is an address that no ENI has.", t, g.name)
			v.expected, v.actual = cmp.Or(t.was.ENI, "an ENI"), "no ENI"
			switch {
			case !t.addr.IsValid():
				v.title = fmt.Sprintf("Target group %s sends traffic to an instance that is gone", g.name)
				v.message = fmt.Sprintf("Target %s of %s is an instance that is gone.", t, g.name)
				v.expected, v.actual = "present", "gone"
			case t.endpoint.id != "":
				v.why = fmt.Sprintf("Endpoint %s no longer has addresses that are still registered in %s. Its ENIs were replaced, and the targets stayed.", t.endpoint.id, g.name)
			default:
				v.why = fmt.Sprintf("Addresses that belong to no ENI are still registered in %s. What had them was deleted or moved, which a Terraform plan does not show.", g.name)
			}
			a.fire(v)
		}
	})
}
