package preflight

import (
	"fmt"
	"strings"

	"github.com/enidrift/enidrift/internal/tfstate"
)

// prose joins names as a sentence does, and cuts a long list short.
func prose(names []string) string {
	const most = 4
	switch n := len(names); {
	case n <= 1:
		return strings.Join(names, "")
	case n > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), n-most+1)
	default:
		return strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	}
}

// resources returns the addresses of some instances without their keys, each once.
func resources(instances []*instance) []string {
	var names []string
	for _, same := range byResource(instances) {
		names = append(names, same[0].Resource())
	}
	return names
}

// plural picks a wording by number.
func plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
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
	if instances := m.beside(b, module); len(instances) > 0 {
		return instances[0].Resource()
	}
	return b.Address
}

// by words the local that a link passes through, if there is one.
func by(local string) string {
	if local == "" {
		return ""
	}
	return " (by all signs through " + local + ", which plan JSON does not show)"
}
