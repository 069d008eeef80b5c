package present

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// Step is one step of a fix, ready to print.
type Step struct {
	// Number counts from 1. It is 0 for the only step of a fix.
	Number int
	// Summary is a sentence that says what to do.
	Summary string
	// Notes say where to run the step and what to know first.
	Notes []string
	// Script is shell, or HCL if IsCode is set. It can be empty.
	Script string
	IsCode bool
}

// FixSteps returns the steps of the fix. Where the report ends with one plan and
// apply for each state, the incident's own give way to a step that points there.
func (in Incident) FixSteps() []Step {
	var own []results.Step
	pointer := -1
	for _, step := range in.Steps {
		if !in.sharesApplies || step.Kind != results.StepPlan && step.Kind != results.StepApply {
			own = append(own, step)
			continue
		}
		if pointer < 0 {
			pointer, own = len(own), append(own, results.Step{Summary: "Plan and apply, with the steps at the end of this report"})
		}
		if note := "State " + StateName(step.State); !slices.Contains(own[pointer].Notes, note) {
			own[pointer].Notes = append(own[pointer].Notes, note)
		}
	}
	// The incident has said where it is.
	return stepsAfter(results.Step{Account: in.Account, Region: in.Region}, own)
}

// FirstAction returns the first step of the fix that changes something in AWS or, failing that, in a state.
// If it is Terraform's, state names the state to apply. found is false if every step only looks.
func (in Incident) FirstAction() (step Step, state string, found bool) {
	acts := func(s results.Step) bool { return s.Kind != results.StepInspect && s.Kind != results.StepPlan }
	i := slices.IndexFunc(in.Steps, func(s results.Step) bool { return acts(s) && !s.RefreshOnly })
	if i < 0 {
		i = slices.IndexFunc(in.Steps, acts)
	}
	if i < 0 {
		return Step{}, "", false
	}
	first := in.Steps[i]
	switch {
	case first.Kind != results.StepApply:
		return stepsAfter(results.Step{Account: in.Account, Region: in.Region}, in.Steps[i:i+1])[0], "", true
	case first.RefreshOnly:
		return Step{Summary: "Refresh"}, StateName(first.State), true
	}
	return Step{Summary: "Apply"}, StateName(first.State), true
}

// Steps numbers steps, and separates their sentences from their scripts.
func Steps(steps []results.Step) []Step { return stepsAfter(results.Step{}, steps) }

// stepsAfter is Steps for a reader who has seen where an earlier step runs. A step says only what differs from the one before it.
func stepsAfter(previous results.Step, steps []results.Step) []Step {
	all := make([]Step, len(steps))
	said := map[string]bool{}
	for i, s := range steps {
		all[i] = Step{Summary: s.Summary + ".", Script: strings.TrimRight(s.Script(), "\n"), IsCode: len(s.Commands) == 0 && s.Code != ""}
		if s.State != "" {
			if where := whereAfter(previous, s); where != "" {
				all[i].Notes = []string{where}
			}
			previous = s
		}
		for _, note := range s.Notes {
			if !said[note] {
				all[i].Notes = append(all[i].Notes, note)
			}
			said[note] = note == results.NoteLineage || note == results.NoteFolder
		}
		if len(steps) > 1 {
			all[i].Number = i + 1
		}
	}
	return all
}

// whereAfter says where a step runs, as far as the previous one does not. Only Terraform's steps have to do with a state.
func whereAfter(previous, s results.Step) string {
	var parts []string
	if s.Account != previous.Account || s.Region != previous.Region {
		parts = append(parts, "account "+s.Account, "region "+s.Region)
	}
	if s.Kind == results.StepPlan || s.Kind == results.StepApply && (previous.Kind != results.StepPlan || previous.State != s.State) {
		parts = append(parts, "state "+words.Quote(s.State))
	}
	return words.Capitalised(strings.Join(parts, ", "))
}

// Pasteable reports whether the script can be shown. A command is never altered, so one with
// characters that a reader cannot see is left out, and so is every step after it, since
// those may be safe only once it has run. HCL is not run, so a renderer can escape it.
func (s Step) Pasteable() bool {
	return s.IsCode || utf8.ValidString(s.Script) && !strings.ContainsFunc(s.Script, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) })
}

// Text returns the step as comments and then its script. oneLine must make
// a sentence safe for the medium, and leave no line break in it.
func (s Step) Text(oneLine func(string) string) string {
	lines := []string{"# " + oneLine(s.Summary)}
	if s.Number > 0 {
		lines[0] = fmt.Sprintf("# %d. %s", s.Number, oneLine(s.Summary))
	}
	for _, note := range s.Notes {
		lines = append(lines, "# "+oneLine(note))
	}
	return words.Join("\n", append(lines, s.Script)...)
}
