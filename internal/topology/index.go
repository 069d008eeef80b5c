package topology

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"sync"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// Index joins the records of all states by AWS identity. It needs no live fact, so one serves every round of an audit.
type Index struct {
	Facts *inventory.Facts
	*inventory.Records
	inventory.RefIndex
	*AddressBook
	dnsIndex
	listenerIndex
	routeIndex
	listIndex
	controllerIndex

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
	// endpointIPs holds the addresses that some endpoint is recorded with.
	endpointIPs map[netip.Addr]bool
	// sightings holds what earlier audits saw, by holder.
	sightings map[string][]*inventory.Sighting
	vpcs      *vpcIndex

	enis          map[string]*inventory.ENI
	subnets       map[string]*inventory.Subnet
	instances     map[string]*inventory.Instance
	instanceOfENI map[string]*inventory.Instance
	serviceOfENI  map[string]*Owner
	enisOfSubnet  map[string][]string
	groupRecords  map[string][]*inventory.TargetGroup
	declared      map[string][]*inventory.Target
	filled        map[string]bool
	// transitOwners places transit gateways, their attachments and their managed route tables.
	transitOwners  map[string]inventory.Scope
	gatewayOfTable map[string]string
	// locked holds the IDs of the endpoints, ENIs, subnets and instances that a locked state manages.
	locked map[string]bool
	// overdue gives, for those and for target groups, a state whose lock is too old to excuse an outage.
	overdue map[string]string
	// These are built on first use, since a healthy estate seldom needs them.
	managed     func() map[stateResource]bool
	names       func() resourceNames
	targetsByID func() map[string][]*inventory.Target
	subnetsHeld func() map[stateAddress][]string
	// attachedENIs holds the ENIs that a state manages an attachment of.
	attachedENIs func() map[string]bool
	// heldInStates holds, by address, the sightings whose key names a state.
	heldInStates func() map[string][]*inventory.Sighting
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

// NewIndex joins the records of facts.
func NewIndex(f *inventory.Facts) *Index {
	ix := &Index{
		Facts: f, Records: &f.Records, RefIndex: inventory.NewRefIndex(f.Refs), AddressBook: NewAddressBook(f.Networks), dnsIndex: newDNSIndex(&f.Records),
		listenerIndex: newListenerIndex(&f.Records),
		routeIndex:    newRouteIndex(&f.Records),
		endpoints:     GroupBy(f.Endpoints, func(e *inventory.Endpoint) string { return e.ID }),
		services:      GroupBy(f.EndpointServices, func(s *inventory.EndpointService) string { return s.ID }),
		associations:  GroupBy(f.SubnetAssociations, func(a *inventory.SubnetAssociation) string { return a.Endpoint }),
		groupRecords:  GroupBy(f.TargetGroups, func(g *inventory.TargetGroup) string { return g.ARN }),
		declared:      GroupBy(f.Targets, func(t *inventory.Target) string { return t.Group }),

		endpointsOfVPC: map[string][]Endpoint{}, endpointOfENI: map[string]*Endpoint{},
		sightings: map[string][]*inventory.Sighting{}, enis: map[string]*inventory.ENI{},
		subnets: map[string]*inventory.Subnet{}, instances: map[string]*inventory.Instance{}, instanceOfENI: map[string]*inventory.Instance{},
		enisOfSubnet: map[string][]string{}, filled: map[string]bool{}, transitOwners: map[string]inventory.Scope{},
		gatewayOfTable: map[string]string{}, endpointsOfSubnet: map[string][]*Endpoint{}, locked: map[string]bool{},
		overdue:     map[string]string{},
		endpointIPs: map[netip.Addr]bool{}, describedEndpoints: map[string]inventory.Scope{}, serviceOfENI: map[string]*Owner{},
		managed: sync.OnceValue(func() map[stateResource]bool { return managedResources(&f.Records) }),
		names:   sync.OnceValue(func() resourceNames { return namesOfResources(&f.Records) }),
		targetsByID: sync.OnceValue(func() map[string][]*inventory.Target {
			return GroupBy(f.Targets, func(t *inventory.Target) string { return t.ID })
		}),
		subnetsHeld:  sync.OnceValue(func() map[stateAddress][]string { return subnetsOfHolders(f.Refs) }),
		attachedENIs: sync.OnceValue(func() map[string]bool { return attachedENIs(f.ENIAttachments) }),
		heldInStates: sync.OnceValue(func() map[string][]*inventory.Sighting { return heldInStates(f.Remembered) }),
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
		if ix.gatewayOfTable[t.ID] = t.Gateway; t.Scope.Complete() && t.Gateway != "" && (!t.Data || !ix.transitOwners[t.Gateway].Complete()) {
			ix.transitOwners[t.Gateway] = t.Scope
		}
	}
	for _, t := range f.TGWAttachments {
		if _, placed := ix.transitOwners[t.ID]; t.Scope.Complete() && (!t.Data || !placed) {
			ix.transitOwners[t.ID] = t.Scope
		}
	}
	for i := range f.OwnedAddresses {
		ix.addOwnedAddress(&f.OwnedAddresses[i])
	}
	ix.SortOwners()
	ix.vpcs = newVPCIndex(ix)
	for addr, owners := range ix.ownersByIP {
		if slices.ContainsFunc(owners, func(o *Owner) bool { return o.Kind == inventory.OwnerEndpoint }) {
			ix.endpointIPs[addr] = true
		}
	}
	ix.addSightings(f.Remembered)
	ix.listIndex, ix.controllerIndex = newListIndex(ix), newControllerIndex(ix)
	return ix
}

func (ix *Index) noteLocked(o *inventory.Origin, id string) {
	if o.Locked && !o.Data {
		ix.locked[id] = true
	}
	if !o.Data && ix.Facts.States[o.State].LockOverdue {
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
		ix.addOwner(&Owner{Owner: inventory.Owner{Kind: inventory.OwnerEndpoint, ID: e.ID}, Interface: results.Interface{Subnet: a.Subnet},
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
	primary := Owner{Owner: e.Owner, Interface: ix.RecordedInterface(e.ID), VPC: e.VPC, Record: &e.Origin}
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
		Interface: results.Interface{ENI: i.ENI, Subnet: i.Subnet, Zone: i.Zone.String()}, Record: &i.Origin}, i.Address)
}

func (ix *Index) addOwnedAddress(a *inventory.OwnedAddress) {
	owner := &Owner{Owner: a.Owner, Interface: results.Interface{ENI: a.ENI}, VPC: a.VPC, Record: &a.Origin}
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

func attachedENIs(attachments []inventory.ENIAttachment) map[string]bool {
	attached := map[string]bool{}
	for _, a := range attachments {
		if a.Instance != "" && !a.Data && a.Source != inventory.OnInstance && a.Auditable() {
			attached[a.ENI] = true
		}
	}
	return attached
}
