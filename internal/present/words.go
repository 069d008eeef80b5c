// Package present works out what is said about an audit, once, so that Slack,
// text, Markdown and HTML cannot disagree. It decides from a report's fields and
// never from the wording of a message. It returns whole lists and unescaped
// text: each renderer shortens and escapes for its own medium.
package present

import (
	"cmp"
	"fmt"
	"strings"
)

// Count writes a number and its noun, as in "1 state" and "2 addresses".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// StateName returns a state's name as people read it.
func StateName(state string) string {
	if state == "-" {
		return "standard input"
	}
	return cmp.Or(state, "unnamed")
}

// series joins parts as in "a, b and c".
func series(parts []string) string {
	if last := len(parts) - 1; last > 0 {
		return strings.Join(parts[:last], ", ") + " and " + parts[last]
	}
	return strings.Join(parts, "")
}

func isOrAre(n int) string {
	if n == 1 {
		return "is"
	}
	return "are"
}
