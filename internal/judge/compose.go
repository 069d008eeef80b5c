package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// Compose turns a draft into a finished report: it applies the ignore rules,
// merges findings that share a fingerprint, drops incidents that are left with
// none, gives the rest their severity and their findings' locations, sorts, and
// counts. Each finding of the draft needs a Fingerprint, an Incident and Locations.
func Compose(draft results.Report, opts results.Options) *results.Report {
	ignores := newIgnorer(opts)
	draft.Findings = merge(ignores.findings(draft.Findings))
	return finish(draft, ignores)
}

// finish completes a draft whose findings are final.
func finish(r results.Report, ignores *ignorer) *results.Report {
	r.SchemaVersion = 1
	r.Incidents = withFindings(r.Incidents, r.Findings)

	r.Gaps = slices.Clone(r.Gaps)
	slices.SortFunc(r.Gaps, func(a, b results.Gap) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region), cmp.Compare(a.State, b.State),
			cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Call, b.Call), cmp.Compare(a.Message, b.Message))
	})
	r.Gaps = notNil(ignores.gaps(slices.CompactFunc(r.Gaps, func(a, b results.Gap) bool {
		// One failing call is one gap, however many ways it failed.
		if a.Call != "" {
			a.Message = b.Message
		}
		return a == b
	})))

	r.Notices = notNil(slices.Concat(r.Notices, ignores.notices()))
	slices.SortFunc(r.Notices, func(a, b results.Notice) int {
		return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.State, b.State), cmp.Compare(a.Message, b.Message))
	})
	r.Notices = slices.Compact(r.Notices)

	r.Findings, r.NotVerified, r.SkippedChecks = notNil(r.Findings), notNil(r.NotVerified), notNil(r.SkippedChecks)
	r.Applies = completeSteps(r.Applies)
	r.Summary.Findings, r.Summary.Gaps = len(r.Findings), len(r.Gaps)
	r.Summary.Ignored = ignores.count(r.Findings)
	return &r
}

// merge makes one finding of those that share a fingerprint. The most severe
// speaks for all, and the result is sorted.
func merge(findings []results.Finding) []results.Finding {
	slices.SortStableFunc(findings, func(a, b results.Finding) int {
		return cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region), cmp.Compare(a.Resource, b.Resource),
			cmp.Compare(a.Fingerprint, b.Fingerprint), slices.CompareFunc(a.Locations, b.Locations, compareLocations))
	})
	var merged []results.Finding
	index := map[string]int{}
	for _, f := range findings {
		if i, seen := index[f.Fingerprint]; seen {
			merged[i].Locations = append(merged[i].Locations, f.Locations...)
			continue
		}
		index[f.Fingerprint] = len(merged)
		if len(f.Locations) > 0 {
			f.State, f.Address = f.Locations[0].State, f.Locations[0].Address
		}
		f.Related = notNil(inventory.Sorted(slices.Clone(f.Related)))
		f.Locations = slices.Clone(f.Locations)
		merged = append(merged, f)
	}
	for i, f := range merged {
		first := results.Location{State: f.State, Address: f.Address}
		all := sortedLocations(f.Locations)
		if at := slices.Index(all, first); at > 0 {
			all = slices.Insert(slices.Delete(all, at, at+1), 0, first)
		}
		merged[i].Locations = all
	}
	return merged
}

func withFindings(incidents []results.Incident, findings []results.Finding) []results.Incident {
	byIncident := map[string][]results.Finding{}
	for _, f := range findings {
		byIncident[f.Incident] = append(byIncident[f.Incident], f)
	}
	kept := []results.Incident{}
	for _, in := range incidents {
		own := byIncident[in.ID]
		if len(own) == 0 {
			continue
		}
		delete(byIncident, in.ID)
		in.Severity = own[0].Severity
		in.Locations = slices.Clone(in.Locations)
		for _, f := range own {
			in.Locations = append(in.Locations, f.Locations...)
		}
		in.Locations = sortedLocations(in.Locations)
		in.Steps, in.Fix = completeSteps(in.Steps), nil
		for _, step := range in.Steps {
			in.Fix = append(in.Fix, step.String())
		}
		in.Fix, in.Paths, in.Path, in.Chain = notNil(in.Fix), notNil(in.Paths), notNil(in.Path), notNil(in.Chain)
		kept = append(kept, in)
	}
	slices.SortFunc(kept, func(a, b results.Incident) int {
		return cmp.Or(results.CompareUrgency(a, b), cmp.Compare(outages(b), outages(a)), cmp.Compare(a.Account, b.Account),
			cmp.Compare(a.Region, b.Region), cmp.Compare(strings.ToLower(a.Title), strings.ToLower(b.Title)), cmp.Compare(a.ID, b.ID))
	})
	return kept
}

// outages counts the paths of an incident that does harm.
func outages(in results.Incident) int {
	if in.Harm == "" {
		return 0
	}
	return in.PathCount
}

// completeSteps returns a copy in which no list is nil.
func completeSteps(steps []results.Step) []results.Step {
	complete := make([]results.Step, len(steps))
	for i, step := range steps {
		step.Notes, step.Commands = notNil(step.Notes), notNil(step.Commands)
		complete[i] = step
	}
	return complete
}

func compareLocations(a, b results.Location) int {
	return cmp.Or(cmp.Compare(a.State, b.State), cmp.Compare(a.Address, b.Address))
}

func sortedLocations(locations []results.Location) []results.Location {
	slices.SortFunc(locations, compareLocations)
	return notNil(slices.Compact(locations))
}

func notNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
