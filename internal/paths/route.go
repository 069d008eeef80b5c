package paths

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// alongRoutes yields a path for each recorded VPC route.
func (b *Builder) alongRoutes() iter.Seq[*Path] {
	return func(yield func(*Path) bool) {
		if !b.runs(inventory.CheckRoutes) {
			return
		}
		for _, id := range b.RouteIDs() {
			records := b.RouteRecords(id)
			if len(records) == 0 || !b.InScope(records[0].Scope) || !b.InFocus(&records[0].Origin, records[0].Table) {
				continue
			}
			if p := b.alongRoute(id); p != nil && !yield(p) {
				return
			}
		}
	}
}

// alongRoute returns nil for a table's copy of a route that has outlived the route.
func (b *Builder) alongRoute(id string) *Path {
	records := b.RouteRecords(id)
	record := records[0]
	r, known := b.Routing.Route(record)
	if known && r.Live == nil && r.State != topology.RouteGone {
		return nil
	}
	users, inUse := b.Routing.UsersOf(r)
	p := &Path{Resource: topology.Resource{ID: id, Scope: record.Scope}, Kind: results.PathRoute, InUse: inUse}
	traffic := b.describeTraffic(r, users, inUse)
	table := newStage(results.StageRouteTable, record.Table, record.Table, b.TableOrigins(record.Table)...)
	route := newStage(results.StageRoute, id, record.Destination, topology.OriginsOf(records)...)
	hop := &inventory.LiveRoute{Destination: record.Destination, NextHop: record.NextHop}
	switch {
	case !known:
		table.unknown()
		route.unknown()
	case r.Table == nil:
		effect := fmt.Sprintf("Route table %s is gone, and with it the route for %s.", record.Table, traffic)
		table.broken("gone", effect)
		route.broken("gone", effect)
	case r.State == topology.RouteAsRecorded:
		hop = r.Live
	case b.Net.Works(r, users):
		route.fail(results.StatusDegraded, RouteLeadsTo(r), routeEffect(r, traffic))
		hop = r.Live
	default:
		route.broken(RouteLeadsTo(r), routeEffect(r, traffic))
		if r.State != topology.RouteGone {
			hop = r.Live
		}
	}
	for _, hole := range b.Net.AddedBlackholes(record.Table) {
		if hole.Recorded[0] == record.Destination {
			route.causedBy(hole).fail(results.StatusDegraded, "blackhole for "+hole.Live[0], fmt.Sprintf("Traffic to %s is dropped, since %s has a blackhole for it.", hole.Live[0], record.Table))
		}
	}
	last := p.add(table, Flow{}, append(b.addUsers(p, record.Table, users), b.addDeparted(p, r)...)...)
	last = p.add(route, Flow{}, last)
	last = p.add(b.hopStage(record.Scope, hop, traffic), Flow{}, last)
	if strings.HasPrefix(hop.NextHop, "tgw-") {
		b.addTransit(p, last, hop, b.VPCOfRoute(r), traffic)
	}
	if known && r.Live != nil {
		b.addWayOn(p, r, users)
	}
	return b.finish(p)
}

// addWayOn ends a route's path with the subnets' ACLs and all that lies beyond the next hop, unless traffic does not get that far.
func (b *Builder) addWayOn(p *Path, r topology.Route, users []string) {
	if slices.ContainsFunc(p.Nodes, func(n *Node) bool { return n.Status == results.StatusBroken && n.Kind != results.StageSubnet }) {
		return
	}
	b.includes(p, inventory.CheckFirewall)
	way := b.Net.Onward(r, users)
	if way.End != "the internet" {
		p.End = way.End
	}
	if way.Status != results.StatusOK {
		to := r.Record.Destination
		p.add(b.wayStage(results.StageWayOn, way, to), Flow{}, slices.DeleteFunc(slices.Clone(p.Nodes), func(n *Node) bool { return n.leadsOn })...)
	}
}

func (b *Builder) subnetStage(table, id string) *Stage {
	s := newStage(results.StageSubnet, id, id, b.AssociationOrigins(id)...)
	s.Key, s.Detail, s.Clients = SubnetKey(table, id), b.ZoneOf(id), true
	return s
}

