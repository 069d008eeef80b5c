package network

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/topology"
)

// list says how one kind of list is compared. Its entries can be declared inline, or by resources of their own in any state.
type list[E comparable] struct {
	// noun is what people call the parent.
	noun string
	live func(n *Network, parent topology.Resource) ([]E, inventory.Presence)
	// describe names an entry, as in "entry for 10.0.0.0/16".
	describe func(E) string
	// inline is the standing of a lost inline entry that nothing shows to be a mirror.
	inline Standing
	// perScope is set if each entry is looked for as its own account sees the parent.
	perScope bool
	// The rest can be nil. orphaned reports whether what an entry names is gone, and covered whether the live list makes its loss harmless.
	orphaned func(n *Network, parent topology.Resource, entry E) bool
	covered  func(n *Network, parent topology.Resource, entry E, live []E) bool
	// elsewhere reports whether another rule tells of its loss, or another record has taken it over.
	elsewhere func(n *Network, parent topology.Resource, entry E) bool
}

type entryDifference[E comparable] struct {
	*Difference
	entry E
}

// standaloneMark is what alert memory notes of a parent that has had standalone entries.
const standaloneMark = "standalone entries"

func declarersOf[E comparable](records []*inventory.Entries[E], entry E) []*inventory.Origin {
	holders := slices.DeleteFunc(slices.Clone(records), func(r *inventory.Entries[E]) bool { return !slices.Contains(r.Values, entry) })
	if standalone := slices.DeleteFunc(slices.Clone(holders), func(r *inventory.Entries[E]) bool { return r.Inline }); len(standalone) > 0 {
		holders = standalone
	}
	return topology.OriginsOf(holders)
}

// lost returns the recorded entries of a parent that AWS no longer has.
func (l list[E]) lost(n *Network, records []*inventory.Entries[E]) (found []entryDifference[E]) {
	isStandalone := func(r *inventory.Entries[E]) bool { return !r.Inline }
	// Standalone resources go first, so that an inline list's copy of one adds nothing.
	records = slices.Concat(slices.DeleteFunc(slices.Clone(records), func(r *inventory.Entries[E]) bool { return r.Inline }), slices.DeleteFunc(slices.Clone(records), isStandalone))
	own := slices.IndexFunc(records, func(r *inventory.Entries[E]) bool { return r.Inline && r.Scope.Complete() })
	hasStandalone, seen := slices.ContainsFunc(records, isStandalone), map[E]bool{}
	for _, r := range records {
		if r.Data || r.Deposed || !r.Scope.Complete() {
			continue
		}
		parent := topology.Resource{ID: r.Parent, Scope: r.Scope}
		if own >= 0 && !l.perScope {
			parent.Scope = records[own].Scope
		}
		live, presence := l.live(n, parent)
		lagging := hasStandalone || n.Memory.Noted(parent.ID, standaloneMark)
		if lagging && r.Inline && (hasStandalone || !presence.Known() || len(inventory.Without(r.Values, live)) > 0) {
			n.Memory.Note(parent, standaloneMark)
		}
		for _, entry := range r.Values {
			if !presence.Known() || seen[entry] || slices.Contains(live, entry) || l.elsewhere != nil && l.elsewhere(n, parent, entry) {
				continue
			}
			seen[entry] = true
			d := &Difference{Key: Key{parent.ID, l.describe(entry)}, Of: parent, Noun: l.noun, Change: Lost, What: l.describe(entry), Secret: r.Sensitive, At: declarersOf(records, entry)}
			d.Entry, d.EntryID, d.Inline = entry, r.EntryID, r.Inline
			switch {
			case presence == inventory.Absent:
				d.Change = Gone
			case l.covered != nil && l.covered(n, parent, entry, live):
				d.Standing = Harmless
			case !r.Inline || slices.Contains(r.Declared, entry):
			case lagging || n.Partial() || l.orphaned != nil && l.orphaned(n, parent, entry):
				d.Standing = IfItCloses
			default:
				d.Standing = l.inline
			}
			found = append(found, entryDifference[E]{d, entry})
		}
	}
	return found
}

func differences[E comparable](found []entryDifference[E]) []*Difference {
	all := make([]*Difference, len(found))
	for i, d := range found {
		all[i] = d.Difference
	}
	return all
}

