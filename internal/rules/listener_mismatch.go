package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var listenerMismatch = Rule{
	ID:       "listener-mismatch",
	Severity: results.Critical,
	Fires: "A recorded listener or listener rule on a path is gone, or no longer forwards to its group. " +
		"It is a warning if a new one has taken its place, or if it forwards to another group that has healthy targets.",
	Quiet:  "Other weights above 0, swaps and weights in groups that a controller fills, and listeners whose groups have no declared target.",
	Fix:    "Apply the state that manages the listener. If the change was meant, put it in the configuration first.",
	Impact: "Traffic still flows, but an apply of this state can change where it goes.",
	check:  checkListenerMismatch,
}

func checkListenerMismatch(p *Pass) {
	for _, f := range p.Forwarders() {
		p.Check(f.Origin, f.ARN, func() {
			for _, forward := range f.Forwards {
				if g := p.groupOnPath(forward.TargetGroup); g != nil && forward.Weight > 0 {
					p.checkForwarder(f, g)
				}
			}
		})
	}
}

// groupOnPath returns a group if it has a path, and otherwise nil.
func (p *Pass) groupOnPath(arn string) *topology.TargetGroup {
	if p.HasDeclaredTargets(arn) {
		return p.Groups.Registrations(arn)
	}
	if g := p.Groups.Get(arn); p.Groups.OnPath(g) {
		return g
	}
	return nil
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
		v.Cause = topology.Resource{ID: live.Gone, Scope: f.Scope}
		v.Title, v.Expected, v.Actual = fmt.Sprintf("Listener %s is gone", f), "present", "gone"
		v.Message = fmt.Sprintf("Listener %s is recorded, but AWS no longer has it.", f)
		v.Remedy = fix.CreateAgain(f.Origin)
		if forwarding != topology.Dropped {
			v.Message += " Another has taken its place, and forwards to " + paths.DescribeForwards(live.Forwards) + "."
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
