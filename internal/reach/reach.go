// Package reach says whether traffic gets from one place in a network to another and back, and what stops it.
// It knows the network only through an interface, so the same code judges what is live, recorded or planned.
package reach

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Network is what the evaluator needs to know. Each method also says whether its answer is known, and whether the thing exists.
type Network interface {
	SecurityGroup(scope inventory.Scope, id string) (*inventory.LiveSecurityGroup, inventory.Presence)
	PrefixList(scope inventory.Scope, id string) ([]netip.Prefix, inventory.Presence)
	Subnets(vpc inventory.VPCPlace) ([]*inventory.LiveSubnet, inventory.Presence)
	// ACL and RouteTable return those that a subnet uses, or nil if that is not known.
	ACL(vpc inventory.VPCPlace, subnet string) *inventory.LiveNetworkACL
	RouteTable(vpc inventory.VPCPlace, subnet string) *inventory.LiveRouteTable
	// Gateway returns what has an ID that inventory.GatewayTopic knows. A VPC of it that cannot be looked into has no scope.
	Gateway(scope inventory.Scope, id string) (*inventory.LiveGateway, inventory.Presence)
	// Attachment returns a VPC's attachment to a transit gateway, with its subnets.
	Attachment(vpc inventory.VPCPlace, gateway string) (*inventory.LiveTGWAttachment, inventory.Presence)
	// Transit returns a transit gateway as seen from a scope that has an attachment to it. It is nil, though present, if it is another party's.
	Transit(scope inventory.Scope, gateway string) (Transit, inventory.Presence)
	// HostAt returns what has an address in a VPC.
	HostAt(vpc inventory.VPCPlace, addr netip.Addr) (Host, inventory.Presence)
}

// Transit is a transit gateway, as its owner sees it.
type Transit interface {
	// Attachment returns one of its attachments with its route table, or nil.
	Attachment(id string) *inventory.LiveTGWAttachment
	// Routes returns those of a table, which are exact only for one destination. It returns nil if they are not known.
	Routes(table string, to netip.Prefix) *inventory.LiveTransitRoutes
	// Beyond returns where the VPC or the peer gateway behind an attachment is. It is incomplete if that cannot be looked into.
	Beyond(a *inventory.LiveTGWAttachment) inventory.Scope
	// PeeringWith returns its peering attachment to another gateway, or nil.
	PeeringWith(gateway string) *inventory.LiveTGWAttachment
}

// Host is one end of a connection: an ENI, or any host in a subnet.
type Host struct {
	// ID is that of the ENI or instance, if it is one.
	ID     string
	VPC    inventory.VPCPlace
	Subnet string
	// Range is its address or, if that is not known, its subnet's range.
	Range netip.Prefix
	// Groups are its security groups, which lie in Scope. A host with none is not filtered.
	Groups []string
	Scope  inventory.Scope
	// Public is set if it has a public IPv4 address.
	Public bool
	// Managed marks a load balancer's node or a NAT gateway, which take replies on more ports than other hosts do.
	Managed bool
	// Owner is what an ENI belongs to.
	Owner inventory.Owner
}

// Single returns the range of one address.
func Single(addr netip.Addr) netip.Prefix { return netip.PrefixFrom(addr, addr.BitLen()) }

// Verdict says how much of some traffic gets through.
type Verdict int

// The verdicts, from the best to the worst.
const (
	All Verdict = iota
	Unknown
	Some
	None
)

// Kind says what sort of thing a step passes.
type Kind string

// The kinds of step.
const (
	SecurityGroup Kind = "security-group"
	NetworkACL    Kind = "network-acl"
	Route         Kind = "route"
	Gateway       Kind = "next-hop"
	Attachment    Kind = "transit-gateway-attachment"
	TransitRoute  Kind = "transit-gateway-route"
	Destination   Kind = "address"
	Zone          Kind = "zone"
)

// Step is one thing that traffic passes, or that stops it.
type Step struct {
	Kind Kind
	// IDs holds the ID of the ACL, table or gateway, or those of a host's security groups.
	IDs     []string
	Verdict Verdict
	// Entry is the rule, entry or route that decided, if one did. It belongs to the first of IDs.
	Entry fmt.Stringer
	// Fault says what is wrong with a step that is no firewall's, and completes a sentence that starts with its name.
	Fault string
	// Traffic is what a firewall was asked about.
	Traffic Traffic
	// Reply marks a step on the way back.
	Reply bool
}

// Trace is the way of one connection, there and back.
type Trace struct {
	// Steps are in order, and end at the first that lets nothing through.
	Steps []Step
	// Verdict is the worst of theirs.
	Verdict Verdict
	// End names where the way leaves what can be seen, if it does.
	End string
	// Reached is the host at the destination, if the way got to one.
	Reached *Host
}

// Obstacle returns the first of the steps that give the trace its verdict, or nil if it is open.
func (t *Trace) Obstacle() *Step {
	if i := slices.IndexFunc(t.Steps, func(s Step) bool { return s.Verdict == t.Verdict }); i >= 0 && t.Verdict != All {
		return &t.Steps[i]
	}
	return nil
}

// Add notes a step, and reports whether traffic may get past it.
func (t *Trace) Add(s Step) bool {
	if t.Verdict != None {
		t.Steps, t.Verdict = append(t.Steps, s), max(t.Verdict, s.Verdict)
	}
	return t.Verdict != None
}

// Evaluator judges traffic in one view of a network.
type Evaluator struct {
	Network
	// NoFirewalls leaves out security groups and ACLs, and NoRoutes all that lies between two subnets.
	NoFirewalls, NoRoutes bool
}
