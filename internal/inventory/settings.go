package inventory

import (
	"fmt"
	"slices"
	"strconv"
)

// Settings is the table of the attributes that are compared with AWS. One line makes the decoder keep an attribute
// of managed resources, a rule report a difference in it, and the recorded view of the network undo that difference.
// Lists that several resources can add to, such as a group's rules, are Entries.
var Settings = []*Setting{
	setting("balancer-mismatch", "subnets", OfBalancer, "subnets", IDs, func(b *LiveBalancer) *[]string { return &b.Subnets }),
	setting("balancer-mismatch", "security groups", OfBalancer, "security_groups", IDs, func(b *LiveBalancer) *[]string { return &b.SecurityGroups }),
	setting("balancer-mismatch", "PrivateLink enforcement", OfBalancer, "enforce_security_group_inbound_rules_on_private_link_traffic", Word,
		func(b *LiveBalancer) *string { return &b.Enforcement }),
	setting("balancer-mismatch", "cross-zone load balancing", OfBalancerAttributes, "enable_cross_zone_load_balancing", Flag,
		func(a *LiveBalancerAttributes) *bool { return &a.CrossZone }),

	setting("listener-mismatch", "port", OfListener, "port", Number, func(l *LiveListener) *int { return &l.Port }),
	setting("listener-mismatch", "protocol", OfListener, "protocol", Word, func(l *LiveListener) *string { return &l.Protocol }),
	setting("listener-mismatch", "action", OfListener, "default_action", Actions, func(l *LiveListener) *[]string { return &l.Actions }),
	setting("listener-mismatch", "action", OfListenerRule, "action", Actions, func(r *LiveListenerRule) *[]string { return &r.Actions }),
	setting("listener-mismatch", "conditions", OfListenerRule, "condition", Conditions, func(r *LiveListenerRule) *[]string { return &r.ConditionDigests }),
	setting("listener-mismatch", "priority", OfListenerRule, "priority", Number, func(r *LiveListenerRule) *int { return &r.Priority }),

	setting("target-group-mismatch", "health check protocol", OfTargetGroup, "health_check.protocol", Word, func(g *LiveTargetGroup) *string { return &g.HealthCheck.Protocol }),
	setting("target-group-mismatch", "health check port", OfTargetGroup, "health_check.port", Word, func(g *LiveTargetGroup) *string { return &g.HealthCheck.Port }),
	setting("target-group-mismatch", "health check path", OfTargetGroup, "health_check.path", URLPath, func(g *LiveTargetGroup) *string { return &g.HealthCheck.Path }),
	setting("target-group-mismatch", "health check matcher", OfTargetGroup, "health_check.matcher", Word, func(g *LiveTargetGroup) *string { return &g.HealthCheck.Matcher }),

	setting("security-group-mismatch", "security groups", OfInstance, "vpc_security_group_ids", IDs, func(i *LiveInstance) *[]string { return &i.SecurityGroups }),
	setting("security-group-mismatch", "security groups", OfENI, "security_groups", IDs, func(e *LiveENI) *[]string { return &e.SecurityGroups }),

	setting("endpoint-settings-mismatch", "policy", OfEndpoint, "policy", Policy, func(e *LiveEndpoint) *string { return &e.Policy }),
	setting("vpc-mismatch", "DNS resolution", OfDNSSupport, "enable_dns_support", Flag, func(f *LiveFlag) *bool { return &f.On }),
	setting("vpc-mismatch", "DNS hostnames", OfDNSHostnames, "enable_dns_hostnames", Flag, func(f *LiveFlag) *bool { return &f.On }),
	setting("resolver-mismatch", "target addresses", OfResolverRule, "target_ip", TargetAddresses, func(r *LiveResolverRule) *[]string { return &r.Targets }),
}

// Subject is the live value that settings are fields of, with the Terraform types that record it.
type Subject struct {
	// Noun is what people call the resource.
	Noun string
	// Types holds each type with the attribute that gives the resource's ID or ARN.
	Types map[string]string
}

