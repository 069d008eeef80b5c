package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

var tgwAttachmentMismatch = Rule{
	ID:       "tgw-attachment-mismatch",
	Severity: results.Warning,
	Fires: "A recorded VPC or VPN attachment is gone, or a VPC attachment has other subnets or another appliance mode. " +
		"It is critical if the attachment is gone and a route in use leads through it. An accepter only copies the settings, so a difference in its record is info.",
	Quiet:  "Attachments that are pending or being modified, with the recorded settings.",
	Fix:    UsualFix,
	Impact: "Traffic through the transit gateway does not reach the zones or network that the attachment served.",
	check:  checkTGWAttachmentMismatch,
}

func checkTGWAttachmentMismatch(p *Pass) {
	p.eachTGWAttachment(false, func(record *inventory.TGWAttachment, live *inventory.LiveTGWAttachment, gone string) {
		v := Verdict{Scope: record.Scope, Resource: record.ID, At: at(&record.Origin), Remedy: fix.UndoUnlessEdited(&record.Origin)}
		if gone != "" {
			v.Title = fmt.Sprintf("Transit gateway attachment %s is gone", record.ID)
			v.Message = fmt.Sprintf("Attachment %s is recorded, but is %s.", record.ID, gone)
			v.Expected, v.Actual = "present", gone
			p.Report(v)
			return
		}
		if record.Subnets == nil {
			return
		}

		if record.ResourceType() == "aws_ec2_transit_gateway_vpc_attachment_accepter" {
			v.Severity, v.Remedy, v.Impact = results.Info, fix.Remedy{Apply: true}, "The accepter's copy of the settings is out of date until its next refresh."
		}
		if !slices.Equal(record.Subnets, live.Subnets) {
			v.Title = fmt.Sprintf("Transit gateway attachment %s has other subnets", record.ID)
			v.Message = fmt.Sprintf("Attachment %s %s.", record.ID, difference(record.Subnets, live.Subnets))
			v.Expected, v.Actual = words.List(record.Subnets), words.List(live.Subnets)
			v.Stages = []paths.Key{{Within: record.ID, ID: network.AttachmentSubnets}}
			v.Clue = results.Clue{Setting: "subnets", Recorded: record.Subnets, Live: live.Subnets}
			p.Report(v)
			v.Stages = nil
		}
		if record.ApplianceMode != nil && *record.ApplianceMode != live.ApplianceMode {
			p.Report(applianceModeVerdict(v, live.ApplianceMode))
		}
	})
}

// applianceModeVerdict completes a verdict on an attachment whose appliance mode was turned on or off.
func applianceModeVerdict(v Verdict, on bool) Verdict {
	now, impact := "off", "A flow and its replies can pass through appliances in different zones, where a stateful firewall drops them."
	v.Identity, v.Expected, v.Actual = []string{"appliance_mode_support"}, "enable", "disable"
	if on {
		now, impact = "on", "The gateway can send a flow to another zone than the one that it came from."
		v.Expected, v.Actual = v.Actual, v.Expected
	}
	v.Title = fmt.Sprintf("Transit gateway attachment %s has appliance mode %s", v.Resource, now)
	v.Message = fmt.Sprintf("The appliance mode of attachment %s was turned %s.", v.Resource, now)
	v.Clue = results.Clue{Setting: "appliance mode", Live: []string{v.Actual}}
	v.Impact = cmp.Or(v.Impact, impact)
	return v
}
