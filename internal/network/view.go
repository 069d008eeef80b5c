package network

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/topology"
)

// View is the network with some of its differences undone. It implements reach.Network.
type View struct {
	net *Network
	// undone is nil in the live view.
	undone func(*Difference) bool
	// met holds the differences in all that the view has been asked about.
	met []*Difference
}

// Live returns the network as AWS has it.
func (n *Network) Live() *View { return &View{net: n} }

// AsRecorded returns the network with every difference from the states undone, but for those of lists that may only lag.
func (n *Network) AsRecorded() *View {
	return n.viewWith(func(d *Difference) bool { return d.Standing != IfItCloses })
}

func (n *Network) viewWith(undone func(*Difference) bool) *View { return &View{net: n, undone: undone} }

// Evaluator returns the evaluator for this view, without the checks that are off.
func (v *View) Evaluator() reach.Evaluator {
	checks := v.net.Facts.Checks
	return reach.Evaluator{Network: v, NoFirewalls: checks.Mode(inventory.CheckFirewall) == inventory.Off, NoRoutes: checks.Mode(inventory.CheckRoutes) == inventory.Off}
}

func (v *View) undoes(d *Difference) bool {
	if v.undone == nil {
		return false
	}
	if !slices.ContainsFunc(v.met, func(other *Difference) bool { return other.Key == d.Key }) {
		v.met = append(v.met, d)
	}
	return v.undone(d)
}

// SecurityGroup implements reach.Network.
func (v *View) SecurityGroup(scope inventory.Scope, id string) (*inventory.LiveSecurityGroup, inventory.Presence) {
	// A participant in a shared VPC can use the owner's groups.
	if records := v.net.RulesOfGroup[id]; len(records) > 0 && records[0].Inline && records[0].Scope.Complete() {
		scope = records[0].Scope
	}
	live, presence := evidence.Ask(v.net.AWS, inventory.SecurityGroups, scope, id)
	if v.undone == nil {
		return live, presence
	}
	for _, d := range v.net.lostRules(id) {
		if v.undoes(d.Difference) {
			live, presence = &inventory.LiveSecurityGroup{ID: id, Rules: append(slices.Clip(cmp.Or(live, &inventory.LiveSecurityGroup{}).Rules), d.entry)}, inventory.Present
		}
	}
	return live, presence
}

// PrefixList implements reach.Network.
func (v *View) PrefixList(scope inventory.Scope, id string) ([]netip.Prefix, inventory.Presence) {
	cidrs, presence := evidence.Ask(v.net.AWS, inventory.PrefixLists, scope, id)
	for _, d := range v.net.lostCIDRs(id) {
		if v.undoes(d.Difference) {
			cidrs = append(slices.Clip(cidrs), d.entry)
		}
	}
	return cidrs, presence
}

// Subnets implements reach.Network.
func (v *View) Subnets(vpc inventory.VPCPlace) ([]*inventory.LiveSubnet, inventory.Presence) {
	return evidence.Ask(v.net.AWS, inventory.SubnetsOfVPC, vpc.Scope, vpc.ID)
}

// ACL implements reach.Network.
func (v *View) ACL(vpc inventory.VPCPlace, subnet string) (acl *inventory.LiveNetworkACL) {
	all, _ := evidence.Ask(v.net.AWS, inventory.NetworkACLsOfVPC, vpc.Scope, vpc.ID)
	find := func(test func(*inventory.LiveNetworkACL) bool) *inventory.LiveNetworkACL {
		if i := slices.IndexFunc(all, test); i >= 0 {
			return all[i]
		}
		return nil
	}
	acl = cmp.Or(find(func(a *inventory.LiveNetworkACL) bool { _, has := slices.BinarySearch(a.Subnets, subnet); return has }),
		find(func(a *inventory.LiveNetworkACL) bool { return a.Default }))
	if acl == nil || v.undone == nil {
		return acl
	}
	for _, record := range v.net.ACLsOfSubnet[subnet] {
		for _, d := range v.net.lostIDs(aclSubnets, v.net.SubnetsOfACL[record.Parent]) {
			if d.entry == subnet && v.undoes(d.Difference) {
				acl = cmp.Or(find(func(a *inventory.LiveNetworkACL) bool { return a.ID == d.Of.ID }), &inventory.LiveNetworkACL{ID: d.Of.ID})
			}
		}
	}
	for _, d := range v.net.changedEntries(acl.ID) {
		if !v.undoes(d.Difference) {
			continue
		}
		entries := slices.DeleteFunc(slices.Clone(acl.Entries), func(e inventory.ACLEntry) bool {
			return e == d.entry || d.Change != Added && e.Number == d.entry.Number && e.Egress == d.entry.Egress
		})
		if d.Change != Added {
			entries = append(entries, d.entry)
		}
		slices.SortStableFunc(entries, func(a, b inventory.ACLEntry) int { return cmp.Compare(a.Number, b.Number) })
		acl = &inventory.LiveNetworkACL{ID: acl.ID, Entries: entries}
	}
	return acl
}

