package audittest

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// Names is a private zone for a link, with a security group that allows the link's addresses out.
type Names struct {
	Zone *fakeaws.HostedZone
	// Alias points at the load balancer, and Addresses holds the endpoint's addresses.
	Alias, Addresses *fakeaws.RecordSet
	Firewall         *fakeaws.SecurityGroup
	rules            []fakeaws.FirewallRule
}

// The names of the two records.
const (
	AliasName     = "api.corp.internal"
	AddressesName = "direct.corp.internal"
)

// Names builds the zone and the group in the network's VPC. The group is attached to nothing.
func (n *Network) Names(l *Link) Names {
	zone := n.VPC.Owner.HostedZone("corp.internal", n.VPC)
	rules := AllowOut(l.IPs...)
	return Names{zone, zone.Alias(AliasName, l.Balancer.DNSName), zone.RecordSet(AddressesName, "A", l.IPs...),
		n.VPC.SecurityGroup("clients").SetEgress(rules...), rules}
}

// AllowOut returns a rule for port 443 of each address.
func AllowOut(addresses ...string) (rules []fakeaws.FirewallRule) {
	for _, addr := range addresses {
		rules = append(rules, fakeaws.TCP(443, addr+"/32"))
	}
	return rules
}

// DNS records the zone and its records.
func (n Names) DNS() []fakeaws.Resource {
	return []fakeaws.Resource{n.Zone.Record("aws_route53_zone.corp"), n.Alias.Record("aws_route53_record.api"), n.Addresses.Record("aws_route53_record.direct")}
}

// Rules records the group, and each of its rules as a resource of its own.
func (n Names) Rules() []fakeaws.Resource {
	records := []fakeaws.Resource{n.Firewall.Record("aws_security_group.clients")}
	for i, rule := range n.rules {
		records = append(records, n.Firewall.RecordRule(fmt.Sprintf("aws_vpc_security_group_egress_rule.api[%d]", i), rule))
	}
	return records
}
