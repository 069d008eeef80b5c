package rules

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

var resolverMismatch = Rule{
	ID:       "resolver-mismatch",
	Severity: results.Critical,
	Fires:    "A Resolver endpoint, rule or rule association is gone, or a rule has lost a declared target address.",
	Quiet:    "Added associations, and a target address that its owner has left. An added target is info.",
	Fix:      UsualFix,
	Impact:   "The names that it served do not resolve, or resolve to public addresses.",
	check:    checkResolverMismatch,
}

func checkResolverMismatch(p *Pass) {
	for i := range p.ResolverParts {
		record := &p.ResolverParts[i]
		p.Check(&record.Origin, record.ID, func() {
			d := &network.Difference{Key: paths.KeyOf(record.ID), Of: topology.Resource{ID: record.ID, Scope: record.Scope}, Change: network.Gone, At: at(&record.Origin)}
			var presence inventory.Presence
			if d.Noun = "Resolver rule"; strings.HasPrefix(record.ID, "rslvr-rr-") {
				_, presence = evidence.Ask(p.AWS, inventory.ResolverRules, record.Scope, record.ID)
			} else {
				d.Noun = "Resolver endpoint"
				_, presence = evidence.Ask(p.AWS, inventory.ResolverEndpoints, record.Scope, record.ID)
			}
			if presence == inventory.Absent {
				p.Report(verdictOn(d))
			}
		})
	}
	checkLists(p, inventory.CheckDNS, p.VPCsOfResolverRule, p.Net.ResolverDifferences)
	p.checkSettings(func(_ *Verdict, d *network.Difference) bool {
		lost := inventory.Without(d.Recorded, d.Live)
		return len(lost) == 0 || slices.ContainsFunc(lost, func(target string) bool {
			return !p.Net.IsStaleCopy(d.Of.ID, reach.Single(netip.MustParseAddr(target)))
		})
	})
}
