package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/topology"
)

var targetGroupDown = Rule{
	ID:       "target-group-down",
	Severity: Critical,
	Fires:    "A group fronts an endpoint, and every target in use fails its health check.",
	Quiet:    "Groups with an `initial` target or only `unused` ones, and groups whose health checks are turned off.",
	Fix:      "If other findings show dead targets, fix those. Otherwise look at the endpoint's security groups and at the health check's port, path and matcher.",
	Impact:   "No target of the group passes its health check.",
	check:    checkTargetGroupDown,
}

func checkTargetGroupDown(p *Pass) {
	p.eachGroup(func(g *topology.TargetGroup) {
		if len(g.Fronts) == 0 || !g.Live.HealthChecks || g.Locked {
			return
		}
		failing, alive := 0, false
		for _, t := range g.Targets {
			switch {
			case t.Failing():
				failing++
				alive = alive || t.Verdict == topology.Sound
			case t.Registered() && t.State != "unused":
				return
			}
		}
		if failing == 0 {
			return
		}
		v := aboutGroup(g)
		v.Title = fmt.Sprintf("Every target of %s fails its health check", g.Name)
		v.Message = fmt.Sprintf("Target group %s fronts endpoint %s, and every target fails its health check.", g.Name, g.Fronts[0].ID)
		v.Expected, v.Actual = "a healthy target", fmt.Sprintf("%d unhealthy", failing)
		if alive {
			v.Advice = "See why the checks fail, then look at the security groups of the endpoint and at the health check settings"
			v.Command = []string{"elbv2", "describe-target-health", "--target-group-arn", g.ARN}
		}
		p.Report(v)
	})
}
