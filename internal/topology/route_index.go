package topology

import (
	"maps"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// routeIndex joins the records of VPC routes and transit gateways. It leaves out deposed ones.
type routeIndex struct {
	// routes is by RouteID.
	routes, routesOfTable, routesToHop map[string][]*inventory.Route
	tables                             map[string][]*inventory.RouteTable
	associationsOfTable                map[string][]*inventory.RouteTableAssociation
	associationsOfSubnet               map[string][]*inventory.RouteTableAssociation

	mainAssociations map[string][]*inventory.RouteTableAssociation

	attachments, attachmentsOfVPC map[string][]*inventory.TGWAttachment
	// transitAssociations is by attachment, and holds propagations too.
	transitAssociations, associationsOfTransitTable map[string][]*inventory.TransitAssociation
	// transitRoutesOfTable lists each table's by destination.
	transitRoutesOfTable map[string][]*inventory.TransitRoute
}

// currentBy is GroupBy without deposed records.
func currentBy[T any, P interface {
	*T
	Where() *inventory.Origin
}](records []T, key func(*T) string) map[string][]*T {
	groups := map[string][]*T{}
	for i := range records {
		if r := &records[i]; !P(r).Where().Deposed {
			k := key(r)
			groups[k] = append(groups[k], r)
		}
	}
	return groups
}

func newRouteIndex(r *inventory.Records) routeIndex {
	ix := routeIndex{
		routes:                     currentBy(r.Routes, func(r *inventory.Route) string { return RouteID(r.Table, r.Destination) }),
		routesOfTable:              currentBy(r.Routes, func(r *inventory.Route) string { return r.Table }),
		routesToHop:                currentBy(r.Routes, func(r *inventory.Route) string { return r.NextHop }),
		tables:                     currentBy(r.RouteTables, func(t *inventory.RouteTable) string { return t.ID }),
		associationsOfTable:        currentBy(r.RouteTableAssociations, func(a *inventory.RouteTableAssociation) string { return a.Table }),
		associationsOfSubnet:       currentBy(r.RouteTableAssociations, func(a *inventory.RouteTableAssociation) string { return a.Subnet }),
		mainAssociations:           currentBy(r.RouteTableAssociations, func(a *inventory.RouteTableAssociation) string { return a.MainOf }),
		attachments:                currentBy(r.TGWAttachments, func(a *inventory.TGWAttachment) string { return a.ID }),
		associationsOfTransitTable: currentBy(r.TransitAssociations, func(a *inventory.TransitAssociation) string { return a.Table }),
		attachmentsOfVPC:           currentBy(r.TGWAttachments, func(a *inventory.TGWAttachment) string { return a.VPC }),
		transitAssociations:        currentBy(r.TransitAssociations, func(a *inventory.TransitAssociation) string { return a.Attachment }),
		transitRoutesOfTable:       currentBy(r.TransitRoutes, func(r *inventory.TransitRoute) string { return r.Table }),
	}
	for _, routes := range ix.transitRoutesOfTable {
		slices.SortStableFunc(routes, func(a, b *inventory.TransitRoute) int { return a.Destination.Compare(b.Destination) })
	}
	return ix
}

// RouteID names a route of a VPC's or a transit gateway's table, since AWS gives it no ID.
func RouteID(table, destination string) string { return table + "_" + destination }

// RoutesOfTable returns the recorded routes of a VPC route table.
func (ix *routeIndex) RoutesOfTable(table string) []*inventory.Route { return ix.routesOfTable[table] }

// RoutesToHop returns the recorded VPC routes with this next hop.
func (ix *routeIndex) RoutesToHop(id string) []*inventory.Route { return ix.routesToHop[id] }

// DeclaresAssociation reports whether some state associates a subnet with a route table.
func (ix *routeIndex) DeclaresAssociation(subnet, table string) bool {
	return slices.ContainsFunc(ix.associationsOfSubnet[subnet], func(a *inventory.RouteTableAssociation) bool { return a.Table == table })
}

// Superseded reports whether a route is only a table's copy of one that some state declares.
func (ix *routeIndex) Superseded(r *inventory.Route) bool {
	return r.Role != inventory.Declared && slices.ContainsFunc(ix.routes[RouteID(r.Table, r.Destination)],
		func(other *inventory.Route) bool { return other.Role == inventory.Declared })
}

// DeclaresTransitAssociation reports whether some state associates an attachment with a table.
func (ix *routeIndex) DeclaresTransitAssociation(attachment, table string) bool {
	return slices.ContainsFunc(ix.transitAssociations[attachment], func(a *inventory.TransitAssociation) bool { return !a.Propagation && a.Table == table })
}

// RouteIDs returns the IDs of the recorded VPC routes, sorted.
func (ix *routeIndex) RouteIDs() []string { return slices.Sorted(maps.Keys(ix.routes)) }

// RouteRecords returns the placed records of a route, without a table's copy of one that is declared.
func (ix *routeIndex) RouteRecords(id string) []*inventory.Route {
	return slices.DeleteFunc(slices.Clone(ix.routes[id]), func(r *inventory.Route) bool { return !r.Scope.Complete() || ix.Superseded(r) })
}

// TableOrigins returns where a VPC route table is recorded.
func (ix *routeIndex) TableOrigins(id string) []*inventory.Origin { return OriginsOf(ix.tables[id]) }

// AssociationOrigins returns where a subnet's route table is declared.
func (ix *routeIndex) AssociationOrigins(subnet string) []*inventory.Origin {
	return OriginsOf(ix.associationsOfSubnet[subnet])
}

// TransitAssociationsOf returns an attachment's recorded associations and propagations.
func (ix *routeIndex) TransitAssociationsOf(attachment string) []*inventory.TransitAssociation {
	return ix.transitAssociations[attachment]
}

// TransitRoutesToward returns the placed routes of a gateway's table that traffic to a range can take:
// the most specific one that contains all of it, and those that lie within it.
func (ix *routeIndex) TransitRoutesToward(table string, to netip.Prefix) (found []*inventory.TransitRoute) {
	routes := ix.transitRoutesOfTable[table]
	from := func(cidr netip.Prefix) []*inventory.TransitRoute {
		i, _ := slices.BinarySearchFunc(routes, cidr, func(r *inventory.TransitRoute, cidr netip.Prefix) int { return r.Destination.Compare(cidr) })
		return routes[i:]
	}
	for bits := to.Bits(); bits >= 0 && len(found) == 0; bits-- {
		wider := netip.PrefixFrom(to.Addr(), bits).Masked()
		for rest := from(wider); len(rest) > 0 && rest[0].Destination == wider; rest = rest[1:] {
			found = append(found, rest[0])
		}
	}
	for rest := from(to); len(rest) > 0 && covers(to, rest[0].Destination); rest = rest[1:] {
		if rest[0].Destination != to {
			found = append(found, rest[0])
		}
	}
	return slices.DeleteFunc(found, func(r *inventory.TransitRoute) bool { return !r.Scope.Complete() })
}

// AssociationOf returns the record that gives a subnet its table, or nil. now is the table that it uses. Of several records, one that agrees with that counts.
func (ix *routeIndex) AssociationOf(vpc, subnet string, now *inventory.LiveRouteTable) (found *inventory.RouteTableAssociation) {
	records := ix.associationsOfSubnet[subnet]
	if len(records) == 0 && !slices.Contains(now.Subnets, subnet) {
		records = ix.mainAssociations[vpc]
	}
	for _, a := range records {
		if a.Scope.Complete() && (found == nil || a.Table == now.ID) {
			found = a
		}
	}
	return found
}

// AttachmentRecord returns a placed record of a transit gateway attachment, or nil.
func (ix *routeIndex) AttachmentRecord(id string) *inventory.TGWAttachment {
	if i := slices.IndexFunc(ix.attachments[id], func(a *inventory.TGWAttachment) bool { return !a.Data && a.Scope.Complete() }); i >= 0 {
		return ix.attachments[id][i]
	}
	return nil
}

// PropagationsTo returns the recorded propagations to a gateway's table.
func (ix *routeIndex) PropagationsTo(table string) []*inventory.TransitAssociation {
	return slices.DeleteFunc(slices.Clone(ix.associationsOfTransitTable[table]), func(a *inventory.TransitAssociation) bool { return !a.Propagation })
}

// TransitRoutesOf returns the recorded routes of a gateway's table.
func (ix *routeIndex) TransitRoutesOf(table string) []*inventory.TransitRoute {
	return ix.transitRoutesOfTable[table]
}

// TransitRouteOrigins returns where a route of a gateway's table is recorded.
func (ix *routeIndex) TransitRouteOrigins(table, destination string) []*inventory.Origin {
	return OriginsOf(slices.DeleteFunc(slices.Clone(ix.transitRoutesOfTable[table]), func(r *inventory.TransitRoute) bool { return r.Destination.String() != destination }))
}