// The subjects of settings. A resource has several where AWS takes several calls to describe it.
var (
	OfBalancer           = &Subject{"load balancer", map[string]string{"aws_lb": "id", "aws_alb": "id"}}
	OfBalancerAttributes = &Subject{OfBalancer.Noun, OfBalancer.Types}
	OfListener           = &Subject{"listener", map[string]string{"aws_lb_listener": "id", "aws_alb_listener": "id"}}
	OfListenerRule       = &Subject{"listener", map[string]string{"aws_lb_listener_rule": "id", "aws_alb_listener_rule": "id"}}
	OfTargetGroup        = &Subject{"target group", map[string]string{"aws_lb_target_group": "id", "aws_alb_target_group": "id"}}
	OfInstance           = &Subject{"instance", map[string]string{"aws_instance": "id"}}
	OfENI                = &Subject{"ENI", map[string]string{"aws_network_interface": "id"}}
	OfEndpoint           = &Subject{"endpoint", map[string]string{"aws_vpc_endpoint": "id", "aws_vpc_endpoint_policy": "vpc_endpoint_id"}}
	OfDNSSupport         = &Subject{"VPC", map[string]string{"aws_vpc": "id", "aws_default_vpc": "id"}}
	OfDNSHostnames       = &Subject{OfDNSSupport.Noun, OfDNSSupport.Types}
	OfResolverRule       = &Subject{"Resolver rule", map[string]string{"aws_route53_resolver_rule": "id"}}
)

// Shape says how a state writes a setting. The decoder keeps nothing of another shape.
type Shape int

// The shapes of settings.
const (
	// IDs is a set of AWS IDs.
	IDs Shape = iota
	// Word is compared in lower case.
	Word
	Number
	// Flag is kept only if it is on, since turning one on takes nothing away.
	Flag
	// URLPath can be recorded as empty.
	URLPath
	// Actions gives the types of a list of actions, and TargetAddresses the addresses in a list of target_ip blocks.
	Actions
	TargetAddresses
	// Conditions and Policy can hold secrets, so only their digests are kept, and those are never printed.
	Conditions
	Policy
)

// Setting is one line of the table.
type Setting struct {
	// Rule is the ID of the rule that reports a difference. Name is for messages, and is part of the fingerprint.
	Rule, Name string
	Subject    *Subject
	// Attribute is Terraform's name for it, which can lie within one block.
	Attribute string
	Shape     Shape
	// Get returns a live subject's value as the decoder would give it, and With a copy of the subject that has another.
	Get  func(live any) []string
	With func(live any, values []string) any
}

func setting[L any, F string | int | bool | []string](rule, name string, subject *Subject, attribute string, shape Shape, field func(*L) *F) *Setting {
	return &Setting{rule, name, subject, attribute, shape,
		func(live any) []string {
			value := any(*field(live.(*L)))
			if list, isList := value.([]string); isList {
				return list
			}
			return []string{fmt.Sprint(value)}
		},
		func(live any, values []string) any {
			changed := *live.(*L)
			switch f := any(field(&changed)).(type) {
			case *[]string:
				*f = values
			case *string:
				*f = values[0]
			case *int:
				// The decoder wrote it.
				*f, _ = strconv.Atoi(values[0])
			case *bool:
				*f = values[0] == "true"
			}
			return &changed
		}}
}

// Secret reports whether the setting's values must not be printed.
func (s *Setting) Secret() bool { return s.Shape == Conditions || s.Shape == Policy }

// OnlyAdds reports whether a live value takes nothing away from a recorded one.
func (s *Setting) OnlyAdds(recorded, live []string) bool {
	switch s.Shape {
	case IDs, Conditions, TargetAddresses:
		return len(Without(recorded, live)) == 0
	case Policy:
		return slices.Contains(fullAccess, live[0])
	default:
		return false
	}
}

// Configured holds the compared settings that one managed resource records.
type Configured struct {
	Origin
	ID     string
	Values []SettingValue
}

// Links implements Record.
func (c *Configured) Links() Links { return Links{SameScope: []string{c.ID}} }

// SettingValue is a recorded setting. A list is sorted, and any other shape has one value.
type SettingValue struct {
	// Index is the setting's place in Settings.
	Index  int
	Values []string
}
