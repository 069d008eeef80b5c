package fix

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

// Remedy is one finding's part in its incident's fix. Its sentences become
// shell comments, so they hold no shell syntax, and take users' text through Word.
type Remedy struct {
	// Advice is a first step, and Command the arguments of a read-only aws command that goes with it.
	Advice  string
	Command []string

	// Register, Remove and Stray change the targets of Group. Removing a stray is the reader's choice.
	Group         *topology.TargetGroup
	Register      []*topology.Target
	Remove, Stray *topology.Target
	// BlocksTargets says that the incident's targets cannot pass their health checks until this remedy is done.
	BlocksTargets bool

	// Apply asks for a plan and apply of the finding's states, after the Edit if there is one.
	Apply bool
	Edit  string
	// KeepMove replaces Edit where a moved endpoint's state can only be refreshed.
	KeepMove string
	// Imported marks a value that came from a remote state.
	Imported bool
}

// IfManaged returns advice about a managed resource, whose address fills the %s. For a lookup it returns nothing.
func IfManaged(o *inventory.Origin, format string) string {
	if o.Data {
		return ""
	}
	return fmt.Sprintf(format, Word(o.Address))
}

// UndoUnlessEdited is the remedy for a change to something that Terraform manages.
func UndoUnlessEdited(o *inventory.Origin) Remedy {
	return Remedy{Apply: true, Edit: IfManaged(o, "The apply undoes the change to %s. If it was meant, first edit the configuration.")}
}

// Replace is the remedy for a target that leads to nothing, or to the wrong thing.
func Replace(g *topology.TargetGroup, t *topology.Target) Remedy {
	return Remedy{Group: g, Remove: t, Apply: len(t.Declarations) > 0, Edit: EditAddresses(t)}
}

// instanceKey matches the count or for_each key at the end of an address.
var instanceKey = regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]$`)

// hardCoded returns the resources among declarations whose targets come from nothing that could follow a change.
func hardCoded(declarations []*inventory.Target) []string {
	var resources []string
	for _, d := range declarations {
		if !d.Derived {
			resources = append(resources, Word(instanceKey.ReplaceAllString(d.Address, "")))
		}
	}
	return inventory.Sorted(resources)
}

// EditAddresses asks for an edit of a target's hard-coded declarations, if it has any.
func EditAddresses(t *topology.Target) string {
	addresses := hardCoded(t.Declarations)
	if len(addresses) == 0 {
		return ""
	}
	return fmt.Sprintf("The targets of %s look hard-coded: first edit them, or the apply registers the old ones again.", strings.Join(addresses, " and "))
}

// DeclareAddresses asks for an attachment for each ENI of the group's endpoint.
func DeclareAddresses(g *topology.TargetGroup) string {
	if slices.ContainsFunc(g.Targets, (*topology.Target).Misdirected) {
		// The edit that replaces those says it already.
		return ""
	}
	return fmt.Sprintf("First make the configuration declare a target in %s for each ENI of the endpoint.", Word(g.Name))
}
