package topology

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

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

	// VPC is where the address is judged. It is the zero Resource if the address cannot be placed.
	VPC Resource
	// check is the optional check that its holder belongs to, if any.
	check inventory.Check

	trace          Trace
	cause          Resource
	placed, traced *Evidence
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
	// zoneVPCs holds the recorded VPCs of each private zone, and publicZones the zones that have none.
	zoneVPCs    map[string][]string
	publicZones map[string]bool
	// domainScopes holds the answers of scopeOfDomain.
	domainScopes map[string]inventory.Scope

	// The rest is built on first use.
	targetsByID  map[string][]*inventory.Target
	ranges       map[vpcRange]bool
	ownerVPCs    map[netip.Addr]map[string][]string
	hostsOfRule  map[string][]string
	subnetsHeld  map[stateAddress][]string
	balancers    *balancerIndex
	servingScope map[inventory.Scope]*servingBalancers
	// heldInStates holds, by address, the sightings whose key names a state.
	heldInStates map[string][]*inventory.Sighting
}

// AddressCopies returns the copies that may be declared, each placed in a VPC if it can be.
func (v *View) AddressCopies() []*AddressCopy { return v.copyIndex().addresses }

func (v *View) copyIndex() *copyIndex {
	if v.copies != nil {
		return v.copies
	}
	v.copies = &copyIndex{held: map[resourceIP]bool{}, domainScopes: map[string]inventory.Scope{}}
	holders := v.indexDNS()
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
	for _, r := range v.copies.records {
		v.scopeRecord(r)
	}
	return v.copies
}

// addCopy indexes a reference to an address. holder is nil if only the reference records what holds it.
func (v *View) addCopy(ref *inventory.Ref, holder *AddressCopy) {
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
	if holder == nil {
		v.followMovedState(c)
	}
	c.Rules = slices.DeleteFunc(slices.Clone(c.Rules), func(r *inventory.FirewallRule) bool { return r.Addr != c.Addr })
	if holder != nil && len(holder.Rules) > 0 && len(c.Rules) == 0 {
		return
	}
	if c.check == inventory.CheckFirewall {
		v.copies.held[resourceIP{c.Key, c.Addr}] = true
	}
	c.placed = v.gather(func() { v.onBehalfOf(c.check, func() { v.placeCopy(c) }) })
	if v.copies.addresses = append(v.copies.addresses, c); c.Record != nil {
		c.Record.copies = append(c.Record.copies, c)
	}
}

func isAttachment(ref *inventory.Ref) bool {
	kind := ref.ResourceType()
	return kind == "aws_lb_target_group_attachment" || kind == "aws_alb_target_group_attachment"
}

// TraceCopy returns what stands behind a placed copy's address. The verdict is
// NotTraced for an address that no ENI has and none is known to have had.
func (v *View) TraceCopy(c *AddressCopy) Trace {
	if c.traced == nil {
		c.traced = v.gather(func() {
			v.rely(c.placed)
			v.onBehalfOf(c.check, func() { c.trace = v.traceCopy(c) })
			v.Optionally(func() { v.rememberOthersEntries(c) })
		})
	}
	v.rely(c.traced)
	return c.trace
}

func (v *View) traceCopy(c *AddressCopy) Trace {
	untraced := Trace{Addr: c.Addr}
	if v.facts.Checks.Mode(c.check) == inventory.Off {
		v.ledger.current.Skipped = true
		return untraced
	}
	t := untraced
	if c.check != "" || v.hasKnownOwner(c, c.VPC.ID) {
		t = v.TraceAddress(c.Copy, c.Addr)
	}
	if t.Misdirected() && t.Was == nil {
		v.learnFromTargets(c, &t)
	}
	neverSeen := t.Was == nil && c.cause.ID == ""
	if neverSeen && v.Partial() && (t.Verdict != Dead || !c.inPrivateZone()) {
		// The state that could not be read may record the address's owner.
		v.MarkIncomplete()
	}
	if neverSeen && t.Verdict == Dead && (!c.inPrivateZone() || !v.isAssignable(c)) {
		return untraced
	}
	v.Remember(c.Copy, t)
	return t
}

func (c *AddressCopy) inPrivateZone() bool { return c.Record != nil && len(c.VPCs) > 0 }

