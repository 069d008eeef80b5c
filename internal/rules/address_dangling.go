package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

var addressDangling = Rule{
	ID:       "address-dangling",
	Severity: results.Critical,
	Fires: "A declared value that is not a target holds an address that no ENI has. It is critical in a DNS record or a Resolver rule, " +
		"and a warning in a firewall rule, a prefix list, an output or anything else. It is info if the live record, rule or list has already been corrected.",
	Quiet: "An address that was never seen on an ENI, unless it is in a private zone's record and within that zone's VPC. " +
		"Reserved and prefix-delegated addresses, and addresses in no known VPC.",
	Fix:    "Change the value to the owner's live address, or take it from the owner's record, and apply its state.",
	Impact: "Whatever relies on these addresses reaches nothing.",
	check:  checkAddressDangling,
}

func checkAddressDangling(p *Pass) {
	p.eachStaleCopy(topology.Dead, func(v *Verdict, c *topology.AddressCopy, t topology.Trace) {
		v.Title = "Dead addresses in " + c.Name
		v.Message = fmt.Sprintf("The address %s in %s belongs to no ENI.", c.Addr, c.Name)
		v.Expected, v.Actual = "an ENI", "no ENI"
		v.Why = "What had addresses in " + c.Name + " was deleted or moved, and the addresses stayed."
		if t.Was != nil {
			v.Message = fmt.Sprintf("The address %s in %s belonged to %s, and no ENI has it now.", c.Addr, c.Name, t.Was)
			v.Why = fmt.Sprintf("The addresses in %s were those of %s, which no longer has them.", c.Name, t.Was)
		}
	})
}
