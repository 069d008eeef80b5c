package tfstate

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
)

// settingCase is a resource with one setting, and the live value that agrees with it.
type settingCase struct {
	kind, id, attribute, value string
	live                       any
}

var secretCondition = []inventory.Condition{{Field: "http-header:X-Key", Values: []string{"hunter2"}}, {Field: "query-string", Values: []string{"token=hunter2"}},
	{Field: "path-pattern" + inventory.ByRegex, Values: []string{"^/v1"}}}

func checking(check inventory.HealthCheck) *inventory.LiveTargetGroup {
	return &inventory.LiveTargetGroup{HealthCheck: check}
}

var settingCases = []settingCase{
	{"aws_lb", "$BALANCER", "subnets", `["subnet-2", "subnet-1"]`, &inventory.LiveBalancer{Subnets: []string{"subnet-1", "subnet-2"}}},
	{"aws_alb", "$BALANCER", "security_groups", `["sg-1"]`, &inventory.LiveBalancer{SecurityGroups: []string{"sg-1"}}},
	{"aws_lb", "$BALANCER", "enforce_security_group_inbound_rules_on_private_link_traffic", `"off"`, &inventory.LiveBalancer{Enforcement: "off"}},
	{"aws_lb", "$BALANCER", "enable_cross_zone_load_balancing", `true`, &inventory.LiveBalancerAttributes{CrossZone: true}},
	{"aws_lb_listener", "$LISTENER", "port", `443`, &inventory.LiveListener{Port: 443}},
	{"aws_alb_listener", "$LISTENER", "protocol", `"TCP_UDP"`, &inventory.LiveListener{Protocol: "tcp_udp"}},
	{"aws_lb_listener", "$LISTENER", "default_action", `[{"type": "forward"}, {"type": "authenticate-oidc", "authenticate_oidc": [{"client_secret": "hunter2"}]}]`,
		&inventory.LiveListener{Actions: []string{"authenticate-oidc", "forward"}}},
	{"aws_lb_listener_rule", "$RULE", "action", `[{"type": "redirect"}]`, &inventory.LiveListenerRule{Actions: []string{"redirect"}}},
	{"aws_lb_listener_rule", "$RULE", "condition", `[{"http_header": [{"http_header_name": "x-key", "values": ["hunter2"]}]},
		{"query_string": [{"key": "token", "value": "hunter2"}]}, {"path_pattern": [{"regex_values": ["^/v1"], "values": []}]}]`,
		&inventory.LiveListenerRule{ConditionDigests: inventory.ConditionDigests(secretCondition)}},
	{"aws_alb_listener_rule", "$RULE", "condition", `[{"field": "host-header", "values": ["a.corp"]}]`,
		&inventory.LiveListenerRule{ConditionDigests: inventory.ConditionDigests([]inventory.Condition{{Field: "host-header", Values: []string{"a.corp"}}})}},
	{"aws_lb_listener_rule", "$RULE", "priority", `7`, &inventory.LiveListenerRule{Priority: 7}},
	{"aws_lb_target_group", "$GROUP", "health_check", `[{"protocol": "HTTPS"}]`, checking(inventory.HealthCheck{Protocol: "https"})},
	{"aws_lb_target_group", "$GROUP", "health_check", `[{"port": "traffic-port"}]`, checking(inventory.HealthCheck{Port: "traffic-port"})},
	{"aws_lb_target_group", "$GROUP", "health_check", `[{"path": "/Up?token=hunter2"}]`, checking(inventory.HealthCheck{Path: "/Up"})},
	{"aws_alb_target_group", "$GROUP", "health_check", `[{"matcher": "200-299,401"}]`, checking(inventory.HealthCheck{Matcher: "200-299,401"})},
	{"aws_instance", "i-1", "vpc_security_group_ids", `["sg-1"]`, &inventory.LiveInstance{SecurityGroups: []string{"sg-1"}}},
	{"aws_network_interface", "eni-1", "security_groups", `["sg-1"]`, &inventory.LiveENI{SecurityGroups: []string{"sg-1"}}},
	{"aws_vpc_endpoint", "vpce-1", "policy", `"{\"Statement\": [{\"Resource\": \"hunter2\"}]}"`,
		&inventory.LiveEndpoint{Policy: inventory.PolicyDigest(`{"Statement": {"Resource": ["hunter2"]}}`)}},
	{"aws_vpc", "vpc-1", "enable_dns_support", `true`, &inventory.LiveFlag{On: true}},
	{"aws_default_vpc", "vpc-1", "enable_dns_hostnames", `true`, &inventory.LiveFlag{On: true}},
	{"aws_route53_resolver_rule", "rslvr-rr-1", "target_ip", `[{"ip": "10.0.0.53"}, {"ip": "", "ipv6": "2001:DB8::53"}]`,
		&inventory.LiveResolverRule{Targets: []string{"10.0.0.53", "2001:db8::53"}}},
}

func (c settingCase) attributes() string {
	return fmt.Sprintf(`"id": %q, %q: %s`, c.id, c.attribute, c.value)
}

// stateV3 writes one resource in the flat form of Terraform 0.11.
func stateV3(t *testing.T, kind, attributes string) string {
	t.Helper()
	var nested any
	if err := json.Unmarshal([]byte(expand("{"+attributes+"}")), &nested); err != nil {
		t.Fatal(err)
	}
	flat := map[string]string{}
	var flatten func(path string, value any)
	flatten = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for name, member := range value {
				flatten(strings.TrimPrefix(path+"."+name, "."), member)
			}
		case []any:
			flat[path+".#"] = fmt.Sprint(len(value))
			for i, member := range value {
				// The members of a set are keyed by their hashes.
				flatten(fmt.Sprintf("%s.%d", path, 2541437006+i), member)
			}
		default:
			flat[path] = fmt.Sprint(value)
		}
	}
	flatten("", nested)
	text, _ := json.Marshal(flat)
	return fmt.Sprintf(`{"version": 3, "modules": [{"path": ["root"], "resources": {"%s.x": {"type": %[1]q, "primary": {"attributes": %s}}}}]}`, kind, text)
}

