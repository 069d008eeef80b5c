package tfstate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// recorders maps each audited type, managed or data, to the function that
// records it. A function reports false if the instance lacks its identity.
// Types without one only help to place others.
var recorders = map[string]func(*recording) bool{
	"aws_vpc_endpoint":                    (*recording).endpoint,
	"aws_vpc_endpoint_subnet_association": (*recording).association,
	"aws_network_interface":               (*recording).eni,
	"aws_network_interfaces":              (*recording).eniList,
	"aws_network_interface_attachment":    (*recording).eniAttachment,
	"aws_instance":                        (*recording).instance,
	"aws_subnet":                          (*recording).subnet,
	"aws_default_subnet":                  (*recording).subnet,
	"aws_subnets":                         (*recording).subnetList,
	"aws_subnet_ids":                      (*recording).subnetList,
	"aws_lb_target_group":                 (*recording).group,
	"aws_alb_target_group":                (*recording).group,
	"aws_lb_target_group_attachment":      (*recording).target,
	"aws_alb_target_group_attachment":     (*recording).target,

	"aws_ec2_transit_gateway":                         (*recording).gateway,
	"aws_ec2_transit_gateway_route_table":             (*recording).routeTable,
	"aws_ec2_transit_gateway_route":                   (*recording).route,
	"aws_ec2_transit_gateway_attachment":              (*recording).tgwAttachment,
	"aws_ec2_transit_gateway_vpc_attachment":          (*recording).tgwAttachment,
	"aws_ec2_transit_gateway_vpc_attachment_accepter": (*recording).tgwAttachment,
	"aws_ec2_transit_gateway_vpn_attachment":          (*recording).tgwAttachment,
	"aws_vpn_connection":                              (*recording).vpn,

	"aws_vpc":             nil,
	"aws_caller_identity": nil,
	"aws_region":          nil,
}

func audited(kind string) bool {
	_, ok := recorders[kind]
	return ok
}

func (r *recording) endpoint() bool {
	e := inventory.Endpoint{Origin: r.origin, ID: r.id("id", "vpce-"), VPC: r.id("vpc_id", "vpc-"),
		Subnets: r.ids("subnet_ids", "subnet-"), ENIs: r.ids("network_interface_ids", "eni-")}
	for _, block := range r.blocks("subnet_configuration") {
		for _, family := range []string{"ipv4", "ipv6"} {
			if addr := block.addr(family); addr.IsValid() {
				e.Addresses = append(e.Addresses, inventory.SubnetAddress{Subnet: block.id("subnet_id", "subnet-"), Address: addr})
			}
		}
	}
	r.ref(inventory.Owned, slices.Concat(e.ENIs, e.Subnets)...)
	return keep(&r.state.Endpoints, e, e.ID)
}

// keep appends a record unless part of its identity is missing.
func keep[T any](list *[]T, record T, identity ...string) bool {
	if slices.Contains(identity, "") {
		return false
	}
	*list = append(*list, record)
	return true
}

func (r *recording) association() bool {
	a := inventory.SubnetAssociation{Origin: r.origin, Endpoint: r.id("vpc_endpoint_id", "vpce-"), Subnet: r.id("subnet_id", "subnet-")}
	return keep(&r.state.SubnetAssociations, a, a.Endpoint, a.Subnet)
}

func (r *recording) eni() bool {
	e := inventory.ENI{Origin: r.origin, ID: r.id("id", "eni-"), Subnet: r.id("subnet_id", "subnet-"), VPC: r.id("vpc_id", "vpc-"),
		Endpoint: inventory.DescribedEndpoint(r.get("description")),
		Primary:  r.addr("private_ip"), IPv4: r.addrs("private_ips"), IPv6: r.addrs("ipv6_addresses")}
	for _, block := range r.blocks("attachment") {
		r.attach(inventory.OnENI, e.ID, cmp.Or(block.id("instance", "i-"), block.id("instance_id", "i-")), block.number("device_index", -1))
	}
	r.ref(inventory.Owned, e.ID)
	return keep(&r.state.ENIs, e, e.ID)
}

// attach skips attachments to anything but an instance, such as an endpoint's own.
func (r *recording) attach(source inventory.AttachmentSource, eni, instance string, device int) bool {
	a := inventory.ENIAttachment{Origin: r.origin, ENI: eni, Instance: instance, Device: device, Source: source}
	return keep(&r.state.ENIAttachments, a, eni, instance)
}

func (r *recording) eniAttachment() bool {
	return r.attach(inventory.OnAttachment, r.id("network_interface_id", "eni-"), r.id("instance_id", "i-"), r.number("device_index", -1))
}

// eniList takes its region from the lookup's id. Its IDs are loose references.
func (r *recording) eniList() bool {
	r.origin.Scope.Region = cmp.Or(r.origin.Scope.Region, inventory.RegionOf(r.get("id")))
	return true
}

func (r *recording) instance() bool {
	i := inventory.Instance{Origin: r.origin, ID: r.id("id", "i-"), Subnet: r.id("subnet_id", "subnet-"), Address: r.addr("private_ip"),
		ENI: cmp.Or(r.id("primary_network_interface_id", "eni-"), r.id("network_interface_id", "eni-"))}
	r.attach(inventory.OnInstance, i.ENI, i.ID, 0)
	for _, block := range r.blocks("network_interface") {
		r.attach(inventory.OnInstance, block.id("network_interface_id", "eni-"), i.ID, block.number("device_index", -1))
	}
	r.ref(inventory.Owned, i.ENI)
	return keep(&r.state.Instances, i, i.ID)
}

