package rules

import (
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

var dnsZoneMismatch = Rule{
	ID:       "dns-zone-mismatch",
	Severity: results.Critical,
	Fires: "A private zone is gone, or is no longer associated with a declared VPC. It is info where only the zone's own `vpc` list has the VPC and" +
		" may lag behind a destroyed association.",
	Quiet:  "VPCs that the zone has and no state lists.",
	Fix:    UsualFix,
	Impact: "The zone's names do not resolve in this VPC, or resolve to public addresses.",
	check:  checkDNSZoneMismatch,
}

func checkDNSZoneMismatch(p *Pass) {
	before := len(p.out.Findings)
	checkLists(p, inventory.CheckDNS, p.VPCsOfZone, p.Net.ZoneDifferences)
	for _, f := range p.out.Findings[before:] {
		f.Clue.Account = p.accountOfZone(f.Resource, f.Scope)
	}
}
