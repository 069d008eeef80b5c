package topology

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// vpcIndex joins what the records say of VPCs.
type vpcIndex struct {
	// owners places each VPC that is recorded, itself or through a subnet or an endpoint.
	owners map[string]inventory.Scope
	// records holds a VPC's own record, the managed one if there is one.
	records map[string]*inventory.VPC
	// byRange lists the VPCs that are recorded with each range, their subnets' included.
	byRange map[netip.Prefix][]string
	// vpcOf gives the VPC of each recorded resource that can be the cause of an incident.
	vpcOf map[string]string
	// anyRegion is the last, by name, of the regions of the recorded VPCs.
	anyRegion string
}

// vpcs builds the index on first use, since a healthy estate rarely needs it.
func (ix *Index) vpcs() *vpcIndex {
	if ix.vpcIndex != nil {
		return ix.vpcIndex
	}
	x := &vpcIndex{owners: map[string]inventory.Scope{}, records: map[string]*inventory.VPC{}, byRange: map[netip.Prefix][]string{}, vpcOf: map[string]string{}}
	ix.vpcIndex = x
	place := func(o *inventory.Origin, vpc string, ranges ...netip.Prefix) {
		if vpc == "" || o.Deposed || !o.Scope.Complete() {
			return
		}
		x.owners[vpc], x.anyRegion = cmp.Or(x.owners[vpc], o.Scope), max(x.anyRegion, o.Scope.Region)
		for _, cidr := range ranges {
			if listed := x.byRange[cidr]; len(listed) == 0 || listed[len(listed)-1] != vpc {
				x.byRange[cidr] = append(listed, vpc)
			}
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

// VPCsContaining returns the recorded VPCs whose ranges contain an address, by ID.
func (ix *Index) VPCsContaining(addr netip.Addr) []Resource {
	x := ix.vpcs()
	var ids []string
	for bits := range addr.BitLen() + 1 {
		cidr, _ := addr.Prefix(bits)
		ids = append(ids, x.byRange[cidr]...)
	}
	var vpcs []Resource
	for _, id := range inventory.Sorted(ids) {
		vpcs = append(vpcs, Resource{id, x.owners[id]})
	}
	return vpcs
}

// DescribeVPC names a VPC with its Terraform address, if a state records it.
func (ix *Index) DescribeVPC(id string) string {
	if record := ix.vpcs().records[id]; record != nil {
		return id + " (" + record.Address + ")"
	}
	return id
}

// DeletedVPC returns the VPC that a resource is recorded in, if that VPC is gone.
// A participant stops seeing a VPC that is no longer shared, so its owner must agree.
func (v *View) DeletedVPC(r Resource) (Resource, bool) {
	x := v.vpcs()
	vpc := Resource{x.vpcOf[r.ID], x.owners[x.vpcOf[r.ID]]}
	if !vpc.Scope.Complete() || !r.Scope.Complete() {
		return Resource{}, false
	}
	return vpc, !slices.ContainsFunc([]inventory.Scope{r.Scope, vpc.Scope}, func(scope inventory.Scope) bool {
		_, presence := Ask(v, inventory.VPCs, scope, vpc.ID)
		return presence != inventory.Absent
	})
}
