package reconcile

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

var eniAttachmentMismatch = rule{
	Rule: Rule{
		ID:       "eni-attachment-mismatch",
		Severity: Warning,
		Fires:    "An attachment recorded on an ENI or by `aws_network_interface_attachment` is gone, or has another instance or device index.",
		Quiet:    "A live attachment that some state declares.",
		Fix:      "Apply the state to attach the ENI as declared. If the change was meant, put it in the configuration first.",
	},
	impact: "Traffic to the ENI's addresses does not reach the recorded instance and device.",
	check:  checkENIAttachmentMismatch,
}

func checkENIAttachmentMismatch(a *audit) {
	byENI := groupBy(a.ENIAttachments, func(r *inventory.ENIAttachment) string { return r.ENI })
	for i := range a.ENIAttachments {
		record := &a.ENIAttachments[i]
		if record.Source == inventory.OnInstance {
			continue
		}
		a.judge(&record.Origin, record.ENI, func() {
			live, _ := a.eni(record.ENI)
			if live == nil || attachedAs(record, live) || slices.ContainsFunc(byENI[record.ENI], func(other *inventory.ENIAttachment) bool {
				// An ENI's own record follows AWS at each refresh, so it cannot excuse a declared attachment.
				declares := !other.Data && (other.Source != inventory.OnENI || record.Source == inventory.OnENI)
				return declares && attachedAs(other, live)
			}) {
				return
			}
			expected, actual := describeAttachment(record.Instance, record.Device), describeAttachment(live.Instance, live.Device)
			v := verdict{scope: record.Scope, resource: record.ENI, related: []string{record.Instance}, at: at(&record.Origin),
				title:    fmt.Sprintf("ENI %s is not attached as recorded", record.ENI),
				message:  fmt.Sprintf("ENI %s is recorded as %s, but is %s.", record.ENI, expected, actual),
				expected: expected, actual: actual, remedy: undoUnlessEdited(&record.Origin)}
			// Terminating an instance detaches its other ENIs.
			if _, presence := ask(a, inventory.Instances, record.Scope, record.Instance); presence == inventory.Absent {
				v.cause = cause{record.Instance, record.Scope}
			}
			a.fire(v)
		})
	}
}

func attachedAs(record *inventory.ENIAttachment, live *inventory.LiveENI) bool {
	return record.Instance == live.Instance && (record.Device < 0 || record.Device == live.Device)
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
