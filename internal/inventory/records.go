package inventory

import (
	"iter"
	"net/netip"
	"reflect"
)

// Records holds all that is audited of one state or, once placed, of all states.
// A nil slice or pointer within a record is an attribute that the state lacks.
//
// This is the only list of the kinds of record: joining and placing walk its
// fields. They are placed in this order, so a kind comes after those that it links to.
type Records struct {
	VPCs               []VPC
	Subnets            []Subnet
	Endpoints          []Endpoint
	Instances          []Instance
	ENIs               []ENI
	TransitRouteTables []TransitRouteTable
	TGWAttachments     []TGWAttachment
	SubnetAssociations []SubnetAssociation
	ENIAttachments     []ENIAttachment
	TransitRoutes      []TransitRoute
	SubnetLookups      []SubnetLookup
	OwnedAddresses     []OwnedAddress

	TargetGroups  []TargetGroup
	Targets       []Target
	NamedGroups   []NamedGroup
	LoadBalancers []LoadBalancer
	Listeners     []Listener
	ListenerRules []ListenerRule

	EndpointSettings []EndpointSetting
	EndpointServices []EndpointService

	Gateways               []Gateway
	RouteTables            []RouteTable
	RouteTableAssociations []RouteTableAssociation
	Routes                 []Route
	TransitAssociations    []TransitAssociation

	HostedZones       []HostedZone
	ZoneAssociations  []ZoneAssociation
	DNSRecords        []DNSRecord
	ResolverRules     []ResolverRule
	FirewallRules     []FirewallRule
	PrefixListEntries []PrefixListEntry
	ResolverParts     []ResolverPart

	GroupRules []Entries[GroupRule]
	ACLEntries []Entries[ACLEntry]
	ACLSubnets []Entries[string]
	ListCIDRs  []Entries[netip.Prefix]
	// ResolverVPCs holds the VPCs of Resolver rules, and ScalingAttachments the Auto Scaling groups of target groups, by name.
	ResolverVPCs       []Entries[string]
	ScalingAttachments []Entries[string]

	Configured []Configured
	Fillers    []Filler
	Foreign    []Foreign
	Tagged     []Tagged

	Refs []Ref
	// Filled lists ARNs of groups that the state hands to ECS, Auto Scaling, CodeDeploy or a controller.
	Filled []string
}

// Record is a pointer to an element of any list in Records but Filled.
type Record interface {
	Where() *Origin
	Links() Links
}

// Links says what can give a record the account and region that it does not state.
type Links struct {
	// ID is the record's own, if it has one. Records of one ID place each other.
	ID string
	// SameScope and SameRegion hold IDs that share its account and region, or only its region.
	SameScope, SameRegion []string
	// Required makes it a gap if the record cannot be placed. Other records are then not verified.
	Required bool
	// Custom marks a kind that the collector places by rules of its own.
	Custom bool
}

// Kinds yields the records of each kind, in the order of the fields. It leaves out Tagged, which only repeats their resources.
func (r *Records) Kinds() iter.Seq[iter.Seq[Record]] {
	return func(yield func(iter.Seq[Record]) bool) {
		for _, list := range reflect.ValueOf(r).Elem().Fields() {
			if list.Type() != reflect.TypeFor[[]Tagged]() && !yield(recordsIn(list, 0, list.Len())) {
				return
			}
		}
	}
}

// recordsIn yields part of a list. It panics for a kind of record that lacks the methods of Record.
func recordsIn(list reflect.Value, from, to int) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		if list.Type().Elem().Kind() != reflect.Struct {
			return
		}
		for i := from; i < to; i++ {
			if !yield(list.Index(i).Addr().Interface().(Record)) {
				return
			}
		}
	}
}

// Provider is what a state shows of one provider configuration.
type Provider struct {
	// Acting holds the scopes that Terraform acted in: those of managed resources and caller identities.
	Acting []Scope
	// Seen holds the owners of what it looked up.
	Seen []Scope
}

// State is one decoded state.
type State struct {
	Records
	StateHeader
}

// StateHeader is what is known of a state apart from its records.
type StateHeader struct {
	// Lineage is empty unless it has the form that Terraform generates, and so is safe to print.
	Lineage string
	// LineageHash stands for a lineage of any form, or is 0 if there is none.
	LineageHash uint64
	Serial      int64
	Providers   map[string]*Provider
	// Managed holds a hash of the type and the ARN or ID of each managed instance, sorted and without repeats.
	// The hashes can be compared only within one process. They are for counting what two states share, so a rare collision does no harm.
	Managed []uint32
	// SecurityGroups is only used to place FirewallRules. A state can hold very many, so they are not records.
	SecurityGroups []GroupInVPC
}

// GroupInVPC names a security group's VPC.
type GroupInVPC struct{ ID, VPC string }

// Join copies the records of several states into one value, and calls stamp for each copy's Origin with its part's index.
// The copies share their slices with the parts, so those must not be changed.
func Join(parts []*Records, stamp func(part int, o *Origin)) Records {
	var all Records
	lists := reflect.ValueOf(&all).Elem()
	for i := range lists.NumField() {
		list, total := lists.Field(i), 0
		for _, part := range parts {
			total += reflect.ValueOf(part).Elem().Field(i).Len()
		}
		list.Grow(total)
		for index, part := range parts {
			from := list.Len()
			list.Set(reflect.AppendSlice(list, reflect.ValueOf(part).Elem().Field(i)))
			var original, copied *Origin
			for record := range recordsIn(list, from, list.Len()) {
				if ref, shares := record.(*Ref); shares {
					if ref.Origin != original {
						original, copied = ref.Origin, new(*ref.Origin)
					}
					ref.Origin = copied
				}
				stamp(index, record.Where())
			}
		}
	}
	return all
}
