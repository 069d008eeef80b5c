package reconcile

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/inventory"
)

var tgwLookupStale = rule{
	Rule: Rule{
		ID:       "tgw-lookup-stale",
		Severity: Warning,
		Fires:    "A recorded lookup of a transit gateway route table or attachment is gone, or the table is no longer the default that it was.",
		Quiet:    "A route table that a shared gateway's participant cannot see, which is a gap.",
		Fix:      "Plan the state and read what the new answer changes. Take a default table from the gateway's `association_default_route_table_id`.",
	},
	impact: "The next plan fails on this lookup, or moves the routes that use it.",
	check:  checkTGWLookupStale,
}

func checkTGWLookupStale(a *audit) {
	stale := func(o *inventory.Origin, id, expected, actual, message string) {
		a.fire(verdict{scope: o.Scope, resource: id, at: at(o), expected: expected, actual: actual,
			title:   fmt.Sprintf("The lookup of %s is out of date", id),
			message: fmt.Sprintf("A lookup found %s, which %s.", id, message),
			remedy:  remedy{apply: true, edit: "Check what " + shellWord(o.Address) + " asks for: the plan uses its new answer."}})
	}
	for i := range a.TransitRouteTables {
		record := &a.TransitRouteTables[i]
		if !record.Data {
			continue
		}
		a.judge(&record.Origin, record.ID, func() {
			switch live, _, presence := a.routeTable(record.Scope, record.ID, a.ownerOfGateway(record.Scope, record.Gateway)); {
			case presence == inventory.Absent:
				stale(&record.Origin, record.ID, "present", "gone", "AWS no longer has")
			case live == nil:
			case record.DefaultAssociation && !live.DefaultAssociation:
				stale(&record.Origin, record.ID, "the default for association", "not the default", "is no longer the default association table")
			case record.DefaultPropagation && !live.DefaultPropagation:
				stale(&record.Origin, record.ID, "the default for propagation", "not the default", "is no longer the default propagation table")
			}
		})
	}
	a.eachTGWAttachment(true, func(record *inventory.TGWAttachment, _ *inventory.LiveTGWAttachment, gone string) {
		if gone != "" {
			stale(&record.Origin, record.ID, "present", gone, "is "+gone+" now")
		}
	})
}
