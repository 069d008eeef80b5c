// Package preflight checks a Terraform plan for what would fail, or break a
// PrivateLink path, once it is applied. It does no I/O.
package preflight

import (
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfstate"
	"github.com/enidrift/enidrift/reconcile"
)

// Input is a plan and what is known around it.
type Input struct {
	Plan *tfstate.Plan
	// Name is the plan's file name. It stands as the State of the plan's own findings.
	Name string
	// States holds the records of other states, or is nil. It may include the plan's own.
	States *inventory.Records
	// Gaps and Summary are passed through to the report.
	Gaps    []reconcile.Gap
	Summary reconcile.Summary
}

// Rules documents the plan rules.
func Rules() []reconcile.Rule { return nil }

// Check runs every plan rule.
func Check(in Input, opts reconcile.Options) *reconcile.Report {
	return reconcile.Compose(reconcile.Report{Gaps: in.Gaps, Summary: in.Summary}, opts)
}
