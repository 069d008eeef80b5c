package preflight

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

const (
	elb         = "arn:aws:elasticloadbalancing:us-east-1:123456789012:"
	webBalancer = `"id": "` + elb + `loadbalancer/app/web/1", "arn": "` + elb + `loadbalancer/app/web/1", "vpc_id": "vpc-1", "internal": true,
		"subnets": ["subnet-1"], "security_groups": ["sg-1"]`
	webGroup    = `"id": "` + elb + `targetgroup/web/1", "arn": "` + elb + `targetgroup/web/1", "vpc_id": "vpc-1", "target_type": "ip", "protocol": "HTTP", "port": 80`
	webListener = `"id": "` + elb + `listener/app/web/1/2", "arn": "` + elb + `listener/app/web/1/2", "port": 80, "protocol": "HTTP",
		"default_action": [{"type": "forward", "target_group_arn": "` + elb + `targetgroup/web/1"}]`
	port80   = `"ip_protocol": "tcp", "from_port": 80, "to_port": 80`
	webRule  = `"security_group_id": "sg-1", "cidr_ipv4": "10.0.0.0/8", ` + port80
	inline80 = `{"protocol": "tcp", "from_port": 80, "to_port": 80, "cidr_blocks": ["10.0.0.0/8"]}`
	webSG    = `"id": "sg-1", "vpc_id": "vpc-1", "ingress": [` + inline80 + `]`
	ingress  = "aws_vpc_security_group_ingress_rule."
	egress   = "aws_vpc_security_group_egress_rule."
)

type references = map[string][]tfstate.Reference

// web writes a load balancer whose subnets no record shows, and some more changes.
func web(more ...written) func(*sample) {
	return writing(append(more, stays("aws_lb.web", webBalancer), stays("aws_lb_target_group.web", webGroup), stays("aws_lb_listener.web", webListener))...)
}

func TestBreaksPathOnTheWayIn(t *testing.T) {
	group, lastRule := stays("aws_security_group.web", webSG), goes(ingress+"web", webRule)
	closed := []string{"breaks-path " + ingress + "web"}
	runWritten(t, []testCase{
		{name: "the last rule goes", edit: web(group, lastRule), want: closed,
			says: []string{ingress + "web is destroyed", "Before the apply, nothing recorded closes web:80 > web", "no inbound rule for TCP port 80", "apply of its own"}},
		{name: "the path is in another state", want: closed, says: []string{"aws_lb_listener.x in edge"}, edit: func(s *sample) {
			writing(group, lastRule, stays("aws_lb.web", webBalancer))(s)
			s.states = decodeState(s.t, "edge", stateOf("aws_lb_listener", webListener))
		}},
		{name: "the load balancer gets a new group with no rules", want: []string{"breaks-path aws_security_group.new"}, never: []string{"sg-"},
			edit: writing(group, comes("aws_security_group.new", `"vpc_id": "vpc-1"`, nil), stays("aws_lb_target_group.web", webGroup), stays("aws_lb_listener.web", webListener),
				written{address: "aws_lb.web", actions: `"update"`, before: webBalancer, after: webBalancer, unknown: `"security_groups": true`,
					refers: references{"security_groups": {ref("aws_security_group.new", "id")}}})},

		{name: "a state that was not given has a rule too",
			edit: web(stays("aws_security_group.web", strings.Replace(webSG, `"10.0.0.0/8"`, `"10.0.0.0/8", "172.16.0.0/12"`, 1)), lastRule)},
		{name: "no record shows the group's other rules", edit: web(lastRule)},
		{name: "it was closed already", edit: web(stays("aws_security_group.web", `"id": "sg-1", "vpc_id": "vpc-1"`), goes(ingress+"ssh", strings.ReplaceAll(webRule, "80", "22")))},
		{name: "the new rule's range is unknown", edit: web(group, lastRule,
			comes(ingress+"new", `"security_group_id": "sg-1", `+port80, references{"cidr_ipv4": {ref("local.range")}}))},
		{name: "the new rule's group is unknown", edit: web(group, lastRule,
			comes(ingress+"new", `"cidr_ipv4": "10.0.0.0/9", `+port80, references{"security_group_id": {ref("local.group")}}))},
		{name: "the new rule names a new group", edit: web(group, lastRule, comes("aws_security_group.clients", `"vpc_id": "vpc-1"`, nil),
			comes(ingress+"new", `"security_group_id": "sg-1", `+port80, references{"referenced_security_group_id": {ref("aws_security_group.clients", "id")}}))},
		{name: "the listener goes too", edit: writing(group, lastRule, stays("aws_lb.web", webBalancer), goes("aws_lb_listener.web", webListener))},
		{name: "the rule is only forgotten", edit: web(group, written{address: ingress + "web", actions: `"forget"`, before: webRule})},
	})
}

