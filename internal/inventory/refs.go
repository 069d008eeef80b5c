package inventory

// Ref is one entry in the index of references: an ID, ARN, address or generated
// DNS name that a resource or output holds. A holder has one Ref for each value.
type Ref struct {
	// Origin is shared with the holder's other references and its record, since most records
	// are references. To place one reference elsewhere, give it another Origin.
	*Origin
	// ID is the value as Classify returns it.
	ID string
	// Attribute is the top-level attribute that holds it. It is empty for an output.
	Attribute Name
	Form      Form
	Role      Role
	Kind      RefKind
	LookupUse
}

// Links implements Record. All references to an ID share its Home.
func (*Ref) Links() Links { return Links{Custom: true} }

// Referent returns the ID of the endpoint or service that a name stands for, and otherwise the value itself.
func (r *Ref) Referent() string {
	switch r.Form {
	case FormEndpointDNS:
		return EndpointOfDNSName(r.ID)
	case FormServiceName:
		return ServiceOfName(r.ID)
	}
	return r.ID
}

// Binding reports whether it matters if the value is stale. If it does not, the next refresh corrects it.
func (r *Ref) Binding() bool {
	return r.Role == Declared || r.Role == Own || r.Role == Lookup && (r.ByID || r.Copied)
}

// LocatesEndpoint reports whether the holder can only name an endpoint of its
// own account and region. A policy or an output can name anybody's.
func (r *Ref) LocatesEndpoint() bool {
	if r.Form != FormEndpoint || r.Attribute.String() == "policy" || r.Data {
		return false
	}
	switch r.ResourceType() {
	case "aws_route", "aws_route_table", "aws_default_route_table", "aws_transfer_server", "aws_api_gateway_rest_api",
		"aws_vpc_endpoint_subnet_association", "aws_vpc_endpoint_route_table_association",
		"aws_vpc_endpoint_security_group_association", "aws_vpc_endpoint_private_dns", "aws_vpc_endpoint_policy":
		return true
	}
	return false
}

// Role says how a value got into a state, and so what it means if it is stale.
type Role uint8

// The roles of a value. Where a holder has it in several attributes, the first of these applies.
const (
	// Declared values are set by the configuration.
	Declared Role = iota
	// Own values identify the managed resource itself, or an ENI that is deleted with it.
	Own
	// Lookup values are a data source's, which the next plan reads again.
	Lookup
	// Inline values are in an argument that the provider also fills in from AWS,
	// and nothing shows which of the two happened. They may lag like a mirror, or be a literal.
	Inline
	// Mirror values are copied by the provider from AWS or from other resources, and lag until a refresh.
	Mirror
)

// String returns the role as reports print it.
func (r Role) String() string {
	return [...]string{"declared", "own", "lookup", "inline", "mirror"}[r]
}

// LookupUse says what rests on a lookup's answer. It is zero for a managed resource.
type LookupUse struct {
	// ByID is set if the lookup asks for this very ID, and so fails once it is gone.
	// It is not set if another lookup in the state may have supplied the ID.
	ByID bool
	// Copied is set if a declared value in the same state holds the same ID or, for an ENI or instance, one of its addresses.
	Copied bool
}

// RefKind says what a reference shows of where its value lives.
type RefKind uint8

// The ways in which a state holds a value.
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
