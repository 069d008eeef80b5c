package rules

import (
	"cmp"
	"fmt"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var targetMissing = Rule{
	ID:       "target-missing",
	Severity: results.Critical,
	Fires: "A declared target is not registered, or is draining. A target is an ID and a port; no port means the group's. " +
		"It is a warning if healthy undeclared targets have taken its place.",
	Quiet: "Targets that are registered but `unused`, `initial` or unhealthy.",
	Fix: "Register the target again, or apply its state. If it was meant to go, remove its attachment. " +
		"If other targets have taken its place, declare those, or name the group under `managed_groups`.",
	Impact: "The group has fewer targets than Terraform declares.",
	check:  checkTargetMissing,
}

func checkTargetMissing(p *Pass) {
	p.eachRegistration(func(g *topology.TargetGroup) {
		replaced := replacedByHand(g)
		for _, t := range g.Targets {
			if t.Registered() || len(t.Declarations) == 0 {
				continue
			}
			v := p.aboutTarget(g, t)
			v.Expected, v.Actual = "registered", cmp.Or(t.State, "not registered")
			v.Title = fmt.Sprintf("Target group %s lacks declared targets", g.Name)
			v.Message = fmt.Sprintf("Target %s of %s is declared, but is %s.", t, g.Name, v.Actual)
			if replaced {
				v.Severity, v.Apply, v.Outdated = results.Warning, true, t
				v.Title = fmt.Sprintf("Target group %s has other targets than declared", g.Name)
				v.Edit = "If a controller or function fills " + words.Quote(g.Name) + ", instead remove its attachments and name it under managed_groups in the config."
			} else {
				p.AWS.Optionally(func() { p.putBack(&v, g, t) })
			}
			p.Report(v)
		}
	})
}

// putBack registers a target by hand, unless it is known to lead to nothing that runs.
func (p *Pass) putBack(v *Verdict, g *topology.TargetGroup, t *topology.Target) {
	switch stopped := p.Groups.StoppedInstance(g, t); {
	case t.Misdirected():
		v.Apply, v.Outdated = true, t
	case stopped != "":
		v.Apply, v.Advice = true, "Instance "+stopped+" is stopped. Start it before it is registered again, or remove its attachment"
	case t.Verdict == topology.NotTraced:
		v.Apply = true
	default:
		v.Register = []*topology.Target{t}
	}
}
