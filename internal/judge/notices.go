package judge

import (
	"cmp"
	"maps"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/rules"
	"github.com/enidrift/enidrift/internal/words"
)

func notices(facts *inventory.Facts, result *rules.Result) []results.Notice {
	all := slices.Clone(facts.Notices)
	if len(result.Scopes) == 0 && len(result.ExcludedScopes) > 0 {
		all = append(all, nothingSelected(result.ExcludedScopes))
	}
	return all
}

// nothingSelected warns of a filter that leaves out everything, as the bucket's region given as --region would.
func nothingSelected(excluded map[inventory.Scope]bool) results.Notice {
	var places []string
	for scope := range excluded {
		places = append(places, scope.Account+" "+scope.Region)
	}
	if places = inventory.Sorted(places); len(places) > 5 {
		places = append(places[:5], "others")
	}
	return results.Notice{Reason: results.NoticeNothingSelected,
		Message: "Nothing was checked: --account, --region or --shard leaves out every resource. They are in " + words.Series(places) + "."}
}

func skippedChecks(facts *inventory.Facts) []results.SkippedCheck {
	var skipped []results.SkippedCheck
	for _, check := range slices.Sorted(slices.Values(inventory.OptionalChecks)) {
		if facts.Checks.Mode(check) == inventory.Off {
			skipped = append(skipped, results.SkippedCheck{Check: string(check), Off: true, Denied: []string{}})
		}
	}
	return skipped
}

// notVerified lists each thing once, with every place that holds it.
func notVerified(facts *inventory.Facts, result *rules.Result) []results.Unverified {
	entries := slices.AppendSeq(slices.Clone(facts.NotVerified), maps.Keys(result.NotVerified))
	// An account that is already a gap need not be listed again for each optional check that could not reach it.
	unreachable := map[string]bool{}
	for gap := range result.Gaps {
		if gap.Reason == results.GapAccountUnreachable && gap.Account != "" {
			unreachable[gap.Account] = true
		}
	}
	entries = slices.DeleteFunc(entries, func(u inventory.Unverified) bool { return unreachable[u.Resource] })

	var all []results.Unverified
	position := map[inventory.Unverified]int{}
	for _, u := range entries {
		at := results.Location{State: u.State, Address: u.Address}
		u.State, u.Address = "", ""
		if _, listed := position[u]; !listed {
			position[u] = len(all)
			all = append(all, results.Unverified{Resource: u.Resource, Message: u.Message, Advice: u.Advice, Account: u.Scope.Account, Region: u.Scope.Region})
		}
		if own := &all[position[u]]; at != (results.Location{}) {
			own.Locations = append(own.Locations, at)
		}
	}
	for i := range all {
		all[i].Locations = sortedLocations(all[i].Locations)
	}
	slices.SortFunc(all, func(a, b results.Unverified) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region), cmp.Compare(a.Resource, b.Resource),
			cmp.Compare(a.Message, b.Message), cmp.Compare(a.Advice, b.Advice))
	})
	return all
}
