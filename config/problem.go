package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// problem is one mistake in a configuration.
type problem struct {
	// line is 0 for a value that may not have come from the file.
	line int
	// key is a path such as "accounts[0].id"; it is empty for the file as a whole.
	key     string
	message string
}

// flags holds the command-line flag that sets each key, where one does.
var flags = map[string]string{
	"states": "--state", "exclude": "--exclude", "only.accounts": "--account", "only.regions": "--region",
	"role_name": "--role-name", "format": "--format", "fail_on": "--fail-on", "confirm_after": "--confirm-after",
	"timeout": "--timeout", "api_budget": "--api-budget", "shard": "--shard", "memory": "--memory",
	"slack.channel": "--slack-channel", "listen": "--listen", "pushgateway": "--pushgateway",
	"heartbeat_url": "--heartbeat-url", "log_format": "--log-format", "log_level": "--log-level",
}

func (p problem) Error() string {
	var where []string
	list, _, _ := strings.Cut(p.key, "[")
	fileOnly := strings.Contains(p.key, "].")
	switch {
	case p.line > 0 && p.key == "":
		where = []string{fmt.Sprintf("line %d", p.line)}
	case p.line > 0:
		where = []string{fmt.Sprintf("line %d", p.line), p.key}
	case flags[list] != "" && !fileOnly:
		where = []string{fmt.Sprintf("%s (%s)", list, flags[list])}
	default:
		where = []string{p.key}
	}
	return strings.Join(append(where, p.message), ": ")
}

type problems []problem

const maxProblems = 10

// asError gives each problem a line, in the order of the file. It is nil if there is none.
func (ps problems) asError() error {
	slices.SortStableFunc(ps, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	var errs []error
	for _, p := range ps[:min(len(ps), maxProblems)] {
		errs = append(errs, p)
	}
	if len(ps) > maxProblems {
		errs = append(errs, fmt.Errorf("and %d more", len(ps)-maxProblems))
	}
	return errors.Join(errs...)
}

func child(parent, name string) string { return strings.TrimPrefix(parent+"."+name, ".") }

func index(list string, i int) string { return fmt.Sprintf("%s[%d]", list, i) }

// series joins words as in "a, b or c".
func series(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}
