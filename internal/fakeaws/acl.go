package fakeaws

import (
	"cmp"
	"slices"
	"strings"
)

const (
	anyIPv4 = "0.0.0.0/0"
	anyIPv6 = "::/0"

	// lastACLRule is the number of the denial that ends every ACL. IPv6's is one more.
	lastACLRule = 32767
)

// NetworkACL is a network ACL. Only the VPC's owner sees it, and it does not change any target's health.
type NetworkACL struct {
	Meta
	VPC *VPC

	entries []ACLEntry // by number, without the final denials
}

// ACLEntry is a rule of a network ACL.
type ACLEntry struct {
	Number           int
	Egress, Deny     bool
	Protocol         string // "tcp", "udp", "icmp", "icmpv6" or a number; "" or "-1" for all
	FromPort, ToPort int    // for TCP and UDP
	CIDR             string // IPv4 or IPv6
}

var protocolNumbers = map[string]string{"": "-1", "all": "-1", "icmp": "1", "tcp": "6", "udp": "17", "icmpv6": "58"}

func (e ACLEntry) protocol() string { return cmp.Or(protocolNumbers[e.Protocol], e.Protocol) }
func (e ACLEntry) hasPorts() bool   { return e.protocol() == "6" || e.protocol() == "17" }
func (e ACLEntry) isIPv6() bool     { return strings.Contains(e.CIDR, ":") }

func (e ACLEntry) action() string {
	if e.Deny {
		return "deny"
	}
	return "allow"
}

// DefaultACL returns the ACL of the subnets that are associated with no other. It starts by allowing everything.
func (v *VPC) DefaultACL() *NetworkACL { return v.defaultACL }

// NetworkACL creates an ACL with no entries, which denies everything, and associates the subnets with it.
func (v *VPC) NetworkACL(subnets ...*Subnet) *NetworkACL {
	unlock := v.lock()
	acl := v.newACL(v.Owner.newPartMeta("acl", "network-acl"))
	unlock()
	return acl.Associate(subnets...)
}

func (v *VPC) newACL(m Meta) *NetworkACL {
	acl := &NetworkACL{Meta: m, VPC: v}
	v.Owner.acls.add(acl)
	return acl
}

// Put adds entries, each in place of any with its number and direction.
func (acl *NetworkACL) Put(entries ...ACLEntry) *NetworkACL {
	defer acl.lock()()
	for _, e := range entries {
		acl.put(e)
	}
	return acl
}

func (acl *NetworkACL) put(e ACLEntry) {
	if e.Number < 1 || e.Number >= lastACLRule || e.CIDR == "" {
		misuse("an entry of %s needs a CIDR and a number from 1 to %d", acl.ID, lastACLRule-1)
	}
	acl.remove(e.Number, e.Egress)
	acl.entries = append(acl.entries, e)
	slices.SortStableFunc(acl.entries, func(a, b ACLEntry) int { return cmp.Compare(a.Number, b.Number) })
}

func (acl *NetworkACL) allowAll(number int, cidr string) {
	acl.put(ACLEntry{Number: number, CIDR: cidr})
	acl.put(ACLEntry{Number: number, CIDR: cidr, Egress: true})
}

// Remove removes the entry with a number and direction, if there is one.
func (acl *NetworkACL) Remove(number int, egress bool) *NetworkACL {
	defer acl.lock()()
	acl.remove(number, egress)
	return acl
}

func (acl *NetworkACL) remove(number int, egress bool) {
	acl.entries = slices.DeleteFunc(acl.entries, func(e ACLEntry) bool { return e.Number == number && e.Egress == egress })
}

// Associate moves the subnets to this ACL.
func (acl *NetworkACL) Associate(subnets ...*Subnet) *NetworkACL {
	defer acl.lock()()
	for _, s := range subnets {
		if s.VPC != acl.VPC {
			misuse("%s is not in the VPC of %s", s.ID, acl.ID)
		}
		s.acl = acl
	}
	return acl
}

// Delete removes the ACL, and leaves its subnets to the default one.
func (acl *NetworkACL) Delete() {
	defer acl.lock()()
	if acl == acl.VPC.defaultACL {
		misuse("%s is the default network ACL", acl.ID)
	}
	for _, s := range acl.subnets() {
		s.acl = acl.VPC.defaultACL
	}
	acl.Owner.acls.remove(acl)
}

func (acl *NetworkACL) subnets() []*Subnet {
	return slices.DeleteFunc(slices.Clone(acl.VPC.subnets), func(s *Subnet) bool { return s.acl != acl })
}

func (acl *NetworkACL) associationID(s *Subnet) string { return "aclassoc-" + uuid(acl.ID + s.ID)[:8] }

// listedEntries returns the outbound entries and then the inbound ones, each with their final denials.
func (acl *NetworkACL) listedEntries() []ACLEntry {
	var all []ACLEntry
	for _, egress := range []bool{true, false} {
		all = append(all, slices.DeleteFunc(slices.Clone(acl.entries), func(e ACLEntry) bool { return e.Egress != egress })...)
		all = append(all, ACLEntry{Number: lastACLRule, Egress: egress, Deny: true, CIDR: anyIPv4})
		if acl.VPC.hasIPv6() {
			all = append(all, ACLEntry{Number: lastACLRule + 1, Egress: egress, Deny: true, CIDR: anyIPv6})
		}
	}
	return all
}

var aclKind = kind[*NetworkACL]{
	list: "networkAclSet", idParam: "NetworkAclId", idFilter: "network-acl-id", notFound: "InvalidNetworkAclID.NotFound",
	filters: map[string]attribute[*NetworkACL]{"vpc-id": single(func(acl *NetworkACL) string { return acl.VPC.ID })},
	write: func(d *document, acl *NetworkACL, viewer *Region) {
		d.text("networkAclId", acl.ID)
		d.text("vpcId", acl.VPC.ID)
		d.text("ownerId", acl.Owner.Account)
		d.flag("default", acl == acl.VPC.defaultACL)
		each(d, "entrySet", "item", acl.listedEntries(), d.aclEntry)
		each(d, "associationSet", "item", acl.subnets(), func(s *Subnet) {
			d.text("networkAclAssociationId", acl.associationID(s))
			d.text("networkAclId", acl.ID)
			d.text("subnetId", s.ID)
		})
		d.tags(&acl.Meta, viewer)
	},
}

func (d *document) aclEntry(e ACLEntry) {
	d.number("ruleNumber", e.Number)
	d.flag("egress", e.Egress)
	d.text("ruleAction", e.action())
	d.text("protocol", e.protocol())
	if e.isIPv6() {
		d.text("ipv6CidrBlock", e.CIDR)
	} else {
		d.text("cidrBlock", e.CIDR)
	}
	if e.hasPorts() {
		d.nest("portRange", func() {
			d.number("from", e.FromPort)
			d.number("to", e.ToPort)
		})
	}
}
