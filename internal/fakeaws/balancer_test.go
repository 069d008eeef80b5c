package fakeaws_test

import (
	"testing"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestBalancerNodes(t *testing.T) {
	e, ctx := start(t), t.Context()
	client := elb.NewFromConfig(e.config(owner, region))
	sg := e.vpc.SecurityGroup("front")
	lb := e.vpc.LoadBalancer("front", e.a, e.b).SetSecurityGroups(sg).SetInternetFacing().SetCrossZone(true).SetPrivateLinkEnforcement(false)
	kept := lb.ENIs()[0]
	lb.Move(e.a, e.c)
	nodes := &eniQuery{Filters: filter("description", "ELB net/front/*")}
	got := must(e.ec2.DescribeNetworkInterfaces(ctx, nodes)).NetworkInterfaces
	equal(t, "nodes", row(len(got), *got[0].NetworkInterfaceId, *got[1].PrivateIpAddress, *got[1].Groups[0].GroupId, *got[1].RequesterManaged), row(2, kept.ID, "10.0.2.254", sg.ID, true))

	listed := must(client.DescribeLoadBalancers(ctx, nil)).LoadBalancers[0]
	crossZone := must(client.DescribeLoadBalancerAttributes(ctx, &elb.DescribeLoadBalancerAttributesInput{LoadBalancerArn: &lb.ARN})).Attributes[1]
	equal(t, "reply", row(listed.Scheme, *crossZone.Value, *listed.EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic), "internet-facing true off")
	equal(t, "record", recorded(lb.Record("aws_lb.x"), "internal", "enable_cross_zone_load_balancing", "enforce_security_group_inbound_rules_on_private_link_traffic"), "false true off")

	target := e.a.ENI().SetSecurityGroups(e.vpc.SecurityGroup("back").SetIngress(fakeaws.TCP(80, kept.IP+"/32")))
	group := e.vpc.TargetGroup("web", 80).Register(target.IP)
	lb.Forward(group)
	health := func() types.TargetHealthStateEnum {
		return must(client.DescribeTargetHealth(ctx, &elb.DescribeTargetHealthInput{TargetGroupArn: &group.ARN})).TargetHealthDescriptions[0].TargetHealth.State
	}
	equal(t, "admitted by address", health(), "healthy")
	lb.Move(e.c)
	e.a.ENI(kept.IP)
	lb.Move(e.a)
	equal(t, "after the node moved", health(), "unhealthy")
	action := must(client.DescribeListeners(ctx, &elb.DescribeListenersInput{LoadBalancerArn: &lb.ARN})).Listeners[0].DefaultActions[0]
	equal(t, "weight", action.ForwardConfig.TargetGroups[0].Weight, nil)
	lb.Delete()
	sameSet(t, "nodes left", eniIDs(t, e.ec2, nodes))
}

func TestActionsAndConditions(t *testing.T) {
	e := start(t)
	client := elb.NewFromConfig(e.config(owner, region))
	group := e.vpc.TargetGroup("web", 80)
	listener := e.vpc.ApplicationLoadBalancer("site", e.a).Listen(80, group).SetPort(81).Redirect()
	rule := listener.Rule(5, group).SetPriority(6).Respond(503)
	rules := func() []types.Rule {
		return must(client.DescribeRules(t.Context(), &elb.DescribeRulesInput{ListenerArn: &listener.ARN})).Rules
	}
	got := rules()
	equal(t, "reply", row(*got[0].Priority, *got[0].Actions[0].FixedResponseConfig.StatusCode, got[0].Conditions[0].Values, got[1].Actions[0].Type, len(got[1].Conditions)), "6 503 [/rule-5] redirect 0")
	equal(t, "rule", recorded(rule.Record("aws_lb_listener_rule.x"), "priority", "action.0.fixed_response.0.status_code", "condition.0.path_pattern.0.values"), "6 503 [/rule-5]")
	equal(t, "listener", recorded(listener.Record("aws_lb_listener.x"), "port", "default_action.0.type"), "81 redirect")

	rule.Forward(group).SetHosts("a.test").SetHeader("X-Env", "blue")
	got = rules()
	equal(t, "conditions", row(got[0].Actions[0].Type, got[0].Conditions[0].HostHeaderConfig.Values, *got[0].Conditions[1].HttpHeaderConfig.HttpHeaderName),
		recorded(rule.Record("aws_lb_listener_rule.x"), "action.0.type", "condition.0.host_header.0.values", "condition.1.http_header.0.http_header_name"))
}

func TestHealthCheckSettings(t *testing.T) {
	e := start(t)
	group := e.vpc.TargetGroup("web", 80).SetHealthCheck("HTTP", "/ready", "204").SetHealthCheckPort(81)
	got := must(elb.NewFromConfig(e.config(owner, region)).DescribeTargetGroups(t.Context(), nil)).TargetGroups[0]
	const want = "HTTP /ready 204 81"
	equal(t, "reply", row(got.HealthCheckProtocol, *got.HealthCheckPath, *got.Matcher.HttpCode, *got.HealthCheckPort), want)
	equal(t, "record", recorded(group.Record("aws_lb_target_group.x"), "health_check.0.protocol", "health_check.0.path", "health_check.0.matcher", "health_check.0.port"), want)
}
