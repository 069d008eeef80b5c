package rules

import (
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

var targetGroupMismatch = Rule{
	ID:       "target-group-mismatch",
	Severity: results.Warning,
	Fires: "The protocol, port, path or matcher of a group's health check differs from the recorded one. It also fires for an empty group that has " +
		"lost a declared Auto Scaling attachment. That is info if the Auto Scaling group is gone too, and no path in use needs it.",
	Quiet:  "Intervals and thresholds, and the attachments of a group that has targets.",
	Fix:    UsualFix,
	Impact: "Targets are judged by another check than the recorded one.",
	check:  checkTargetGroupMismatch,
}

func checkTargetGroupMismatch(p *Pass) {
	p.checkSettings(func(v *Verdict, d *network.Difference) bool {
		g := p.Groups.Get(d.Of.ID)
		v.Group, v.Cause = g, g.Cause()
		// Only where every target fails is the changed check likely to be the reason.
		if g.AllFailing() > 0 {
			v.Stages = targetStages(g, g.Targets, (*topology.Target).Failing)
		}
		return true
	})
	checkLists(p, inventory.CheckListeners, p.ScalingGroupsOfARN, func(arn string) (lost []*network.Difference) {
		for _, d := range p.Net.ScalingDifferences(arn) {
			// It is about the group's own stage, which is empty.
			own := *d
			own.Key = paths.KeyOf(arn)
			lost = append(lost, &own)
		}
		return lost
	})
}
