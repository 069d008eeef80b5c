package inventory

import "net/netip"

// The questions about firewall rules.
var (
	SecurityGroups = Topic[*LiveSecurityGroup]{Kind: "security group", Check: CheckFirewall}
	// PrefixLists lists the entries of a managed prefix list.
	PrefixLists = Topic[[]netip.Prefix]{Kind: "prefix list", Check: CheckFirewall}
	NetworkACLs = Topic[*LiveNetworkACL]{Kind: "network acl", Check: CheckFirewall}
	// NetworkACLsOfVPC lists every network ACL of a VPC.
	NetworkACLsOfVPC = Topic[[]*LiveNetworkACL]{Kind: "network acls of vpc", Check: CheckFirewall}
)

// LiveSecurityGroup is a security group.
type LiveSecurityGroup struct {
	ID, Name, VPC string
	Rules         []GroupRule
}

// LiveNetworkACL is a network ACL.
type LiveNetworkACL struct {
	ID, VPC string
	Default bool
	// Subnets is sorted. Entries is in the order of their numbers, and leaves out the final denials.
	Subnets []string
	Entries []ACLEntry
}