func stateOf(t *testing.T, text string) *inventory.State {
	t.Helper()
	state, err := Decode(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestEachSettingIsDecodedAsAWSGivesIt(t *testing.T) {
	tried := map[int]bool{}
	for _, c := range settingCases {
		for format, text := range map[int]string{3: stateV3(t, c.kind, c.attributes()), 4: stateV4(resourceV4(c.kind+".x", withAttributes(c.attributes())))} {
			t.Run(fmt.Sprintf("%s.%s/%d", c.kind, c.attribute, format), func(t *testing.T) {
				state := stateOf(t, text)
				lines := strings.Join(stateLines(state), "\n")
				if len(state.Configured) != 1 || len(state.Configured[0].Values) != 1 || state.Configured[0].ID != expand(c.id) || strings.Contains(lines, "hunter2") {
					t.Fatalf("want one setting and no secret, got:\n%s", lines)
				}
				got := state.Configured[0].Values[0]
				setting, blank := inventory.Settings[got.Index], reflect.New(reflect.TypeOf(c.live).Elem()).Interface()
				tried[got.Index] = true
				sameLines(t, setting.Get(c.live), got.Values)
				if undone := setting.With(blank, got.Values); !reflect.DeepEqual(undone, c.live) || slices.Equal(setting.Get(blank), got.Values) {
					t.Errorf("undoing the difference gives %+v, and leaves %+v", undone, blank)
				}
			})
		}
		if lookup := stateOf(t, stateV4(resourceV4("data."+c.kind+".x", withAttributes(c.attributes())))); len(lookup.Configured) > 0 {
			t.Errorf("a lookup of %s is compared", c.kind)
		}
	}
	for i, s := range inventory.Settings {
		if !tried[i] {
			t.Errorf("no case has the %s of a %s", s.Name, s.Subject.Noun)
		}
	}
}

// sensitively is withAttributes for an instance of which one attribute is marked sensitive.
func sensitively(attribute, attributes string) string {
	return fmt.Sprintf(`{"attributes": {%s}, "sensitive_attributes": [[{"type": "get_attr", "value": %q}]]}`, attributes, attribute)
}

func TestSettingsThatAreNotKept(t *testing.T) {
	for _, resource := range []string{
		resourceV4("aws_lb_target_group.sensitive", sensitively("health_check", `"id": "$GROUP", "health_check": [{"path": "/hunter2"}]`)),
		resourceV4("aws_route53_resolver_rule.sensitive", sensitively("target_ip", `"id": "rslvr-rr-1", "target_ip": [{"ip": "10.0.0.53"}]`)),
		resourceV4("aws_vpc.off", withAttributes(`"id": "vpc-1", "enable_dns_support": false`)),
		resourceV4("aws_lb.unset", withAttributes(`"id": "$BALANCER", "subnets": [], "security_groups": null`)),
		resourceV4("aws_vpc_endpoint.no_json", withAttributes(`"id": "vpce-1", "policy": "hunter2"`)),
		resourceV4("aws_vpc.deposed", `{"deposed": "00000001", "attributes": {"id": "vpc-1", "enable_dns_support": true}}`),
	} {
		if state := stateOf(t, stateV4(resource)); len(state.Configured) > 0 {
			t.Errorf("kept: %q", stateLines(state))
		}
	}
}

func TestAForwardToOneGroupKeepsAWeightOfZeroOnlyOnAnALB(t *testing.T) {
	for kind, want := range map[string]int{"/app/": 0, "/net/": 1} {
		for _, also := range []string{"", "$GROUP"} {
			state := stateOf(t, strings.ReplaceAll(stateV4(resourceV4("aws_lb_listener.x", withAttributes(`"arn": "$LISTENER",
				"default_action": [{"type": "forward", "target_group_arn": "`+also+`", "forward": [{"target_group": [{"arn": "$GROUP", "weight": 0}]}]}]`))), "/net/", kind))
			if got := state.Listeners[0].Forwards; len(got) != 1 || got[0].Weight != want {
				t.Errorf("%s: got %+v, want the weight %d", kind, got, want)
			}
		}
	}
}

func TestAGeneratedNameIsRecognisedInAnyLetterCase(t *testing.T) {
	for _, name := range []string{"dualstack.internal-web-123.eu-west-1.elb.amazonaws.com.", "edge-0123456789abcdef.elb.eu-west-1.amazonaws.com",
		"vpce-0123456789abcdef0-abcd1234.sqs.eu-west-1.vpce.amazonaws.com"} {
		holding := func(name string) []string {
			return decodeToLines(t, stateV4(
				resourceV4("aws_route53_record.x", withAttributes(`"zone_id": "Z1", "name": "a.corp", "type": "A", "alias": [{"name": "`+name+`"}]`)),
				resourceV4("aws_ssm_parameter.x", withAttributes(`"insecure_value": "https://`+name+`/up"`))))
		}
		want := holding(name)
		if len(want) != 3 {
			t.Errorf("want a record and two references, got %q", want)
		}
		sameLines(t, want, holding(strings.ToUpper(name)))
		sameLines(t, want, holding(strings.NewReplacer("elb", "eLb", "vpce-", "Vpce-").Replace(name)))
	}
}
