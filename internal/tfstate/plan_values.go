package tfstate

import (
	"cmp"
	"maps"
	"net/netip"
	"regexp"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Values holds the attributes that plan rules read, whatever the resource's
// type. One that is null, unknown or absent is zero. Any may be sensitive: ask
// Plan.Sensitive before printing it.
type Values struct {
	ID, ARN, VPC, Subnet, Zone string
	CIDR                       netip.Prefix
	Tags                       map[string]string
	Filters                    []inventory.Filter
	// NullID is set if the type has an id, and it is null rather than unknown.
	NullID bool

	// Subnets are those of an endpoint, a load balancer or a gateway attachment. ENIs are an endpoint's.
	Subnets, ENIs []string
	// SubnetAddresses are the private addresses of what has an ENI in each of several subnets, such as an endpoint.
	SubnetAddresses []inventory.SubnetAddress
	// Endpoint is the endpoint that an association or an ENI belongs to.
	Endpoint string
	// Addresses are the private addresses of what lies in one subnet, such as an ENI or an instance.
	Addresses []netip.Addr

	Group, Target, TargetType string
	Port                      int
	// Forwards lists the target groups to which a listener or listener rule sends requests.
	Forwards []string
	// RouteTable is the transit gateway route table that the resource is placed in.
	RouteTable string

	// HeldENIs lists the ENI IDs in any attribute but tags and description.
	HeldENIs []string
	// Unknown lists the attributes that are unknown until the apply, in whole or in part.
	Unknown []string
}

// IsUnknown reports whether an attribute is unknown until the apply, in whole or in part.
func (v *Values) IsUnknown(attribute string) bool { return slices.Contains(v.Unknown, attribute) }

var plannedENI = regexp.MustCompile(`^eni-[0-9a-z]+$`)

func valuesOf(object, unknown any) Values {
	attrs, _ := object.(map[string]any)
	text := func(name string) string { return textAt(attrs, name) }
	v := Values{
		ID: text("id"), ARN: text("arn"), VPC: text("vpc_id"), Subnet: text("subnet_id"), Zone: text("availability_zone"),
		Subnets: stringList(attrs["subnet_ids"]), ENIs: stringList(attrs["network_interface_ids"]),
		Endpoint: cmp.Or(text("vpc_endpoint_id"), inventory.DescribedEndpoint(text("description"))),
		Group:    text("target_group_arn"), Target: text("target_id"), TargetType: text("target_type"),
		RouteTable: text("transit_gateway_route_table_id"),
	}
	v.CIDR, _ = netip.ParsePrefix(text("cidr_block"))
	if port, ok := attrs["port"].(float64); ok {
		v.Port = int(port)
	}
	v.readBlocks(attrs)
	v.readAddresses(attrs)
	v.readForwards(attrs)

	marks, _ := unknown.(map[string]any)
	for name, mark := range marks {
		if hasMark(mark) {
			v.Unknown = append(v.Unknown, name)
		}
	}
	slices.Sort(v.Unknown)
	id, hasID := attrs["id"]
	v.NullID = hasID && id == nil && !v.IsUnknown("id")

	for name, value := range attrs {
		if name == "tags" || name == "tags_all" || name == "description" {
			continue
		}
		walkStrings(value, false, func(s string) {
			if plannedENI.MatchString(s) {
				v.HeldENIs = append(v.HeldENIs, s)
			}
		})
	}
	v.HeldENIs = inventory.Sorted(v.HeldENIs)
	return v
}

// readBlocks fills in the fields that come from collections and nested blocks.
func (v *Values) readBlocks(attrs map[string]any) {
	for _, name := range []string{"tags", "tags_all"} {
		tags, _ := attrs[name].(map[string]any)
		for key := range tags {
			if v.Tags == nil {
				v.Tags = map[string]string{}
			}
			v.Tags[key] = textAt(tags, key)
		}
	}
	for _, filter := range objectList(attrs["filter"]) {
		v.Filters = append(v.Filters, inventory.Filter{Name: textAt(filter, "name"), Values: stringList(filter["values"])})
	}
}

// The attributes in which resources have their own private addresses: directly, and in a block for each subnet.
var (
	plannedAddresses = []string{"private_ip", "private_ips", "private_ip_list", "secondary_private_ips",
		"secondary_private_ip_addresses", "ipv6_addresses", "ipv6_address_list", "ip_address"}
	plannedSubnetBlocks    = []string{"subnet_configuration", "subnet_mapping", "ip_address"}
	plannedSubnetAddresses = []string{"ipv4", "ipv6", "private_ipv4_address", "ipv6_address", "ip"}
)

func (v *Values) readAddresses(attrs map[string]any) {
	v.Subnets = append(v.Subnets, stringList(attrs["subnets"])...)
	for _, block := range plannedSubnetBlocks {
		for _, entry := range objectList(attrs[block]) {
			for _, name := range plannedSubnetAddresses {
				if addr, err := netip.ParseAddr(textAt(entry, name)); err == nil {
					v.SubnetAddresses = append(v.SubnetAddresses, inventory.SubnetAddress{Subnet: textAt(entry, "subnet_id"), Address: addr})
				}
			}
		}
	}
	for _, name := range plannedAddresses {
		if attrs[name] == nil {
			continue
		}
		for _, text := range append(stringList(attrs[name]), textAt(attrs, name)) {
			if addr, err := netip.ParseAddr(text); err == nil {
				v.Addresses = append(v.Addresses, addr)
			}
		}
	}
	v.Addresses = inventory.SortedAddrs(v.Addresses)
}

// readForwards leaves out a group whose weight is 0. An action that names its only group ignores weights.
func (v *Values) readForwards(attrs map[string]any) {
	for _, action := range slices.Concat(objectList(attrs["default_action"]), objectList(attrs["action"])) {
		if textAt(action, "type") != "forward" {
			continue
		}
		if arn := textAt(action, "target_group_arn"); arn != "" {
			v.Forwards = append(v.Forwards, arn)
			continue
		}
		for _, forward := range objectList(action["forward"]) {
			for _, group := range objectList(forward["target_group"]) {
				if arn := textAt(group, "arn"); arn != "" && group["weight"] != 0.0 {
					v.Forwards = append(v.Forwards, arn)
				}
			}
		}
	}
}

func textAt(object map[string]any, name string) string {
	text, _ := object[name].(string)
	return text
}

func listOf[T any](value any) []T {
	var kept []T
	list, _ := value.([]any)
	for _, element := range list {
		if typed, ok := element.(T); ok {
			kept = append(kept, typed)
		}
	}
	return kept
}

func stringList(value any) []string         { return listOf[string](value) }
func objectList(value any) []map[string]any { return listOf[map[string]any](value) }

// walkStrings visits every string in a value, and if keys is set the keys of its maps too.
func walkStrings(value any, keys bool, visit func(string)) {
	switch node := value.(type) {
	case string:
		visit(node)
	case []any:
		for _, element := range node {
			walkStrings(element, keys, visit)
		}
	case map[string]any:
		for key, element := range node {
			if keys {
				visit(key)
			}
			walkStrings(element, keys, visit)
		}
	}
}

func appendStrings(list []string, value any) []string {
	walkStrings(value, true, func(text string) {
		if text != "" {
			list = append(list, text)
		}
	})
	return list
}

// hasMark reports whether a tree of marks, such as after_unknown, has one anywhere.
func hasMark(marks any) bool {
	switch node := marks.(type) {
	case []any:
		return slices.ContainsFunc(node, hasMark)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(node)), hasMark)
	}
	return marks == true
}

// appendMarked appends the strings in value that a tree of marks covers.
func appendMarked(list []string, value, marks any) []string {
	switch node := marks.(type) {
	case bool:
		if node {
			return appendStrings(list, value)
		}
	case []any:
		elements, _ := value.([]any)
		for i := range min(len(node), len(elements)) {
			list = appendMarked(list, elements[i], node[i])
		}
	case map[string]any:
		object, _ := value.(map[string]any)
		for key, mark := range node {
			list = appendMarked(list, object[key], mark)
		}
	}
	return list
}
