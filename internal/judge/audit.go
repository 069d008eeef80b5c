// Package judge turns what the rules and the paths say into a report. It gives each finding its severity,
// applies the ignore rules, and groups findings into incidents. It does no I/O and reads no clock.
package judge

import (
	"maps"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/rules"
	"github.com/enidrift/enidrift/internal/topology"
)

// Options shapes a report.
type Options struct {
	results.Options
	// WantsStages, unless nil, is asked about each path that is OK and has no finding. If it
	// says no, that path is listed without its stages, which saves memory in a large audit.
	WantsStages func(pathID string) bool
	// Unabridged lists every stage on every path, even those that many paths share. It suits an audit of a few paths.
	Unabridged bool
}

// Report is a report with what alert memory needs to know of its run.
type Report struct {
	results.Report
	// Coverage says what the run checked.
	Coverage Coverage `json:"-"`
	// Tags holds, by incident ID, the kept tags of each of the incident's recorded resources.
	Tags map[string][]map[string]string `json:"-"`
}

// Rules describes the audit rules.
func Rules() []results.Rule {
	all := make([]results.Rule, len(rules.All))
	for i, r := range rules.All {
		all[i] = results.Rule{ID: r.ID, Family: results.FamilyAudit, Severity: r.Severity, Fires: r.Fires, Quiet: r.Quiet, Fix: r.Fix}
	}
	return all
}

// finding is a reported Finding with the verdict behind it.
type finding struct {
	results.Finding
	verdict *rules.Finding
}

// Audit judges the indexed facts. The same facts and options give the same report.
func Audit(ix *topology.Index, opts Options) *Report {
	facts := ix.Facts
	result := rules.Run(topology.NewView(ix), rules.NewTally())
	paths := newPathSet(result, opts)
	holdUnconfirmed(result, facts.FirstSeen)
	for _, f := range result.Findings {
		f.Severity = paths.severityOf(f)
	}
	holdOverdue(result, paths)

	ignores := newIgnorer(opts.Options)
	ignores.complete = !facts.Narrowed
	var findings []finding
	for _, verdict := range result.Findings {
		if left := ignores.findings([]results.Finding{reported(verdict)}); len(left) > 0 {
			findings = append(findings, finding{left[0], verdict})
		}
	}
	draft := tellIncidents(result.View, paths, findings, opts.Roots)

	for _, gap := range facts.Gaps {
		result.Gaps[gap] = true
	}
	draft.Gaps, draft.Notices = slices.Collect(maps.Keys(result.Gaps)), notices(facts, result)
	draft.NotVerified, draft.SkippedChecks = notVerified(facts, result), skippedChecks(facts)
	draft.Summary, draft.Paths = summarise(facts, result, paths), paths.listed()
	report := finish(draft, ignores)
	return &Report{*report, newCoverage(facts, result, ignores), tagsOf(report, facts.Tagged)}
}

func reported(f *rules.Finding) results.Finding {
	return results.Finding{Rule: f.Rule.ID, Severity: f.Severity, Fingerprint: f.Fingerprint, Incident: f.Incident(),
		Account: f.Scope.Account, Region: f.Scope.Region, Resource: f.Resource,
		Message: f.Message, Expected: f.Expected, Actual: f.Actual, Locations: locationsOf(f.At), Clue: f.Clue,
		Related: inventory.Without(append(slices.Clone(f.Related), f.Cause.ID), []string{"", f.Resource})}
}

func locationsOf(origins []*inventory.Origin) []results.Location {
	locations := make([]results.Location, len(origins))
	for i, o := range origins {
		locations[i] = o.Location()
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
		if firstSeen[f.Fingerprint] || firstSeen[f.Incident()] {
			return false
		}
		// What changes during an audit can hide one rule's finding behind another's.
		for _, rule := range rules.All {
			for _, id := range append([]string{f.Resource}, f.Related...) {
				result.Unchecked[rules.Subject{Rule: rule.ID, ID: id}] = true
			}
		}
		result.Gaps[results.Gap{Reason: results.GapUnconfirmed, Account: f.Scope.Account, Region: f.Scope.Region, Transient: true,
			Message: f.Cause.ID + " changed while findings were being confirmed. The next audit will judge it."}] = true
		return true
	})
}

func summarise(facts *inventory.Facts, result *rules.Result, paths *pathSet) results.Summary {
	s := results.Summary{States: len(facts.States), APICalls: facts.APICalls, Scopes: len(result.Scopes), Resources: len(result.Audited),
		StatesExcluded: facts.StatesExcluded, PassedOver: facts.PassedOver, Paths: len(paths.own), PathsDown: paths.downWithoutDrift(result)}
	for _, state := range facts.States {
		if state.Audited {
			s.StatesAudited++
		}
	}
	for id := range idsOf(result.Unchecked) {
		if result.Audited[id] {
			s.Resources--
		}
	}
	for id := range result.Excluded {
		if !result.Audited[id] {
			s.ResourcesExcluded++
		}
	}
	for _, g := range result.View.Groups.Audited() {
		for _, t := range g.Targets {
			if t.Verdict == topology.Unverified {
				s.TargetsNotVerified++
			}
		}
	}
	return s
}

// idsOf returns the resources that some checks were of.
func idsOf(checks ...map[rules.Subject]bool) map[string]bool {
	ids := map[string]bool{}
	for _, subjects := range checks {
		for subject := range subjects {
			ids[subject.ID] = true
		}
	}
	return ids
}
