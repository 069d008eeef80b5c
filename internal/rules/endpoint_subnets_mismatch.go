package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

var endpointSubnetsMismatch = Rule{
	ID:       "endpoint-subnets-mismatch",
	Severity: results.Warning,
	Fires:    "An endpoint's live subnets differ from the recorded ones plus the associations in any state. If it only has more and some state was unreadable, this is info. So is a list that lags behind a destroyed association.",
	Quiet:    "Gateway endpoints.",
	Fix:      "Add a lost subnet again, at its old address. Set `subnet_ids` to the live subnets if the change was meant, and apply. Otherwise the apply moves the endpoint back, unless `ignore_changes` covers its subnets.",
	Impact:   "Anything that holds its old addresses or ENI IDs is out of date, and the next apply may move it back.",
	check:    checkEndpointSubnetsMismatch,
}

func checkEndpointSubnetsMismatch(p *Pass) {
	p.eachEndpoint(func(claim endpointClaim, live *inventory.LiveEndpoint) {
		if live == nil || live.Gateway {
			return
		}
		// Without the endpoint's own list, all that can be said is that associated subnets must be there.
		own := live.Subnets
		if claim.record != nil && claim.record.Subnets != nil {
			own = claim.record.Subnets
		}
		expected := inventory.Sorted(slices.Concat(own, p.PrivateLink.AssociatedSubnets(live)))
		if slices.Equal(expected, live.Subnets) {
			return
		}

		change := difference(expected, live.Subnets)
		v := Verdict{Scope: claim.Scope, Resource: claim.id, At: at(claim.Origin),
			Title:    fmt.Sprintf("Endpoint %s moved to other subnets", paths.DescribeEndpoint(live)),
			Message:  fmt.Sprintf("Endpoint %s %s.", claim.id, change),
			Why:      fmt.Sprintf("Since Terraform last recorded it, the endpoint %s. AWS gives an endpoint one ENI in each subnet, so its addresses changed too.", change),
			Expected: words.List(expected), Actual: words.List(live.Subnets), Remedy: fix.Remedy{Apply: true}}
		v.Clue = results.Clue{Recorded: expected, Live: live.Subnets}
		if len(inventory.Without(expected, live.Subnets)) == 0 {
			v.Title = fmt.Sprintf("Endpoint %s is in more subnets than recorded", paths.DescribeEndpoint(live))
			v.Severity = p.infoIfPartial()
		}
		if len(inventory.Without(live.Subnets, expected)) == 0 && p.PrivateLink.LagsBehindAssociations(live) {
			v.Title = fmt.Sprintf("Endpoint %s is in fewer subnets than recorded", paths.DescribeEndpoint(live))
			v.Severity, v.Remedy = results.Info, fix.Refresh()
		} else if claim.record != nil {
			const harm = " can move it back and replace its ENIs again, which breaks every target that points at them."
			v.Edit = fix.IfManaged(claim.Origin, "If the change was meant, first set the subnets of %s to "+words.List(live.Subnets)+". If not, the apply"+harm)
			v.KeepMove = fix.IfManaged(claim.Origin, "Also edit the subnets of %s to be "+words.List(live.Subnets)+". If you do not, the next ordinary apply"+harm)
		}
		if len(inventory.Without(live.Subnets, expected)) == 0 && v.Severity != results.Info {
			p.describeLostSubnets(&v, claim, live, inventory.Without(expected, live.Subnets))
		}
		p.Report(v)
	})
}

// describeLostSubnets words the verdict on an endpoint that has lost subnets and gained none. An endpoint has one subnet in each zone.
func (p *Pass) describeLostSubnets(v *Verdict, claim endpointClaim, live *inventory.LiveEndpoint, lost []string) {
	var zones []string
	for _, subnet := range lost {
		zone := p.ZoneOf(subnet)
		for _, record := range p.EndpointRecords(live.ID) {
			for _, eni := range record.ENIs {
				if was := p.RecordedInterface(eni); was.Subnet == subnet {
					zone = cmp.Or(zone, was.Zone)
				}
			}
		}
		zones = append(zones, cmp.Or(zone, "subnet "+subnet))
	}
	v.Title = fmt.Sprintf("Endpoint %s lost %s", paths.DescribeEndpoint(live), words.Series(inventory.Sorted(zones)))
	v.Why = fmt.Sprintf("Endpoint %s was taken out of %s, and its ENI and address there went too.", live.ID, words.Series(lost))
	v.LostSubnets = lost
	v.IfMeant = fix.IfManaged(claim.Origin, "If the loss was meant, instead take "+words.Series(lost)+" out of %s, and its address out of whatever holds it.")
}
