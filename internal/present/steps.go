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
	return Steps(own)
}

// Steps numbers steps, and separates their sentences from their scripts.
func Steps(steps []results.Step) []Step {
	all := make([]Step, len(steps))
	for i, s := range steps {
		all[i] = Step{Summary: s.Summary + ".", Notes: s.Notes, Script: strings.TrimRight(s.Script(), "\n"), IsCode: len(s.Commands) == 0 && s.Code != ""}
		if where := s.Where(); where != "" {
			all[i].Notes = append([]string{where}, s.Notes...)
		}
		if len(steps) > 1 {
			all[i].Number = i + 1
		}
	}
	return all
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
