package reconcile

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// index joins the records of all states by AWS identity.
type index struct {
	endpoints    map[string][]*inventory.Endpoint
	associations map[string][]*inventory.SubnetAssociation
	// endpointsOfVPC and endpointsOfSubnet list placed endpoints, by ID. The first
	// ends with those that are known only from an ENI's description.
	endpointsOfVPC    map[string][]endpointRef
	endpointsOfSubnet map[string][]cause
	// endpointOfENI names the endpoint that a recorded ENI belonged to.
	endpointOfENI map[string]endpointRef
	// formers lists, for each address, the endpoints that had it in any VPC.
	formers map[netip.Addr][]former
	// remembered holds what earlier audits knew of the targets of groups.
	remembered map[holding]former
	// holdings has each ENI or instance with each address that it is recorded to hold.
	holdings map[holding]bool
	// tenants lists, for each address, the ENIs and instances that are recorded with it, by ID.
	tenants map[netip.Addr][]tenant

	enis          map[string]*inventory.ENI
	subnets       map[string]*inventory.Subnet
	instances     map[string]*inventory.Instance
	instanceOfENI map[string]*inventory.Instance
	enisOfSubnet  map[string][]string
	groupRecords  map[string][]*inventory.TargetGroup
	declared      map[string][]*inventory.Target
	filled        map[string]bool
	// transitOwners places the attachments and the managed route tables of transit gateways.
	transitOwners  map[string]inventory.Scope
	gatewayOfTable map[string]string
	refs           map[string][]*inventory.Ref
	// busy holds the IDs of the endpoints, ENIs, subnets and instances that a locked state manages.
	busy map[string]bool
	// managed has each state with the ID of each resource that it manages.
	managed map[ownership]bool
}

type ownership struct{ state, id string }

// tenant is a recorded ENI or instance.
type tenant struct {
	cause
	subnet string
}

// endpointRef names an endpoint and where it is.
type endpointRef struct {
	cause
	vpc string
}

// former is evidence that an address was an endpoint's.
type former struct {
	endpoint endpointRef
	Interface
	// weak marks evidence from a subnet_configuration that its own record has outgrown.
	weak bool
}

// holding pairs an address with the ID of whatever holds or targets it.
type holding struct {
	id   string
	addr netip.Addr
}

func groupBy[T any](records []T, key func(*T) string) map[string][]*T {
	groups := map[string][]*T{}
	for i := range records {
		k := key(&records[i])
		groups[k] = append(groups[k], &records[i])
	}
	return groups
}

func newIndex(f *inventory.Facts) index {
	ix := index{
		endpoints:    groupBy(f.Endpoints, func(e *inventory.Endpoint) string { return e.ID }),
		associations: groupBy(f.SubnetAssociations, func(a *inventory.SubnetAssociation) string { return a.Endpoint }),
		groupRecords: groupBy(f.TargetGroups, func(g *inventory.TargetGroup) string { return g.ARN }),
		declared:     groupBy(f.Targets, func(t *inventory.Target) string { return t.Group }),
		refs:         groupBy(f.Refs, func(r *inventory.Ref) string { return r.ID }),

		endpointsOfVPC: map[string][]endpointRef{}, endpointOfENI: map[string]endpointRef{}, formers: map[netip.Addr][]former{},
		remembered: map[holding]former{}, holdings: map[holding]bool{}, enis: map[string]*inventory.ENI{},
		subnets: map[string]*inventory.Subnet{}, instances: map[string]*inventory.Instance{}, instanceOfENI: map[string]*inventory.Instance{},
		enisOfSubnet: map[string][]string{}, filled: map[string]bool{}, transitOwners: map[string]inventory.Scope{},
		gatewayOfTable: map[string]string{}, endpointsOfSubnet: map[string][]cause{}, busy: map[string]bool{},
		tenants: map[netip.Addr][]tenant{}, managed: map[ownership]bool{},
	}
	for i := range f.Subnets {
		s := &f.Subnets[i]
		ix.subnets[s.ID] = s
		ix.noteRecord(&s.Origin, s.ID)
	}
	for i := range f.TargetGroups {
		ix.noteManaged(&f.TargetGroups[i].Origin, f.TargetGroups[i].ARN)
	}
	for i := range f.SubnetAssociations {
		ix.noteBusy(&f.SubnetAssociations[i].Origin, f.SubnetAssociations[i].Endpoint)
	}
	for i := range f.ENIAttachments {
		ix.noteBusy(&f.ENIAttachments[i].Origin, f.ENIAttachments[i].ENI)
	}
	for _, id := range slices.Sorted(maps.Keys(ix.endpoints)) {
		for _, e := range ix.endpoints[id] {
			ix.addEndpoint(e)
		}
	}
	for i := range f.ENIs {
		ix.addENI(&f.ENIs[i])
	}
	for i := range f.Instances {
		ix.addInstance(&f.Instances[i])
	}
	for _, arn := range f.Filled {
		ix.filled[arn] = true
	}
	for _, t := range f.TransitRouteTables {
		if !t.Data && t.Scope.Complete() {
			ix.transitOwners[t.ID] = t.Scope
		}
		ix.gatewayOfTable[t.ID] = t.Gateway
	}
	for _, t := range f.TGWAttachments {
		ix.noteManaged(&t.Origin, t.ID)
		if _, placed := ix.transitOwners[t.ID]; t.Scope.Complete() && (!t.Data || !placed) {
			ix.transitOwners[t.ID] = t.Scope
		}
	}
	for _, r := range f.Remembered {
		if addr, err := netip.ParseAddr(r.Address); err == nil {
			scope := inventory.Scope{Account: r.EndpointAccount, Region: inventory.RegionOf(r.EndpointRegion)}
			ix.remembered[holding{r.Group, addr}] = former{endpoint: endpointRef{cause{r.Endpoint, scope}, r.VPC}}
		}
	}
	for _, formers := range ix.formers {
		slices.SortFunc(formers, compareFormers)
	}
	for _, tenants := range ix.tenants {
		slices.SortFunc(tenants, func(a, b tenant) int { return cmp.Compare(a.id, b.id) })
	}
	return ix
}

