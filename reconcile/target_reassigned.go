package reconcile

import "fmt"

var targetReassigned = rule{
	Rule: Rule{
		ID:       "target-reassigned",
		Severity: Critical,
		Fires:    "A target's address was an endpoint's, and another ENI holds it now.",
		Quiet:    "Draining targets, a new ENI of the same endpoint, and a new holder that some state records with that address.",
		Fix:      "Register the endpoint's live addresses, wait until they are healthy, and deregister this one. Then bring the configuration and state into line.",
	},
	check: checkTargetReassigned,
}

func checkTargetReassigned(a *audit) {
	a.eachGroup(func(g *group) {
		for _, t := range g.targets {
			if t.verdict != reassigned || !t.registered() {
				continue
			}
			v := a.aboutTarget(g, t)
			v.remedy, v.related = replace(g, t), append(v.related, t.holder.ID)
			v.title = fmt.Sprintf("Target group %s sends traffic to the wrong ENI", g.name)
			v.message = fmt.Sprintf("Target %s of %s was an address of endpoint %s, but %s has it now.", t, g.name, t.endpoint.id, t.holder.ID)
			v.expected, v.actual = "an ENI of "+t.endpoint.id, t.holder.ID
			// An address that was given up cleanly may be reused on purpose, by the state that could not be read.
			if t.was.weak {
				v.severity = a.infoIfPartial()
			}
			a.fire(v)
		}
	})
}
