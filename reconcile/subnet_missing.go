package reconcile

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/inventory"
)

var subnetMissing = rule{
	Rule: Rule{
		ID:       "subnet-missing",
		Severity: Warning,
		Fires:    "A recorded or referenced subnet is gone. It is info for unused outputs of a remote state.",
		Quiet:    "The old subnets in an endpoint's `subnet_configuration`, and a subnet that is no longer shared but still holds a recorded ENI.",
		Fix:      "Apply the state that manages the subnet, then the states that use it. If the ID is written into the configuration or pinned by `random_shuffle`, change that first.",
	},
	impact: "Whatever Terraform next creates or replaces in this subnet fails.",
	check:  checkSubnetMissing,
}

func checkSubnetMissing(a *audit) {
	a.eachRef("subnet-", func(id string, refs []*inventory.Ref) {
		if _, presence := locate(a, inventory.Subnets, id); presence != inventory.Absent {
			return
		}
		// A participant stops seeing a subnet that is unshared, though what runs there goes on.
		for _, eni := range a.enisOfSubnet[id] {
			if live, presence := locate(a, inventory.ENIs, eni); !presence.Known() || live != nil && live.Subnet == id {
				return
			}
		}
		a.fireGone(verdict{cause: a.subnetCause(id), title: fmt.Sprintf("Subnet %s is gone", id),
			message: fmt.Sprintf("Subnet %s is recorded, but AWS no longer has it.", id)}, refs)
	})
}
