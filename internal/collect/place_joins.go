package collect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// fillVPCs gives records the VPC that only a record in some other place shows.
func (p *placer) fillVPCs(states []*candidate) {
	f := p.facts
	// vpcs holds the VPC of subnets, Resolver endpoints, and the security groups that rules name.
	vpcs := map[string]string{}
	for i := range f.FirewallRules {
		vpcs[f.FirewallRules[i].SecurityGroup] = ""
	}
	for _, s := range states {
		for _, group := range s.state.SecurityGroups {
			if _, wanted := vpcs[group.ID]; wanted {
				vpcs[group.ID] = group.VPC
			}
		}
	}
	for i := range f.Subnets {
		vpcs[f.Subnets[i].ID] = cmp.Or(f.Subnets[i].VPC, vpcs[f.Subnets[i].ID])
	}
	for i := range f.OwnedAddresses {
		a := &f.OwnedAddresses[i]
		for _, subnet := range a.Subnets {
			a.VPC = cmp.Or(a.VPC, vpcs[subnet])
		}
		if a.Owner.Kind == inventory.OwnerResolver && a.Owner.ID != "" && a.VPC != "" {
			vpcs[a.Owner.ID] = a.VPC
		}
	}
	for i := range f.FirewallRules {
		f.FirewallRules[i].VPC = vpcs[f.FirewallRules[i].SecurityGroup]
	}
	for i := range f.ResolverRules {
		f.ResolverRules[i].VPC = vpcs[f.ResolverRules[i].Endpoint]
	}
}

// placeHostedZones lists the accounts in which each zone may be, since a zone names none.
// Its ID is global, so finding it is proof, and missing it mostly is not. Route 53 has
// no regions: a candidate's region only says which partition to ask.
func (p *placer) placeHostedZones() {
	f := p.facts
	// The tiers are the zone's own providers, its records' providers, and all else that is near it.
	const tiers = 3
	zones := map[string]*[tiers][]inventory.Scope{}
	note := func(zone string, tier int, o *inventory.Origin, vpcs ...string) {
		if zones[zone] == nil {
			zones[zone] = new([tiers][]inventory.Scope)
		}
		scopes := zones[zone]
		scopes[tier] = inventory.AppendNew(scopes[tier], o.Scope)
		scopes[tiers-1] = inventory.AppendNew(scopes[tiers-1], p.scopesOf(o.State)...)
		scopes[tiers-1] = inventory.AppendNew(scopes[tiers-1], p.states[o.State].src.fallback)
		for _, vpc := range vpcs {
			scopes[tiers-1] = inventory.AppendNew(scopes[tiers-1], p.owners[vpc])
		}
	}
	// certain holds the account of each zone whose managing provider is seen to act in just one.
	certain := map[string]string{}
	for i := range f.HostedZones {
		z := &f.HostedZones[i]
		note(z.ID, 0, &z.Origin, z.VPCs...)
		// The output of `terraform show` leaves out aliases, so it cannot tell one provider from another.
		if account := p.acting(&z.Origin).Account; account != "" && !z.Data && strings.Contains(z.Provider.String(), "provider[") {
			certain[z.ID] = account
		}
	}
	for i := range f.DNSRecords {
		note(f.DNSRecords[i].HostedZone, 1, &f.DNSRecords[i].Origin)
	}
	for _, a := range f.ZoneAssociations {
		note(a.HostedZone, 2, &a.Origin, a.VPC)
		if a.ZoneOwner != "" {
			a.Scope.Account = a.ZoneOwner
			note(a.HostedZone, 0, &a.Origin)
		}
	}

	for zone, tiered := range zones {
		var scopes []inventory.Scope
		for _, tier := range tiered {
			slices.SortFunc(tier, inventory.Scope.Compare)
			scopes = append(scopes, tier...)
		}
		var region string
		for _, scope := range scopes {
			region = cmp.Or(region, scope.Region)
		}
		home := inventory.Home{Guessed: true}
		for _, scope := range scopes {
			if scope.Account != "" {
				home.Candidates = inventory.AppendNew(home.Candidates, inventory.Scope{Account: scope.Account, Region: region})
			}
		}
		home.Scope = cmp.Or(home.Candidates...).Or(inventory.Scope{Region: region})
		f.Homes.Set(zone, home)
	}
	for zone, account := range certain {
		guessed, _ := f.Homes.Of(zone)
		scope := guessed.Scope.As(account)
		f.Homes.Set(zone, inventory.Home{Scope: scope, Candidates: []inventory.Scope{scope}})
	}
}

// resolveNamedGroups adds the groups that CodeDeploy knows by name to those that controllers fill.
func (p *placer) resolveNamedGroups() {
	f := p.facts
	scopes := map[string][]inventory.Scope{}
	for _, g := range f.NamedGroups {
		scopes[g.Name] = append(scopes[g.Name], g.Scope)
	}
	for i := 0; i < len(f.Refs) && len(scopes) > 0; i++ {
		if ref := &f.Refs[i]; ref.Form == inventory.FormTargetGroup &&
			slices.ContainsFunc(scopes[inventory.TargetGroupName(ref.ID)], func(s inventory.Scope) bool { return s.Or(ref.Scope) == ref.Scope }) {
			f.Filled = append(f.Filled, ref.ID)
		}
	}
	f.Filled = inventory.Sorted(f.Filled)
}

// addDefaultAssociations records the association and propagation that an attachment gets from its gateway's defaults.
// The provider can see those only in the gateway's own account, and its flags lag behind any resource that manages them.
func (p *placer) addDefaultAssociations() {
	f := p.facts
	named, defaults := map[string]bool{}, map[string][]*inventory.TransitRouteTable{}
	for _, a := range f.TransitAssociations {
		named[a.Attachment] = true
	}
	for _, a := range f.TGWAttachments {
		named[a.ID] = named[a.ID] || strings.HasSuffix(a.ResourceType(), "_accepter")
	}
	for i := range f.TransitRouteTables {
		if t := &f.TransitRouteTables[i]; (t.Associates || t.Propagates) && !t.Deposed {
			defaults[t.Gateway] = append(defaults[t.Gateway], t)
		}
	}
	for _, a := range f.TGWAttachments {
		for _, t := range defaults[a.Gateway] {
			if !a.Data && !named[a.ID] && !f.Partial && t.Scope == a.Scope && (t.Associates && a.DefaultAssociation || t.Propagates && a.DefaultPropagation) {
				f.TransitAssociations = append(f.TransitAssociations, inventory.TransitAssociation{Origin: a.Origin, Table: t.ID, Attachment: a.ID, Propagation: t.Propagates})
			}
		}
	}
}

func (p *placer) listForeign() {
	for _, r := range p.facts.Foreign {
		if !r.Deposed {
			p.facts.NotVerified = append(p.facts.NotVerified, inventory.Unverified{Resource: r.ResourceType(), State: r.State, Address: r.Address,
				Message: "Resources of type " + r.ResourceType() + " are managed with the awscc provider, whose records the audit does not read."})
		}
	}
}
