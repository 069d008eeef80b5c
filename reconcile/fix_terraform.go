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

// stateWork is what one state needs.
type stateWork struct {
	state string
	scope inventory.Scope
	edits []string
	stage stage
	// refreshOnly keeps the apply from changing anything in AWS.
	refreshOnly bool
}

// stage orders applies, so that each state finds what it builds on already mended.
type stage int

const (
	managesSubnet stage = iota
	managesResource
	refersToIt
	importsIt
	targetsIt
)

func (a *audit) stageOf(f *finding, state string) stage {
	manages := a.managed[ownership{state, f.Resource}]
	switch {
	case manages && a.subnets[f.Resource] != nil:
		return managesSubnet
	case manages || a.managed[ownership{state, f.cause.id}]:
		return managesResource
	case f.group != nil:
		return targetsIt
	case f.imported:
		return importsIt
	}
	return refersToIt
}

// statesToApply returns the states that findings want applied, the upstream ones first.
func (a *audit) statesToApply(findings []*finding, groups []*group) []*stateWork {
	byState := map[string]*stateWork{}
	for _, f := range findings {
		if !f.apply {
			continue
		}
		for _, location := range f.Locations {
			work := byState[location.State]
			if work == nil {
				work = &stateWork{state: location.State, scope: f.scope, stage: targetsIt}
				byState[location.State] = work
			}
			work.stage = min(work.stage, a.stageOf(f, location.State))
			edit := f.edit
			if f.keepMove != "" && targetedOnlyElsewhere(groups, location.State) {
				work.refreshOnly, edit = true, f.keepMove
			}
			if edit != "" {
				work.edits = inventory.AppendNew(work.edits, edit)
			}
		}
	}
	return slices.SortedFunc(maps.Values(byState), func(a, b *stateWork) int {
		return cmp.Or(cmp.Compare(a.stage, b.stage), cmp.Compare(a.state, b.state))
	})
}

// targetedOnlyElsewhere reports whether groups front an endpoint, and the state
// declares none of their targets. Its plan would then move the endpoint back
// with nothing in it to warn that the targets die.
func targetedOnlyElsewhere(groups []*group, state string) bool {
	return len(groups) > 0 && !slices.ContainsFunc(groups, func(g *group) bool {
		return slices.ContainsFunc(g.declarations, func(d *inventory.Target) bool { return d.State == state })
	})
}

const planFile = "enidrift.tfplan"

// terraformSteps saves a plan, and applies it in a second step so that it can be read between.
func (a *audit) terraformSteps(work *stateWork, roots []Root) []Step {
	info := a.States[work.state]
	var root Root
	if i := slices.IndexFunc(roots, func(r Root) bool { return inventory.MatchState(r.State, work.state) }); i >= 0 {
		root = roots[i]
	}
	tool := shellescape.Quote(cmp.Or(root.Command, info.Command, "terraform"))
	notes := slices.Clone(work.edits)

	var enter []string
	if dir := cmp.Or(root.Dir, info.Dir); dir != "" {
		enter = append(enter, "cd -- "+shellescape.Quote(dir))
	} else {
		notes = append(notes, "Run it in the folder of that state.")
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
		notes = append(notes, "If grep prints nothing, it stops: the folder or workspace holds another state.")
	}
	what, save := "Save a plan", tool+" plan -out="+planFile
	if work.refreshOnly {
		what, save = "Save a plan that records the change and alters nothing in AWS", save+" -refresh-only"
	}
	plan = append(plan, save)
	return []Step{
		step(StepPlan, what, work.scope, work.state, notes, within(plan...)),
		step(StepApply, "Read that plan, then check and apply it", work.scope, work.state, nil,
			within(tool+" show -json "+planFile+" | enidrift plan -", tool+" apply "+planFile)),
	}
}
