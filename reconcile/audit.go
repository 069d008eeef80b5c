package reconcile

import (
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/rules"
	"github.com/enidrift/enidrift/internal/topology"
)

// Snapshot is all that a collector read for one audit. It is opaque.
type Snapshot = inventory.Sealed

// Needs tells a collector what the rules want to know next.
//
// Deprecated: Package collector asks the rules itself, and the result is of no use to other callers.
func Needs(snapshot Snapshot) inventory.Needs { return rules.Needs(inventory.Open(snapshot)) }

// Rules describes the audit rules.
func Rules() []Rule {
	all := make([]Rule, len(rules.All))
	for i, r := range rules.All {
		all[i] = Rule{ID: r.ID, Family: FamilyAudit, Severity: Severity(r.Severity), Fires: r.Fires, Quiet: r.Quiet, Fix: r.Fix}
	}
	return all
}

// finding is a reported Finding with the verdict behind it.
type finding struct {
	Finding
	verdict *rules.Finding
}

// Audit judges a snapshot. The same snapshot and options give the same report.
func Audit(snapshot Snapshot, opts Options) *Report {
	facts := inventory.Open(snapshot)
	result := rules.Run(facts)
	holdUnconfirmed(result, facts.FirstSeen)
	paths := newPathSet(result, opts.WantsStages)
	holdOverdue(result, paths)

	ignores := newIgnorer(opts)
	ignores.complete = !facts.Narrowed
	var findings []finding
	for _, verdict := range result.Findings {
		if left := ignores.findings([]Finding{reported(verdict)}); len(left) > 0 {
			findings = append(findings, finding{left[0], verdict})
		}
	}
	draft := tellIncidents(result.View, paths, findings, opts.Roots)

	for _, gap := range facts.Gaps {
		result.Gaps[gap] = true
	}
	for gap := range result.Gaps {
		draft.Gaps = append(draft.Gaps, Gap(gap.Reported()))
	}
	draft.Notices = notices(facts, result)
	draft.NotVerified, draft.SkippedChecks = notVerified(facts, result), skippedChecks(facts)
	draft.Summary = summarise(facts, result, paths)

	report := finish(draft, ignores)
	report.Coverage = newCoverage(facts, result, ignores)
	// This comes last, when the facts can be freed to make room for it.
	slices.SortFunc(paths.all, comparePaths)
	report.Paths = reportedPaths(paths.all)
	return report
}

func reported(f *rules.Finding) Finding {
	return Finding{Rule: f.Rule.ID, Severity: Severity(f.Severity), Fingerprint: f.Fingerprint, Incident: f.Incident,
		Account: f.Scope.Account, Region: f.Scope.Region, Resource: f.Resource,
		Message: f.Message, Expected: f.Expected, Actual: f.Actual, Locations: locationsOf(f.At),
		Related: inventory.Without(append(slices.Clone(f.Related), f.Cause.ID), []string{"", f.Resource})}
}

func locationsOf(origins []*inventory.Origin) []Location {
	locations := make([]Location, len(origins))
	for i, o := range origins {
		locations[i] = Location{o.State, o.Address}
	}
	return sortedLocations(locations)
}

// holdUnconfirmed turns what only the second of two passes saw into a gap. A
// new finding in an incident that both passes saw stays.
func holdUnconfirmed(result *rules.Result, firstSeen map[string]bool) {
	if firstSeen == nil {
		return
	}
	result.Findings = slices.DeleteFunc(result.Findings, func(f *rules.Finding) bool {
		if firstSeen[f.Fingerprint] || firstSeen[f.Incident] {
			return false
		}
		// What changes during an audit can hide one rule's finding behind another's.
		for _, rule := range rules.All {
			for _, id := range append([]string{f.Resource}, f.Related...) {
				result.Unchecked[rules.Subject{Rule: rule.ID, ID: id}] = true
			}
		}
		result.Gaps[inventory.Gap{Reason: inventory.GapUnconfirmed, Account: f.Scope.Account, Region: f.Scope.Region, Transient: true,
			Message: f.Cause.ID + " changed while findings were being confirmed. The next audit will judge it."}] = true
		return true
	})
}

func summarise(facts *inventory.Facts, result *rules.Result, paths *pathSet) Summary {
	s := Summary{States: len(facts.States), APICalls: facts.APICalls, Scopes: len(result.Scopes), Resources: len(result.Audited),
		StatesExcluded: facts.StatesExcluded, PassedOver: facts.PassedOver, Paths: len(paths.all), PathsDown: paths.down()}
	for _, state := range facts.States {
		if state.Audited {
			s.StatesAudited++
		}
	}
	for id := range uncheckedResources(result) {
		if result.Audited[id] {
			s.Resources--
		}
	}
	for id := range result.Excluded {
		if !result.Audited[id] {
			s.ResourcesExcluded++
		}
	}
	for _, g := range result.View.AuditedGroups() {
		for _, t := range g.Targets {
			if t.Verdict == topology.Unverified {
				s.TargetsNotVerified++
			}
		}
	}
	return s
}

// uncheckedResources returns the IDs that some rule could not check.
func uncheckedResources(result *rules.Result) map[string]bool {
	ids := map[string]bool{}
	for subject := range result.Unchecked {
		ids[subject.ID] = true
	}
	return ids
}
