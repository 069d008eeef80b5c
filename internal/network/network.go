// Package network compares the recorded network with the live one, and says what each difference costs.
//
// It gives the evaluator two views: live, and as recorded, which is live with every difference undone. A way that is
// open as recorded and closed live is an outage, and the differences that close it are its causes. Where the model
// of AWS is wrong, it is wrong in both views. The package does no I/O and reads no clock.
package network

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// Network serves one round of an audit.
type Network struct {
	*topology.View

	settings     evidence.Memo[subjectOf, []settingDifference]
	groupRules   evidence.Memo[string, []entryDifference[inventory.GroupRule]]
	aclEntries   evidence.Memo[string, []entryDifference[inventory.ACLEntry]]
	listCIDRs    evidence.Memo[string, []entryDifference[netip.Prefix]]
	idLists      evidence.Memo[[2]string, []entryDifference[string]]
	routes       evidence.Memo[string, []routeDifference]
	transits     evidence.Memo[topology.Resource, *attachments]
	transitDrift evidence.Memo[string, []transitRouteDifference]
	waysIn       evidence.Memo[entry, *Way]
	waysTo       evidence.Memo[targetOf, []*Way]
	resolutions  evidence.Memo[string, []Unresolved]
	aclDrift     evidence.Memo[inventory.VPCPlace, bool]
	driftIn      map[inventory.Scope]bool
	staleCopies  map[string][]*topology.AddressCopy
}

// New starts on a view.
func New(view *topology.View) *Network { return &Network{View: view} }

// Key names a stage of a path, or a difference that can close one, so that a finding can say which it is about.
type Key struct {
	// Within is the group, table or other resource, where the ID alone would be ambiguous.
	Within, ID string
}

// Change says what has become of something that is recorded.
type Change int

// The kinds of change.
const (
	Changed Change = iota
	Lost
	// Gone is Lost with the whole resource.
	Gone
	Added
)

// Standing says when a difference is more than worth a mention.
type Standing int

// The standings of a difference.
const (
	// Declared is a difference that takes away or redirects something which Terraform declares.
	Declared Standing = iota
	// IfItHarms matters only if it costs a path in use some traffic.
	IfItHarms
	// IfItCloses may only be a list that lags, and matters only if a path in use is now closed to everyone.
	IfItCloses
	// Harmless only adds, or takes away what something wider still gives.
	Harmless
)

// Difference is one way in which AWS differs from the states.
type Difference struct {
	Key
	// Of is the resource that differs, and Noun what people call it.
	Of   topology.Resource
	Noun string
	// Cause is the resource at its root, if that is another.
	Cause    topology.Resource
	Change   Change
	Standing Standing
	// What names the setting or the entry. Recorded and Live are a setting's values.
	What           string
	Recorded, Live []string
	// Entry is the entry of a list that What names, and EntryID its own ID if a state records one.
	Entry   any
	EntryID string
	// Inline is set for a lost entry that only its parent's own list records.
	Inline bool
	// Secret is set if neither an entry nor the values may be printed.
	Secret bool
	// At lists the records that hold what differs.
	At []*inventory.Origin
	// Undo holds the arguments of the aws command that removes an addition.
	Undo []string
}

// Root returns the resource whose incident the difference belongs to.
func (d *Difference) Root() topology.Resource { return cmp.Or(d.Cause, d.Of) }

// contrast is the outcome of one question in both views.
type contrast[T any] struct {
	recorded, live T
	// causes holds the differences that make the live outcome worse. It is empty if that is no worse.
	causes []*Difference
}

// outcome is what the evaluator made of a question in one view.
type outcome[T any] interface {
	worseThan(other T) bool
	closed() bool
}

// contrastOf asks a question as recorded and live, and finds the differences that account for what is lost.
func contrastOf[T outcome[T]](n *Network, ask func(*View) T) contrast[T] {
	undone := func(d *Difference) bool { return d.Standing != IfItCloses }
	view := n.viewWith(undone)
	c := contrast[T]{recorded: ask(view)}
	if c.live = c.recorded; len(view.met) == 0 {
		return c
	}
	if c.live = ask(n.Live()); c.live.closed() && !c.live.worseThan(c.recorded) {
		undone = func(*Difference) bool { return true }
		view = n.viewWith(undone)
		if all := ask(view); c.live.worseThan(all) {
			c.recorded = all
		}
	}
	if !c.live.worseThan(c.recorded) {
		// If it never worked, the obstacle to show is the one that undoing every difference would leave.
		if c.live.closed() && !c.recorded.worseThan(c.live) {
			c.live = c.recorded
		}
		return c
	}
	suspects := slices.DeleteFunc(view.met, func(d *Difference) bool { return !undone(d) })
	// Either it does harm by itself or, as with the last of two rules that each sufficed, undoing it alone would help.
	for _, isCause := range []func(*Difference) bool{
		func(d *Difference) bool {
			return ask(n.viewWith(func(other *Difference) bool { return other.Key != d.Key && undone(other) })).worseThan(c.recorded)
		},
		func(d *Difference) bool {
			return c.live.worseThan(ask(n.viewWith(func(other *Difference) bool { return other.Key == d.Key })))
		},
		func(*Difference) bool { return true },
	} {
		if c.causes = slices.DeleteFunc(slices.Clone(suspects), func(d *Difference) bool { return !isCause(d) }); len(c.causes) > 0 {
			break
		}
	}
	return c
}

// Way is what the security groups, network ACLs and routes of one hop do to its traffic, in both directions.
type Way struct {
	Status results.Status
	// Obstacle is what decides a way that is not open.
	Obstacle reach.Step
	// From names whose traffic is lost, and Peer the other side as the obstacle sees it, if that is not its range.
	From, Peer string
	// Causes holds the differences that close it. There is none if it is closed as recorded too.
	Causes []*Difference
	// CutsOff is set if drift has cut a whole VPC or subnet of clients off.
	CutsOff bool
	// OnlyChecks is set if it stops a target's health checks, and not its traffic.
	OnlyChecks bool
	// End names where an open way leaves what can be seen.
	End string
}

// open is a way with nothing to say.
var open = &Way{Status: results.StatusOK}

// share gives the status of some alternatives, of which some are closed and some partly so.
func share(closed, partly, all int) results.Status {
	switch {
	case closed == all && all > 0:
		return results.StatusBroken
	case closed+partly > 0:
		return results.StatusDegraded
	}
	return results.StatusOK
}

// Secret reports whether the way's addresses and ports may come from a sensitive value.
func (w *Way) Secret() bool {
	return slices.ContainsFunc(w.Causes, func(d *Difference) bool { return d.Secret })
}

// OriginsOf returns where the things that a step passes are recorded: the resource that declares its entry if one does, or else all their records.
func (n *Network) OriginsOf(s reach.Step) (origins []*inventory.Origin) {
	for _, id := range s.IDs {
		switch entry := s.Entry.(type) {
		case *inventory.GroupRule:
			return declarersOf(n.RulesOfGroup[id], *entry)
		case *inventory.ACLEntry:
			return declarersOf(n.EntriesOfACL[id], *entry)
		case reach.RouteEntry:
			return append(topology.OriginsOf(n.RouteRecords(topology.RouteID(id, entry.Destination))), n.TransitRouteOrigins(id, entry.Destination)...)
		}
		origins = slices.Concat(origins, topology.OriginsOf(n.RulesOfGroup[id]), topology.OriginsOf(n.EntriesOfACL[id]), n.TableOrigins(id), topology.OriginsOf(n.GatewayRecords(id)))
	}
	return origins
}
