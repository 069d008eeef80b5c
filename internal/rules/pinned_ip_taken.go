package rules

import (
	"fmt"
	"net/netip"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var pinnedIPTaken = Rule{
	ID:       "pinned-ip-taken",
	Severity: results.Warning,
	Fires:    "A managed instance or ENI is gone and another ENI holds its address, so creating it again at that address would fail.",
	Quiet:    "Addresses that are still free, lookups, endpoints' ENIs, and an instance whose own ENI has outlived it.",
	Fix:      "Free the address or choose another, then apply.",
	Impact:   "If the configuration pins this address, an apply that creates it again fails with InvalidIPAddress.InUse.",
	check:    checkPinnedIPTaken,
}

func checkPinnedIPTaken(p *Pass) {
	for i := range p.Instances {
		record := &p.Instances[i]
		if record.Data || !record.Address.IsValid() {
			continue
		}
		p.Check(&record.Origin, record.ID, func() {
			// While its own ENI exists, no other can have the address.
			if record.ENI != "" {
				if _, presence := p.Owners.LiveENI(record.ENI); presence != inventory.Absent {
					return
				}
			}
			if _, presence := evidence.Ask(p.AWS, inventory.Instances, record.Scope, record.ID); presence == inventory.Absent {
				p.reportIfTaken(&record.Origin, "Instance", record.ID, record.Subnet, []netip.Addr{record.Address})
			}
		})
	}
	for i := range p.ENIs {
		record := &p.ENIs[i]
		if _, endpoints := p.EndpointOfENI(record.ID); record.Data || endpoints {
			continue
		}
		p.Check(&record.Origin, record.ID, func() {
			if _, presence := p.Owners.LiveENI(record.ID); presence == inventory.Absent {
				p.reportIfTaken(&record.Origin, "ENI", record.ID, record.Subnet, record.Addresses())
			}
		})
	}
}

func (p *Pass) reportIfTaken(o *inventory.Origin, kind, id, subnetID string, addrs []netip.Addr) {
	subnet, _ := topology.Locate(p.View, inventory.Subnets, subnetID)
	if subnet == nil {
		return
	}
	for _, addr := range addrs {
		held, _ := p.Owners.Holder(o.Scope, subnet.VPC, addr)
		if held.ENI == nil {
			continue
		}
		p.Report(Verdict{Scope: o.Scope, Resource: id, Identity: []string{addr.String()}, Related: []string{addr.String(), held.ENI.ID},
			At: at(o), Stages: []paths.Key{}, Cause: p.Causes.OfENI(id),
			Title:    fmt.Sprintf("%s %s is gone and its address is taken", kind, id),
			Message:  fmt.Sprintf("%s %s is gone, and %s now has its address %s.", kind, id, held.ENI.ID, addr),
			Expected: addr.String() + " free", Actual: "held by " + held.ENI.ID,
			Remedy: fix.Remedy{Apply: true, Advice: "See what has the address now",
				Command: []string{"ec2", "describe-network-interfaces", "--network-interface-ids", held.ENI.ID},
				Edit:    fmt.Sprintf("If %s pins %s, first free that address or choose another.", words.Quote(o.Address), addr)}})
	}
}
