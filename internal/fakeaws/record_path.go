package fakeaws

import (
	"slices"
	"strings"
)

// Record snapshots an aws_lb or aws_alb.
func (lb *LoadBalancer) Record(address string) Resource {
	defer lb.rlock()()
	r, _ := lb.record(lb.Owner, address, "aws_lb", "aws_alb")
	r.set(fields{
		"name": lb.Name, "load_balancer_type": lb.Type, "internal": !lb.internetFacing, "vpc_id": lb.VPC.ID, "dns_name": lb.DNSName,
		"subnets": idsOf(lb.subnets), "security_groups": idsOf(lb.securityGroups),
		"enable_cross_zone_load_balancing": lb.crossZone, "enforce_security_group_inbound_rules_on_private_link_traffic": lb.enforcement,
	})
	return r.Without("filter")
}

// Record snapshots an aws_lb_listener or aws_alb_listener.
func (l *Listener) Record(address string) Resource {
	defer l.rlock()()
	r, _ := l.record(l.Owner, address, "aws_lb_listener", "aws_alb_listener")
	r.set(fields{"load_balancer_arn": l.Balancer.ARN, "port": l.Port, "protocol": l.protocol(), "default_action": l.recorded()})
	return r.Without("filter")
}

// Record snapshots an aws_lb_listener_rule or aws_alb_listener_rule.
func (rule *ListenerRule) Record(address string) Resource {
	defer rule.rlock()()
	r, _ := rule.record(rule.Owner, address, "aws_lb_listener_rule", "aws_alb_listener_rule")
	r.set(fields{"listener_arn": rule.Listener.ARN, "priority": rule.Priority, "action": rule.recorded(), "condition": recordedConditions(rule.conditions())})
	return r.Without("filter")
}

func (a action) recorded() []fields {
	block := fields{"type": a.actionType(), "order": 1, "target_group_arn": "", "forward": []fields{}, "fixed_response": []fields{}, "redirect": []fields{}}
	switch {
	case a.actionType() == actionRespond:
		block["fixed_response"] = []fields{{"status_code": a.statusCode(), "content_type": "text/plain", "message_body": ""}}
	case a.actionType() == actionRedirect:
		block["redirect"] = []fields{{"protocol": "HTTPS", "port": "443", "host": "#{host}", "path": "/#{path}", "query": "#{query}", "status_code": "HTTP_301"}}
	case len(a.forwards) == 1:
		block["target_group_arn"] = a.forwards[0].Group.ARN
	default:
		var groups []fields
		for _, f := range a.forwards {
			groups = append(groups, fields{"arn": f.Group.ARN, "weight": f.Weight})
		}
		block["forward"] = []fields{{"target_group": groups}}
	}
	return []fields{block}
}

// recordedConditions gives each condition a block, in which the other kinds are empty lists.
func recordedConditions(conditions []condition) []fields {
	var blocks []fields
	for _, c := range conditions {
		block, match := fields{}, fields{"values": sorted(c.values)}
		for _, name := range []string{"host_header", "http_header", "http_request_method", "path_pattern", "query_string", "source_ip"} {
			block[name] = []fields{}
		}
		if c.field == fieldHeader {
			match["http_header_name"] = c.header
		}
		block[strings.ReplaceAll(c.field, "-", "_")] = []fields{match}
		blocks = append(blocks, block)
	}
	return blocks
}

// Record snapshots an aws_vpc_endpoint_service.
func (s *EndpointService) Record(address string) Resource {
	defer s.rlock()()
	r, _ := s.record(s.Owner, address, "aws_vpc_endpoint_service")
	r.set(fields{"service_name": s.Name, "state": s.state, "network_load_balancer_arns": idsOf(s.balancers), "gateway_load_balancer_arns": []string{}})
	return r
}

// RecordSecurityGroup records an aws_vpc_endpoint_security_group_association, whether or not the endpoint has the group.
func (e *Endpoint) RecordSecurityGroup(address string, sg *SecurityGroup) Resource {
	r, _ := e.Owner.newRecord(address, "a-"+e.ID+sg.ID, "aws_vpc_endpoint_security_group_association")
	r.set(fields{"vpc_endpoint_id": e.ID, "security_group_id": sg.ID, "replace_default_association": false})
	return r
}

// RecordRouteTable is RecordSecurityGroup for an aws_vpc_endpoint_route_table_association.
func (e *Endpoint) RecordRouteTable(address string, rt *VPCRouteTable) Resource {
	r, _ := e.Owner.newRecord(address, "a-"+e.ID+rt.ID, "aws_vpc_endpoint_route_table_association")
	r.set(fields{"vpc_endpoint_id": e.ID, "route_table_id": rt.ID})
	return r
}

// RecordPrivateDNS is RecordSecurityGroup for an aws_vpc_endpoint_private_dns.
func (e *Endpoint) RecordPrivateDNS(address string, on bool) Resource {
	r, _ := e.Owner.newRecord(address, "", "aws_vpc_endpoint_private_dns")
	r.set(fields{"vpc_endpoint_id": e.ID, "private_dns_enabled": on})
	return r.Without("id")
}

