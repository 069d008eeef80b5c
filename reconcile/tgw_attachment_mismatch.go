package reconcile

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

var tgwAttachmentMismatch = rule{
	Rule: Rule{
		ID:       "tgw-attachment-mismatch",
		Severity: Warning,
		Fires:    "A recorded VPC or VPN attachment is gone, or a VPC attachment has other subnets.",
		Quiet:    "Attachments that are pending or being modified, with the recorded subnets.",
		Fix:      "Apply the state. If the change was meant, put it in the configuration first.",
	},
	impact: "Traffic through the transit gateway does not reach the zones or network that the attachment served.",
	check:  checkTGWAttachmentMismatch,
}

func checkTGWAttachmentMismatch(a *audit) {
	a.eachTGWAttachment(false, func(record *inventory.TGWAttachment, live *inventory.LiveTGWAttachment, gone string) {
		v := verdict{scope: record.Scope, resource: record.ID, at: at(&record.Origin), remedy: undoUnlessEdited(&record.Origin)}
		switch {
		case gone != "":
			v.title = fmt.Sprintf("Transit gateway attachment %s is gone", record.ID)
			v.message = fmt.Sprintf("Attachment %s is recorded, but is %s.", record.ID, gone)
			v.expected, v.actual = "present", gone
		case record.Subnets != nil && !slices.Equal(record.Subnets, live.Subnets):
			v.title = fmt.Sprintf("Transit gateway attachment %s has other subnets", record.ID)
			v.message = fmt.Sprintf("Attachment %s %s.", record.ID, difference(record.Subnets, live.Subnets))
			v.expected, v.actual = list(record.Subnets), list(live.Subnets)
		default:
			return
		}
		a.fire(v)
	})
}
