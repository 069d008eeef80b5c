package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
)

var endpointUnavailable = Rule{
	ID:       "endpoint-unavailable",
	Severity: results.Critical,
	Fires:    "An endpoint is failed, rejected or expired. It is a warning while acceptance is pending, unless that breaks a path in use.",
	Quiet:    "An endpoint that is `pending`.",
	Fix:      "Ask the service's owner to accept the connection. An endpoint that has failed or expired must be replaced.",
	Impact:   "Clients of this endpoint cannot reach its service.",
	check:    checkEndpointUnavailable,
}

func checkEndpointUnavailable(p *Pass) {
	p.eachEndpoint(func(claim endpointClaim, live *inventory.LiveEndpoint) {
		if live == nil {
			return
		}
		v := Verdict{Scope: claim.Scope, Resource: claim.id, At: at(claim.Origin), Expected: "available", Actual: live.State}
		if service := p.ServiceOfEndpoint(claim.id); service != nil {
			v.Clue.Account = service.Scope.Account
		}
		condition := paths.UnavailableEndpoint(live.State)
		switch live.State {
		case "pendingacceptance":
			v.Severity, v.Actual = results.Warning, "pendingAcceptance"
			v.Advice = "Ask the owner of the endpoint service to accept the connection"
		case "rejected":
			v.Advice = "Ask the owner of the endpoint service why it was rejected, and to accept it"
		case "failed", "expired":
			v.Advice = "Find out why it stopped, then replace it with the -replace option of a Terraform plan"
		default:
			return
		}
		v.Title = fmt.Sprintf("Endpoint %s %s", paths.DescribeEndpoint(live), condition)
		v.Message = fmt.Sprintf("Endpoint %s %s, and carries no traffic.", claim.id, condition)
		v.Command = []string{"ec2", "describe-vpc-endpoints", "--vpc-endpoint-ids", claim.id}
		p.Report(v)
	})
}
