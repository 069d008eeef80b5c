package fakeaws

import "cmp"

// Record snapshots an aws_route53_resolver_endpoint.
func (e *ResolverEndpoint) Record(address string) Resource {
	defer e.rlock()()
	r, _ := e.record(e.Owner, address, "aws_route53_resolver_endpoint")
	addresses := []fields{}
	for _, eni := range e.liveENIs() {
		addresses = append(addresses, fields{"subnet_id": eni.Subnet.ID, "ip": eni.IP, "ipv6": ""})
	}
	r.set(fields{"direction": "OUTBOUND", "host_vpc_id": e.VPC.ID, "resolver_endpoint_type": "IPV4", "ip_address": addresses, "security_group_ids": []string{}})
	return r
}

// Record snapshots an aws_route53_resolver_rule.
func (r *ResolverRule) Record(address string) Resource {
	defer r.rlock()()
	record, _ := r.record(r.Owner, address, "aws_route53_resolver_rule")
	targets := []fields{}
	for _, t := range r.targets {
		block := fields{"ip": t.Addr().String(), "ipv6": "", "port": t.Port(), "protocol": "Do53"}
		if t.Addr().Is6() {
			block["ip"], block["ipv6"] = "", t.Addr().String()
		}
		targets = append(targets, block)
	}
	record.set(fields{"owner_id": r.Owner.Account, "domain_name": cmp.Or(r.Domain, "."), "rule_type": "FORWARD",
		"resolver_endpoint_id": r.Endpoint.ID, "target_ip": targets, "share_status": r.shareStatus(r.Owner)})
	return record
}

// RecordAssociation records an aws_route53_resolver_rule_association, whether or not AWS has it.
func (r *ResolverRule) RecordAssociation(address string, v *VPC) Resource {
	record, _ := v.Owner.newRecord(address, r.associationID(v), "aws_route53_resolver_rule_association")
	record.set(fields{"resolver_rule_id": r.ID, "vpc_id": v.ID, "name": ""})
	return record
}