// HostAt implements reach.Network.
func (v *View) HostAt(vpc inventory.VPCPlace, addr netip.Addr) (reach.Host, inventory.Presence) {
	held, presence := v.net.Owners.Holder(vpc.Scope, vpc.ID, addr)
	if held.ENI == nil {
		return reach.Host{}, presence
	}
	return *v.HostOfENI(held.ENI, held.Scope, addr), presence
}

// HostOfENI returns the host at one address of an ENI that a scope can see.
func (v *View) HostOfENI(eni *inventory.LiveENI, scope inventory.Scope, addr netip.Addr) *reach.Host {
	eni = asViewed(v, inventory.OfENI, eni.ID, eni)
	host := &reach.Host{ID: eni.ID, VPC: v.net.PlaceOfVPC(eni.VPC, scope), Subnet: eni.Subnet, Range: reach.Single(addr), Groups: eni.SecurityGroups, Scope: scope,
		Public: eni.Public, Owner: eni.Owner, Managed: eni.Owner.Kind == inventory.OwnerBalancer}
	switch {
	case eni.Endpoint != "":
		if endpoint, _ := v.net.PrivateLink.Endpoint(topology.Resource{ID: eni.Endpoint, Scope: scope}); endpoint != nil && len(endpoint.SecurityGroups) > 0 {
			host.Groups = v.groupsOfEndpoint(endpoint, scope)
		}
	case eni.Instance != "" && eni.Device == 0 && v.undone != nil:
		for _, d := range v.net.settingsOf(inventory.OfInstance, eni.Instance) {
			if v.undoes(d.Difference) {
				host.Groups = d.Recorded
			}
		}
	}
	return host
}

// HostOfInstance returns an instance's primary ENI as a host, or nil if that is not known.
func (v *View) HostOfInstance(instance topology.Resource) *reach.Host {
	live, _ := evidence.Ask(v.net.AWS, inventory.Instances, instance.Scope, instance.ID)
	if live = asViewed(v, inventory.OfInstance, instance.ID, live); live == nil || live.Subnet == "" || !live.Address.IsValid() {
		return nil
	}
	return &reach.Host{ID: instance.ID, VPC: v.net.PlaceOfVPC(live.VPC, instance.Scope), Subnet: live.Subnet, Range: reach.Single(live.Address),
		Groups: live.SecurityGroups, Scope: instance.Scope, Public: live.Public}
}

// The names of the settings of an endpoint that can close a way, and of an attachment's.
const (
	EndpointGroups    = "security groups"
	EndpointTables    = "route tables"
	AttachmentSubnets = "subnets"
)

func (v *View) groupsOfEndpoint(live *inventory.LiveEndpoint, scope inventory.Scope) []string {
	groups, at := v.net.DeclaredGroupsOf(live.ID)
	if len(inventory.Without(groups, live.SecurityGroups)) > 0 && v.undoes(&Difference{Key: Key{live.ID, EndpointGroups}, Of: topology.Resource{ID: live.ID, Scope: scope}, At: at}) {
		return groups
	}
	return live.SecurityGroups
}

// Balancer returns a load balancer, or nil if it is gone or not known.
func (v *View) Balancer(arn string) *inventory.LiveBalancer {
	live, _ := evidence.Ask(v.net.AWS, inventory.Balancers, inventory.ScopeOfARN(arn), arn)
	return asViewed(v, inventory.OfBalancer, arn, live)
}

// NodesOf returns a host for each subnet of a load balancer, or nil unless all are known.
func (v *View) NodesOf(lb *inventory.LiveBalancer) (nodes []*reach.Host) {
	scope := inventory.ScopeOfARN(lb.ARN)
	vpc := v.net.PlaceOfVPC(lb.VPC, scope)
	subnets, _ := v.Subnets(vpc)
	for _, id := range lb.Subnets {
		if s := subnetIn(subnets, id); s != nil {
			nodes = append(nodes, &reach.Host{ID: lb.ARN, VPC: vpc, Subnet: id, Range: s.CIDR, Groups: lb.SecurityGroups, Scope: scope, Managed: true})
		}
	}
	return nodes
}
