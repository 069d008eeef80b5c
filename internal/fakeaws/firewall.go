package fakeaws

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
)

// SecurityGroup is a security group. A load balancer or interface that has none is not filtered.
type SecurityGroup struct {
	Meta
	VPC  *VPC
	Name string

	ingress, egress []FirewallRule
}

// FirewallRule is a security group rule.
type FirewallRule struct {
	Protocol         string // "tcp", "udp", or "-1" for all
	FromPort, ToPort int
	Peer             string // a CIDR, a security group's ID or a prefix list's ID
}

// TCP returns the rule for one TCP port and a peer.
func TCP(port int, peer string) FirewallRule { return FirewallRule{"tcp", port, port, peer} }

// AllTraffic returns the rule for every protocol and port of a peer.
func AllTraffic(peer string) FirewallRule { return FirewallRule{Protocol: "-1", Peer: peer} }

// SecurityGroup creates a group that, like a new one on AWS, lets nothing in and everything out.
func (v *VPC) SecurityGroup(name string) *SecurityGroup { return v.Owner.SecurityGroup(v, name) }

// SecurityGroup is VPC.SecurityGroup for a participant in a shared VPC. The VPC's owner sees the group too.
func (g *Region) SecurityGroup(v *VPC, name string) *SecurityGroup {
	defer g.cloud.lock()()
	sg := &SecurityGroup{Meta: g.newPartMeta("sg", "security-group"), VPC: v, Name: name, egress: []FirewallRule{AllTraffic("0.0.0.0/0")}}
	g.securityGroups.add(sg)
	v.Owner.securityGroups.add(sg)
	return sg
}

// SetIngress replaces the inbound rules.
func (sg *SecurityGroup) SetIngress(rules ...FirewallRule) *SecurityGroup {
	defer sg.lock()()
	sg.ingress = slices.Clone(rules)
	return sg
}

// SetEgress replaces the outbound rules.
func (sg *SecurityGroup) SetEgress(rules ...FirewallRule) *SecurityGroup {
	defer sg.lock()()
	sg.egress = slices.Clone(rules)
	return sg
}

// Delete removes the group from listings.
func (sg *SecurityGroup) Delete() {
	defer sg.lock()()
	sg.delete()
}

func (sg *SecurityGroup) delete() {
	sg.Owner.securityGroups.remove(sg)
	sg.VPC.Owner.securityGroups.remove(sg)
}

// PrefixList is a customer-managed prefix list.
type PrefixList struct {
	Meta
	Name string

	entries []*prefixEntry
}

type prefixEntry struct {
	Meta
	cidr netip.Prefix
}

// PrefixList creates a prefix list.
func (g *Region) PrefixList(name string, cidrs ...string) *PrefixList {
	unlock := g.cloud.lock()
	pl := &PrefixList{Meta: g.newPartMeta("pl", "prefix-list"), Name: name}
	g.prefixLists.add(pl)
	unlock()
	return pl.SetEntries(cidrs...)
}

// SetEntries replaces the entries.
func (pl *PrefixList) SetEntries(cidrs ...string) *PrefixList {
	defer pl.lock()()
	pl.entries = nil
	for i, cidr := range cidrs {
		pl.entries = append(pl.entries, &prefixEntry{Meta{seq: i + 1}, netip.MustParsePrefix(cidr)})
	}
	return pl
}

// Delete removes the list.
func (pl *PrefixList) Delete() {
	defer pl.lock()()
	pl.Owner.prefixLists.remove(pl)
}

// reaches reports whether security groups let a health check from any of the load balancer's nodes through.
func (lb *LoadBalancer) reaches(e *ENI, addr netip.Addr, port int) bool {
	if len(lb.securityGroups)+len(e.securityGroups) == 0 {
		return true
	}
	out := passes(lb.securityGroups, func(sg *SecurityGroup) []FirewallRule { return sg.egress }, port, e.securityGroups, netip.PrefixFrom(addr, addr.BitLen()))
	return out && slices.ContainsFunc(lb.enis, func(node *ENI) bool {
		from := netip.PrefixFrom(netip.MustParseAddr(node.IP), 32)
		if addr.Is6() {
			from = node.Subnet.v6.block
		}
		return passes(e.securityGroups, func(sg *SecurityGroup) []FirewallRule { return sg.ingress }, port, lb.securityGroups, from)
	})
}

