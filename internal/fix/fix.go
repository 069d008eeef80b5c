package fix

import (
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// Fault is what a fix needs to know of a finding.
type Fault struct {
	Remedy
	topology.Resource
	// Cause is the ID of the resource at the root of its incident.
	Cause string
	// States names the states that hold the value at fault. There is at least one.
	States []string
}

// Incident is the findings that share a cause, and the groups on their paths.
type Incident struct {
	Faults []Fault
	Groups []*topology.TargetGroup
}

func (in Incident) faultsByGroup() map[*topology.TargetGroup][]Fault {
	byGroup := map[*topology.TargetGroup][]Fault{}
	for _, f := range in.Faults {
		byGroup[f.Group] = append(byGroup[f.Group], f)
	}
	return byGroup
}

// Planner works out fixes.
type Planner struct {
	Index *topology.Index
	Roots []results.Root
}

// Steps returns an incident's fix: look, restore traffic, and then bring the states up to date.
func (p Planner) Steps(in Incident) []results.Step {
	steps := append(undo(in.Faults), inspect(in.Faults)...)
	byGroup := in.faultsByGroup()
	blocked := slices.ContainsFunc(in.Faults, func(f Fault) bool { return f.BlocksTargets })
	for _, g := range in.Groups {
		steps = append(steps, groupSteps(g, byGroup[g], blocked)...)
	}
	return append(steps, p.Applies(in)...)
}

// undo returns a step for each distinct command that takes back what was added.
func undo(faults []Fault) (steps []results.Step) {
	given := map[string]bool{}
	for _, f := range faults {
		if key := strings.Join(f.UndoCommand, " "); key != "" && !given[key] {
			step := newStep(results.StepAWS, f.Undo, f.Scope, f.States[0])
			step.Commands = shellLines(awsCommand(f.Scope, f.UndoCommand...))
			given[key], steps = true, append(steps, step)
		}
	}
	return steps
}

// inspect returns a step for each distinct piece of advice.
func inspect(faults []Fault) []results.Step {
	var steps []results.Step
	given := map[[2]string]bool{}
	for _, f := range faults {
		if f.Advice == "" {
			continue
		}
		step := newStep(results.StepInspect, f.Advice, f.Scope, f.States[0])
		key := [2]string{f.Advice}
		if f.Command != nil {
			step.Commands = shellLines(awsCommand(f.Scope, f.Command...))
			key[1] = step.Commands[0]
		}
		if !given[key] {
			given[key], steps = true, append(steps, step)
		}
	}
	return steps
}

func awsCommand(scope inventory.Scope, args ...string) Command {
	return Command{Args: slices.Concat([]string{"aws"}, args, []string{"--region", scope.Region})}
}

func newStep(kind results.StepKind, summary string, scope inventory.Scope, state string) results.Step {
	return results.Step{Kind: kind, Summary: summary, Account: scope.Account, Region: scope.Region, State: state}
}
