package fix

import (
	"cmp"
	"maps"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// stateWork is what one state needs.
type stateWork struct {
	state string
	scope inventory.Scope
	edits []string
	// refreshOnly keeps the apply from changing anything in AWS.
	refreshOnly bool
	// dead lists addresses that the plan must not register.
	dead []string
}

// applyOrder sorts applies, so that each state finds what it builds on already fixed.
type applyOrder int

const (
	managesSubnet applyOrder = iota
	managesResource
	refersToIt
	importsIt
	targetsIt
)

func (p Planner) orderOf(f Fault, state string) applyOrder {
	manages := p.Index.Manages(state, f.ID)
	switch {
	case manages && p.Index.IsSubnet(f.ID):
		return managesSubnet
	case manages || p.Index.Manages(state, f.Cause):
		return managesResource
	case f.Group != nil:
		return targetsIt
	case f.Imported:
		return importsIt
	}
	return refersToIt
}

// Applies returns one plan and one apply for each state that the incidents need applied. They follow the
// order of the incidents, except that a state comes after those that it builds on in any incident.
func (p Planner) Applies(incidents ...Incident) []results.Step {
	byState, after := map[string]*stateWork{}, map[string][]string{}
	var wanted []string
	for _, in := range incidents {
		_, in = p.prepare(in)
		p.addWork(byState, in)
		states := p.statesInOrder(in)
		for i := 1; i < len(states); i++ {
			after[states[i]] = append(after[states[i]], states[i-1])
		}
		wanted = append(wanted, states...)
	}

	var steps []results.Step
	var add func(state string)
	add = func(state string) {
		work := byState[state]
		if work == nil {
			return
		}
		delete(byState, state)
		for _, earlier := range after[state] {
			add(earlier)
		}
		steps = append(steps, p.terraformSteps(work)...)
	}
	for _, state := range wanted {
		add(state)
	}
	return steps
}

// statesInOrder returns the states that an incident needs applied, the upstream ones first.
func (p Planner) statesInOrder(in Incident) []string {
	orders := map[string]applyOrder{}
	for _, f := range in.Faults {
		for _, state := range f.States {
			if earliest, listed := orders[state]; f.Apply && (!listed || p.orderOf(f, state) < earliest) {
				orders[state] = p.orderOf(f, state)
			}
		}
	}
	return slices.SortedFunc(maps.Keys(orders), func(a, b string) int { return cmp.Or(cmp.Compare(orders[a], orders[b]), cmp.Compare(a, b)) })
}

// addWork adds what one incident needs. A state is only refreshed if that is enough for every incident.
func (p Planner) addWork(byState map[string]*stateWork, in Incident) {
	declaresTargets := map[string]bool{}
	for _, g := range in.Groups {
		for _, d := range g.Declarations {
			declaresTargets[d.State] = true
		}
	}
	// The states that hold copies of an endpoint's addresses are in the same position as those that target them.
	followed := len(in.Groups) > 0
	for _, f := range in.Faults {
		for _, state := range f.States {
			declaresTargets[state], followed = declaresTargets[state] || f.Copied, followed || f.Copied
		}
	}
	needsChange, keepsMove := map[string]bool{}, map[string]bool{}
	for _, f := range in.Faults {
		if !f.Apply {
			continue
		}
		for _, state := range f.States {
			work := byState[state]
			if work == nil {
				work = &stateWork{state: state, scope: f.Scope, refreshOnly: true}
				byState[state] = work
			}
			needsChange[state] = needsChange[state] || !f.Refresh
			edit := f.Edit
			// A plan of this state would move the endpoint back, with nothing in it to warn that the targets die.
			if f.KeepMove != "" && followed && !declaresTargets[state] {
				keepsMove[state], edit = true, f.KeepMove
			}
			if edit != "" {
				work.edits = append(work.edits, edit)
			}
			if addr := deadAddress(f.Outdated, p.Index); addr != "" {
				work.dead = append(work.dead, addr)
			}
		}
	}
	for state, needed := range needsChange {
		byState[state].refreshOnly = byState[state].refreshOnly && (!needed || keepsMove[state])
	}
	faults := in.faultsByGroup()
	for _, g := range in.Groups {
		for state, edits := range readdress(faults[g]) {
			// An ignore rule can leave a state out of the incident.
			if work := byState[state]; work != nil {
				work.edits = append(work.edits, edits...)
			}
		}
	}
}

// distinct drops repeats, and keeps the order.
func distinct(values []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(values, func(v string) bool {
		repeated := seen[v]
		seen[v] = true
		return repeated
	})
}

const planFile = "enidrift.tfplan"

// terraformSteps saves a plan, and applies it in a second step so that it can be read between.
// Where HCP Terraform makes the plan, it returns the one step that works there.
func (p Planner) terraformSteps(work *stateWork) []results.Step {
	info := p.Index.State(work.state)
	if info.Runs == inventory.RunsFromVCS {
		return []results.Step{startRun(work, info.Workspace)}
	}
	var root results.Root
	if i := slices.IndexFunc(p.Roots, func(r results.Root) bool { return inventory.MatchState(r.State, work.state) }); i >= 0 {
		root = p.Roots[i]
	}
	terraform := func(args ...string) []string {
		return append([]string{cmp.Or(root.Command, info.Command, "terraform")}, args...)
	}

	dir, workspace := cmp.Or(root.Dir, info.Dir), cmp.Or(root.Workspace, info.Workspace)
	plan := work.step(results.StepPlan, "Save a plan")
	plan.Notes = distinct(work.edits)
	if dir == "" {
		plan.Notes = append(plan.Notes, results.NoteFolder)
	}
	var guard []Command
	if info.Lineage != "" {
		guard = []Command{{Args: terraform("state", "pull"), Into: []string{"grep", "-F", info.Lineage}}}
		plan.Notes = append(plan.Notes, results.NoteLineage)
	}
	var mode []string
	if work.refreshOnly {
		plan.Summary, mode = "Save a plan that records the change and alters nothing in AWS", []string{"-refresh-only"}
	}
	if info.Runs == inventory.RunsRemotely {
		// Nothing tells a cloud block from the remote backend, which refuses saved plans and has its own names for workspaces.
		apply := work.step(results.StepApply, "Apply, and read the plan before you approve it")
		apply.Notes = slices.Concat(plan.Notes, work.deadNote())
		if root.Workspace == "" {
			apply.Notes = append(apply.Notes, "If the folder has several workspaces, first select the one for "+words.Quote(info.Workspace)+".")
		}
		apply.Commands = inRoot(dir, root.Workspace, append(guard, Command{Args: append(terraform("apply"), mode...)})...)
		return []results.Step{apply}
	}
	// A plan left by an earlier try must not be applied.
	plan.Commands = inRoot(dir, workspace, slices.Concat([]Command{{Args: []string{"rm", "-f", planFile}}}, guard,
		[]Command{{Args: append(terraform("plan", "-out="+planFile), mode...)}})...)

	check := []string{"enidrift", "plan", "-"}
	for _, addr := range distinct(work.dead) {
		check = append(check, "--dead-address", addr)
	}
	apply := work.step(results.StepApply, "Read that plan, then check and apply it")
	apply.Commands = inRoot(dir, workspace, Command{Args: terraform("show", "-json", planFile), Into: check}, Command{Args: terraform("apply", planFile)})
	return []results.Step{plan, apply}
}

// startRun is the step for a workspace with a VCS connection, which takes no apply from a shell.
func startRun(work *stateWork, workspace string) results.Step {
	kind := "run"
	if work.refreshOnly {
		kind = "refresh-only run"
	}
	step := work.step(results.StepApply, "Start a "+kind+" of workspace "+words.Quote(workspace)+" in HCP Terraform, and read its plan before you confirm it")
	step.Notes = slices.Concat(distinct(work.edits), work.deadNote(), []string{"It takes its configuration from version control, so push any edit there."})
	return step
}

func (w *stateWork) step(kind results.StepKind, summary string) results.Step {
	step := newStep(kind, summary, w.scope, w.state)
	step.RefreshOnly = w.refreshOnly
	return step
}

// deadNote asks the reader for the check that `enidrift plan` makes of a saved plan.
func (w *stateWork) deadNote() []string {
	if len(w.dead) == 0 {
		return nil
	}
	return []string{"Do not approve a plan that registers any of these dead addresses: " + words.List(distinct(w.dead)) + "."}
}
