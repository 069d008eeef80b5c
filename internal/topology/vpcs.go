package topology

import (
	"cmp"
	"net/netip"

	"github.com/enidrift/enidrift/internal/inventory"
)

// vpcIndex joins what the records say of VPCs.
type vpcIndex struct {
	// owners places each VPC that is recorded, itself or through a subnet or an endpoint.
	owners map[string]inventory.Scope
	// records holds a VPC's own record, the managed one if there is one.
	records map[string]*inventory.VPC
	// vpcOf gives the VPC of each recorded resource that can be the cause of an incident.
	vpcOf map[string]string
	// anyRegion is the last, by name, of the regions of the recorded VPCs.
	anyRegion string
}

func newVPCIndex(ix *Index) *vpcIndex {
	x := &vpcIndex{owners: map[string]inventory.Scope{}, records: map[string]*inventory.VPC{}, vpcOf: map[string]string{}}
	place := func(o *inventory.Origin, vpc string, ranges ...netip.Prefix) {
		if vpc == "" || o.Deposed || !o.Scope.Complete() {
			return
		}
		x.owners[vpc], x.anyRegion = cmp.Or(x.owners[vpc], o.Scope), max(x.anyRegion, o.Scope.Region)
		for _, cidr := range ranges {
			ix.AddRange(Resource{vpc, x.owners[vpc]}, cidr, o.State)
		}
	}
	for i := range ix.VPCs {
		r := &ix.VPCs[i]
		place(&r.Origin, r.ID, r.CIDRs...)
		if known := x.records[r.ID]; !r.Secondary && (known == nil || known.Data && !r.Data) {
			x.records[r.ID] = r
		}
	}
	for i := range ix.Subnets {
		r := &ix.Subnets[i]
		place(&r.Origin, r.VPC, r.CIDR)
		x.vpcOf[r.ID] = r.VPC
	}
	for i := range ix.Endpoints {
		r := &ix.Endpoints[i]
		place(&r.Origin, r.VPC)
		x.vpcOf[r.ID] = r.VPC
		for _, subnet := range r.Subnets {
			x.vpcOf[subnet] = cmp.Or(x.vpcOf[subnet], r.VPC)
		}
	}
	x.addContents(ix)
	return x
}

func (x *vpcIndex) addContents(ix *Index) {
	for _, r := range ix.ENIs {
		x.vpcOf[r.ID] = cmp.Or(r.VPC, x.vpcOf[r.Subnet])
		if r.Endpoint != "" {
			x.vpcOf[r.Endpoint] = cmp.Or(x.vpcOf[r.Endpoint], x.vpcOf[r.ID])
		}
	}
	for _, r := range ix.Instances {
		x.vpcOf[r.ID] = x.vpcOf[r.Subnet]
	}
	for _, owners := range ix.ownersByIP {
		for _, o := range owners {
			if o.isNamedService() {
				// Names repeat between VPCs, and the choice must not depend on the order of a map.
				x.vpcOf[o.ID] = max(x.vpcOf[o.ID], o.VPC)
			}
		}
	}
	for _, r := range ix.TargetGroups {
		x.vpcOf[r.ARN] = r.VPC
	}
	for _, r := range ix.LoadBalancers {
		x.vpcOf[r.ARN] = r.VPC
	}
	for _, r := range ix.RouteTables {
		x.vpcOf[r.ID] = r.VPC
	}
	for _, r := range ix.TGWAttachments {
		x.vpcOf[r.ID] = cmp.Or(x.vpcOf[r.ID], r.VPC)
	}
}

// VPCOf returns the VPC that a resource is recorded in, or "".
func (ix *Index) VPCOf(id string) string { return ix.vpcs.vpcOf[id] }

// VPCRecord returns a VPC's own record, the managed one if there is one, or nil.
func (ix *Index) VPCRecord(id string) *inventory.VPC { return ix.vpcs.records[id] }
