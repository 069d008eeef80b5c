package rules

import (
	"cmp"
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// inScopeOf returns a record's origin as if it lay in the scope of what it leads to, which decides the shard that judges it.
func inScopeOf(o inventory.Origin, scope inventory.Scope) *inventory.Origin {
	o.Scope = scope
	return &o
}

// eachStaleCopy calls describe for each copied address with this verdict, and reports what it makes of the started verdict.
// A copy that its live record, rule or list no longer has is only mentioned.
func (p *Pass) eachStaleCopy(verdict topology.Verdict, describe func(*Verdict, *topology.AddressCopy, topology.Trace)) {
	for _, c := range p.Copies.All() {
		if c.VPC.ID == "" {
			p.Unchecked(TargetID(c.Key, c.Ref.ID))
			continue
		}
		p.Check(inScopeOf(*c.Ref.Origin, c.VPC.Scope), c.Key, func() {
			t := p.Copies.Trace(c)
			if t.Verdict != verdict {
				return
			}
			v := p.aboutCopy(c)
			describe(&v, c, t)
			switch held, presence := p.Copies.StillHeld(c); {
			case presence == inventory.Unknown:
				p.AWS.Unconfirmed(c.Check(), unconfirmed(v))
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
	v := Verdict{Scope: c.VPC.Scope, Resource: c.Ref.ID, Identity: []string{c.VPC.ID, c.Holder}, Related: []string{c.Key}, At: c.Origins, Severity: results.Warning}
	switch {
	case c.Record != nil:
		v.Stages, v.Severity = stage(c.Key), p.recordSeverity(c.Record)
		v.Impact = fmt.Sprintf("Clients that resolve `%s` to these addresses do not reach what the name stands for.", c.Record.Name)
	case c.Resolver != nil:
		v.Severity, v.Impact = results.Critical, "DNS queries that the rule forwards to these addresses fail."
	case c.Check() == inventory.CheckFirewall:
		v.Impact = "The rule does not cover the owner's present addresses, and covers whatever is given the old ones."
	}
	p.AWS.Optionally(func() {
		v.Cause = p.Copies.Cause(c)
		v.Remedy = fix.ChangeCopy(c.Ref, p.Copies.Replacements(c))
		v.BlocksTargets = p.Copies.GuardsTargets(c)
	})
	return v
}

// recordSeverity is critical unless another record of the name carries the traffic.
func (p *Pass) recordSeverity(r *topology.DNSRecord) results.Severity {
	if p.DNS.FailsOver(r) {
		return results.Warning
	}
	return results.Critical
}

// correctedByHand lowers a verdict on a stale value that only the state still has.
func correctedByHand(v Verdict) Verdict {
	v.Severity, v.BlocksTargets, v.Why = results.Info, false, ""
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
	for _, r := range p.DNS.Placed() {
		if r.Home.Complete() || !p.InFocus(&r.Origin, r.Key) {
			p.Check(inScopeOf(r.Origin, r.Home), r.Key, func() { check(r) })
			continue
		}
		p.Unchecked(r.Key)
		// This lists a generated name that cannot be placed as not verified.
		p.track(r.Key, func() { p.DNS.Named(r) })
	}
}

func aboutRecord(r *topology.DNSRecord) Verdict {
	return Verdict{Scope: r.Home, Resource: r.Name, Identity: []string{r.Key}, Related: []string{r.Key}, Stages: stage(r.Key), At: at(&r.Origin),
		Expected: cmp.Or(r.Alias, words.List(r.Values))}
}
