package reconcile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/enidrift/enidrift/internal/inventory"
)

// fix returns an incident's steps: look, restore traffic, then mend the states.
// Each step is safe to paste alone, and all are safe to paste together.
func (a *audit) fix(findings []*finding, groups []*group, roots []Root) []string {
	var steps []string
	for _, f := range findings {
		if f.advice != "" {
			var commands []string
			if f.command != nil {
				commands = append(commands, awsCommand(f.scope, f.command...))
			}
			steps = inventory.AppendNew(steps, step(f.advice, f.scope, f.Locations[0].State, nil, commands...))
		}
	}
	for _, g := range groups {
		steps = append(steps, groupSteps(g, findings)...)
	}
	for _, work := range statesToApply(findings) {
		steps = append(steps, a.terraformSteps(work, roots)...)
	}
	return steps
}

// step writes a comment that says what to do and where, then notes, then commands that stop at the first failure.
func step(what string, scope inventory.Scope, state string, notes []string, commands ...string) string {
	lines := []string{"# " + what + ".", fmt.Sprintf("# Account %s, region %s, state %s", scope.Account, scope.Region, shellWord(state))}
	for _, note := range notes {
		lines = append(lines, "# "+note)
	}
	if len(commands) > 0 {
		lines = append(lines, strings.Join(commands, " &&\n"))
	}
	return strings.Join(lines, "\n")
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
		args = inventory.AppendNew(args, spec)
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

func groupSteps(g *group, findings []*finding) []string {
	var register, remove, strays []*target
	var state string
	for _, f := range findings {
		if f.group != g {
			continue
		}
		state = cmp.Or(state, f.Locations[0].State)
		register = append(register, f.register...)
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
	var steps []string
	add := func(what string, commands ...string) {
		steps = append(steps, step(what, g.scope, state, nil, commands...))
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

// stateWork is what one state needs.
type stateWork struct {
	state string
	scope inventory.Scope
	edits []string
	// upstream is set if the state is the source of some value, and so goes first.
	upstream bool
}

func statesToApply(findings []*finding) []*stateWork {
	byState := map[string]*stateWork{}
	for _, f := range findings {
		for _, location := range f.Locations {
			if !f.apply {
				break
			}
			work := byState[location.State]
			if work == nil {
				work = &stateWork{state: location.State, scope: f.scope}
				byState[location.State] = work
			}
			work.upstream = work.upstream || !f.downstream && f.group == nil
			if f.edit != "" {
				work.edits = inventory.AppendNew(work.edits, f.edit)
			}
		}
	}
	return slices.SortedFunc(maps.Values(byState), func(a, b *stateWork) int {
		switch {
		case a.upstream == b.upstream:
			return cmp.Compare(a.state, b.state)
		case a.upstream:
			return -1
		}
		return 1
	})
}

const planFile = "enidrift.tfplan"

// terraformSteps saves a plan, and applies it in a second step so that it can be read between.
func (a *audit) terraformSteps(work *stateWork, roots []Root) []string {
	info := a.States[work.state]
	var root Root
	if i := slices.IndexFunc(roots, func(r Root) bool { return matchGlob(r.State, work.state) }); i >= 0 {
		root = roots[i]
	}
	tool := shellescape.Quote(cmp.Or(root.Command, "terraform"))
	notes := work.edits

	var enter []string
	if dir := cmp.Or(root.Dir, info.Dir); dir != "" {
		enter = append(enter, "cd -- "+shellescape.Quote(dir))
	} else {
		notes = append(slices.Clone(notes), "Run it in the folder of that state.")
	}
	if workspace := cmp.Or(root.Workspace, info.Workspace); workspace != "" {
		enter = append(enter, "export TF_WORKSPACE="+shellescape.Quote(workspace))
	}
	within := func(commands ...string) string {
		chain := strings.Join(slices.Concat(enter, commands), " && ")
		if len(enter) > 0 {
			return "(" + chain + ")"
		}
		return chain
	}

	// The lineage stops a plan in the wrong folder, and a plan left by an earlier try must not be applied.
	plan := []string{"rm -f " + planFile}
	if info.Lineage != "" {
		plan = append(plan, fmt.Sprintf("%s state pull | grep -F %s", tool, shellescape.Quote(info.Lineage)))
	}
	plan = append(plan, tool+" plan -out="+planFile)
	return []string{
		step("Save a plan", work.scope, work.state, notes, within(plan...)),
		step("Read that plan, then check and apply it", work.scope, work.state, nil,
			within(tool+" show -json "+planFile+" | enidrift plan -", tool+" apply "+planFile)),
	}
}
