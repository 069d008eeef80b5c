package rules

import (
	"cmp"
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/topology"
)

var targetMissing = Rule{
	ID:       "target-missing",
	Severity: Critical,
	Fires:    "A declared target is not registered, or is draining. A target is an ID and a port; no port means the group's.",
	Quiet:    "Targets that are registered but `unused`, `initial` or unhealthy.",
	Fix:      "Register the target again, or apply its state. If it was meant to go, remove its attachment.",
	Impact:   "The group has fewer targets than Terraform declares.",
	check:    checkTargetMissing,
}

func checkTargetMissing(p *Pass) {
	p.eachRegistration(func(g *topology.TargetGroup) {
		for _, t := range g.Targets {
			if t.Registered() || len(t.Declarations) == 0 {
				continue
			}
			v := p.aboutTarget(g, t)
			v.Expected, v.Actual = "registered", cmp.Or(t.State, "not registered")
			v.Title = fmt.Sprintf("Target group %s lacks declared targets", g.Name)
			v.Message = fmt.Sprintf("Target %s of %s is declared, but is %s.", t, g.Name, v.Actual)
			// Only a target that is known to be alive is safe to register by hand.
			if t.Verdict == topology.Sound {
				v.Register = []*topology.Target{t}
			} else {
				v.Apply, v.Edit = true, fix.EditAddresses(t)
			}
			p.Report(v)
		}
	})
}
