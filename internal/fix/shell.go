// Package fix works out the steps that fix an incident. They stay structured until they are printed.
package fix

import (
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
)

// Word quotes text as one shell word on one line.
//
// A step's sentences become shell comments, which an interactive zsh runs as
// commands. So they hold no shell syntax, and take users' text through Word.
func Word(text string) string {
	return shellescape.Quote(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, text))
}

// Command is a program with its arguments. If Into is set, its output is piped into that program.
type Command struct{ Args, Into []string }

func (c Command) shell() string {
	if c.Into == nil {
		return shellescape.QuoteCommand(c.Args)
	}
	return shellescape.QuoteCommand(c.Args) + " | " + shellescape.QuoteCommand(c.Into)
}

// Shell returns the step's commands for a POSIX shell. Each must run only if the one before it succeeded.
func (s Step) Shell() []string {
	var enter, commands []string
	if s.Dir != "" {
		enter = append(enter, "cd -- "+shellescape.Quote(s.Dir))
	}
	if s.Workspace != "" {
		enter = append(enter, "export TF_WORKSPACE="+shellescape.Quote(s.Workspace))
	}
	for _, c := range s.Commands {
		commands = append(commands, c.shell())
	}
	switch {
	case len(enter) > 0:
		// A subshell leaves the reader's own folder and workspace as they were.
		return []string{"(" + strings.Join(append(enter, commands...), " && ") + ")"}
	case s.Kind == Plan || s.Kind == Apply:
		return []string{strings.Join(commands, " && ")}
	}
	return commands
}
