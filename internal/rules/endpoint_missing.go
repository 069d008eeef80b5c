package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
)

var endpointMissing = Rule{
	ID:       "endpoint-missing",
	Severity: Critical,
	Fires:    "A recorded endpoint is gone, or is listed as deleted.",
	Quiet:    "Deposed instances.",
	Fix:      "Apply its state to create it again, then the states that use its addresses. If it was meant to go, remove it from the configuration.",
	Impact:   "Clients of this endpoint cannot reach its service.",
	check:    checkEndpointMissing,
}

func checkEndpointMissing(p *Pass) {
	p.eachEndpoint(func(claim endpointClaim, live *inventory.LiveEndpoint) {
		if live == nil {
			p.Report(Verdict{Scope: claim.Scope, Resource: claim.id, At: at(claim.Origin),
				Title:    fmt.Sprintf("Endpoint %s is gone", claim.id),
				Message:  fmt.Sprintf("Endpoint %s is recorded, but AWS no longer has it.", claim.id),
				Expected: "present", Actual: "gone",
				Remedy: fix.Remedy{Apply: true, Edit: fix.IfManaged(claim.Origin, "The apply creates the endpoint again, with new addresses. If it was meant to go, first remove %s.")}})
		}
	})
}
