package reconcile

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/inventory"
)

var endpointMissing = rule{
	Rule: Rule{
		ID:       "endpoint-missing",
		Severity: Critical,
		Fires:    "A recorded endpoint is gone, or is listed as deleted.",
		Quiet:    "Deposed instances.",
		Fix:      "Apply its state to create it again, then the states that use its addresses. If it was meant to go, remove it from the configuration.",
	},
	impact: "Clients of this endpoint cannot reach its service.",
	check:  checkEndpointMissing,
}

func checkEndpointMissing(a *audit) {
	a.eachEndpoint(func(claim endpointClaim, live *inventory.LiveEndpoint) {
		if live == nil {
			a.fire(verdict{scope: claim.Scope, resource: claim.id, at: at(claim.Origin),
				title:    fmt.Sprintf("Endpoint %s is gone", claim.id),
				message:  fmt.Sprintf("Endpoint %s is recorded, but AWS no longer has it.", claim.id),
				expected: "present", actual: "gone",
				remedy: remedy{apply: true, edit: ifManaged(claim.Origin, "The apply creates the endpoint again, with new addresses. If it was meant to go, first remove %s.")}})
		}
	})
}
