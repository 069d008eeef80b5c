package fakeaws

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	typeInterface = "Interface"
	typeGateway   = "Gateway"

	stateAvailable = "available"
	stateDeleted   = "deleted"
)

// Endpoint is a VPC endpoint. Only the VPC's owner sees it.
type Endpoint struct {
	Meta
	VPC     *VPC
	Service string // the full service name
	Type    string // "Interface" or "Gateway"
	DNSName string // the regional name of an interface endpoint

	state     string
	dualstack bool
	enis      []*ENI

	privateDNS     bool
	policy         string
	securityGroups []*SecurityGroup
	routeTables    []*VPCRouteTable
}

// Endpoint creates an interface endpoint with one interface in each subnet.
// A service without a dot, such as "execute-api", gets its regional prefix.
func (v *VPC) Endpoint(service string, subnets ...*Subnet) *Endpoint {
	defer v.lock()()
	e := v.newEndpoint(service, typeInterface)
	e.move(subnets)
	return e
}

// GatewayEndpoint creates a gateway endpoint, which has no subnets or interfaces.
func (v *VPC) GatewayEndpoint(service string) *Endpoint {
	defer v.lock()()
	return v.newEndpoint(service, typeGateway)
}

func (v *VPC) newEndpoint(service, kind string) *Endpoint {
	if !strings.Contains(service, ".") {
		service = "com.amazonaws." + v.Owner.Name + "." + service
	}
	e := &Endpoint{Meta: v.Owner.newMeta("vpce", "vpc-endpoint"), VPC: v, Service: service, Type: kind, state: stateAvailable}
	if kind == typeInterface {
		e.DNSName = fmt.Sprintf("%s-%08x.%s.%s.vpce.amazonaws.com", e.ID, scramble(e.seq)>>32, e.shortService(), v.Owner.Name)
	}
	v.Owner.endpoints.add(e)
	return e
}

// Move puts the endpoint in exactly these subnets. A subnet that stays keeps
// its interface, one that goes loses it, and a new one gets a new one.
func (e *Endpoint) Move(subnets ...*Subnet) *Endpoint {
	defer e.lock()()
	e.move(subnets)
	return e
}

func (e *Endpoint) move(subnets []*Subnet) {
	for _, eni := range slices.Clone(e.enis) {
		if !slices.Contains(subnets, eni.Subnet) {
			eni.delete()
		}
	}
	for _, s := range subnets {
		if e.eniIn(s) == nil {
			e.join(s)
		}
	}
}

// SetIP gives the endpoint a new interface at ip in the subnet, in place of any
// that it has there, as a subnet configuration does.
func (e *Endpoint) SetIP(s *Subnet, ip string) *Endpoint {
	defer e.lock()()
	if old := e.eniIn(s); old != nil {
		old.delete()
	}
	e.join(s, ip)
	return e
}

func (e *Endpoint) join(s *Subnet, ips ...string) {
	if e.Type != typeInterface || s.VPC != e.VPC {
		misuse("%s endpoint %s in %s cannot use %s", e.Type, e.ID, e.VPC.ID, s.ID)
	}
	if slices.ContainsFunc(e.enis, func(eni *ENI) bool { return eni.Subnet.zone == s.zone }) {
		misuse("%s already has a subnet in %s", e.ID, s.Zone)
	}
	eni := e.Owner.newENI(s, ips...)
	eni.endpoint, eni.kind, eni.description = e, "vpc_endpoint", "VPC Endpoint Interface "+e.ID
	eni.attachmentID, eni.attachmentStatus, eni.deviceIndex = e.Owner.cloud.newID("ela-attach"), "attached", 1
	eni.securityGroups = e.securityGroups
	if e.dualstack {
		eni.assign(s.free(&s.v6))
	}
	e.enis = append(e.enis, eni)
}

// Dualstack gives every interface, present and future, an IPv6 address too.
// The subnets need an IPv6CIDR.
func (e *Endpoint) Dualstack() *Endpoint {
	defer e.lock()()
	e.dualstack = true
	for _, eni := range e.enis {
		if len(eni.v6) == 0 {
			eni.assign(eni.Subnet.free(&eni.Subnet.v6))
		}
	}
	return e
}

