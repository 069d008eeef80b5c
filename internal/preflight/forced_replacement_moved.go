package preflight

import (
	"encoding/json"
	"slices"

	"github.com/enidrift/enidrift/internal/tfstate"
)

// naturalKeys gives the attributes by which AWS tells one resource of a type from another, and allows only one.
var naturalKeys = map[string][]string{
	"aws_route":                   {"route_table_id", "destination_cidr_block", "destination_ipv6_cidr_block", "destination_prefix_list_id"},
	"aws_route_table_association": {"subnet_id", "gateway_id"},
	subnetType:                    {"vpc_id", "cidr_block"},
	securityGroupType:             {"vpc_id", "name"},
	"aws_security_group_rule": {"security_group_id", "type", "protocol", "from_port", "to_port", "cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids",
		"source_security_group_id", "self"},
	"aws_vpc_security_group_ingress_rule": ruleKey,
	"aws_vpc_security_group_egress_rule":  ruleKey,
	"aws_network_acl_rule":                {"network_acl_id", "rule_number", "egress"},
	"aws_network_acl_association":         {"subnet_id"},
	"aws_ec2_managed_prefix_list_entry":   {"prefix_list_id", "cidr"},

	balancerType:     {"name"},
	groupType:        {"name"},
	listenerType:     {"load_balancer_arn", "port"},
	listenerRuleType: {"listener_arn", "priority"},
	attachmentType:   {"target_group_arn", "target_id", "port"},

	"aws_autoscaling_attachment": {"autoscaling_group_name", "lb_target_group_arn"},

	associationType: {"vpc_endpoint_id", "subnet_id"},
	"aws_vpc_endpoint_route_table_association":    {"vpc_endpoint_id", "route_table_id"},
	"aws_vpc_endpoint_security_group_association": {"vpc_endpoint_id", "security_group_id"},

	gatewayAttachmentType:                             {"transit_gateway_id", "vpc_id"},
	"aws_ec2_transit_gateway_route":                   {"transit_gateway_route_table_id", "destination_cidr_block"},
	"aws_ec2_transit_gateway_route_table_association": {"transit_gateway_attachment_id"},
	"aws_ec2_transit_gateway_route_table_propagation": {"transit_gateway_attachment_id", "transit_gateway_route_table_id"},

	"aws_route53_record":                    {"zone_id", "name", "type", "set_identifier"},
	"aws_route53_zone_association":          {"zone_id", "vpc_id"},
	"aws_route53_resolver_rule_association": {"resolver_rule_id", "vpc_id"},
}

var ruleKey = []string{"security_group_id", "ip_protocol", "from_port", "to_port", "cidr_ipv4", "cidr_ipv6", "prefix_list_id", "referenced_security_group_id"}

// naturalKey returns "" if the type has none, or if part of it is unknown.
func naturalKey(in *instance, values *tfstate.Values) string {
	names := naturalKeys[in.kind()]
	if names == nil || !values.Object.Exists() {
		return ""
	}
	attributes, key := values.Object.Attributes(), map[string]any{}
	for _, name := range names {
		value := attributes[name]
		if values.IsUnknown(name) {
			// The provider computes a rule's source group if it has none. Any other unknown part could differ.
			if _, configured := in.block.Arguments[name]; configured || name != "source_security_group_id" {
				return ""
			}
			continue
		}
		// A state has an empty value where a plan has null.
		if list, isList := value.([]any); isList && len(list) > 0 || !isList && !slices.Contains([]any{nil, "", false, 0.0}, value) {
			key[name] = value
		}
	}
	text, err := json.Marshal(key)
	if err != nil || len(key) == 0 {
		return ""
	}
	return in.kind() + textOf(attributes["region"]) + string(text)
}

// readdressing is one thing in AWS that the plan destroys at one address, and creates at another.
type readdressing struct{ from, to *instance }

func (m *model) readdressed() []problem {
	destroyed, staying := map[string]*instance{}, map[string]bool{}
	for _, in := range m.instances {
		if in.action == tfstate.Delete {
			destroyed[naturalKey(in, in.before)] = in
		} else if in.kind() == attachmentType && !in.action.Deletes() {
			staying[in.before.Group] = true
		}
	}
	if delete(destroyed, ""); len(destroyed) == 0 {
		return nil
	}
	var found []readdressing
	for _, to := range filter(m.instances, func(in *instance) bool { return in.action == tfstate.Create }) {
		key := naturalKey(to, to.after)
		// A group that loses all its targets at once is left to plan-target-outage.
		if from := destroyed[key]; from != nil && (from.kind() != attachmentType || staying[from.before.Group] || m.given.filled[from.before.Group]) {
			found = append(found, readdressing{from, to})
			delete(destroyed, key)
		}
	}
	return convert(groupBy(found, func(r readdressing) [2]string { return [2]string{r.from.Resource(), r.to.Resource()} }), m.needsMoves)
}

func (m *model) needsMoves(same []readdressing) problem {
	from, to := convert(same, func(r readdressing) *instance { return r.from }), convert(same, func(r readdressing) *instance { return r.to })
	old, fresh := listOf(convert(from, (*instance).name)), listOf(convert(to, (*instance).name))
	is := plural(len(same), " is", " are")
	return problem{root: m.subjectOf(from[0]), about: []string{"moved"}, at: m.locations(slices.Concat(from, to)...),
		title:    old + is + " destroyed and created again under another address",
		cause:    old + is + " destroyed and " + fresh + is + " created, but to AWS they are the same, and Terraform runs the two in no order.",
		impact:   "If the creation comes first, it fails as a duplicate or the deletion then undoes it. Otherwise traffic stops in between.",
		expected: "a move within the state", actual: "destroyed and created", chain: []string{from[0].name(), to[0].name()},
		fix: []step{edit(nil, "Before this apply, tell Terraform that only the address changes").with(convert(same, func(r readdressing) string {
			return nest("moved", "from = "+r.from.name(), "to   = "+r.to.name())
		})...)}}
}
