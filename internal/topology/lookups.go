package topology

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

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
		if ix.Facts.States[o.State].LockOverdue {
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

// Manages reports whether a state manages a subnet, endpoint, ENI, instance, target group, gateway or transit gateway attachment.
func (ix *Index) Manages(state, id string) bool { return ix.managed()[stateResource{state, id}] }

type stateResource struct{ state, id string }

func managedResources(r *inventory.Records) map[stateResource]bool {
	managed := map[stateResource]bool{}
	for kind := range r.Kinds() {
		for record := range kind {
			id := record.Links().ID
			switch record := record.(type) {
			case *inventory.Subnet, *inventory.Endpoint, *inventory.ENI, *inventory.Instance, *inventory.TGWAttachment, *inventory.Gateway:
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

// ZoneOf returns the recorded zone of a subnet, or "".
func (ix *Index) ZoneOf(subnet string) string {
	if s := ix.subnets[subnet]; s != nil {
		return s.Zone.String()
	}
	return ""
}

// RecordedInterface returns where an ENI is recorded to be.
func (ix *Index) RecordedInterface(eni string) results.Interface {
	if e := ix.enis[eni]; e != nil {
		return results.Interface{ENI: eni, Subnet: e.Subnet, Zone: cmp.Or(e.Zone.String(), ix.ZoneOf(e.Subnet))}
	}
	return results.Interface{ENI: eni}
}

// OriginsOf returns where records are, leaving out deposed ones.
func OriginsOf[R interface{ Where() *inventory.Origin }](records []R) []*inventory.Origin {
	var origins []*inventory.Origin
	for _, r := range records {
		if !r.Where().Deposed {
			origins = append(origins, r.Where())
		}
	}
	return origins
}

// InScope reports whether an account and region are this run's to audit.
func (ix *Index) InScope(scope inventory.Scope) bool { return ix.Facts.InScope(scope) }

// Partial reports whether a state that could declare something was not read.
func (ix *Index) Partial() bool { return ix.Facts.Partial }

// State describes the state of this name.
func (ix *Index) State(name string) inventory.StateInfo { return ix.Facts.States[name] }

// Home says where a referenced ID lives.
func (ix *Index) Home(id string) inventory.Home {
	home, _ := ix.Facts.Homes.Of(id)
	return home
}

// InFocus reports whether a record of the resource with this ID is to be looked at. In a whole audit, all are.
func (ix *Index) InFocus(o *inventory.Origin, id string) bool {
	return ix.Facts.Focus == nil || ix.Facts.Focus(o, id)
}

// EndpointIDs returns the IDs of the recorded endpoints, sorted.
func (ix *Index) EndpointIDs() []string { return slices.Sorted(maps.Keys(ix.endpoints)) }

// ENIOrigins returns where an ENI is recorded.
func (ix *Index) ENIOrigins(id string) []*inventory.Origin {
	if record := ix.enis[id]; record != nil {
		return []*inventory.Origin{&record.Origin}
	}
	return nil
}

// RecordedAddress returns an ENI's recorded primary address, if it has one.
func (ix *Index) RecordedAddress(eni string) netip.Addr {
	if record := ix.enis[eni]; record != nil {
		return record.Primary
	}
	return netip.Addr{}
}

// ScopeOfInstance returns where an instance is recorded.
func (ix *Index) ScopeOfInstance(id string) inventory.Scope {
	return cmp.Or(ix.instances[id], &inventory.Instance{}).Scope
}
