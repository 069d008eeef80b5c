package fakeaws

import (
	"fmt"
	"slices"
)

var vpcKind = kind[*VPC]{
	list: "vpcSet", idParam: "VpcId", idFilter: "vpc-id", notFound: "InvalidVpcID.NotFound",
	filters: map[string]attribute[*VPC]{
		"cidr":     single(func(v *VPC) string { return v.CIDR }),
		"owner-id": single(ownerID[*VPC]),
		"state":    single(func(*VPC) string { return stateAvailable }),
	},
	write: func(d *document, v *VPC, viewer *Region) {
		d.text("vpcId", v.ID)
		d.text("ownerId", v.Owner.Account)
		d.text("state", stateAvailable)
		d.text("cidrBlock", v.CIDR)
		d.flag("isDefault", false)
		d.associations("cidrBlock", cidrs(v.blocks, false))
		d.associations("ipv6CidrBlock", cidrs(v.blocks, true))
		d.tags(&v.Meta, viewer)
	},
}

func (g *Region) describeVPCAttribute(r *request, d *document) *apiError {
	id, name := r.Params.Get("VpcId"), r.Params.Get("Attribute")
	v := g.vpcs.byID[id]
	if v == nil {
		return badRequest(vpcKind.notFound, "The vpc ID '%s' does not exist", id)
	}
	on, ok := map[string]bool{"enableDnsSupport": !v.noDNSSupport, "enableDnsHostnames": !v.noDNSHostnames}[name]
	if !ok {
		return badRequest("InvalidParameterValue", "Value (%s) for parameter attribute is invalid. Unknown attribute.", name)
	}
	d.text("vpcId", v.ID)
	d.nest(name, func() { d.flag("value", on) })
	return nil
}

func (d *document) associations(name string, blocks []string) {
	each(d, name+"AssociationSet", "item", blocks, func(block string) {
		d.text(name, block)
		d.nest(name+"State", func() { d.text("state", "associated") })
	})
}

func subnetZone(s *Subnet, viewer *Region) []string { return []string{viewer.zoneName(s.zone)} }

var subnetCIDR = single(func(s *Subnet) string { return s.CIDR })

var subnetKind = kind[*Subnet]{
	list: "subnetSet", idParam: "SubnetId", idFilter: "subnet-id", notFound: "InvalidSubnetID.NotFound",
	filters: map[string]attribute[*Subnet]{
		"vpc-id":                  single(func(s *Subnet) string { return s.VPC.ID }),
		"cidr-block":              subnetCIDR,
		"cidr":                    subnetCIDR,
		"cidrBlock":               subnetCIDR,
		"availability-zone":       subnetZone,
		"availabilityZone":        subnetZone,
		"availability-zone-id":    single(func(s *Subnet) string { return s.ZoneID }),
		"owner-id":                single(ownerID[*Subnet]),
		"state":                   single(func(*Subnet) string { return stateAvailable }),
		"default-for-az":          boolean(func(s *Subnet) bool { return s.settings.DefaultForAZ }),
		"map-public-ip-on-launch": boolean(func(s *Subnet) bool { return s.settings.MapPublicIPOnLaunch }),

		"ipv6-cidr-block-association.ipv6-cidr-block": func(s *Subnet, _ *Region) []string { return s.ipv6CIDRs() },
	},
	write: func(d *document, s *Subnet, viewer *Region) {
		d.text("subnetId", s.ID)
		d.text("subnetArn", s.ARN)
		d.text("ownerId", s.Owner.Account)
		d.text("state", stateAvailable)
		d.text("vpcId", s.VPC.ID)
		d.text("cidrBlock", s.CIDR)
		d.associations("ipv6CidrBlock", s.ipv6CIDRs())
		d.text("availabilityZone", viewer.zoneName(s.zone))
		d.text("availabilityZoneId", s.ZoneID)
		d.flag("defaultForAz", s.settings.DefaultForAZ)
		d.flag("mapPublicIpOnLaunch", s.settings.MapPublicIPOnLaunch)
		d.flag("assignIpv6AddressOnCreation", s.settings.AssignIPv6OnCreation)
		d.flag("enableDns64", s.settings.EnableDNS64)
		d.flag("ipv6Native", false)
		d.flag("mapCustomerOwnedIpOnLaunch", false)
		d.tags(&s.Meta, viewer)
	},
}

