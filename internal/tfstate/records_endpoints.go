package tfstate

import (
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

func (r *recording) endpoint() bool {
	e := inventory.Endpoint{Origin: r.origin, ID: r.intern(r.id("id", "vpce-")), VPC: r.vpcID(),
		Service: r.intern(serviceName.FindString(r.text("service_name"))),
		Type:    oneOf(r.text("vpc_endpoint_type"), "Interface", "Gateway", "GatewayLoadBalancer", "Resource", "ServiceNetwork", "Tunnel"),
		Subnets: r.internAll(r.ids("subnet_ids", "subnet-")), ENIs: r.internAll(r.ids("network_interface_ids", "eni-")),
		SecurityGroups: r.ids("security_group_ids", "sg-"), RouteTables: r.ids("route_table_ids", "rtb-"), PrivateDNS: r.flag("private_dns_enabled")}
	for _, block := range r.blocks("subnet_configuration") {
		for _, family := range []string{"ipv4", "ipv6"} {
			if addr := block.addr(family); addr.IsValid() {
				e.Addresses = append(e.Addresses, inventory.SubnetAddress{Subnet: r.intern(block.id("subnet_id", "subnet-")), Address: addr})
				r.ownAddresses(addr)
			}
		}
	}
	for _, block := range r.blocks("dns_entry") {
		if name := inventory.DNSTarget(block.text("dns_name")); isDNSName(name) {
			e.DNSNames = append(e.DNSNames, name)
		}
	}
	r.ownID(inventory.FormEndpoint, e.ID, r.lacksFilter())
	r.owned("network_interface_ids", inventory.FormENI, inventory.Own, e.ENIs...)
	r.owned("subnet_ids", inventory.FormSubnet, inventory.Declared, e.Subnets...)
	return keep(&r.state.Endpoints, e, e.ID)
}

func (r *recording) subnetAssociation() bool {
	a := inventory.SubnetAssociation{Origin: r.origin, Endpoint: r.id("vpc_endpoint_id", "vpce-"), Subnet: r.subnetID()}
	return keep(&r.state.SubnetAssociations, a, a.Endpoint, a.Subnet)
}

func (r *recording) endpointSetting() bool {
	s := inventory.EndpointSetting{Origin: r.origin, Endpoint: r.id("vpc_endpoint_id", "vpce-"), SecurityGroup: r.id("security_group_id", "sg-"),
		RouteTable: r.id("route_table_id", "rtb-"), PrivateDNS: r.flag("private_dns_enabled"), ReplacesDefault: r.isTrue("replace_default_association")}
	return (s.SecurityGroup != "" || s.RouteTable != "" || s.PrivateDNS != nil) && keep(&r.state.EndpointSettings, s, s.Endpoint)
}

func (r *recording) endpointService() bool {
	s := inventory.EndpointService{Origin: r.origin, ID: r.id("id", "vpce-svc-"), Name: serviceName.FindString(r.text("service_name")),
		Balancers: slices.Concat(r.list("network_load_balancer_arns", inventory.IsBalancerARN), r.list("gateway_load_balancer_arns", inventory.IsBalancerARN))}
	r.ownID(inventory.FormService, s.ID, false)
	return keep(&r.state.EndpointServices, s, s.ID)
}
