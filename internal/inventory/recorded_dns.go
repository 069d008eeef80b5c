package inventory

import (
	"fmt"
	"net/netip"
)

// HostedZone is a recorded Route 53 zone. Facts.Homes lists the accounts in which to look for it.
type HostedZone struct {
	Origin
	ID, Name string
	Private  bool
	// VPCs leaves out those that ZoneAssociations added since the last refresh.
	VPCs []string
}

// Links implements Record. A zone's VPC may be another account's, and a zone has no region of its own.
func (z *HostedZone) Links() Links { return Links{SameRegion: z.VPCs} }

// ZoneAssociation adds a VPC to a private zone.
type ZoneAssociation struct {
	Origin
	HostedZone, VPC string
	// ZoneOwner is the zone's account, if recorded.
	ZoneOwner string
}

// Links implements Record.
func (a *ZoneAssociation) Links() Links { return Links{SameScope: []string{a.VPC}} }

// DNSRecord is a managed A, AAAA or CNAME record.
// Its name is as DNSName returns it, and what it points at as DNSTarget does.
type DNSRecord struct {
	Origin
	HostedZone string
	// Name is fully qualified.
	Name, Type, SetID string
	// Values is sorted. It is empty for an alias.
	Values []string
	Alias  string
	// Standby marks a failover secondary, or a weight of 0.
	Standby bool
}

// Links implements Record.
func (*DNSRecord) Links() Links { return Links{} }

// ResolverRule is a managed Route 53 Resolver rule that forwards to addresses.
type ResolverRule struct {
	Origin
	ID, Domain string
	// Endpoint is the outbound Resolver endpoint. Placement fills in its VPC if a state records it.
	Endpoint, VPC string
	Targets       []netip.Addr
}

// Links implements Record.
func (*ResolverRule) Links() Links { return Links{} }

// FirewallRule is one single address in a security group rule.
type FirewallRule struct {
	Origin
	// Placement fills in the group's VPC if a state records it.
	SecurityGroup, VPC string
	Egress             bool
	Service
	Addr netip.Addr
}

// Links implements Record.
func (r *FirewallRule) Links() Links { return Links{SameRegion: []string{r.VPC}} }

// PrefixListEntry is one single address in a managed prefix list.
type PrefixListEntry struct {
	Origin
	List string
	Addr netip.Addr
}

// Links implements Record.
func (e *PrefixListEntry) Links() Links { return Links{ID: e.List} }

// String names the record for a message.
func (r *DNSRecord) String() string {
	if r.SetID != "" {
		return fmt.Sprintf("DNS record %s (%s, set %s)", r.Name, r.Type, r.SetID)
	}
	return fmt.Sprintf("DNS record %s (%s)", r.Name, r.Type)
}
