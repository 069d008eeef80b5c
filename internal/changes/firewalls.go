package changes

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/reach"
)

func groupChanged(f finding) []suspect {
	lost, isRule := f.Clue.Entry.(inventory.GroupRule)
	switch {
	case f.Clue.Gone:
		return removals(f)
	case !isRule:
		return settingChanged(f)
	}
	all := []suspect{revocation(f, f.Resource, lost.Egress, func(revoked inventory.GroupRule) bool { return revoked == lost })}
	// An edit gives the rule's ID and its new form, but not what it was. So without the ID it cannot be told from the edit of another rule.
	if id := firstWith(f.Clue.Aliases, "sgr-"); id != "" {
		all = append(all, f.call(all[0].name, id), f.call("ModifySecurityGroupRules", id).when(func(e event) bool {
			return anyObject(e.Request, "securitygroupruleid", func(edit inventory.Params) bool {
				return edit.Field("securitygroupruleid") == id && !slices.Contains(rulesIn(edit, lost.Egress), lost)
			})
		}))
	}
	return all
}

// revocation is a call that takes from a group a rule which matters.
func revocation(f finding, group string, egress bool, matters func(inventory.GroupRule) bool) suspect {
	name := "RevokeSecurityGroupIngress"
	if egress {
		name = "RevokeSecurityGroupEgress"
	}
	return f.callOn(name, group).when(func(e event) bool {
		// The reply lists the rules even if the request has only their IDs. Older replies list nothing, or only the rules that did not exist.
		revoked := rulesIn(e.Response.Find("revokedsecuritygroupruleset"), egress)
		if len(revoked) == 0 {
			revoked = inventory.Without(rulesIn(e.Request, egress), rulesIn(e.Response.Find("unknownippermissionset"), egress))
		}
		return slices.ContainsFunc(revoked, matters)
	})
}

// rulesIn returns a rule for each peer of each permission, in any of the shapes that EC2 logs.
func rulesIn(p inventory.Params, egress bool) (rules []inventory.GroupRule) {
	for object := range p.Walk() {
		if object.Field("ipprotocol") == "" {
			continue
		}
		service := inventory.NewService(object.Field("ipprotocol"), number(object.Field("fromport")), number(object.Field("toport")))
		for _, text := range object.Find("cidrip", "cidripv4", "cidripv6").Texts() {
			if cidr, err := netip.ParsePrefix(text); err == nil {
				rules = append(rules, inventory.GroupRule{Egress: egress, Service: service, CIDR: cidr.Masked()})
			}
		}
		for _, id := range object.Find("groups", "referencedgroupid").Texts() {
			if marked(id, "sg-") {
				rules = append(rules, inventory.GroupRule{Egress: egress, Service: service, SecurityGroup: id})
			}
		}
		for _, id := range object.Find("prefixlistid").Texts() {
			rules = append(rules, inventory.GroupRule{Egress: egress, Service: service, PrefixList: id})
		}
	}
	return rules
}

// number gives -1, which is EC2's word for all ports, if the text is no number.
func number(text string) int {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return -1
}

func aclChanged(f finding) []suspect {
	if f.Clue.Gone {
		return removals(f)
	}
	switch entry := f.Clue.Entry.(type) {
	case inventory.ACLEntry:
		isIt := func(e event) bool { return entryIn(e) == entry }
		if f.Clue.Added {
			return []suspect{f.call("CreateNetworkAclEntry").when(isIt), f.call("ReplaceNetworkAclEntry").when(isIt)}
		}
		hasItsPlace := func(e event) bool {
			return entryIn(e).Number == entry.Number && entryIn(e).Egress == entry.Egress && !isIt(e)
		}
		return []suspect{f.call("DeleteNetworkAclEntry").when(hasItsPlace), f.call("ReplaceNetworkAclEntry").when(hasItsPlace)}
	case string:
		return []suspect{f.callOnAlias("ReplaceNetworkAclAssociation", "aclassoc-")}
	}
	return nil
}

// entryIn returns the ACL entry of a request. That of a deletion has only its number and direction.
func entryIn(e event) inventory.ACLEntry {
	field := func(keys ...string) string { return cmp.Or(e.Request.Find(keys...).Texts()...) }
	entry := inventory.ACLEntry{Number: number(field("rulenumber")), Egress: field("egress") == "true", Deny: field("ruleaction") == "deny"}
	protocol := field("aclprotocol", "protocol")
	if entry.Service = inventory.NewService(protocol, number(field("from")), number(field("to"))); marked(entry.Protocol, "icmp") {
		entry.Service = inventory.NewService(protocol, number(field("type")), -1)
	}
	if cidr, err := netip.ParsePrefix(field("cidrblock", "ipv6cidrblock")); err == nil {
		entry.CIDR = cidr.Masked()
	}
	return entry
}

func prefixListChanged(f finding) []suspect {
	lost, isEntry := f.Clue.Entry.(netip.Prefix)
	if f.Clue.Gone || !isEntry {
		return removals(f)
	}
	f.Clue.Recorded = []string{lost.String()}
	return []suspect{f.call("ModifyManagedPrefixList").when(f.edits())}
}

// trafficBlocked is for groups or an ACL that stop some traffic, where no state says what they should hold.
func trafficBlocked(f finding) (all []suspect) {
	t, _ := f.Clue.Entry.(reach.Traffic)
	for _, id := range f.Clue.Live {
		switch {
		case marked(id, "sg-"):
			all = append(all, revocation(f, id, t.Egress, func(revoked inventory.GroupRule) bool {
				return overlap(revoked.Service, t.Service) && (revoked.CIDR.Overlaps(t.Peer) || slices.Contains(t.PeerGroups, revoked.SecurityGroup))
			}))
		case marked(id, "acl-"):
			denies := func(e event) bool {
				entry := entryIn(e)
				return entry.Deny && entry.Egress == t.Egress && overlap(entry.Service, t.Service) && entry.CIDR.Overlaps(t.Peer)
			}
			all = append(all, f.callOn("CreateNetworkAclEntry", id).when(denies), f.callOn("ReplaceNetworkAclEntry", id).when(denies))
		}
	}
	if firstWith(f.Clue.Live, "sg-") != "" {
		all = append(all, groupsSwapped(f)...)
	}
	for i := range all {
		all[i] = all[i].in(f.Clue.Account)
	}
	return all
}

// groupsSwapped returns the calls that gave a host the groups which it has now.
func groupsSwapped(f finding) []suspect {
	if endpoint := firstWith(f.Clue.Aliases, "vpce-"); endpoint != "" {
		// Adding a group blocks nothing.
		return []suspect{f.callOn("ModifyVpcEndpoint", endpoint).when(func(e event) bool {
			return firstWith(e.Request.Find("removesecuritygroupid", "removesecuritygroupids").Texts(), "sg-") != ""
		})}
	}
	f.Clue.Setting = "security groups"
	return settingChanged(f)
}

func overlap(a, b inventory.Service) bool {
	return a.Protocol == inventory.AnyProtocol || b.Protocol == inventory.AnyProtocol || a.Protocol == b.Protocol && a.FromPort <= b.ToPort && b.FromPort <= a.ToPort
}
