package paths

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// toGatewayEndpoint builds the path from the subnets of a gateway endpoint's route tables.
func (b *Builder) toGatewayEndpoint(endpoint topology.Resource) *Path {
	p := &Path{Resource: endpoint, Kind: results.PathEndpoint}
	live, _ := b.PrivateLink.Endpoint(endpoint)
	tables := b.DeclaredTablesOf(endpoint.ID)
	if live != nil {
		tables = append(tables, live.RouteTables...)
	}
	var last []*Node
	for _, id := range inventory.Sorted(tables) {
		if !b.includes(p, inventory.CheckRoutes) {
			break
		}
		r, known := b.Routing.Route(&inventory.Route{Origin: inventory.Origin{Scope: endpoint.Scope}, Table: id})
		users, inUse := b.Routing.UsersOf(r)
		table := newStage(results.StageRouteTable, id, id, b.TableOrigins(id)...)
		table.Within = endpoint.ID
		subnets := b.addUsers(p, id, users)
		for _, left := range b.Routing.Departures(id) {
			if live != nil && !slices.Contains(live.RouteTables, left.Now.ID) && !b.DeclaresAssociation(left.Subnet, left.Now.ID) {
				effect := fmt.Sprintf("Subnet %s uses %s, which has no route to endpoint %s.", left.Subnet, left.Now.ID, DescribeEndpoint(live))
				subnets, inUse = append(subnets, p.add(b.subnetStage(id, left.Subnet).broken("uses "+left.Now.ID, effect), Flow{})), true
			}
		}
		switch {
		case !inUse:
			continue
		case !known:
			table.unknown()
		case live != nil && !slices.Contains(live.RouteTables, id):
			table.broken("no route", fmt.Sprintf("Route table %s has no route to endpoint %s, so its subnets do not use it.", id, DescribeEndpoint(live)))
			table.Clients, table.Also = true, []Key{{Within: endpoint.ID, ID: network.EndpointTables}}
		}
		p.InUse, last = true, append(last, p.add(table, Flow{}, subnets...))
	}
	stage := *b.endpointStage(endpoint)
	stage.Kind = results.StageNextHop
	p.add(&stage, Flow{}, last...)
	return b.finish(p)
}
