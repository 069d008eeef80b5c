package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var targetUnmanaged = Rule{
	ID:       "target-unmanaged",
	Severity: results.Warning,
	Fires:    "A group with declared targets has a live one that no state declares. It is info if some state was unreadable.",
	Quiet:    "Draining targets, groups with no declared target, and groups that ECS, Auto Scaling or the load balancer controller fills.",
	Fix:      "Declare the target if it is meant to be there, or else deregister it. If a controller fills the group, name the group under `managed_groups`.",
	Impact:   "Traffic also goes to targets that Terraform does not know of, and that no apply would remove.",
	check:    checkTargetUnmanaged,
}

func checkTargetUnmanaged(p *Pass) {
	p.eachRegistration(func(g *topology.TargetGroup) {
		replaced := replacedByHand(g)
		old := outdatedTarget(g, replaced)
		for _, t := range g.Targets {
			if t.Declared || !t.Registered() || len(g.Declarations) == 0 || g.Locked || !p.Groups.NotControllerManaged(g) {
				continue
			}
			v := p.aboutTarget(g, t)
			// An extra target takes no traffic away, whatever its own health.
			v.Stages = stage(g.ARN)
			v.Severity, v.Expected, v.Actual = p.infoIfPartial(), "not registered", "registered"
			v.Title = fmt.Sprintf("Target group %s has targets that no state declares", g.Name)
			v.Message = fmt.Sprintf("Target %s is registered in %s, but no state declares it.", t, g.Name)
			if old != nil && t.State == "healthy" && t.Endpoint().ID == "" {
				// It was likely registered to take that one's place, so both are one incident.
				p.AWS.Optionally(func() { v.Cause = p.Causes.OfTarget(g, old) })
			}
			switch {
			case p.Partial():
				v.Advice = "A state that could not be read may declare " + words.Quote(t.String()) + ", so close that gap first"
			case replaced && t.State == "healthy" && !t.Misdirected():
				v.At, v.Apply, v.Adopt = topology.OriginsOf(g.Declarations), true, t
			case t.Verdict == topology.Sound && t.Endpoint().ID != "":
				// A live address of the endpoint is likely someone's repair.
				v.At, v.Apply, v.Edit = topology.OriginsOf(g.Declarations), true, fix.DeclareAddresses(g)
				v.Adopt = t
			default:
				v.Stray = t
			}
			p.Report(v)
		}
	})
}

// outdatedTarget returns the first declared target that leads to nothing or to the wrong thing, or that was replaced by hand.
func outdatedTarget(g *topology.TargetGroup, replaced bool) *topology.Target {
	for _, t := range g.Targets {
		if len(t.Declarations) > 0 && (t.Misdirected() || replaced && !t.Registered()) {
			return t
		}
	}
	return nil
}
