package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

var tgwLookupStale = Rule{
	ID:       "tgw-lookup-stale",
	Severity: results.Warning,
	Fires:    "A recorded lookup of a transit gateway route table or attachment is gone, or the table is no longer the default that it was.",
	Quiet:    "A route table that a shared gateway's participant cannot see, which is a gap.",
	Fix:      "Plan the state and read what the new answer changes. Take a default table from the gateway's `association_default_route_table_id`.",
	Impact:   "If the lookup now finds nothing, a plan of its state fails. If it finds something else, the plan changes whatever uses its answer.",
	check:    checkTGWLookupStale,
}

func checkTGWLookupStale(p *Pass) {
	stale := func(o *inventory.Origin, id, expected, actual, message string) {
		p.Report(Verdict{Scope: o.Scope, Resource: id, At: at(o), Expected: expected, Actual: actual,
			Title:   fmt.Sprintf("The lookup of %s is out of date", id),
			Message: fmt.Sprintf("A lookup found %s, which %s.", id, message),
			Remedy:  fix.Remedy{Apply: true, Edit: "Check what " + words.Quote(o.Address) + " asks for, and read the plan for changes to what uses its answer."}})
	}
	for i := range p.TransitRouteTables {
		record := &p.TransitRouteTables[i]
		if !record.Data {
			continue
		}
		p.Check(&record.Origin, record.ID, func() {
			switch live, _, presence := p.Transit.Table(record.Scope, record.ID, record.Gateway); {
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
	p.eachTGWAttachment(true, func(record *inventory.TGWAttachment, _ *inventory.LiveTGWAttachment, gone string) {
		if gone != "" {
			stale(&record.Origin, record.ID, "present", gone, "is "+gone+" now")
		}
	})
}
