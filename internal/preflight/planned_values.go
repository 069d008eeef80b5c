package preflight

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/tfstate"
)

const (
	securityGroupType = "aws_security_group"
	routeTableType    = "aws_route_table"
	aclType           = "aws_network_acl"
	prefixListType    = "aws_ec2_managed_prefix_list"
	serviceType       = "aws_vpc_endpoint_service"
	instanceType      = "aws_instance"
)

// idPrefixes says how the ID of each type starts.
var idPrefixes = map[string]string{
	vpcType: "vpc-", subnetType: "subnet-", eniType: "eni-", instanceType: "i-", endpointType: "vpce-", serviceType: "vpce-svc-",
	securityGroupType: "sg-", routeTableType: "rtb-", aclType: "acl-", prefixListType: "pl-",
	"aws_internet_gateway": "igw-", "aws_egress_only_internet_gateway": "eigw-", "aws_nat_gateway": "nat-", "aws_vpc_peering_connection": "pcx-",
	"aws_vpn_gateway": "vgw-", "aws_ec2_transit_gateway": "tgw-", gatewayAttachmentType: "tgw-attach-", "aws_ec2_transit_gateway_route_table": "tgw-rtb-",
}

// referents gives the types whose ID or ARN an attribute can hold, at any depth of nested blocks.
var referents = map[string][]string{
	"vpc_id": {vpcType}, "subnet_id": {subnetType}, "subnet_ids": {subnetType}, "subnets": {subnetType},
	"security_group_id": {securityGroupType}, "security_group_ids": {securityGroupType}, "security_groups": {securityGroupType},
	"vpc_security_group_ids": {securityGroupType}, "source_security_group_id": {securityGroupType}, "referenced_security_group_id": {securityGroupType},
	"prefix_list_id": {prefixListType}, "prefix_list_ids": {prefixListType}, "destination_prefix_list_id": {prefixListType},
	"network_acl_id": {aclType}, "route_table_id": {routeTableType}, "route_table_ids": {routeTableType},
	"gateway_id": {"aws_internet_gateway", "aws_vpn_gateway"}, "nat_gateway_id": {"aws_nat_gateway"}, "egress_only_gateway_id": {"aws_egress_only_internet_gateway"},
	"vpc_peering_connection_id": {"aws_vpc_peering_connection"}, "transit_gateway_id": {"aws_ec2_transit_gateway"},
	"network_interface_id": {eniType}, "vpc_endpoint_id": {endpointType},
	"transit_gateway_attachment_id": {gatewayAttachmentType}, "transit_gateway_route_table_id": {"aws_ec2_transit_gateway_route_table"},
	"load_balancer_arn": {balancerType}, "network_load_balancer_arns": {balancerType}, "gateway_load_balancer_arns": {balancerType},
	"listener_arn": {listenerType}, "target_group_arn": {groupType}, "arn": {groupType}, "target_id": {instanceType},
}

// parentAttributes name the resource whose list or settings another one adds to.
var parentAttributes = []string{"security_group_id", "network_acl_id", "route_table_id", "prefix_list_id", "vpc_endpoint_id",
	"transit_gateway_attachment_id", "load_balancer_arn", "listener_arn", "target_group_arn"}

// deciding matches the attributes, apart from referents, on which it depends whether traffic gets through.
var deciding = regexp.MustCompile(`cidr|port$|protocol$|^(ingress|egress|route|entry|self|weight|action|default_action|forward|target_group|subnet_mapping|rule_.*|.*_network_arn|.*_gateway_id)$`)

// plannedValues completes the planned objects of a plan, so that records can be made of them.
//
// What is replaced keeps its old ID, and what is created gets a stand-in. An unknown reference takes the ID
// of the resource that the configuration names. An object in which something that matters stays unknown is unsure.
type plannedValues struct {
	m *model
	// scope is where the plan is taken to act, for what does not say.
	scope inventory.Scope
	ids   map[*instance]string
	// standIns leads from an ID that was made up to the instance that it stands for.
	standIns map[string]*instance
}

// completed is a planned object with its references filled in.
type completed struct {
	attributes map[string]any
	// unsure lists the arguments that matter to traffic and are still unknown.
	unsure []string
}

func (v *plannedValues) complete(in *instance) completed {
	c, old := completed{attributes: in.after.Object.Attributes()}, in.before.Object.Attributes()
	for _, name := range slices.Sorted(maps.Keys(c.attributes)) {
		_, configured := in.block.Arguments[name]
		switch value := c.attributes[name]; {
		case !in.after.IsUnknown(name):
		case value == tfstate.Unknown{} && !configured:
			// The provider computes it, unless a dynamic block sets it. Only a replacement makes a computed list unknown.
			c.attributes[name] = old[name]
			if in.action == tfstate.Update && inlineList(name) {
				c.unsure = append(c.unsure, name)
			}
		default:
			var known bool
			if c.attributes[name], known = v.fill(in, name, name, value); !known {
				c.unsure = append(c.unsure, name)
				c.attributes[name] = old[name]
			}
		}
	}
	if id := v.idOf(in); strings.HasPrefix(id, "arn:") {
		c.attributes["id"], c.attributes["arn"] = id, id
	} else if id != "" {
		c.attributes["id"] = id
	}
	return c
}

