package inventory

import "net/netip"

// VPC is a recorded VPC, or one more of its address ranges.
type VPC struct {
	Origin
	ID    string
	CIDRs []netip.Prefix
	// MainRouteTable lags until a refresh if a RouteTableAssociation has replaced it.
	MainRouteTable string
	// Secondary marks the record of a CIDR association, which does not manage the VPC itself.
	Secondary bool
}

// Links implements Record.
func (v *VPC) Links() Links { return Links{ID: v.ID} }

// Endpoint is a recorded VPC endpoint.
type Endpoint struct {
	Origin
	ID, VPC string
	// Service is the service's name. Type is as AWS spells it: Interface, Gateway, GatewayLoadBalancer and so on.
	Service, Type string
	Subnets, ENIs []string
	// Addresses comes from subnet_configuration, which can outlive a move.
	Addresses []SubnetAddress
	// DNSNames holds the generated names, and the private DNS names if they are on.
	DNSNames []string
	// SecurityGroups, RouteTables and PrivateDNS lag behind EndpointSettings until a refresh.
	SecurityGroups, RouteTables []string
	PrivateDNS                  *bool
}

// Links implements Record.
func (e *Endpoint) Links() Links { return Links{ID: e.ID, SameScope: e.Subnets, Required: true} }

// SubnetAddress is an endpoint's address in one subnet.
type SubnetAddress struct {
	Subnet  string
	Address netip.Addr
}

// SubnetAssociation adds a subnet to an endpoint.
type SubnetAssociation struct {
	Origin
	Endpoint, Subnet string
}

// Links implements Record.
func (a *SubnetAssociation) Links() Links {
	return Links{SameScope: []string{a.Endpoint, a.Subnet}, Required: true}
}

// EndpointSetting is a resource that gives an endpoint a security group, a route table or its private DNS setting.
type EndpointSetting struct {
	Origin
	Endpoint string
	// Exactly one of these is set.
	SecurityGroup, RouteTable string
	PrivateDNS                *bool
	// ReplacesDefault is set if the security group took the place of the VPC's default one.
	ReplacesDefault bool
}

// Links implements Record.
func (s *EndpointSetting) Links() Links { return Links{SameScope: []string{s.Endpoint}} }

// EndpointService is a managed endpoint service.
type EndpointService struct {
	Origin
	ID, Name string
	// Balancers holds the ARNs of its network or gateway load balancers.
	Balancers []string
}

// Links implements Record.
func (s *EndpointService) Links() Links { return Links{ID: s.ID, SameScope: s.Balancers} }

// ENI is a recorded network interface.
type ENI struct {
	Origin
	ID, Subnet, VPC string
	// Endpoint is the endpoint that its description names.
	Endpoint string
	// Owner is what OwnerOfENI makes of the record.
	Owner           Owner
	Primary         netip.Addr
	IPv4, IPv6      []netip.Addr
	SourceDestCheck *bool
	LookupUse
}

// Links implements Record. A participant's ENI is not its subnet's owner's, so the subnet gives only the region.
func (e *ENI) Links() Links {
	return Links{ID: e.ID, SameScope: []string{e.Endpoint}, SameRegion: []string{e.Subnet}, Required: true}
}

// Addresses returns every address that the record holds.
func (e *ENI) Addresses() []netip.Addr {
	var all []netip.Addr
	if e.Primary.IsValid() {
		all = append(all, e.Primary)
	}
	return SortedAddrs(append(append(all, e.IPv4...), e.IPv6...))
}

// ENIAttachment ties an ENI to an instance.
type ENIAttachment struct {
	Origin
	ENI, Instance string
	// ID is the attachment's own, if the state has it.
	ID string
	// Device is -1 if the state lacks it.
	Device int
	// Source says which resource recorded the attachment.
	Source AttachmentSource
}

// Links implements Record.
func (a *ENIAttachment) Links() Links {
	return Links{SameScope: []string{a.ENI, a.Instance}, Required: true}
}

// AttachmentSource is the kind of resource that records an attachment.
type AttachmentSource int

// An ENI's own record only mirrors what AWS said at its last refresh; the others declare.
const (
	OnENI AttachmentSource = iota
	OnAttachment
	OnInstance
)

// Subnet is a recorded subnet.
type Subnet struct {
	Origin
	ID, VPC, ZoneID      string
	CIDR                 netip.Prefix
	IPv6CIDR             *netip.Prefix
	PublicIP, AssignIPv6 *bool
}

// Links implements Record.
func (s *Subnet) Links() Links { return Links{ID: s.ID, Required: true} }

// SubnetLookup is a data source that found subnets.
type SubnetLookup struct {
	Origin
	// Plural lookups record their whole question, and IDs is their whole answer.
	// Of a singular one's question, only part is known.
	Plural bool
	IDs    []string
	// Filters may hold users' tag values, so they are never printed.
	Filters []Filter
	// Guessed is set if nothing shows which account asked, so that the owner's stands in.
	Guessed bool
	// Alternative is the owner's account if only the source's default says that another asked.
	Alternative string
}

// Links implements Record. A lookup is placed in the account that asked.
func (*SubnetLookup) Links() Links { return Links{Custom: true} }

// Filter is an EC2 filter.
type Filter struct {
	Name   string
	Values []string
}

// Instance is a recorded EC2 instance.
type Instance struct {
	Origin
	ID, Subnet, ENI string
	Address         netip.Addr
	// SourceDestCheck is the setting of its primary ENI.
	SourceDestCheck *bool
	LookupUse
}

// Links implements Record.
func (i *Instance) Links() Links {
	return Links{ID: i.ID, SameRegion: []string{i.Subnet}, Required: true}
}

// OwnedAddress is an address that a resource records as its own, such as a
// broker's or a mount target's. ENI and Endpoint hold their addresses
// themselves, and Instance its primary one.
type OwnedAddress struct {
	Origin
	Addr  netip.Addr
	Owner Owner
	// ENI is empty unless the resource records it.
	ENI string
	// The address lies in one of Subnets. Placement fills in VPC from them if the resource does not record it.
	Subnets []string
	VPC     string
}

// Links implements Record.
func (a *OwnedAddress) Links() Links {
	return Links{SameScope: []string{a.ENI}, SameRegion: append([]string{a.VPC}, a.Subnets...)}
}
