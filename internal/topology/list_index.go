package topology

import (
	"cmp"
	"net/netip"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Lists holds the records of one kind of list, by parent.
type Lists[E comparable] map[string][]*inventory.Entries[E]

func listsOf[E comparable](records []inventory.Entries[E]) Lists[E] {
	return GroupBy(records, func(e *inventory.Entries[E]) string { return e.Parent })
}

// listIndex joins the records of the lists and settings that are compared with AWS.
type listIndex struct {
	RulesOfGroup                                                     Lists[inventory.GroupRule]
	EntriesOfACL                                                     Lists[inventory.ACLEntry]
	CIDRsOfList                                                      Lists[netip.Prefix]
	SubnetsOfACL, VPCsOfZone, VPCsOfResolverRule, ScalingGroupsOfARN Lists[string]
	// ACLsOfSubnet lists the records that give a subnet an ACL.
	ACLsOfSubnet Lists[string]

	configured       map[string][]*inventory.Configured
	gateways         map[string][]*inventory.Gateway
	endpointSettings map[string][]*inventory.EndpointSetting
}

func newListIndex(ix *Index) listIndex {
	x := listIndex{RulesOfGroup: listsOf(ix.GroupRules), EntriesOfACL: listsOf(ix.ACLEntries), CIDRsOfList: listsOf(ix.ListCIDRs),
		SubnetsOfACL: listsOf(ix.ACLSubnets), VPCsOfZone: listsOf(ix.zoneEntries()), VPCsOfResolverRule: listsOf(ix.ResolverVPCs),
		ScalingGroupsOfARN: listsOf(ix.ScalingAttachments), ACLsOfSubnet: Lists[string]{},
		configured:       currentBy(ix.Configured, func(c *inventory.Configured) string { return c.ID }),
		gateways:         currentBy(ix.Gateways, func(g *inventory.Gateway) string { return g.ID }),
		endpointSettings: GroupBy(ix.EndpointSettings, func(s *inventory.EndpointSetting) string { return s.Endpoint })}
	for i := range ix.ACLSubnets {
		for _, subnet := range ix.ACLSubnets[i].Values {
			x.ACLsOfSubnet[subnet] = append(x.ACLsOfSubnet[subnet], &ix.ACLSubnets[i])
		}
	}
	return x
}

// zoneEntries gives the VPCs of private zones as entries. A zone has no region, so each lies in that of its VPC.
func (ix *Index) zoneEntries() (all []inventory.Entries[string]) {
	add := func(o inventory.Origin, zone, vpc string, inline bool) {
		o.Scope = cmp.Or(ix.vpcs.owners[vpc], o.Scope.Or(ix.Home(zone).Scope))
		e := inventory.Entries[string]{Origin: o, Parent: zone, Values: []string{vpc}, Inline: inline}
		if record := ix.VPCRecord(vpc); record != nil && o.DependsOn(&record.Origin) {
			e.Declared = e.Values
		}
		all = append(all, e)
	}
	for _, z := range ix.HostedZones {
		for _, vpc := range z.VPCs {
			add(z.Origin, z.ID, vpc, true)
		}
	}
	for _, a := range ix.ZoneAssociations {
		add(a.Origin, a.HostedZone, a.VPC, false)
	}
	return all
}

// SettingsOf returns the records of a resource's compared settings.
func (x *listIndex) SettingsOf(id string) []*inventory.Configured { return x.configured[id] }

// GatewayRecords returns the records of a gateway or a peering connection.
func (x *listIndex) GatewayRecords(id string) []*inventory.Gateway { return x.gateways[id] }

// EndpointSettingsOf returns the resources that give an endpoint a security group, a route table or its private DNS setting.
func (x *listIndex) EndpointSettingsOf(id string) []*inventory.EndpointSetting {
	return x.endpointSettings[id]
}

// PlaceOfVPC returns a VPC with the scope of its owner or, if no state shows that, of whoever uses it.
func (ix *Index) PlaceOfVPC(id string, user inventory.Scope) inventory.VPCPlace {
	return inventory.VPCPlace{ID: id, Scope: cmp.Or(ix.vpcs.owners[id], user)}
}
