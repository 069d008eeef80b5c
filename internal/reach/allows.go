package reach

import (
	"fmt"
	"iter"
	"net/netip"
	"slices"

	"go4.org/netipx"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Traffic is what a firewall is asked about. It can stand for many packets.
type Traffic struct {
	Egress bool
	inventory.Service
	// Peer is the other side's range, and PeerGroups are its security groups.
	Peer       netip.Prefix
	PeerGroups []string
}

// Decision is a firewall's answer.
type Decision struct {
	Verdict Verdict
	// Of and Entry give the first rule that allowed the traffic or, unless all of it gets through, the first that denied any.
	// Entry is nil if no rule matched.
	Of    string
	Entry fmt.Stringer
	// allowed holds the addresses for which some port is open.
	allowed []netipx.IPRange
}

// Firewall is a host's security groups together, or a network ACL. In both, the first rule that matches decides, and what matches none is denied.
type Firewall iter.Seq[Rule]

// Rule is a firewall's rule for one range or security group.
type Rule struct {
	Of           string
	Entry        fmt.Stringer
	Egress, Deny bool
	inventory.Service
	CIDR  netip.Prefix
	Group string
	// Unknown stands for rules that could not be read.
	Unknown bool
}

// box is the packets between a range of addresses and a range of ports.
type box struct {
	netipx.IPRange
	low, high int
}

// split returns the part of b that lies in other, if there is one, and appends the other parts to rest.
func (b box) split(other box, rest []box) (within box, overlaps bool, _ []box) {
	if !b.Overlaps(other.IPRange) || b.high < other.low || other.high < b.low {
		return box{}, false, append(rest, b)
	}
	from, to := b.From(), b.To()
	if from.Less(other.From()) {
		rest, from = append(rest, box{netipx.IPRangeFrom(from, other.From().Prev()), b.low, b.high}), other.From()
	}
	if other.To().Less(to) {
		rest, to = append(rest, box{netipx.IPRangeFrom(other.To().Next(), to), b.low, b.high}), other.To()
	}
	within = box{netipx.IPRangeFrom(from, to), max(b.low, other.low), min(b.high, other.high)}
	if b.low < within.low {
		rest = append(rest, box{within.IPRange, b.low, within.low - 1})
	}
	if within.high < b.high {
		rest = append(rest, box{within.IPRange, within.high + 1, b.high})
	}
	return within, true, rest
}

// Allows says how much of some traffic a firewall lets through.
func Allows(firewall Firewall, t Traffic) Decision {
	whole := box{netipx.RangeOfPrefix(t.Peer), t.FromPort, t.ToPort}
	// Closing a few well-known ports, such as 3389, within the range that replies use costs next to no connections.
	matters := func(b box) bool { return !isReplies(t.Service) || (b.high-b.low+1)*100 > whole.high-whole.low }
	var allowed, denied Decision
	anyDenied, unknown := false, false
	undecided := []box{whole}
	for rule := range firewall {
		if unknown = unknown || rule.Unknown; rule.Unknown || rule.Egress != t.Egress || rule.Protocol != inventory.AnyProtocol && rule.Protocol != t.Protocol {
			continue
		}
		matched := box{netipx.RangeOfPrefix(rule.CIDR), rule.FromPort, rule.ToPort}
		if rule.Group != "" && slices.Contains(t.PeerGroups, rule.Group) {
			matched.IPRange = whole.IPRange
		}
		var rest []box
		for _, b := range undecided {
			var overlaps bool
			switch b, overlaps, rest = b.split(matched, rest); {
			case !overlaps || !matters(b):
			case !rule.Deny:
				if allowed.allowed = append(allowed.allowed, b.IPRange); allowed.Entry == nil {
					allowed.Of, allowed.Entry = rule.Of, rule.Entry
				}
			case !anyDenied:
				anyDenied, denied.Of, denied.Entry = true, rule.Of, rule.Entry
			}
		}
		if undecided = rest; len(undecided) == 0 {
			break
		}
	}
	switch denied.allowed = allowed.allowed; {
	case !anyDenied && !slices.ContainsFunc(undecided, matters):
		return allowed
	case unknown:
		denied.Verdict = Unknown
	case len(allowed.allowed) > 0:
		denied.Verdict = Some
	default:
		denied.Verdict = None
	}
	return denied
}

// The ports that replies come back to: those that Linux picks from, and those that load balancers and NAT gateways do.
const (
	lowHostPort, highHostPort = 32768, 60999
	lowManagedPort            = 1024
)

// repliesTo returns the service of the replies to a host's requests.
func repliesTo(h *Host, request inventory.Service) inventory.Service {
	const echoReply, echoReply6 = 0, 129
	switch {
	case request.Protocol == "icmp":
		return inventory.Port(request.Protocol, echoReply)
	case request.Protocol == "icmpv6":
		return inventory.Port(request.Protocol, echoReply6)
	case request.Protocol != "tcp" && request.Protocol != "udp":
		return request
	case h.Managed:
		return inventory.Service{Protocol: request.Protocol, FromPort: lowManagedPort, ToPort: inventory.MaxPort}
	}
	return inventory.Service{Protocol: request.Protocol, FromPort: lowHostPort, ToPort: highHostPort}
}

func isReplies(s inventory.Service) bool {
	return s.FromPort == lowHostPort && s.ToPort == highHostPort || s.FromPort == lowManagedPort && s.ToPort == inventory.MaxPort
}

// Groups returns the firewall of some security groups together. It reads a prefix list only if it comes to that rule.
func (e Evaluator) Groups(scope inventory.Scope, ids []string, wanted Traffic) Firewall {
	return func(yield func(Rule) bool) {
		for _, id := range ids {
			group, presence := e.SecurityGroup(scope, id)
			// A group that a host has cannot be gone, so one that is not found is another account's.
			if presence != inventory.Present && !yield(Rule{Unknown: true}) {
				return
			}
			for i := 0; group != nil && i < len(group.Rules); i++ {
				if !e.yieldGroupRule(scope, id, &group.Rules[i], wanted, yield) {
					return
				}
			}
		}
	}
}

func (e Evaluator) yieldGroupRule(scope inventory.Scope, group string, r *inventory.GroupRule, wanted Traffic, yield func(Rule) bool) bool {
	rule := Rule{Of: group, Entry: r, Egress: r.Egress, Service: r.Service, CIDR: r.CIDR, Group: r.SecurityGroup}
	switch {
	case r.Egress != wanted.Egress || r.Protocol != inventory.AnyProtocol && r.Protocol != wanted.Protocol || r.ToPort < wanted.FromPort || wanted.ToPort < r.FromPort:
		return true
	case r.PrefixList == "":
		return yield(rule)
	}
	cidrs, presence := e.PrefixList(scope, r.PrefixList)
	for _, rule.CIDR = range cidrs {
		if !yield(rule) {
			return false
		}
	}
	return presence == inventory.Present || yield(Rule{Unknown: true})
}

// ACLRules returns the firewall of a network ACL, which is nil if it is not known.
func ACLRules(acl *inventory.LiveNetworkACL) Firewall {
	return func(yield func(Rule) bool) {
		if acl == nil {
			yield(Rule{Unknown: true})
			return
		}
		for i := range acl.Entries {
			if e := &acl.Entries[i]; !yield(Rule{Of: acl.ID, Entry: e, Egress: e.Egress, Deny: e.Deny, Service: e.Service, CIDR: e.CIDR}) {
				return
			}
		}
	}
}

// Anything is the service of a hop that could be meant for any traffic. An ACL is open for it unless it lets nothing through.
var Anything inventory.Service

func allowsAnything(acl *inventory.LiveNetworkACL, t Traffic) (first Decision) {
	for i, protocol := range []string{"tcp", "udp", "icmp"} {
		t.Service = inventory.NewService(protocol, -1, -1)
		d := Allows(ACLRules(acl), t)
		if d.Verdict == Some {
			return Decision{}
		}
		if d.Verdict != None {
			return d
		}
		if i == 0 {
			first = d
		}
	}
	return first
}

func (e Evaluator) groupStep(h *Host, t Traffic) (Step, Decision) {
	d := Allows(e.Groups(h.Scope, h.Groups, t), t)
	s := Step{Kind: SecurityGroup, IDs: h.Groups, Verdict: d.Verdict, Entry: d.Entry, Traffic: t}
	if d.Entry != nil {
		s.IDs = []string{d.Of}
	}
	return s, d
}

func (e Evaluator) aclStep(vpc inventory.VPCPlace, subnet string, t Traffic) (Step, Decision) {
	acl := e.ACL(vpc, subnet)
	d := Allows(ACLRules(acl), t)
	if t.Service == Anything {
		d = allowsAnything(acl, t)
	}
	s := Step{Kind: NetworkACL, IDs: []string{subnet}, Verdict: d.Verdict, Entry: d.Entry, Traffic: t}
	if acl != nil {
		s.IDs = []string{acl.ID, subnet}
	}
	return s, d
}
