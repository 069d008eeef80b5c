package tfstate

import (
	"cmp"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
)

// entries starts the record of what the instance says of a parent's list, from the named attributes.
func entries[E comparable](r *recording, parent string, inline bool, attributes ...string) inventory.Entries[E] {
	return inventory.Entries[E]{Origin: r.origin, Parent: r.intern(parent), Inline: inline, Sensitive: r.in.holdsSensitive(attributes...)}
}

// groupRules records a security group with its inline rules. A lookup only places the group.
func (r *recording) groupRules(group inventory.GroupInVPC) {
	e := entries[inventory.GroupRule](r, group.ID, true, "ingress", "egress")
	e.Near = group.VPC
	r.supplies(group.ID)
	for _, direction := range []string{"ingress", "egress"} {
		for _, block := range r.blocks(direction) {
			if !r.origin.Data {
				e.Values = append(e.Values, r.rulesIn(block, group.ID, direction == "egress")...)
			}
		}
	}
	keep(&r.state.GroupRules, e, e.Parent)
}

func (r *recording) standaloneRule(group string, egress bool) {
	e := entries[inventory.GroupRule](r, group, false, "cidr_blocks", "ipv6_cidr_blocks", "cidr_ipv4", "cidr_ipv6", "from_port", "to_port")
	e.Values = r.rulesIn(r.object, group, egress)
	e.EntryID = r.idIf("security_group_rule_id", "sgr-")
	keep(&r.state.GroupRules, e, e.Parent)
}

// rulesIn makes a rule for each peer of an inline block, or of any of the three kinds of rule resource.
func (r *recording) rulesIn(from object, group string, egress bool) (rules []inventory.GroupRule) {
	service := inventory.NewService(cmp.Or(from.text("protocol"), from.text("ip_protocol")), from.number("from_port", -1), from.number("to_port", -1))
	if service.Protocol = r.intern(service.Protocol); service.Protocol == "" {
		return nil
	}
	var peers []string
	for _, name := range []string{"cidr_blocks", "ipv6_cidr_blocks", "security_groups", "prefix_list_ids"} {
		peers = append(peers, from.list(name, anyText)...)
	}
	for _, name := range []string{"cidr_ipv4", "cidr_ipv6", "source_security_group_id", "referenced_security_group_id", "prefix_list_id"} {
		peers = append(peers, from.text(name))
	}
	if from.isTrue("self") {
		peers = append(peers, group)
	}
	for _, peer := range peers {
		rule := inventory.GroupRule{Egress: egress, Service: service}
		// Another account's group is written as ACCOUNT/ID.
		switch cidr, err := netip.ParsePrefix(peer); {
		case err == nil:
			rule.CIDR = cidr.Masked()
		case isID("sg-")(path.Base(peer)):
			rule.SecurityGroup = r.intern(path.Base(peer))
		case isID("pl-")(peer):
			rule.PrefixList = r.intern(peer)
		default:
			continue
		}
		rules = append(rules, rule)
	}
	return rules
}

func (r *recording) networkACL() bool {
	e := entries[inventory.ACLEntry](r, r.id("id", "acl-"), true, "ingress", "egress")
	e.Near = r.vpcID()
	for _, direction := range []string{"ingress", "egress"} {
		for _, block := range r.blocks(direction) {
			e.Values = append(e.Values, r.aclEntry(block, direction == "egress", "rule_no", "action")...)
		}
	}
	// Every subnet that has no other ACL has the default one, so its list only mirrors.
	if subnets := entries[string](r, e.Parent, true); r.kind == "aws_network_acl" {
		subnets.Values = r.internAll(r.ids("subnet_ids", "subnet-"))
		keep(&r.state.ACLSubnets, subnets, subnets.Parent)
	}
	return keep(&r.state.ACLEntries, e, e.Parent)
}

func (r *recording) networkACLRule() bool {
	e := entries[inventory.ACLEntry](r, r.id("network_acl_id", "acl-"), false, "cidr_block", "ipv6_cidr_block", "from_port", "to_port")
	e.Values = r.aclEntry(r.object, r.isTrue("egress"), "rule_number", "rule_action")
	return keep(&r.state.ACLEntries, e, e.Parent)
}

// aclEntry returns the one entry that a block or a resource holds, or none if it is incomplete.
func (r *recording) aclEntry(from object, egress bool, number, action string) []inventory.ACLEntry {
	e := inventory.ACLEntry{Number: from.number(number, 0), Egress: egress, Deny: strings.EqualFold(from.text(action), "deny"),
		CIDR:    cmp.Or(from.prefix("cidr_block"), from.prefix("ipv6_cidr_block")),
		Service: inventory.NewService(from.text("protocol"), from.number("from_port", 0), from.number("to_port", 0))}
	if strings.HasPrefix(e.Protocol, "icmp") {
		e.Service = inventory.NewService(e.Protocol, from.number("icmp_type", -1), -1)
		if !from.has("icmp_type") {
			e.FromPort, e.ToPort = 0, 0
		}
	}
	if e.Protocol = r.intern(e.Protocol); e.Protocol == "" || !e.CIDR.IsValid() || e.Number == 0 || e.Number > inventory.LastACLNumber {
		return nil
	}
	return []inventory.ACLEntry{e}
}

func (r *recording) networkACLAssociation() bool {
	e := entries[string](r, r.id("network_acl_id", "acl-"), false)
	e.EntryID = r.idIf("id", "aclassoc-")
	e.Near = r.subnetID()
	e.Values = []string{e.Near}
	return keep(&r.state.ACLSubnets, e, e.Parent, e.Near)
}

func (r *recording) listCIDRs(list string) {
	e := entries[netip.Prefix](r, list, r.kind == "aws_ec2_managed_prefix_list", "entry", "cidr")
	r.supplies(list)
	for _, block := range append(r.blocks("entry"), r.object) {
		if cidr := block.prefix("cidr"); cidr.IsValid() {
			e.Values = append(e.Values, cidr)
		}
	}
	keep(&r.state.ListCIDRs, e, e.Parent)
}

func (r *recording) resolverAssociation() bool {
	e := entries[string](r, r.idIf("resolver_rule_id", "rslvr-rr-"), false)
	e.Near = r.vpcID()
	e.Values = []string{e.Near}
	return keep(&r.state.ResolverVPCs, e, e.Parent, e.Near)
}

// settleInlineEntries notes which inline entries name something that their resource depends on.
func (b *builder) settleInlineEntries() {
	var suppliers map[string][]string
	dependsOnSupplier := func(o *inventory.Origin, id string) bool {
		if suppliers == nil {
			suppliers = b.suppliers()
		}
		return slices.ContainsFunc(suppliers[id], func(address string) bool { return o.DependsOn(&inventory.Origin{Address: address}) })
	}
	markDeclared(b.state.GroupRules, func(r inventory.GroupRule) string { return cmp.Or(r.SecurityGroup, r.PrefixList) }, dependsOnSupplier)
	markDeclared(b.state.ACLSubnets, func(subnet string) string { return subnet }, dependsOnSupplier)
}

func markDeclared[E comparable](records []inventory.Entries[E], named func(E) string, dependsOnSupplier func(*inventory.Origin, string) bool) {
	for i := range records {
		e := &records[i]
		for _, value := range e.Values {
			if id := named(value); e.Inline && id != "" && e.Dependencies != nil && dependsOnSupplier(&e.Origin, id) {
				e.Declared = append(e.Declared, value)
			}
		}
	}
}
