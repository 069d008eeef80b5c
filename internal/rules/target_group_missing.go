package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

var targetGroupMissing = Rule{
	ID:       "target-group-missing",
	Severity: results.Critical,
	Fires:    "A recorded or referenced target group is gone. It is info for a mirror, such as an Auto Scaling group's list beside an attachment, and for unused outputs of a remote state.",
	Quiet:    "Deposed instances.",
	Fix:      "Apply the state that manages the group, then the states that use it. If the ARN is written into the configuration, edit it first.",
	Impact:   "Nothing can be registered in this group, and no listener can send traffic to it.",
	check:    checkTargetGroupMissing,
}

func checkTargetGroupMissing(p *Pass) {
	p.eachRef(inventory.FormTargetGroup, func(arn string, refs []*inventory.Ref) {
		if g := p.Groups.Registrations(arn); g.Presence == inventory.Absent {
			p.reportGone(Verdict{Title: fmt.Sprintf("Target group %s is gone", g.Name),
				Message: fmt.Sprintf("Target group %s is recorded, but AWS no longer has it.", g.Name)}, refs, binds)
		}
	})
}