var groupRules = list[inventory.GroupRule]{
	noun: "security group", describe: inventory.GroupRule.String, inline: IfItHarms,
	live: func(n *Network, group topology.Resource) ([]inventory.GroupRule, inventory.Presence) {
		live, presence := evidence.Ask(n.AWS, inventory.SecurityGroups, group.Scope, group.ID)
		return cmp.Or(live, &inventory.LiveSecurityGroup{}).Rules, presence
	},
	orphaned: func(n *Network, group topology.Resource, r inventory.GroupRule) bool {
		presence := inventory.Present
		if r.SecurityGroup != "" {
			_, presence = evidence.Ask(n.AWS, inventory.SecurityGroups, group.Scope, r.SecurityGroup)
		} else if r.PrefixList != "" {
			_, presence = evidence.Ask(n.AWS, inventory.PrefixLists, group.Scope, r.PrefixList)
		}
		return presence == inventory.Absent
	},
	covered: func(n *Network, group topology.Resource, r inventory.GroupRule, _ []inventory.GroupRule) bool {
		peers := []netip.Prefix{r.CIDR}
		if r.PrefixList != "" {
			peers, _ = evidence.Ask(n.AWS, inventory.PrefixLists, group.Scope, r.PrefixList)
		} else if r.SecurityGroup != "" {
			peers = n.rangesOfGroup(group.Scope, r.SecurityGroup)
		}
		return len(peers) > 0 && !slices.ContainsFunc(peers, func(peer netip.Prefix) bool {
			t := reach.Traffic{Egress: r.Egress, Service: r.Service, Peer: peer, PeerGroups: []string{r.SecurityGroup}}
			return reach.Allows(reach.Evaluator{Network: n.Live()}.Groups(group.Scope, []string{group.ID}, t), t).Verdict != reach.All
		})
	},
	elsewhere: func(n *Network, group topology.Resource, r inventory.GroupRule) bool {
		return n.IsStaleCopy(group.ID, r.CIDR)
	},
}

// rangesOfGroup returns the ranges in which a security group's members lie, as far as the states show.
func (n *Network) rangesOfGroup(scope inventory.Scope, id string) []netip.Prefix {
	if group, _ := evidence.Ask(n.AWS, inventory.SecurityGroups, scope, id); group != nil {
		if record := n.VPCRecord(group.VPC); record != nil {
			return slices.DeleteFunc(slices.Clone(record.CIDRs), func(p netip.Prefix) bool { return p.Addr().Is6() })
		}
	}
	return []netip.Prefix{netip.PrefixFrom(netip.IPv4Unspecified(), 0)}
}

// IsStaleCopy reports whether an entry of a group, a list or a Resolver rule is for one address that its owner has left. Removing that was a repair.
func (n *Network) IsStaleCopy(holder string, cidr netip.Prefix) bool {
	if !cidr.IsSingleIP() {
		return false
	}
	if n.staleCopies == nil {
		n.staleCopies = map[string][]*topology.AddressCopy{}
		for _, c := range n.Copies.All() {
			n.staleCopies[c.Key] = append(n.staleCopies[c.Key], c)
		}
	}
	return slices.ContainsFunc(n.staleCopies[holder], func(c *topology.AddressCopy) bool {
		return c.Addr == cidr.Addr() && c.VPC.ID != "" && n.Copies.Trace(c).Misdirected()
	})
}

func (n *Network) lostRules(group string) []entryDifference[inventory.GroupRule] {
	if len(n.RulesOfGroup[group]) == 0 {
		return nil
	}
	return n.groupRules.Get(n.AWS, group, func() []entryDifference[inventory.GroupRule] { return groupRules.lost(n, n.RulesOfGroup[group]) })
}

// GroupDifferences returns the recorded rules that a security group has lost. An added rule is a matter for security scanners.
func (n *Network) GroupDifferences(group string) []*Difference {
	return differences(n.lostRules(group))
}

func liveACL(n *Network, acl topology.Resource) (*inventory.LiveNetworkACL, inventory.Presence) {
	live, presence := evidence.Ask(n.AWS, inventory.NetworkACLs, acl.Scope, acl.ID)
	return cmp.Or(live, &inventory.LiveNetworkACL{}), presence
}

