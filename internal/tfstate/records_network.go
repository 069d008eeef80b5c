package tfstate

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// vpc does not insist on an ID, since a VPC's record only helps to judge others.
func (r *recording) vpc() bool {
	v := inventory.VPC{Origin: r.origin, ID: r.intern(r.id("id", "vpc-")), MainRouteTable: r.id("main_route_table_id", "rtb-"), CIDRs: r.cidrs()}
	for _, block := range r.blocks("cidr_block_associations") {
		if cidr := block.prefix("cidr_block"); cidr.IsValid() && oneOf(block.text("state"), "disassociated", "failed") == "" {
			v.CIDRs = inventory.AppendNew(v.CIDRs, cidr)
		}
	}
	keep(&r.state.VPCs, v, v.ID)
	return true
}

func (r *recording) cidrs() []netip.Prefix {
	return inventory.Without([]netip.Prefix{r.prefix("cidr_block"), r.prefix("ipv6_cidr_block")}, []netip.Prefix{{}})
}

func (r *recording) secondaryCIDR() bool {
	v := inventory.VPC{Origin: r.origin, ID: r.vpcID(), CIDRs: r.cidrs(), Secondary: true}
	return keep(&r.state.VPCs, v, v.ID)
}

func (r *recording) vpcID() string { return r.intern(r.id("vpc_id", "vpc-")) }

func (r *recording) subnetID() string { return r.intern(r.id("subnet_id", "subnet-")) }

// internAll returns the same list with the state's shared copy of each string.
func (r *recording) internAll(values []string) []string {
	for i := range values {
		values[i] = r.intern(values[i])
	}
	return values
}

// lacksFilter reports whether a singular lookup may have been asked by ID. Its
// other arguments are overwritten by its result, so only a filter shows otherwise.
func (r *recording) lacksFilter() bool { return r.origin.Data && len(r.blocks("filter")) == 0 }

func (r *recording) eni() bool {
	e := inventory.ENI{Origin: r.origin, ID: r.intern(r.id("id", "eni-")), Subnet: r.subnetID(), VPC: r.vpcID(),
		Primary: r.addr("private_ip"), IPv4: r.addrs("private_ips"), IPv6: r.addrs("ipv6_addresses"), SourceDestCheck: r.flag("source_dest_check")}
	traits := inventory.ENITraits{Description: r.text("description"), InterfaceType: r.text("interface_type"), Requester: r.text("requester_id")}
	for _, block := range r.blocks("attachment") {
		traits.Instance = cmp.Or(block.id("instance", "i-"), block.id("instance_id", "i-"))
		r.attach(inventory.OnENI, block, e.ID, traits.Instance, block.number("device_index", -1))
	}
	e.Endpoint, e.Owner = r.intern(inventory.DescribedEndpoint(traits.Description)), inventory.OwnerOfENI(traits)
	e.Owner.ID = r.intern(e.Owner.ID)
	e.ByID = r.lacksFilter() || r.origin.Data && r.filtersOn(e.ID)
	r.ownID(inventory.FormENI, e.ID, e.ByID)
	r.ownAddresses(e.Addresses()...)
	return keep(&r.state.ENIs, e, e.ID)
}

// filtersOn reports whether one of a lookup's filters names an ID.
func (r *recording) filtersOn(id string) bool {
	return slices.ContainsFunc(r.blocks("filter"), func(block object) bool { return slices.Contains(block.list("values", anyText), id) })
}

// attach skips attachments to anything but an instance, such as an endpoint's own.
func (r *recording) attach(source inventory.AttachmentSource, from object, eni, instance string, device int) bool {
	a := inventory.ENIAttachment{Origin: r.origin, ID: from.idIf("attachment_id", "eni-attach-"), ENI: eni, Instance: instance, Device: device, Source: source}
	return keep(&r.state.ENIAttachments, a, eni, instance)
}

func (r *recording) eniAttachment() bool {
	return r.attach(inventory.OnAttachment, r.object, r.id("network_interface_id", "eni-"), r.id("instance_id", "i-"), r.number("device_index", -1))
}

// eniList takes its region from the lookup's id. The search finds its IDs.
func (r *recording) eniList() bool {
	r.origin.Scope.Region = cmp.Or(r.origin.Scope.Region, inventory.RegionOf(r.text("id")))
	r.ids("ids", "eni-")
	return true
}

