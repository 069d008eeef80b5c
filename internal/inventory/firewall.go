package inventory

import (
	"cmp"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

// Service is a protocol with a range of ports. States and AWS write the same one in several ways, so make it with NewService.
type Service struct {
	// Protocol is "tcp", "udp", "icmp", "icmpv6", AnyProtocol, or a number.
	Protocol string
	// For ICMP the ports are types. For a protocol that has neither, they are the whole range.
	FromPort, ToPort int
}

// AnyProtocol is EC2's name for all protocols.
const AnyProtocol = "-1"

// MaxPort is the highest port.
const MaxPort = 65535

var protocolNames = map[string]string{"all": AnyProtocol, "6": "tcp", "17": "udp", "1": "icmp", "58": "icmpv6"}

// NewService returns a service in the form in which it is compared. For ICMP, from is the type, or -1 for all.
// The Protocol is "" if the text is no protocol.
func NewService(protocol string, from, to int) Service {
	protocol = strings.ToLower(protocol)
	switch protocol = cmp.Or(protocolNames[protocol], protocol); protocol {
	case "tcp", "udp":
		if from >= 0 && to >= 0 {
			return Service{protocol, from, to}
		}
	case "icmp", "icmpv6":
		if from >= 0 {
			return Service{protocol, from, from}
		}
	case AnyProtocol:
	default:
		if _, err := strconv.ParseUint(protocol, 10, 8); err != nil {
			return Service{}
		}
	}
	return Service{protocol, 0, MaxPort}
}

// Port returns the service of one port.
func Port(protocol string, port int) Service { return Service{protocol, port, port} }

// String gives it as in "TCP port 443".
func (s Service) String() string {
	name := strings.ToUpper(s.Protocol)
	switch {
	case s.Protocol == AnyProtocol || s.Protocol == "":
		return "all traffic"
	case name == s.Protocol:
		return "protocol " + name
	case s.FromPort == 0 && s.ToPort == MaxPort:
		return "all " + name
	case strings.HasPrefix(s.Protocol, "icmp"):
		return fmt.Sprintf("%s type %d", name, s.FromPort)
	case s.FromPort == s.ToPort:
		return fmt.Sprintf("%s port %d", name, s.FromPort)
	}
	return fmt.Sprintf("%s ports %d-%d", name, s.FromPort, s.ToPort)
}

// GroupRule is a security group rule with one peer: a CIDR, a security group or a prefix list.
type GroupRule struct {
	Egress bool
	Service
	CIDR                      netip.Prefix
	SecurityGroup, PrefixList string
}

// Peer returns the CIDR or the ID that the rule names.
func (r GroupRule) Peer() string { return cmp.Or(r.SecurityGroup, r.PrefixList, r.CIDR.String()) }

// String gives it as in "inbound rule for TCP port 443 from 10.0.0.0/16".
func (r GroupRule) String() string {
	direction, preposition := Direction(r.Egress)
	return fmt.Sprintf("%s rule for %s %s %s", direction, r.Service, preposition, r.Peer())
}

// ACLEntry is an entry of a network ACL.
type ACLEntry struct {
	Number       int
	Egress, Deny bool
	Service
	CIDR netip.Prefix
}

// LastACLNumber is the highest number that an entry can be given. Those above it are AWS's final denials.
const LastACLNumber = 32766

// String gives it as in "inbound entry 100, which allows TCP port 443 from 10.0.0.0/16".
func (e ACLEntry) String() string {
	direction, preposition := Direction(e.Egress)
	action := "allows"
	if e.Deny {
		action = "denies"
	}
	return fmt.Sprintf("%s entry %d, which %s %s %s %s", direction, e.Number, action, e.Service, preposition, e.CIDR)
}

// Direction returns "inbound" and "from", or "outbound" and "to".
func Direction(egress bool) (direction, preposition string) {
	if egress {
		return "outbound", "to"
	}
	return "inbound", "from"
}
