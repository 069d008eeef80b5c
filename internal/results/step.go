package results

import (
	"fmt"
	"strings"

	"github.com/enidrift/enidrift/internal/words"
)

// StepKind says what a step of a fix does.
type StepKind string

// The kinds of step.
const (
	// StepInspect changes nothing.
	StepInspect StepKind = "inspect"
	// StepAWS changes something through the AWS CLI.
	StepAWS StepKind = "aws"
	// StepPlan saves a Terraform plan, and StepApply applies it.
	StepPlan  StepKind = "plan"
	StepApply StepKind = "apply"
	// StepEdit changes Terraform's configuration or enidrift's.
	StepEdit StepKind = "edit"
)

// Step is one step of a fix. Its sentences are safe as shell comments.
type Step struct {
	Kind StepKind `json:"kind"`
	// Summary says what to do, without a full stop.
	Summary string `json:"summary"`
	// Account, Region and State say where. A plan check leaves them empty.
	Account string `json:"account"`
	Region  string `json:"region"`
	State   string `json:"state"`
	// Notes are sentences to read before running the commands.
	Notes []string `json:"notes"`
	// Commands are quoted for a POSIX shell. Each must run only if the one before it succeeded.
	Commands []string `json:"commands"`
	// Code is HCL to merge into the configuration. Only plan checks set it.
	Code string `json:"code"`
	// RefreshOnly marks a plan or an apply that changes the state, and nothing in AWS.
	RefreshOnly bool `json:"refresh_only,omitempty"`
}

// These notes hold for the Terraform steps of any state, so a reader needs each only once.
const (
	NoteFolder  = "Run it in the folder of that state."
	NoteLineage = "It stops unless this folder holds the state that was audited."
)

// Where says in which account, region and state the step runs. It is "" for a step of a plan check.
func (s Step) Where() string {
	if s.State == "" {
		return ""
	}
	return fmt.Sprintf("Account %s, region %s, state %s", s.Account, s.Region, words.Quote(s.State))
}

// Script returns the step's commands as one shell list that stops at the first failure, or its code.
func (s Step) Script() string { return strings.Join(s.Commands, " &&\n") + s.Code }

// String returns the step as Incident.Fix holds it: comments, and then its script.
func (s Step) String() string {
	lines := []string{"# " + s.Summary + "."}
	if where := s.Where(); where != "" {
		lines = append(lines, "# "+where)
	}
	for _, note := range s.Notes {
		lines = append(lines, "# "+note)
	}
	if script := s.Script(); script != "" {
		lines = append(lines, script)
	}
	return strings.Join(lines, "\n")
}
