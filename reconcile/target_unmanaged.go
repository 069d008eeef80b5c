package reconcile

import "fmt"

var targetUnmanaged = rule{
	Rule: Rule{
		ID:       "target-unmanaged",
		Severity: Warning,
		Fires:    "A group with declared targets has a live one that no state declares. It is info if some state was unreadable.",
		Quiet:    "Draining targets, groups with no declared target, and groups that ECS, Auto Scaling or the load balancer controller fills.",
		Fix:      "Declare the target if it is meant to be there, or else deregister it. If a controller fills the group, name the group under `managed_groups`.",
	},
	check: checkTargetUnmanaged,
}

func checkTargetUnmanaged(a *audit) {
	a.eachGroup(func(g *group) {
		for _, t := range g.targets {
			if t.declared || !t.registered() || len(g.declarations) == 0 || g.busy || !a.handFilled(g) {
				continue
			}
			v := a.aboutTarget(g, t)
			v.severity, v.expected, v.actual = a.infoIfPartial(), "not registered", "registered"
			v.title = fmt.Sprintf("Target group %s has targets that no state declares", g.name)
			v.message = fmt.Sprintf("Target %s is registered in %s, but no state declares it.", t, g.name)
			switch {
			case a.Partial:
				v.advice = "A state that could not be read may declare " + shellWord(t.String()) + ", so close that gap first"
			case t.verdict == sound && t.endpoint.id != "":
				// A live address of the endpoint is likely someone's repair.
				v.at, v.apply, v.edit = originsOf(g.declarations), true, declareAddresses(g)
			default:
				v.stray = t
			}
			a.fire(v)
		}
	})
}
