package tfstate

// after is withAttributes for an instance with dependencies.
func after(dependencies, attributes string) string {
	return `{"attributes": {` + attributes + `}, "dependencies": [` + dependencies + `]}`
}

var pathRecordCases = []recordCase{
	{"listeners and weights", stateV4(
		resourceV4("aws_lb.edge", withAttributes(`"arn": "$BALANCER", "dns_name": "Edge-0123456789abcdef.elb.eu-west-1.amazonaws.com", "vpc_id": "vpc-1",
			"subnet_mapping": [{"subnet_id": "subnet-0000000a", "private_ipv4_address": "10.0.0.9"}, {"subnet_id": "subnet-0000000b", "private_ipv4_address": ""}]`)),
		resourceV4("aws_lb_listener.tls", withAttributes(`"arn": "$LISTENER", "port": 443, "protocol": "tls",
			"default_action": [{"type": "forward", "target_group_arn": "", "forward": [{"target_group": [{"arn": "$GROUP", "weight": 0}]}]}]`)),
		resourceV4("aws_lb_listener_rule.canary", withAttributes(`"arn": "$RULE", "listener_arn": "$LISTENER", "priority": 5,
			"condition": [{"host_header": [{"values": ["*.Corp.internal"]}]}], "action": [{"type": "authenticate-oidc"},
			{"type": "forward", "forward": [{"target_group": [{"arn": "$OTHER", "weight": 0}, {"arn": "$GROUP", "weight": 90}]}]}]`)),
		resourceV4("aws_codedeploy_deployment_group.app", withAttributes(`"load_balancer_info": [{"target_group_info": [{"name": "one"}],
			"target_group_pair_info": [{"target_group": [{"name": "blue"}, {"name": "green"}]}]}]`))), `
		Configured aws_lb_listener.tls Provider=AWS Scope=111122223333/eu-west-1 ID=$LISTENER Values=[port=443, protocol=tls, default_action=forward]
		Configured aws_lb_listener_rule.canary Provider=AWS Scope=111122223333/eu-west-1 ID=$RULE Values=[action=authenticate-oidc+forward, condition=25982ed1beee0be5ba841259 0345b4de70afd3beeba053ef+fields d215d2884b259b337bd22896, priority=5]
		ListenerRules aws_lb_listener_rule.canary Provider=AWS Scope=111122223333/eu-west-1 ARN=$RULE Listener=$LISTENER Balancer=$BALANCER Priority=5 Hosts=[*.corp.internal] Forwards=[TargetGroup=$GROUP Weight=90, TargetGroup=$OTHER]
		Listeners aws_lb_listener.tls Provider=AWS Scope=111122223333/eu-west-1 ARN=$LISTENER Balancer=$BALANCER Port=443 Protocol=TLS Forwards=[TargetGroup=$GROUP Weight=1]
		LoadBalancers aws_lb.edge Provider=AWS Scope=111122223333/eu-west-1 ARN=$BALANCER Name=edge VPC=vpc-1 DNSName=edge-0123456789abcdef.elb.eu-west-1.amazonaws.com Type=network
		NamedGroups aws_codedeploy_deployment_group.app Provider=AWS Name=blue Twin=green
		NamedGroups aws_codedeploy_deployment_group.app Provider=AWS Name=green Twin=blue
		NamedGroups aws_codedeploy_deployment_group.app Provider=AWS Name=one
		OwnedAddresses aws_lb.edge Provider=AWS Scope=111122223333/eu-west-1 Addr=10.0.0.9 Owner=load balancer/net/edge/0123456789abcdef Subnets=[subnet-0000000a] VPC=vpc-1
		Provider AWS Acting=[111122223333/eu-west-1]
		Refs aws_lb.edge Provider=AWS Scope=111122223333/eu-west-1 ID=$BALANCER Attribute=id Role=own Kind=owned
		Refs aws_lb.edge Provider=AWS Scope=111122223333/eu-west-1 ID=edge-0123456789abcdef.elb.eu-west-1.amazonaws.com Attribute=dns_name Role=own
		Refs aws_lb.edge Provider=AWS Scope=111122223333/eu-west-1 ID=subnet-0000000a Attribute=subnet_mapping
		Refs aws_lb.edge Provider=AWS Scope=111122223333/eu-west-1 ID=subnet-0000000b Attribute=subnet_mapping
		Refs aws_lb_listener.tls Provider=AWS Scope=111122223333/eu-west-1 ID=$GROUP Attribute=default_action
		Refs aws_lb_listener_rule.canary Provider=AWS Scope=111122223333/eu-west-1 ID=$GROUP Attribute=action
		Refs aws_lb_listener_rule.canary Provider=AWS Scope=111122223333/eu-west-1 ID=$OTHER Attribute=action`},

	{"a target's zone and QUIC server", stateV4(resourceV4("aws_lb_target_group_attachment.a",
		`{"index_key": 0, "attributes": {"target_group_arn": "$GROUP", "target_id": "i-1", "availability_zone": "all"}}`,
		`{"index_key": 1, "attributes": {"target_group_arn": "$GROUP", "target_id": "i-2", "availability_zone": "eu-west-1a", "quic_server_id": "0x0123456789abcdef"}}`)), `
		Refs aws_lb_target_group_attachment.a[0] Provider=AWS ID=$GROUP Attribute=target_group_arn
		Refs aws_lb_target_group_attachment.a[1] Provider=AWS Zone=eu-west-1a ID=$GROUP Attribute=target_group_arn
		Targets aws_lb_target_group_attachment.a[0] Provider=AWS Scope=111122223333/eu-west-1 Group=$GROUP ID=i-1 AvailabilityZone=all
		Targets aws_lb_target_group_attachment.a[1] Provider=AWS Scope=111122223333/eu-west-1 Zone=eu-west-1a Group=$GROUP ID=i-2 AvailabilityZone=eu-west-1a QUICServerID=0x0123456789abcdef`},

	{"routes, inline or not", stateV4(
		resourceV4("aws_nat_gateway.out", withAttributes(`"id": "nat-1", "subnet_id": "subnet-0000000a", "network_interface_id": "eni-0000000c", "private_ip": "10.0.0.8"`)),
		resourceV4("aws_route_table.t", after(`"aws_nat_gateway.out"`, `"id": "rtb-1", "vpc_id": "vpc-1", "route": [
			{"cidr_block": "0.0.0.0/0", "nat_gateway_id": "nat-1"}, {"cidr_block": "10.1.0.0/16", "network_interface_id": "eni-0000000a"},
			{"cidr_block": "", "ipv6_cidr_block": "2001:DB8::/32", "transit_gateway_id": "tgw-1"}, {"cidr_block": "10.3.0.0/16", "gateway_id": "igw-1"}]`)),
		resourceV4("aws_route.r", withAttributes(`"route_table_id": "rtb-1", "destination_cidr_block": "10.1.0.0/16", "network_interface_id": "eni-0000000b"`)),
		resourceV4("aws_route.list", withAttributes(`"route_table_id": "rtb-1", "destination_prefix_list_id": "pl-1", "vpc_peering_connection_id": "pcx-1"`)),
		resourceV4("aws_route_table_association.a", withAttributes(`"route_table_id": "rtb-1", "subnet_id": "subnet-1", "gateway_id": ""`)),
		resourceV4("aws_main_route_table_association.m", withAttributes(`"route_table_id": "rtb-1", "vpc_id": "vpc-1"`))), `
		Gateways aws_nat_gateway.out Provider=AWS ID=nat-1 Subnet=subnet-0000000a ENI=eni-0000000c
		OwnedAddresses aws_nat_gateway.out Provider=AWS Addr=10.0.0.8 Owner=NAT gateway/nat-1 ENI=eni-0000000c Subnets=[subnet-0000000a]
		Refs aws_nat_gateway.out Provider=AWS ID=eni-0000000c Attribute=network_interface_id Role=own
		Refs aws_nat_gateway.out Provider=AWS ID=subnet-0000000a Attribute=subnet_id
		Refs aws_route.r Provider=AWS ID=eni-0000000b Attribute=network_interface_id
		Refs aws_route_table.t Provider=AWS After=[aws_nat_gateway.out] ID=eni-0000000a Attribute=route Role=inline
		RouteTableAssociations aws_main_route_table_association.m Provider=AWS Table=rtb-1 MainOf=vpc-1
		RouteTableAssociations aws_route_table_association.a Provider=AWS Table=rtb-1 Subnet=subnet-1
		RouteTables aws_route_table.t Provider=AWS After=[aws_nat_gateway.out] ID=rtb-1 VPC=vpc-1
		Routes aws_route.list Provider=AWS Table=rtb-1 Destination=pl-1 NextHop=pcx-1
		Routes aws_route.r Provider=AWS Table=rtb-1 Destination=10.1.0.0/16 NextHop=eni-0000000b
		Routes aws_route_table.t Provider=AWS After=[aws_nat_gateway.out] Table=rtb-1 Destination=0.0.0.0/0 NextHop=nat-1
		Routes aws_route_table.t Provider=AWS After=[aws_nat_gateway.out] Table=rtb-1 Destination=10.3.0.0/16 NextHop=igw-1 Role=inline
		Routes aws_route_table.t Provider=AWS After=[aws_nat_gateway.out] Table=rtb-1 Destination=2001:db8::/32 NextHop=tgw-1 Role=inline`},

	{"gateway associations and appliance mode", stateV4(
		resourceV4("aws_ec2_transit_gateway_vpc_attachment.a", withAttributes(`"id": "tgw-attach-1", "transit_gateway_id": "tgw-1", "vpc_id": "vpc-1", "appliance_mode_support": "enable"`)),
		resourceV4("aws_ec2_transit_gateway_route_table_association.a", withAttributes(`"transit_gateway_route_table_id": "tgw-rtb-0000000a", "transit_gateway_attachment_id": "tgw-attach-0000000b"`)),
		resourceV4("aws_ec2_transit_gateway_route_table_propagation.a", withAttributes(`"transit_gateway_route_table_id": "tgw-rtb-1", "transit_gateway_attachment_id": "tgw-attach-1"`))), `
		Refs aws_ec2_transit_gateway_route_table_association.a Provider=AWS ID=tgw-attach-0000000b Attribute=transit_gateway_attachment_id
		Refs aws_ec2_transit_gateway_route_table_association.a Provider=AWS ID=tgw-rtb-0000000a Attribute=transit_gateway_route_table_id
		Refs aws_ec2_transit_gateway_vpc_attachment.a Provider=AWS ID=tgw-attach-1 Attribute=id Role=own Kind=owned
		TGWAttachments aws_ec2_transit_gateway_vpc_attachment.a Provider=AWS ID=tgw-attach-1 Gateway=tgw-1 VPC=vpc-1 ApplianceMode=true
		TransitAssociations aws_ec2_transit_gateway_route_table_association.a Provider=AWS Table=tgw-rtb-0000000a Attachment=tgw-attach-0000000b
		TransitAssociations aws_ec2_transit_gateway_route_table_propagation.a Provider=AWS Table=tgw-rtb-1 Attachment=tgw-attach-1 Propagation`},

	{"endpoint settings and services", stateV4(
		resourceV4("aws_vpc_endpoint_security_group_association.a", withAttributes(`"vpc_endpoint_id": "vpce-1", "security_group_id": "sg-1", "replace_default_association": true`)),
		resourceV4("aws_vpc_endpoint_route_table_association.a", withAttributes(`"vpc_endpoint_id": "vpce-1", "route_table_id": "rtb-1"`)),
		resourceV4("aws_vpc_endpoint_private_dns.a", withAttributes(`"vpc_endpoint_id": "vpce-1", "private_dns_enabled": false`)),
		resourceV4("aws_vpc_endpoint_service.s", withAttributes(`"id": "vpce-svc-0000000a", "service_name": "com.amazonaws.vpce.eu-west-1.vpce-svc-0000000a",
			"network_load_balancer_arns": ["$BALANCER"]`))), `
		EndpointServices aws_vpc_endpoint_service.s Provider=AWS ID=vpce-svc-0000000a Name=com.amazonaws.vpce.eu-west-1.vpce-svc-0000000a Balancers=[$BALANCER]
		EndpointSettings aws_vpc_endpoint_private_dns.a Provider=AWS Endpoint=vpce-1 PrivateDNS=false
		EndpointSettings aws_vpc_endpoint_route_table_association.a Provider=AWS Endpoint=vpce-1 RouteTable=rtb-1
		EndpointSettings aws_vpc_endpoint_security_group_association.a Provider=AWS Endpoint=vpce-1 SecurityGroup=sg-1 ReplacesDefault
		Refs aws_vpc_endpoint_service.s Provider=AWS ID=$BALANCER Attribute=network_load_balancer_arns
		Refs aws_vpc_endpoint_service.s Provider=AWS ID=com.amazonaws.vpce.eu-west-1.vpce-svc-0000000a Attribute=service_name Role=own
		Refs aws_vpc_endpoint_service.s Provider=AWS ID=vpce-svc-0000000a Attribute=id Role=own Kind=owned`},

	{"address ranges of VPCs", stateV4(
		resourceV4("data.aws_vpc.v", withAttributes(`"id": "vpc-1", "cidr_block": "10.0.0.0/16", "ipv6_cidr_block": "", "cidr_block_associations": [
			{"cidr_block": "10.0.0.0/16", "state": "associated"}, {"cidr_block": "100.64.0.0/16", "state": "associated"}, {"cidr_block": "10.9.0.0/16", "state": "disassociated"}]`)),
		resourceV4("aws_vpc_ipv4_cidr_block_association.more", withAttributes(`"id": "vpc-cidr-assoc-1", "vpc_id": "vpc-2", "cidr_block": "10.2.0.0/16"`))), `
		VPCs aws_vpc_ipv4_cidr_block_association.more Provider=AWS ID=vpc-2 CIDRs=[10.2.0.0/16] Secondary
		VPCs data.aws_vpc.v Provider=AWS Data ID=vpc-1 CIDRs=[10.0.0.0/16, 100.64.0.0/16]`},

	{"DNS", stateV4(
		resourceV4("data.aws_route53_zone.z", withAttributes(`"zone_id": "Z1", "name": "Corp.Internal.", "private_zone": true, "vpc_id": "vpc-1"`)),
		resourceV4("aws_route53_zone_association.z", withAttributes(`"zone_id": "Z1", "vpc_id": "vpc-2", "owning_account": "444455556666"`)),
		resourceV4("aws_route53_record.r",
			`{"index_key": 0, "attributes": {"zone_id": "Z1", "name": "api", "fqdn": "\\052.API.corp.internal", "type": "AAAA", "records": ["2001:DB8:0::1"]}}`,
			`{"index_key": 1, "attributes": {"zone_id": "Z1", "fqdn": "b.corp.internal", "type": "A", "set_identifier": "old", "weighted_routing_policy": [{"weight": 0}],
				"alias": [{"name": "dualstack.internal-web-123.eu-west-1.elb.amazonaws.com."}]}}`,
			`{"index_key": 2, "attributes": {"zone_id": "Z1", "fqdn": "c.corp.internal", "type": "CNAME", "records": ["example.com"]}}`,
			`{"index_key": 3, "attributes": {"zone_id": "Z1", "fqdn": "d.corp.internal", "type": "A", "records": ["10.0.0.15"]},
				"sensitive_attributes": [[{"type": "get_attr", "value": "records"}]]}`),
		resourceV4("aws_route53_resolver_rule.onward", withAttributes(`"id": "rslvr-rr-1", "domain_name": "corp.internal.", "resolver_endpoint_id": "rslvr-out-1",
			"target_ip": [{"ip": "10.0.0.53", "port": 53}]`))), `
		Configured aws_route53_resolver_rule.onward Provider=AWS ID=rslvr-rr-1 Values=[target_ip=10.0.0.53]
		DNSRecords aws_route53_record.r[0] Provider=AWS HostedZone=Z1 Name=*.api.corp.internal Type=AAAA Values=[2001:db8::1]
		DNSRecords aws_route53_record.r[1] Provider=AWS HostedZone=Z1 Name=b.corp.internal Type=A SetID=old Alias=internal-web-123.eu-west-1.elb.amazonaws.com Standby
		DNSRecords aws_route53_record.r[2] Provider=AWS HostedZone=Z1 Name=c.corp.internal Type=CNAME Values=[example.com]
		HostedZones data.aws_route53_zone.z Provider=AWS Data ID=Z1 Name=corp.internal Private VPCs=[vpc-1]
		Refs aws_route53_record.r[0] Provider=AWS ID=2001:db8::1 Attribute=records
		Refs aws_route53_record.r[1] Provider=AWS ID=internal-web-123.eu-west-1.elb.amazonaws.com Attribute=alias
		Refs aws_route53_resolver_rule.onward Provider=AWS ID=10.0.0.53 Attribute=target_ip
		ResolverParts aws_route53_resolver_rule.onward Provider=AWS ID=rslvr-rr-1 Domain=corp.internal
		ResolverRules aws_route53_resolver_rule.onward Provider=AWS ID=rslvr-rr-1 Domain=corp.internal Endpoint=rslvr-out-1 Targets=[10.0.0.53]
		ZoneAssociations aws_route53_zone_association.z Provider=AWS HostedZone=Z1 VPC=vpc-2 ZoneOwner=444455556666`},

	{"single addresses in firewall rules", stateV4(
		resourceV4("aws_security_group.g", withAttributes(`"id": "sg-1", "vpc_id": "vpc-1", "egress": [
			{"protocol": "6", "from_port": 25, "to_port": 25, "cidr_blocks": ["10.0.0.5/32", "10.0.0.0/24"], "description": "10.0.0.15"},
			{"protocol": "-1", "from_port": 0, "to_port": 0, "cidr_blocks": ["10.0.0.6/32"]}]`)),
		resourceV4("aws_vpc_security_group_egress_rule.r", withAttributes(`"security_group_id": "sg-1", "ip_protocol": "tcp", "from_port": 25, "to_port": 25, "cidr_ipv4": "10.0.0.5/32"`)),
		resourceV4("aws_security_group_rule.r", withAttributes(`"security_group_id": "sg-1", "type": "ingress", "protocol": "icmp", "from_port": -1, "to_port": -1,
			"ipv6_cidr_blocks": ["2001:db8::1/128", "2001:db8::/32"]`)),
		resourceV4("aws_ec2_managed_prefix_list_entry.e", withAttributes(`"id": "pl-1,10.0.0.7/32", "prefix_list_id": "pl-1", "cidr": "10.0.0.7/32"`))), `
		FirewallRules aws_security_group.g Provider=AWS SecurityGroup=sg-1 Egress Protocol=-1 ToPort=65535 Addr=10.0.0.6
		FirewallRules aws_security_group.g Provider=AWS SecurityGroup=sg-1 Egress Protocol=tcp FromPort=25 ToPort=25 Addr=10.0.0.5
		FirewallRules aws_security_group_rule.r Provider=AWS SecurityGroup=sg-1 Protocol=icmp ToPort=65535 Addr=2001:db8::1
		FirewallRules aws_vpc_security_group_egress_rule.r Provider=AWS SecurityGroup=sg-1 Egress Protocol=tcp FromPort=25 ToPort=25 Addr=10.0.0.5
		GroupRules aws_security_group.g Provider=AWS Parent=sg-1 Near=vpc-1 Values=[Egress Protocol=tcp FromPort=25 ToPort=25 CIDR=10.0.0.0/24, Egress Protocol=tcp FromPort=25 ToPort=25 CIDR=10.0.0.5/32, Egress Protocol=-1 ToPort=65535 CIDR=10.0.0.6/32] Inline
		GroupRules aws_security_group_rule.r Provider=AWS Parent=sg-1 Values=[Protocol=icmp ToPort=65535 CIDR=2001:db8::/32, Protocol=icmp ToPort=65535 CIDR=2001:db8::1/128]
		GroupRules aws_vpc_security_group_egress_rule.r Provider=AWS Parent=sg-1 Values=[Egress Protocol=tcp FromPort=25 ToPort=25 CIDR=10.0.0.5/32]
		ListCIDRs aws_ec2_managed_prefix_list_entry.e Provider=AWS Parent=pl-1 Values=[10.0.0.7/32]
		PrefixListEntries aws_ec2_managed_prefix_list_entry.e Provider=AWS List=pl-1 Addr=10.0.0.7
		Refs aws_ec2_managed_prefix_list_entry.e Provider=AWS ID=10.0.0.7 Attribute=cidr
		Refs aws_security_group.g Provider=AWS ID=10.0.0.5 Attribute=egress Role=mirror
		Refs aws_security_group.g Provider=AWS ID=10.0.0.6 Attribute=egress Role=inline
		Refs aws_security_group_rule.r Provider=AWS ID=2001:db8::1 Attribute=ipv6_cidr_blocks
		Refs aws_vpc_security_group_egress_rule.r Provider=AWS ID=10.0.0.5 Attribute=cidr_ipv4`},

	{"an owner's addresses are not copies", stateV4(
		resourceV4("data.aws_msk_broker_nodes.all", withAttributes(`"cluster_arn": "arn:aws:kafka:eu-west-1:111122223333:cluster/events/1-2", "node_info_list": [
			{"attached_eni_id": "eni-0000000a", "client_subnet": "subnet-0000000a", "client_vpc_ip_address": "10.0.0.4"},
			{"attached_eni_id": "eni-0000000b", "client_subnet": "subnet-0000000b", "client_vpc_ip_address": "10.0.1.4"}]`)),
		resourceV4("aws_mq_broker.b", withAttributes(`"id": "b-12-ab", "subnet_ids": ["subnet-0000000a"], "instances": [{"ip_address": "10.0.0.5"}]`)),
		resourceV4("aws_efs_mount_target.m", withAttributes(`"id": "fsmt-1", "file_system_id": "fs-1", "ip_address": "10.0.0.6", "network_interface_id": "eni-0000000c"`)),
		resourceV4("aws_route53_resolver_endpoint.in", withAttributes(`"id": "rslvr-in-1", "host_vpc_id": "vpc-1", "ip_address": [{"ip": "10.0.0.7"}]`)),
		resourceV4("aws_instance.i", withAttributes(`"id": "i-1", "private_ip": "10.0.0.8", "secondary_private_ips": ["10.0.0.9"], "public_ip": "198.51.100.1"`))), `
		Instances aws_instance.i Provider=AWS ID=i-1 Address=10.0.0.8
		OwnedAddresses aws_efs_mount_target.m Provider=AWS Addr=10.0.0.6 Owner=file system/fs-1 ENI=eni-0000000c
		OwnedAddresses aws_instance.i Provider=AWS Addr=10.0.0.9 Owner=instance/i-1
		OwnedAddresses aws_mq_broker.b Provider=AWS Addr=10.0.0.5 Owner=broker/b-12-ab Subnets=[subnet-0000000a]
		OwnedAddresses aws_route53_resolver_endpoint.in Provider=AWS Addr=10.0.0.7 Owner=Resolver endpoint/rslvr-in-1 VPC=vpc-1
		OwnedAddresses data.aws_msk_broker_nodes.all Provider=AWS Data Addr=10.0.0.4 Owner=broker/arn:aws:kafka:eu-west-1:111122223333:cluster/events/1-2 ENI=eni-0000000a Subnets=[subnet-0000000a]
		OwnedAddresses data.aws_msk_broker_nodes.all Provider=AWS Data Addr=10.0.1.4 Owner=broker/arn:aws:kafka:eu-west-1:111122223333:cluster/events/1-2 ENI=eni-0000000b Subnets=[subnet-0000000b]
		Refs aws_efs_mount_target.m Provider=AWS ID=eni-0000000c Attribute=network_interface_id Role=own
		Refs aws_mq_broker.b Provider=AWS ID=subnet-0000000a Attribute=subnet_ids
		Refs data.aws_msk_broker_nodes.all Provider=AWS Data ID=eni-0000000a Attribute=node_info_list Role=lookup
		Refs data.aws_msk_broker_nodes.all Provider=AWS Data ID=eni-0000000b Attribute=node_info_list Role=lookup
		ResolverParts aws_route53_resolver_endpoint.in Provider=AWS ID=rslvr-in-1
		Refs data.aws_msk_broker_nodes.all Provider=AWS Data ID=subnet-0000000a Attribute=node_info_list Role=lookup Copied
		Refs data.aws_msk_broker_nodes.all Provider=AWS Data ID=subnet-0000000b Attribute=node_info_list Role=lookup`},

	{"names and IDs within text", stateV4(
		resourceV4("aws_s3_bucket_policy.p", withAttributes(`"policy": "{\"Condition\": {\"StringEquals\": {\"aws:SourceVpce\": [\"vpce-0000000a\"]}}}"`)),
		resourceV4("aws_lambda_function.f", withAttributes(`"environment": [{"variables": {"NOTE": "not vpce-0000000f", "PEER": "10.0.0.4",
			"S3": "https://user:hunter2@bucket.vpce-0000000b-abcd.s3.eu-west-1.vpce.amazonaws.com/key",
			"API": "http://edge-0123456789abcdef.elb.eu-west-1.amazonaws.com:8080/"}}]`))), `
		Refs aws_lambda_function.f Provider=AWS ID=10.0.0.4 Attribute=environment
		Refs aws_lambda_function.f Provider=AWS ID=edge-0123456789abcdef.elb.eu-west-1.amazonaws.com Attribute=environment
		Refs aws_lambda_function.f Provider=AWS ID=vpce-0000000b-abcd.s3.eu-west-1.vpce.amazonaws.com Attribute=environment
		Refs aws_s3_bucket_policy.p Provider=AWS ID=vpce-0000000a Attribute=policy`},
}