// RecordPolicy snapshots an aws_vpc_endpoint_policy.
func (e *Endpoint) RecordPolicy(address string) Resource {
	defer e.rlock()()
	r, _ := e.Owner.newRecord(address, e.ID, "aws_vpc_endpoint_policy")
	r.set(fields{"vpc_endpoint_id": e.ID, "policy": e.policyDocument()})
	return r
}

// RecordAssociation records an aws_route53_zone_association, whether or not the zone has the VPC.
func (z *HostedZone) RecordAssociation(address string, v *VPC) Resource {
	r, _ := z.Owner.newRecord(address, z.ID+":"+v.ID+":"+v.Owner.Name, "aws_route53_zone_association")
	r.set(fields{"zone_id": z.ID, "vpc_id": v.ID, "vpc_region": v.Owner.Name, "owning_account": z.Owner.Account})
	return r.Without("region")
}

// Record snapshots an aws_route53_zone. Like any record of Route 53, it names neither account nor region.
func (z *HostedZone) Record(address string) Resource {
	defer z.rlock()()
	r, data := z.record(z.Owner, address, "aws_route53_zone")
	r.set(fields{"zone_id": z.ID, "name": z.Name})
	if data {
		r.set(fields{"private_zone": len(z.vpcs) > 0, "vpc_id": nil})
	} else {
		vpcs := []fields{}
		for _, v := range z.vpcs {
			vpcs = append(vpcs, fields{"vpc_id": v.ID, "vpc_region": v.Owner.Name})
		}
		r.set(fields{"vpc": vpcs})
	}
	return r.Without("region", "filter")
}

// Record snapshots an aws_route53_record.
func (s *RecordSet) Record(address string) Resource {
	z := s.Zone
	defer z.rlock()()
	r, _ := z.Owner.newRecord(address, strings.TrimSuffix(strings.Join([]string{z.ID, s.Name, s.Type, s.SetIdentifier}, "_"), "_"), "aws_route53_record")
	r.set(fields{
		"zone_id": z.ID, "name": strings.TrimSuffix(s.Name, "."+z.Name), "fqdn": s.Name, "type": s.Type, "set_identifier": s.SetIdentifier,
		"records": sorted(s.values), "ttl": 60, "alias": []fields{}, "weighted_routing_policy": []fields{}, "failover_routing_policy": []fields{},
	})
	if s.alias != "" {
		r.set(fields{"ttl": 0, "alias": []fields{{"name": s.alias, "evaluate_target_health": false}}})
	}
	if s.failover != "" {
		r.set(fields{"failover_routing_policy": []fields{{"type": s.failover}}})
	} else if s.SetIdentifier != "" {
		r.set(fields{"weighted_routing_policy": []fields{{"weight": s.weight}}})
	}
	return r.Without("region")
}

// Record snapshots an aws_security_group, with all its rules inline.
func (sg *SecurityGroup) Record(address string) Resource {
	defer sg.rlock()()
	r, _ := sg.record(sg.Owner, address, "aws_security_group")
	blocks := func(rules []FirewallRule) []fields {
		all := []fields{}
		for _, rule := range rules {
			all = append(all, sg.recordedRule(rule))
		}
		return all
	}
	r.set(fields{"name": sg.Name, "owner_id": sg.Owner.Account, "vpc_id": sg.VPC.ID, "ingress": blocks(sg.ingress), "egress": blocks(sg.egress)})
	return r
}

// recordedRule is an inline block, in which a reference to the group itself is "self".
func (sg *SecurityGroup) recordedRule(rule FirewallRule) fields {
	block := fields{
		"protocol": rule.Protocol, "from_port": rule.FromPort, "to_port": rule.ToPort, "description": "", "self": rule.Peer == sg.ID,
		"cidr_blocks": []string{}, "ipv6_cidr_blocks": []string{}, "security_groups": []string{}, "prefix_list_ids": []string{},
	}
	if rule.Peer != sg.ID {
		block[rule.peerAttribute("cidr_blocks", "ipv6_cidr_blocks", "security_groups", "prefix_list_ids")] = []string{rule.Peer}
	}
	return block
}

