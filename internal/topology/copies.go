package topology

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// Copies follows the addresses that anything other than a target holds.
type Copies struct {
	part
	causes      *Causes
	dns         *DNS
	groups      *Groups
	memory      *Memory
	owners      *Owners
	privateLink *PrivateLink
	// index is built on first use.
	index *copyIndex
}

// AddressCopy is an address that a resource or output holds, other than as a target.
type AddressCopy struct {
	Copy
	Addr netip.Addr
	Ref  *inventory.Ref
	// Holder identifies what holds it, whichever state that is in.
	Holder string
	// At most one of these is set. A holder with none of them cannot be read from AWS.
	Record     *DNSRecord
	Resolver   *inventory.ResolverRule
	Rules      []*inventory.FirewallRule
	PrefixList *inventory.PrefixListEntry

	// Placement says where the address is judged.
	Placement
	// check is the optional check that its holder belongs to, if any.
	check inventory.Check

	trace          Trace
	cause          Resource
	placed, traced *evidence.Evidence
}

// stateAddress names one instance in one state.
type stateAddress struct{ state, address string }

func addressOf(o *inventory.Origin) stateAddress { return stateAddress{o.State, o.Address} }

// copyIndex holds the copies of addresses, and the DNS records.
type copyIndex struct {
	addresses []*AddressCopy
	// held holds the key and address of each copy in a security group or prefix list.
	held    map[resourceIP]bool
	records []*DNSRecord
	// siblings groups the records that share a zone, a name and a type.
	siblings map[[3]string][]*DNSRecord
}

// All returns the copies that may be declared, each placed in a VPC if it can be.
func (v *Copies) All() []*AddressCopy { return v.copyIndex().addresses }

func (v *Copies) copyIndex() *copyIndex {
	if v.index != nil {
		return v.index
	}
	v.index = &copyIndex{held: map[resourceIP]bool{}}
	holders := v.dns.indexDNS(v.index)
	holder := func(o *inventory.Origin, h AddressCopy) *AddressCopy {
		if holders[addressOf(o)] == nil && !o.Deposed {
			holders[addressOf(o)] = &h
		}
		return cmp.Or(holders[addressOf(o)], &h)
	}
	for i := range v.ResolverRules {
		r := &v.ResolverRules[i]
		holder(&r.Origin, AddressCopy{Copy: Copy{Name: "Resolver rule " + cmp.Or(r.Domain, r.ID)}, Holder: r.ID, Resolver: r, check: inventory.CheckDNS})
	}
	for i := range v.FirewallRules {
		if r := &v.FirewallRules[i]; !r.Deposed {
			h := holder(&r.Origin, AddressCopy{Copy: Copy{Name: "security group " + r.SecurityGroup}, Holder: r.SecurityGroup, check: inventory.CheckFirewall})
			h.Rules = append(h.Rules, r)
		}
	}
	for i := range v.PrefixListEntries {
		e := &v.PrefixListEntries[i]
		holder(&e.Origin, AddressCopy{Copy: Copy{Name: "prefix list " + e.List}, Holder: e.List, PrefixList: e, check: inventory.CheckFirewall})
	}

	for i := range v.Refs {
		if ref := &v.Refs[i]; ref.Form == inventory.FormAddress {
			v.addCopy(ref, holders[addressOf(ref.Origin)])
		}
	}
	for _, r := range v.index.records {
		v.dns.scopeRecord(r)
	}
	return v.index
}

