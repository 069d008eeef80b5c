package rules

import (
	"cmp"
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var dnsRecordMismatch = Rule{
	ID:       "dns-record-mismatch",
	Severity: results.Warning,
	Fires: "A recorded A, AAAA or CNAME record of a private zone, or one that leads to a path, has other values. It is critical if the record is gone, " +
		"unless it was a standby beside a sound one or its name still gives the same answer. It is info for a record on no path whose recorded address is dead while its live one is not.",
	Quiet:  "Public records that lead to no path, weights, TTLs, and differences in case, a trailing dot or `dualstack.`.",
	Fix:    "If the change was meant, put it in the configuration. Then apply the record's state.",
	Impact: "The name leads somewhere that Terraform does not know of, and an apply may change it back.",
	check:  checkDNSRecordMismatch,
}

func checkDNSRecordMismatch(p *Pass) {
	for _, r := range p.DNS.Placed() {
		if !r.Home.Complete() {
			// It leads to nothing that is recorded, so it is judged where its zone answers.
			placed := *r
			placed.Home, r = p.DNS.ScopeOfPrivateZone(r.HostedZone), &placed
		}
		p.Check(inScopeOf(r.Origin, r.Home), r.Key, func() { p.checkDNSRecord(r) })
	}
}

func (p *Pass) checkDNSRecord(r *topology.DNSRecord) {
	onPath := p.DNS.OnPath(r)
	if !onPath && !p.DNS.ScopeOfPrivateZone(r.HostedZone).Complete() {
		return
	}
	live, presence := p.DNS.Live(r)
	if !presence.Known() || live != nil && r.Matches(live) {
		return
	}
	v := aboutRecord(r)
	v.Clue = results.Clue{Gone: live == nil, Aliases: []string{r.Type, r.SetID}, Account: p.accountOfZone(r.HostedZone, r.Home)}
	v.Cause, v.Remedy = topology.Resource{ID: r.Key, Scope: r.Home}, fix.UndoUnlessEdited(&r.Origin)
	if live == nil {
		v.Severity, v.Actual = p.recordSeverity(r), "gone"
		v.Title = fmt.Sprintf("DNS record %s is gone", r.Name)
		v.Message = fmt.Sprintf("%s is recorded, but hosted zone %s no longer has it.", r, r.HostedZone)
		v.Impact = fmt.Sprintf("Clients cannot resolve `%s` through this record.", r.Name)
		v.Edit = fix.IfManaged(&r.Origin, "The plan creates %s again. If it was meant to go, first remove it from the configuration.")
		if p.DNS.StillAnswers(r) {
			v.Severity, v.Impact = results.Warning, "Another record still gives the same answer, but an apply can fail or add a second one."
		}
		if p.DNS.ZoneGone(r) {
			v.Cause.ID, v.Title = r.HostedZone, fmt.Sprintf("Hosted zone %s is gone", r.HostedZone)
			v.Message = fmt.Sprintf("%s is gone with its hosted zone, %s.", r, r.HostedZone)
		}
	} else {
		v.Actual = cmp.Or(live.Alias, words.List(live.Values))
		v.Title = fmt.Sprintf("DNS record %s was changed outside Terraform", r.Name)
		v.Message = fmt.Sprintf("%s is recorded as %s, but Route 53 has %s.", r, v.Expected, v.Actual)
	}
	// If the recorded values are dead, the change was a repair, and belongs to the incident that it repaired.
	p.AWS.Optionally(func() {
		if stale := p.DNS.StaleCopies(r); len(stale) > 0 {
			v.Cause, v.Edit = p.Copies.Cause(stale[0]), ""
		} else if named := p.DNS.Named(r); named.Gone() {
			v.Cause, v.Edit = named.Cause(r), ""
		}
		if live != nil && !onPath && p.DNS.IsKeptUpToDate(r, live) {
			v.Severity, v.Impact = results.Info, "Something keeps the record up to date, and an apply can put the dead address back."
		}
	})
	p.Report(v)
}
