package fix

import (
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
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
	// Blocked holds those of Groups whose load balancers cannot reach their targets.
	Blocked []*topology.TargetGroup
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

// OtherBreak is another incident that keeps the same path down.
type OtherBreak struct {
	ID string
	Incident
}

// Steps returns an incident's fix: restore traffic, and then bring the states up to date.
func (p Planner) Steps(in Incident, others ...OtherBreak) []results.Step {
	steps, all := p.directSteps(in), []Incident{in}
	var ids []string
	for _, other := range others {
		for _, step := range p.directSteps(other.Incident) {
			if !slices.ContainsFunc(steps, func(s results.Step) bool { return s.String() == step.String() }) {
				steps = append(steps, step)
			}
		}
		all, ids = append(all, other.Incident), append(ids, other.ID)
	}
	steps = append(steps, p.Applies(all...)...)
	if len(ids) > 0 && len(steps) > 0 {
		steps[0].Notes = append(slices.Clip(steps[0].Notes), "The path is broken elsewhere too, so these steps also fix incident "+words.Series(ids)+".")
	}
	return steps
}

// directSteps returns the steps that need no Terraform. What brings traffic back leads, and what only removes comes after a look.
func (p Planner) directSteps(in Incident) []results.Step {
	restoring, in := p.prepare(in)
	restoring = append(restoring, undo(in.Faults)...)
	var tidying []results.Step
	byGroup := in.faultsByGroup()
	blocked := slices.ContainsFunc(in.Faults, func(f Fault) bool { return f.BlocksTargets })
	for _, g := range in.Groups {
		steps := groupSteps(g, byGroup[g], blocked || slices.Contains(in.Blocked, g))
		if len(changesOf(byGroup[g]).register) > 0 {
			restoring = append(restoring, steps...)
		} else {
			tidying = append(tidying, steps...)
		}
	}
	return slices.Concat(restoring, inspect(in.Faults), tidying)
}

// prepare returns the steps that restore an incident's cause, and its faults without the remedies that become needless once that is back.
func (p Planner) prepare(in Incident) ([]results.Step, Incident) {
	steps, in := p.restoreSubnets(in)
	if slices.ContainsFunc(in.Faults, func(f Fault) bool {
		return f.ID == f.Cause && f.Apply && !f.NextHop && p.Index.Manages(f.States[0], f.ID)
	}) {
		for i, f := range in.Faults {
			if f.NextHop {
				in.Faults[i].Remedy = Remedy{Apply: true}
			}
		}
	}
	return steps, in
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
