package reconcile

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/inventory"
)

var endpointUnavailable = rule{
	Rule: Rule{
		ID:       "endpoint-unavailable",
		Severity: Critical,
		Fires:    "An endpoint is failed, rejected or expired. It is a warning while acceptance is pending.",
		Quiet:    "An endpoint that is `pending`.",
		Fix:      "Ask the service's owner to accept the connection. An endpoint that has failed or expired must be replaced.",
	},
	impact: "Clients of this endpoint cannot reach its service.",
	check:  checkEndpointUnavailable,
}

func checkEndpointUnavailable(a *audit) {
	a.eachEndpoint(func(claim endpointClaim, live *inventory.LiveEndpoint) {
		if live == nil {
			return
		}
		v := verdict{scope: claim.Scope, resource: claim.id, at: at(claim.Origin), expected: "available", actual: live.State}
		condition := "has " + live.State
		switch live.State {
		case "pendingacceptance":
			v.severity, v.actual, condition = Warning, "pendingAcceptance", "is waiting for acceptance"
			v.advice = "Ask the owner of the endpoint service to accept the connection"
		case "rejected":
			condition = "was rejected"
			v.advice = "Ask the owner of the endpoint service why it was rejected, and to accept it"
		case "failed", "expired":
			v.advice = "Find out why it stopped, then replace it with the -replace option of a Terraform plan"
		default:
			return
		}
		v.title = fmt.Sprintf("Endpoint %s %s", describeEndpoint(live), condition)
		v.message = fmt.Sprintf("Endpoint %s %s, and carries no traffic.", claim.id, condition)
		v.command = []string{"ec2", "describe-vpc-endpoints", "--vpc-endpoint-ids", claim.id}
		a.fire(v)
	})
}
