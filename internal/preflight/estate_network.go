package preflight

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

func (e *estate) answerNetwork() {
	e.indexNetwork()
	lists := &e.views.lists
	answer(e, inventory.SubnetsOfVPC, func(vpc string) ([]*inventory.LiveSubnet, bool) { return e.subnetsOfVPC[vpc], true })
	answer(e, inventory.SecurityGroups, func(id string) (*inventory.LiveSecurityGroup, bool) {
		if id == openGroup {
			return &inventory.LiveSecurityGroup{ID: id, Rules: convert(everywhere, func(cidr netip.Prefix) inventory.GroupRule {
				return inventory.GroupRule{Service: inventory.NewService(inventory.AnyProtocol, 0, 0), CIDR: cidr}
			})}, true
		}
		return &inventory.LiveSecurityGroup{ID: id, Rules: entriesIn(lists.rules, e.planned)[id]}, lists.rules.whole[id] && !e.unsure(id, "security_group_id")
	})
	answer(e, inventory.PrefixLists, func(id string) ([]netip.Prefix, bool) {
		return entriesIn(lists.cidrs, e.planned)[id], lists.cidrs.whole[id] && !e.unsure(id, "prefix_list_id")
	})
	answer(e, inventory.NetworkACLs, func(id string) (*inventory.LiveNetworkACL, bool) { return e.acl(id), lists.aclEntries.whole[id] })
	answer(e, inventory.NetworkACLsOfVPC, func(vpc string) ([]*inventory.LiveNetworkACL, bool) {
		return append(convert(e.aclsOfVPC[vpc], e.acl), e.acl(openACL)), true
	})
	answer(e, inventory.RouteTables, func(id string) (*inventory.LiveRouteTable, bool) { return e.table(id, e.VPCOf(id)), true })
	answer(e, inventory.RouteTablesOfVPC, func(vpc string) ([]*inventory.LiveRouteTable, bool) {
		return append(convert(e.tablesOfVPC[vpc], func(id string) *inventory.LiveRouteTable { return e.table(id, vpc) }), e.table(openTable, vpc)), true
	})
	for _, topic := range []inventory.Topic[*inventory.LiveGateway]{inventory.InternetGateways, inventory.EgressOnlyGateways, inventory.NATGateways, inventory.PeeringConnections} {
		answer(e, topic, func(id string) (*inventory.LiveGateway, bool) {
			live := &inventory.LiveGateway{}
			for _, record := range filter(e.GatewayRecords(id), func(g *inventory.Gateway) bool { return e.IsSubnet(g.Subnet) && !e.unsure(id, "") }) {
				live.Subnet = record.Subnet
			}
			return live, !e.gone[id]
		})
	}
	// Records keep these settings only where they are on.
	for _, topic := range []inventory.Topic[*inventory.LiveFlag]{inventory.DNSSupport, inventory.DNSHostnames} {
		answer(e, topic, func(string) (*inventory.LiveFlag, bool) { return &inventory.LiveFlag{On: true}, true })
	}
	e.answerTransit()
}

func (e *estate) indexNetwork() {
	e.subnetsOfVPC, e.tablesOfVPC, e.aclsOfVPC = map[string][]*inventory.LiveSubnet{}, map[string][]string{}, map[string][]string{}
	listed := map[string]bool{}
	addSubnet := func(s inventory.LiveSubnet) {
		if !listed[s.ID] && s.VPC != "" {
			listed[s.ID], e.subnetsOfVPC[s.VPC] = true, append(e.subnetsOfVPC[s.VPC], &s)
		}
	}
	for _, s := range e.Subnets {
		addSubnet(inventory.LiveSubnet{ID: s.ID, VPC: s.VPC, Zone: s.Zone.String(), ZoneID: s.ZoneID, CIDR: s.CIDR, IPv6CIDR: *cmp.Or(s.IPv6CIDR, &netip.Prefix{})})
	}
	// A load balancer's own security groups can be judged without the ranges of its subnets.
	for _, lb := range e.LoadBalancers {
		for _, id := range lb.Subnets {
			addSubnet(inventory.LiveSubnet{ID: id, VPC: e.vpcOfBalancer(&lb)})
		}
	}
	for _, t := range e.RouteTables {
		if !listed[t.ID] {
			listed[t.ID], e.tablesOfVPC[t.VPC] = true, append(e.tablesOfVPC[t.VPC], t.ID)
		}
	}
	for _, acl := range e.records().ACLEntries {
		if acl.Inline && !listed[acl.Parent] {
			listed[acl.Parent], e.aclsOfVPC[acl.Near] = true, append(e.aclsOfVPC[acl.Near], acl.Parent)
		}
	}
	e.users = topology.GroupBy(e.RouteTableAssociations, func(a *inventory.RouteTableAssociation) string { return a.Table })
	if e.planned {
		for _, g := range e.views.before.Gateways {
			if !g.Data && !slices.ContainsFunc(e.GatewayRecords(g.ID), func(now *inventory.Gateway) bool { return !now.Data }) {
				e.gone[g.ID] = true
			}
		}
	}
}

