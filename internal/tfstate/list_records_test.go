package tfstate

import (
	"strings"
	"testing"
)

const (
	inlineRules = `"id": "sg-1", "vpc_id": "vpc-1", "egress": [{"protocol": "-1", "from_port": 0, "to_port": 0, "ipv6_cidr_blocks": ["::/0"]}],
		"ingress": [{"protocol": "6", "from_port": 80, "to_port": 81, "cidr_blocks": ["10.0.0.9/8"], "security_groups": ["111122223333/sg-2"], "self": true}]`
	inlineEntries = `"id": "acl-1", "subnet_ids": ["subnet-1"], "egress": [{"rule_no": 32767, "action": "deny", "protocol": "-1", "cidr_block": "0.0.0.0/0"}],
		"ingress": [{"rule_no": 10, "action": "DENY", "protocol": "1", "icmp_type": 8, "from_port": 0, "to_port": 0, "cidr_block": "10.0.0.0/8"}]`
	inlineCIDRs = `"id": "pl-1", "entry": [{"cidr": "10.0.0.0/8", "description": "offices"}]`
)

var listRecordCases = []recordCase{
	{"security group rules", stateV4(
		resourceV4("data.aws_security_group.peer", withAttributes(`"id": "sg-2", "ingress": [{"protocol": "-1", "cidr_blocks": ["0.0.0.0/0"]}]`)),
		resourceV4("aws_security_group.g", after(`"data.aws_security_group.peer"`, inlineRules)),
		resourceV4("aws_security_group_rule.r", withAttributes(`"security_group_id": "sg-1", "type": "egress", "protocol": "udp", "from_port": 53, "to_port": 53, "prefix_list_ids": ["pl-1"]`)),
		resourceV4("aws_vpc_security_group_ingress_rule.r", sensitively("cidr_ipv4", `"security_group_id": "sg-1", "ip_protocol": "-1", "cidr_ipv4": "192.0.2.0/24"`))), `
		GroupRules aws_security_group.g Provider=AWS After=[data.aws_security_group.peer] Parent=sg-1 Near=vpc-1 Values=[Protocol=tcp FromPort=80 ToPort=81 CIDR=10.0.0.0/8, Protocol=tcp FromPort=80 ToPort=81 SecurityGroup=sg-2, Protocol=tcp FromPort=80 ToPort=81 SecurityGroup=sg-1, Egress Protocol=-1 ToPort=65535 CIDR=::/0] Inline Declared=[Protocol=tcp FromPort=80 ToPort=81 SecurityGroup=sg-2]
		GroupRules aws_security_group_rule.r Provider=AWS Parent=sg-1 Values=[Egress Protocol=udp FromPort=53 ToPort=53 PrefixList=pl-1]
		GroupRules aws_vpc_security_group_ingress_rule.r Provider=AWS Parent=sg-1 Values=[Protocol=-1 ToPort=65535 CIDR=192.0.2.0/24] Sensitive
		GroupRules data.aws_security_group.peer Provider=AWS Data Parent=sg-2 Inline`},

	{"network ACLs and prefix lists", stateV4(
		resourceV4("aws_network_acl.a", withAttributes(inlineEntries)),
		resourceV4("aws_default_network_acl.d", withAttributes(`"id": "acl-2", "vpc_id": "vpc-1", "subnet_ids": ["subnet-2"]`)),
		resourceV4("aws_network_acl_rule.r", sensitively("ipv6_cidr_block", `"network_acl_id": "acl-1", "rule_number": 20, "egress": true, "rule_action": "allow",
			"protocol": "tcp", "from_port": 1024, "to_port": 65535, "cidr_block": "", "ipv6_cidr_block": "::/0"`)),
		resourceV4("aws_network_acl_association.a", withAttributes(`"network_acl_id": "acl-1", "subnet_id": "subnet-3"`)),
		resourceV4("aws_ec2_managed_prefix_list.p", withAttributes(inlineCIDRs))), `
		ACLEntries aws_default_network_acl.d Provider=AWS Parent=acl-2 Near=vpc-1 Inline
		ACLEntries aws_network_acl.a Provider=AWS Parent=acl-1 Values=[Number=10 Deny Protocol=icmp FromPort=8 ToPort=8 CIDR=10.0.0.0/8] Inline
		ACLEntries aws_network_acl_rule.r Provider=AWS Parent=acl-1 Values=[Number=20 Egress Protocol=tcp FromPort=1024 ToPort=65535 CIDR=::/0] Sensitive
		ACLSubnets aws_network_acl.a Provider=AWS Parent=acl-1 Values=[subnet-1] Inline
		ACLSubnets aws_network_acl_association.a Provider=AWS Parent=acl-1 Near=subnet-3 Values=[subnet-3]
		ListCIDRs aws_ec2_managed_prefix_list.p Provider=AWS Parent=pl-1 Values=[10.0.0.0/8] Inline`},

	{"Resolver associations, policies and another provider", stateV4(
		resourceV4("aws_route53_resolver_rule_association.a", withAttributes(`"resolver_rule_id": "rslvr-rr-1", "vpc_id": "vpc-1"`)),
		resourceV4("aws_vpc_endpoint_policy.p", withAttributes(`"id": "other", "vpc_endpoint_id": "vpce-1", "policy": "{}"`)),
		resourceV4("awscc_ec2_route.r", withAttributes(`"id": "rtb-1|0.0.0.0/0"`)),
		resourceV4("awscc_s3_bucket.b", withAttributes(`"id": "b"`))), `
		Configured aws_vpc_endpoint_policy.p Provider=AWS ID=vpce-1 Values=[policy=44136fa355b3678a1146ad16]
		Foreign awscc_ec2_route.r
		ResolverVPCs aws_route53_resolver_rule_association.a Provider=AWS Parent=rslvr-rr-1 Near=vpc-1 Values=[vpc-1]`},

	{"ECS services", stateV4(resourceV4("aws_ecs_service.s",
		`{"index_key": 0, "attributes": {"desired_count": 0, "load_balancer": [{"target_group_arn": "$GROUP",
			"advanced_configuration": [{"alternate_target_group_arn": "$OTHER", "test_listener_rule": "$RULE"}]}]}}`,
		`{"index_key": 1, "attributes": {"desired_count": 0, "scheduling_strategy": "DAEMON", "load_balancer": [{"target_group_arn": "$GROUP"}]}}`),
		resourceV4("aws_codedeploy_deployment_group.d", withAttributes(`"load_balancer_info": [{"target_group_pair_info": [{"test_traffic_route": [{"listener_arns": ["$LISTENER"]}]}]}]`))), `
		Filled $GROUP
		Filled $OTHER
		Fillers aws_codedeploy_deployment_group.d Provider=AWS Tests=[$LISTENER]
		Fillers aws_ecs_service.s[0] Provider=AWS Groups=[$GROUP, $OTHER] Twins Idle Tests=[$RULE]
		Fillers aws_ecs_service.s[1] Provider=AWS Groups=[$GROUP]
		Refs aws_ecs_service.s[0] Provider=AWS ID=$GROUP Attribute=load_balancer
		Refs aws_ecs_service.s[0] Provider=AWS ID=$OTHER Attribute=load_balancer
		Refs aws_ecs_service.s[1] Provider=AWS ID=$GROUP Attribute=load_balancer`},

	{"Auto Scaling", stateV4(
		resourceV4("aws_autoscaling_group.idle", withAttributes(`"name": "web servers", "desired_capacity": 0`)),
		resourceV4("aws_autoscaling_group.secret", sensitively("name", `"name": "hunter2", "desired_capacity": 2`)),
		resourceV4("aws_autoscaling_attachment.a", withAttributes(`"autoscaling_group_name": "web servers", "lb_target_group_arn": "$GROUP"`)),
		resourceV4("aws_autoscaling_attachment.classic", withAttributes(`"autoscaling_group_name": "web servers", "elb": "old"`)),
		resourceV4("aws_autoscaling_traffic_source_attachment.a", withAttributes(`"autoscaling_group_name": "api", "traffic_source": [{"identifier": "$OTHER"}]`))), `
		Filled $GROUP
		Filled $OTHER
		Fillers aws_autoscaling_group.idle Provider=AWS Name=web servers Idle
		Refs aws_autoscaling_attachment.a Provider=AWS ID=$GROUP Attribute=lb_target_group_arn
		Refs aws_autoscaling_traffic_source_attachment.a Provider=AWS ID=$OTHER Attribute=traffic_source
		ScalingAttachments aws_autoscaling_attachment.a Provider=AWS Scope=111122223333/eu-west-1 Parent=$GROUP Values=[web servers]
		ScalingAttachments aws_autoscaling_traffic_source_attachment.a Provider=AWS Scope=111122223333/eu-west-1 Parent=$OTHER Values=[api]`},
}

func TestListsInTheFlatFormat(t *testing.T) {
	for kind, attributes := range map[string]string{"aws_security_group": inlineRules, "aws_network_acl": inlineEntries, "aws_ec2_managed_prefix_list": inlineCIDRs} {
		want := decodeToLines(t, stateV4(resourceV4(kind+".x", withAttributes(attributes))))
		for i := range want {
			want[i] = strings.Replace(want[i], "Provider=AWS", "Provider=aws", 1)
		}
		sameLines(t, want, decodeToLines(t, stateV3(t, kind, attributes)))
	}
}
