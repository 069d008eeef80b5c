package tfstate

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

func (r *recording) securityGroup() bool {
	group := inventory.GroupInVPC{ID: r.idIf("id", "sg-"), VPC: r.vpcID()}
	r.groupRules(group)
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
	group, egress := r.id("security_group_id", "sg-"), strings.Contains(r.kind, "_egress_") || r.text("type") == "egress"
	r.standaloneRule(group, egress)
	if addrs := r.addressesIn("cidr_blocks", "ipv6_cidr_blocks", "cidr_ipv4", "cidr_ipv6"); len(addrs) > 0 {
		r.addFirewallRules(group, egress, r.object, addrs)
	}
	return true
}

// addFirewallRules records each of a rule's single addresses that is among the visible ones.
func (r *recording) addFirewallRules(group string, egress bool, from object, visible []netip.Addr) {
	for _, rule := range r.rulesIn(from, group, egress) {
		if _, ok := slices.BinarySearchFunc(visible, rule.CIDR.Addr(), netip.Addr.Compare); ok && rule.CIDR.IsSingleIP() {
			keep(&r.state.FirewallRules, inventory.FirewallRule{Origin: r.origin, SecurityGroup: r.intern(group), Egress: egress, Service: rule.Service, Addr: rule.CIDR.Addr()}, group)
		}
	}
}

// prefixList records a list with its own entries, or one entry of a list.
func (r *recording) prefixList() bool {
	entry := inventory.PrefixListEntry{Origin: r.origin, List: r.intern(cmp.Or(r.id("prefix_list_id", "pl-"), r.idIf("id", "pl-")))}
	r.listCIDRs(entry.List)
	for _, entry.Addr = range r.addressesIn("entry", "cidr") {
		keep(&r.state.PrefixListEntries, entry, entry.List)
	}
	return true
}
