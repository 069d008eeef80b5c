// Package preflight checks a Terraform plan for what would fail, or break a
// network path, once it is applied. It does no I/O.
package preflight

import (
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// Input is a plan and what is known around it.
type Input struct {
	Plan *tfstate.Plan
	// Name is the plan's file name. It stands as the State of the plan's own findings.
	Name string
	// States holds the records of other states, or is nil. It may include the plan's own.
	States *inventory.Records
	// Networks says which VPC holds the addresses of some ranges.
	Networks []inventory.Network
	// DeadAddresses lists addresses that the caller knows no target should have.
	DeadAddresses []netip.Addr
	// Gaps and Summary are passed through to the report.
	Gaps    []results.Gap
	Summary results.Summary
}

type rule struct {
	results.Rule
	check func(*model) []problem
}

// rules is in the order of cause to effect: of the problems that share a root, the first names the incident.
var rules = []rule{forcedReplacement, addressConflict, staleENI, breaksReference, targetOutage, undoesResource, breaksPath, deadTarget,
	unknownKeys, invalidTarget, unorderedLookup, nullLookup, deferredRead}

// Rules documents the plan rules.
func Rules() []results.Rule {
	docs := make([]results.Rule, len(rules))
	for i, r := range rules {
		docs[i] = r.Rule
		docs[i].Family = results.FamilyPlan
	}
	return docs
}

// problem is a finding, with what its incident needs.
type problem struct {
	// severity is the rule's own if empty.
	severity results.Severity
	// root is the cause. Problems that share it make one incident.
	root subject
	// about tells apart the findings of one rule on one root.
	about                []string
	at                   []results.Location
	title, cause, impact string
	expected, actual     string
	related, chain       []string
	// order says which order of applies avoids the harm. It leads the fix.
	order step
	fix   []step
	// paths holds the closed paths, as they are after the apply.
	paths []results.Path
	// failsPlan is set if the problem is a reason why planning failed.
	failsPlan bool
}

// subject is an AWS resource or, where there is none yet, a Terraform address.
type subject struct {
	id    string
	scope inventory.Scope
}

// Check runs every plan rule. An errored plan that none explains is a gap.
func Check(in Input, opts results.Options) *results.Report {
	m := newModel(in)
	draft := results.Report{Summary: in.Summary}
	incidents := map[subject]*incident{}
	failsPlan := map[string]bool{}
	for _, r := range rules {
		for _, p := range r.check(m) {
			// What follows from a needless replacement joins its incident, and goes away with its fix.
			root, follows := m.causes[p.root]
			if !follows {
				root = p.root
			} else if r.ID != forcedReplacement.ID {
				p.order, p.fix = step{}, nil
			}
			p.cause = sentence(p.cause)
			finding := m.finding(r.Rule, p, root)
			failsPlan[finding.Fingerprint] = failsPlan[finding.Fingerprint] || p.failsPlan
			if incidents[root] == nil {
				incidents[root] = m.newIncident(finding.Incident, root, p)
			}
			finding.Explains = incidents[root].add(p)
			draft.Findings = append(draft.Findings, finding)
		}
	}
	for _, in := range incidents {
		draft.Incidents = append(draft.Incidents, in.Incident)
	}
	draft.Gaps = slices.Concat(in.Gaps, m.gaps)
	m.summarise(&draft)

	// Ignores can remove the explanation, so only the composed report tells whether one is left.
	report := judge.Compose(draft, opts)
	if in.Plan.Errored && !slices.ContainsFunc(report.Findings, func(f results.Finding) bool { return failsPlan[f.Fingerprint] }) {
		draft.Gaps = append(draft.Gaps, results.Gap{Reason: results.GapPlanErrored, State: in.Name,
			Message: "Planning failed for a reason that no rule explains, so part of the configuration is unchecked. " +
				"Plan JSON does not hold the error: fix what `terraform plan` printed, and check again."})
		report = judge.Compose(draft, opts)
	}
	m.hideKeys(report)
	return report
}

func (m *model) finding(r results.Rule, p problem, incident subject) results.Finding {
	f := results.Finding{
		Rule: r.ID, Severity: r.Severity,
		Fingerprint: inventory.Fingerprint(r.ID, p.root.scope, append([]string{p.root.id}, p.about...)...),
		Incident:    inventory.Fingerprint("plan", incident.scope, incident.id),
		Resource:    p.root.id, Related: p.related, Locations: p.at,
		Message: p.cause + " " + p.impact, Expected: p.expected, Actual: p.actual,
	}
	if p.severity != "" {
		f.Severity = p.severity
	}
	f.Account, f.Region = m.showScope(p.root.scope)
	return f
}
