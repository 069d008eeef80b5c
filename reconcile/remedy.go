package reconcile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"

	"github.com/enidrift/enidrift/internal/inventory"
)

// remedy is one finding's part in its incident's fix.
//
// Its sentences become shell comments, which an interactive zsh runs as
// commands. So they hold no shell syntax, and take users' text through shellWord.
type remedy struct {
	// advice is a first step, with the arguments of a read-only aws command if there is one.
	advice  string
	command []string

	// register, remove and stray change the targets of group. Removing a stray is the reader's choice.
	group         *group
	register      []*target
	remove, stray *target

	// apply asks for a plan and apply of the finding's states, after the edit if there is one.
	apply bool
	edit  string
	// keepMove replaces edit where a moved endpoint's state can only be refreshed.
	keepMove string
	// imported marks a value that came from a remote state.
	imported bool
}

// shellWord quotes text as one word on one line.
func shellWord(text string) string {
	return shellescape.Quote(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, text))
}

// ifManaged returns advice about a managed resource, and nothing for a lookup.
func ifManaged(o *inventory.Origin, format string) string {
	if o.Data {
		return ""
	}
	return fmt.Sprintf(format, shellWord(o.Address))
}

func undoUnlessEdited(o *inventory.Origin) remedy {
	return remedy{apply: true, edit: ifManaged(o, "The apply undoes the change to %s. If it was meant, first edit the configuration.")}
}

// replace is the remedy for a target that leads to nothing, or to the wrong thing.
func replace(g *group, t *target) remedy {
	return remedy{group: g, remove: t, apply: len(t.declarations) > 0, edit: editAddresses(t)}
}

// instanceKey matches the count or for_each key at the end of an address.
var instanceKey = regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]$`)

// hardCoded returns the resources among declarations whose targets come from nothing that could follow a change.
func hardCoded(declarations []*inventory.Target) []string {
	var resources []string
	for _, d := range declarations {
		if !d.Derived {
			resources = append(resources, shellWord(instanceKey.ReplaceAllString(d.Address, "")))
		}
	}
	return inventory.Sorted(resources)
}

func editAddresses(t *target) string {
	addresses := hardCoded(t.declarations)
	if len(addresses) == 0 {
		return ""
	}
	return fmt.Sprintf("The targets of %s look hard-coded: first edit them, or the apply registers the old ones again.", strings.Join(addresses, " and "))
}

func declareAddresses(g *group) string {
	if slices.ContainsFunc(g.targets, (*target).astray) {
		// The edit that replaces those says it already.
		return ""
	}
	return fmt.Sprintf("First make the configuration declare a target in %s for each ENI of the endpoint.", shellWord(g.name))
}
