package collector

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// placer gives every record an account and a region. Decoded states are shared
// between audits, so it works on copies.
type placer struct {
	facts  *inventory.Facts
	states map[string]*candidate
	// owners holds the scope of each ID that a record has placed.
	owners  map[string]inventory.Scope
	permits func(inventory.Scope) bool
	// unplaced lists, by state, the addresses that could not be placed.
	unplaced map[string][]string
}

// record is a pointer to any recorded fact.
type record[T any] interface {
	*T
	Where() *inventory.Origin
}

// gather copies one kind of record out of all states.
func gather[T any, P record[T]](states []*candidate, of func(*inventory.State) []T) []T {
	total := 0
	for _, s := range states {
		total += len(of(s.state))
	}
	all := make([]T, 0, total)
	for _, s := range states {
		for _, r := range of(s.state) {
			all = append(all, r)
			o := P(&all[len(all)-1]).Where()
			o.State, o.Locked = s.name, s.held != nil
		}
	}
	return all
}

func place(f *inventory.Facts, states []*candidate, permits func(inventory.Scope) bool) {
	p := &placer{facts: f, states: map[string]*candidate{}, owners: map[string]inventory.Scope{}, permits: permits, unplaced: map[string][]string{}}
	for _, s := range states {
		p.states[s.name] = s
		f.Filled = append(f.Filled, s.state.Filled...)
	}
	type state = inventory.State
	f.Endpoints = gather(states, func(s *state) []inventory.Endpoint { return s.Endpoints })
	f.SubnetAssociations = gather(states, func(s *state) []inventory.SubnetAssociation { return s.SubnetAssociations })
	f.ENIs = gather(states, func(s *state) []inventory.ENI { return s.ENIs })
	f.ENIAttachments = gather(states, func(s *state) []inventory.ENIAttachment { return s.ENIAttachments })
	f.Subnets = gather(states, func(s *state) []inventory.Subnet { return s.Subnets })
	f.SubnetLookups = gather(states, func(s *state) []inventory.SubnetLookup { return s.SubnetLookups })
	f.Instances = gather(states, func(s *state) []inventory.Instance { return s.Instances })
	f.TargetGroups = gather(states, func(s *state) []inventory.TargetGroup { return s.TargetGroups })
	f.Targets = gather(states, func(s *state) []inventory.Target { return s.Targets })
	f.TransitRouteTables = gather(states, func(s *state) []inventory.TransitRouteTable { return s.TransitRouteTables })
	f.TGWAttachments = gather(states, func(s *state) []inventory.TGWAttachment { return s.TGWAttachments })
	f.TransitRoutes = gather(states, func(s *state) []inventory.TransitRoute { return s.TransitRoutes })
	f.Refs = gather(states, func(s *state) []inventory.Ref { return s.Refs })

	// What others refer to is placed first. A participant's ENI or instance is
	// not its subnet's owner's, so a subnet only tells them their region.
	placeAll(p, f.Subnets, func(r *inventory.Subnet) (string, inventory.Scope) { return r.ID, inventory.Scope{} })
	placeAll(p, f.Endpoints, func(r *inventory.Endpoint) (string, inventory.Scope) { return r.ID, p.ownerOf(r.Subnets...) })
	placeAll(p, f.Instances, func(r *inventory.Instance) (string, inventory.Scope) { return r.ID, p.regionOf(r.Subnet) })
	placeAll(p, f.ENIs, func(r *inventory.ENI) (string, inventory.Scope) {
		return r.ID, p.ownerOf(r.Endpoint).Or(p.regionOf(r.Subnet))
	})
	placeAll(p, f.TransitRouteTables, func(r *inventory.TransitRouteTable) (string, inventory.Scope) { return r.ID, inventory.Scope{} })
	placeAll(p, f.TGWAttachments, func(r *inventory.TGWAttachment) (string, inventory.Scope) { return r.ID, p.regionOf(r.Subnets...) })
	placeAll(p, f.SubnetAssociations, func(r *inventory.SubnetAssociation) (string, inventory.Scope) {
		return "", p.ownerOf(r.Endpoint, r.Subnet)
	})
	placeAll(p, f.ENIAttachments, func(r *inventory.ENIAttachment) (string, inventory.Scope) { return "", p.ownerOf(r.ENI, r.Instance) })
	placeAll(p, f.TransitRoutes, func(r *inventory.TransitRoute) (string, inventory.Scope) {
		return "", p.ownerOf(r.Table).Or(p.regionOf(r.Attachment))
	})
	for i := range f.TGWAttachments {
		f.TGWAttachments[i].Asker = p.acting(&f.TGWAttachments[i].Origin).Account
	}
	for i := range f.SubnetLookups {
		p.placeLookup(&f.SubnetLookups[i])
	}
	p.placeRefs()
	p.reportUnplaced()
}

