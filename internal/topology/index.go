package topology

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Index joins the records of all states by AWS identity. It needs no live fact.
type Index struct {
	*inventory.Records
	routeIndex

	refs         map[string][]*inventory.Ref
	endpoints    map[string][]*inventory.Endpoint
	associations map[string][]*inventory.SubnetAssociation
	// endpointsOfVPC and endpointsOfSubnet list placed endpoints, by ID. The first
	// ends with those that are known only from an ENI's description.
	endpointsOfVPC    map[string][]Endpoint
	endpointsOfSubnet map[string][]Resource
	// endpointOfENI names the endpoint that a recorded ENI belonged to.
	endpointOfENI map[string]Endpoint
	// pastOwnersByIP lists, for each address, the endpoints that had it in any VPC.
	pastOwnersByIP map[netip.Addr][]PastOwner
	// remembered holds what earlier audits knew of the targets of groups.
	remembered map[resourceIP]PastOwner
	// recordedIPs has each ENI or instance with each address that it is recorded to hold.
	recordedIPs map[resourceIP]bool
	// resourcesByIP lists, for each address, the ENIs and instances that are recorded with it, by ID.
	resourcesByIP map[netip.Addr][]subnetResource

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
	// locked holds the IDs of the endpoints, ENIs, subnets and instances that a locked state manages.
	locked map[string]bool
	// managed has each state with the ID of each resource that it manages.
	managed map[stateResource]bool
}

type stateResource struct{ state, id string }

// subnetResource is a recorded ENI or instance.
type subnetResource struct {
	Resource
	subnet string
}

// resourceIP pairs an address with the ID of whatever holds or targets it.
type resourceIP struct {
	id   string
	addr netip.Addr
}

// Endpoint names a VPC endpoint and says where it is.
type Endpoint struct {
	Resource
	VPC string
}

// Interface is an ENI and where it sits. Fields that are not known are empty.
type Interface struct{ ENI, Subnet, Zone string }

// PastOwner is evidence that an address was an endpoint's.
type PastOwner struct {
	Endpoint Endpoint
	Interface
	// Weak marks evidence from a subnet_configuration that names a subnet which its endpoint has left.
	Weak bool
}

// GroupBy returns pointers to records by a key of each.
func GroupBy[T any](records []T, key func(*T) string) map[string][]*T {
	groups := map[string][]*T{}
	for i := range records {
		k := key(&records[i])
		groups[k] = append(groups[k], &records[i])
	}
	return groups
}

// RefsTo returns every place that holds an ID.
func (ix *Index) RefsTo(id string) []*inventory.Ref { return ix.refs[id] }

// EndpointRecords returns the records of an endpoint, managed or looked up.
func (ix *Index) EndpointRecords(id string) []*inventory.Endpoint { return ix.endpoints[id] }

// EndpointsOfVPC returns the recorded endpoints of a VPC.
func (ix *Index) EndpointsOfVPC(vpc string) []Endpoint { return ix.endpointsOfVPC[vpc] }

// EndpointOfENI returns the endpoint that a recorded ENI belonged to.
func (ix *Index) EndpointOfENI(id string) (Endpoint, bool) {
	endpoint, ok := ix.endpointOfENI[id]
	return endpoint, ok
}

// ENIsOfSubnet returns the IDs of the ENIs that are recorded in a subnet.
func (ix *Index) ENIsOfSubnet(subnet string) []string { return ix.enisOfSubnet[subnet] }

// IsSubnet reports whether some state records a subnet with this ID.
func (ix *Index) IsSubnet(id string) bool { return ix.subnets[id] != nil }

// Locked reports whether a state that is being applied manages a resource.
func (ix *Index) Locked(id string) bool { return ix.locked[id] }

// Manages reports whether a state manages a resource.
func (ix *Index) Manages(state, id string) bool { return ix.managed[stateResource{state, id}] }

// NewIndex joins the records of facts.
func NewIndex(f *inventory.Facts) *Index {
	ix := &Index{
		Records:      &f.Records,
		routeIndex:   newRouteIndex(&f.Records),
		endpoints:    GroupBy(f.Endpoints, func(e *inventory.Endpoint) string { return e.ID }),
		associations: GroupBy(f.SubnetAssociations, func(a *inventory.SubnetAssociation) string { return a.Endpoint }),
		groupRecords: GroupBy(f.TargetGroups, func(g *inventory.TargetGroup) string { return g.ARN }),
		declared:     GroupBy(f.Targets, func(t *inventory.Target) string { return t.Group }),
		refs:         GroupBy(f.Refs, func(r *inventory.Ref) string { return r.ID }),

		endpointsOfVPC: map[string][]Endpoint{}, endpointOfENI: map[string]Endpoint{}, pastOwnersByIP: map[netip.Addr][]PastOwner{},
		remembered: map[resourceIP]PastOwner{}, recordedIPs: map[resourceIP]bool{}, enis: map[string]*inventory.ENI{},
		subnets: map[string]*inventory.Subnet{}, instances: map[string]*inventory.Instance{}, instanceOfENI: map[string]*inventory.Instance{},
		enisOfSubnet: map[string][]string{}, filled: map[string]bool{}, transitOwners: map[string]inventory.Scope{},
		gatewayOfTable: map[string]string{}, endpointsOfSubnet: map[string][]Resource{}, locked: map[string]bool{},
		resourcesByIP: map[netip.Addr][]subnetResource{}, managed: map[stateResource]bool{},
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
		ix.noteLocked(&f.SubnetAssociations[i].Origin, f.SubnetAssociations[i].Endpoint)
	}
	for i := range f.ENIAttachments {
		ix.noteLocked(&f.ENIAttachments[i].Origin, f.ENIAttachments[i].ENI)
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
			ix.remembered[resourceIP{r.Group, addr}] = PastOwner{Endpoint: Endpoint{Resource{r.Endpoint, scope}, r.VPC}}
		}
	}
	for _, owners := range ix.pastOwnersByIP {
		slices.SortFunc(owners, comparePastOwners)
	}
	for _, resources := range ix.resourcesByIP {
		slices.SortFunc(resources, func(a, b subnetResource) int { return cmp.Compare(a.ID, b.ID) })
	}
	return ix
}

