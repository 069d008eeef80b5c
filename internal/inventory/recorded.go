package inventory

import "net/netip"

// Origin says where Terraform recorded something, and where in AWS it lives.
type Origin struct {
	State   string
	Address string
	// Provider names the provider configuration, alias included.
	Provider string
	// Data marks a lookup, as against a managed resource.
	Data bool
	// Deposed marks an instance that a replacement has superseded.
	Deposed bool
	// Locked marks a record of a state that is being applied.
	Locked bool
	// Scope is the owner's. The decoder sets what the record itself says, and placement the rest.
	Scope Scope
	// Zone is the availability zone's name, if recorded.
	Zone string
}

// Where returns the Origin that a record embeds.
func (o *Origin) Where() *Origin { return o }

// Auditable reports whether the record is expected to match AWS. Records that
// are not still count as declared.
func (o *Origin) Auditable() bool { return !o.Deposed && !o.Locked && o.Scope.Complete() }

// Records holds all that is audited of one state or, once placed, of all states.
// A nil slice or pointer within a record is an attribute that the state lacks.
type Records struct {
	Endpoints          []Endpoint
	SubnetAssociations []SubnetAssociation
	ENIs               []ENI
	ENIAttachments     []ENIAttachment
	Subnets            []Subnet
	SubnetLookups      []SubnetLookup
	Instances          []Instance
	TargetGroups       []TargetGroup
	Targets            []Target
	TransitRouteTables []TransitRouteTable
	TGWAttachments     []TGWAttachment
	TransitRoutes      []TransitRoute
	Refs               []Ref
	// Filled lists ARNs of groups that the state hands to ECS, Auto Scaling or a controller.
	Filled []string
}

// Endpoint is a recorded VPC endpoint.
type Endpoint struct {
	Origin
	ID, VPC       string
	Subnets, ENIs []string
	// Addresses comes from subnet_configuration, which can outlive a move.
	Addresses []SubnetAddress
}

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

// ENI is a recorded network interface.
type ENI struct {
	Origin
	ID, Subnet, VPC string
	// Endpoint is the endpoint that its description names.
	Endpoint   string
	Primary    netip.Addr
	IPv4, IPv6 []netip.Addr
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
	// Device is -1 if the state lacks it.
	Device int
	// Source says which resource recorded the attachment.
	Source AttachmentSource
}

// AttachmentSource is the kind of resource that records an attachment.
type AttachmentSource int

// An ENI's own record only echoes what AWS said at its last refresh; the others declare.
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
}

// TargetGroup is a recorded target group.
type TargetGroup struct {
	Origin
	ARN     string
	TagKeys []string
}

// Target is a declared registration.
type Target struct {
	Origin
	Group, ID string
	// Port is 0 where the group's port applies.
	Port int
	// Derived is set if the ID comes from another resource, a lookup or a remote state.
	Derived bool
}

// TransitRouteTable is a recorded transit gateway route table, or a gateway's note of its default one.
type TransitRouteTable struct {
	Origin
	ID, Gateway                            string
	DefaultAssociation, DefaultPropagation bool
}

// TGWAttachment is a recorded transit gateway attachment.
type TGWAttachment struct {
	Origin
	ID string
	// Subnets is nil for all but VPC attachments.
	Subnets []string
	// Asker is the account in which its provider acts, if known. It may be the gateway's owner.
	Asker string
}

// TransitRoute is a recorded static transit gateway route.
type TransitRoute struct {
	Origin
	Table, Attachment string
	Destination       netip.Prefix
	Blackhole         bool
}

// Ref is an ENI ID, subnet ID or target group ARN that a resource or output holds.
type Ref struct {
	Origin
	ID   string
	Kind RefKind
}

// Home says where the ID that some Refs hold lives.
type Home struct {
	// Scope is the owner's, as far as it is known.
	Scope Scope
	// Candidates lists the scopes in which to look, likeliest first. The ID is
	// gone only if it is in none of them.
	Candidates []Scope
	// Guessed is set if the ID came from a remote state and nothing says where
	// it lives: finding it is proof, but missing it is not.
	Guessed bool
}

// RefKind says how a state came by an ID.
type RefKind int

// The ways in which a state holds an ID.
const (
	// Used is any attribute or output.
	Used RefKind = iota
	// Owned is a record whose scope is also the ID's.
	Owned
	// Listed is the result of a plural ENI lookup, where churn is normal.
	Listed
	// Imported is an output of a remote state that this state uses.
	Imported
	// Unused is an output of a remote state that nothing else in this state holds.
	Unused
)

// Provider is what a state shows of one provider configuration.
type Provider struct {
	// Acting holds the scopes that Terraform acted in: those of managed resources and caller identities.
	Acting []Scope
	// Seen holds the owners of what it looked up.
	Seen []Scope
}

// State is one decoded state. It is shared between audits and never changed.
type State struct {
	Records
	Lineage   string
	Providers map[string]*Provider
}
