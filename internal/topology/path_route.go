package topology

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// eachRoutePath builds a path for each recorded VPC route.
func (v *View) eachRoutePath(visit func(*Path)) {
	onward := map[string][]Stage{}
	for _, id := range slices.Sorted(maps.Keys(v.routes)) {
		records := slices.DeleteFunc(slices.Clone(v.routes[id]), func(r *inventory.Route) bool { return !r.Scope.Complete() || v.Superseded(r) })
		if len(records) == 0 || !v.InScope(records[0].Scope) || !v.InFocus(&records[0].Origin, records[0].Table) {
			continue
		}
		// A table's copy of a route can outlive the route.
		if r, known := v.LiveRoute(records[0]); !known || r.Live != nil || r.State == RouteGone {
			visit(v.routePath(r, known, originsOf(records), onward))
		}
	}
}

// routePath builds one path. onward keeps the stages of transit gateway routes, which many paths share.
func (v *View) routePath(r Route, known bool, origins []*inventory.Origin, onward map[string][]Stage) *Path {
	record := r.Record
	p := &Path{Resource: Resource{RouteID(record.Table, record.Destination), record.Scope}, Kind: PathRoute}
	users, inUse := v.UsersOf(r)
	p.InUse = inUse
	for _, id := range users {
		if strings.HasPrefix(id, "subnet-") {
			p.Stages = append(p.Stages, Stage{Kind: StageSubnet, ID: id, Name: id, Status: OK, Detail: v.zoneOf(id), Origins: originsOf(v.associationsOfSubnet[id])})
		}
	}

	traffic := v.DescribeTraffic(r, users, inUse)
	table := Stage{Kind: StageRouteTable, ID: record.Table, Name: record.Table, Status: OK, Origins: originsOf(v.tables[record.Table])}
	route := Stage{Kind: StageRoute, ID: p.ID, Name: record.Destination, Status: OK, Origins: origins}
	hop := &inventory.LiveRoute{Destination: record.Destination, NextHop: record.NextHop}
	switch {
	case !known:
		table.Status, table.Detail, route.Status, route.Detail = Unknown, notChecked, Unknown, notChecked
	case r.Table == nil:
		table.Status, table.Detail, route.Status, route.Detail = Broken, "gone", Broken, "gone"
		table.Impact = fmt.Sprintf("Route table %s is gone, and with it the route for %s.", record.Table, traffic)
	case r.State == RouteAsRecorded:
		hop = r.Live
	default:
		route.Status, route.Detail, route.Impact = Broken, r.Actual(), r.Impact(traffic)
		works := v.Works(r)
		if works {
			route.Status = Degraded
		}
		if works || r.State != RouteGone {
			hop = r.Live
		}
	}

	next := v.hopStage(record.Scope, hop)
	next.Impact = fmt.Sprintf("%s, so %s is dropped.", next.Impact, traffic)
	p.Stages = append(p.Stages, table, route, next)
	if strings.HasPrefix(hop.NextHop, "tgw-") {
		p.Stages = append(p.Stages, v.transitStages(hop, v.vpcOfRoute(r), traffic, onward)...)
	}
	return p
}

// DescribeTraffic says what a route carries, as in "traffic from 3 subnets of vpc-1 to 0.0.0.0/0".
func (v *View) DescribeTraffic(r Route, users []string, inUse bool) string {
	var from string
	switch vpc := v.vpcOfRoute(r); {
	case !inUse:
		return fmt.Sprintf("any traffic to %s (no subnet uses %s now)", r.Record.Destination, r.Record.Table)
	case len(users) > 2 && vpc != "" && strings.HasPrefix(users[0], "subnet-"):
		from = fmt.Sprintf(" from %d subnets of %s", len(users), vpc)
	case len(users) > 0:
		from = " from " + Series(users)
	case vpc != "":
		from = " from " + vpc
	}
	return "traffic" + from + " to " + r.Record.Destination
}

// Actual says in a few words where a route leads.
func (r Route) Actual() string {
	switch r.State {
	case RouteGone:
		return "gone"
	case RouteBlackhole:
		return "a blackhole"
	}
	return r.Live.NextHop
}

// Impact says what a route that is not as recorded does to the traffic that DescribeTraffic names.
func (r Route) Impact(traffic string) string {
	subject := strings.ToUpper(traffic[:1]) + traffic[1:]
	switch {
	case r.Live == nil:
		return subject + " has no route, and is dropped."
	case r.State == RouteBlackhole:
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

// hopStage judges a route's next hop. A broken stage's Impact is only the first half of a sentence.
// AWS is asked about ENIs and endpoints. Of other next hops, the route's own state tells.
func (v *View) hopStage(scope inventory.Scope, route *inventory.LiveRoute) Stage {
	id := route.NextHop
	s := Stage{Kind: StageNextHop, ID: id, Name: id, Status: OK}
	broken := func(detail, format string, args ...any) {
		s.Status, s.Detail, s.Impact = Broken, detail, fmt.Sprintf(format, args...)
	}
	// In a shared VPC, the next hop can be another account's.
	if home := v.Home(id).Scope; home.Complete() {
		scope = home
	}
	presence := inventory.Present
	switch {
	case strings.HasPrefix(id, "eni-"):
		if record := v.enis[id]; record != nil {
			s.Origins = []*inventory.Origin{&record.Origin}
		}
		var eni *inventory.LiveENI
		if eni, presence = Ask(v, under(inventory.CheckRoutes, inventory.ENIs), scope, id); eni != nil && DropsForwarded(eni, route.Destination) {
			broken("source/destination check on", "The source/destination check of ENI %s is on", id)
		}
	case strings.HasPrefix(id, "vpce-"):
		s.Origins = originsOf(v.endpoints[id])
		var endpoint *inventory.LiveEndpoint
		switch endpoint, presence = Ask(v, under(inventory.CheckRoutes, inventory.Endpoints), scope, id); {
		case endpoint == nil:
		case endpoint.State == "deleted" || endpoint.State == "deleting":
			presence = inventory.Absent
		case UnavailableEndpoint(endpoint.State) != "":
			broken(endpoint.State, "Endpoint %s %s", id, UnavailableEndpoint(endpoint.State))
		}
	}
	switch {
	case presence == inventory.Absent:
		broken("gone", "Next hop %s is gone", id)
	case route.Blackhole:
		broken("unavailable", "Next hop %s is unavailable", id)
	case !presence.Known():
		s.Status, s.Detail = Unknown, notChecked
	}
	return s
}

// DropsForwarded reports whether an ENI's source/destination check drops the
// traffic that is routed to it. The check passes only what is addressed to the ENI itself.
func DropsForwarded(eni *inventory.LiveENI, destination string) bool {
	cidr, err := netip.ParsePrefix(destination)
	own := err == nil && (cidr.IsSingleIP() && eni.Holds(cidr.Addr()) || slices.ContainsFunc(eni.Prefixes, func(p netip.Prefix) bool { return covers(p, cidr) }))
	return eni.SourceDestCheck && !own
}