// RecordRule records an aws_vpc_security_group_ingress_rule or _egress_rule, or
// an aws_security_group_rule, whether or not the group has the rule. The last
// is of type "egress" if the group has the rule only outbound, and else "ingress".
func (sg *SecurityGroup) RecordRule(address string, rule FirewallRule) Resource {
	defer sg.rlock()()
	const eitherWay = "aws_security_group_rule"
	suffix := uuid(sg.ID + address)[:8]
	r, _ := sg.Owner.newRecord(address, "sgr-"+suffix, "aws_vpc_security_group_ingress_rule", "aws_vpc_security_group_egress_rule", eitherWay)
	r.set(fields{"security_group_id": sg.ID, "security_group_rule_id": "sgr-" + suffix})
	if parseAddress(address).Type != eitherWay {
		r.set(fields{"ip_protocol": rule.Protocol, "from_port": rule.FromPort, "to_port": rule.ToPort})
		if rule.Protocol == "-1" {
			r.set(fields{"from_port": nil, "to_port": nil})
		}
		return r.With(rule.peerAttribute("cidr_ipv4", "cidr_ipv6", "referenced_security_group_id", "prefix_list_id"), rule.Peer)
	}
	r.set(sg.recordedRule(rule))
	r.set(fields{"id": "sgrule-" + suffix, "type": "ingress", "source_security_group_id": nil})
	if slices.Contains(sg.egress, rule) && !slices.Contains(sg.ingress, rule) {
		r.set(fields{"type": "egress"})
	}
	if strings.HasPrefix(rule.Peer, "sg-") && rule.Peer != sg.ID {
		r.set(fields{"source_security_group_id": rule.Peer})
	}
	return r.Without("security_groups")
}

func (rule FirewallRule) peerAttribute(ipv4, ipv6, group, list string) string {
	switch {
	case strings.HasPrefix(rule.Peer, "sg-"):
		return group
	case strings.HasPrefix(rule.Peer, "pl-"):
		return list
	case strings.Contains(rule.Peer, ":"):
		return ipv6
	}
	return ipv4
}

// Record snapshots an aws_ec2_managed_prefix_list, with all its entries inline.
func (pl *PrefixList) Record(address string) Resource {
	defer pl.rlock()()
	r, _ := pl.record(pl.Owner, address, "aws_ec2_managed_prefix_list")
	entries := []fields{}
	for _, entry := range pl.entries {
		entries = append(entries, fields{"cidr": entry.cidr.String(), "description": ""})
	}
	r.set(fields{"name": pl.Name, "owner_id": pl.Owner.Account, "entry": entries})
	return r
}

// Record snapshots an aws_route_table or aws_default_route_table as it is
// created, with no route inline. WithRoutes adds them.
func (rt *VPCRouteTable) Record(address string) Resource {
	defer rt.rlock()()
	r, _ := rt.record(rt.Owner, address, "aws_route_table", "aws_default_route_table")
	r.set(fields{"owner_id": rt.Owner.Account, "vpc_id": rt.VPC.ID, "route": []fields{}})
	return r
}

// WithRoutes sets the route blocks of a route table's record.
func (r Resource) WithRoutes(routes ...*VPCRoute) Resource {
	blocks := []fields{}
	for _, route := range routes {
		blocks = append(blocks, route.recorded(""))
	}
	return r.With("route", blocks)
}

// Record snapshots an aws_route.
func (r *VPCRoute) Record(address string) Resource {
	record, _ := r.Table.Owner.newRecord(address, "r-"+r.Table.ID+"-"+r.Destination, "aws_route")
	record.set(r.recorded("destination_"))
	record.set(fields{"route_table_id": r.Table.ID, "origin": "CreateRoute", "state": "active"})
	return record
}

var nextHopAttributes = map[string]string{"eni": "network_interface_id", "nat": "nat_gateway_id", "pcx": "vpc_peering_connection_id",
	"tgw": "transit_gateway_id", "vpce": "vpc_endpoint_id", "igw": "gateway_id", "vgw": "gateway_id", "local": "gateway_id",
	"eigw": "egress_only_gateway_id"}

func (r *VPCRoute) recorded(cidrPrefix string) fields {
	defer r.Table.rlock()()
	destination := cidrPrefix + "cidr_block"
	if strings.HasPrefix(r.Destination, "pl-") {
		destination = "destination_prefix_list_id"
	} else if strings.Contains(r.Destination, ":") {
		destination = cidrPrefix + "ipv6_cidr_block"
	}
	return fields{destination: r.Destination, nextHopAttributes[r.nextHopKind()]: r.nextHop}
}

// RecordAssociation records an aws_route_table_association of a subnet or, given
// none, an aws_main_route_table_association, whether or not AWS has it.
func (rt *VPCRouteTable) RecordAssociation(address string, s *Subnet) Resource {
	id := "rtbassoc-" + uuid(rt.ID + address)[:8]
	if s == nil {
		r, _ := rt.Owner.newRecord(address, id, "aws_main_route_table_association")
		return r.With("route_table_id", rt.ID).With("vpc_id", rt.VPC.ID)
	}
	r, _ := rt.Owner.newRecord(address, id, "aws_route_table_association")
	return r.With("route_table_id", rt.ID).With("subnet_id", s.ID)
}

// RecordAssociation records an aws_ec2_transit_gateway_route_table_association or _propagation, whether or not AWS has it.
func (a *TransitAttachment) RecordAssociation(address string, rt *RouteTable) Resource {
	r, _ := rt.Owner.newRecord(address, rt.ID+"_"+a.ID,
		"aws_ec2_transit_gateway_route_table_association", "aws_ec2_transit_gateway_route_table_propagation")
	r.set(fields{"transit_gateway_route_table_id": rt.ID, "transit_gateway_attachment_id": a.ID, "resource_id": a.ResourceID, "resource_type": a.kind})
	return r
}
