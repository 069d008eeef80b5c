package rules

import (
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

var prefixListMismatch = Rule{
	ID:       "prefix-list-mismatch",
	Severity: results.Warning,
	Fires:    "A managed prefix list has lost a declared entry. It is info if a wider entry covers it.",
	Quiet:    "Added entries, descriptions, and an entry for an address that its owner has left.",
	Fix:      UsualFix,
	Impact:   "The rules and routes that use the list no longer cover this range.",
	check:    func(p *Pass) { checkLists(p, inventory.CheckFirewall, p.CIDRsOfList, p.Net.PrefixListDifferences) },
}
