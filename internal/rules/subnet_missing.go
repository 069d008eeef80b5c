package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

var subnetMissing = Rule{
	ID:       "subnet-missing",
	Severity: results.Warning,
	Fires:    "A recorded or referenced subnet is gone. It is info for a mirror, and for a lookup that the next plan simply answers anew.",
	Quiet:    "The old subnets in an endpoint's `subnet_configuration`, and a subnet that is no longer shared but still holds a recorded ENI.",
	Fix:      "Apply the state that manages the subnet, then the states that use it. If the ID is written into the configuration or pinned by `random_shuffle`, change that first.",
	Impact:   "Nothing can be created in this subnet, so an apply that still uses its ID fails.",
	check:    checkSubnetMissing,
}

func checkSubnetMissing(p *Pass) {
	p.eachRef(inventory.FormSubnet, func(id string, refs []*inventory.Ref) {
		if _, presence := topology.Locate(p.View, inventory.Subnets, id); presence != inventory.Absent {
			return
		}
		// A participant stops seeing a subnet that is unshared, though what runs there goes on.
		for _, eni := range p.ENIsOfSubnet(id) {
			if live, presence := topology.Locate(p.View, inventory.ENIs, eni); !presence.Known() || live != nil && live.Subnet == id {
				return
			}
		}
		p.reportGone(Verdict{Cause: p.Causes.OfSubnet(id), Title: fmt.Sprintf("Subnet %s is gone", id),
			Message: fmt.Sprintf("Subnet %s is recorded, but AWS no longer has it.", id)}, refs, binds)
	})
}
