package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

var balancerMissing = Rule{
	ID:       "balancer-missing",
	Severity: results.Critical,
	Fires:    "A recorded load balancer is gone. Resources that hold its ARN are named too. It is info where only a mirror or a lookup by name or tags holds it.",
	Quiet:    "Deposed instances, and an ARN that is referred to but that no state records.",
	Fix:      "Apply the state that manages the load balancer, then the states that use its ARN or DNS name. If it was meant to go, remove it from the configuration.",
	Impact:   "Its DNS name no longer resolves, and none of its listeners takes traffic.",
	check:    checkBalancerMissing,
}

func checkBalancerMissing(p *Pass) {
	for arn, refs := range p.Referenced(inventory.FormBalancer) {
		if !p.RecordsBalancer(arn) {
			continue
		}
		p.checkRefs(arn, refs, func(_ string, refs []*inventory.Ref) {
			if _, presence := evidence.Ask(p.AWS, inventory.Balancers, inventory.ScopeOfARN(arn), arn); presence == inventory.Absent {
				name := inventory.BalancerName(arn)
				p.reportGone(Verdict{Title: fmt.Sprintf("Load balancer %s is gone", name),
					Message: fmt.Sprintf("Load balancer %s is recorded, but AWS no longer has it.", name)}, refs, binds)
			}
		})
	}
}
