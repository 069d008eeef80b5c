package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// maxAliases ends a ring of names.
const maxAliases = 8

// toName resolves a name as the source's VPC would, as far as the states show zones and endpoints.
func (w walk) toName(name string, aliases int) leg {
	// unsure is set if something that decides whether the name resolves there could not be read.
	var unsure bool
	stage := func(status results.Status, detail string, at ...*inventory.Origin) leg {
		if status == results.StatusOK && unsure {
			status, detail = results.StatusUnknown, detail+", if it resolves for the source, which was not checked"
		}
		return hop(results.StageDNSName, name, name, status, detail, at...)
	}
	var vpc string
	if w.from.host != nil {
		vpc = cmp.Or(w.from.host(w.net.Live()), &reach.Host{}).VPC.ID
	}
	var off []*network.Difference
	if unsure = w.AWS.Conclude(func() { off = w.net.DNSOff(vpc) }).Incomplete; len(off) > 0 {
		return stage(results.StatusBroken, fmt.Sprintf("does not resolve, since %s has %s off", vpc, off[0].What), off[0].At...).asRecorded(true)
	}
	for _, e := range w.EndpointsOfVPC(vpc) {
		if live, _ := w.PrivateLink.Endpoint(e.Resource); live != nil && live.PrivateDNS && slices.ContainsFunc(live.DNSNames, func(own string) bool { return answersTo(own, name) }) {
			return stage(results.StatusOK, "is a private name of "+e.ID).then(func() leg { return w.toEndpoint(Query{text: e.ID, scope: e.Scope}) })
		}
	}
	var record *topology.DNSRecord
	var lost *network.Difference
	unsure = w.AWS.Conclude(func() { record, lost = w.recordFor(name, vpc) }).Incomplete || unsure
	switch {
	case lost != nil:
		return stage(results.StatusBroken, fmt.Sprintf("does not resolve, since zone %s is no longer associated with %s", lost.Of.ID, vpc), lost.At...).asRecorded(true)
	case record == nil || aliases >= maxAliases:
		return stage(results.StatusUnknown, "is in no recorded zone that answers for the source")
	}
	sets, presence := w.DNS.LiveSets(record)
	var values []string
	for _, set := range sets {
		if set.Type == record.Type && set.Failover != "secondary" && (set.Weight == nil || *set.Weight > 0) {
			values = append(values, valuesOf(set.Values, set.Alias)...)
		}
	}
	switch values = inventory.Sorted(values); {
	case !presence.Known():
		return stage(results.StatusUnknown, "not checked", &record.Origin)
	case len(values) == 0:
		return stage(results.StatusBroken, "has lost its record", &record.Origin).asRecorded(true)
	}
	return stage(results.StatusOK, "leads to "+words.Few(values), &record.Origin).then(func() leg {
		var legs []leg
		for _, value := range values {
			if q, err := Parse(value); err == nil {
				legs = append(legs, w.toQuery(q, aliases+1))
			}
		}
		return either(legs)
	})
}

// recordFor returns the record that answers for a name in a VPC: a private one before a public one, and an exact one before a wildcard.
// If drift has taken the VPC from that record's zone, it returns the difference too.
func (w walk) recordFor(name, vpc string) (best *topology.DNSRecord, lost *network.Difference) {
	bestRank := 0
	for _, r := range w.DNS.Placed() {
		if !answersTo(r.Name, name) || r.Type == "AAAA" {
			continue
		}
		placed, rank := *r, len(r.Name)
		if zone := w.DNS.ScopeOfPrivateZone(r.HostedZone); zone.Complete() {
			placed.Home, rank = cmp.Or(r.Home, zone), rank+1000
			if live, _ := w.DNS.LiveVPCsOf(topology.Resource{ID: r.HostedZone, Scope: zone}); !slices.Contains(live, vpc) && !slices.Contains(w.ZoneVPCs(r.HostedZone), vpc) {
				continue
			}
		}
		if r.Name == name {
			rank += 300
		}
		if rank > bestRank {
			best, bestRank = &placed, rank
		}
	}
	if best != nil {
		for _, u := range w.net.UnresolvedIn(best.HostedZone, name) {
			if u.VPC == vpc {
				return best, u.Difference
			}
		}
	}
	return best, nil
}