// comparePastOwners puts the best evidence first, in an order that does not depend on that of the states.
func comparePastOwners(a, b PastOwner) int {
	rank := func(f PastOwner) int {
		switch {
		case f.ENI != "":
			return 0
		case !f.Weak:
			return 1
		}
		return 2
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a.Endpoint.ID, b.Endpoint.ID), strings.Compare(a.ENI, b.ENI))
}

func (ix *Index) noteRecord(o *inventory.Origin, id string) {
	ix.noteLocked(o, id)
	ix.noteManaged(o, id)
}

func (ix *Index) noteManaged(o *inventory.Origin, id string) {
	if !o.Data {
		ix.managed[stateResource{o.State, id}] = true
	}
}

func (ix *Index) noteLocked(o *inventory.Origin, id string) {
	if o.Locked && !o.Data {
		ix.locked[id] = true
	}
}

func (ix *Index) addEndpoint(e *inventory.Endpoint) {
	ix.noteRecord(&e.Origin, e.ID)
	if !e.Scope.Complete() {
		return
	}
	ref := Endpoint{Resource{e.ID, e.Scope}, e.VPC}
	if !e.Deposed {
		ix.endpointsOfVPC[e.VPC] = inventory.AppendNew(ix.endpointsOfVPC[e.VPC], ref)
		for _, subnet := range e.Subnets {
			ix.endpointsOfSubnet[subnet] = append(ix.endpointsOfSubnet[subnet], ref.Resource)
		}
	}
	for _, id := range e.ENIs {
		ix.endpointOfENI[id] = ref
	}
	for _, a := range e.Addresses {
		ix.pastOwnersByIP[a.Address] = append(ix.pastOwnersByIP[a.Address],
			PastOwner{Endpoint: ref, Interface: Interface{Subnet: a.Subnet, Zone: ix.zoneOf(a.Subnet)}, Weak: !slices.Contains(e.Subnets, a.Subnet)})
	}
}

func (ix *Index) addENI(e *inventory.ENI) {
	ix.noteRecord(&e.Origin, e.ID)
	ix.enis[e.ID] = e
	ix.addToSubnet(&e.Origin, e.ID, e.ID, e.Subnet, e.Addresses()...)
	owner, owned := ix.endpointOfENI[e.ID]
	if !owned && e.Endpoint != "" && e.Scope.Complete() {
		owner, owned = Endpoint{Resource{e.Endpoint, e.Scope}, e.VPC}, true
		if records := ix.endpoints[e.Endpoint]; len(records) > 0 {
			owner.VPC = cmp.Or(owner.VPC, records[0].VPC)
		}
		if subnet := ix.subnets[e.Subnet]; subnet != nil {
			owner.VPC = cmp.Or(owner.VPC, subnet.VPC)
		}
		ix.endpointOfENI[e.ID] = owner
		if !e.Deposed {
			ix.endpointsOfVPC[owner.VPC] = inventory.AppendNew(ix.endpointsOfVPC[owner.VPC], owner)
		}
	}
	for _, addr := range e.Addresses() {
		ix.recordedIPs[resourceIP{e.ID, addr}] = true
		if owned {
			ix.pastOwnersByIP[addr] = append(ix.pastOwnersByIP[addr], PastOwner{Endpoint: owner, Interface: ix.recordedInterface(e.ID)})
		}
	}
}

func (ix *Index) addInstance(i *inventory.Instance) {
	ix.noteRecord(&i.Origin, i.ID)
	ix.addToSubnet(&i.Origin, i.ID, i.ENI, i.Subnet, i.Address)
	ix.instances[i.ID] = i
	ix.recordedIPs[resourceIP{i.ID, i.Address}] = true
	if i.ENI != "" {
		ix.instanceOfENI[i.ENI] = i
		ix.recordedIPs[resourceIP{i.ENI, i.Address}] = true
	}
}

// addToSubnet passes over deposed records, which say nothing of what is in a subnet today.
func (ix *Index) addToSubnet(o *inventory.Origin, id, eni, subnet string, addrs ...netip.Addr) {
	if o.Deposed {
		return
	}
	if eni != "" {
		ix.enisOfSubnet[subnet] = append(ix.enisOfSubnet[subnet], eni)
	}
	for _, addr := range addrs {
		ix.resourcesByIP[addr] = append(ix.resourcesByIP[addr], subnetResource{Resource{id, o.Scope}, subnet})
	}
}

func (ix *Index) zoneOf(subnet string) string {
	if s := ix.subnets[subnet]; s != nil {
		return s.Zone
	}
	return ""
}

func (ix *Index) recordedInterface(eni string) Interface {
	if e := ix.enis[eni]; e != nil {
		return Interface{ENI: eni, Subnet: e.Subnet, Zone: cmp.Or(e.Zone, ix.zoneOf(e.Subnet))}
	}
	return Interface{ENI: eni}
}
