package reconcile

import (
	"fmt"
	"net/netip"

	"github.com/enidrift/enidrift/internal/inventory"
)

var eniMismatch = rule{
	Rule: Rule{
		ID:       "eni-mismatch",
		Severity: Warning,
		Fires:    "An ENI's live addresses differ from the recorded ones.",
		Quiet:    "Address lists that the state lacks.",
		Fix:      "Apply the state. If the new addresses were meant, put them in the configuration first.",
	},
	impact: "Anything that uses the recorded addresses is out of date, and the next apply may take the new ones away.",
	check:  checkENIMismatch,
}

func checkENIMismatch(a *audit) {
	for i := range a.ENIs {
		record := &a.ENIs[i]
		a.judge(&record.Origin, record.ID, func() {
			live, _ := a.eni(record.ID)
			if live == nil {
				return
			}
			// Of a family whose list the state lacks, only the primary address can be compared.
			var actual []netip.Addr
			if record.Primary.IsValid() && live.Primary.IsValid() {
				actual = append(actual, live.Primary)
			}
			if record.IPv4 != nil {
				actual = append(actual, live.IPv4...)
			}
			if record.IPv6 != nil {
				actual = append(actual, live.IPv6...)
			}
			if expected := record.Addresses(); difference(expected, actual) != "" {
				actual = inventory.SortedAddrs(actual)
				a.fire(verdict{scope: record.Scope, resource: record.ID, at: at(&record.Origin), cause: a.eniCause(record.ID),
					title:    fmt.Sprintf("ENI %s has other addresses than recorded", record.ID),
					message:  fmt.Sprintf("ENI %s %s.", record.ID, difference(expected, actual)),
					expected: list(expected), actual: list(actual), remedy: undoUnlessEdited(&record.Origin)})
			}
		})
	}
}
