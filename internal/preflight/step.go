package preflight

import (
	"strings"
	"unicode"

	"github.com/enidrift/enidrift/internal/results"
)

// step is one step of a fix. It is comparable, so that an incident can list it once.
type step struct {
	// summary has no full stop. notes holds whole sentences, one on each line.
	summary, notes string
	// code is HCL that shows only what changes in each block.
	code string
	// inModule is set for a change inside a module.
	inModule bool
}

// edit starts a step that changes a module, or the root module if that is nil. Empty notes are left out.
func edit(module *block, summary string, notes ...string) step {
	if module != nil {
		summary = "In " + module.Address + ": " + strings.ToLower(summary[:1]) + summary[1:]
	}
	lines := nonEmpty(notes...)
	for i := range lines {
		lines[i] = oneLine(lines[i])
	}
	return step{summary: oneLine(summary), notes: strings.Join(lines, "\n"), inModule: module != nil}
}

// with gives the step its code, unless it changes a module. A plan does not show who else
// calls a module, and code that suits one caller could change the resources of the others.
func (s step) with(hcl ...string) step {
	if !s.inModule {
		s.code = strings.Join(hcl, "\n")
	}
	return s
}

func (s step) reported() results.Step {
	reported := results.Step{Kind: results.StepEdit, Summary: s.summary, Code: s.code}
	if s.notes != "" {
		reported.Notes = strings.Split(s.notes, "\n")
	}
	return reported
}

// oneLine keeps a name from a plan or a state from ending the comment that it is printed in.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