var zoneID = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+){1,4}$`)

func (r *recording) subnet() bool {
	s := inventory.Subnet{Origin: r.origin, ID: r.id("id", "subnet-"), VPC: r.id("vpc_id", "vpc-"), CIDR: r.prefix("cidr_block"),
		ZoneID: zoneID.FindString(r.get("availability_zone_id")), PublicIP: r.flag("map_public_ip_on_launch"),
		AssignIPv6: r.flag("assign_ipv6_address_on_creation")}
	if _, recorded := r.lookup("ipv6_cidr_block"); recorded {
		s.IPv6CIDR = new(r.prefix("ipv6_cidr_block"))
	}
	r.ref(inventory.Owned, s.ID)

	// A singular lookup's arguments are overwritten by its result, all but its
	// filters. Whatever else it asked, the subnet had to pass those.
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
	r.origin.Scope.Region = cmp.Or(r.origin.Scope.Region, inventory.RegionOf(r.get("id")))
	ids := r.ids("ids", "subnet-")
	if filters, known := r.filters(true); known && ids != nil {
		r.state.SubnetLookups = append(r.state.SubnetLookups,
			inventory.SubnetLookup{Origin: r.origin, Plural: true, IDs: ids, Filters: inVPC(filters, r.id("vpc_id", "vpc-"))})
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
	for _, path := range r.in.sensitive {
		if path == "" || within(path, "filter") || withTags && within(path, "tags") {
			return nil, false
		}
	}
	for _, block := range r.blocks("filter") {
		filter := inventory.Filter{Name: block.get("name")}
		for _, v := range block.under("values") {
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

func wholeGroupARN(text string) string {
	if !isGroupARN(text) {
		return ""
	}
	return text
}

func (r *recording) group() bool {
	g := inventory.TargetGroup{Origin: r.origin, ARN: r.intern(wholeGroupARN(cmp.Or(r.get("arn"), r.get("id"))))}
	g.Scope = inventory.ScopeOfARN(g.ARN)
	for _, tag := range r.byKey("tags") {
		g.TagKeys = append(g.TagKeys, r.intern(tag.path))
	}
	r.ref(inventory.Owned, g.ARN)
	return keep(&r.state.TargetGroups, g, g.ARN)
}

var targetShape = regexp.MustCompile(`^((i|eni)-[0-9a-z]+|arn:aws[\w:/.$-]+)$`)

func (r *recording) target() bool {
	t := inventory.Target{Origin: r.origin, Group: r.intern(wholeGroupARN(r.get("target_group_arn"))),
		ID: targetShape.FindString(r.get("target_id")), Port: r.number("port", 0), Derived: r.in.derived}
	t.Scope = inventory.ScopeOfARN(t.Group)
	if addr := r.addr("target_id"); addr.IsValid() {
		t.ID = addr.String()
	}
	r.ref(inventory.Used, t.Group)
	return keep(&r.state.Targets, t, t.Group, t.ID)
}

// gateway notes the gateway's default route tables, which places the routes in them.
func (r *recording) gateway() bool {
	for _, attribute := range []string{"association_default_route_table_id", "propagation_default_route_table_id"} {
		table := inventory.TransitRouteTable{Origin: r.origin, ID: r.id(attribute, "tgw-rtb-"), Gateway: r.id("id", "tgw-")}
		table.Data = false
		keep(&r.state.TransitRouteTables, table, table.ID)
	}
	return true
}

func (r *recording) routeTable() bool {
	t := inventory.TransitRouteTable{Origin: r.origin, ID: r.id("id", "tgw-rtb-"), Gateway: r.id("transit_gateway_id", "tgw-"),
		DefaultAssociation: r.get("default_association_route_table") == "true",
		DefaultPropagation: r.get("default_propagation_route_table") == "true"}
	return keep(&r.state.TransitRouteTables, t, t.ID)
}

func (r *recording) route() bool {
	route := inventory.TransitRoute{Origin: r.origin, Table: r.id("transit_gateway_route_table_id", "tgw-rtb-"),
		Attachment: r.id("transit_gateway_attachment_id", "tgw-attach-"), Destination: r.prefix("destination_cidr_block"),
		Blackhole: r.get("blackhole") == "true"}
	return route.Destination.IsValid() && keep(&r.state.TransitRoutes, route, route.Table)
}

func (r *recording) tgwAttachment() bool {
	a := inventory.TGWAttachment{Origin: r.origin, ID: cmp.Or(r.id("id", "tgw-attach-"), r.id("transit_gateway_attachment_id", "tgw-attach-"))}
	if strings.Contains(r.kind, "_vpc_") {
		a.Subnets = r.ids("subnet_ids", "subnet-")
	}
	return keep(&r.state.TGWAttachments, a, a.ID)
}

// vpn records the attachment of a connection that ends at a transit gateway.
func (r *recording) vpn() bool {
	a := inventory.TGWAttachment{Origin: r.origin, ID: r.id("transit_gateway_attachment_id", "tgw-attach-")}
	keep(&r.state.TGWAttachments, a, a.ID)
	return true
}
