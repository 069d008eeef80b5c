package rules

import (
	"cmp"
	"fmt"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

var addressReassigned = Rule{
	ID:       "address-reassigned",
	Severity: results.Critical,
	Fires:    "A declared value that is not a target holds an address that has passed from its owner to another. Its severities are those of `address-dangling`.",
	Quiet:    "A successor of the old owner, a floating secondary address, and a new owner whose record the value depends on.",
	Fix:      "Change the value to the owner's live address, and apply its state. If the new owner is meant, make the value refer to it.",
	Impact:   "Whatever relies on these addresses reaches the wrong workload.",
	check:    checkAddressReassigned,
}

func checkAddressReassigned(p *Pass) {
	p.eachStaleCopy(topology.Reassigned, func(v *Verdict, c *topology.AddressCopy, t topology.Trace) {
		v.Title = "Addresses in " + c.Name + " have another owner"
		v.AddressTaken = true
		v.Message = fmt.Sprintf("The address %s in %s belonged to %s, but %s has it now.", c.Addr, c.Name, t.Was, t.Now)
		v.Expected, v.Actual, v.Related = t.Was.String(), t.ENI.ID, append(v.Related, t.ENI.ID)
		// An address that was given up cleanly may be reused on purpose, by the state that could not be read.
		if t.Was.Weak {
			v.Severity = cmp.Or(p.infoIfPartial(), v.Severity)
		}
	})
}
