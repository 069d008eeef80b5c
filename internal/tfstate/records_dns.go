package tfstate

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// isDNSName reports whether a normalized name has only the characters of a host name or a wildcard.
func isDNSName(name string) bool {
	return name != "" && len(name) <= 255 && !strings.ContainsFunc(name, func(c rune) bool { return !isHostCharacter(c) && c != '*' && c != '_' })
}

// dnsName returns a normalized name. Route 53 allows more characters than are kept, so another name is not malformed.
func (o object) dnsName(name string) string {
	if text := inventory.DNSName(o.text(name)); isDNSName(text) {
		return text
	}
	return ""
}

func isHostedZoneID(text string) bool {
	id := strings.TrimPrefix(text, "/hostedzone/")
	return id != "" && len(id) <= 32 && strings.Trim(id, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

func (r *recording) hostedZoneID(name string) string {
	return r.intern(strings.TrimPrefix(r.shaped(name, isHostedZoneID), "/hostedzone/"))
}

func (r *recording) hostedZone() bool {
	z := inventory.HostedZone{Origin: r.origin, ID: cmp.Or(r.hostedZoneID("zone_id"), r.hostedZoneID("id")), Private: r.isTrue("private_zone")}
	if !r.in.holdsSensitive("name") {
		z.Name = r.dnsName("name")
	}
	vpcs := []string{r.vpcID()}
	for _, block := range r.blocks("vpc") {
		vpcs = append(vpcs, r.intern(block.id("vpc_id", "vpc-")))
		// A zone has no region, but asking for it takes one.
		z.Scope.Region = max(z.Scope.Region, r.intern(inventory.RegionOf(block.text("vpc_region"))))
	}
	z.VPCs = inventory.Sorted(inventory.Without(vpcs, []string{""}))
	z.Private = z.Private || len(z.VPCs) > 0
	return keep(&r.state.HostedZones, z, z.ID)
}

func (r *recording) zoneAssociation() bool {
	a := inventory.ZoneAssociation{Origin: r.origin, HostedZone: r.hostedZoneID("zone_id"), VPC: r.vpcID(), ZoneOwner: account(r.text("owning_account"))}
	return keep(&r.state.ZoneAssociations, a, a.HostedZone, a.VPC)
}

func (r *recording) dnsRecord() bool {
	d := inventory.DNSRecord{Origin: r.origin, Type: oneOf(r.text("type"), "A", "AAAA", "CNAME"), SetID: r.text("set_identifier")}
	r.checkLists("records", "alias")
	if len(r.in.found) == 0 {
		// They were kept only if the state happened to list them before the attributes.
		d.Dependencies = nil
	}
	if d.Type == "" || r.in.holdsSensitive("name", "fqdn", "set_identifier", "records", "alias") {
		return true
	}
	if d.Type == "CNAME" {
		d.Values = r.list("records", anyText)
	} else {
		d.Values = r.list("records", isAddr)
	}

	// name may be relative to the zone.
	d.HostedZone, d.Name = r.hostedZoneID("zone_id"), cmp.Or(r.dnsName("fqdn"), r.dnsName("name"))
	for i, value := range d.Values {
		if d.Values[i] = inventory.DNSTarget(value); isAddr(value) {
			d.Values[i] = parseAddr(value).String()
		} else if !isDNSName(d.Values[i]) {
			return false
		}
	}
	d.Values = r.internAll(inventory.Sorted(d.Values))
	for _, block := range r.blocks("alias") {
		d.Alias = r.intern(inventory.DNSTarget(block.dnsName("name")))
	}
	d.Standby = slices.ContainsFunc(r.blocks("weighted_routing_policy"), func(b object) bool { return b.number("weight", 0) == 0 }) ||
		slices.ContainsFunc(r.blocks("failover_routing_policy"), func(b object) bool { return b.text("type") == "SECONDARY" })
	return keep(&r.state.DNSRecords, d, d.HostedZone, d.Name)
}

func (r *recording) resolverRule() bool {
	rule := inventory.ResolverRule{Origin: r.origin, ID: r.id("id", "rslvr-rr-"), Endpoint: r.id("resolver_endpoint_id", "rslvr-out-"), Targets: r.addressesIn("target_ip")}
	if !r.in.holdsSensitive("domain_name") {
		rule.Domain = r.dnsName("domain_name")
	}
	keep(&r.state.ResolverParts, inventory.ResolverPart{Origin: r.origin, ID: rule.ID, Domain: rule.Domain}, rule.ID)
	return len(rule.Targets) > 0 && keep(&r.state.ResolverRules, rule, rule.ID)
}

func (r *recording) resolverEndpoint() bool {
	id := r.idIf("id", "rslvr-in-", "rslvr-out-")
	return keep(&r.state.ResolverParts, inventory.ResolverPart{Origin: r.origin, ID: id}, id)
}

// addressesIn returns the single addresses in these attributes that are not sensitive.
func (r *recording) addressesIn(attributes ...string) []netip.Addr {
	var addrs []netip.Addr
	for _, f := range r.in.visible() {
		if f.form == inventory.FormAddress && slices.ContainsFunc(attributes, func(name string) bool { return within(f.path, name) }) {
			addrs = append(addrs, parseAddr(f.value))
		}
	}
	return inventory.SortedAddrs(addrs)
}
