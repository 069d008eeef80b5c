package tfstate

import (
	"cmp"
	"net/netip"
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
	// Container is the target group, security group or hosted zone that the resource is part of.
	Container string
	// VPCs are those of a hosted zone.
	VPCs []string
	// RouteTable is the transit gateway route table that the resource is placed in.
	RouteTable string

	// Refs lists the IDs, addresses and DNS names that it holds, its own among them.
	Refs []PlannedRef
	// Fills lists the target groups that it hands to ECS, Auto Scaling or a controller.
	Fills []string
	// Unknown lists the attributes that are unknown until the apply, in whole or in part.
	Unknown []string
	// Object holds all the attributes, for making records of.
	Object Object
}

// IsUnknown reports whether an attribute is unknown until the apply, in whole or in part.
func (v *Values) IsUnknown(attribute string) bool { return slices.Contains(v.Unknown, attribute) }

func valuesOf(object, unknown any) Values {
	attrs, _ := object.(map[string]any)
	text := func(name string) string { return textAt(attrs, name) }
	v := Values{
		ID: text("id"), ARN: text("arn"), VPC: text("vpc_id"), Subnet: text("subnet_id"), Zone: text("availability_zone"),
		Subnets: stringList(attrs["subnet_ids"]), ENIs: stringList(attrs["network_interface_ids"]),
		Endpoint: cmp.Or(text("vpc_endpoint_id"), inventory.DescribedEndpoint(text("description"))),
		Group:    text("target_group_arn"), Target: text("target_id"), TargetType: text("target_type"),
		Container:  cmp.Or(text("target_group_arn"), text("security_group_id"), text("zone_id")),
		RouteTable: text("transit_gateway_route_table_id"),
	}
	v.CIDR, _ = netip.ParsePrefix(text("cidr_block"))
	if port, ok := attrs["port"].(float64); ok {
		v.Port = int(port)
	}
	v.readBlocks(attrs)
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
	for _, vpc := range objectList(attrs["vpc"]) {
		v.VPCs = append(v.VPCs, textAt(vpc, "vpc_id"))
	}
	v.Subnets = append(v.Subnets, stringList(attrs["subnets"])...)
	for _, entry := range objectList(attrs["subnet_configuration"]) {
		for _, family := range []string{"ipv4", "ipv6"} {
			if addr, err := netip.ParseAddr(textAt(entry, family)); err == nil {
				v.SubnetAddresses = append(v.SubnetAddresses, inventory.SubnetAddress{Subnet: textAt(entry, "subnet_id"), Address: addr})
			}
		}
	}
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
		for _, mark := range node {
			if hasMark(mark) {
				return true
			}
		}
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
