package rules

import (
	"cmp"
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var routeMismatch = Rule{
	ID:       "route-mismatch",
	Severity: results.Critical,
	Fires: "A recorded VPC route is gone, is a blackhole, or leads elsewhere, or a blackhole that no state records takes part of its range. " +
		"It also fires for a subnet that has left its table or whose main table was swapped, if it has lost a route by that. " +
		"It is a warning after a working failover, and if no subnet uses the table.",
	Quiet: "Propagated routes, those that gateway endpoints add, and a table's copy of a route that something else manages, unless it is a blackhole.",
	Fix: "Apply the state that manages the next hop, then the one that manages the route. " +
		"If no state manages the next hop, bring it back or point the route at another. If a failover is to stay, put it in the configuration first.",
	Impact: "Traffic for this destination takes another way than the recorded one.",
	check:  checkRouteMismatch,
}

func checkRouteMismatch(p *Pass) {
	for i := range p.Routes {
		record := &p.Routes[i]
		if p.Superseded(record) || !p.placed(inventory.CheckRoutes, &record.Origin, record.Table) {
			continue
		}
		p.Check(&record.Origin, record.Table, func() {
			if r, known := p.Routing.Route(record); known && r.State != topology.RouteAsRecorded {
				p.Report(p.routeVerdict(r))
			}
			for _, hole := range p.Net.AddedBlackholes(record.Table) {
				if v := verdictOn(hole); hole.At[0] == &record.Origin {
					v.Severity, v.Impact = cmp.Or(p.infoIfPartial(), results.Warning), "Traffic to that part of the recorded range is dropped."
					p.Report(v)
				}
			}
		})
	}
	for i := range p.RouteTableAssociations {
		if record := &p.RouteTableAssociations[i]; record.Gateway == "" {
			p.Check(&record.Origin, record.Table, func() {
				for _, left := range p.Routing.Departed(record) {
					p.checkSubnetUsesTable(record, left)
				}
			})
		}
	}
}

func (p *Pass) routeVerdict(r topology.Route) Verdict {
	record := r.Record
	route := fmt.Sprintf("The route to %s in %s", record.Destination, record.Table)
	v := Verdict{Scope: record.Scope, Resource: record.Table, Identity: []string{record.Destination}, Related: []string{record.Destination, record.NextHop},
		Stages: stage(topology.RouteID(record.Table, record.Destination)), Severity: results.Warning, At: at(&record.Origin), Cause: p.Routing.Cause(r),
		Expected: record.NextHop, Actual: paths.RouteLeadsTo(r), Remedy: fix.UndoUnlessEdited(&record.Origin)}
	v.Clue = p.clueToRoute(r)
	switch {
	case r.Table == nil:
		v.Title, v.Message = fmt.Sprintf("Route table %s is gone", record.Table), route+" is gone, with its table."
	case r.State == topology.RouteGone:
		v.Title, v.Message = route+" is gone", route+" is recorded, but AWS no longer has it."
	case r.State == topology.RouteElsewhere:
		v.Title, v.Message = route+" leads elsewhere", fmt.Sprintf("%s should lead to %s, but leads to %s.", route, record.NextHop, r.Live.NextHop)
	default:
		v.Title, v.Message = route+" is a blackhole", fmt.Sprintf("%s is a blackhole: its next hop %s is gone or unavailable.", route, r.Live.NextHop)
		if r.Live.NextHop == record.NextHop || record.Role != inventory.Declared {
			v.Remedy = blackholeRemedy(record, r.Live.NextHop)
		}
		if topic, isGateway := inventory.GatewayTopic(v.Cause.ID); isGateway {
			v.Title = fmt.Sprintf("%s %s is gone or unavailable", words.Capitalised(string(topic.Kind)), v.Cause.ID)
		}
	}
	return v
}

// blackholeRemedy is for a route that is itself as recorded, so that applying it again does not help.
func blackholeRemedy(record *inventory.Route, hop string) fix.Remedy {
	return fix.Remedy{Apply: true, NextHop: true,
		Advice:  "See whether " + words.Quote(hop) + " is gone, or only detached, stopped or not accepted",
		Command: []string{"ec2", "describe-route-tables", "--route-table-ids", record.Table},
		Edit:    "Unless " + words.Quote(hop) + " works again or an apply replaces it, first give " + words.Quote(record.Address) + " a next hop that works."}
}

// checkSubnetUsesTable reports a subnet that has left its recorded table for one that routes the recorded destinations otherwise.
func (p *Pass) checkSubnetUsesTable(record *inventory.RouteTableAssociation, left topology.Departure) {
	changed := p.PrivateLink.GatewayEndpointsLost(record.Table, left)
	for _, route := range p.RoutesOfTable(record.Table) {
		if route.Scope.Complete() && p.Net.Diverts(topology.RouteIn(left.Now, route)) {
			changed = append(changed, route.Destination)
		}
	}
	if len(changed) == 0 {
		return
	}
	p.Report(Verdict{Scope: record.Scope, Resource: record.Table, Identity: []string{left.Subnet}, Related: []string{left.Subnet, left.Now.ID},
		Stages: []paths.Key{paths.SubnetKey(record.Table, left.Subnet)}, At: at(&record.Origin), Severity: results.Warning,
		Clue:     clueToDeparture(record, left),
		Expected: record.Table, Actual: left.Now.ID, Remedy: fix.UndoUnlessEdited(&record.Origin),
		Title: fmt.Sprintf("Subnet %s no longer uses route table %s", left.Subnet, record.Table),
		Message: fmt.Sprintf("Subnet %s should use %s, but uses %s, which lacks the recorded routes to %s.",
			left.Subnet, record.Table, left.Now.ID, words.Series(inventory.Sorted(changed)))})
}
