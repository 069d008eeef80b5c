package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

var dnsAliasDangling = Rule{
	ID:       "dns-alias-dangling",
	Severity: results.Critical,
	Fires: "An alias or CNAME names an endpoint or load balancer that is gone, or names it in a zone that it has left. " +
		"It is a warning for a standby beside a sound record, and info if the live record has already been corrected.",
	Quiet:  "An endpoint that only moved, and names that cannot be placed, which are listed as not verified.",
	Fix:    "Point the record at the replacement, and apply its state.",
	Impact: "Clients cannot resolve the name.",
	check:  checkDNSAliasDangling,
}

func checkDNSAliasDangling(p *Pass) {
	p.eachDNSRecord(func(r *topology.DNSRecord) {
		named := p.DNS.Named(r)
		if !named.Gone() {
			return
		}
		v := aboutRecord(r)
		v.Cause, v.Severity, v.Actual = named.Cause(r), p.recordSeverity(r), "gone"
		v.Title = fmt.Sprintf("DNS record %s points at something that is gone", r.Name)
		v.Message = fmt.Sprintf("%s points at %s, which is gone.", r, named.Description)
		if named.LostZone != "" {
			v.Message = fmt.Sprintf("%s points at %s in %s, a zone that it has left.", r, named.Description, named.LostZone)
		}
		v.Impact = fmt.Sprintf("Clients cannot resolve `%s`.", r.Name)
		v.Remedy = fix.ChangeName(&r.Origin, r.GeneratedName, named.SuccessorName)

		switch live, presence := p.DNS.Live(r); {
		case presence == inventory.Unknown:
			p.AWS.Unconfirmed(inventory.CheckDNS, unconfirmed(v))
		case presence == inventory.Unasked:
		case live != nil && r.Matches(live):
			p.Report(v)
		default:
			p.Report(correctedByHand(v))
		}
	})
}
