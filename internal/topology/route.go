package topology

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// Routing compares VPC routes with their records.
type Routing struct {
	part
	causes      *Causes
	privateLink *PrivateLink
	transit     *Transit
	// departures holds the answers of Departures.
	departures map[string][]Departure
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

// Route looks for a recorded route in its own table. It reports false if the table could not be read.
func (v *Routing) Route(record *inventory.Route) (Route, bool) {
	table, presence := evidence.Ask(v.aws, inventory.RouteTables, record.Scope, record.Table)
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

// UsersOf returns the subnets and gateways whose traffic a route's table directs, and whether there may be any.
// For a table that is gone or could not be read, they are the recorded ones.
func (v *Routing) UsersOf(r Route) (users []string, inUse bool) {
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
	var subnets []string
	all, listed := evidence.Ask(v.aws, inventory.SubnetsOfVPC, scope, vpc)
	for _, s := range all {
		subnets = append(subnets, s.ID)
	}
	tables, presence := evidence.Ask(v.aws, inventory.RouteTablesOfVPC, scope, vpc)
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
func (v *Routing) TableOfSubnet(scope inventory.Scope, vpc, subnet string) (found *inventory.LiveRouteTable) {
	tables, _ := evidence.Ask(v.aws, inventory.RouteTablesOfVPC, scope, vpc)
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

// Departure is a subnet that has left its recorded route table.
type Departure struct {
	Subnet string
	// Now is the table that it uses instead.
	Now *inventory.LiveRouteTable
}

// Departed returns the subnets that an association gives a table, and that are known to use another while the recorded one still exists.
func (v *Routing) Departed(record *inventory.RouteTableAssociation) (left []Departure) {
	table, _ := evidence.Ask(v.aws, inventory.RouteTables, record.Scope, record.Table)
	var subnets []string
	switch {
	case table == nil:
	case record.MainOf != "" && !table.Main:
		all, _ := evidence.Ask(v.aws, inventory.SubnetsOfVPC, record.Scope, record.MainOf)
		for _, s := range all {
			subnets = append(subnets, s.ID)
		}
	case record.Subnet != "" && !slices.Contains(table.Subnets, record.Subnet):
		if subnet, _ := locate(v.part, inventory.Subnets, record.Subnet); subnet != nil {
			subnets = []string{record.Subnet}
		}
	}
	for _, subnet := range inventory.Sorted(subnets) {
		now := v.TableOfSubnet(record.Scope, table.VPC, subnet)
		if now != nil && now.ID != table.ID && (record.Subnet != "" || v.AssociationOf(table.VPC, subnet, now) == record) {
			left = append(left, Departure{subnet, now})
		}
	}
	return left
}

// BlackholesWithin returns the blackholes that no state records, and that take part of a recorded route's range. A default route's does not count.
func (v *Routing) BlackholesWithin(r Route) (holes []inventory.LiveRoute) {
	wider, err := netip.ParsePrefix(r.Record.Destination)
	if err != nil || wider.Bits() == 0 || r.Table == nil || r.Live == nil || r.State != RouteAsRecorded {
		return nil
	}
	for _, route := range r.Table.Routes {
		if !route.Blackhole || len(v.routes[RouteID(r.Table.ID, route.Destination)]) > 0 {
			continue
		}
		if cidr, err := netip.ParsePrefix(route.Destination); err == nil && covers(wider, cidr) {
			holes = append(holes, route)
		}
	}
	return holes
}

// Departures returns the subnets that have left a table.
func (v *Routing) Departures(table string) []Departure {
	all, known := v.departures[table]
	if known {
		return all
	}
	for _, record := range v.associationsOfTable[table] {
		if record.Scope.Complete() {
			all = inventory.AppendNew(all, v.Departed(record)...)
		}
	}
	v.departures[table] = all
	return all
}

// VPCOfRoute returns the VPC of a route's table, or "".
func (ix *Index) VPCOfRoute(r Route) string {
	if r.Table != nil {
		return r.Table.VPC
	}
	if records := ix.tables[r.Record.Table]; len(records) > 0 {
		return records[0].VPC
	}
	return ""
}

// Cause returns the recorded next hop if losing it explains a route's fault, and otherwise the route's table.
func (v *Routing) Cause(r Route) Resource {
	hop, scope := r.Record.NextHop, r.Record.Scope
	lost := r.State == RouteBlackhole && r.Live.NextHop == hop
	cause := Resource{hop, scope}
	if home := v.scopeOfHop(hop); home.Complete() {
		cause.Scope = home
	}
	v.aws.Optionally(func() {
		switch {
		case strings.HasPrefix(hop, "tgw-"):
			v.aws.For(inventory.CheckRoutes, func() {
				if a := v.transit.AttachmentOf(hop, v.VPCOfRoute(r)); a.Record != nil {
					cause, lost = v.causes.OfAttachment(a.Record.ID), lost || a.Down()
				}
			})
		case !lost:
			lost = v.NextHop(scope, &inventory.LiveRoute{NextHop: hop, Destination: r.Record.Destination}).Down()
		}
	})
	if !lost || cause.ID == "" {
		return Resource{r.Record.Table, scope}
	}
	return cmp.Or(v.causes.OfENI(hop), cause)
}
