package rules

import (
	"cmp"
	"fmt"
	"net/netip"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

var subnetMismatch = Rule{
	ID:       "subnet-mismatch",
	Severity: results.Warning,
	Fires:    "A subnet's VPC, CIDRs, zone ID or address-assignment settings differ from the recorded ones. It is info for a lookup.",
	Quiet:    "Zone names, which differ between accounts, and attributes that the state lacks.",
	Fix:      UsualFix,
	Impact:   "New ENIs in this subnet get other addresses than the configuration intends.",
	check:    checkSubnetMismatch,
}

func checkSubnetMismatch(p *Pass) {
	for i := range p.Subnets {
		record := &p.Subnets[i]
		p.Check(&record.Origin, record.ID, func() {
			live, _ := topology.Locate(p.View, inventory.Subnets, record.ID)
			if live == nil {
				return
			}
			var d differences
			compare(&d, "vpc_id", unlessZero(record.VPC), live.VPC)
			compare(&d, "cidr_block", unlessZero(record.CIDR), live.CIDR)
			compare(&d, "ipv6_cidr_block", record.IPv6CIDR, live.IPv6CIDR)
			compare(&d, "availability_zone_id", unlessZero(record.ZoneID), cmp.Or(live.ZoneID, record.ZoneID))
			compare(&d, "map_public_ip_on_launch", record.PublicIP, live.PublicIP)
			compare(&d, "assign_ipv6_address_on_creation", record.AssignIPv6, live.AssignIPv6)
			if len(d.expected) > 0 {
				p.Report(Verdict{Scope: record.Scope, Resource: record.ID, At: at(&record.Origin), Severity: infoIf(record.Data),
					Title:    fmt.Sprintf("Subnet %s differs from its record", record.ID),
					Message:  fmt.Sprintf("Subnet %s is recorded with %s, but has %s.", record.ID, words.List(d.expected), words.List(d.actual)),
					Expected: words.List(d.expected), Actual: words.List(d.actual), Remedy: fix.UndoUnlessEdited(&record.Origin)})
			}
		})
	}
}

// differences lists attributes as "name = value".
type differences struct{ expected, actual []string }

// compare notes an attribute that differs. A nil recorded value is one that the state lacks.
func compare[T comparable](d *differences, name string, recorded *T, live T) {
	show := func(value any) string {
		if value == (netip.Prefix{}) {
			value = "none"
		}
		return fmt.Sprintf("%s = %v", name, value)
	}
	if recorded != nil && *recorded != live {
		d.expected, d.actual = append(d.expected, show(*recorded)), append(d.actual, show(live))
	}
}

func unlessZero[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
