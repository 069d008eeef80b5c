package tfstate

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

func (r *recording) securityGroup() bool {
	group := inventory.GroupInVPC{ID: r.idIf("id", "sg-"), VPC: r.vpcID()}
	if !keep(&r.state.SecurityGroups, group, group.ID, group.VPC) || r.origin.Data {
		return true
	}
	for _, direction := range []string{"ingress", "egress"} {
		if addrs := r.addressesIn(direction); len(addrs) > 0 {
			for _, block := range r.blocks(direction) {
				r.addFirewallRules(group.ID, direction == "egress", block, addrs)
			}
		}
	}
	return true
}

func (r *recording) securityGroupRule() bool {
	if addrs := r.addressesIn("cidr_blocks", "ipv6_cidr_blocks", "cidr_ipv4", "cidr_ipv6"); len(addrs) > 0 {
		r.addFirewallRules(r.id("security_group_id", "sg-"), strings.Contains(r.kind, "_egress_") || r.text("type") == "egress", r.object, addrs)
	}
	return true
}

// addFirewallRules records each of a rule's single addresses that is among the visible ones.
func (r *recording) addFirewallRules(group string, egress bool, from object, visible []netip.Addr) {
	rule := inventory.FirewallRule{Origin: r.origin, SecurityGroup: r.intern(group), Egress: egress,
		Protocol: ipProtocol(cmp.Or(from.text("protocol"), from.text("ip_protocol"))), FromPort: -1, ToPort: -1}
	if oneOf(rule.Protocol, "tcp", "udp", "icmp", "icmpv6") != "" {
		rule.FromPort, rule.ToPort = from.number("from_port", -1), from.number("to_port", -1)
	}
	cidrs := slices.Concat(from.list("cidr_blocks", anyText), from.list("ipv6_cidr_blocks", anyText), []string{from.text("cidr_ipv4"), from.text("cidr_ipv6")})
	for _, cidr := range cidrs {
		rule.Addr = inventory.SingleAddress(cidr)
		if _, ok := slices.BinarySearchFunc(visible, rule.Addr, netip.Addr.Compare); ok {
			keep(&r.state.FirewallRules, rule, group, rule.Protocol)
		}
	}
}

var ipProtocols = map[string]string{"all": "-1", "6": "tcp", "17": "udp", "1": "icmp", "58": "icmpv6"}

// ipProtocol returns a protocol as EC2 reports it, or "".
func ipProtocol(text string) string {
	text = strings.ToLower(text)
	if name := cmp.Or(ipProtocols[text], oneOf(text, "tcp", "udp", "icmp", "icmpv6", "-1")); name != "" {
		return name
	}
	if _, err := strconv.ParseUint(text, 10, 8); err != nil {
		return ""
	}
	return text
}

// prefixList records a list with its own entries, or one entry of a list.
func (r *recording) prefixList() bool {
	entry := inventory.PrefixListEntry{Origin: r.origin, List: r.intern(cmp.Or(r.id("prefix_list_id", "pl-"), r.idIf("id", "pl-")))}
	for _, entry.Addr = range r.addressesIn("entry", "cidr") {
		keep(&r.state.PrefixListEntries, entry, entry.List)
	}
	return true
}
