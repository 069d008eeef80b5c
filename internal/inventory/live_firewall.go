package inventory

import "net/netip"

// The questions about firewall rules.
var (
	SecurityGroups = Topic[*LiveSecurityGroup]{Kind: "security group", Check: CheckFirewall}
	// PrefixLists lists the entries of a managed prefix list.
	PrefixLists = Topic[[]netip.Prefix]{Kind: "prefix list", Check: CheckFirewall}
)

// LiveSecurityGroup is a security group.
type LiveSecurityGroup struct {
	ID, Name, VPC   string
	Ingress, Egress []LiveFirewallRule
}

// LiveFirewallRule is a security group rule with one peer: a CIDR, a security group or a prefix list.
type LiveFirewallRule struct {
	// Protocol is "tcp", "udp", "-1" for all, or another name or number.
	Protocol         string
	FromPort, ToPort int

	CIDR                      netip.Prefix
	SecurityGroup, PrefixList string
}

// Opens reports whether the rule covers a port of "tcp" or "udp".
func (r LiveFirewallRule) Opens(protocol string, port int) bool {
	return r.Protocol == "-1" || r.Protocol == protocol && r.FromPort <= port && port <= r.ToPort
}
