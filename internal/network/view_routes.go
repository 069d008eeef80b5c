package network

import (
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

// routeDifference is a route that is not as recorded, or a blackhole that no state records.
type routeDifference struct {
	*Difference
	destination string
	// recorded is nil for an addition.
	recorded *inventory.LiveRoute
}

func (n *Network) changedRoutes(table string) []routeDifference {
	records := n.RoutesOfTable(table)
	if len(records) == 0 {
		return nil
	}
	return n.routes.Get(n.AWS, table, func() (found []routeDifference) {
		for _, record := range records {
			if !record.Scope.Complete() || n.Superseded(record) {
				continue
			}
			r, known := n.Routing.Route(record)
			of, at := topology.Resource{ID: table, Scope: record.Scope}, []*inventory.Origin{&record.Origin}
			if known && r.State != topology.RouteAsRecorded {
				found = append(found, routeDifference{&Difference{Key: Key{ID: topology.RouteID(table, record.Destination)}, Of: of, Cause: n.Routing.Cause(r), At: at},
					record.Destination, &inventory.LiveRoute{Destination: record.Destination, NextHop: record.NextHop}})
			}
			for _, hole := range n.Routing.BlackholesWithin(r) {
				what := "route to " + hole.Destination + ", which is a blackhole"
				flag := map[bool]string{true: "--destination-ipv6-cidr-block", false: "--destination-cidr-block"}[strings.Contains(hole.Destination, ":")]
				found = append(found, routeDifference{Difference: &Difference{Key: Key{table, what}, Of: of, Noun: "route table", Change: Added, What: what, At: at,
					Recorded: []string{record.Destination}, Live: []string{hole.Destination}, Undo: []string{"ec2", "delete-route", "--route-table-id", table, flag, hole.Destination}}, destination: hole.Destination})
			}
		}
		return found
	})
}

// AddedBlackholes returns the unrecorded blackholes of a table that lie within its recorded routes. Recorded holds that route's destination, and Live their own.
func (n *Network) AddedBlackholes(table string) (found []*Difference) {
	for _, d := range n.changedRoutes(table) {
		if d.Change == Added {
			found = append(found, d.Difference)
		}
	}
	return found
}

// RouteTable implements reach.Network.
func (v *View) RouteTable(vpc inventory.VPCPlace, subnet string) *inventory.LiveRouteTable {
	n := v.net
	table := n.Routing.TableOfSubnet(vpc.Scope, vpc.ID, subnet)
	if table == nil || v.undone == nil {
		return table
	}
	if record := n.AssociationOf(vpc.ID, subnet, table); record != nil && record.Table != table.ID {
		recorded, presence := evidence.Ask(n.AWS, inventory.RouteTables, record.Scope, record.Table)
		d := &Difference{Key: Key{record.Table, subnet}, Of: topology.Resource{ID: record.Table, Scope: record.Scope}, At: []*inventory.Origin{&record.Origin}}
		if presence == inventory.Absent {
			local := slices.DeleteFunc(slices.Clone(table.Routes), func(r inventory.LiveRoute) bool { return r.NextHop != "local" })
			recorded = &inventory.LiveRouteTable{ID: record.Table, Routes: local}
		}
		if recorded != nil && v.undoes(d) {
			table = recorded
		}
	}
	for _, d := range n.changedRoutes(table.ID) {
		if v.undoes(d.Difference) {
			table = &inventory.LiveRouteTable{ID: table.ID, Routes: slices.DeleteFunc(slices.Clone(table.Routes), func(r inventory.LiveRoute) bool { return r.Destination == d.destination })}
			if d.recorded != nil {
				table.Routes = append(table.Routes, *d.recorded)
			}
		}
	}
	return table
}

// visible returns a scope if the audit can be expected to look into it from another, and otherwise none.
func (n *Network) visible(scope, from inventory.Scope) inventory.Scope {
	if scope.Complete() && (scope.Account == from.Account || n.Facts.OwnAccounts[scope.Account]) && n.Facts.Permits(scope) {
		return scope
	}
	return inventory.Scope{}
}

// Gateway implements reach.Network.
func (v *View) Gateway(scope inventory.Scope, id string) (*inventory.LiveGateway, inventory.Presence) {
	live, presence := v.net.Routing.Gateway(scope, id)
	if records := v.net.GatewayRecords(id); len(records) > 0 && presence.Known() && (live == nil || live.Down != "") &&
		v.undoes(&Difference{Key: Key{ID: id}, Of: topology.Resource{ID: id, Scope: records[0].Scope}, At: topology.OriginsOf(records)}) {
		return &inventory.LiveGateway{Subnet: records[0].Subnet}, inventory.Present
	}
	if live != nil && len(live.VPCs) > 1 {
		live = &inventory.LiveGateway{Down: live.Down, VPCs: slices.Clone(live.VPCs)}
		for i := range live.VPCs {
			live.VPCs[i].Scope = v.net.visible(live.VPCs[i].Scope, scope)
		}
	}
	return live, presence
}