// learnFromTargets takes the history of a dead address from a group that declares it as a target in the same VPC.
func (v *View) learnFromTargets(c *AddressCopy, t *Trace) {
	for _, g := range v.groupsTargeting(c) {
		for _, target := range g.Targets {
			if target.Addr == c.Addr && target.VPC == c.VPC.ID && target.Misdirected() && target.Registered() && c.cause.ID == "" {
				t.Was, c.cause = target.Was, v.TargetCause(g, target)
			}
		}
	}
}

// groupsTargeting returns the groups that may have a copy's address in its VPC as a declared target, by ARN.
func (v *View) groupsTargeting(c *AddressCopy) []*TargetGroup {
	if v.copies.targetsByID == nil {
		v.copies.targetsByID = GroupBy(v.Targets, func(t *inventory.Target) string { return t.ID })
	}
	var arns []string
	for _, t := range v.copies.targetsByID[c.Ref.ID] {
		// Ranges repeat, so a group in another VPC counts only if the address lies outside that one.
		vpc := v.vpcs().vpcOf[t.Group]
		if t.Auditable() && (vpc == c.VPC.ID || vpc == "" || !v.recordedToContain(vpc, c.Addr)) {
			arns = append(arns, t.Group)
		}
	}
	var groups []*TargetGroup
	for _, arn := range inventory.Sorted(arns) {
		groups = append(groups, v.TargetGroup(arn))
	}
	return groups
}

// GuardsTargets reports whether a copy is an outbound rule or a prefix list entry for a declared
// target's address. The target's replacement then fails its health checks until the copy is changed.
func (v *View) GuardsTargets(c *AddressCopy) bool {
	outbound := c.PrefixList != nil || slices.ContainsFunc(c.Rules, func(r *inventory.FirewallRule) bool { return r.Egress })
	return outbound && len(v.groupsTargeting(c)) > 0
}

// CopyCause returns the owner that a misdirected copy was meant for or, if none is known, its holder.
func (v *View) CopyCause(c *AddressCopy) Resource {
	t := v.TraceCopy(c)
	return cmp.Or(c.cause, v.OwnerCause(t.Was), Resource{c.Holder, c.VPC.Scope})
}

// Replacements returns the live addresses of the endpoint that a copy was meant for, or of its
// successor. If one of them is in the zone of the old address, it returns only that one.
func (v *View) Replacements(c *AddressCopy) (addrs []netip.Addr) {
	t := v.TraceCopy(c)
	endpoint := cmp.Or(v.Successor(t.Was), t.Endpoint())
	if endpoint.ID == "" {
		return nil
	}
	live, _ := v.LiveEndpoint(endpoint.Resource)
	if live == nil {
		return nil
	}
	for _, id := range live.ENIs {
		eni, _ := v.EndpointENI(endpoint.Resource, id)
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
func (v *View) StillHeld(c *AddressCopy) (held bool, presence inventory.Presence) {
	single := netip.PrefixFrom(c.Addr, c.Addr.BitLen())
	switch {
	case c.Record != nil:
		live, presence := v.LiveRecord(c.Record)
		return live != nil && slices.Contains(live.Values, c.Ref.ID), presence
	case len(c.Rules) > 0:
		live, presence := Ask(v, inventory.SecurityGroups, c.Rules[0].Scope.Or(c.VPC.Scope), c.Holder)
		return live != nil && slices.ContainsFunc(c.Rules, func(r *inventory.FirewallRule) bool {
			rules := live.Ingress
			if r.Egress {
				rules = live.Egress
			}
			return slices.ContainsFunc(rules, func(l inventory.LiveFirewallRule) bool { return l.CIDR == single })
		}), presence
	case c.PrefixList != nil:
		entries, presence := Ask(v, inventory.PrefixLists, c.PrefixList.Scope.Or(c.VPC.Scope), c.Holder)
		return slices.Contains(entries, single), presence
	}
	return true, inventory.Present
}

// Unconfirmed lists a stale value as not verified, since its holder could not be read, unless that is a gap already.
func (v *View) Unconfirmed(check inventory.Check, u inventory.Unverified) {
	if v.facts.Checks.Mode(check) != inventory.Off && !v.ledger.current.Incomplete {
		u.Advice = "Give enidrift a role in the account that holds it."
		v.NotVerified(u)
	}
}

// Check returns the optional check that reads the copy's holder, or "".
func (c *AddressCopy) Check() inventory.Check { return c.check }
