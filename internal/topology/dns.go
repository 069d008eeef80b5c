package topology

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// DNS follows DNS records to what they lead to.
type DNS struct {
	part
	copies      *Copies
	memory      *Memory
	owners      *Owners
	privateLink *PrivateLink
	// serving is built on first use.
	serving map[inventory.Scope]*servingBalancers
}

// DNSRecord is a recorded Route 53 record set with what it leads to.
type DNSRecord struct {
	*inventory.DNSRecord
	// Key identifies it by zone, name, type and set identifier.
	Key string
	// Home is the scope of what it leads to, in which it is judged: Route 53 has no regions,
	// and a zone names no account. It is incomplete if the record cannot be placed.
	Home inventory.Scope
	// GeneratedName is the endpoint's or load balancer's name that it is an alias or CNAME of, or "".
	GeneratedName string

	copies []*AddressCopy
	named  NamedResource
	// placed is the evidence for named, if AWS had to be asked where the zone answers.
	placed *evidence.Evidence
}

// Placed returns every recorded record set, without deposed ones.
func (v *DNS) Placed() []*DNSRecord { return v.copies.copyIndex().records }

// indexDNS fills in the records, and returns each as the holder of addresses.
func (v *DNS) indexDNS(x *copyIndex) map[stateAddress]*AddressCopy {
	holders := map[stateAddress]*AddressCopy{}
	x.siblings = map[[3]string][]*DNSRecord{}
	for i := range v.DNSRecords {
		d := &v.DNSRecords[i]
		if d.Deposed {
			continue
		}
		r := &DNSRecord{DNSRecord: d, Key: strings.TrimSuffix(strings.Join([]string{d.HostedZone, d.Name, d.Type, d.SetID}, "/"), "/")}
		if form, name := inventory.Classify(pointsAt(d.Alias, d.Values)); form == inventory.FormEndpointDNS || form == inventory.FormBalancerDNS {
			r.GeneratedName = name
		}
		x.records, x.siblings[r.siblingKey()] = append(x.records, r), append(x.siblings[r.siblingKey()], r)
		holders[addressOf(&d.Origin)] = &AddressCopy{Copy: Copy{Name: r.String()}, Holder: r.Key, Record: r, check: inventory.CheckDNS}
	}
	return holders
}

// pointsAt returns an alias's target, or else a record's first value.
func pointsAt(alias string, values []string) string { return cmp.Or(alias, cmp.Or(values...)) }

// answersIn reports whether states associate a record's zone with a VPC.
func (v *DNS) answersIn(r *DNSRecord, vpc string) bool {
	_, found := slices.BinarySearch(v.zoneVPCs[r.HostedZone], vpc)
	return found
}

func (r *DNSRecord) siblingKey() [3]string { return [3]string{r.HostedZone, r.Name, r.Type} }

// scopeRecord sets a record's Home, once its addresses are placed.
func (v *DNS) scopeRecord(r *DNSRecord) {
	if r.GeneratedName != "" {
		r.named = v.placeName(r)
		r.Home = r.named.Scope
	}
	slices.SortFunc(r.copies, func(a, b *AddressCopy) int { return a.Addr.Compare(b.Addr) })
	for _, c := range r.copies {
		r.Home = cmp.Or(r.Home, c.VPC.Scope)
	}
}

// findZone returns the scope in which a record's zone is found. The zone is Absent only if its account is certain.
func (v *DNS) findZone(r *DNSRecord, near inventory.Scope) (*inventory.LiveHostedZone, inventory.Scope, inventory.Presence) {
	return v.searchZone(r.HostedZone, near, func(accounts []string) {
		if scope := cmp.Or(near, r.Scope); v.InScope(scope) {
			v.aws.CannotSee(inventory.CheckDNS, evidence.ZoneNotFound(r.DNSRecord, accounts, scope))
		}
	})
}

// LiveVPCsOf returns the IDs of the VPCs that a private zone answers in. The zone's scope is that of something near it.
func (v *DNS) LiveVPCsOf(zone Resource) (ids []string, _ inventory.Presence) {
	_, scope, presence := v.searchZone(zone.ID, zone.Scope, func(accounts []string) {
		v.aws.CannotSee(inventory.CheckDNS, evidence.AssociatedZoneNotFound(zone.ID, &v.VPCsOfZone[zone.ID][0].Origin, accounts))
	})
	if presence != inventory.Present {
		return nil, presence
	}
	vpcs, presence := evidence.Ask(v.aws, inventory.HostedZoneVPCs, scope, zone.ID)
	for _, vpc := range vpcs {
		ids = append(ids, vpc.ID)
	}
	return ids, presence
}