// addUsers adds the subnets that use a table.
func (b *Builder) addUsers(p *Path, table string, users []string) (nodes []*Node) {
	for _, s := range cached(b.userStages, table, func() (stages []*Stage) {
		for _, id := range users {
			if strings.HasPrefix(id, "subnet-") {
				stages = append(stages, b.subnetStage(table, id))
			}
		}
		return bundle(table, stages)
	}) {
		nodes = append(nodes, p.add(s, Flow{}))
	}
	return nodes
}

// addDeparted adds the subnets that were recorded with a route's table, and have lost the route by leaving it.
func (b *Builder) addDeparted(p *Path, r topology.Route) (nodes []*Node) {
	table := r.Record.Table
	for _, left := range b.Routing.Departures(table) {
		now := topology.RouteIn(left.Now, r.Record)
		if !b.Net.Diverts(now) || b.DeclaresAssociation(left.Subnet, left.Now.ID) {
			continue
		}
		status := results.StatusBroken
		if b.Net.Works(now, []string{left.Subnet}) {
			status = results.StatusDegraded
		}
		s := b.subnetStage(table, left.Subnet).fail(status, "uses "+left.Now.ID, routeEffect(now, b.describeTraffic(now, []string{left.Subnet}, true)))
		// The path would be in use, but for this very fault.
		nodes, p.InUse = append(nodes, p.add(s, Flow{})), true
	}
	return nodes
}

// describeTraffic says what a route carries, as in "traffic from 3 subnets of vpc-1 to 0.0.0.0/0".
func (b *Builder) describeTraffic(r topology.Route, users []string, inUse bool) string {
	var from string
	switch vpc := b.VPCOfRoute(r); {
	case !inUse:
		return fmt.Sprintf("any traffic to %s (no subnet uses %s now)", r.Record.Destination, r.Record.Table)
	case len(users) > 2 && vpc != "" && strings.HasPrefix(users[0], "subnet-"):
		from = fmt.Sprintf(" from %d subnets of %s", len(users), vpc)
	case len(users) > 0:
		from = " from " + words.Few(users)
	case vpc != "":
		from = " from " + vpc
	}
	return "traffic" + from + " to " + r.Record.Destination
}

// RouteLeadsTo says in a few words where a route that is not as recorded leads.
func RouteLeadsTo(r topology.Route) string {
	switch r.State {
	case topology.RouteGone:
		return "gone"
	case topology.RouteBlackhole:
		return "a blackhole"
	}
	return r.Live.NextHop
}

// routeEffect says what a route that is not as recorded does to some traffic.
func routeEffect(r topology.Route, traffic string) string {
	subject := words.Capitalised(traffic)
	switch {
	case r.Live == nil:
		return subject + " has no route, and is dropped."
	case r.State == topology.RouteBlackhole:
		return fmt.Sprintf("%s is dropped, since its route to %s is a blackhole.", subject, r.Live.NextHop)
	case r.Live.Blackhole:
		return fmt.Sprintf("%s is dropped, since it now follows the route for %s, which is a blackhole.", subject, r.Live.Destination)
	case r.Live.NextHop == r.Record.NextHop:
		return fmt.Sprintf("%s still reaches %s, by the route for %s.", subject, r.Live.NextHop, r.Live.Destination)
	case r.Live.NextHop == "local":
		return fmt.Sprintf("%s now stays within the VPC, and does not pass %s.", subject, r.Record.NextHop)
	}
	return fmt.Sprintf("%s now goes to %s instead of %s.", subject, r.Live.NextHop, r.Record.NextHop)
}

func (b *Builder) hopStage(scope inventory.Scope, route *inventory.LiveRoute, traffic string) *Stage {
	id := route.NextHop
	s := newStage(results.StageNextHop, id, id, append(b.ENIOrigins(id), topology.OriginsOf(b.EndpointRecords(id))...)...)
	broken := func(detail, why string) *Stage {
		return s.broken(detail, fmt.Sprintf("%s, so %s is dropped.", why, traffic))
	}
	switch hop := b.Routing.NextHop(scope, route); hop.Fault {
	case topology.HopGone:
		return broken("gone", "Next hop "+id+" is gone")
	case topology.HopUnavailable:
		return broken("unavailable", "Next hop "+id+" is unavailable")
	case topology.HopChecksSource:
		return broken("source/destination check on", "The source/destination check of ENI "+id+" is on")
	case topology.HopEndpointDown:
		return broken(hop.State, "Endpoint "+id+" "+UnavailableEndpoint(hop.State))
	case topology.HopUnknown:
		return s.unknown()
	}
	return s
}
