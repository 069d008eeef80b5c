package reconcile

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/inventory"
)

var eniDangling = rule{
	Rule: Rule{
		ID:       "eni-dangling",
		Severity: Warning,
		Fires:    "A resource, lookup or output holds the ID of an ENI that is gone. It is info for a plural `aws_network_interfaces` lookup and for unused outputs of a remote state.",
		Quiet:    "IDs in tags, descriptions and sensitive values.",
		Fix:      "Apply the state that holds the ID. If the ID is written into the configuration, edit it first.",
	},
	impact: "A lookup of this ID fails the next plan, and a route or flow log that uses it leads nowhere.",
	check:  checkENIDangling,
}

func checkENIDangling(a *audit) {
	a.eachRef("eni-", func(id string, refs []*inventory.Ref) {
		if _, presence := a.eni(id); presence != inventory.Absent {
			return
		}
		v := verdict{cause: a.eniCause(id), title: fmt.Sprintf("ENI %s is gone", id),
			message: fmt.Sprintf("ENI %s is recorded, but AWS no longer has it.", id)}
		if _, ok := a.endpointOfENI[id]; ok {
			v.title = fmt.Sprintf("Endpoint %s no longer has ENI %s", v.cause.id, id)
		} else if v.cause.id != "" {
			v.title = fmt.Sprintf("The ENI of instance %s is gone", v.cause.id)
		}
		a.fireGone(v, refs)
	})
}
