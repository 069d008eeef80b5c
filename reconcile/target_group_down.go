package reconcile

import (
	"fmt"
	"strings"
)

var targetGroupDown = rule{
	Rule: Rule{
		ID:       "target-group-down",
		Severity: Critical,
		Fires:    "A group fronts an endpoint, and every target in use fails its health check.",
		Quiet:    "Groups with an `initial` target or only `unused` ones, and groups whose health checks are turned off.",
		Fix:      "If other findings show dead targets, mend those. Otherwise look at the endpoint's security groups and at the health check's port, path and matcher.",
	},
	check: checkTargetGroupDown,
}

func checkTargetGroupDown(a *audit) {
	a.eachGroup(func(g *group) {
		if len(g.fronts) == 0 || !g.live.HealthChecks || g.busy {
			return
		}
		failing, alive := 0, false
		for _, t := range g.targets {
			switch {
			case strings.HasPrefix(t.state, "unhealthy"):
				failing++
				alive = alive || t.verdict == sound
			case t.registered() && t.state != "unused":
				return
			}
		}
		if failing == 0 {
			return
		}
		v := g.about()
		v.title = fmt.Sprintf("Every target of %s fails its health check", g.name)
		v.message = fmt.Sprintf("Target group %s fronts endpoint %s, and every target fails its health check.", g.name, g.fronts[0].id)
		v.expected, v.actual = "a healthy target", fmt.Sprintf("%d unhealthy", failing)
		if alive {
			v.advice = "See why the checks fail, then look at the security groups of the endpoint and at the health check settings"
			v.command = []string{"elbv2", "describe-target-health", "--target-group-arn", g.arn}
		}
		a.fire(v)
	})
}