var aclEntries = list[inventory.ACLEntry]{
	noun: "network ACL", describe: inventory.ACLEntry.String,
	live: func(n *Network, acl topology.Resource) ([]inventory.ACLEntry, inventory.Presence) {
		live, presence := liveACL(n, acl)
		return live.Entries, presence
	},
	orphaned: func(n *Network, acl topology.Resource, e inventory.ACLEntry) bool {
		live, _ := liveACL(n, acl)
		if !e.CIDR.IsSingleIP() || !n.Owners.VPCContains(acl.Scope, live.VPC, e.CIDR.Addr()) {
			return false
		}
		_, presence := n.Owners.Holder(acl.Scope, live.VPC, e.CIDR.Addr())
		return presence == inventory.Absent
	},
	covered: func(_ *Network, _ topology.Resource, e inventory.ACLEntry, live []inventory.ACLEntry) bool {
		return e.Deny || reach.Allows(reach.ACLRules(&inventory.LiveNetworkACL{Entries: live}), reach.Traffic{Egress: e.Egress, Service: e.Service, Peer: e.CIDR}).Verdict == reach.All
	},
}

// addedDenials returns the denials in a managed ACL that no state records.
func (n *Network) addedDenials(records []*inventory.Entries[inventory.ACLEntry]) (found []entryDifference[inventory.ACLEntry]) {
	i := slices.IndexFunc(records, func(r *inventory.Entries[inventory.ACLEntry]) bool { return !r.Deposed && r.Scope.Complete() })
	if i < 0 {
		return nil
	}
	acl := topology.Resource{ID: records[i].Parent, Scope: records[i].Scope}
	live, _ := liveACL(n, acl)
	for _, e := range live.Entries {
		if !e.Deny || slices.ContainsFunc(records, func(r *inventory.Entries[inventory.ACLEntry]) bool { return slices.Contains(r.Values, e) }) {
			continue
		}
		d := &Difference{Key: Key{acl.ID, e.String()}, Of: acl, Noun: aclEntries.noun, Change: Added, Standing: IfItHarms, What: e.String(), Entry: e, At: []*inventory.Origin{&records[i].Origin},
			Undo: []string{"ec2", "delete-network-acl-entry", "--network-acl-id", acl.ID, map[bool]string{true: "--egress", false: "--ingress"}[e.Egress], "--rule-number", strconv.Itoa(e.Number)}}
		// Automatic blocking denies parts of the internet all day. A state that was not read may declare the entry.
		if e.CIDR.Bits() > 0 && reach.IsPublic(e.CIDR) || n.Partial() || !slices.ContainsFunc(records, func(r *inventory.Entries[inventory.ACLEntry]) bool { return r.Inline }) {
			d.Standing = IfItCloses
		}
		found = append(found, entryDifference[inventory.ACLEntry]{d, e})
	}
	return found
}

func (n *Network) changedEntries(acl string) []entryDifference[inventory.ACLEntry] {
	records := n.EntriesOfACL[acl]
	if len(records) == 0 {
		return nil
	}
	return n.aclEntries.Get(n.AWS, acl, func() []entryDifference[inventory.ACLEntry] {
		return append(n.addedDenials(records), aclEntries.lost(n, records)...)
	})
}

var aclSubnets = list[string]{
	noun: "network ACL", describe: func(subnet string) string { return "association with " + subnet },
	live: func(n *Network, acl topology.Resource) ([]string, inventory.Presence) {
		live, presence := liveACL(n, acl)
		return live.Subnets, presence
	},
	elsewhere: func(n *Network, acl topology.Resource, subnet string) bool {
		_, presence := evidence.Ask(n.AWS, inventory.Subnets, acl.Scope, subnet)
		return presence != inventory.Present || slices.ContainsFunc(n.ACLsOfSubnet[subnet], func(r *inventory.Entries[string]) bool {
			live, _ := liveACL(n, topology.Resource{ID: r.Parent, Scope: acl.Scope})
			return slices.Contains(live.Subnets, subnet)
		})
	},
}

func (n *Network) lostIDs(l list[string], records []*inventory.Entries[string]) []entryDifference[string] {
	if len(records) == 0 {
		return nil
	}
	return n.idLists.Get(n.AWS, [2]string{l.noun, records[0].Parent}, func() []entryDifference[string] { return l.lost(n, records) })
}

