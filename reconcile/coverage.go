package reconcile

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Coverage says what a run can vouch for. Something that is missing from a
// report has ended only if the run's Coverage says that it was checked.
type Coverage interface {
	// Checked reports whether the run would have raised f again had it still
	// held: its account and region were audited, every state in its Locations
	// was read or is known to be deleted, and AWS answered all that was asked
	// about its Resource and Related. It uses no other field of f. Give each
	// state as the Identity that it had in the run that raised f.
	Checked(f Finding) bool
	// Identity tells a state from others that go by the same name in other runs,
	// as local files and standard input do. It is opaque, and fit to be stored.
	Identity(state string) string
	// Closed reports whether the run tried what g could not check, and succeeded.
	// It uses the Reason, State, Account, Region and Call of g.
	Closed(g Gap) bool
	// Accepted reports whether an ignore rule matched the finding with this fingerprint.
	Accepted(fingerprint string) bool
	// Modified returns when a state was last written, or the zero time.
	Modified(state string) time.Time
	// Addresses returns the targets that are, or once were, addresses of an
	// endpoint. Handing them to the next run keeps that link after the states
	// have forgotten it. A remembered address that is not listed can be dropped
	// if Checked holds for a Finding with its Account, Region and, as Resource, its Group.
	Addresses() []EndpointAddress
}

// EndpointAddress ties a target of a group to the endpoint whose address it is or was.
type EndpointAddress struct {
	// Account and Region are the group's, and Group is its ARN.
	Account string `json:"account"`
	Region  string `json:"region"`
	Group   string `json:"group"`
	Address string `json:"address"`

	Endpoint        string `json:"endpoint"`
	EndpointAccount string `json:"endpoint_account"`
	EndpointRegion  string `json:"endpoint_region"`
	VPC             string `json:"vpc"`
}

// coverage is an audit's Coverage. It holds no facts, so a kept report stays small.
type coverage struct {
	states map[string]inventory.StateInfo
	// places holds the states by the part of their identity before the lineage.
	places    map[string]inventory.StateInfo
	answered  map[Gap]bool
	judges    func(inventory.Scope) bool
	searched  func(string) bool
	blind     map[string]bool
	groups    map[string]bool
	reached   map[inventory.Scope]bool
	failing   map[inventory.Scope]bool
	open      map[Gap]bool
	accepted  map[string]bool
	addresses []EndpointAddress
}

func (a *audit) coverage(ignores *ignorer) *coverage {
	c := &coverage{states: a.States, judges: a.InScope, searched: a.Searched, accepted: ignores.accepted,
		blind: map[string]bool{}, groups: map[string]bool{}, reached: map[inventory.Scope]bool{},
		failing: map[inventory.Scope]bool{}, open: map[Gap]bool{}, places: map[string]inventory.StateInfo{}, answered: map[Gap]bool{}}
	for _, info := range a.States {
		place, _, _ := strings.Cut(info.Identity, inventory.LineageMark)
		c.places[place] = info
	}
	for id, t := range a.trails {
		if t.blind {
			c.blind[id] = true
		}
	}
	for q, answer := range a.Live {
		if answer.Presence.Known() {
			c.reached[q.Scope], c.reached[inventory.Scope{Account: q.Scope.Account}] = true, true
			c.answered[Gap{Account: q.Scope.Account, Region: q.Scope.Region, Call: answer.Call}] = true
		} else if answer.Gap != nil {
			c.failing[q.Scope] = true
		}
	}
	for gap := range a.gaps {
		c.open[gapIdentity(Gap(gap.Reported()))] = true
	}
	for _, arn := range slices.Sorted(maps.Keys(a.groups)) {
		g := a.groups[arn]
		c.groups[arn] = true
		for _, t := range g.targets {
			if t.verdict == unverified {
				c.blind[targetKey(arn, t.id)] = true
			}
			if e := t.endpoint; e.id != "" {
				c.addresses = append(c.addresses, EndpointAddress{Account: g.scope.Account, Region: g.scope.Region, Group: arn, Address: t.id,
					Endpoint: e.id, EndpointAccount: e.scope.Account, EndpointRegion: e.scope.Region, VPC: e.vpc})
			}
		}
	}
	c.addresses = slices.Compact(c.addresses)
	return c
}

// targetKey names a target within its group, since addresses repeat between VPCs.
func targetKey(group, id string) string { return group + " " + id }

func gapIdentity(g Gap) Gap {
	g.Message, g.Transient = "", false
	return g
}

// read reports whether a state was audited, or is known not to exist.
func (c *coverage) read(state string) bool {
	if info, found := c.states[state]; found {
		return info.Audited
	}
	place, _, _ := strings.Cut(state, inventory.LineageMark)
	if info, found := c.places[place]; found {
		return info.Audited && info.Identity == state
	}
	return c.searched(place)
}

// exists reports whether the run found the state with this identity.
func (c *coverage) exists(state string) bool {
	place, _, _ := strings.Cut(state, inventory.LineageMark)
	_, named := c.states[state]
	return named || c.places[place].Identity == state
}

func (c *coverage) Checked(f Finding) bool {
	// With no state to go by, only a run that met the resource can vouch for it.
	if len(f.Locations) == 0 && !c.groups[f.Resource] {
		return false
	}
	blind := func(id string) bool { return c.blind[id] || c.blind[targetKey(id, f.Resource)] }
	return c.judges(inventory.Scope{Account: f.Account, Region: f.Region}) && !blind(f.Resource) && !slices.ContainsFunc(f.Related, blind) &&
		!slices.ContainsFunc(f.Locations, func(l Location) bool { return !c.read(l.State) })
}

func (c *coverage) Closed(g Gap) bool {
	scope := inventory.Scope{Account: g.Account, Region: g.Region}
	switch {
	case c.open[gapIdentity(g)]:
		return false
	case g.State != "":
		return c.read(g.State) && (!scope.Complete() || c.judges(scope))
	case c.failing[scope] && !c.answered[Gap{Account: g.Account, Region: g.Region, Call: g.Call}]:
		// Calls depend on earlier answers, so the one that failed before may not have been tried.
		return false
	}
	return c.reached[scope] && (g.Region == "" || c.judges(scope))
}

func (c *coverage) Identity(state string) string     { return cmp.Or(c.states[state].Identity, state) }
func (c *coverage) Accepted(fingerprint string) bool { return c.accepted[fingerprint] }
func (c *coverage) Modified(state string) time.Time  { return c.states[state].Modified }
func (c *coverage) Addresses() []EndpointAddress     { return c.addresses }
