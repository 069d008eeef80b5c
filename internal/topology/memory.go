package topology

import (
	"cmp"
	"iter"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// Memory carries what one audit saw to the next, through alert memory, since states forget an address as soon as its owner is replaced.
type Memory struct {
	part
	copies *Copies
	dns    *DNS
	groups *Groups
	// seen holds the sightings to keep, by holder and address.
	seen map[[2]string]inventory.Sighting
	// located holds those that only say where a named or referenced resource is, in far less memory.
	located map[[2]string]inventory.Scope
	// visited holds the holders whose other entries have been looked at.
	visited map[string]bool
}

func ownerScope(s *inventory.Sighting) inventory.Scope {
	return inventory.Scope{Account: s.EndpointAccount, Region: inventory.RegionOf(s.EndpointRegion)}
}

func holderScope(s *inventory.Sighting) inventory.Scope {
	return inventory.Scope{Account: s.Account, Region: inventory.RegionOf(s.Region)}
}

func (ix *Index) addSightings(sightings []inventory.Sighting) {
	for i := range sightings {
		s := &sightings[i]
		ix.sightings[s.Group] = append(ix.sightings[s.Group], s)
		if addr, err := netip.ParseAddr(s.Address); err == nil {
			ix.remembered[resourceIP{s.Group, addr}] = s
		}
	}
}

// StateKeyMark joins a state's name and a Terraform address, to make the key of a holder that has no ID in AWS.
const StateKeyMark = "#"

// followMovedState gives a copy whose key names its state what was remembered of it under the state's former name, or under its own.
func (v *Memory) followMovedState(c *AddressCopy) {
	key := resourceIP{c.Key, c.Addr}
	if v.remembered[key] != nil {
		return
	}
	for _, s := range v.heldInStates()[c.Addr.String()] {
		formerState, sameHolder := strings.CutSuffix(s.Group, StateKeyMark+c.Ref.Address)
		formerHolder, sameState := strings.CutPrefix(s.Group, c.Ref.State+StateKeyMark)
		renamed := sameState && !slices.ContainsFunc(v.RefsTo(c.Ref.ID), func(ref *inventory.Ref) bool {
			return ref.State == c.Ref.State && ref.Address == formerHolder
		})
		if renamed || sameHolder && v.mayHaveMoved(formerState, c, s) {
			moved := *s
			moved.Group = c.Key
			v.remembered[key] = &moved
			return
		}
	}
}

func heldInStates(remembered []inventory.Sighting) map[string][]*inventory.Sighting {
	held := map[string][]*inventory.Sighting{}
	for i := range remembered {
		if s := &remembered[i]; strings.Contains(s.Group, StateKeyMark) {
			held[s.Address] = append(held[s.Address], s)
		}
	}
	return held
}

// mayHaveMoved reports whether a copy's state can be the one that had another name when a sighting was made.
// Two environments that are built from one module hold the same addresses under the same Terraform names.
func (v *Memory) mayHaveMoved(former string, c *AddressCopy, s *inventory.Sighting) bool {
	if old, stillThere := v.Facts.States[former]; stillThere {
		// A move often starts with a copy.
		return old.Lineage != "" && old.Lineage == v.State(c.Ref.State).Lineage
	}
	// A state outside this run's sources may belong to another run that shares the memory.
	return v.Facts.Searched(former) || v.vpcs.owners[s.VPC].Complete() || len(v.RefsTo(s.VPC)) > 0 || c.Scope == ownerScope(s)
}

// OwnerOfSighting returns the owner that memory saw.
func OwnerOfSighting(s *inventory.Sighting) *Owner {
	owner := &Owner{Owner: inventory.Owner{Kind: inventory.OwnerKind(s.OwnerKind), ID: s.Owner}, Interface: results.Interface{ENI: s.ENI},
		Scope: ownerScope(s), VPC: s.VPC, Service: s.Service, State: s.State, Type: s.Type, Secondary: s.Secondary}
	if s.Endpoint != "" {
		owner.Owner = inventory.Owner{Kind: inventory.OwnerEndpoint, ID: s.Endpoint}
	}
	return owner
}

// rememberedOwner returns the owner that a copy's address had in a VPC when it was last sound, or nil.
// It takes the ENI from a record of the same owner, if there still is one.
func (ix *Index) rememberedOwner(key, vpc string, addr netip.Addr, recorded []*Owner) *Owner {
	s := ix.remembered[resourceIP{key, addr}]
	if s == nil || s.VPC != vpc || !ownerScope(s).Complete() {
		return nil
	}
	owner := OwnerOfSighting(s)
	if i := slices.IndexFunc(recorded, owner.is); i >= 0 {
		owner.Interface = recorded[i].Interface
	}
	return owner
}

// sighting returns what to remember of a traced address: its owner if it is sound, and otherwise the one that it was meant for.
func sighting(key string, scope inventory.Scope, address string, t Trace) inventory.Sighting {
	s := inventory.Sighting{Account: scope.Account, Region: scope.Region, Group: key, Address: address}
	owner := t.meantFor()
	if owner == nil {
		return s
	}
	s.EndpointAccount, s.EndpointRegion, s.VPC = owner.Scope.Account, owner.Scope.Region, owner.VPC
	if s.Endpoint = owner.Endpoint().ID; s.Endpoint != "" {
		s.Service = owner.Service
	} else {
		s.OwnerKind, s.Owner, s.ENI, s.State, s.Type, s.Secondary = string(owner.Kind), owner.ID, owner.ENI, owner.State, owner.Type, owner.Secondary
	}
	return s
}

// Remember keeps the owner of a copy's address for later audits. Its Key must be an ID that some rule checks.
func (v *Memory) Remember(c Copy, t Trace) {
	if s := sighting(c.Key, c.Scope, t.Addr.String(), t); s.VPC != "" {
		v.seen[[2]string{s.Group, s.Address}] = s
	}
}

// rememberOthersEntries keeps the owners of a security group's or prefix list's addresses that none of this run's
// states holds, until AWS shows that they are gone. Their rules may be in a state that this run did not read.
func (v *Memory) rememberOthersEntries(c *AddressCopy) {
	if c.check != inventory.CheckFirewall || v.visited[c.Key] {
		return
	}
	v.visited[c.Key] = true
	for _, s := range v.sightings[c.Key] {
		addr, err := netip.ParseAddr(s.Address)
		if err != nil || v.copies.copyIndex().held[resourceIP{c.Key, addr}] || !v.InScope(holderScope(s)) {
			continue
		}
		if held, presence := v.copies.firewallHolds(c, addr); held || !presence.Known() {
			v.seen[[2]string{s.Group, s.Address}] = *s
		}
	}
}

// RememberEndpoint keeps where an endpoint is, so that references to it can be judged once no state records it.
func (v *Memory) RememberEndpoint(e Resource) { v.rememberPlace(e.ID, "", e.Scope) }

// rememberPlace keeps where the resource is that a holder refers to by a name, which can be "".
func (v *Memory) rememberPlace(key, name string, scope inventory.Scope) {
	v.located[[2]string{key, name}] = scope
}

// Note keeps a fact about a resource for later audits, for as long as each notes it again or does not check the resource.
func (v *Memory) Note(r Resource, fact string) { v.rememberPlace(r.ID, fact, r.Scope) }

// Noted reports whether an earlier audit noted a fact about a resource.
func (v *Memory) Noted(id, fact string) bool {
	return slices.ContainsFunc(v.sightings[id], func(s *inventory.Sighting) bool { return s.Address == fact })
}

// PlaceEndpoint returns where an endpoint that no state records is or was, if an ENI's record or memory says so.
func (ix *Index) PlaceEndpoint(id string) (Resource, bool) {
	if seen := ix.sightings[id]; len(seen) > 0 {
		scope := holderScope(seen[0])
		return Resource{id, scope}, scope.Complete()
	}
	scope, ok := ix.describedEndpoints[id]
	return Resource{id, scope}, ok
}

// LostDeclaredTargets returns what memory holds of a group that had declared targets, and now has none of any kind.
func (v *Memory) LostDeclaredTargets(g *TargetGroup) []*inventory.Sighting {
	if slices.ContainsFunc(g.Targets, (*Target).Expected) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(v.sightings[g.ARN]), func(s *inventory.Sighting) bool { return !s.Declared })
}

