package paths

import (
	"fmt"
	"iter"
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
	case b.Routing.Works(r):
		route.fail(results.StatusDegraded, RouteLeadsTo(r), routeEffect(r, traffic))
		hop = r.Live
	default:
		route.broken(RouteLeadsTo(r), routeEffect(r, traffic))
		if r.State != topology.RouteGone {
			hop = r.Live
		}
	}
	last := p.add(table, Flow{}, b.addUsers(p, r, users)...)
	last = p.add(route, Flow{}, last)
	last = p.add(b.hopStage(record.Scope, hop, traffic), Flow{}, last)
	if strings.HasPrefix(hop.NextHop, "tgw-") {
		b.addTransit(p, last, hop, b.VPCOfRoute(r), traffic)
	}
	return b.finish(p)
}

// addUsers adds the subnets that use a route's table, and those that were recorded with it and have lost the route by leaving it.
func (b *Builder) addUsers(p *Path, r topology.Route, users []string) (nodes []*Node) {
	table := r.Record.Table
	subnetStage := func(id string) *Stage {
		s := newStage(results.StageSubnet, id, id, b.AssociationOrigins(id)...)
		s.Key, s.Detail, s.Clients = SubnetKey(table, id), b.ZoneOf(id), true
		return s
	}
	for _, s := range cached(b.userStages, table, func() (stages []*Stage) {
		for _, id := range users {
			if strings.HasPrefix(id, "subnet-") {
				stages = append(stages, subnetStage(id))
			}
		}
		return bundle(table, stages)
	}) {
		nodes = append(nodes, p.add(s, Flow{}))
	}
	for _, left := range b.Routing.Departures(table) {
		now := topology.RouteIn(left.Now, r.Record)
		if !b.Routing.Differs(now) || b.DeclaresAssociation(left.Subnet, left.Now.ID) {
			continue
		}
		status := results.StatusBroken
		if b.Routing.Works(now) {
			status = results.StatusDegraded
		}
		s := subnetStage(left.Subnet).fail(status, "uses "+left.Now.ID, routeEffect(now, b.describeTraffic(now, []string{left.Subnet}, true)))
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
