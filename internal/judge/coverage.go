package judge

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/rules"
	"github.com/enidrift/enidrift/internal/topology"
)

// Coverage says what a run checked. Something that is missing from a
// report has ended only if the run's Coverage says that it was checked.
type Coverage interface {
	// Checked reports whether the run would have raised f again had it still
	// held: its account and region were audited, every state in its Locations
	// was read, wherever it is now, or is known to be deleted, and AWS answered all that its Rule asked
	// about its Resource and Related. An empty Rule stands for every rule. It uses no
	// other field of f. Give each state as the Identity that it had in the run that raised f.
	Checked(f results.Finding) bool
	// Identity tells a state from others that go by the same name in other runs,
	// as local files and standard input do, and lets a later run find it after a move.
	// It is opaque and fit to be stored, and can change when the state does.
	Identity(state string) string
	// Closed reports whether the run tried what g could not check, and succeeded.
	// It uses the Reason, State, Account, Region and Call of g.
	Closed(g results.Gap) bool
	// Accepted reports whether an ignore rule matched the finding with this fingerprint.
	Accepted(fingerprint string) bool
	// Modified returns when a state was last written, or the zero time.
	Modified(state string) time.Time
	// Addresses returns the owners of the addresses that targets and other resources
	// hold. Handing them to the next run keeps that link after the states
	// have forgotten it. It repeats those that a state still holds and the run did not follow.
	// A remembered address that is not listed can be dropped if Checked holds for a
	// Finding with its Account, Region and, as Resource, its Group.
	Addresses() []inventory.Sighting
}

// coverage is an audit's Coverage. It holds no facts, so a kept report stays small.
type coverage struct {
	states  stateIndex
	inScope func(inventory.Scope) bool
	// partial is set if some state could not be read.
	partial bool
	// audited holds the IDs of the resources that some rule looked at, and targets the registered or declared targets of their groups.
	audited map[string]bool
	targets map[string][]string
	// unchecked holds the checks that were not completed. A subject with no rule stands for any rule.
	unchecked map[rules.Subject]bool
	// answered holds the calls that succeeded, and open the gaps of this run.
	answered, open   map[results.Gap]bool
	reached, failing map[inventory.Scope]bool
	accepted         map[string]bool
	addresses        []inventory.Sighting
}

func newCoverage(facts *inventory.Facts, result *rules.Result, ignores *ignorer) *coverage {
	c := &coverage{states: indexStates(facts), inScope: facts.InScope, partial: facts.Partial, accepted: ignores.accepted,
		audited: result.Audited, unchecked: maps.Clone(result.Unchecked), reached: map[inventory.Scope]bool{},
		failing: map[inventory.Scope]bool{}, open: map[results.Gap]bool{}, targets: map[string][]string{}, answered: map[results.Gap]bool{}}
	maps.Copy(c.unchecked, result.Skipped)
	for id := range idsOf(result.Unchecked) {
		c.unchecked[rules.Subject{ID: id}] = true
	}
	for q, answer := range facts.Live.All() {
		if answer.Presence.Known() {
			c.reached[q.Scope], c.reached[inventory.Scope{Account: q.Scope.Account}] = true, true
			c.answered[results.Gap{Account: q.Scope.Account, Region: q.Scope.Region, Call: answer.Call}] = true
		} else if answer.Gap != nil && result.Gaps[*answer.Gap] {
			c.failing[q.Scope] = true
		}
	}
	for gap := range result.Gaps {
		c.open[gapIdentity(gap)] = true
	}
	for _, g := range result.View.Groups.Audited() {
		for _, t := range g.Targets {
			if t.Registered() || len(t.Declarations) > 0 {
				c.targets[g.ARN] = append(c.targets[g.ARN], t.ID)
			}
		}
	}
	c.addresses = sortedSightings(result.View.Memory.Sightings())
	return c
}

func sortedSightings(sightings iter.Seq[inventory.Sighting]) []inventory.Sighting {
	return slices.SortedFunc(sightings, func(a, b inventory.Sighting) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Address, b.Address))
	})
}

func gapIdentity(g results.Gap) results.Gap {
	g.Message, g.Transient = "", false
	return g
}

// read reports whether a state was audited, or is known not to exist.
func (c *coverage) read(state string) bool { return c.states.locate(state) != stateNotRead }

func (c *coverage) Checked(f results.Finding) bool {
	// With no state to go by, only a run that met the resource and read every state can tell.
	if len(f.Locations) == 0 && (!c.audited[f.Resource] || c.partial) {
		return false
	}
	return c.ruleRan(f) && !slices.ContainsFunc(f.Locations, func(l results.Location) bool { return !c.read(l.State) })
}

// ruleRan reports whether nothing kept the finding's rule from checking its resources.
func (c *coverage) ruleRan(f results.Finding) bool {
	unchecked := func(id string) bool {
		return c.unchecked[rules.Subject{Rule: f.Rule, ID: id}] || c.unchecked[rules.Subject{Rule: f.Rule, ID: rules.TargetID(id, f.Resource)}]
	}
	return c.inScope(inventory.Scope{Account: f.Account, Region: f.Region}) && !unchecked(f.Resource) &&
		!slices.ContainsFunc(f.Related, unchecked) && !slices.ContainsFunc(c.movedKeys(f), unchecked)
}

// movedKeys returns the keys that a finding's holder can have now, if its key names a state and that state has moved.
func (c *coverage) movedKeys(f results.Finding) (keys []string) {
	for _, id := range f.Related {
		// Both a state's name and a Terraform address can hold the mark too.
		for _, rest, found := strings.Cut(id, topology.StateKeyMark); found; _, rest, found = strings.Cut(rest, topology.StateKeyMark) {
			for _, l := range f.Locations {
				if name, found := c.states.find(l.State); found {
					keys = append(keys, name+topology.StateKeyMark+rest)
				}
			}
		}
	}
	return keys
}

func (c *coverage) Closed(g results.Gap) bool {
	scope := inventory.Scope{Account: g.Account, Region: g.Region}
	switch {
	case c.open[gapIdentity(g)]:
		return false
	case g.State != "":
		return c.read(g.State) && (!scope.Complete() || c.inScope(scope))
	case c.failing[scope] && !c.answered[results.Gap{Account: g.Account, Region: g.Region, Call: g.Call}]:
		// Calls depend on earlier answers, so the one that failed before may not have been tried.
		return false
	}
	return c.reached[scope] && (g.Region == "" || c.inScope(scope))
}

func (c *coverage) Identity(state string) string     { return cmp.Or(c.states.identities[state], state) }
func (c *coverage) Accepted(fingerprint string) bool { return c.accepted[fingerprint] }
func (c *coverage) Modified(state string) time.Time  { return c.states.byName[state].Modified }
func (c *coverage) Addresses() []inventory.Sighting  { return c.addresses }
