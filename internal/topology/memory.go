package topology

import (
	"iter"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// States forget an address as soon as its owner is replaced. Sightings carry
// what one audit saw of it to the next, through alert memory.

func ownerScope(s *inventory.Sighting) inventory.Scope {
	return inventory.Scope{Account: s.EndpointAccount, Region: inventory.RegionOf(s.EndpointRegion)}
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

// rememberedOwner returns the owner that a copy's address had in a VPC when it was last sound, or nil.
// It takes the ENI from a record of the same owner, if there still is one.
func (ix *Index) rememberedOwner(key, vpc string, addr netip.Addr, recorded []*Owner) *Owner {
	s := ix.remembered[resourceIP{key, addr}]
	if s == nil || s.VPC != vpc || !ownerScope(s).Complete() {
		return nil
	}
	owner := &Owner{Owner: inventory.Owner{Kind: inventory.OwnerKind(s.OwnerKind), ID: s.Owner}, Interface: Interface{ENI: s.ENI},
		Scope: ownerScope(s), VPC: s.VPC, Service: s.Service, State: s.State, Type: s.Type, Secondary: s.Secondary}
	if s.Endpoint != "" {
		owner.Owner = inventory.Owner{Kind: inventory.OwnerEndpoint, ID: s.Endpoint}
	}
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
func (v *View) Remember(c Copy, t Trace) {
	if s := sighting(c.Key, c.Scope, t.Addr.String(), t); s.VPC != "" {
		v.seen[[2]string{s.Group, s.Address}] = s
	}
}

// RememberEndpoint keeps where an endpoint is, so that references to it can be judged once no state records it.
func (v *View) RememberEndpoint(e Resource) { v.located[[2]string{e.ID}] = e.Scope }

// PlaceEndpoint returns where an endpoint that no state records is or was, if an ENI's record or memory says so.
func (ix *Index) PlaceEndpoint(id string) (Resource, bool) {
	if seen := ix.sightings[id]; len(seen) > 0 {
		scope := inventory.Scope{Account: seen[0].Account, Region: inventory.RegionOf(seen[0].Region)}
		return Resource{id, scope}, scope.Complete()
	}
	scope, ok := ix.describedEndpoints[id]
	return Resource{id, scope}, ok
}

// LostDeclaredTargets returns what memory holds of a group that had declared targets, and now has none of any kind.
func (v *View) LostDeclaredTargets(g *TargetGroup) []*inventory.Sighting {
	if slices.ContainsFunc(g.Targets, (*Target).expected) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(v.sightings[g.ARN]), func(s *inventory.Sighting) bool { return !s.Declared })
}

// Sightings yields what this audit saw that a later one needs, in no order, and once for each holder and address.
func (v *View) Sightings() iter.Seq[inventory.Sighting] {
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
		for _, g := range v.AuditedGroups() {
			for _, s := range v.sightingsOf(g) {
				if !yield(s) {
					return
				}
			}
		}
	}
}

// sightingsOf returns what to remember of a group's targets, by address.
func (v *View) sightingsOf(g *TargetGroup) map[string]inventory.Sighting {
	if g.Live == nil {
		return nil
	}
	seen := map[string]inventory.Sighting{}
	for _, s := range v.LostDeclaredTargets(g) {
		seen[s.Address] = *s
	}
	for _, t := range g.Targets {
		// Leaving out what was not traced keeps the earlier sighting.
		if (len(t.Declarations) > 0 || t.Endpoint().ID != "") && (t.Verdict != NotTraced || g.Traced()) {
			s := sighting(g.ARN, g.Scope, t.ID, t.Trace)
			s.Declared = seen[s.Address].Declared || t.Declared
			s.Failing = t.Verdict == Sound && t.Failing() || t.FailedBefore
			seen[s.Address] = s
		}
	}
	return seen
}
