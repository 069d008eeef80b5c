package inventory

import (
	"encoding/json"
	"net/netip"
	"slices"
	"strconv"

	"github.com/enidrift/enidrift/internal/results"
)

// Presence is what is known of whether something exists.
type Presence int

// Only Present and Absent support a verdict.
const (
	// Unasked means that AWS has not been asked yet.
	Unasked Presence = iota
	// Unknown means that asking failed, or was not allowed.
	Unknown
	Absent
	Present
)

// Known reports whether p supports a verdict.
func (p Presence) Known() bool { return p == Absent || p == Present }

// Kind names a sort of question.
type Kind string

// Topic is a Kind together with the type of its answers.
type Topic[V any] struct {
	Kind Kind
	// Check is the optional check that its call belongs to, if any.
	Check Check
}

// The questions that AWS can be asked. The key is an ID or ARN unless noted.
var (
	Endpoints = Topic[*LiveEndpoint]{Kind: "endpoint"}
	ENIs      = Topic[*LiveENI]{Kind: "eni"}
	// Holders finds the ENI that has an address (the key) within a VPC.
	Holders = Topic[*LiveENI]{Kind: "holder"}
	Subnets = Topic[*LiveSubnet]{Kind: "subnet"}
	// SubnetsOfVPC lists the subnets of a VPC.
	SubnetsOfVPC = Topic[[]*LiveSubnet]{Kind: "subnets of vpc"}
	// SubnetSearches finds the sorted IDs of the subnets that match a SearchKey.
	SubnetSearches = Topic[[]string]{Kind: "subnet search"}
	VPCs           = Topic[*LiveVPC]{Kind: "vpc"}
	Instances      = Topic[*LiveInstance]{Kind: "instance"}

	TargetGroups = Topic[*LiveTargetGroup]{Kind: "group"}
	// Health lists a group's targets.
	Health = Topic[[]LiveTarget]{Kind: "health"}
	// TagKeys lists the keys of a group's tags.
	TagKeys = Topic[[]string]{Kind: "tags"}

	// GatewayOwners gives the account that owns a transit gateway.
	GatewayOwners      = Topic[string]{Kind: "transit gateway"}
	TransitRouteTables = Topic[*LiveTransitRouteTable]{Kind: "route table"}
	TGWAttachments     = Topic[*LiveTGWAttachment]{Kind: "attachment"}
	// VPCAttachments is TGWAttachments with subnets, for VPC attachments only.
	VPCAttachments = Topic[*LiveTGWAttachment]{Kind: "vpc attachment"}
	// TransitRoutes finds the static route to a CIDR (the key) within a route table.
	TransitRoutes = Topic[*LiveTransitRoute]{Kind: "route"}
)

// Question asks about one thing, as one account sees it in one region.
type Question struct {
	Kind   Kind
	Scope  Scope
	Within string
	Key    string
}

// Series returns the question without its key, which is what it has in common with many others.
func (q Question) Series() Question {
	q.Key = ""
	return q
}

// Answer is AWS's reply to a Question. The zero Answer is Unasked.
type Answer struct {
	Presence Presence
	// Gap says why the answer is Unknown. It is nil if the audit was told to leave the scope out.
	Gap *results.Gap
	// Call is the AWS action that the answer rests on.
	Call  string
	value any
}

// Found returns the answer that something is present.
func (Topic[V]) Found(value V) Answer { return Answer{Presence: Present, value: value} }

// Value returns what an answer on this topic found, or the zero value.
func (Topic[V]) Value(a Answer) V {
	value, _ := a.value.(V)
	return value
}

// SearchKey turns filters into the key of a question, whatever their order.
func SearchKey(filters []Filter) string {
	encoded := make([]json.RawMessage, len(filters))
	for i, f := range filters {
		// Strings always encode.
		encoded[i], _ = json.Marshal(Filter{f.Name, Sorted(slices.Clone(f.Values))})
	}
	slices.SortFunc(encoded, slices.Compare)
	key, _ := json.Marshal(encoded)
	return string(key)
}

// SearchFilters reverses SearchKey.
func SearchFilters(key string) (filters []Filter, err error) {
	err = json.Unmarshal([]byte(key), &filters)
	return filters, err
}

// States of live resources are in lower case, since AWS is not consistent.