// placeAll places records of one kind. refers returns a record's ID, if it has
// one, and what is known of the things that it refers to.
func placeAll[T any, P record[T]](p *placer, records []T, refers func(P) (string, inventory.Scope)) {
	// Records that place themselves go first, so that they can place other records of the same ID.
	for _, selfPlaced := range []bool{true, false} {
		for i := range records {
			o := P(&records[i]).Where()
			if o.Scope.Complete() != selfPlaced {
				continue
			}
			id, referred := refers(&records[i])
			o.Scope = p.complete(o, o.Scope.Or(p.owners[id]).Or(referred))
			if _, known := p.owners[id]; p.placed(o) && id != "" && (!known || !o.Data && selfPlaced) {
				p.owners[id] = o.Scope
			}
		}
	}
}

func (p *placer) ownerOf(ids ...string) (scope inventory.Scope) {
	for _, id := range ids {
		scope = scope.Or(p.owners[id])
	}
	return scope
}

func (p *placer) regionOf(ids ...string) inventory.Scope {
	return inventory.Scope{Region: p.ownerOf(ids...).Region}
}

// agreed returns what all scopes that say anything agree on.
func agreed(scopes []inventory.Scope) inventory.Scope {
	var accounts, regions []string
	for _, s := range scopes {
		accounts, regions = inventory.AppendNew(accounts, s.Account), inventory.AppendNew(regions, s.Region)
	}
	only := func(values []string) string {
		if values = inventory.Without(values, []string{""}); len(values) == 1 {
			return values[0]
		}
		return ""
	}
	return inventory.Scope{Account: only(accounts), Region: only(regions)}
}

// acting returns the scope in which a record's provider is seen to act.
func (p *placer) acting(o *inventory.Origin) inventory.Scope {
	if provider := p.states[o.State].state.Providers[o.Provider]; provider != nil {
		return agreed(provider.Acting)
	}
	return inventory.Scope{}
}

// complete fills a scope from a record's siblings, its zone and its source's default.
func (p *placer) complete(o *inventory.Origin, scope inventory.Scope) inventory.Scope {
	if scope.Complete() {
		return scope
	}
	state := p.states[o.State]
	// A zone is the record's own, so it outranks siblings, which a per-resource region can leave behind.
	scope = scope.Or(inventory.Scope{Region: inventory.RegionOf(o.Zone)}).Or(p.acting(o)).Or(state.src.fallback)
	if provider := state.state.Providers[o.Provider]; provider != nil {
		// A lookup can find another account's resource, but not another region's.
		scope = scope.Or(inventory.Scope{Region: agreed(provider.Seen).Region})
	}
	return scope
}

// asker returns the account that made a lookup, or "" if nothing shows it.
func (p *placer) asker(o *inventory.Origin) string {
	return cmp.Or(p.acting(o).Account, p.states[o.State].src.fallback.Account)
}

func (p *placer) placeLookup(l *inventory.SubnetLookup) {
	owner := l.Scope.Or(p.ownerOf(l.IDs...))
	l.Guessed = p.asker(&l.Origin) == ""
	if p.acting(&l.Origin).Account == "" {
		l.Alternative = owner.Account
	}
	l.Scope = p.complete(&l.Origin, owner.As(p.asker(&l.Origin)))
	p.placed(&l.Origin)
}

// placed reports whether a record has a scope, and notes it if it should have.
func (p *placer) placed(o *inventory.Origin) bool {
	if !o.Scope.Complete() && !o.Deposed && !o.Locked && p.permits(o.Scope) {
		p.unplaced[o.State] = append(p.unplaced[o.State], o.Address)
	}
	return o.Scope.Complete()
}

func (p *placer) reportUnplaced() {
	for state, addresses := range p.unplaced {
		addresses = inventory.Sorted(addresses)
		what := addresses[0]
		if len(addresses) > 1 {
			what += fmt.Sprintf(" and %d more", len(addresses)-1)
		}
		p.facts.Gaps = append(p.facts.Gaps, inventory.Gap{Reason: inventory.GapUnplaced, State: state, Message: "Nothing says in which account and region to look for " +
			what + ". Set account and region for this source under states in the config, or add the state that records what it refers to."})
	}
	slices.SortStableFunc(p.facts.Gaps, func(a, b inventory.Gap) int { return cmp.Compare(a.State, b.State) })
}
