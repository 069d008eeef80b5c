package reconcile

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

var endpointENIsMismatch = rule{
	Rule: Rule{
		ID:       "endpoint-enis-mismatch",
		Severity: Warning,
		Fires:    "An endpoint's live ENIs differ from the recorded ones, as sets. If it only has more and some state was unreadable, this is info.",
		Quiet:    "ENIs in subnets that an association added.",
		Fix:      "Apply the state, so that it records the live ENIs, then the states that use them.",
	},
	impact: "Lookups of the old ENI IDs fail, and anything that holds their addresses is out of date.",
	check:  checkEndpointENIsMismatch,
}

func checkEndpointENIsMismatch(a *audit) {
	a.eachEndpoint(func(claim endpointClaim, live *inventory.LiveEndpoint) {
		if live == nil || live.Gateway || claim.record == nil || claim.record.ENIs == nil {
			return
		}
		recorded, actual := claim.record.ENIs, live.ENIs
		if associated := a.associatedSubnets(live); len(associated) > 0 {
			known := true
			for _, id := range inventory.Without(live.ENIs, recorded) {
				eni, _ := a.endpointENI(cause{claim.id, claim.Scope}, id)
				if known = known && eni != nil; eni != nil && slices.Contains(associated, eni.Subnet) {
					actual = inventory.Without(actual, []string{id})
				}
			}
			if !known {
				return
			}
		}
		if slices.Equal(recorded, actual) {
			return
		}

		change := difference(recorded, actual)
		v := verdict{scope: claim.Scope, resource: claim.id, at: at(claim.Origin),
			title:    fmt.Sprintf("Endpoint %s has new ENIs", describeEndpoint(live)),
			message:  fmt.Sprintf("Endpoint %s %s.", claim.id, change),
			why:      fmt.Sprintf("The endpoint %s, as it does when its subnets or addresses change, and Terraform kept the old ENI IDs.", change),
			expected: list(recorded), actual: list(live.ENIs), remedy: remedy{apply: true}}
		if len(inventory.Without(recorded, actual)) == 0 {
			v.severity = a.infoIfPartial()
		}
		a.fire(v)
	})
}