// ScopeOfPrivateZone returns the scope in which to judge a record of a private zone that leads to nothing recorded. It is incomplete for any other zone.
func (v *DNS) ScopeOfPrivateZone(zone string) (scope inventory.Scope) {
	for _, e := range v.VPCsOfZone[zone] {
		if e.Scope.Complete() && (!scope.Complete() || e.Scope.Compare(scope) < 0) {
			scope = e.Scope
		}
	}
	if !scope.Complete() && v.privateZones[zone] {
		return v.Home(zone).Scope
	}
	return scope
}

// AccountOfZone returns the account that has a hosted zone, or else the one that the states place it in. It can be empty.
func (v *DNS) AccountOfZone(id string, near inventory.Scope) string {
	_, scope, _ := v.searchZone(id, near, func([]string) {})
	return cmp.Or(scope.Account, v.Home(id).Scope.Account)
}

// StillAnswers reports whether the name of a record that is gone gives the same answer, through another record set or a wildcard.
func (v *DNS) StillAnswers(r *DNSRecord) bool {
	_, scope, presence := v.findZone(r, r.Home)
	if presence != inventory.Present {
		return false
	}
	sets, presence := evidence.AskWithin(v.aws, inventory.RecordSets, scope, r.HostedZone, r.Name)
	if _, parent, _ := strings.Cut(r.Name, "."); presence == inventory.Absent {
		sets, _ = evidence.AskWithin(v.aws, inventory.RecordSets, scope, r.HostedZone, "*."+parent)
	}
	return slices.ContainsFunc(sets, func(s inventory.LiveRecordSet) bool { return s.Type == r.Type && r.Matches(&s) })
}

// searchZone looks for a zone in each account that may have it, and calls notFound if it is in none and may be in another.
func (v *DNS) searchZone(id string, near inventory.Scope, notFound func(accounts []string)) (*inventory.LiveHostedZone, inventory.Scope, inventory.Presence) {
	home := v.Home(id)
	var accounts []string
	for _, scope := range home.Candidates {
		accounts = append(accounts, scope.Account)
	}
	if home.Guessed {
		accounts = inventory.Without(inventory.AppendNew(accounts, near.Account, v.Facts.Caller), []string{""})
	}
	region, verdict := cmp.Or(near.Region, home.Scope.Region), inventory.Absent
	if region == "" {
		accounts = nil
	}
	for _, account := range accounts {
		scope := inventory.Scope{Account: account, Region: region}
		switch zone, presence := evidence.Ask(v.aws, inventory.HostedZones, scope, id); presence {
		case inventory.Present, inventory.Unasked:
			return zone, scope, presence
		case inventory.Unknown:
			verdict = presence
		case inventory.Absent:
		}
	}
	if verdict == inventory.Absent && (home.Guessed || len(accounts) == 0) {
		notFound(accounts)
		verdict = inventory.Unknown
	}
	return nil, inventory.Scope{}, verdict
}

// liveZoneVPCs returns the VPCs in which a record's zone answers. One that no state places is taken to be the zone's account's.
func (v *DNS) liveZoneVPCs(r *DNSRecord, likely func() inventory.Scope) (vpcs []Resource, known bool) {
	var near inventory.Scope
	if v.Home(r.HostedZone).Scope.Region == "" {
		// A state that holds nothing but DNS records names no account or region.
		near = likely()
	}
	zone, scope, presence := v.findZone(r, near)
	if zone == nil || !zone.Private {
		return nil, presence.Known()
	}
	associated, presence := evidence.Ask(v.aws, inventory.HostedZoneVPCs, scope, r.HostedZone)
	for _, vpc := range associated {
		vpcs = append(vpcs, Resource{vpc.ID, cmp.Or(v.vpcs.owners[vpc.ID], inventory.Scope{Account: scope.Account, Region: inventory.RegionOf(vpc.Region)})})
	}
	return vpcs, presence.Known()
}

// vpcsOfZone returns the IDs of the VPCs in which a record's zone answers, sorted. It asks AWS
// only if no state says, as when the zone is looked up by name. likely is where the record may lead.
func (v *DNS) vpcsOfZone(r *DNSRecord, likely inventory.Scope) []string {
	ids := v.zoneVPCs[r.HostedZone]
	if len(ids) > 0 || v.publicZones[r.HostedZone] || !likely.Complete() {
		return ids
	}
	r.placed = v.aws.Conclude(func() {
		v.aws.For(inventory.CheckDNS, func() {
			vpcs, _ := v.liveZoneVPCs(r, func() inventory.Scope { return likely })
			for _, vpc := range vpcs {
				ids = append(ids, vpc.ID)
			}
		})
	})
	return inventory.Sorted(ids)
}

