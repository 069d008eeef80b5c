package preflight

import (
	"fmt"
	"strings"

	"github.com/enidrift/enidrift/internal/tfstate"
)

// mostNames is how many names a sentence lists. A finding's locations list them all.
const mostNames = 4

// listOf joins names as a sentence does, and cuts a long list short.
func listOf(names []string) string {
	switch n := len(names); {
	case n <= 1:
		return strings.Join(names, "")
	case n > mostNames:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNames-1], ", "), n-mostNames+1)
	default:
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	}
}

// resources returns the addresses of some instances without their keys, each once.
func resources(instances []*instance) []string {
	return distinct(convert(instances, (*instance).Resource))
}

// plural picks a wording by number.
func plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// sentence capitalises a clause that starts with a word. An address keeps its case.
func sentence(clause string) string {
	for _, word := range []string{"the ", "an "} {
		if strings.HasPrefix(clause, word) {
			return strings.ToUpper(clause[:1]) + clause[1:]
		}
	}
	return clause
}

// describeChange says what the plan does to an instance, as a clause.
func describeChange(in *instance) string {
	switch {
	case in.action == tfstate.Read:
		return in.String() + " is not read until the apply"
	case in.action == tfstate.Create:
		return in.String() + " is yet to be created"
	case in.action == tfstate.Delete:
		return in.String() + " is destroyed"
	case in.action.Replaces():
		return in.String() + " is replaced"
	}
	return in.String() + " has a pending change"
}

func nonEmpty(texts ...string) []string {
	return filter(texts, func(text string) bool { return text != "" })
}

// addressNear returns b's address as seen from a module instance, with keys where the plan has them. A nil b has none.
func (m *model) addressNear(b *block, module modulePath) string {
	if b == nil {
		return ""
	}
	if instances := m.visible(b, module).all; len(instances) > 0 && instances[0].Resource() == instances[len(instances)-1].Resource() {
		return instances[0].Resource()
	}
	return b.Address
}

// probablyThrough words the local that a link passes through, if there is one.
func probablyThrough(local string) string {
	if local == "" {
		return ""
	}
	return " (probably through " + local + ", which plan JSON does not show)"
}
