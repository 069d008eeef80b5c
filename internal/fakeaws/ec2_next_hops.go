package fakeaws

// otherThan hides the next hops of every other kind, since all share one table.
func otherThan(idPrefix string) func(*NextHop, *request, []Filter) bool {
	return func(h *NextHop, _ *request, _ []Filter) bool { return h.kind() != idPrefix }
}

var internetGatewayKind = kind[*NextHop]{
	list: "internetGatewaySet", idParam: "InternetGatewayId", idFilter: "internet-gateway-id", notFound: "InvalidInternetGatewayID.NotFound",
	filters: map[string]attribute[*NextHop]{"attachment.vpc-id": func(h *NextHop, _ *Region) []string { return h.attachedVPCs() }},
	hidden:  otherThan("igw"),
	write: func(d *document, h *NextHop, viewer *Region) {
		d.text("internetGatewayId", h.ID)
		d.text("ownerId", h.Owner.Account)
		d.gatewayAttachments(h, stateAvailable)
		d.tags(&h.Meta, viewer)
	},
}

var egressOnlyGatewayKind = kind[*NextHop]{
	list: "egressOnlyInternetGatewaySet", idParam: "EgressOnlyInternetGatewayId", notFound: "InvalidEgressOnlyInternetGatewayId.NotFound", maxPage: 255,
	hidden: otherThan("eigw"),
	write: func(d *document, h *NextHop, viewer *Region) {
		d.text("egressOnlyInternetGatewayId", h.ID)
		d.gatewayAttachments(h, "attached")
		d.tags(&h.Meta, viewer)
	},
}

func (d *document) gatewayAttachments(h *NextHop, state string) {
	each(d, "attachmentSet", "item", h.attachedVPCs(), func(id string) {
		d.text("vpcId", id)
		d.text("state", state)
	})
}

var natGatewayKind = kind[*NextHop]{
	list: "natGatewaySet", idParam: "NatGatewayId", idFilter: "nat-gateway-id", notFound: "NatGatewayNotFound",
	filters: map[string]attribute[*NextHop]{"vpc-id": single(func(h *NextHop) string { return h.vpc.ID })},
	hidden:  otherThan("nat"),
	write: func(d *document, h *NextHop, viewer *Region) {
		d.text("natGatewayId", h.ID)
		d.text("vpcId", h.vpc.ID)
		d.text("state", h.state(stateAvailable))
		d.text("connectivityType", "public")
		if h.eni != nil {
			d.text("subnetId", h.eni.Subnet.ID)
			each(d, "natGatewayAddressSet", "item", []*ENI{h.eni}, func(e *ENI) {
				d.text("networkInterfaceId", e.ID)
				d.text("privateIp", e.IP)
				d.optional("publicIp", e.publicIP)
				d.flag("isPrimary", true)
			})
		}
		d.tags(&h.Meta, viewer)
	},
}

var peeringKind = kind[*NextHop]{
	list: "vpcPeeringConnectionSet", idParam: "VpcPeeringConnectionId", idFilter: "vpc-peering-connection-id", notFound: "InvalidVpcPeeringConnectionID.NotFound",
	hidden: otherThan("pcx"),
	write: func(d *document, h *NextHop, viewer *Region) {
		d.text("vpcPeeringConnectionId", h.ID)
		d.nest("status", func() { d.text("code", h.state("active")) })
		d.peeringSide("requesterVpcInfo", h.vpc)
		if h.peer != nil {
			d.peeringSide("accepterVpcInfo", h.peer)
		}
		d.tags(&h.Meta, viewer)
	},
}

func (d *document) peeringSide(name string, v *VPC) {
	d.nest(name, func() {
		d.text("vpcId", v.ID)
		d.text("ownerId", v.Owner.Account)
		d.text("region", v.Owner.Name)
		d.text("cidrBlock", v.CIDR)
		each(d, "cidrBlockSet", "item", cidrs(v.blocks, false), func(block string) { d.text("cidrBlock", block) })
		each(d, "ipv6CidrBlockSet", "item", cidrs(v.blocks, true), func(block string) { d.text("ipv6CidrBlock", block) })
	})
}
