// Package present works out what is said about an audit, once, so that Slack,
// text, Markdown and HTML cannot disagree. It decides from a report's fields and
// never from the wording of a message. It returns whole lists and unescaped
// text: each renderer shortens and escapes for its own medium.
package present

import (
	"cmp"
)

// StateName returns a state's name as people read it.
func StateName(state string) string {
	if state == "-" {
		return "standard input"
	}
	return cmp.Or(state, "unnamed")
}

func isOrAre(n int) string {
	if n == 1 {
		return "is"
	}
	return "are"
}
