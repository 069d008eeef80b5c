package rules

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

var eniAttachmentMismatch = Rule{
	ID:       "eni-attachment-mismatch",
	Severity: results.Warning,
	Fires: "An attachment recorded on an ENI or by `aws_network_interface_attachment` is gone, or has another instance or device index. It is info for a lookup, and for an ENI's own note of its attachment while it is still attached somewhere. " +
		"It is critical if the ENI is detached, and is a declared target of a group in use whose targets all fail their checks.",
	Quiet:  "A live attachment that some state declares.",
	Fix:    UsualFix,
	Impact: "Traffic to the ENI's addresses does not reach the recorded instance and device.",
	check:  checkENIAttachmentMismatch,
}

func checkENIAttachmentMismatch(p *Pass) {
	byENI := topology.GroupBy(p.ENIAttachments, func(r *inventory.ENIAttachment) string { return r.ENI })
	for i := range p.ENIAttachments {
		record := &p.ENIAttachments[i]
		if record.Source == inventory.OnInstance {
			continue
		}
		p.Check(&record.Origin, record.ENI, func() {
			live, _ := p.Owners.LiveENI(record.ENI)
			if live == nil || attachedAs(record, live) || slices.ContainsFunc(byENI[record.ENI], func(other *inventory.ENIAttachment) bool {
				// An ENI's own record follows AWS at each refresh, so it cannot excuse a declared attachment.
				declares := !other.Data && (other.Source != inventory.OnENI || record.Source == inventory.OnENI)
				return declares && attachedAs(other, live)
			}) {
				return
			}
			expected, actual := describeAttachment(record.Instance, record.Device), describeAttachment(live.Instance, int(live.Device))
			v := Verdict{Scope: record.Scope, Resource: record.ENI, Related: []string{record.Instance}, At: at(&record.Origin),
				Title:    fmt.Sprintf("ENI %s is not attached as recorded", record.ENI),
				Message:  fmt.Sprintf("ENI %s is recorded as %s, but is %s.", record.ENI, expected, actual),
				Expected: expected, Actual: actual, Remedy: fix.UndoUnlessEdited(&record.Origin)}
			v.Clue = results.Clue{Live: []string{live.Instance}, Aliases: []string{record.ID}}
			if record.Data || record.Source == inventory.OnENI && live.Instance != "" {
				v.Severity, v.Remedy = results.Info, fix.Refresh()
			}
			// Terminating an instance detaches its other ENIs.
			if _, presence := evidence.Ask(p.AWS, inventory.Instances, record.Scope, record.Instance); presence == inventory.Absent {
				v.Cause = topology.Resource{ID: record.Instance, Scope: record.Scope}
			}
			p.Report(v)
		})
	}
}

func attachedAs(record *inventory.ENIAttachment, live *inventory.LiveENI) bool {
	return record.Instance == live.Instance && (record.Device < 0 || record.Device == int(live.Device))
}

func describeAttachment(instance string, device int) string {
	switch {
	case instance == "":
		return "detached"
	case device < 0:
		return "attached to " + instance
	}
	return fmt.Sprintf("attached to %s at device %d", instance, device)
}
