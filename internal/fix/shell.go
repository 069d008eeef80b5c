// Package fix works out the steps that fix an incident. Each is safe to paste alone, and with the others of its fix.
package fix

import (
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Command is a program with its arguments. If Into is set, its output is piped into that program.
type Command struct{ Args, Into []string }

func (c Command) shell() string {
	if c.Into == nil {
		return shellescape.QuoteCommand(c.Args)
	}
	return shellescape.QuoteCommand(c.Args) + " | " + shellescape.QuoteCommand(c.Into)
}

// shellLines returns commands for a POSIX shell. Each must run only if the one before it succeeded.
func shellLines(commands ...Command) (lines []string) {
	for _, c := range commands {
		lines = append(lines, c.shell())
	}
	return lines
}

// inRoot returns Terraform's commands as one line that runs in a folder and workspace, either of which can be "".
func inRoot(dir, workspace string, commands ...Command) []string {
	var enter []string
	if dir != "" {
		enter = append(enter, "cd -- "+shellescape.Quote(dir))
	}
	if workspace != "" {
		enter = append(enter, "export TF_WORKSPACE="+shellescape.Quote(workspace))
	}
	line := strings.Join(append(enter, shellLines(commands...)...), " && ")
	if len(enter) > 0 {
		// A subshell leaves the reader's own folder and workspace as they were.
		line = "(" + line + ")"
	}
	return []string{line}
}
