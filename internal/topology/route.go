package topology

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// routeIndex joins the records of VPC routes and transit gateways. It leaves out deposed ones.
type routeIndex struct {
	// routes is by RouteID.
	routes, routesOfTable, routesToHop map[string][]*inventory.Route
	tables                             map[string][]*inventory.RouteTable
	associationsOfTable                map[string][]*inventory.RouteTableAssociation
	associationsOfSubnet               map[string][]*inventory.RouteTableAssociation

	attachmentsOfVPC map[string][]*inventory.TGWAttachment
	// transitAssociations is by attachment, and holds propagations too.
	transitAssociations                   map[string][]*inventory.TransitAssociation
	transitRoutesOfTable, transitRoutesTo map[string][]*inventory.TransitRoute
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
	return routeIndex{
		routes:               currentBy(r.Routes, func(r *inventory.Route) string { return RouteID(r.Table, r.Destination) }),
		routesOfTable:        currentBy(r.Routes, func(r *inventory.Route) string { return r.Table }),
		routesToHop:          currentBy(r.Routes, func(r *inventory.Route) string { return r.NextHop }),
		tables:               currentBy(r.RouteTables, func(t *inventory.RouteTable) string { return t.ID }),
		associationsOfTable:  currentBy(r.RouteTableAssociations, func(a *inventory.RouteTableAssociation) string { return a.Table }),
		associationsOfSubnet: currentBy(r.RouteTableAssociations, func(a *inventory.RouteTableAssociation) string { return a.Subnet }),
		attachmentsOfVPC:     currentBy(r.TGWAttachments, func(a *inventory.TGWAttachment) string { return a.VPC }),
		transitAssociations:  currentBy(r.TransitAssociations, func(a *inventory.TransitAssociation) string { return a.Attachment }),
		transitRoutesOfTable: currentBy(r.TransitRoutes, func(r *inventory.TransitRoute) string { return r.Table }),
		transitRoutesTo:      currentBy(r.TransitRoutes, func(r *inventory.TransitRoute) string { return r.Attachment }),
	}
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

// RouteState is how a live route compares with its record.
type RouteState int

// The states of a route.
const (
	// RouteAsRecorded also covers a table's copy of a route that has since been changed or removed.
	RouteAsRecorded RouteState = iota
	RouteGone
	RouteBlackhole
	// RouteElsewhere is an active route to another next hop.
	RouteElsewhere
)

// Route is a recorded VPC route, set against a live table.
type Route struct {
	Record *inventory.Route
	// Table is nil if it is gone.
	Table *inventory.LiveRouteTable
	State RouteState
	// Live is the route that the destination's traffic follows, if any. For a route that is gone, it is a wider one.
	Live *inventory.LiveRoute
}

// LiveRoute looks for a recorded route in its own table. It reports false if the table could not be read.
func (v *View) LiveRoute(record *inventory.Route) (Route, bool) {
	table, presence := Ask(v, inventory.RouteTables, record.Scope, record.Table)
	return RouteIn(table, record), presence.Known()
}

// RouteIn sets a recorded route against any table, which may be nil.
func RouteIn(table *inventory.LiveRouteTable, record *inventory.Route) Route {
	r := Route{Record: record, Table: table}
	if table != nil {
		r.Live = table.Route(record.Destination)
	}
	switch {
	case r.Live != nil && r.Live.Blackhole && !r.Live.Propagated:
		r.State = RouteBlackhole
	case record.Role != inventory.Declared:
	case r.Live == nil:
		r.State, r.Live = RouteGone, widerRoute(table, record.Destination)
	case r.Live.Propagated:
		r.State = RouteGone
	case r.Live.NextHop != record.NextHop:
		r.State = RouteElsewhere
	}
	return r
}

// widerRoute returns the most specific route that contains a destination, or nil.
func widerRoute(table *inventory.LiveRouteTable, destination string) (found *inventory.LiveRoute) {
	wanted, err := netip.ParsePrefix(destination)
	if table == nil || err != nil {
		return nil
	}
	bits := -1
	for i := range table.Routes {
		if cidr, err := netip.ParsePrefix(table.Routes[i].Destination); err == nil && covers(cidr, wanted) && cidr.Bits() > bits {
			found, bits = table.Route(table.Routes[i].Destination), cidr.Bits()
		}
	}
	return found
}

func covers(outer, inner netip.Prefix) bool {
	return outer.Bits() <= inner.Bits() && outer.Contains(inner.Addr())
}

// Works reports whether a route that differs from its record still delivers traffic: to another
// next hop that is up, as after a failover, or to the recorded one by a wider route.
func (v *View) Works(r Route) bool {
	if r.Live == nil || r.Live.Blackhole || r.State == RouteGone && r.Live.NextHop != r.Record.NextHop && !r.Live.Propagated {
		return false
	}
	return v.hopStage(r.Record.Scope, r.Live).Status != Broken
}

// UsersOf returns the subnets and gateways whose traffic a route's table directs, and whether there may be any.
// For a table that is gone or could not be read, they are the recorded ones.
func (v *View) UsersOf(r Route) (users []string, inUse bool) {
	if r.Table == nil {
		for _, a := range v.associationsOfTable[r.Record.Table] {
			if inUse = true; a.MainOf == "" {
				users = append(users, cmp.Or(a.Subnet, a.Gateway))
			}
		}
		return inventory.Sorted(users), inUse
	}
	users = slices.Concat(r.Table.Subnets, r.Table.Gateways)
	if !r.Table.Main {
		return users, len(users) > 0
	}

	// AWS does not list the subnets that use the main table by default.
	scope, vpc := r.Record.Scope, r.Table.VPC
	subnets, listed := Ask(v, under(inventory.CheckRoutes, inventory.SubnetSearches), scope,
		inventory.SearchKey([]inventory.Filter{{Name: "vpc-id", Values: []string{vpc}}}))
	tables, presence := Ask(v, inventory.RouteTablesOfVPC, scope, vpc)
	if !listed.Known() || !presence.Known() {
		return users, true
	}
	for _, table := range tables {
		subnets = inventory.Without(subnets, table.Subnets)
	}
	users = inventory.Sorted(append(users, subnets...))
	return users, len(users) > 0
}

// TableOfSubnet returns the route table that a subnet of a VPC uses, or nil if that is not known.
func (v *View) TableOfSubnet(scope inventory.Scope, vpc, subnet string) (found *inventory.LiveRouteTable) {
	tables, _ := Ask(v, inventory.RouteTablesOfVPC, scope, vpc)
	for _, table := range tables {
		if slices.Contains(table.Subnets, subnet) {
			return table
		}
		if table.Main {
			found = table
		}
	}
	return found
}

// vpcOfRoute returns the VPC of a route's table, or "".
func (v *View) vpcOfRoute(r Route) string {
	if r.Table != nil {
		return r.Table.VPC
	}
	if records := v.tables[r.Record.Table]; len(records) > 0 {
		return records[0].VPC
	}
	return ""
}

// RouteCause returns the recorded next hop if losing it explains a route's fault, and otherwise the route's table.
func (v *View) RouteCause(r Route) Resource {
	hop, scope := r.Record.NextHop, r.Record.Scope
	lost := r.State == RouteBlackhole && r.Live.NextHop == hop
	cause := Resource{hop, scope}
	if home := v.Home(hop).Scope; home.Complete() {
		cause.Scope = home
	}
	v.Optionally(func() {
		switch {
		case strings.HasPrefix(hop, "tgw-"):
			if records := v.attachmentsTo(hop, v.vpcOfRoute(r)); len(records) > 0 {
				stage := v.attachmentStage(records)
				cause, lost = v.AttachmentCause(stage.ID), lost || stage.Status == Broken
			}
		case !lost:
			lost = v.hopStage(scope, &inventory.LiveRoute{NextHop: hop, Destination: r.Record.Destination}).Status == Broken
		}
	})
	if !lost || cause.ID == "" {
		return Resource{r.Record.Table, scope}
	}
	return cmp.Or(v.ENICause(hop), cause)
}

// under returns a topic whose questions belong to an optional check, so that
// what only this check wants to know is no gap for an audit that goes without it.
func under[V any](check inventory.Check, topic inventory.Topic[V]) inventory.Topic[V] {
	topic.Check = cmp.Or(check, topic.Check)
	return topic
}
