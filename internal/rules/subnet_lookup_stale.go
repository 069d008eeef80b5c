package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

var subnetLookupStale = Rule{
	ID:       "subnet-lookup-stale",
	Severity: results.Warning,
	Fires:    "A recorded subnet lookup, asked again as the account that first asked it, matches nothing or something else. It is info unless the lookup would now fail, or a declared value copied a subnet that it no longer finds. Of `data.aws_subnet`, only the filters are known, or else the VPC and CIDR.",
	Quiet:    "A single-subnet lookup whose subnet still matches, and lookups with sensitive filters.",
	Fix:      "Plan the state and read what the new answer changes. Refer to subnets by resource or output where you can.",
	Impact:   "The next plan uses the new answer, which can move whatever takes its subnets from this lookup.",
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
				found, presence = evidence.Ask(p.AWS, inventory.SubnetSearches, scope, key)
				if presence != inventory.Present || slices.Equal(found, lookup.IDs) || !lookup.Plural && slices.Contains(found, id) {
					return
				}
			}
			if lookup.Guessed && slices.ContainsFunc(lookup.Filters, func(f inventory.Filter) bool { return strings.HasPrefix(f.Name, "tag") }) {
				p.AWS.Gap(results.Gap{Reason: results.GapUnplaced, State: lookup.State, Account: lookup.Scope.Account, Region: lookup.Scope.Region,
					Message: lookup.Address + " filters by tags, which differ between " +
						"accounts, and its state does not show which account asked. Set account for this source under states in the config."})
				return
			}
			v := Verdict{Scope: lookup.Scope, Resource: id, Related: lookup.IDs, At: at(&lookup.Origin),
				Title:    fmt.Sprintf("The lookup %s has another answer now", lookup.Address),
				Message:  fmt.Sprintf("The lookup found %s, but now finds %s.", words.List(lookup.IDs), words.List(found)),
				Expected: words.List(lookup.IDs), Actual: words.List(found),
				Remedy: fix.Remedy{Apply: true, Edit: "Check that " + words.Quote(lookup.Address) + " asks for the right subnets: the plan uses its new answer."}}
			lost := inventory.Without(lookup.IDs, found)
			if len(lost) > 0 {
				v.Cause = p.Causes.OfSubnet(lost[0])
			}
			if lookupFails(lookup, found) {
				v.Impact = "Unless its arguments change, the next plan fails on this lookup."
			} else {
				v.Severity = infoIf(!slices.ContainsFunc(lost, func(id string) bool { return p.copiedIn(lookup.State, id) }))
			}
			p.Report(v)
		})
	}
}

// lookupFails reports whether the provider gives an error for this answer. aws_subnets gives an empty list instead.
func lookupFails(lookup *inventory.SubnetLookup, found []string) bool {
	if lookup.Plural {
		return len(found) == 0 && lookup.ResourceType() == "aws_subnet_ids"
	}
	// The arguments that the state does not keep may narrow several matches to one.
	return len(found) == 0
}

// copiedIn reports whether a declared value in a state holds an ID.
func (p *Pass) copiedIn(state, id string) bool {
	return slices.ContainsFunc(p.RefsTo(id), func(ref *inventory.Ref) bool {
		return ref.State == state && !ref.Data && ref.Role == inventory.Declared
	})
}