// likelyScopeOf returns the scope of an address's first recorded owner, or else of the first recorded VPC
// that contains it. Failing those, it gives only a recorded region, which is enough to reach Route 53.
func (v *DNS) likelyScopeOf(addr netip.Addr) inventory.Scope {
	if owners := v.ownersByIP[addr]; len(owners) > 0 {
		return owners[0].Scope
	}
	if vpcs := v.VPCsContaining(addr); len(vpcs) > 0 {
		return vpcs[0].Scope
	}
	return inventory.Scope{Region: v.vpcs.anyRegion}
}

// Live returns the record set that Route 53 has under a record's name, type and set identifier.
func (v *DNS) Live(r *DNSRecord) (*inventory.LiveRecordSet, inventory.Presence) {
	sets, presence := v.LiveSets(r)
	if i := slices.IndexFunc(sets, func(s inventory.LiveRecordSet) bool { return s.Type == r.Type && s.SetIdentifier == r.SetID }); i >= 0 {
		return &sets[i], presence
	}
	if presence == inventory.Present {
		presence = inventory.Absent
	}
	return nil, presence
}

// LiveSets returns every record set that Route 53 has under a record's name.
func (v *DNS) LiveSets(r *DNSRecord) ([]inventory.LiveRecordSet, inventory.Presence) {
	_, scope, presence := v.findZone(r, r.Home)
	if presence != inventory.Present {
		return nil, presence
	}
	return evidence.AskWithin(v.aws, inventory.RecordSets, scope, r.HostedZone, r.Name)
}

// ZoneGone reports whether a record's whole zone is known to be gone.
func (v *DNS) ZoneGone(r *DNSRecord) bool {
	_, _, presence := v.findZone(r, r.Home)
	return presence == inventory.Absent
}

// Matches reports whether a live record set has the recorded values.
func (r *DNSRecord) Matches(live *inventory.LiveRecordSet) bool {
	return inventory.DNSTarget(live.Alias) == r.Alias && slices.Equal(inventory.Sorted(slices.Clone(live.Values)), r.Values)
}

// StaleCopies returns those of a record's addresses that lead to nothing, or to the wrong thing.
func (v *DNS) StaleCopies(r *DNSRecord) []*AddressCopy {
	return slices.DeleteFunc(slices.Clone(r.copies), func(c *AddressCopy) bool { return c.VPC.ID == "" || !v.copies.Trace(c).Misdirected() })
}

// IsKeptUpToDate reports whether a record has lost only values that are dead, and has none that is known to be.
func (v *DNS) IsKeptUpToDate(r *DNSRecord, live *inventory.LiveRecordSet) bool {
	if r.GeneratedName != "" {
		return v.Named(r).Gone()
	}
	stale := v.StaleCopies(r)
	isStale := func(value string) bool {
		return slices.ContainsFunc(stale, func(c *AddressCopy) bool { return c.Ref.ID == value })
	}
	return len(stale) > 0 && !slices.ContainsFunc(inventory.Without(r.Values, live.Values), func(value string) bool { return !isStale(value) }) &&
		!slices.ContainsFunc(live.Values, func(value string) bool {
			addr, vpc := inventory.SingleAddress(value), stale[0].VPC
			if !addr.IsValid() || !v.owners.VPCContains(vpc.Scope, vpc.ID, addr) {
				return false
			}
			_, presence := v.owners.Holder(vpc.Scope, vpc.ID, addr)
			return presence == inventory.Absent
		})
}

// FailsOver reports whether a record is a standby, or has a weight of 0, beside another that is sound.
func (v *DNS) FailsOver(r *DNSRecord) bool {
	return r.Standby && slices.ContainsFunc(v.copies.copyIndex().siblings[r.siblingKey()], func(other *DNSRecord) bool {
		if other.Standby || len(v.StaleCopies(other)) > 0 || v.Named(other).Gone() {
			return false
		}
		// A sibling that leads out of AWS has no Home of its own.
		placed := *other
		placed.Home = cmp.Or(other.Home, r.Home)
		_, presence := v.Live(&placed)
		return presence != inventory.Absent
	})
}
