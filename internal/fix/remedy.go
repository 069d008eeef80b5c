package fix

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// Remedy is one finding's part in its incident's fix. Its sentences become
// shell comments, so they hold no shell syntax, and take users' text through words.Quote.
type Remedy struct {
	// Advice says what to look at, and Command the arguments of a read-only aws command that goes with it.
	Advice  string
	Command []string

	// Undo is a step that no apply would take, and UndoCommand the arguments of the aws command that takes it.
	Undo        string
	UndoCommand []string

	// LostSubnets are those that an endpoint can be put back in, and IfMeant says how to accept their loss instead.
	LostSubnets []string
	IfMeant     string
	// AddressTaken says that something else now has the address that the finding is about.
	AddressTaken bool
	// NextHop marks a route's remedy, whose Advice and Edit are needless if an apply brings back the incident's cause.
	NextHop bool

	// Register, Remove and Stray change the targets of Group. Removing a stray is the reader's choice.
	Group         *topology.TargetGroup
	Register      []*topology.Target
	Remove, Stray *topology.Target
	// BlocksTargets says that the incident's targets cannot pass their health checks until this remedy is done.
	BlocksTargets bool

	// Apply asks for a plan and apply of the finding's states, after the Edit if there is one.
	Apply bool
	Edit  string
	// Refresh says that the apply need only bring the state up to date, and change nothing in AWS.
	Refresh bool
	// Outdated is a declared target of Group whose attachment must be given another address or ID.
	Outdated *topology.Target
	// Adopt is a target of Group that somebody registered by hand in the place of an outdated one.
	Adopt *topology.Target
	// KeepMove replaces Edit where a moved endpoint's state can only be refreshed.
	KeepMove string
	// Copied marks the remedy for a copy of an address, which dies if its owner moves again.
	Copied bool
	// Imported marks a value that came from a remote state.
	Imported bool
}

// IfManaged returns advice about a managed resource, whose address fills the %s. For a lookup it returns nothing.
func IfManaged(o *inventory.Origin, format string) string {
	if o.Data {
		return ""
	}
	return fmt.Sprintf(format, words.Quote(o.Address))
}

// UndoUnlessEdited is the remedy for a change to something that Terraform manages or looks up.
func UndoUnlessEdited(o *inventory.Origin) Remedy {
	return Remedy{Apply: true, Edit: IfManaged(o, "Unless ignore_changes covers it, the plan undoes the change to %s. If it was meant, first edit the configuration.")}
}

// CreateAgain is the remedy for something that Terraform manages and that is gone.
func CreateAgain(o *inventory.Origin) Remedy {
	return Remedy{Apply: true, Edit: IfManaged(o, "If the configuration still has %s, the apply creates it again. If it was meant to go, first remove it.")}
}

// Refresh is the remedy for a value that lags behind AWS until the state is refreshed.
func Refresh() Remedy { return Remedy{Apply: true, Refresh: true} }

// Replace is the remedy for a target that leads to nothing, or to the wrong thing.
func Replace(g *topology.TargetGroup, t *topology.Target) Remedy {
	r := Remedy{Group: g, Remove: t, AddressTaken: t.Verdict == topology.Reassigned}
	if len(t.Origins()) > 0 {
		r.Apply, r.Outdated = true, t
	}
	return r
}

// DeclareAddresses asks for an attachment for each ENI of the group's endpoint.
func DeclareAddresses(g *topology.TargetGroup) string {
	if slices.ContainsFunc(g.Targets, func(t *topology.Target) bool { return t.Declared && (t.Misdirected() || !t.Registered()) }) {
		// The edit that replaces those says it already.
		return ""
	}
	return fmt.Sprintf("First make the configuration declare a target in %s for each ENI of the endpoint.", words.Quote(g.Name))
}

// ForwardTo is the remedy for a listener or rule that should send its traffic to a group.
func ForwardTo(f *topology.Forwarder, group string) Remedy {
	action := "Type=forward,TargetGroupArn=" + group
	r := Remedy{Undo: "Send the traffic to " + words.Quote(inventory.TargetGroupName(group)) + ". This replaces all the actions, so add any that authenticate",
		UndoCommand: []string{"elbv2", "modify-listener", "--listener-arn", f.ARN, "--default-actions", action}}
	if f.IsRule() {
		r.UndoCommand = []string{"elbv2", "modify-rule", "--rule-arn", f.ARN, "--actions", action}
	}
	return r
}
