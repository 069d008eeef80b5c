package fix

import (
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

// Kind says what a step does. Its values are those of reconcile.StepKind.
type Kind string

// The kinds of step.
const (
	Inspect Kind = "inspect"
	AWS     Kind = "aws"
	Plan    Kind = "plan"
	Apply   Kind = "apply"
)

// Step is one step of a fix. It is safe to paste alone, and with the other steps of its fix.
type Step struct {
	Kind    Kind
	Summary string
	Scope   inventory.Scope
	State   string
	Notes   []string
	// Dir and Workspace say where Terraform's commands run, if that is known.
	Dir, Workspace string
	Commands       []Command
}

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

// Root says where and how the states that match a glob are applied. It converts from reconcile.Root.
type Root struct{ State, Dir, Workspace, Command string }

// Planner works out fixes.
type Planner struct {
	View  *topology.View
	Roots []Root
}

// Steps returns an incident's fix: look, restore traffic, and then bring the states up to date.
func (p Planner) Steps(in Incident) []Step {
	steps := inspect(in.Faults)
	byGroup := in.faultsByGroup()
	blocked := slices.ContainsFunc(in.Faults, func(f Fault) bool { return f.BlocksTargets })
	for _, g := range in.Groups {
		steps = append(steps, groupSteps(g, byGroup[g], blocked)...)
	}
	return append(steps, p.Applies(in)...)
}

// inspect returns a step for each distinct piece of advice.
func inspect(faults []Fault) []Step {
	var steps []Step
	given := map[[2]string]bool{}
	for _, f := range faults {
		if f.Advice == "" {
			continue
		}
		step := Step{Kind: Inspect, Summary: f.Advice, Scope: f.Scope, State: f.States[0]}
		key := [2]string{f.Advice}
		if f.Command != nil {
			step.Commands = []Command{awsCommand(f.Scope, f.Command...)}
			key[1] = step.Commands[0].shell()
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