func passes(groups []*SecurityGroup, rules func(*SecurityGroup) []FirewallRule, port int, peerGroups []*SecurityGroup, peer netip.Prefix) bool {
	return len(groups) == 0 || slices.ContainsFunc(groups, func(sg *SecurityGroup) bool {
		return slices.ContainsFunc(rules(sg), func(rule FirewallRule) bool {
			if rule.Protocol != "-1" && (rule.Protocol != "tcp" || port < rule.FromPort || port > rule.ToPort) {
				return false
			}
			if list := sg.Owner.prefixLists.byID[rule.Peer]; list != nil {
				return slices.ContainsFunc(list.entries, func(entry *prefixEntry) bool { return entry.cidr.Overlaps(peer) })
			}
			cidr, _ := netip.ParsePrefix(rule.Peer) // A group's ID is no CIDR, and overlaps nothing.
			return cidr.Overlaps(peer) || slices.Contains(idsOf(peerGroups), rule.Peer)
		})
	})
}

var securityGroupKind = kind[*SecurityGroup]{
	list: "securityGroupInfo", idParam: "GroupId", idFilter: "group-id", notFound: "InvalidGroup.NotFound",
	filters: map[string]attribute[*SecurityGroup]{"vpc-id": single(func(sg *SecurityGroup) string { return sg.VPC.ID })},
	write: func(d *document, sg *SecurityGroup, viewer *Region) {
		d.text("groupId", sg.ID)
		d.text("groupName", sg.Name)
		d.text("ownerId", sg.Owner.Account)
		d.text("vpcId", sg.VPC.ID)
		each(d, "ipPermissions", "item", sg.ingress, d.permission)
		each(d, "ipPermissionsEgress", "item", sg.egress, d.permission)
		d.tags(&sg.Meta, viewer)
	},
}

func (d *document) permission(rule FirewallRule) {
	d.text("ipProtocol", rule.Protocol)
	if rule.Protocol != "-1" {
		d.number("fromPort", rule.FromPort)
		d.number("toPort", rule.ToPort)
	}
	list, field := "ipRanges", "cidrIp"
	switch {
	case strings.HasPrefix(rule.Peer, "sg-"):
		list, field = "groups", "groupId"
	case strings.HasPrefix(rule.Peer, "pl-"):
		list, field = "prefixListIds", "prefixListId"
	case strings.Contains(rule.Peer, ":"):
		list, field = "ipv6Ranges", "cidrIpv6"
	}
	each(d, list, "item", []string{rule.Peer}, func(peer string) { d.text(field, peer) })
}

func (d *document) securityGroups(groups []*SecurityGroup) {
	each(d, "groupSet", "item", groups, func(sg *SecurityGroup) {
		d.text("groupId", sg.ID)
		d.text("groupName", sg.Name)
	})
}

func (g *Region) getPrefixListEntries(r *request, d *document) *apiError {
	limit, err := r.maxResults(smallEC2Page, false)
	if err != nil {
		return err
	}
	pl := g.prefixLists.byID[r.Params.Get("PrefixListId")]
	if pl == nil {
		return badRequest("InvalidPrefixListID.NotFound", "The prefix list ID '%s' does not exist", r.Params.Get("PrefixListId"))
	}
	entries, next, ok := page(r, pl.entries, cmp.Or(limit, smallEC2Page), every)
	if !ok {
		return errBadToken
	}
	each(d, "entrySet", "item", entries, func(entry *prefixEntry) { d.text("cidr", entry.cidr.String()) })
	d.optional("nextToken", next)
	return nil
}
