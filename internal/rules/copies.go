package rules

import (
	"cmp"
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

// inScopeOf returns a record's origin as if it lay in the scope of what it leads to, which decides the shard that judges it.
func inScopeOf(o inventory.Origin, scope inventory.Scope) *inventory.Origin {
	o.Scope = scope
	return &o
}

// eachStaleCopy calls describe for each copied address with this verdict, and reports what it makes of the started verdict.
// A copy that its live record, rule or list no longer has is only mentioned.
func (p *Pass) eachStaleCopy(verdict topology.Verdict, describe func(*Verdict, *topology.AddressCopy, topology.Trace)) {
	for _, c := range p.AddressCopies() {
		if c.VPC.ID == "" {
			p.Unchecked(TargetID(c.Key, c.Ref.ID))
			continue
		}
		p.Check(inScopeOf(*c.Ref.Origin, c.VPC.Scope), c.Key, func() {
			t := p.TraceCopy(c)
			if t.Verdict != verdict {
				return
			}
			v := p.aboutCopy(c)
			describe(&v, c, t)
			switch held, presence := p.StillHeld(c); {
			case presence == inventory.Unknown:
				p.Unconfirmed(c.Check(), unconfirmed(v))
			case presence == inventory.Unasked:
			case held:
				p.Report(v)
			case c.Ref.Role == inventory.Declared:
				p.Report(correctedByHand(v))
			}
		})
	}
}

func (p *Pass) aboutCopy(c *topology.AddressCopy) Verdict {
	v := Verdict{Scope: c.VPC.Scope, Resource: c.Ref.ID, Identity: []string{c.VPC.ID, c.Holder}, Related: []string{c.Key}, At: c.Origins, Severity: Warning}
	switch {
	case c.Record != nil:
		v.Stage, v.Severity = c.Key, p.recordSeverity(c.Record)
		v.Impact = fmt.Sprintf("Clients that resolve `%s` to these addresses do not reach what the name stands for.", c.Record.Name)
	case c.Resolver != nil:
		v.Severity, v.Impact = Critical, "DNS queries that the rule forwards to these addresses fail."
	case c.Check() == inventory.CheckFirewall:
		v.Impact = "The rule does not cover the owner's present addresses, and covers whatever is given the old ones."
	}
	p.Optionally(func() {
		v.Cause = p.CopyCause(c)
		v.Remedy = fix.ChangeCopy(c.Ref, p.Replacements(c))
		v.BlocksTargets = p.GuardsTargets(c)
	})
	return v
}

// recordSeverity is critical unless another record of the name carries the traffic.
func (p *Pass) recordSeverity(r *topology.DNSRecord) Severity {
	if p.FailsOver(r) {
		return Warning
	}
	return Critical
}

// correctedByHand lowers a verdict on a stale value that only the state still has.
func correctedByHand(v Verdict) Verdict {
	v.Severity, v.BlocksTargets, v.Why = Info, false, ""
	v.Message += " AWS no longer has that value there, so only the state is stale."
	v.Impact = "Traffic is not affected now, but an apply of the unchanged configuration can put the stale value back."
	return v
}

func unconfirmed(v Verdict) inventory.Unverified {
	return inventory.Unverified{Resource: v.Resource, Scope: v.Scope, State: v.At[0].State, Address: v.At[0].Address,
		Message: v.Message + " That is what its state says; AWS could not be asked whether it has been corrected."}
}

// eachDNSRecord calls check for each record that is placed in this run's scope.
func (p *Pass) eachDNSRecord(check func(*topology.DNSRecord)) {
	for _, r := range p.PlacedRecords() {
		if r.Home.Complete() || !p.InFocus(&r.Origin, r.Key) {
			p.Check(inScopeOf(r.Origin, r.Home), r.Key, func() { check(r) })
			continue
		}
		p.Unchecked(r.Key)
		// This lists a generated name that cannot be placed as not verified.
		p.track(r.Key, func() { p.Named(r) })
	}
}

func aboutRecord(r *topology.DNSRecord) Verdict {
	return Verdict{Scope: r.Home, Resource: r.Name, Identity: []string{r.Key}, Related: []string{r.Key}, Stage: r.Key, At: at(&r.Origin),
		Expected: cmp.Or(r.Alias, topology.List(r.Values))}
}