// addCopy indexes a reference to an address. holder is nil if only the reference records what holds it.
func (v *Copies) addCopy(ref *inventory.Ref, holder *AddressCopy) {
	// An inline value counts only where AWS can confirm that it is still there.
	if ref.Role != inventory.Declared && (ref.Role != inventory.Inline || holder == nil) || ref.Attribute.String() == "target_id" && isAttachment(ref) {
		return
	}
	c := &AddressCopy{Copy: Copy{Key: ref.State + StateKeyMark + ref.Address, Name: ref.Address}, Holder: ref.Address}
	if holder != nil {
		*c = *holder
		c.Key = c.Holder
	}
	c.Ref, c.Addr, c.Scope, c.Origins = ref, netip.MustParseAddr(ref.ID), ref.Scope, []*inventory.Origin{ref.Origin}
	c.Imported = ref.Kind == inventory.Imported
	if holder == nil {
		v.memory.followMovedState(c)
	}
	c.Rules = slices.DeleteFunc(slices.Clone(c.Rules), func(r *inventory.FirewallRule) bool { return r.Addr != c.Addr })
	if holder != nil && len(holder.Rules) > 0 && len(c.Rules) == 0 {
		return
	}
	if c.check == inventory.CheckFirewall {
		v.index.held[resourceIP{c.Key, c.Addr}] = true
	}
	c.placed = v.aws.Conclude(func() { v.aws.For(c.check, func() { v.placeCopy(c) }) })
	if v.index.addresses = append(v.index.addresses, c); c.Record != nil {
		c.Record.copies = append(c.Record.copies, c)
	}
}

func isAttachment(ref *inventory.Ref) bool {
	kind := ref.ResourceType()
	return kind == "aws_lb_target_group_attachment" || kind == "aws_alb_target_group_attachment"
}

// Trace returns what stands behind a placed copy's address. The verdict is
// NotTraced for an address that no ENI has and none is known to have had.
func (v *Copies) Trace(c *AddressCopy) Trace {
	if c.traced == nil {
		c.traced = v.aws.Conclude(func() {
			v.aws.Need(c.placed)
			v.aws.For(c.check, func() { c.trace = v.traceCopy(c) })
			v.aws.Optionally(func() { v.memory.rememberOthersEntries(c) })
		})
	}
	v.aws.Need(c.traced)
	return c.trace
}

func (v *Copies) traceCopy(c *AddressCopy) Trace {
	untraced := Trace{Addr: c.Addr}
	if !v.aws.Runs(c.check) {
		return untraced
	}
	t := untraced
	if c.check != "" || v.knowsOwner(c.Copy, c.VPC.ID, c.Addr) {
		t = v.owners.TraceAddress(c.Copy, c.Addr, c.Placement)
	}
	if t.Misdirected() && t.Was == nil {
		v.learnFromTargets(c, &t)
	}
	neverSeen := t.Was == nil && c.cause.ID == ""
	if neverSeen && v.Partial() && (t.Verdict != Dead || !c.inPrivateZone()) {
		// The state that could not be read may record the address's owner.
		v.aws.MarkIncomplete()
	}
	if neverSeen && t.Verdict == Dead && (!c.inPrivateZone() || !v.isAssignable(c)) {
		return untraced
	}
	v.memory.Remember(c.Copy, t)
	return t
}

func (c *AddressCopy) inPrivateZone() bool { return c.Record != nil && c.Basis == OwnVPC }

// learnFromTargets takes the history of a dead address from a group that declares it as a target in the same VPC.
func (v *Copies) learnFromTargets(c *AddressCopy, t *Trace) {
	for _, g := range v.groupsTargeting(c) {
		for _, target := range g.Targets {
			if target.Addr == c.Addr && target.VPC == c.VPC.ID && target.Misdirected() && target.Registered() && c.cause.ID == "" {
				t.Was, c.cause = target.Was, v.causes.OfTarget(g, target)
			}
		}
	}
}

// groupsTargeting returns the groups that may have a copy's address in its VPC as a declared target, by ARN.
func (v *Copies) groupsTargeting(c *AddressCopy) []*TargetGroup {
	var arns []string
	for _, t := range v.targetsByID()[c.Ref.ID] {
		// Ranges repeat, so a group in another VPC counts only if the address lies outside that one.
		vpc := v.vpcs.vpcOf[t.Group]
		if t.Auditable() && (vpc == c.VPC.ID || vpc == "" || !v.recordedIn(vpc, c.Addr)) {
			arns = append(arns, t.Group)
		}
	}
	var groups []*TargetGroup
	for _, arn := range inventory.Sorted(arns) {
		groups = append(groups, v.groups.Get(arn))
	}
	return groups
}

