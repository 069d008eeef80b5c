package fakeaws

// Record snapshots an aws_ec2_transit_gateway.
func (t *TransitGateway) Record(address string) Resource {
	defer t.rlock()()
	r, _ := t.record(t.Owner, address, "aws_ec2_transit_gateway")
	r.set(fields{
		"owner_id": t.Owner.Account, "amazon_side_asn": 64512,
		"default_route_table_association": enabled(t.association != nil), "association_default_route_table_id": tableID(t.association),
		"default_route_table_propagation": enabled(t.propagation != nil), "propagation_default_route_table_id": tableID(t.propagation),
	})
	return r
}

// Record snapshots an aws_ec2_transit_gateway_route_table. Filtered gives a
// lookup its filters.
func (rt *RouteTable) Record(address string) Resource {
	defer rt.rlock()()
	r, _ := rt.record(rt.Owner, address, "aws_ec2_transit_gateway_route_table")
	r.set(fields{
		"transit_gateway_id":              rt.Gateway.ID,
		"default_association_route_table": rt.Gateway.association == rt,
		"default_propagation_route_table": rt.Gateway.propagation == rt,
	})
	return r
}

// Record snapshots the attachment as the address's type has it. For a VPC that
// is aws_ec2_transit_gateway_vpc_attachment or its accepter; for a VPN,
// aws_vpn_connection or data.aws_ec2_transit_gateway_vpn_attachment; and for
// either, data.aws_ec2_transit_gateway_attachment.
func (a *TransitAttachment) Record(address string) Resource {
	defer a.rlock()()
	const (
		anyAttachment = "aws_ec2_transit_gateway_attachment"
		vpcAttachment = "aws_ec2_transit_gateway_vpc_attachment"
		vpcAccepter   = vpcAttachment + "_accepter"
		vpnAttachment = "aws_ec2_transit_gateway_vpn_attachment"
		vpnConnection = "aws_vpn_connection"
	)
	types := []string{vpcAttachment, vpcAccepter, anyAttachment}
	if a.kind == "vpn" {
		types = []string{vpnConnection, vpnAttachment, anyAttachment}
	}
	r, _ := a.record(a.Owner, address, types...)
	r.set(fields{"transit_gateway_id": a.Gateway.ID})
	vpc := fields{"vpc_id": a.ResourceID, "vpc_owner_id": a.Owner.Account, "subnet_ids": idsOf(a.subnets), "dns_support": "enable", "ipv6_support": "disable",
		"appliance_mode_support": enabled(a.applianceMode),

		"transit_gateway_default_route_table_association": a.table != nil && a.table == a.Gateway.association,
		"transit_gateway_default_route_table_propagation": a.Gateway.propagation != nil && a.Gateway.propagation.propagations.has(a)}
	switch parseAddress(address).Type {
	case vpcAttachment:
		r.set(vpc)
	case vpcAccepter:
		r.set(vpc)
		return r.With("transit_gateway_attachment_id", a.ID).Without("arn")
	case vpnAttachment:
		return r.With("vpn_connection_id", a.ResourceID).Without("arn")
	case vpnConnection:
		r.set(fields{
			"id": a.ResourceID, "arn": a.Owner.arn(serviceEC2, "vpn-connection/"+a.ResourceID),
			"transit_gateway_attachment_id": a.ID, "type": "ipsec.1",
		})
	case anyAttachment:
		r.set(fields{
			"transit_gateway_attachment_id": a.ID, "transit_gateway_owner_id": a.Gateway.Owner.Account, "state": a.state,
			"resource_id": a.ResourceID, "resource_type": a.kind, "resource_owner_id": a.Owner.Account,
		})
	}
	return r
}

// Record snapshots an aws_ec2_transit_gateway_route.
func (r *Route) Record(address string) Resource {
	rt := r.Table
	defer rt.rlock()()
	record, _ := rt.Owner.newRecord(address, rt.ID+"_"+r.CIDR, "aws_ec2_transit_gateway_route")
	record.set(fields{
		"transit_gateway_route_table_id": rt.ID, "destination_cidr_block": r.CIDR,
		"blackhole": true, "transit_gateway_attachment_id": "",
	})
	if r.state() == "active" {
		record.set(fields{"blackhole": false, "transit_gateway_attachment_id": r.attachment.ID})
	}
	return record
}
