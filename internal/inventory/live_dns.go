package inventory

import (
	"regexp"
	"strconv"
	"strings"
)

// Route 53 has no regions. Ask with the region of whatever the answer is for:
// it chooses the partition, and one account's questions share their calls.
var (
	// HostedZones finds a zone among those that the account owns. The key has no "/hostedzone/" prefix.
	HostedZones = Topic[*LiveHostedZone]{Kind: "hosted zone", Check: CheckDNS}
	// HostedZoneVPCs lists the VPCs of a private zone. Ask it only of the account that HostedZones found it in.
	HostedZoneVPCs = Topic[[]ZoneVPC]{Kind: "hosted zone vpcs", Check: CheckDNS}
	// RecordSets lists every record set of one name (the key, as DNSName gives it)
	// within a hosted zone, whatever its type and set identifier. It is Absent if
	// there is none. Ask it only of the account that HostedZones found the zone in.
	RecordSets = Topic[[]LiveRecordSet]{Kind: "record sets", Check: CheckDNS}
)

// LiveHostedZone is a Route 53 hosted zone.
type LiveHostedZone struct {
	ID, Name string
	Private  bool
}

// ZoneVPC is a VPC that a private zone answers in.
type ZoneVPC struct{ ID, Region string }

// LiveRecordSet is a Route 53 record set.
type LiveRecordSet struct {
	// Type is in capitals, such as "A".
	Name, Type, SetIdentifier string
	// Values holds the sorted addresses of an A or AAAA record, or the name in a
	// CNAME. The values of other types are not kept.
	Values []string
	// Alias is the name that an alias record points at.
	Alias string
	// Weight is nil unless the record is weighted.
	Weight *int
	// Failover is "primary", "secondary" or empty.
	Failover string
}

var octalEscape = regexp.MustCompile(`\\[0-3][0-7][0-7]`)

// DNSName returns the form in which record names are compared: in lower case,
// without the trailing dot, and with Route 53's escapes, such as \052 for *, undone.
func DNSName(name string) string {
	if strings.Contains(name, `\`) {
		name = octalEscape.ReplaceAllStringFunc(name, func(escape string) string {
			// The pattern admits only what fits a byte.
			code, _ := strconv.ParseUint(escape[1:], 8, 8)
			return string([]byte{byte(code)})
		})
	}
	return strings.ToLower(strings.TrimSuffix(name, "."))
}

// DNSTarget is DNSName for what an alias or CNAME points at, where a load
// balancer's name means the same with and without "dualstack.".
func DNSTarget(name string) string { return strings.TrimPrefix(DNSName(name), "dualstack.") }

// The questions about Route 53 Resolver, and about a VPC's two DNS settings.
var (
	ResolverEndpoints = Topic[struct{}]{Kind: "resolver endpoint", Check: CheckDNS}
	ResolverRules     = Topic[*LiveResolverRule]{Kind: "resolver rule", Check: CheckDNS}
	// ResolverRuleVPCs lists those of the account's VPCs that a rule is associated with. It is Absent if there is none.
	ResolverRuleVPCs = Topic[[]string]{Kind: "resolver rule vpcs", Check: CheckDNS}
	DNSSupport       = Topic[*LiveFlag]{Kind: "dns support", Check: CheckDNS}
	DNSHostnames     = Topic[*LiveFlag]{Kind: "dns hostnames", Check: CheckDNS}
)

// LiveResolverRule is a Resolver rule, with the sorted addresses that it forwards to.
type LiveResolverRule struct{ Targets []string }
