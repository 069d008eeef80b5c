// Package rules holds the audit rules, one to a file. It does no I/O and reads no clock.
package rules

import (
	"cmp"
	"slices"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// Rule is an audit rule. Its check asks for the live facts that it needs, reports
// only on facts that are known, and does not depend on any other rule.
type Rule struct {
	ID string
	// Severity is the rule's usual one.
	Severity results.Severity
	// Fires, Quiet and Fix are its entry in the rule reference.
	Fires, Quiet, Fix string
	// Impact says what follows from a finding. It stands only for an incident that costs no path any traffic.
	Impact string

	check func(*Pass)
}

// Pass is all that a rule sees: the estate to ask about, and a way to report.
type Pass struct {
	*topology.View
	Net  *network.Network
	rule *Rule
	out  *Result
}

// Verdict is what a rule reports when it fires.
type Verdict struct {
	// Scope, Resource and Identity make the fingerprint, with the rule's ID.
	Scope    inventory.Scope
	Resource string
	Identity []string
	// Related must name the ID that was given to Check, unless Resource does.
	Related []string
	// Severity overrides the rule's. It is what the fault is worth in itself: the judgement raises it if a path breaks there.
	Severity results.Severity
	// Standing, unless it is Declared, makes the finding info, and says what a path must lose for it to have its Severity.
	Standing network.Standing
	// At lists the records that hold the value at fault. There is at least one.
	At []*inventory.Origin

	// Cause decides the incident. The zero value means the resource itself.
	Cause topology.Resource
	// Title heads the incident, and Why explains it, if this finding leads it. An empty Why means the Message.
	Title, Why                string
	Message, Expected, Actual string
	// Target is set if the finding is about one target of Group.
	Target *topology.Target
	// Impact overrides the rule's.
	Impact string
	// Stages names the stages of paths that the finding is about. Nil means the one that its Resource is.
	Stages []paths.Key
	// Clue serves the search of CloudTrail.
	Clue results.Clue

	fix.Remedy
}

// Check runs check for a record of the resource with this ID, if the record is expected
// to match AWS and is this run's to audit. If anything that check asks for is
// unknown, this rule's earlier findings on the resource are not taken as fixed.
func (p *Pass) Check(o *inventory.Origin, id string, check func()) {
	if p.auditable(o, id) {
		p.track(id, check)
	}
}

func (p *Pass) auditable(o *inventory.Origin, id string) bool {
	switch {
	case o.Deposed:
	case !p.InFocus(o, id) || !o.Auditable() || p.Locked(id):
		p.Unchecked(id)
	case p.out.Tally == nil:
		return p.InScope(o.Scope)
	case !p.InScope(o.Scope):
		p.out.Excluded[id], p.out.ExcludedScopes[o.Scope] = true, true
	default:
		p.out.Audited[id], p.out.Scopes[o.Scope] = true, true
		return true
	}
	return false
}

// track runs check, and attributes its AWS queries to id.
func (p *Pass) track(id string, check func()) {
	before := len(p.out.Findings)
	behind := p.AWS.Conclude(check)
	if behind.Incomplete {
		p.Unchecked(id)
	} else if behind.Skipped && p.out.Tally != nil {
		p.out.Skipped[Subject{p.rule.ID, id}] = true
	}
	for _, f := range p.out.Findings[before:] {
		f.Evidence = cmp.Or(f.Evidence, behind)
	}
}

// Unchecked notes that this rule could not check the resource with this ID.
func (p *Pass) Unchecked(id string) {
	if p.out.Tally != nil {
		p.out.Unchecked[Subject{p.rule.ID, id}] = true
	}
}

// Report raises a finding. Call it only from within a check.
func (p *Pass) Report(v Verdict) {
	v.Cause = cmp.Or(v.Cause, topology.Resource{ID: v.Resource, Scope: v.Scope})
	p.AWS.Optionally(func() {
		// Everything in a VPC goes before it does, and is then one story.
		if vpc, deleted := p.Causes.DeletedVPC(v.Cause); deleted {
			v.Related, v.Cause = append(slices.Clone(v.Related), v.Cause.ID), vpc
			v.Title = "VPC " + paths.DescribeVPC(p.Index, vpc.ID) + " is gone"
			v.Why = "AWS no longer has VPC " + vpc.ID + ", nor what the states record in it."
		}
	})
	v.Cause = p.Causes.OrItsService(v.Cause)
	if v.Stages == nil {
		v.Stages = stage(v.Resource)
	}
	v.Severity, v.Impact = cmp.Or(v.Severity, p.rule.Severity), cmp.Or(v.Impact, p.rule.Impact)
	ifItCosts := v.Severity
	if v.Standing != network.Declared {
		v.Severity = results.Info
	}
	p.out.Findings = append(p.out.Findings, &Finding{Verdict: v, Rule: p.rule, IfItCosts: ifItCosts,
		Fingerprint: inventory.Fingerprint(p.rule.ID, v.Scope, append([]string{v.Resource}, v.Identity...)...)})
}

// infoIfPartial lowers a finding that a state which could not be read might explain.
func (p *Pass) infoIfPartial() results.Severity {
	return infoIf(p.Partial())
}

// infoIf returns Info, or else the empty severity that stands for the rule's own.
func infoIf(harmless bool) results.Severity {
	if harmless {
		return results.Info
	}
	return ""
}

func at(origins ...*inventory.Origin) []*inventory.Origin { return origins }

// stage names the stage that has an ID.
func stage(id string) []paths.Key { return []paths.Key{paths.KeyOf(id)} }
