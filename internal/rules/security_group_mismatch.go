package rules

import (
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/results"
)

var securityGroupMismatch = Rule{
	ID:       "security-group-mismatch",
	Severity: results.Warning,
	Fires: "A declared rule of a security group is no longer granted, going by its meaning and not its ID. It is info if a wider rule covers it. An" +
		" inline rule, and a target's own list of groups, count only where a path loses traffic.",
	Quiet:  "Added rules, descriptions, and a rule for an address that its owner has left.",
	Fix:    UsualFix,
	Impact: "The traffic that the rule allowed is dropped.",
	check: func(p *Pass) {
		checkLists(p, inventory.CheckFirewall, p.RulesOfGroup, p.Net.GroupDifferences)
		if p.Facts.Checks.Mode(inventory.CheckFirewall) != inventory.Off {
			p.checkSettings(func(v *Verdict, d *network.Difference) bool {
				v.Clue.Aliases = p.primaryENIs(d.Of.ID)
				return true
			})
		}
	},
}