func TestBreaksPathOnTheWayToTargets(t *testing.T) {
	const anywhere = `"security_group_id": "sg-1", "ip_protocol": "-1", "cidr_ipv4": "0.0.0.0/0"`
	base := []written{stays("aws_security_group.web", webSG), goes(egress+"all", anywhere),
		stays("aws_subnet.a", `"id": "subnet-1", "vpc_id": "vpc-1", "cidr_block": "10.0.1.0/24", "availability_zone": "us-east-1a"`),
		stays("aws_lb_target_group_attachment.web", `"target_group_arn": "`+elb+`targetgroup/web/1", "target_id": "10.0.1.9"`)}
	runWritten(t, []testCase{
		{name: "the load balancer may send nothing", edit: web(base...), want: []string{"breaks-path " + egress + "all"}},
		{name: "it may send to a group that the target may be in", edit: web(append(slices.Clone(base),
			comes(egress+"targets", `"security_group_id": "sg-1", "referenced_security_group_id": "sg-2", `+port80, nil))...)},
	})
}

func TestBreaksPathAlongARoute(t *testing.T) {
	const (
		nat        = `"id": "nat-1", "subnet_id": "subnet-2"`
		attachment = `"id": "tgw-attach-1", "transit_gateway_id": "tgw-1", "vpc_id": "vpc-1", "subnet_ids": ["subnet-1"]`
		link       = `"transit_gateway_attachment_id": "tgw-attach-1", "transit_gateway_route_table_id": "tgw-rtb-1"`
		attached   = "aws_ec2_transit_gateway_vpc_attachment.this"
		associated = "aws_ec2_transit_gateway_route_table_association."
	)
	route := func(hop string) string {
		return `"route_table_id": "rtb-1", "destination_cidr_block": "0.0.0.0/0", ` + hop
	}
	toNAT, toGateway := route(`"nat_gateway_id": "nat-1"`), stays("aws_route.out", route(`"transit_gateway_id": "tgw-1"`))
	network := func(more ...written) func(*sample) {
		return writing(append(more, stays("aws_route_table.app", `"id": "rtb-1", "vpc_id": "vpc-1"`),
			stays("aws_subnet.a", `"id": "subnet-1", "vpc_id": "vpc-1", "cidr_block": "10.0.1.0/24", "availability_zone": "us-east-1a"`),
			stays("aws_route_table_association.a", `"route_table_id": "rtb-1", "subnet_id": "subnet-1"`))...)
	}
	runWritten(t, []testCase{
		{name: "its NAT gateway goes", edit: network(stays("aws_route.out", toNAT), goes("aws_nat_gateway.this", nat)), want: []string{"breaks-path aws_nat_gateway.this"}},
		{name: "its attachment goes", edit: network(toGateway, goes(attached, attachment)), want: []string{"breaks-path " + attached}},
		{name: "its attachment loses its table", edit: network(toGateway, stays(attached, attachment), goes(associated+"old", link)), want: []string{"breaks-path " + associated + "old"}},

		{name: "the route goes too", edit: network(goes("aws_route.out", toNAT), goes("aws_nat_gateway.this", nat))},
		{name: "the attachment's table is in no given state", edit: network(toGateway, becomes(attached, attachment, attachment+`, "dns_support": "disable"`))},
	})
}

func TestAClosedPathIsReportedWithoutSecrets(t *testing.T) {
	// The plan's variables, and their declarations, each gain one.
	s := load(t, "variations/paths-closed", `"variables":{`, `"variables":{"secret":{"sensitive":true,"value":["10.60.0.0/24","secretsmanager"]},`)
	report := s.check()
	if len(report.Incidents) == 0 {
		t.Fatal("no path closes")
	}
	printed, _ := json.Marshal(report)
	if strings.Contains(string(printed), "10.60.0.0") || strings.Contains(string(printed), "secretsmanager") || strings.Contains(string(printed), "unrecorded") {
		t.Errorf("the report holds a secret or a stand-in:\n%s", printed)
	}
	for _, in := range report.Incidents {
		if len(in.Paths) == 0 || in.Paths[0].Status != results.StatusBroken || len(in.Paths[0].Stages) == 0 || in.Stage == "" {
			t.Errorf("%s shows no closed path: %+v", in.Title, in.Paths)
		}
	}
}