func (s *Subnet) ipv6CIDRs() []string { return without([]string{s.settings.IPv6CIDR}, "") }

const (
	filterIPv4 = "addresses.private-ip-address"
	filterIPv6 = "ipv6-addresses.ipv6-address"
)

var eniKind = kind[*ENI]{
	list: "networkInterfaceSet", idParam: "NetworkInterfaceId", idFilter: "network-interface-id", notFound: "InvalidNetworkInterfaceID.NotFound",
	filters: map[string]attribute[*ENI]{
		"vpc-id":         single(func(e *ENI) string { return e.Subnet.VPC.ID }),
		"subnet-id":      single(func(e *ENI) string { return e.Subnet.ID }),
		"description":    single(func(e *ENI) string { return e.description }),
		"interface-type": single(func(e *ENI) string { return e.kind }),
		"status":         single((*ENI).status),
		"owner-id":       single(ownerID[*ENI]),
		filterIPv4:       func(e *ENI, _ *Region) []string { return e.v4 },
		filterIPv6:       func(e *ENI, _ *Region) []string { return e.v6 },

		"attachment.attachment-id": single(func(e *ENI) string { return e.attachmentID }),
		"attachment.instance-id":   func(e *ENI, viewer *Region) []string { return []string{e.instanceSeenBy(viewer)} },
	},
	hidden: func(e *ENI, r *request, _ []Filter) bool {
		return e.visibility == Hidden || e.visibility == Managed && r.Params.Get("IncludeManagedResources") != "true"
	},
	index: func(g *Region, f Filter) ([]*ENI, bool) {
		if f.Name != filterIPv4 && f.Name != filterIPv6 {
			return nil, false
		}
		var enis []*ENI
		for _, ip := range f.Values {
			enis = append(enis, g.enisByAddress[ip]...)
		}
		return inOrder(enis), true
	},
	write: func(d *document, e *ENI, viewer *Region) {
		d.eni(e, viewer)
		d.text("availabilityZone", viewer.zoneName(e.Subnet.zone))
		d.text("availabilityZoneId", e.Subnet.ZoneID)
		d.flag("requesterManaged", e.requesterManaged())
		d.optional("requesterId", e.requesterID())
		d.nest("operator", func() { d.flag("managed", e.visibility == Managed) })
		d.tags(&e.Meta, viewer)
	},
}

func (e *ENI) instanceID() string {
	if e.instance == nil {
		return ""
	}
	return e.instance.ID
}

// instanceSeenBy is instanceID, except that a shared VPC's owner is not told a participant's instance.
func (e *ENI) instanceSeenBy(viewer *Region) string {
	if viewer != e.Owner {
		return ""
	}
	return e.instanceID()
}

func (e *ENI) mac() string {
	n := scramble(e.seq)
	return fmt.Sprintf("02:%02x:%02x:%02x:%02x:%02x", n&0xff, n>>8&0xff, n>>16&0xff, n>>24&0xff, n>>32&0xff)
}

// eni writes what an interface shows both on its own and within an instance.
func (d *document) eni(e *ENI, viewer *Region) {
	d.text("networkInterfaceId", e.ID)
	d.text("ownerId", e.Owner.Account)
	d.text("subnetId", e.Subnet.ID)
	d.text("vpcId", e.Subnet.VPC.ID)
	d.text("description", e.description)
	d.text("interfaceType", e.kind)
	d.text("status", e.status())
	d.text("macAddress", e.mac())
	d.flag("sourceDestCheck", !e.noSourceDestCheck)
	d.securityGroups(e.securityGroups)
	d.text("privateIpAddress", e.IP)
	d.publicIP(e.publicIP)
	each(d, "privateIpAddressesSet", "item", e.v4, func(ip string) {
		d.text("privateIpAddress", ip)
		d.flag("primary", ip == e.IP)
		if ip == e.IP {
			d.publicIP(e.publicIP)
		}
	})
	each(d, "ipv6AddressesSet", "item", e.v6, func(ip string) { d.text("ipv6Address", ip) })
	each(d, "ipv4PrefixSet", "item", cidrs(e.prefixes, false), func(p string) { d.text("ipv4Prefix", p) })
	each(d, "ipv6PrefixSet", "item", cidrs(e.prefixes, true), func(p string) { d.text("ipv6Prefix", p) })
	if e.attachmentID == "" {
		return
	}
	d.nest("attachment", func() {
		d.text("attachmentId", e.attachmentID)
		d.number("deviceIndex", e.deviceIndex)
		d.text("status", e.attachmentStatus)
		d.flag("deleteOnTermination", e.deviceIndex == 0)
		if e.instance == nil {
			d.text("instanceOwnerId", "amazon-aws")
			return
		}
		d.optional("instanceId", e.instanceSeenBy(viewer))
		d.text("instanceOwnerId", e.instance.Owner.Account)
	})
}