func (r *recording) instance() bool {
	i := inventory.Instance{Origin: r.origin, ID: r.id("id", "i-"), Subnet: r.subnetID(), Address: r.addr("private_ip"),
		ENI: cmp.Or(r.id("primary_network_interface_id", "eni-"), r.id("network_interface_id", "eni-")), SourceDestCheck: r.flag("source_dest_check")}
	i.ByID = r.origin.Data && (r.text("instance_id") != "" || r.filtersOn(i.ID))
	r.attach(inventory.OnInstance, r.object, i.ENI, i.ID, 0)
	for _, block := range r.blocks("network_interface") {
		r.attach(inventory.OnInstance, block, block.id("network_interface_id", "eni-"), i.ID, block.number("device_index", -1))
	}
	r.ref(inventory.Ref{ID: i.ENI, Attribute: inventory.NameOf("primary_network_interface_id"), Form: inventory.FormENI, Role: inventory.Own,
		Kind: inventory.Owned, LookupUse: i.LookupUse})
	r.ownAddresses(i.Address)
	return keep(&r.state.Instances, i, i.ID)
}

func (r *recording) instanceList() bool {
	for _, id := range r.ids("ids", "i-") {
		r.listedInstances[id] = true
	}
	return true
}

func (r *recording) subnet() bool {
	s := inventory.Subnet{Origin: r.origin, ID: r.intern(r.id("id", "subnet-")), VPC: r.vpcID(), CIDR: r.prefix("cidr_block"),
		ZoneID: r.intern(zoneName.FindString(r.text("availability_zone_id"))), PublicIP: r.flag("map_public_ip_on_launch"),
		AssignIPv6: r.flag("assign_ipv6_address_on_creation")}
	if r.has("ipv6_cidr_block") {
		s.IPv6CIDR = new(r.prefix("ipv6_cidr_block"))
	}
	r.ownID(inventory.FormSubnet, s.ID, r.lacksFilter())

	// Whatever else a singular lookup asked, the subnet had to pass its filters.
	if filters, known := r.filters(false); r.origin.Data && known && s.ID != "" && s.VPC != "" {
		if len(filters) == 0 && s.CIDR.IsValid() {
			filters = []inventory.Filter{{Name: "cidr-block", Values: []string{s.CIDR.String()}}}
		}
		if len(filters) > 0 {
			r.state.SubnetLookups = append(r.state.SubnetLookups,
				inventory.SubnetLookup{Origin: r.origin, IDs: []string{s.ID}, Filters: inVPC(filters, s.VPC)})
		}
	}
	return keep(&r.state.Subnets, s, s.ID)
}

func (r *recording) subnetList() bool {
	r.origin.Scope.Region = cmp.Or(r.origin.Scope.Region, inventory.RegionOf(r.text("id")))
	ids := r.internAll(r.ids("ids", "subnet-"))
	if filters, known := r.filters(true); known && ids != nil {
		r.state.SubnetLookups = append(r.state.SubnetLookups,
			inventory.SubnetLookup{Origin: r.origin, Plural: true, IDs: ids, Filters: inVPC(filters, r.vpcID())})
	}
	return true
}

func inVPC(filters []inventory.Filter, vpc string) []inventory.Filter {
	if vpc == "" || slices.ContainsFunc(filters, func(f inventory.Filter) bool { return f.Name == "vpc-id" }) {
		return filters
	}
	return append(filters, inventory.Filter{Name: "vpc-id", Values: []string{vpc}})
}

// filters returns a lookup's filters. A sensitive one is not kept, which leaves the question unknown.
func (r *recording) filters(withTags bool) (filters []inventory.Filter, known bool) {
	if r.in.holdsSensitive("filter") || withTags && r.in.holdsSensitive("tags") {
		return nil, false
	}
	for _, block := range r.blocks("filter") {
		filter := inventory.Filter{Name: block.text("name")}
		values, _ := block.entries("values", false)
		for _, v := range values {
			filter.Values = append(filter.Values, v.value)
		}
		if filter.Name == "" || len(filter.Values) == 0 {
			return nil, false
		}
		filters = append(filters, filter)
	}
	if withTags {
		for _, tag := range r.byKey("tags") {
			filters = append(filters, inventory.Filter{Name: "tag:" + tag.path, Values: []string{tag.value}})
		}
	}
	return filters, true
}
