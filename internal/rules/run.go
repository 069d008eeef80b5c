package rules

import (
	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// Finding is a verdict with what identifies it.
type Finding struct {
	Verdict
	Rule        *Rule
	Fingerprint string
	// IfItCosts is the severity that it has if a path loses what its Standing asks.
	IfItCosts results.Severity
	Evidence  *evidence.Evidence
}

// Incident returns the ID of the incident that the finding's cause leads to.
func (f *Finding) Incident() string {
	return inventory.Fingerprint("incident", f.Cause.Scope, f.Cause.ID)
}

// Subject is one rule's check of one resource.
type Subject struct{ Rule, ID string }

// TargetID names a target within its group, since addresses repeat between VPCs.
func TargetID(group, id string) string { return group + " " + id }

// Result is one run of all rules over the facts as they stand.
type Result struct {
	View *topology.View
	Net  *network.Network
	*evidence.Ledger
	// Findings are in the order of their rules.
	Findings []*Finding
	// Tally is nil in a run that only gathers questions.
	*Tally
}

// Tally says what a run checked.
type Tally struct {
	// Audited holds the IDs of the resources that some rule looked at, and Excluded those that were not this run's to audit.
	Audited, Excluded      map[string]bool
	Scopes, ExcludedScopes map[inventory.Scope]bool
	// Unchecked holds the checks that could not be completed, and Skipped those that need an optional check which is off, or something that cannot be verified.
	Unchecked, Skipped map[Subject]bool
}

// NewTally returns an empty Tally.
func NewTally() *Tally {
	return &Tally{Audited: map[string]bool{}, Excluded: map[string]bool{}, Scopes: map[inventory.Scope]bool{}, ExcludedScopes: map[inventory.Scope]bool{},
		Unchecked: map[Subject]bool{}, Skipped: map[Subject]bool{}}
}

// Run runs every rule. tally can be nil.
func Run(view *topology.View, tally *Tally) *Result {
	r := &Result{View: view, Net: network.New(view), Ledger: view.AWS, Tally: tally}
	for _, rule := range All {
		if rule.check != nil {
			rule.check(r.pass(rule))
		}
	}
	joinLostServers(r.Findings)
	r.noteDrift()
	return r
}

func (r *Result) pass(rule *Rule) *Pass { return &Pass{View: r.View, Net: r.Net, rule: rule, out: r} }

// noteDrift tells the network where something differs from its record, or could not be compared.
func (r *Result) noteDrift() {
	if r.View.Facts.Focus != nil {
		// The rules have not looked at everything, so anything may differ.
		return
	}
	drift := map[inventory.Scope]bool{}
	for _, f := range r.Findings {
		drift[f.Scope] = true
	}
	for g := range r.Gaps {
		drift[inventory.Scope{Account: g.Account, Region: g.Region}] = true
	}
	r.Net.NoteDrift(drift)
}
