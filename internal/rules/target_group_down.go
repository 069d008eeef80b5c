package rules

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

var targetGroupDown = Rule{
	ID:       "target-group-down",
	Severity: results.Critical,
	Fires: "Every target in use fails its health check, and the group fronts an endpoint or declares an address of a database, broker, " +
		"load balancer or other service that AWS moves. For other groups with declared targets it is info.",
	Quiet: "Groups with an `initial` target or only `unused` ones, groups whose health checks are turned off, and groups that only a controller fills.",
	Fix: "If other findings show dead targets, fix those. If AWS has moved the service, register the address that its name resolves to now. " +
		"Otherwise look at the security groups and at the health check's port, path and matcher.",
	Impact: "No target of the group passes its health check.",
	check:  checkTargetGroupDown,
}

func checkTargetGroupDown(p *Pass) {
	p.eachGroup(func(g *topology.TargetGroup) {
		failing := g.AllFailing()
		if failing == 0 || !g.Live.HealthChecks || !p.Groups.FilledByTerraform(g) || g.Locked {
			return
		}
		v := aboutGroup(g)
		v.Stages = targetStages(g, g.Targets, (*topology.Target).Failing)
		v.Title = fmt.Sprintf("Every target of %s fails its health check", g.Name)
		v.Expected, v.Actual = "a healthy target", fmt.Sprintf("%d unhealthy", failing)
		if g.FailsOpen() {
			v.Advice = "See why the checks fail, then look at the security groups of the targets and at the health check settings"
			v.Command = []string{"elbv2", "describe-target-health", "--target-group-arn", g.ARN}
		}

		moved := slices.IndexFunc(g.Targets, func(t *topology.Target) bool {
			return t.Declared && t.Failing() && t.Verdict == topology.Sound && t.Now != nil && t.Now.Kind.Moves()
		})
		switch {
		case len(g.Fronts) > 0:
			v.Message = fmt.Sprintf("Target group %s fronts endpoint %s, and every target fails its health check.", g.Name, g.Cause().ID)
		case moved >= 0:
			t := g.Targets[moved]
			v.Message = fmt.Sprintf("Every target of %s fails its health check. %s is an address of %s, which AWS can move to another address, as it does in a failover.", g.Name, t.ID, t.Now)
			v.Advice = "See why the checks fail. If the name of the service resolves to another address now, register that one and declare it"
		case g.FailsOpen() && g.Traced() && !slices.ContainsFunc(g.Targets, p.Groups.LostItsInstance):
			v.Severity = results.Info
			v.Message = fmt.Sprintf("Every target of %s fails its health check, and nothing that was checked explains it.", g.Name)
		default:
			// Its targets are dead, reassigned or detached, which other rules report, or could not be followed.
			return
		}
		// One revoked rule is one incident, however many groups fail behind it.
		p.AWS.Optionally(func() {
			t := g.Targets[slices.IndexFunc(g.Targets, (*topology.Target).Failing)]
			if way := paths.WayTo(p.Net, g, t); way != nil && len(way.Causes) > 0 {
				v.Cause, v.Advice, v.Command = way.Causes[0].Root(), "", nil
				v.Message = fmt.Sprintf("Every target of %s fails its health check.", g.Name)
			}
		})
		p.Report(v)
	})
}
