package reconcile

import (
	"cmp"
	"fmt"
)

var targetMissing = rule{
	Rule: Rule{
		ID:       "target-missing",
		Severity: Critical,
		Fires:    "A declared target is not registered, or is draining. A target is an ID and a port; no port means the group's.",
		Quiet:    "Targets that are registered but `unused`, `initial` or unhealthy.",
		Fix:      "Register the target again, or apply its state. If it was meant to go, remove its attachment.",
	},
	check: checkTargetMissing,
}

func checkTargetMissing(a *audit) {
	a.eachGroup(func(g *group) {
		for _, t := range g.targets {
			if t.registered() || len(t.declarations) == 0 {
				continue
			}
			v := a.aboutTarget(g, t)
			v.expected, v.actual = "registered", cmp.Or(t.state, "not registered")
			v.title = fmt.Sprintf("Target group %s lacks declared targets", g.name)
			v.message = fmt.Sprintf("Target %s of %s is declared, but is %s.", t, g.name, v.actual)
			// Only a target that is known to be alive is safe to register by hand.
			if t.verdict == sound {
				v.register = []*target{t}
			} else {
				v.apply, v.edit = true, editAddresses(t)
			}
			a.fire(v)
		}
	})
}
