package reconcile

import (
	"fmt"
	"net/netip"

	"github.com/enidrift/enidrift/internal/inventory"
)

var pinnedIPTaken = rule{
	Rule: Rule{
		ID:       "pinned-ip-taken",
		Severity: Warning,
		Fires:    "A managed instance or ENI is gone and another ENI holds its address, so creating it again at that address would fail.",
		Quiet:    "Addresses that are still free, lookups, endpoints' ENIs, and an instance whose own ENI has outlived it.",
		Fix:      "Free the address or choose another, then apply.",
	},
	impact: "If the configuration pins this address, the next apply fails with InvalidIPAddress.InUse.",
	check:  checkPinnedIPTaken,
}

func checkPinnedIPTaken(a *audit) {
	for i := range a.Instances {
		record := &a.Instances[i]
		if record.Data || !record.Address.IsValid() {
			continue
		}
		a.judge(&record.Origin, record.ID, func() {
			// While its own ENI exists, no other can have the address.
			if record.ENI != "" {
				if _, presence := a.eni(record.ENI); presence != inventory.Absent {
					return
				}
			}
			if _, presence := ask(a, inventory.Instances, record.Scope, record.ID); presence == inventory.Absent {
				a.fireIfTaken(&record.Origin, "Instance", record.ID, record.Subnet, []netip.Addr{record.Address})
			}
		})
	}
	for i := range a.ENIs {
		record := &a.ENIs[i]
		if _, endpoints := a.endpointOfENI[record.ID]; record.Data || endpoints {
			continue
		}
		a.judge(&record.Origin, record.ID, func() {
			if _, presence := a.eni(record.ID); presence == inventory.Absent {
				a.fireIfTaken(&record.Origin, "ENI", record.ID, record.Subnet, record.Addresses())
			}
		})
	}
}

func (a *audit) fireIfTaken(o *inventory.Origin, kind, id, subnetID string, addrs []netip.Addr) {
	subnet, _ := locate(a, inventory.Subnets, subnetID)
	if subnet == nil {
		return
	}
	for _, addr := range addrs {
		held, _, _ := a.holder(o.Scope, subnet.VPC, addr)
		if held.eni == nil {
			continue
		}
		a.fire(verdict{scope: o.Scope, resource: id, identity: []string{addr.String()}, related: []string{addr.String(), held.eni.ID},
			at: at(o), cause: a.eniCause(id),
			title:    fmt.Sprintf("%s %s is gone and its address is taken", kind, id),
			message:  fmt.Sprintf("%s %s is gone, and %s now has its address %s.", kind, id, held.eni.ID, addr),
			expected: addr.String() + " free", actual: "held by " + held.eni.ID,
			remedy: remedy{apply: true, advice: "See what has the address now",
				command: []string{"ec2", "describe-network-interfaces", "--network-interface-ids", held.eni.ID},
				edit:    fmt.Sprintf("If %s pins %s, first free that address or choose another.", shellWord(o.Address), addr)}})
	}
}
