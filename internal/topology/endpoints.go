package topology

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfaddr"
)

// PrivateLink looks at live endpoints, their ENIs and their services.
type PrivateLink struct {
	part
	// networks holds the live addresses of the endpoints of each VPC.
	networks map[string]*endpointAddresses
}

// Endpoint returns a live endpoint. One that is listed as deleted is absent.
func (v *PrivateLink) Endpoint(c Resource) (*inventory.LiveEndpoint, inventory.Presence) {
	live, presence := evidence.Ask(v.aws, inventory.Endpoints, c.Scope, c.ID)
	if presence == inventory.Present && (live.State == "deleted" || live.State == "deleting") {
		return nil, inventory.Absent
	}
	return live, presence
}

// AssociatedSubnets returns the subnets that associations in any state add to an endpoint.
// A deposed association may have been destroyed or not, so it counts only while the endpoint is in its subnet.
func (v *PrivateLink) AssociatedSubnets(live *inventory.LiveEndpoint) []string {
	var subnets []string
	for _, association := range v.associations[live.ID] {
		if !association.Deposed || slices.Contains(live.Subnets, association.Subnet) {
			subnets = append(subnets, association.Subnet)
		}
	}
	return subnets
}

// ENI returns an ENI that a live endpoint lists. If AWS does not show it, it is hidden, not gone.
func (v *PrivateLink) ENI(endpoint Resource, id string) (*inventory.LiveENI, inventory.Presence) {
	eni, presence := evidence.Ask(v.aws, inventory.ENIs, endpoint.Scope, id)
	if presence == inventory.Absent {
		v.aws.Gap(evidence.HiddenENI(endpoint.Scope))
		return nil, inventory.Unknown
	}
	return eni, presence
}

// endpointAddresses holds the live addresses of the recorded endpoints of one VPC.
type endpointAddresses struct {
	enis map[netip.Addr]endpointENI
	// complete is set if every ENI of those endpoints could be seen, and pending while AWS has yet to be asked about some.
	complete, pending bool
	read              *evidence.Evidence
}

type endpointENI struct {
	eni      *inventory.LiveENI
	endpoint *Endpoint
}

// holder returns the zero Holder for an address that none of the endpoints has.
func (n *endpointAddresses) holder(addr netip.Addr) Holder {
	if held, ok := n.enis[addr]; ok {
		return Holder{ENI: held.eni, Endpoint: *held.endpoint, Scope: held.endpoint.Scope}
	}
	return Holder{}
}

func (v *PrivateLink) endpointAddresses(vpc string) *endpointAddresses {
	n := v.networks[vpc]
	if n == nil {
		n = &endpointAddresses{enis: map[netip.Addr]endpointENI{}, complete: true}
		n.read = v.aws.Conclude(func() {
			for i := range v.endpointsOfVPC[vpc] {
				v.addAddresses(n, &v.endpointsOfVPC[vpc][i])
			}
		})
		v.networks[vpc] = n
	}
	v.aws.Optionally(func() { v.aws.Need(n.read) })
	return n
}

func (v *PrivateLink) addAddresses(n *endpointAddresses, endpoint *Endpoint) {
	note := func(presence inventory.Presence) {
		n.complete, n.pending = n.complete && presence.Known(), n.pending || presence == inventory.Unasked
	}
	live, presence := v.Endpoint(endpoint.Resource)
	if note(presence); live == nil {
		return
	}
	for _, id := range live.ENIs {
		eni, presence := v.ENI(endpoint.Resource, id)
		if note(presence); eni == nil {
			continue
		}
		for _, addr := range slices.Concat(eni.IPv4, eni.IPv6) {
			n.enis[addr] = endpointENI{eni, endpoint}
		}
	}
}

// LagsBehindAssociations reports whether an endpoint's own lists can name a subnet that a destroyed
// association had added. Terraform does not refresh them when it changes an association.
func (v *PrivateLink) LagsBehindAssociations(live *inventory.LiveEndpoint) bool {
	associated := v.AssociatedSubnets(live)
	return len(inventory.Without(associated, live.Subnets)) == 0 &&
		(len(associated) > 0 || slices.ContainsFunc(v.endpoints[live.ID], declaresNoSubnets))
}

// declaresNoSubnets reports whether an endpoint's subnets can only have come from associations, even if none is left.
// Its state manages its VPC, so they would not be literals, and it depends on nothing that could supply one.
func declaresNoSubnets(e *inventory.Endpoint) bool {
	if e.Data || e.Dependencies == nil || e.Dependencies.Relative || e.MayCopyAddress() {
		return false
	}
	managesVPC := false
	for _, block := range e.Dependencies.Blocks {
		kind := tfaddr.TypeOf(block)
		if strings.Contains(kind, "subnet") {
			return false
		}
		managesVPC = managesVPC || kind == "aws_vpc" && !strings.Contains(block, "data.aws_vpc.")
	}
	return managesVPC
}

// OnlyMirrors reports whether an endpoint's record is known to have copied a route table from AWS:
// its own state manages the table, and the endpoint does not depend on it.
func (ix *Index) OnlyMirrors(e *inventory.Endpoint, table string) bool {
	return e.Dependencies != nil && slices.ContainsFunc(ix.tables[table], func(t *inventory.RouteTable) bool {
		return t.State == e.State && !t.Data && t.ResourceType() == "aws_route_table" && !e.DependsOn(&t.Origin)
	})
}

// DeclaredGroupsOf returns the security groups that states give an endpoint, and the records that do. Where associations manage them, its own list only lags.
func (ix *Index) DeclaredGroupsOf(endpoint string) (groups []string, at []*inventory.Origin) {
	for _, a := range ix.endpointSettings[endpoint] {
		if a.SecurityGroup != "" && !a.Deposed {
			groups, at = append(groups, a.SecurityGroup), append(at, &a.Origin)
		}
	}
	for _, e := range ix.endpoints[endpoint] {
		if len(at) == 0 && !e.Data && !e.Deposed {
			groups, at = e.SecurityGroups, []*inventory.Origin{&e.Origin}
		}
	}
	return groups, at
}

// DeclaredTablesOf returns the route tables that states give a gateway endpoint, without those that its own list may only mirror.
func (ix *Index) DeclaredTablesOf(endpoint string) (tables []string) {
	for _, a := range ix.endpointSettings[endpoint] {
		if a.RouteTable != "" && !a.Deposed {
			tables = append(tables, a.RouteTable)
		}
	}
	for _, e := range ix.endpoints[endpoint] {
		if len(tables) == 0 && !e.Data && !e.Deposed {
			tables = slices.DeleteFunc(slices.Clone(e.RouteTables), func(table string) bool { return ix.OnlyMirrors(e, table) })
		}
	}
	return tables
}

// GatewayEndpointsLost returns the recorded gateway endpoints that a subnet has no route to since it left a table.
func (v *PrivateLink) GatewayEndpointsLost(table string, left Departure) (lost []string) {
	for _, e := range v.endpointsOfVPC[left.Now.VPC] {
		if live, _ := v.Endpoint(e.Resource); live != nil && slices.Contains(live.RouteTables, table) && !slices.Contains(live.RouteTables, left.Now.ID) {
			lost = append(lost, e.ID)
		}
	}
	return lost
}