// Sightings yields what this audit saw that a later one needs, in no order, and once for each holder and address.
func (v *Memory) Sightings() iter.Seq[inventory.Sighting] {
	return func(yield func(inventory.Sighting) bool) {
		for _, s := range v.seen {
			if !yield(s) {
				return
			}
		}
		for key, scope := range v.located {
			if !yield(inventory.Sighting{Account: scope.Account, Region: scope.Region, Group: key[0], Address: key[1]}) {
				return
			}
		}
		for _, s := range v.untracedSightings() {
			if !yield(s) {
				return
			}
		}
		for _, g := range v.groups.Audited() {
			for _, s := range v.sightingsOf(g) {
				if !yield(s) {
					return
				}
			}
		}
	}
}

// untracedSightings returns the earlier sightings of the addresses and names that states still hold, and that
// this audit did not follow. A check may be off, or an account out of reach, and the next audit needs them.
func (v *Memory) untracedSightings() map[[2]string]inventory.Sighting {
	kept := map[[2]string]inventory.Sighting{}
	keep := func(s *inventory.Sighting) {
		key := [2]string{s.Group, s.Address}
		_, seen := v.seen[key]
		_, located := v.located[key]
		if !seen && !located && v.InScope(holderScope(s)) {
			kept[key] = *s
		}
	}
	for _, c := range v.copies.All() {
		if s := v.remembered[resourceIP{c.Key, c.Addr}]; s != nil {
			keep(s)
		}
	}
	for _, r := range v.dns.Placed() {
		for _, s := range v.sightings[r.Key] {
			if s.Address == r.GeneratedName {
				keep(s)
			}
		}
	}
	return kept
}

// sightingsOf returns what to remember of a group's targets, by address.
func (v *Memory) sightingsOf(g *TargetGroup) map[string]inventory.Sighting {
	if g.Live == nil {
		return nil
	}
	seen := map[string]inventory.Sighting{}
	for _, s := range v.LostDeclaredTargets(g) {
		seen[s.Address] = *s
	}
	for _, t := range g.Targets {
		earlier := v.remembered[resourceIP{g.ARN, t.Addr}]
		if earlier != nil && earlier.Declared && !t.Declared && t.Registered() {
			// Its attachment may be in a state that this run did not read.
			seen[t.ID] = cmp.Or(seen[t.ID], *earlier)
			continue
		}
		// A declared target that was not traced keeps its earlier sighting.
		if (len(t.Declarations) > 0 || t.Endpoint().ID != "") && (t.Verdict != NotTraced || g.Traced() && earlier == nil) {
			s := sighting(g.ARN, g.Scope, t.ID, t.Trace)
			s.Declared = seen[s.Address].Declared || t.Declared
			s.Failing = t.Verdict == Sound && t.Failing() || t.FailedBefore
			seen[s.Address] = s
		} else if _, listed := seen[t.ID]; !listed && earlier != nil && t.Declared {
			seen[t.ID] = *earlier
		}
	}
	return seen
}