// ACLDifferences returns the entries and subnets that a network ACL has lost, and the denials that it has gained.
func (n *Network) ACLDifferences(acl string) []*Difference {
	return append(differences(n.changedEntries(acl)), differences(n.lostIDs(aclSubnets, n.SubnetsOfACL[acl]))...)
}

var listCIDRs = list[netip.Prefix]{
	noun: "prefix list", describe: func(cidr netip.Prefix) string { return "entry for " + cidr.String() },
	live: func(n *Network, list topology.Resource) ([]netip.Prefix, inventory.Presence) {
		return evidence.Ask(n.AWS, inventory.PrefixLists, list.Scope, list.ID)
	},
	covered: func(_ *Network, _ topology.Resource, cidr netip.Prefix, live []netip.Prefix) bool {
		return reach.SetOf(live...).ContainsPrefix(cidr)
	},
	elsewhere: func(n *Network, list topology.Resource, cidr netip.Prefix) bool { return n.IsStaleCopy(list.ID, cidr) },
}

func (n *Network) lostCIDRs(list string) []entryDifference[netip.Prefix] {
	if len(n.CIDRsOfList[list]) == 0 {
		return nil
	}
	return n.listCIDRs.Get(n.AWS, list, func() []entryDifference[netip.Prefix] { return listCIDRs.lost(n, n.CIDRsOfList[list]) })
}

// PrefixListDifferences returns the entries that a prefix list has lost.
func (n *Network) PrefixListDifferences(list string) []*Difference {
	return differences(n.lostCIDRs(list))
}

func describeVPC(vpc string) string { return "association with " + vpc }

func vpcIsGone(n *Network, parent topology.Resource, vpc string) bool {
	_, presence := evidence.Ask(n.AWS, inventory.VPCs, parent.Scope, vpc)
	return presence == inventory.Absent
}

var zoneVPCs = list[string]{
	noun: "hosted zone", describe: describeVPC, perScope: true, orphaned: vpcIsGone,
	live: func(n *Network, zone topology.Resource) ([]string, inventory.Presence) { return n.DNS.LiveVPCsOf(zone) },
}

// ZoneDifferences returns the VPCs that a private zone has lost.
func (n *Network) ZoneDifferences(zone string) []*Difference {
	return differences(n.lostIDs(zoneVPCs, n.VPCsOfZone[zone]))
}

var resolverVPCs = list[string]{
	noun: "Resolver rule", describe: describeVPC, perScope: true,
	live: func(n *Network, rule topology.Resource) ([]string, inventory.Presence) {
		vpcs, presence := evidence.Ask(n.AWS, inventory.ResolverRuleVPCs, rule.Scope, rule.ID)
		if presence == inventory.Absent {
			presence = inventory.Present
		}
		return vpcs, presence
	},
}

// ResolverDifferences returns the VPCs that a Resolver rule has lost.
func (n *Network) ResolverDifferences(rule string) []*Difference {
	return differences(n.lostIDs(resolverVPCs, n.VPCsOfResolverRule[rule]))
}

var scalingGroups = list[string]{
	noun: "target group", describe: func(name string) string { return "attachment to Auto Scaling group " + name },
	// An attachment is asked about only when the group is empty, since a group that has targets shows that it works.
	live: func(n *Network, group topology.Resource) (attached []string, _ inventory.Presence) {
		empty := n.Groups.Registrations(group.ID).Empty()
		for _, record := range n.ScalingGroupsOfARN[group.ID] {
			if name := record.Values[0]; !empty {
				attached = append(attached, name)
			} else if arns, presence := evidence.Ask(n.AWS, inventory.ScalingGroups, group.Scope, name); !presence.Known() || slices.Contains(arns, group.ID) {
				attached = append(attached, name)
			}
		}
		return attached, inventory.Present
	},
}

// ScalingDifferences returns the Auto Scaling attachments that an empty target group has lost.
func (n *Network) ScalingDifferences(group string) []*Difference {
	lost := n.lostIDs(scalingGroups, n.ScalingGroupsOfARN[group])
	for _, d := range lost {
		// Auto Scaling groups are not audited for their own sake, so one that is gone altogether counts only by the traffic that it costs.
		if _, presence := evidence.Ask(n.AWS, inventory.ScalingGroups, d.Of.Scope, d.entry); presence == inventory.Absent {
			d.Standing = IfItHarms
		}
	}
	return differences(lost)
}
