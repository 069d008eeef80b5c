package reconcile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/enidrift/enidrift/internal/inventory"
)

// fix returns an incident's steps: look, restore traffic, then mend the states.
// Each step is safe to paste alone, and all are safe to paste together.
func (a *audit) fix(findings []*finding, groups []*group, roots []Root) []Step {
	var steps []Step
	for _, f := range findings {
		if f.advice != "" {
			var commands []string
			if f.command != nil {
				commands = append(commands, awsCommand(f.scope, f.command...))
			}
			look := step(StepInspect, f.advice, f.scope, f.Locations[0].State, nil, commands...)
			if !slices.ContainsFunc(steps, func(s Step) bool { return s.String() == look.String() }) {
				steps = append(steps, look)
			}
		}
	}
	for _, g := range groups {
		steps = append(steps, groupSteps(g, findings)...)
	}
	for _, work := range a.statesToApply(findings, groups) {
		steps = append(steps, a.terraformSteps(work, roots)...)
	}
	return steps
}

func step(kind StepKind, what string, scope inventory.Scope, state string, notes []string, commands ...string) Step {
	return Step{Kind: kind, Summary: what, Account: scope.Account, Region: scope.Region, State: state, Notes: notes, Commands: commands}
}

func awsCommand(scope inventory.Scope, args ...string) string {
	return shellescape.QuoteCommand(slices.Concat([]string{"aws"}, args, []string{"--region", scope.Region}))
}

// targetCommand writes an aws elbv2 command about some targets of the group.
func (g *group) targetCommand(verb string, targets []*target) string {
	args := slices.Concat([]string{"elbv2"}, strings.Fields(verb), []string{"--target-group-arn", g.arn, "--targets"})
	for _, t := range targets {
		spec := "Id=" + t.id
		if t.port != 0 {
			spec += fmt.Sprintf(",Port=%d", t.port)
		}
		if t.outside {
			spec += ",AvailabilityZone=all"
		}
		args = append(args, spec)
	}
	return awsCommand(g.scope, args...)
}

// confirm writes the command that succeeds once targets are fit to take over.
func (g *group) confirm(targets []*target) string {
	if len(g.live.Balancers) == 0 || !g.live.HealthChecks {
		// Nothing checks these targets, so they would never count as in service.
		return g.targetCommand("describe-target-health", targets)
	}
	return g.targetCommand("wait target-in-service", targets)
}

// toRegister returns the targets that findings want in a group, sorted.
func toRegister(g *group, findings []*finding) []*target {
	var targets []*target
	for _, f := range findings {
		if f.group == g {
			targets = append(targets, f.register...)
		}
	}
	slices.SortStableFunc(targets, compareTargets)
	return slices.CompactFunc(targets, func(a, b *target) bool { return compareTargets(a, b) == 0 })
}

func groupSteps(g *group, findings []*finding) []Step {
	register := toRegister(g, findings)
	var remove, strays []*target
	var state string
	for _, f := range findings {
		if f.group != g {
			continue
		}
		state = cmp.Or(state, f.Locations[0].State)
		if f.remove != nil {
			remove = append(remove, f.remove)
		}
		if f.stray != nil {
			strays = append(strays, f.stray)
		}
	}
	strays = inventory.Without(strays, remove)

	// keep is what must be in service before anything is taken out.
	keep := register
	if len(keep) == 0 {
		keep = slices.DeleteFunc(slices.Clone(g.targets), func(t *target) bool { return !t.serving() || slices.Contains(strays, t) })
	}
	name := shellWord(g.name)
	var steps []Step
	add := func(what string, commands ...string) {
		steps = append(steps, step(StepAWS, what, g.scope, state, nil, commands...))
	}

	switch {
	case len(register) > 0 && len(remove) > 0:
		add("Restore traffic through "+name+": register the live addresses, check them, and only then remove the old ones",
			g.targetCommand("register-targets", register), g.confirm(keep), g.targetCommand("deregister-targets", remove))
	case len(register) > 0:
		add("Register the missing targets of "+name+", and check them", g.targetCommand("register-targets", register), g.confirm(keep))
	case len(remove) == 0:
	case len(keep) > 0:
		add("Check the good targets of "+name+", and only then remove the bad ones", g.confirm(keep), g.targetCommand("deregister-targets", remove))
	case !slices.ContainsFunc(remove, func(t *target) bool { return t.state == "healthy" || t.state == "unavailable" }):
		add("Remove the bad targets of "+name+", none of which passes its health check", g.targetCommand("deregister-targets", remove))
	default:
		add("No replacement is known for the bad targets of "+name+": register one and see it healthy before you remove them",
			awsCommand(g.scope, "elbv2", "describe-target-health", "--target-group-arn", g.arn))
	}

	switch {
	case len(strays) == 0:
	case len(keep) > 0:
		add("If the extra targets of "+name+" are meant to be there, declare them and skip this step. If not, check the others and remove them",
			g.confirm(keep), g.targetCommand("deregister-targets", strays))
	default:
		add("No declared target of " + name + " is healthy, so leave the extra ones in place: declare them, or mend the others first")
	}
	return steps
}
