package topology

import (
	"cmp"
	"net/netip"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// Owner is what has or had an address: an endpoint, database, instance and so on.
// Its Kind is empty for an ENI that belongs to nothing else.
type Owner struct {
	inventory.Owner
	results.Interface
	Scope inventory.Scope
	// VPC is empty if a record gives only a subnet which no state records.
	VPC string
	// Service is the name of an endpoint's service, if that is known.
	Service string
	// Record is where a state records it with the address. It is nil if only AWS or memory tells of it.
	Record *inventory.Origin
	// State and Type name the state that manages it, and its resource type there, if that is known.
	State, Type string
	// Secondary is set if the address is not the primary one of its ENI.
	Secondary bool
	// Weak marks evidence from a subnet_configuration that names a subnet which its endpoint has left.
	Weak bool
}

// Endpoint returns the owner as an endpoint, or the zero Endpoint if it is none. A nil Owner is none.
func (o *Owner) Endpoint() Endpoint {
	if o == nil || o.Kind != inventory.OwnerEndpoint || o.ID == "" {
		return Endpoint{}
	}
	return Endpoint{Resource{o.ID, o.Scope}, o.VPC}
}

// String names the owner for a message, as in "endpoint vpce-1", "a database" or "ENI eni-1".
func (o *Owner) String() string {
	if o.Kind == "" {
		return "ENI " + o.ENI
	}
	return o.Owner.String()
}

// is reports whether two accounts of an address name the same owner.
func (o *Owner) is(other *Owner) bool {
	switch {
	case o.ENI != "" && o.ENI == other.ENI:
		return true
	case o.Kind == "" || other.Kind == "":
		return false
	case o.Kind == other.Kind:
		// AWS does not say which database an ENI belongs to.
		return o.ID == other.ID || o.ID == "" || other.ID == ""
	}
	// Nor does every service say what it is. Endpoints and instances always do.
	return other.Kind == inventory.OwnerService && o.Kind != inventory.OwnerEndpoint && o.Kind != inventory.OwnerInstance
}

// selfManaged reports whether users, and not an AWS service, assign the owner's addresses.
func (o *Owner) selfManaged() bool { return o.Kind == "" || o.Kind == inventory.OwnerInstance }

// isNamedService reports whether the owner is one particular load balancer, broker, NAT gateway or the like.
func (o *Owner) isNamedService() bool {
	return o.ID != "" && !o.selfManaged() && o.Kind != inventory.OwnerEndpoint
}

// ServiceOfENI returns the load balancer, broker, NAT gateway or the like that an ENI is recorded with, or nil.
func (ix *Index) ServiceOfENI(id string) *Owner { return ix.serviceOfENI[id] }

// addOwner notes that a record gives an owner some addresses.
func (ix *Index) addOwner(owner *Owner, addrs ...netip.Addr) {
	record := owner.Record
	// A deposed record says nothing of what is in a subnet today, but an endpoint's still explains its old targets.
	if !record.Scope.Complete() || record.Deposed && owner.Kind != inventory.OwnerEndpoint {
		return
	}
	owner.Scope = cmp.Or(owner.Scope, record.Scope)
	if subnet := ix.subnets[owner.Subnet]; subnet != nil {
		owner.VPC, owner.Zone = cmp.Or(owner.VPC, subnet.VPC), cmp.Or(owner.Zone, subnet.Zone.String())
	}
	if !record.Data {
		owner.State, owner.Type = record.State, record.ResourceType()
	}
	if known := ix.serviceOfENI[owner.ENI]; owner.ENI != "" && owner.isNamedService() && (known == nil || compareOwners(owner, known) < 0) {
		ix.serviceOfENI[owner.ENI] = owner
	}
	ix.AddOwner(owner, addrs...)
}

// recordedOwners is ownersIn with the records whose VPC only AWS can tell.
func (v *Owners) recordedOwners(held Holder, vpc string, addr netip.Addr) []*Owner {
	owners := v.OwnersIn(vpc, addr)
	for _, o := range v.OwnersIn("", addr) {
		if held.ENI != nil && (o.Subnet == held.ENI.Subnet || o.ENI == held.ENI.ID) ||
			held.ENI == nil && o.Subnet != "" && o.Scope == held.Scope && v.vpcOfSubnet(o.Subnet) == vpc {
			placed := *o
			placed.VPC = vpc
			owners = append(owners, &placed)
		}
	}
	return owners
}

// VPCOfOwner returns an owner's VPC. Where its record gives only a subnet, AWS is asked.
func (v *Owners) VPCOfOwner(o *Owner) string {
	if o.VPC == "" && o.Subnet != "" {
		return v.vpcOfSubnet(o.Subnet)
	}
	return o.VPC
}

func (v *Owners) vpcOfSubnet(subnet string) string {
	if live, _ := locate(v.part, inventory.Subnets, subnet); live != nil {
		return live.VPC
	}
	return ""
}

// HeldBy reports whether an owner that a record or memory gives an address is the one that has it now.
func (v *Owners) HeldBy(o *Owner, held Holder, addr netip.Addr) bool {
	return held.ENI != nil && o.is(v.liveOwner(held, addr, nil))
}

// liveOwner describes the holder of an address, with what the records of it add.
func (v *Owners) liveOwner(held Holder, addr netip.Addr, recorded []*Owner) *Owner {
	eni := held.ENI
	now := &Owner{Owner: eni.Owner, Interface: LiveInterface(eni), Scope: held.Scope, VPC: eni.VPC, Secondary: addr.Is4() && addr != eni.Primary}
	if held.Endpoint.ID != "" {
		now.Owner = inventory.Owner{Kind: inventory.OwnerEndpoint, ID: held.Endpoint.ID}
		if live, _ := v.privateLink.Endpoint(held.Endpoint.Resource); live != nil {
			now.Service = live.Service
		}
	}
	for _, o := range recorded {
		if !o.is(now) {
			continue
		}
		if now.Record == nil || now.State == "" && o.State != "" {
			now.Record, now.State, now.Type = o.Record, o.State, o.Type
		}
		if now.Kind == "" || now.Kind == inventory.OwnerService {
			now.Owner = cmp.Or(o.Owner, now.Owner)
		}
	}
	return now
}

// succeeds reports whether the owner that has an address now counts as the one that had it before.
func (v *Owners) succeeds(before, now *Owner) bool {
	switch {
	case before.is(now):
		return true
	case before.Kind == inventory.OwnerEndpoint && now.Kind == inventory.OwnerEndpoint:
		if service := v.serviceOf(before); service != "" {
			return service == now.Service || now.Service == ""
		}
		// Nothing says what the old endpoint led to. One that Terraform knows is likely its replacement.
		return len(v.endpoints[now.ID]) > 0
	case before.Kind == inventory.OwnerEndpoint || now.Kind == inventory.OwnerEndpoint:
		return false
	case before.Secondary && now.Secondary && before.selfManaged() && now.selfManaged():
		// A floating address moves between instances on every failover.
		return true
	case before.Record != nil && before.Record.Data:
		// A lookup lags behind the state that replaced what it found.
		return now.Type == before.Record.ResourceType()
	}
	// A replacement takes the old record's place, so only memory can tell of the old owner.
	return before.Record == nil && before.State != "" && before.State == now.State && before.Type == now.Type
}

// serviceOf returns the service of an owner that is an endpoint, or "".
func (v *Owners) serviceOf(o *Owner) string {
	if o.Service != "" {
		return o.Service
	}
	if records := v.endpoints[o.ID]; len(records) > 0 && records[0].Service != "" {
		return records[0].Service
	}
	if live, _ := v.privateLink.Endpoint(o.Endpoint().Resource); live != nil {
		return live.Service
	}
	return ""
}

// Successor returns the endpoint that has replaced an owner which is gone: the one recorded endpoint
// to the same service in its VPC. While a state still manages the old one, an apply would create it again.
func (v *Owners) Successor(was *Owner) (successor Endpoint) {
	old := was.Endpoint()
	if old.ID == "" || v.ManagedAnywhere(old.ID) {
		return Endpoint{}
	}
	if _, presence := v.privateLink.Endpoint(old.Resource); presence != inventory.Absent {
		return Endpoint{}
	}
	service := v.serviceOf(was)
	for _, candidate := range v.endpointsOfVPC[old.VPC] {
		if live, _ := v.privateLink.Endpoint(candidate.Resource); live == nil || live.Gateway || live.Service != service {
			continue
		}
		if successor.ID != "" {
			return Endpoint{}
		}
		successor = candidate
	}
	return successor
}

// LiveInterface says where a live ENI, which can be nil, is.
func LiveInterface(eni *inventory.LiveENI) results.Interface {
	if eni == nil {
		return results.Interface{}
	}
	return results.Interface{ENI: eni.ID, Subnet: eni.Subnet, Zone: eni.Zone}
}
