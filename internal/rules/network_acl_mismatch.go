package rules

import (
	"maps"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

var networkACLMismatch = Rule{
	ID:       "network-acl-mismatch",
	Severity: results.Warning,
	Fires: "A network ACL has lost a declared entry or subnet. It is info if other entries cover the loss. A denial that no state declares is info," +
		" unless it costs a path in use some of its private clients, or all of its clients.",
	Quiet: "Added entries that allow, and a default ACL's list of subnets.",
	Fix: "Apply the state that declares it. If the change was meant, put it in the configuration first. The fix prints the command that removes " +
		"an added denial.",
	Impact: "The traffic that the entry allowed is dropped at the subnet's edge.",
	check: func(p *Pass) {
		// An association can be all that a state records of an ACL.
		records := maps.Clone(p.EntriesOfACL)
		for acl, associations := range p.SubnetsOfACL {
			for _, a := range associations {
				records[acl] = append(slices.Clip(records[acl]), &inventory.Entries[inventory.ACLEntry]{Origin: a.Origin, Parent: acl})
			}
		}
		checkLists(p, inventory.CheckFirewall, records, p.Net.ACLDifferences)
	},
}