// GuardsTargets reports whether a copy is an outbound rule or a prefix list entry for a declared
// target's address. The target's replacement then fails its health checks until the copy is changed.
func (v *Copies) GuardsTargets(c *AddressCopy) bool {
	outbound := c.PrefixList != nil || slices.ContainsFunc(c.Rules, func(r *inventory.FirewallRule) bool { return r.Egress })
	return outbound && len(v.groupsTargeting(c)) > 0
}

// Cause returns the owner that a misdirected copy was meant for or, if none is known, its holder.
func (v *Copies) Cause(c *AddressCopy) Resource {
	t := v.Trace(c)
	return cmp.Or(c.cause, v.causes.OfOwner(t.Was), Resource{c.Holder, c.VPC.Scope})
}

// Replacements returns the live addresses of the endpoint that a copy was meant for, or of its
// successor. If one of them is in the zone of the old address, it returns only that one.
func (v *Copies) Replacements(c *AddressCopy) (addrs []netip.Addr) {
	t := v.Trace(c)
	endpoint := cmp.Or(v.owners.Successor(t.Was), t.Endpoint())
	if endpoint.ID == "" {
		return nil
	}
	live, _ := v.privateLink.Endpoint(endpoint.Resource)
	if live == nil {
		return nil
	}
	for _, id := range live.ENIs {
		eni, _ := v.privateLink.ENI(endpoint.Resource, id)
		if eni == nil {
			continue
		}
		own := eni.IPv4
		if c.Addr.Is6() {
			own = eni.IPv6
		}
		if t.Was != nil && eni.Zone == t.Was.Zone {
			return own
		}
		addrs = append(addrs, own...)
	}
	return inventory.SortedAddrs(addrs)
}

// StillHeld reports whether the live record, rule or list has the copy's address, which somebody may
// have corrected by hand. A holder that cannot be read from AWS is taken at the word of its state.
func (v *Copies) StillHeld(c *AddressCopy) (held bool, presence inventory.Presence) {
	single := netip.PrefixFrom(c.Addr, c.Addr.BitLen())
	switch {
	case c.Record != nil:
		live, presence := v.dns.Live(c.Record)
		return live != nil && slices.Contains(live.Values, c.Ref.ID), presence
	case len(c.Rules) > 0:
		live, presence := evidence.Ask(v.aws, inventory.SecurityGroups, c.Rules[0].Scope.Or(c.VPC.Scope), c.Holder)
		return live != nil && slices.ContainsFunc(c.Rules, func(r *inventory.FirewallRule) bool {
			return slices.ContainsFunc(live.Rules, func(l inventory.GroupRule) bool { return l.CIDR == single && l.Egress == r.Egress })
		}), presence
	case c.PrefixList != nil:
		entries, presence := evidence.Ask(v.aws, inventory.PrefixLists, c.PrefixList.Scope.Or(c.VPC.Scope), c.Holder)
		return slices.Contains(entries, single), presence
	case c.Resolver != nil:
		live, presence := evidence.Ask(v.aws, inventory.ResolverRules, c.Resolver.Scope.Or(c.VPC.Scope), c.Holder)
		return live != nil && slices.Contains(live.Targets, c.Ref.ID), presence
	}
	return true, inventory.Present
}

// Check returns the optional check that reads the copy's holder, or "".
func (c *AddressCopy) Check() inventory.Check { return c.check }

// firewallHolds reports whether the live security group or prefix list that holds a copy has some address.
func (v *Copies) firewallHolds(c *AddressCopy, addr netip.Addr) (bool, inventory.Presence) {
	single := netip.PrefixFrom(addr, addr.BitLen())
	if c.PrefixList != nil {
		entries, presence := evidence.Ask(v.aws, inventory.PrefixLists, c.PrefixList.Scope.Or(c.VPC.Scope), c.Holder)
		return slices.Contains(entries, single), presence
	}
	live, presence := evidence.Ask(v.aws, inventory.SecurityGroups, c.Rules[0].Scope.Or(c.VPC.Scope), c.Holder)
	return live != nil && slices.ContainsFunc(live.Rules, func(r inventory.GroupRule) bool { return r.CIDR == single }), presence
}