func (d *document) publicIP(ip string) {
	if ip != "" {
		d.nest("association", func() { d.text("publicIp", ip) })
	}
}

var instanceKind = kind[*Instance]{
	list: "reservationSet", idParam: "InstanceId", idFilter: "instance-id", notFound: "InvalidInstanceID.NotFound",
	filters: map[string]attribute[*Instance]{
		"instance-state-name": single(func(i *Instance) string { return i.state }),
	},
	write: func(d *document, i *Instance, viewer *Region) {
		d.text("reservationId", "r"+i.ID[1:])
		d.text("ownerId", i.Owner.Account)
		each(d, "instancesSet", "item", []*Instance{i}, func(i *Instance) {
			d.text("instanceId", i.ID)
			d.nest("instanceState", func() {
				d.number("code", instanceStateCodes[i.state])
				d.text("name", i.state)
			})
			d.nest("placement", func() { d.text("availabilityZone", viewer.zoneName(i.ENI.Subnet.zone)) })
			if i.state != "terminated" {
				d.text("subnetId", i.ENI.Subnet.ID)
				d.text("vpcId", i.ENI.Subnet.VPC.ID)
				d.text("privateIpAddress", i.IP)
				d.optional("ipAddress", i.ENI.publicIP)
				d.securityGroups(i.ENI.securityGroups)
			}
			each(d, "networkInterfaceSet", "item", i.enis, func(e *ENI) { d.eni(e, viewer) })
			d.tags(&i.Meta, viewer)
		})
	},
}

var endpointKind = kind[*Endpoint]{
	list: "vpcEndpointSet", idParam: "VpcEndpointId", idFilter: "vpc-endpoint-id", notFound: "InvalidVpcEndpointId.NotFound", clamps: true,
	filters: map[string]attribute[*Endpoint]{
		"vpc-id":             single(func(e *Endpoint) string { return e.VPC.ID }),
		"service-name":       single(func(e *Endpoint) string { return e.Service }),
		"vpc-endpoint-state": single(func(e *Endpoint) string { return e.state }),
		"vpc-endpoint-type":  single(func(e *Endpoint) string { return e.Type }),
	},
	hidden: func(e *Endpoint, r *request, filters []Filter) bool {
		return r.settings.FilterMissesGateways && e.Type == typeGateway &&
			slices.ContainsFunc(filters, func(f Filter) bool { return f.Name == "vpc-endpoint-id" })
	},
	write: func(d *document, e *Endpoint, viewer *Region) {
		d.text("vpcEndpointId", e.ID)
		d.text("vpcEndpointType", e.Type)
		d.text("vpcId", e.VPC.ID)
		d.text("ownerId", e.Owner.Account)
		d.text("serviceName", e.Service)
		d.text("state", e.state)
		d.text("ipAddressType", e.addressType())
		d.flag("requesterManaged", false)
		d.texts("subnetIdSet", "item", e.subnetIDs())
		d.texts("networkInterfaceIdSet", "item", idsOf(e.enis))
		d.texts("routeTableIdSet", "item", idsOf(e.routeTables))
		d.securityGroups(e.securityGroups)
		d.text("policyDocument", e.policyDocument())
		d.flag("privateDnsEnabled", e.privateDNS)
		each(d, "dnsEntrySet", "item", e.dnsNames(), func(name string) { d.text("dnsName", name) })
		d.tags(&e.Meta, viewer)
	},
}
