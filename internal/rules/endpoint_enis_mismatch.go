package rules

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

var endpointENIsMismatch = Rule{
	ID:       "endpoint-enis-mismatch",
	Severity: results.Warning,
	Fires:    "An endpoint's live ENIs differ from the recorded ones, as sets. If it only has more and some state was unreadable, this is info. So is a list that lags behind a destroyed association.",
	Quiet:    "ENIs in subnets that an association added.",
	Fix:      "Apply the state, so that it records the live ENIs, then the states that use them.",
	Impact:   "Anything that holds the old ENI IDs or their addresses is out of date.",
	check:    checkEndpointENIsMismatch,
}

func checkEndpointENIsMismatch(p *Pass) {
	p.eachEndpoint(func(claim endpointClaim, live *inventory.LiveEndpoint) {
		if live == nil || live.Gateway || claim.record == nil || claim.record.ENIs == nil {
			return
		}
		recorded, actual := claim.record.ENIs, live.ENIs
		if associated := p.PrivateLink.AssociatedSubnets(live); len(associated) > 0 {
			known := true
			for _, id := range inventory.Without(live.ENIs, recorded) {
				eni, _ := p.PrivateLink.ENI(claim.resource(), id)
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
		v := Verdict{Scope: claim.Scope, Resource: claim.id, At: at(claim.Origin),
			Title:    fmt.Sprintf("Endpoint %s has new ENIs", paths.DescribeEndpoint(live)),
			Message:  fmt.Sprintf("Endpoint %s %s.", claim.id, change),
			Why:      fmt.Sprintf("The endpoint %s, as it does when its subnets or addresses change, and Terraform kept the old ENI IDs.", change),
			Expected: words.List(recorded), Actual: words.List(live.ENIs), Remedy: fix.Remedy{Apply: true}}
		if len(inventory.Without(recorded, actual)) == 0 {
			v.Severity = p.infoIfPartial()
		} else if len(inventory.Without(actual, recorded)) == 0 && p.lostToAssociation(claim.resource(), inventory.Without(recorded, actual)[0]) {
			v.Severity, v.Remedy = results.Info, fix.Refresh()
		}
		p.Report(v)
	})
}
