package topology

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"sync"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Index joins the records of all states by AWS identity. It needs no live fact.
type Index struct {
	*inventory.Records
	inventory.RefIndex
	listenerIndex
	routeIndex

	endpoints    map[string][]*inventory.Endpoint
	services     map[string][]*inventory.EndpointService
	associations map[string][]*inventory.SubnetAssociation
	// endpointsOfVPC and endpointsOfSubnet list placed endpoints, by ID. The first
	// ends with those that are known only from an ENI's description.
	endpointsOfVPC    map[string][]Endpoint
	endpointsOfSubnet map[string][]*Endpoint
	// endpointOfENI names the endpoint that a recorded ENI belonged to.
	endpointOfENI map[string]*Endpoint
	// describedEndpoints places the endpoints that a recorded ENI's description names.
	describedEndpoints map[string]inventory.Scope
	// ownersByIP lists, for each address, the owners that are recorded with it in any VPC.
	ownersByIP map[netip.Addr][]*Owner
	// endpointIPs holds the addresses that some endpoint is recorded with.
	endpointIPs map[netip.Addr]bool
	// sightings holds what earlier audits saw, by holder, and remembered the same by holder and address.
	sightings  map[string][]*inventory.Sighting
	remembered map[resourceIP]*inventory.Sighting
	vpcIndex   *vpcIndex

	enis          map[string]*inventory.ENI
	subnets       map[string]*inventory.Subnet
	instances     map[string]*inventory.Instance
	instanceOfENI map[string]*inventory.Instance
	serviceOfENI  map[string]*Owner
	enisOfSubnet  map[string][]string
	groupRecords  map[string][]*inventory.TargetGroup
	declared      map[string][]*inventory.Target
	filled        map[string]bool
	// transitOwners places the attachments and the managed route tables of transit gateways.
	transitOwners  map[string]inventory.Scope
	gatewayOfTable map[string]string
	// locked holds the IDs of the endpoints, ENIs, subnets and instances that a locked state manages.
	locked map[string]bool
	// overdue gives, for those and for target groups, a state whose lock is too old to excuse an outage.
	overdue map[string]string
	states  map[string]inventory.StateInfo
	// managed is built on first use, since only fixes need it.
	managed func() map[stateResource]bool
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

// GroupBy returns pointers to records by a key of each.
func GroupBy[T any](records []T, key func(*T) string) map[string][]*T {
	groups := map[string][]*T{}
	for i := range records {
		k := key(&records[i])
		groups[k] = append(groups[k], &records[i])
	}
	return groups
}

// EndpointRecords returns the records of an endpoint, managed or looked up.
func (ix *Index) EndpointRecords(id string) []*inventory.Endpoint { return ix.endpoints[id] }

// EndpointsOfVPC returns the recorded endpoints of a VPC.
func (ix *Index) EndpointsOfVPC(vpc string) []Endpoint { return ix.endpointsOfVPC[vpc] }

// EndpointOfENI returns the endpoint that a recorded ENI belonged to.
func (ix *Index) EndpointOfENI(id string) (Endpoint, bool) {
	if endpoint := ix.endpointOfENI[id]; endpoint != nil {
		return *endpoint, true
	}
	return Endpoint{}, false
}

// ENIsOfSubnet returns the IDs of the ENIs that are recorded in a subnet.
func (ix *Index) ENIsOfSubnet(subnet string) []string { return ix.enisOfSubnet[subnet] }

// HasDeclaredTargets reports whether some state declares a target in a group.
func (ix *Index) HasDeclaredTargets(group string) bool { return len(ix.declared[group]) > 0 }

// IsSubnet reports whether some state records a subnet with this ID.
func (ix *Index) IsSubnet(id string) bool { return ix.subnets[id] != nil }

// Locked reports whether a state that is being applied manages a resource.
func (ix *Index) Locked(id string) bool { return ix.locked[id] }

// OverdueLock returns a state with an overdue lock that holds one of the records, or could be changing one of the resources. It is "" if there is none.
func (ix *Index) OverdueLock(records []*inventory.Origin, ids ...string) string {
	for _, o := range records {
		if ix.states[o.State].LockOverdue {
			return o.State
		}
	}
	for _, id := range ids {
		if state := ix.overdue[id]; state != "" {
			return state
		}
	}
	return ""
}

// ManagedAnywhere reports whether some state manages an endpoint, so that an apply would create it again.
func (ix *Index) ManagedAnywhere(endpoint string) bool {
	return slices.ContainsFunc(ix.endpoints[endpoint], func(e *inventory.Endpoint) bool { return !e.Data && !e.Deposed })
}

// Manages reports whether a state manages a subnet, endpoint, ENI, instance, target group or transit gateway attachment.
func (ix *Index) Manages(state, id string) bool { return ix.managed()[stateResource{state, id}] }

type stateResource struct{ state, id string }

func managedResources(r *inventory.Records) map[stateResource]bool {
	managed := map[stateResource]bool{}
	for kind := range r.Kinds() {
		for record := range kind {
			id := record.Links().ID
			switch record := record.(type) {
			case *inventory.Subnet, *inventory.Endpoint, *inventory.ENI, *inventory.Instance, *inventory.TGWAttachment:
			case *inventory.TargetGroup:
				id = record.ARN
			default:
				continue
			}
			if o := record.Where(); !o.Data {
				managed[stateResource{o.State, id}] = true
			}
		}
	}
	return managed
}

// NewIndex joins the records of facts.
func NewIndex(f *inventory.Facts) *Index {
	ix := &Index{
		Records: &f.Records, RefIndex: f.RefIndex(), listenerIndex: newListenerIndex(&f.Records),
		routeIndex:   newRouteIndex(&f.Records),
		endpoints:    GroupBy(f.Endpoints, func(e *inventory.Endpoint) string { return e.ID }),
		services:     GroupBy(f.EndpointServices, func(s *inventory.EndpointService) string { return s.ID }),
		associations: GroupBy(f.SubnetAssociations, func(a *inventory.SubnetAssociation) string { return a.Endpoint }),
		groupRecords: GroupBy(f.TargetGroups, func(g *inventory.TargetGroup) string { return g.ARN }),
		declared:     GroupBy(f.Targets, func(t *inventory.Target) string { return t.Group }),

		endpointsOfVPC: map[string][]Endpoint{}, endpointOfENI: map[string]*Endpoint{}, ownersByIP: map[netip.Addr][]*Owner{},
		remembered: map[resourceIP]*inventory.Sighting{}, sightings: map[string][]*inventory.Sighting{}, enis: map[string]*inventory.ENI{},
		subnets: map[string]*inventory.Subnet{}, instances: map[string]*inventory.Instance{}, instanceOfENI: map[string]*inventory.Instance{},
		enisOfSubnet: map[string][]string{}, filled: map[string]bool{}, transitOwners: map[string]inventory.Scope{},
		gatewayOfTable: map[string]string{}, endpointsOfSubnet: map[string][]*Endpoint{}, locked: map[string]bool{},
		overdue: map[string]string{}, states: f.States,
		endpointIPs: map[netip.Addr]bool{}, describedEndpoints: map[string]inventory.Scope{}, serviceOfENI: map[string]*Owner{},
		managed: sync.OnceValue(func() map[stateResource]bool { return managedResources(&f.Records) }),
	}
	for i := range f.Subnets {
		s := &f.Subnets[i]
		ix.subnets[s.ID] = s
		ix.noteLocked(&s.Origin, s.ID)
	}
	for i := range f.SubnetAssociations {
		ix.noteLocked(&f.SubnetAssociations[i].Origin, f.SubnetAssociations[i].Endpoint)
	}
	for i := range f.ENIAttachments {
		ix.noteLocked(&f.ENIAttachments[i].Origin, f.ENIAttachments[i].ENI)
	}
	for i := range f.EndpointSettings {
		if s := &f.EndpointSettings[i]; f.States[s.State].LockOverdue {
			ix.overdue[s.Endpoint] = s.State
		}
	}
	for i := range f.Refs {
		if ref := &f.Refs[i]; ref.Form == inventory.FormTargetGroup && f.States[ref.State].LockOverdue {
			ix.overdue[ref.ID] = ref.State
		}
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
		if _, placed := ix.transitOwners[t.ID]; t.Scope.Complete() && (!t.Data || !placed) {
			ix.transitOwners[t.ID] = t.Scope
		}
	}
	for i := range f.OwnedAddresses {
		ix.addOwnedAddress(&f.OwnedAddresses[i])
	}
	for addr, owners := range ix.ownersByIP {
		slices.SortFunc(owners, compareOwners)
		if slices.ContainsFunc(owners, func(o *Owner) bool { return o.Kind == inventory.OwnerEndpoint }) {
			ix.endpointIPs[addr] = true
		}
	}
	ix.addSightings(f.Remembered)
	return ix
}

func (ix *Index) noteLocked(o *inventory.Origin, id string) {
	if o.Locked && !o.Data {
		ix.locked[id] = true
	}
	if !o.Data && ix.states[o.State].LockOverdue {
		ix.overdue[id] = o.State
	}
}

func (ix *Index) addEndpoint(e *inventory.Endpoint) {
	ix.noteLocked(&e.Origin, e.ID)
	if !e.Scope.Complete() {
		return
	}
	ref := &Endpoint{Resource{e.ID, e.Scope}, e.VPC}
	if !e.Deposed {
		ix.endpointsOfVPC[e.VPC] = inventory.AppendNew(ix.endpointsOfVPC[e.VPC], *ref)
		for _, subnet := range e.Subnets {
			ix.endpointsOfSubnet[subnet] = append(ix.endpointsOfSubnet[subnet], ref)
		}
	}
	for _, id := range e.ENIs {
		ix.endpointOfENI[id] = ref
	}
	for _, a := range e.Addresses {
		ix.addOwner(&Owner{Owner: inventory.Owner{Kind: inventory.OwnerEndpoint, ID: e.ID}, Interface: Interface{Subnet: a.Subnet},
			VPC: e.VPC, Service: e.Service, Record: &e.Origin, Weak: !slices.Contains(e.Subnets, a.Subnet)}, a.Address)
	}
}

func (ix *Index) addENI(e *inventory.ENI) {
	ix.noteLocked(&e.Origin, e.ID)
	ix.enis[e.ID] = e
	ix.addToSubnet(&e.Origin, e.ID, e.Subnet)
	owner, owned := ix.endpointOfENI[e.ID]
	if !owned && e.Endpoint != "" && e.Scope.Complete() {
		owner, owned = &Endpoint{Resource{e.Endpoint, e.Scope}, e.VPC}, true
		if records := ix.endpoints[e.Endpoint]; len(records) > 0 {
			owner.VPC = cmp.Or(owner.VPC, records[0].VPC)
		}
		if subnet := ix.subnets[e.Subnet]; subnet != nil {
			owner.VPC = cmp.Or(owner.VPC, subnet.VPC)
		}
		ix.endpointOfENI[e.ID], ix.describedEndpoints[owner.ID] = owner, owner.Scope
		if !e.Deposed {
			ix.endpointsOfVPC[owner.VPC] = inventory.AppendNew(ix.endpointsOfVPC[owner.VPC], *owner)
		}
	}
	primary := Owner{Owner: e.Owner, Interface: ix.recordedInterface(e.ID), VPC: e.VPC, Record: &e.Origin}
	if owned {
		primary.Owner, primary.Scope, primary.VPC = inventory.Owner{Kind: inventory.OwnerEndpoint, ID: owner.ID}, owner.Scope, cmp.Or(owner.VPC, e.VPC)
		if records := ix.endpoints[owner.ID]; len(records) > 0 {
			primary.Service = records[0].Service
		}
	}
	if others := inventory.Without(e.IPv4, []netip.Addr{e.Primary}); len(others) > 0 {
		secondary := primary
		secondary.Secondary = e.Primary.IsValid()
		ix.addOwner(&secondary, others...)
	}
	ix.addOwner(&primary, append([]netip.Addr{e.Primary}, e.IPv6...)...)
}

func (ix *Index) addInstance(i *inventory.Instance) {
	ix.noteLocked(&i.Origin, i.ID)
	ix.instances[i.ID] = i
	if i.ENI != "" {
		ix.instanceOfENI[i.ENI] = i
		ix.addToSubnet(&i.Origin, i.ENI, i.Subnet)
	}
	ix.addOwner(&Owner{Owner: inventory.Owner{Kind: inventory.OwnerInstance, ID: i.ID},
		Interface: Interface{ENI: i.ENI, Subnet: i.Subnet, Zone: i.Zone.String()}, Record: &i.Origin}, i.Address)
}

func (ix *Index) addOwnedAddress(a *inventory.OwnedAddress) {
	owner := &Owner{Owner: a.Owner, Interface: Interface{ENI: a.ENI}, VPC: a.VPC, Record: &a.Origin}
	if len(a.Subnets) == 1 {
		owner.Subnet = a.Subnets[0]
	}
	if instance := ix.instances[a.Owner.ID]; instance != nil {
		owner.Secondary = a.Addr.Is4() && a.Addr != instance.Address
	}
	ix.addOwner(owner, a.Addr)
}

// addToSubnet passes over deposed records, which say nothing of what is in a subnet today.
func (ix *Index) addToSubnet(o *inventory.Origin, eni, subnet string) {
	if !o.Deposed {
		ix.enisOfSubnet[subnet] = append(ix.enisOfSubnet[subnet], eni)
	}
}

func (ix *Index) zoneOf(subnet string) string {
	if s := ix.subnets[subnet]; s != nil {
		return s.Zone.String()
	}
	return ""
}

func (ix *Index) recordedInterface(eni string) Interface {
	if e := ix.enis[eni]; e != nil {
		return Interface{ENI: eni, Subnet: e.Subnet, Zone: cmp.Or(e.Zone.String(), ix.zoneOf(e.Subnet))}
	}
	return Interface{ENI: eni}
}
