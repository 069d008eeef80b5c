package rules

import (
	"fmt"
	"net/netip"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

var eniMismatch = Rule{
	ID:       "eni-mismatch",
	Severity: results.Warning,
	Fires: "An ENI's live addresses differ from the recorded ones. That is info for a lookup, unless the ENI lost an address that a declared value copied. " +
		"It also fires if the source/destination check of an ENI that a route leads to was turned on, which is critical if a subnet uses that route.",
	Quiet:  "Address lists that the state lacks, and a source/destination check that was turned off.",
	Fix:    "Apply the state. If the new addresses were meant, put them in the configuration first.",
	Impact: "Anything that uses the recorded addresses is out of date, and the next apply may take the new ones away.",
	check:  checkENIMismatch,
}

func checkENIMismatch(p *Pass) {
	checkSourceDestChecks(p)
	for i := range p.ENIs {
		record := &p.ENIs[i]
		p.Check(&record.Origin, record.ID, func() {
			live, _ := p.Owners.LiveENI(record.ID)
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
				// A lookup is asked again by the next plan, so it matters only if something copied an address that is gone.
				_, ofEndpoint := p.EndpointOfENI(record.ID)
				harmless := record.Data && (len(inventory.Without(expected, actual)) == 0 || !record.Copied && !ofEndpoint)
				p.Report(Verdict{Severity: infoIf(harmless), Scope: record.Scope, Resource: record.ID, At: at(&record.Origin), Cause: p.Causes.OfENI(record.ID),
					Clue:     results.Clue{Recorded: textsOf(expected), Live: textsOf(actual)},
					Title:    fmt.Sprintf("ENI %s has other addresses than recorded", record.ID),
					Message:  fmt.Sprintf("ENI %s %s.", record.ID, difference(expected, actual)),
					Expected: words.List(expected), Actual: words.List(actual), Remedy: fix.UndoUnlessEdited(&record.Origin)})
			}
		})
	}
}
