package rules

import (
	"cmp"
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var listenerMismatch = Rule{
	ID:       "listener-mismatch",
	Severity: results.Critical,
	Fires: "A recorded listener or listener rule is gone, or no longer forwards to its group. " +
		"It is a warning if a new one has taken its place, or if it forwards to another group that has healthy targets. " +
		"Another port, protocol, kind of action, priority or set of conditions is a warning, as is an added rule that takes all of its requests.",
	Quiet:  "Other weights above 0, swaps and weights in groups that a controller fills, and added rules that leave it some requests.",
	Fix:    UsualFix,
	Impact: "Traffic still flows, but an apply of this state can change where it goes.",
	check:  checkListenerMismatch,
}

func checkListenerMismatch(p *Pass) {
	forwarders, told := map[string]*topology.Forwarder{}, map[string]bool{}
	for _, f := range p.Forwarders() {
		forwarders[f.ARN] = f
		p.Check(f.Origin, f.ARN, func() {
			before := len(p.out.Findings)
			for _, forward := range f.Forwards {
				if forward.Weight > 0 {
					p.checkForwarder(f, p.Groups.Registrations(forward.TargetGroup))
				}
			}
			if told[f.ARN] = len(p.out.Findings) > before; !told[f.ARN] {
				p.checkPresence(f)
			}
			p.checkShadow(f)
		})
	}
	p.checkSettings(func(v *Verdict, d *network.Difference) bool {
		f := forwarders[d.Of.ID]
		if f == nil || told[f.ARN] && d.What == "action" {
			return false
		}
		describe(v, d, "Listener "+f.String())
		v.Severity, v.Related = results.Warning, []string{f.Balancer}
		return true
	})
}

// checkPresence reports a listener or rule that is gone, and that is recorded as forwarding no traffic.
func (p *Pass) checkPresence(f *topology.Forwarder) {
	live, known := p.Balancing.LiveForwarder(f)
	if !known || live.Gone == "" {
		return
	}
	v := Verdict{Scope: f.Scope, Resource: f.ARN, Related: []string{f.Balancer}, At: at(f.Origin), Cause: topology.Resource{ID: live.Gone, Scope: f.Scope}, Severity: results.Warning}
	for _, forward := range f.Forwards {
		// A controller may have moved its weight to any of these.
		v.Stages = append(v.Stages, paths.ListenerKey(f, p.Groups.Registrations(forward.TargetGroup)))
	}
	describe(&v, &network.Difference{Change: network.Gone, At: v.At}, "Listener "+f.String())
	p.Report(v)
}

func (p *Pass) checkShadow(f *topology.Forwarder) {
	shadow := p.Balancing.Shadow(f)
	if shadow == nil {
		return
	}
	v := Verdict{Scope: f.Scope, Resource: f.ARN, Identity: []string{"shadow"}, Related: []string{f.Balancer, shadow.ARN}, At: at(f.Origin),
		Cause: topology.Resource{ID: shadow.ARN, Scope: f.Scope}, Severity: cmp.Or(p.infoIfPartial(), results.Warning), Stages: []paths.Key{paths.ShadowKey(f)},
		Title:    fmt.Sprintf("An added rule takes all the requests of listener %s", f),
		Message:  fmt.Sprintf("Rule %d, which no audited state declares, comes before listener %s and matches all its requests.", shadow.Priority, f),
		Expected: "no such rule", Actual: fmt.Sprint("rule ", shadow.Priority, ": ", words.List(shadow.Actions))}
	v.Clue = results.Clue{Added: true, Aliases: []string{shadow.ARN}}
	v.Undo, v.UndoCommand = "Unless it was meant, delete the added rule", []string{"elbv2", "delete-rule", "--rule-arn", shadow.ARN}
	p.Report(v)
}

func (p *Pass) checkForwarder(f *topology.Forwarder, g *topology.TargetGroup) {
	live, known := p.Balancing.LiveForwarder(f)
	if !known {
		return
	}
	forwarding := p.Balancing.Forwarding(f, live, g)
	if forwarding == topology.AsRecorded {
		return
	}

	v := Verdict{Scope: f.Scope, Resource: f.ARN, Related: []string{g.ARN, f.Balancer}, At: at(f.Origin),
		Stages: []paths.Key{paths.ListenerKey(f, g)}, Expected: paths.DescribeForwards(f.Forwards), Actual: paths.DescribeForwards(live.Forwards), Remedy: fix.UndoUnlessEdited(f.Origin),
		Title: fmt.Sprintf("Listener %s no longer forwards to %s", f, g.Name)}
	v.Message = fmt.Sprintf("Listener %s should forward to %s, but forwards to %s.", f, v.Expected, v.Actual)
	if live.Gone != "" {
		v.Clue.Gone = true
		v.Cause = topology.Resource{ID: live.Gone, Scope: f.Scope}
		v.Title, v.Expected, v.Actual = fmt.Sprintf("Listener %s is gone", f), "present", "gone"
		v.Message = fmt.Sprintf("Listener %s is recorded, but AWS no longer has it.", f)
		v.Remedy = fix.CreateAgain(f.Origin)
		if f.IsRule() && live.Gone == f.Listener {
			listener := topology.Forwarder{Balancer: f.Balancer, Port: f.Port}
			v.Title = fmt.Sprintf("Listener %s is gone", &listener)
		}
		if forwarding != topology.Dropped {
			v.Message += " Another has taken its place, and forwards to " + paths.DescribeForwards(live.Forwards) + "."
			v.Why = v.Message
			v.Edit = "Another listener or rule has taken the place of " + words.Quote(f.Address) + ". First import that one, or delete it just before the apply."
		}
	} else if g.Presence == inventory.Absent {
		// A group cannot be deleted while a listener forwards to it.
		v.Cause = topology.Resource{ID: g.ARN, Scope: g.Scope}
	}
	if forwarding != topology.Dropped {
		v.Severity = results.Warning
	}
	p.Report(v)
}