func inlineList(attribute string) bool {
	return slices.Contains([]string{"ingress", "egress", "route", "entry"}, attribute)
}

// fill replaces the unknown references within one argument's value. It reports false if something that matters stays unknown.
func (v *plannedValues) fill(in *instance, argument, name string, value any) (_ any, known bool) {
	known = true
	switch node := value.(type) {
	case tfstate.Unknown:
		if referents[name] == nil {
			return nil, !deciding.MatchString(name)
		}
		ids := v.referred(in, argument, referents[name])
		if strings.HasSuffix(name, "s") {
			return convert(ids, func(id string) any { return id }), len(ids) > 0
		}
		return cmp.Or(ids...), len(ids) == 1
	case []any:
		for i := range node {
			filled, ok := v.fill(in, argument, name, node[i])
			if list, isList := filled.([]any); isList {
				node = append(node, list...)
				filled = nil
			}
			node[i], known = filled, known && ok
		}
		return slices.DeleteFunc(node, func(element any) bool { return element == nil }), known
	case map[string]any:
		for inner := range node {
			filled, ok := v.fill(in, argument, inner, node[inner])
			node[inner], known = filled, known && ok
		}
	}
	return value, known
}

// mostReferents is more than one argument can sensibly name. A block with more instances is indexed by something that the plan does not show.
const mostReferents = 16

// referred returns the IDs that an argument takes from resources of some types, or nil if it may hold anything else.
func (v *plannedValues) referred(in *instance, argument string, kinds []string) (ids []string) {
	t := v.m.arguments(in.block, argument)
	if len(t.locals) > 0 {
		return nil
	}
	for _, s := range t.sources {
		// An argument that is a nested block also has references for its other attributes.
		if !slices.Contains(kinds, kindOf(s.block.Type)) && !s.block.Data && s.attribute == "id" {
			continue
		}
		instances := v.m.instancesOf(s, in.Module).where(search{name: "remains"}, (*instance).remains)
		if !slices.Contains(kinds, kindOf(s.block.Type)) || s.loose || !slices.Contains([]string{"", "id", "arn"}, s.attribute) || len(instances.all) > mostReferents {
			return nil
		}
		for _, from := range instances.all {
			ids = append(ids, v.idOf(from))
		}
	}
	if slices.Contains(ids, "") {
		return nil
	}
	return distinct(ids)
}

// idOf returns the ID or ARN that an instance has in the planned view, or "" if it can have none.
func (v *plannedValues) idOf(in *instance) string {
	return remember(&v.ids, in, func() string {
		if !in.action.Creates() {
			return in.before.ID
		}
		digest := fmt.Sprintf("%x", sha256.Sum256([]byte(in.name())))[:17]
		id := cmp.Or(in.before.ID, v.standIn(in, digest))
		if in.kind() == listenerType || in.kind() == listenerRuleType {
			id = v.listenerARN(in, digest)
		}
		if id != in.before.ID && id != "" {
			v.standIns[id] = in
		}
		return id
	})
}

var balancerName = regexp.MustCompile(`^[\w-]{1,32}$`)

func (v *plannedValues) standIn(in *instance, digest string) string {
	if prefix := idPrefixes[in.Type]; prefix != "" {
		return prefix + digest
	}
	if in.kind() != balancerType && in.kind() != groupType {
		return ""
	}
	attributes := in.after.Object.Attributes()
	name := cmp.Or(balancerName.FindString(textOf(attributes["name"])), balancerName.FindString(in.Name), "new")
	if in.kind() == groupType {
		return strings.Replace(inventory.BalancerARN(v.scope, name+"/"+digest), ":loadbalancer/", ":targetgroup/", 1)
	}
	kind := map[string]string{"network": "net", "gateway": "gwy"}[textOf(attributes["load_balancer_type"])]
	return inventory.BalancerARN(v.scope, cmp.Or(kind, "app")+"/"+name+"/"+digest)
}

// listenerARN returns the ARN of a listener or a rule that is created. It must lie under that of its parent.
func (v *plannedValues) listenerARN(in *instance, digest string) string {
	argument, parentKind, kind := "load_balancer_arn", ":loadbalancer/", ":listener/"
	if in.kind() == listenerRuleType {
		argument, parentKind, kind = "listener_arn", ":listener/", ":listener-rule/"
	}
	parent, known := v.fill(in, argument, argument, in.after.Object.Attributes()[argument])
	if prefix := strings.Replace(textOf(parent), parentKind, kind, 1) + "/"; known && !strings.HasPrefix(in.before.ID, prefix) {
		return prefix + digest
	}
	return in.before.ID
}

func textOf(value any) string {
	text, _ := value.(string)
	return text
}
