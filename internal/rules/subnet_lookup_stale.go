package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

var subnetLookupStale = Rule{
	ID:       "subnet-lookup-stale",
	Severity: Warning,
	Fires:    "A recorded subnet lookup, asked again as the account that first asked it, matches nothing or something else. Of `data.aws_subnet`, only the filters are known, or else the VPC and CIDR.",
	Quiet:    "A single-subnet lookup whose subnet still matches, and lookups with sensitive filters.",
	Fix:      "Plan the state and read what the new answer changes. Refer to subnets by resource or output where you can.",
	Impact:   "The next plan fails on this lookup, or moves whatever uses it to other subnets.",
	check:    checkSubnetLookupStale,
}

func checkSubnetLookupStale(p *Pass) {
	for i := range p.SubnetLookups {
		lookup := &p.SubnetLookups[i]
		key := inventory.SearchKey(lookup.Filters)
		// A plural lookup is known by its question, which outlasts its answers. The hash keeps tag values out of reports.
		id := "subnet-lookup-" + inventory.Fingerprint("", inventory.Scope{}, key)
		if !lookup.Plural {
			id = lookup.IDs[0]
		}
		p.Check(&lookup.Origin, id, func() {
			var found []string
			for _, scope := range []inventory.Scope{lookup.Scope, lookup.Scope.As(lookup.Alternative)} {
				var presence inventory.Presence
				found, presence = topology.Ask(p.View, inventory.SubnetSearches, scope, key)
				if presence != inventory.Present || slices.Equal(found, lookup.IDs) || !lookup.Plural && slices.Contains(found, id) {
					return
				}
			}
			if lookup.Guessed && slices.ContainsFunc(lookup.Filters, func(f inventory.Filter) bool { return strings.HasPrefix(f.Name, "tag") }) {
				p.Gap(inventory.Gap{Reason: inventory.GapUnplaced, State: lookup.State, Account: lookup.Scope.Account, Region: lookup.Scope.Region,
					Message: lookup.Address + " filters by tags, which differ between " +
						"accounts, and its state does not show which account asked. Set account for this source under states in the config."})
				return
			}
			v := Verdict{Scope: lookup.Scope, Resource: id, Related: lookup.IDs, At: at(&lookup.Origin),
				Title:    fmt.Sprintf("The lookup %s has another answer now", lookup.Address),
				Message:  fmt.Sprintf("The lookup found %s, but now finds %s.", list(lookup.IDs), list(found)),
				Expected: list(lookup.IDs), Actual: list(found),
				Remedy: fix.Remedy{Apply: true, Edit: "Check that " + fix.Word(lookup.Address) + " asks for the right subnets: the plan uses its new answer."}}
			if lost := inventory.Without(lookup.IDs, found); len(lost) > 0 {
				v.Cause = p.SubnetCause(lost[0])
			}
			p.Report(v)
		})
	}
}
