package collect

import (
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// placeRefs says where to look for each referenced ID. All references to an ID
// share that, so that its fingerprint does not depend on which state holds it.
func (p *placer) placeRefs() {
	f := p.facts
	for _, e := range f.Endpoints {
		p.placeWithOwner(e.Scope, slices.Concat(e.ENIs, e.Subnets)...)
	}
	for _, i := range f.Instances {
		p.placeWithOwner(i.Scope, i.ENI)
	}
	for _, a := range f.SubnetAssociations {
		p.placeWithOwner(a.Scope, a.Subnet)
	}

	byID := map[string][]*inventory.Ref{}
	for i := range f.Refs {
		if ref := &f.Refs[i]; !staysWithHolder(ref.Form) {
			byID[ref.ID] = append(byID[ref.ID], ref)
		}
	}
	for id, refs := range byID {
		f.Homes.Set(id, p.homeOf(id, refs))
	}

	origins := recordOrigins(f)
	for i := range f.Refs {
		ref := &f.Refs[i]
		placed := *ref.Origin
		switch home, _ := f.Homes.Of(ref.ID); {
		case staysWithHolder(ref.Form):
			placed.Scope = p.complete(ref.Origin, ref.Scope)
		case home.Scope.Complete():
			placed.Scope = home.Scope
		default:
			placed.Scope.Account = ""
		}
		if holder := (instance{ref.State, ref.Address}); origins[holder] != nil && *origins[holder] == placed {
			ref.Origin = origins[holder]
		} else {
			ref.Origin = new(placed)
			origins[holder] = ref.Origin
		}
		if ref.Form == inventory.FormENI || ref.Form == inventory.FormSubnet || ref.Form == inventory.FormTargetGroup {
			p.requireScope(ref.Origin)
		}
	}
	p.placeNames()
}

// staysWithHolder reports whether a reference of this form has the scope of its holder, and not of what it names.
func staysWithHolder(form inventory.Form) bool {
	return form == inventory.FormAddress || form == inventory.FormEndpointDNS || form == inventory.FormBalancerDNS || form == inventory.FormServiceName
}

// instance names one resource instance or output.
type instance struct{ state, address string }

// recordOrigins returns the origin of each instance that has a record, for its references to share. The records must have been placed.
func recordOrigins(f *inventory.Facts) map[instance]*inventory.Origin {
	origins := map[instance]*inventory.Origin{}
	for records := range f.Kinds() {
		for record := range records {
			if _, isRef := record.(*inventory.Ref); isRef {
				break
			}
			origins[instance{record.Where().State, record.Where().Address}] = record.Where()
		}
	}
	return origins
}

func (p *placer) homeOf(id string, refs []*inventory.Ref) inventory.Home {
	form := refs[0].Form
	if form == inventory.FormTargetGroup || form == inventory.FormBalancer {
		return inventory.Home{Scope: inventory.ScopeOfARN(id)}
	}
	if owner, recorded := p.owners[id]; recorded {
		return p.recordedHome(owner, refs)
	}
	if form == inventory.FormENI || form == inventory.FormSubnet {
		return p.unrecordedHome(refs)
	}
	var scopes []inventory.Scope
	for _, ref := range refs {
		if scope := p.holderScope(ref); scope.Complete() && (ref.LocatesEndpoint() || ref.Role == inventory.Own) {
			scopes = inventory.AppendNew(scopes, scope)
		}
	}
	if len(scopes) > 0 {
		slices.SortFunc(scopes, inventory.Scope.Compare)
		return inventory.Home{Scope: scopes[0], Candidates: scopes}
	}
	home := p.unrecordedHome(refs)
	home.Foreign = true
	return home
}

// holderScope returns the scope of the resource that holds a reference. A route's may be known only from its table.
func (p *placer) holderScope(ref *inventory.Ref) inventory.Scope {
	if p.routeScopes == nil {
		p.routeScopes = map[instance]inventory.Scope{}
		for _, route := range p.facts.Routes {
			p.routeScopes[instance{route.State, route.Address}] = route.Scope
		}
	}
	return p.complete(ref.Origin, ref.Scope.Or(p.routeScopes[instance{ref.State, ref.Address}]))
}

// placeNames gives each generated name the home of what it names, if a state shows that.
func (p *placer) placeNames() {
	f := p.facts
	balancers := map[string]string{}
	for i := range f.LoadBalancers {
		balancers[f.LoadBalancers[i].DNSName] = f.LoadBalancers[i].ARN
	}
	for i := range f.Refs {
		ref := &f.Refs[i]
		named := ref.Referent()
		if ref.Form == inventory.FormBalancerDNS {
			name, _ := inventory.ParseBalancerDNSName(ref.ID)
			named = balancers[name.Host]
		}
		if named == ref.ID {
			continue
		}
		home, known := f.Homes.Of(named)
		home.Foreign = home.Foreign || !known
		f.Homes.Set(ref.ID, home)
	}
}

// placeWithOwner gives IDs that have no record of their own the scope of a record that owns them.
func (p *placer) placeWithOwner(scope inventory.Scope, ids ...string) {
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
				candidates = inventory.AppendNew(candidates, owner.As(p.asker(ref.Origin)))
			}
		}
		slices.SortFunc(candidates, inventory.Scope.Compare)
	}
	return inventory.Home{Scope: owner, Candidates: inventory.AppendNew(candidates, owner)}
}

// unrecordedHome places an ID that no state records in the scopes of the resources, and then of the states, that hold it.
func (p *placer) unrecordedHome(refs []*inventory.Ref) inventory.Home {
	direct := slices.DeleteFunc(slices.Clone(refs), func(r *inventory.Ref) bool { return r.Kind == inventory.Imported || r.Kind == inventory.Unused })
	home := inventory.Home{Guessed: len(direct) == 0}
	if !home.Guessed {
		refs = direct
	}

	var own, others []inventory.Scope
	for _, ref := range refs {
		if scope := p.complete(ref.Origin, ref.Scope); scope.Complete() && ref.Provider.String() != "" {
			own = inventory.AppendNew(own, scope)
		}
		others = inventory.AppendNew(others, p.scopesOf(ref.State)...)
	}
	slices.SortFunc(own, inventory.Scope.Compare)
	slices.SortFunc(others, inventory.Scope.Compare)
	if home.Candidates = inventory.AppendNew(own, others...); len(home.Candidates) > 0 {
		home.Scope = home.Candidates[0]
	}
	return home
}

// scopesOf returns every scope that a state acts in or has looked into, or else its source's default.
func (p *placer) scopesOf(state string) []inventory.Scope {
	scopes, cached := p.scopesOfState[state]
	if cached {
		return scopes
	}
	c := p.states[state]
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
	slices.SortFunc(scopes, inventory.Scope.Compare)
	p.scopesOfState[state] = scopes
	return scopes
}
