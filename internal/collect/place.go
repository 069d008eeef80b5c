package collect

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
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
	// scopesOfState caches the result of scopesOf.
	scopesOfState map[string][]inventory.Scope
	// routeScopes holds the scope of each route, once holderScope needs it.
	routeScopes map[instance]inventory.Scope
}

func place(f *inventory.Facts, states []*candidate, permits func(inventory.Scope) bool) {
	p := &placer{facts: f, states: map[string]*candidate{}, owners: map[string]inventory.Scope{}, permits: permits,
		unplaced: map[string][]string{}, scopesOfState: map[string][]inventory.Scope{}}
	parts := make([]*inventory.Records, len(states))
	for i, s := range states {
		p.states[s.name], parts[i] = s, &s.state.Records
	}
	f.Records = inventory.Join(parts, func(i int, o *inventory.Origin) {
		o.State, o.Locked = states[i].name, states[i].held != nil && !f.States[states[i].name].LockOverdue
	})
	f.OwnAccounts = ownAccounts(states)

	p.fillVPCs(states)
	for records := range f.Kinds() {
		p.placeAll(records)
	}
	for i := range f.TGWAttachments {
		f.TGWAttachments[i].Asker = p.acting(&f.TGWAttachments[i].Origin).Account
	}
	for i := range f.SubnetLookups {
		p.placeLookup(&f.SubnetLookups[i])
	}
	for _, g := range f.Gateways {
		if g.ENI != "" && g.Scope.Complete() {
			p.owners[g.ENI] = g.Scope
		}
	}
	p.placeRefs()
	p.placeHostedZones()
	p.resolveNamedGroups()
	p.addDefaultAssociations()
	p.listForeign()
	p.reportUnplaced()
}

// placeAll places the records of one kind.
func (p *placer) placeAll(records iter.Seq[inventory.Record]) {
	// Records that place themselves go first, so that they can place other records of the same ID.
	for _, selfPlaced := range []bool{true, false} {
		for record := range records {
			o := record.Where()
			if o.Scope.Complete() != selfPlaced {
				continue
			}
			links := record.Links()
			if links.Custom {
				return
			}
			o.Scope = p.complete(o, o.Scope.Or(p.owners[links.ID]).Or(p.ownerOf(links.SameScope...)).Or(p.regionOf(links.SameRegion...)))
			if links.Required {
				p.requireScope(o)
			}
			if _, known := p.owners[links.ID]; o.Scope.Complete() && links.ID != "" && (!known || !o.Data && selfPlaced) {
				p.owners[links.ID] = o.Scope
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
	if provider := p.states[o.State].state.Providers[o.Provider.String()]; provider != nil {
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
	scope = scope.Or(inventory.Scope{Region: inventory.RegionOf(o.Zone.String())}).Or(p.acting(o)).Or(state.src.fallback)
	if provider := state.state.Providers[o.Provider.String()]; provider != nil {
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
	p.requireScope(&l.Origin)
}

// requireScope notes a record that the audit would check, but that has no account or no region.
func (p *placer) requireScope(o *inventory.Origin) {
	if !o.Scope.Complete() && !o.Deposed && !o.Locked && p.permits(o.Scope) {
		p.unplaced[o.State] = append(p.unplaced[o.State], o.Address)
	}
}

func (p *placer) reportUnplaced() {
	for state, addresses := range p.unplaced {
		addresses = inventory.Sorted(addresses)
		what := addresses[0]
		if len(addresses) > 1 {
			what += fmt.Sprintf(" and %d more", len(addresses)-1)
		}
		p.facts.Gaps = append(p.facts.Gaps, results.Gap{Reason: results.GapUnplaced, State: state, Message: "Nothing says in which account and region to look for " +
			what + ". Set account and region for this source under states in the config, or add the state that records what it refers to."})
	}
	slices.SortStableFunc(p.facts.Gaps, func(a, b results.Gap) int { return cmp.Compare(a.State, b.State) })
}

// ownAccounts returns the accounts in which states manage something.
func ownAccounts(states []*candidate) map[string]bool {
	accounts := map[string]bool{}
	for _, s := range states {
		if len(s.state.Managed) > 0 {
			accounts[s.src.fallback.Account] = true
		}
		for _, provider := range s.state.Providers {
			for _, scope := range provider.Acting {
				accounts[scope.Account] = true
			}
		}
	}
	return accounts
}