// compareFormers puts the best evidence first, in an order that does not depend on that of the states.
func compareFormers(a, b former) int {
	rank := func(f former) int {
		switch {
		case f.ENI != "":
			return 0
		case !f.weak:
			return 1
		}
		return 2
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a.endpoint.id, b.endpoint.id), strings.Compare(a.ENI, b.ENI))
}

func (ix *index) noteRecord(o *inventory.Origin, id string) {
	ix.noteBusy(o, id)
	ix.noteManaged(o, id)
}

func (ix *index) noteManaged(o *inventory.Origin, id string) {
	if !o.Data {
		ix.managed[ownership{o.State, id}] = true
	}
}

func (ix *index) noteBusy(o *inventory.Origin, id string) {
	if o.Locked && !o.Data {
		ix.busy[id] = true
	}
}

func (ix *index) addEndpoint(e *inventory.Endpoint) {
	ix.noteRecord(&e.Origin, e.ID)
	if !e.Scope.Complete() {
		return
	}
	ref := endpointRef{cause{e.ID, e.Scope}, e.VPC}
	if !e.Deposed {
		ix.endpointsOfVPC[e.VPC] = inventory.AppendNew(ix.endpointsOfVPC[e.VPC], ref)
		for _, subnet := range e.Subnets {
			ix.endpointsOfSubnet[subnet] = append(ix.endpointsOfSubnet[subnet], ref.cause)
		}
	}
	for _, id := range e.ENIs {
		ix.endpointOfENI[id] = ref
	}
	for _, a := range e.Addresses {
		ix.formers[a.Address] = append(ix.formers[a.Address],
			former{endpoint: ref, Interface: Interface{Subnet: a.Subnet, Zone: ix.zoneOf(a.Subnet)}, weak: !slices.Contains(e.Subnets, a.Subnet)})
	}
}

func (ix *index) addENI(e *inventory.ENI) {
	ix.noteRecord(&e.Origin, e.ID)
	ix.enis[e.ID] = e
	ix.addTenant(&e.Origin, e.ID, e.ID, e.Subnet, e.Addresses()...)
	owner, owned := ix.endpointOfENI[e.ID]
	if !owned && e.Endpoint != "" && e.Scope.Complete() {
		owner, owned = endpointRef{cause{e.Endpoint, e.Scope}, e.VPC}, true
		if records := ix.endpoints[e.Endpoint]; len(records) > 0 {
			owner.vpc = cmp.Or(owner.vpc, records[0].VPC)
		}
		if subnet := ix.subnets[e.Subnet]; subnet != nil {
			owner.vpc = cmp.Or(owner.vpc, subnet.VPC)
		}
		ix.endpointOfENI[e.ID] = owner
		if !e.Deposed {
			ix.endpointsOfVPC[owner.vpc] = inventory.AppendNew(ix.endpointsOfVPC[owner.vpc], owner)
		}
	}
	for _, addr := range e.Addresses() {
		ix.holdings[holding{e.ID, addr}] = true
		if owned {
			ix.formers[addr] = append(ix.formers[addr], former{endpoint: owner, Interface: ix.recordedInterface(e.ID)})
		}
	}
}

func (ix *index) addInstance(i *inventory.Instance) {
	ix.noteRecord(&i.Origin, i.ID)
	ix.addTenant(&i.Origin, i.ID, i.ENI, i.Subnet, i.Address)
	ix.instances[i.ID] = i
	ix.holdings[holding{i.ID, i.Address}] = true
	if i.ENI != "" {
		ix.instanceOfENI[i.ENI] = i
		ix.holdings[holding{i.ENI, i.Address}] = true
	}
}

// addTenant passes over deposed records, which say nothing of what is in a subnet today.
func (ix *index) addTenant(o *inventory.Origin, id, eni, subnet string, addrs ...netip.Addr) {
	if o.Deposed {
		return
	}
	if eni != "" {
		ix.enisOfSubnet[subnet] = append(ix.enisOfSubnet[subnet], eni)
	}
	for _, addr := range addrs {
		ix.tenants[addr] = append(ix.tenants[addr], tenant{cause{id, o.Scope}, subnet})
	}
}

func (ix *index) zoneOf(subnet string) string {
	if s := ix.subnets[subnet]; s != nil {
		return s.Zone
	}
	return ""
}

func (ix *index) recordedInterface(eni string) Interface {
	if e := ix.enis[eni]; e != nil {
		return Interface{ENI: eni, Subnet: e.Subnet, Zone: cmp.Or(e.Zone, ix.zoneOf(e.Subnet))}
	}
	return Interface{ENI: eni}
}