// records returns the view's records as they are, and not as declared gives them.
func (e *estate) records() *inventory.Records {
	if e.planned {
		return e.views.after
	}
	return e.views.before
}

// acl returns a recorded ACL. The open one serves every subnet that no record gives another.
func (e *estate) acl(id string) *inventory.LiveNetworkACL {
	lists := &e.views.lists
	live := &inventory.LiveNetworkACL{ID: id, Default: id == openACL, Subnets: inventory.Sorted(slices.Clone(entriesIn(lists.aclSubnets, e.planned)[id])),
		Entries: slices.Clone(entriesIn(lists.aclEntries, e.planned)[id])}
	if id == openACL || e.unsure(id, "network_acl_id") {
		live.Entries = nil
		for i, cidr := range slices.Concat(everywhere, everywhere) {
			live.Entries = append(live.Entries, inventory.ACLEntry{Number: i + 1, Egress: i >= len(everywhere), CIDR: cidr, Service: inventory.NewService(inventory.AnyProtocol, 0, 0)})
		}
	}
	slices.SortStableFunc(live.Entries, func(a, b inventory.ACLEntry) int { return cmp.Compare(a.Number, b.Number) })
	return live
}

// table returns a route table. One that may have routes which no record shows gets a way out for all other traffic.
// The open one stands for the main table, since a state that was not given may associate any subnet with another.
func (e *estate) table(id, vpc string) *inventory.LiveRouteTable {
	routes := &e.views.lists.routes
	live := &inventory.LiveRouteTable{ID: id, VPC: vpc, Main: id == openTable, Routes: slices.Clone(entriesIn(*routes, e.planned)[id])}
	for _, a := range e.users[id] {
		live.Subnets, live.Gateways = append(live.Subnets, nonEmpty(a.Subnet)...), append(live.Gateways, nonEmpty(a.Gateway)...)
	}
	live.Subnets = inventory.Sorted(live.Subnets)
	add := func(hop string, ranges ...netip.Prefix) {
		for _, cidr := range ranges {
			if cidr.IsValid() && live.Route(cidr.String()) == nil {
				live.Routes = append(live.Routes, inventory.LiveRoute{Destination: cidr.String(), NextHop: hop})
			}
		}
	}
	record := cmp.Or(e.VPCRecord(vpc), &inventory.VPC{})
	add("local", record.CIDRs...)
	for _, s := range e.subnetsOfVPC[vpc] {
		add("local", filter([]netip.Prefix{s.CIDR, s.IPv6CIDR}, func(own netip.Prefix) bool {
			return !slices.ContainsFunc(record.CIDRs, own.Overlaps)
		})...)
	}
	if !routes.whole[id] || e.unsure(id, "route_table_id") {
		add(openGateway, everywhere...)
	}
	return live
}

// answerTransit follows traffic as far as the table that its attachment is associated with.
// States that were not given can add routes to that table, and nothing in a plan mirrors them.
func (e *estate) answerTransit() {
	const attribute = "transit_gateway_attachment_id"
	managed := func(r *inventory.Records) []inventory.TGWAttachment {
		return filter(r.TGWAttachments, func(a inventory.TGWAttachment) bool { return !a.Data })
	}
	had := topology.GroupBy(managed(e.views.before), func(a *inventory.TGWAttachment) string { return a.VPC })
	ofVPC := topology.GroupBy(managed(e.Records), func(a *inventory.TGWAttachment) string { return a.VPC })
	ofGateway := topology.GroupBy(managed(e.Records), func(a *inventory.TGWAttachment) string { return a.Gateway })
	wasAssociated := map[string]bool{}
	for _, a := range e.views.before.TransitAssociations {
		wasAssociated[a.Attachment] = wasAssociated[a.Attachment] || !a.Propagation
	}
	live := func(a *inventory.TGWAttachment) *inventory.LiveTGWAttachment {
		l := &inventory.LiveTGWAttachment{ID: a.ID, Gateway: a.Gateway, Resource: a.VPC, Subnets: a.Subnets, RouteTable: "tgw-" + openTable}
		if wasAssociated[a.ID] && !a.DefaultAssociation && !e.unsure(a.ID, attribute) &&
			!slices.ContainsFunc(e.TransitAssociationsOf(a.ID), func(link *inventory.TransitAssociation) bool { return !link.Propagation }) {
			l.RouteTable = ""
		}
		return l
	}
	zoned := func(a *inventory.TGWAttachment) bool {
		return all(a.Subnets, func(subnet string) bool { return e.ZoneOf(subnet) != "" })
	}
	answer(e, inventory.AttachmentsOfVPC, func(vpc string) ([]*inventory.LiveTGWAttachment, bool) {
		return convert(ofVPC[vpc], live), len(had[vpc]) > 0 && all(ofVPC[vpc], zoned) && !e.unsure("", attribute) &&
			all(e.subnetsOfVPC[vpc], func(s *inventory.LiveSubnet) bool { return s.Zone != "" })
	})
	answer(e, inventory.GatewayOwners, func(string) (string, bool) { return "", true })
	answer(e, inventory.AttachmentsOfGateway, func(gateway string) ([]*inventory.LiveTGWAttachment, bool) {
		return convert(ofGateway[gateway], live), true
	})
}
