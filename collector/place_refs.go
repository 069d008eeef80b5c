package collector

import (
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// placeRefs finds a home for each referenced ID. All references to an ID share
// it, so that its fingerprint does not depend on which state holds it.
func (p *placer) placeRefs() {
	f := p.facts
	for _, e := range f.Endpoints {
		p.adopt(e.Scope, slices.Concat(e.ENIs, e.Subnets)...)
	}
	for _, i := range f.Instances {
		p.adopt(i.Scope, i.ENI)
	}
	for _, a := range f.SubnetAssociations {
		p.adopt(a.Scope, a.Subnet)
	}

	byID := map[string][]*inventory.Ref{}
	for i := range f.Refs {
		byID[f.Refs[i].ID] = append(byID[f.Refs[i].ID], &f.Refs[i])
	}
	f.Homes = make(map[string]inventory.Home, len(byID))
	scopesOfState := map[string][]inventory.Scope{}
	for id, refs := range byID {
		var home inventory.Home
		if strings.HasPrefix(id, "arn:") {
			home.Scope = inventory.ScopeOfARN(id)
		} else if owner, recorded := p.owners[id]; recorded {
			home = p.recordedHome(owner, refs)
		} else {
			home = p.looseHome(refs, scopesOfState)
		}
		f.Homes[id] = home
		for _, ref := range refs {
			if home.Scope.Complete() {
				ref.Scope = home.Scope
			} else {
				ref.Scope.Account = ""
			}
			p.placed(&ref.Origin)
		}
	}
}

// adopt gives IDs that have no record of their own the scope of a record that owns them.
func (p *placer) adopt(scope inventory.Scope, ids ...string) {
	for _, id := range ids {
		if _, known := p.owners[id]; !known && id != "" && scope.Complete() {
			p.owners[id] = scope
		}
	}
}

// recordedHome looks where the owner does if some state manages the ID. If it
// is only looked up, those who looked it up try first: they may see it without
// a role in the owner's account.
func (p *placer) recordedHome(owner inventory.Scope, refs []*inventory.Ref) inventory.Home {
	var candidates []inventory.Scope
	if !slices.ContainsFunc(refs, func(r *inventory.Ref) bool { return r.Kind == inventory.Owned && !r.Data }) {
		for _, ref := range refs {
			if ref.Kind == inventory.Owned {
				candidates = inventory.AppendNew(candidates, owner.As(p.asker(&ref.Origin)))
			}
		}
		slices.SortFunc(candidates, inventory.Scope.Compare)
	}
	return inventory.Home{Scope: owner, Candidates: inventory.AppendNew(candidates, owner)}
}

// looseHome places an ID that no state records in the scopes of the resources, and then of the states, that hold it.
func (p *placer) looseHome(refs []*inventory.Ref, scopesOfState map[string][]inventory.Scope) inventory.Home {
	native := slices.DeleteFunc(slices.Clone(refs), func(r *inventory.Ref) bool { return r.Kind == inventory.Imported || r.Kind == inventory.Unused })
	home := inventory.Home{Guessed: len(native) == 0}
	if !home.Guessed {
		refs = native
	}

	var own, others []inventory.Scope
	for _, ref := range refs {
		if scope := p.complete(&ref.Origin, ref.Scope); scope.Complete() && ref.Provider != "" {
			own = inventory.AppendNew(own, scope)
		}
		if _, done := scopesOfState[ref.State]; !done {
			scopesOfState[ref.State] = p.states[ref.State].scopes()
		}
		others = inventory.AppendNew(others, scopesOfState[ref.State]...)
	}
	slices.SortFunc(own, inventory.Scope.Compare)
	slices.SortFunc(others, inventory.Scope.Compare)
	if home.Candidates = inventory.AppendNew(own, others...); len(home.Candidates) > 0 {
		home.Scope = home.Candidates[0]
	}
	return home
}

// scopes returns every scope that a state acts in or has looked into, or else its source's default.
func (c *candidate) scopes() []inventory.Scope {
	var scopes []inventory.Scope
	for _, provider := range c.state.Providers {
		usual := agreed(provider.Acting).Or(c.src.fallback)
		for _, scope := range slices.Concat(provider.Acting, provider.Seen) {
			if scope = scope.Or(usual); scope.Complete() {
				scopes = inventory.AppendNew(scopes, scope)
			}
		}
	}
	if len(scopes) == 0 && c.src.fallback.Complete() {
		scopes = append(scopes, c.src.fallback)
	}
	return scopes
}