// SetSecurityGroups replaces the security groups of the endpoint and its interfaces.
func (e *Endpoint) SetSecurityGroups(groups ...*SecurityGroup) *Endpoint {
	defer e.lock()()
	e.securityGroups = slices.Clone(groups)
	for _, eni := range e.enis {
		eni.securityGroups = e.securityGroups
	}
	return e
}

// SetPrivateDNS turns private DNS on or off.
func (e *Endpoint) SetPrivateDNS(on bool) *Endpoint {
	defer e.lock()()
	e.privateDNS = on
	return e
}

const fullAccessPolicy = `{"Statement":[{"Action":"*","Effect":"Allow","Principal":"*","Resource":"*"}]}`

// SetPolicy sets the policy, which is served as given. Empty restores AWS's default, full access.
func (e *Endpoint) SetPolicy(json string) *Endpoint {
	defer e.lock()()
	e.policy = json
	return e
}

func (e *Endpoint) policyDocument() string { return cmp.Or(e.policy, fullAccessPolicy) }

// SetRouteTables replaces the route tables of a gateway endpoint, and its routes in them.
func (e *Endpoint) SetRouteTables(tables ...*VPCRouteTable) *Endpoint {
	defer e.lock()()
	e.setRouteTables(tables)
	return e
}

func (e *Endpoint) setRouteTables(tables []*VPCRouteTable) {
	for _, rt := range e.routeTables {
		rt.routes = slices.DeleteFunc(rt.routes, func(r *VPCRoute) bool { return r.nextHop == e.ID })
	}
	e.routeTables = slices.Clone(tables)
	for _, rt := range tables {
		rt.routes = append(rt.routes, &VPCRoute{Table: rt, Destination: fmt.Sprintf("pl-%08x", scramble(e.seq)>>32), nextHop: e.ID})
	}
}

func (e *Endpoint) shortService() string { return e.Service[strings.LastIndex(e.Service, ".")+1:] }

// dnsNames returns the regional name, the zonal ones, and the service's own if private DNS is on.
func (e *Endpoint) dnsNames() []string {
	if e.DNSName == "" {
		return nil
	}
	names := []string{e.DNSName}
	for _, eni := range e.enis {
		names = append(names, strings.Replace(e.DNSName, ".", "-"+eni.Subnet.Zone+".", 1))
	}
	if !e.privateDNS {
		return names
	}
	private := e.shortService() + "." + e.Owner.Name + ".amazonaws.com"
	if e.Owner.cloud.settings.PrivateDNSNameFirst {
		return slices.Insert(names, 0, private)
	}
	return append(names, private)
}

// SetState sets the state in its wire spelling, such as "pendingAcceptance" or
// "deleted", and changes nothing else.
func (e *Endpoint) SetState(state string) *Endpoint {
	defer e.lock()()
	e.state = state
	return e
}

// Delete removes the endpoint and its interfaces.
func (e *Endpoint) Delete() {
	defer e.lock()()
	e.delete()
}

func (e *Endpoint) delete() {
	e.move(nil)
	e.setRouteTables(nil)
	e.Owner.endpoints.remove(e)
}

// ENIs returns the endpoint's interfaces, oldest first.
func (e *Endpoint) ENIs() []*ENI {
	defer e.rlock()()
	return slices.Clone(e.enis)
}

// IPs returns the primary address of each of ENIs.
func (e *Endpoint) IPs() []string {
	var ips []string
	for _, eni := range e.ENIs() {
		ips = append(ips, eni.IP)
	}
	return ips
}

// ENI returns the endpoint's interface in a subnet, or nil.
func (e *Endpoint) ENI(s *Subnet) *ENI {
	defer e.rlock()()
	return e.eniIn(s)
}

func (e *Endpoint) eniIn(s *Subnet) *ENI {
	for _, eni := range e.enis {
		if eni.Subnet == s {
			return eni
		}
	}
	return nil
}

func (e *Endpoint) subnetIDs() []string {
	subnets := make([]*Subnet, len(e.enis))
	for i, eni := range e.enis {
		subnets[i] = eni.Subnet
	}
	return idsOf(subnets)
}

func (e *Endpoint) addressType() string {
	if e.dualstack {
		return "dualstack"
	}
	return "ipv4"
}
