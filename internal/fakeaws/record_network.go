package fakeaws

// Record snapshots an aws_network_acl or aws_default_network_acl, with its
// subnets and, but for the final denials, all its entries inline.
func (acl *NetworkACL) Record(address string) Resource {
	defer acl.rlock()()
	const defaultACL = "aws_default_network_acl"
	r, _ := acl.record(acl.Owner, address, "aws_network_acl", defaultACL)
	byEgress := map[bool][]fields{false: {}, true: {}}
	for _, e := range acl.entries {
		block := e.recorded()
		block["rule_no"], block["action"] = e.Number, e.action()
		byEgress[e.Egress] = append(byEgress[e.Egress], block)
	}
	r.set(fields{"owner_id": acl.Owner.Account, "vpc_id": acl.VPC.ID, "subnet_ids": idsOf(acl.subnets()), "ingress": byEgress[false], "egress": byEgress[true]})
	if parseAddress(address).Type == defaultACL {
		r.set(fields{"default_network_acl_id": acl.ID})
	}
	return r
}

// recorded holds what an inline block and a rule resource name alike.
func (e ACLEntry) recorded() fields {
	block := fields{"protocol": e.protocol(), "cidr_block": e.CIDR, "ipv6_cidr_block": "", "from_port": 0, "to_port": 0, "icmp_type": 0, "icmp_code": 0}
	if e.isIPv6() {
		block["cidr_block"], block["ipv6_cidr_block"] = "", e.CIDR
	}
	if e.hasPorts() {
		block["from_port"], block["to_port"] = e.FromPort, e.ToPort
	}
	return block
}

// RecordRule records an aws_network_acl_rule, whether or not the ACL has the entry.
func (acl *NetworkACL) RecordRule(address string, e ACLEntry) Resource {
	r, _ := acl.Owner.newRecord(address, "nacl-"+uuid(acl.ID + address)[:8], "aws_network_acl_rule")
	r.set(e.recorded())
	r.set(fields{"network_acl_id": acl.ID, "rule_number": e.Number, "egress": e.Egress, "rule_action": e.action()})
	return r
}

// RecordAssociation records an aws_network_acl_association, whether or not the ACL has the subnet.
func (acl *NetworkACL) RecordAssociation(address string, s *Subnet) Resource {
	r, _ := acl.Owner.newRecord(address, acl.associationID(s), "aws_network_acl_association")
	r.set(fields{"network_acl_id": acl.ID, "subnet_id": s.ID})
	return r
}

var nextHopTypes = map[string]string{"nat": "aws_nat_gateway", "pcx": "aws_vpc_peering_connection",
	"igw": "aws_internet_gateway", "eigw": "aws_egress_only_internet_gateway", "vgw": "aws_vpn_gateway"}

// Record snapshots an aws_nat_gateway, aws_vpc_peering_connection,
// aws_internet_gateway, aws_egress_only_internet_gateway or aws_vpn_gateway.
func (h *NextHop) Record(address string) Resource {
	defer h.rlock()()
	r, _ := h.record(h.Owner, address, nextHopTypes[h.kind()])
	r.set(fields{"vpc_id": first(h.attachedVPCs())})
	switch h.kind() {
	case "igw":
		return r.With("owner_id", h.Owner.Account)
	case "vgw":
		return r
	case "nat":
		r.set(fields{"vpc_id": h.vpc.ID, "connectivity_type": "public", "subnet_id": ""})
		if e := h.eni; e != nil {
			r.set(fields{"subnet_id": e.Subnet.ID, "network_interface_id": e.ID, "private_ip": e.IP, "public_ip": e.publicIP})
		}
	case "pcx":
		r.set(fields{"vpc_id": h.vpc.ID, "accept_status": h.state("active"), "peer_vpc_id": ""})
		if v := h.peer; v != nil {
			r.set(fields{"peer_vpc_id": v.ID, "peer_owner_id": v.Owner.Account, "peer_region": v.Owner.Name})
		}
	}
	return r.Without("arn")
}