// LiveEndpoint is a VPC endpoint.
type LiveEndpoint struct {
	ID, VPC, Service, State string
	// Balancing marks a Gateway Load Balancer's endpoint, which routes lead to.
	Gateway, Balancing bool
	Subnets, ENIs      []string
	// SecurityGroups and RouteTables hold sorted IDs.
	SecurityGroups, RouteTables []string
	PrivateDNS                  bool
	// DNSNames holds the names that it answers to, as DNSName gives them. The regional one that AWS generated comes first.
	DNSNames []string
	// Policy is the PolicyDigest of its policy, or empty.
	Policy string
}

// Down reports whether the endpoint's state keeps it from carrying traffic.
func (e *LiveEndpoint) Down() bool {
	return slices.Contains([]string{"pendingacceptance", "rejected", "failed", "expired"}, e.State)
}

// LiveENI is a network interface.
type LiveENI struct {
	ID, VPC, Subnet, Zone string
	// Endpoint is the endpoint that its description names.
	Endpoint   string
	Owner      Owner
	Primary    netip.Addr
	IPv4, IPv6 []netip.Addr
	Prefixes   []netip.Prefix
	// Public is set if it has a public IPv4 address.
	Public bool
	// Instance is empty unless the ENI is attached to one.
	Instance        string
	Device          int32
	SourceDestCheck bool
	// SecurityGroups holds sorted IDs.
	SecurityGroups []string
}

// Holds reports whether the ENI has an address, itself or within a delegated prefix.
func (e *LiveENI) Holds(addr netip.Addr) bool {
	return slices.Contains(e.IPv4, addr) || slices.Contains(e.IPv6, addr) ||
		slices.ContainsFunc(e.Prefixes, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// LiveSubnet is a subnet.
type LiveSubnet struct {
	ID, VPC, Owner, Zone, ZoneID string
	CIDR, IPv6CIDR               netip.Prefix
	PublicIP, AssignIPv6         bool
}

// LiveVPC is a VPC.
type LiveVPC struct {
	Owner string
	CIDRs []netip.Prefix
}

// LiveInstance is an instance that has not been terminated.
type LiveInstance struct {
	State string
	// These describe its primary ENI.
	VPC, Subnet, ENI string
	Address          netip.Addr
	SecurityGroups   []string
	Public           bool
}

// LiveFlag is a setting that takes a call of its own.
type LiveFlag struct{ On bool }

// LiveTargetGroup is a target group.
type LiveTargetGroup struct {
	ARN, VPC string
	// Type is "ip", "instance", "lambda" or "alb".
	Type         string
	Port         int
	IPv6         bool
	HealthChecks bool
	Balancers    []string
	// Protocol is "tcp", "https", "tcp_udp" and so on.
	Protocol    string
	HealthCheck HealthCheck
}

// HealthCheck is how a group's targets are checked. Port is a number or "traffic-port". Only HTTP and HTTPS have a Path and a Matcher.
type HealthCheck struct{ Protocol, Port, Path, Matcher string }

// PortOf returns the port on which a target that is registered with a port is checked.
func (h HealthCheck) PortOf(registered int) int {
	if port, err := strconv.Atoi(h.Port); err == nil {
		return port
	}
	return registered
}

// LiveTarget is a registration and its health.
type LiveTarget struct {
	ID    string
	Port  int
	State string
	// Reason is AWS's code for a state other than healthy, such as "Target.Timeout".
	Reason string
}

// LiveTransitRouteTable is a transit gateway route table that has not been deleted.
type LiveTransitRouteTable struct{ DefaultAssociation, DefaultPropagation bool }

// LiveTGWAttachment is a transit gateway attachment in any state.
type LiveTGWAttachment struct {
	ID                  string
	State, GatewayOwner string
	Gateway             string
	// Resource is the ID of what is attached, such as a VPC.
	Resource, ResourceOwner string
	// RouteTable is the route table that it is associated with, or empty. Only
	// TGWAttachments gives it, and only the gateway's owner is sure to see it.
	RouteTable string
	// Only VPCAttachments gives Subnets and ApplianceMode.
	Subnets       []string
	ApplianceMode bool
}

// Ended reports whether it has been deleted or rejected, or has failed.
func (a *LiveTGWAttachment) Ended() bool {
	return slices.Contains([]string{"deleted", "deleting", "failed", "failing", "rejected", "rejecting"}, a.State)
}

// LiveTransitRoute is a transit gateway route.
type LiveTransitRoute struct {
	// Destination is not valid for a route to a prefix list.
	Destination netip.Prefix
	Blackhole   bool
	Attachments []string
}
