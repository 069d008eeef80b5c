package rules

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
)

var tgwAttachmentMismatch = Rule{
	ID:       "tgw-attachment-mismatch",
	Severity: Warning,
	Fires:    "A recorded VPC or VPN attachment is gone, or a VPC attachment has other subnets.",
	Quiet:    "Attachments that are pending or being modified, with the recorded subnets.",
	Fix:      "Apply the state. If the change was meant, put it in the configuration first.",
	Impact:   "Traffic through the transit gateway does not reach the zones or network that the attachment served.",
	check:    checkTGWAttachmentMismatch,
}

func checkTGWAttachmentMismatch(p *Pass) {
	p.eachTGWAttachment(false, func(record *inventory.TGWAttachment, live *inventory.LiveTGWAttachment, gone string) {
		v := Verdict{Scope: record.Scope, Resource: record.ID, At: at(&record.Origin), Remedy: fix.UndoUnlessEdited(&record.Origin)}
		switch {
		case gone != "":
			v.Title = fmt.Sprintf("Transit gateway attachment %s is gone", record.ID)
			v.Message = fmt.Sprintf("Attachment %s is recorded, but is %s.", record.ID, gone)
			v.Expected, v.Actual = "present", gone
		case record.Subnets != nil && !slices.Equal(record.Subnets, live.Subnets):
			v.Title = fmt.Sprintf("Transit gateway attachment %s has other subnets", record.ID)
			v.Message = fmt.Sprintf("Attachment %s %s.", record.ID, difference(record.Subnets, live.Subnets))
			v.Expected, v.Actual = list(record.Subnets), list(live.Subnets)
		default:
			return
		}
		p.Report(v)
	})
}
