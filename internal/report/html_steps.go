package report

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
)

// pageStep is a step of a fix. One that stands for the incident's plans and applies has Links to those.
type pageStep struct {
	present.Step
	Links []stateSteps
}

// sharedApplies is the plans and applies with which a report ends, under their states.
type sharedApplies struct {
	States []stateSteps
	// Rest says what was left out.
	Rest string
	used bool
}

type stateSteps struct {
	// ID is that of its heading.
	ID, Name string
	Steps    shortList[pageStep]
}

func newSharedApplies(steps []results.Step) sharedApplies {
	shown, rest := pasteable(present.Steps(steps), maxApplies)
	a := sharedApplies{Rest: rest, used: len(steps) > 0}
	for i, step := range shown {
		if i == 0 || steps[i].State != steps[i-1].State {
			a.States = append(a.States, stateSteps{ID: fmt.Sprint("applies-", len(a.States)+1), Name: present.StateName(steps[i].State)})
		}
		own := &a.States[len(a.States)-1].Steps
		own.Shown = append(own.Shown, pageStep{Step: step})
	}
	return a
}

// StepsOf returns the steps of an incident's fix. The one that points to the shared steps is where its first plan or apply was.
func (a sharedApplies) StepsOf(in present.Incident) shortList[pageStep] {
	isShared := func(s results.Step) bool {
		return a.used && (s.Kind == results.StepPlan || s.Kind == results.StepApply)
	}
	shown, rest := pasteable(in.FixSteps(), maxApplies)
	steps, pointer := make([]pageStep, len(shown)), slices.IndexFunc(in.Steps, isShared)
	for i, step := range shown {
		steps[i].Step = step
		if i != pointer {
			continue
		}
		for _, state := range a.States {
			if slices.ContainsFunc(in.Steps, func(s results.Step) bool { return isShared(s) && present.StateName(s.State) == state.Name }) {
				steps[i].Links = append(steps[i].Links, state)
			}
		}
	}
	return short(steps, rest)
}
