package explain

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// findName gives an answer for each zone that has a record of this name, and
// for each endpoint, load balancer and target group that goes by it.
func (s *search) findName(name string) {
	byZone := map[string][]*inventory.DNSRecord{}
	for i := range s.DNSRecords {
		if r := &s.DNSRecords[i]; r.Name == name {
			byZone[r.HostedZone] = append(byZone[r.HostedZone], r)
		}
	}
	for _, zone := range slices.Sorted(maps.Keys(byZone)) {
		s.subjects = append(s.subjects, s.dnsName(byZone[zone]))
	}

	scopes := map[string]inventory.Scope{}
	for _, r := range s.Endpoints {
		if slices.ContainsFunc(r.DNSNames, func(own string) bool { return answersTo(own, name) }) {
			scopes[r.ID] = r.Scope
		}
	}
	for i := range s.Refs {
		switch ref := &s.Refs[i]; {
		case ref.Form == inventory.FormTargetGroup && strings.EqualFold(inventory.TargetGroupName(ref.ID), name),
			ref.Form == inventory.FormBalancer && strings.EqualFold(inventory.BalancerName(ref.ID), name):
			scopes[ref.ID] = inventory.ScopeOfARN(ref.ID)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(scopes)) {
		s.subjects = append(s.subjects, s.resource(id, scopes[id]))
	}
}

// answersTo reports whether a DNS name, which may be a wildcard, covers another.
func answersTo(own, name string) bool {
	suffix, wildcard := strings.CutPrefix(own, "*")
	return own == name || wildcard && strings.HasSuffix(name, suffix)
}

// dnsName describes the records of one name in one zone.
func (s *search) dnsName(records []*inventory.DNSRecord) *subject {
	name, zone := records[0].Name, records[0].HostedZone
	found := newSubject("DNS name", name)
	found.addresses[name] = true

	var sets []inventory.LiveRecordSet
	if _, ok := lookFor(s, found, inventory.HostedZones, zone, s.Home(zone).Candidates); ok {
		var presence inventory.Presence
		if sets, presence = evidence.AskWithin(s.AWS, inventory.RecordSets, found.scope(), zone, name); presence == inventory.Absent {
			found.Existence, found.Now = present.Absent, fmt.Sprintf("Zone %s has no record of this name.", zone)
		} else if presence != inventory.Present {
			found.unknown()
		}
	} else if found.Existence == present.Absent {
		found.Existence, found.Now = present.Unknown, fmt.Sprintf("Its zone %s is gone, or is in an account that was not searched.", zone)
	}
	// Route 53 has no regions.
	found.Region = ""

	var leadsTo []string
	for _, set := range sets {
		if values := valuesOf(set.Values, set.Alias); len(values) > 0 {
			found.Now = words.Join(" ", found.Now, fmt.Sprintf("In zone %s, its %s record leads to %s.", zone, words.Join(" ", set.SetIdentifier, set.Type), words.Series(values)))
			leadsTo = append(leadsTo, values...)
		}
	}
	if found.Now == "" {
		found.Now = fmt.Sprintf("Zone %s has records of this name, but none that leads to an address or a name.", zone)
	}
	for _, r := range records {
		found.Holders = append(found.Holders, recordHolder(&r.Origin))
		values := valuesOf(r.Values, r.Alias)
		if !slices.ContainsFunc(sets, func(set inventory.LiveRecordSet) bool { return slices.Equal(valuesOf(set.Values, set.Alias), values) }) {
			found.was("%s records it with %s.", recordedAt(&r.Origin), words.Series(values))
		}
		leadsTo = append(leadsTo, values...)
	}
	for _, value := range inventory.Sorted(leadsTo) {
		s.nearValue(found, zone, value)
	}
	return found
}

func valuesOf(values []string, alias string) []string {
	return inventory.Sorted(inventory.Without(append(slices.Clone(values), alias), []string{""}))
}

// nearValue adds what an address or a generated name in a record leads to.
func (s *search) nearValue(found *subject, zone, value string) {
	var behind []*subject
	switch form, text := inventory.Classify(value); form {
	case inventory.FormEndpointDNS:
		behind = append(behind, s.resource(inventory.EndpointOfDNSName(value), inventory.Scope{}))
	case inventory.FormBalancerDNS:
		behind = append(behind, s.balancerByDNSName(value))
	case inventory.FormAddress:
		addr := netip.MustParseAddr(text)
		vpcs := s.vpcsFor(addr)
		var inZone topology.Copy
		for _, id := range s.ZoneVPCs(zone) {
			inZone.VPCs = append(inZone.VPCs, topology.Resource{ID: id, Scope: vpcs[id]})
		}
		meant := s.Place(inZone, addr, topology.NoWitness{}).VPC.ID
		for id, scope := range vpcs {
			if meant == "" || id == meant {
				behind = append(behind, s.addressIn(topology.Resource{ID: id, Scope: scope}, addr))
			}
		}
	}
	for _, other := range behind {
		maps.Copy(found.near, other.near)
	}
}
