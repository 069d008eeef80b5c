package reconcile

import (
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

var tgwRouteMismatch = rule{
	Rule: Rule{
		ID:       "tgw-route-mismatch",
		Severity: Critical,
		Fires:    "A recorded transit gateway route is gone, is blackholed, or points to another attachment.",
		Quiet:    "A declared blackhole, and a route table that a shared gateway's participant cannot see, which is a gap.",
		Fix:      "Apply the state that manages the attachment, then the one that manages the route. If the change was meant, put it in the configuration first.",
	},
	impact: "Traffic for this destination is dropped, or goes to the wrong network.",
	check:  checkTGWRouteMismatch,
}

func checkTGWRouteMismatch(a *audit) {
	for i := range a.TransitRoutes {
		record := &a.TransitRoutes[i]
		destination := record.Destination.String()
		a.judge(&record.Origin, record.Table, func() {
			_, owner, tablePresence := a.routeTable(record.Scope, record.Table, a.ownerOfRoute(record))
			var live *inventory.LiveTransitRoute
			presence := tablePresence
			if presence == inventory.Present {
				live, presence = askWithin(a, inventory.TransitRoutes, owner, record.Table, destination)
			}
			if !presence.Known() {
				return
			}

			expected, actual := record.Attachment, "gone"
			if record.Blackhole {
				expected = "a blackhole"
			}
			switch {
			case live == nil:
			case live.Blackhole && record.Blackhole, !live.Blackhole && !record.Blackhole && slices.Contains(live.Attachments, record.Attachment):
				return
			case live.Blackhole:
				actual = "a blackhole"
			default:
				actual = list(live.Attachments)
			}

			v := verdict{scope: record.Scope, resource: record.Table, identity: []string{destination}, related: []string{destination, record.Attachment},
				at: at(&record.Origin), expected: expected, actual: actual, remedy: undoUnlessEdited(&record.Origin),
				title:   fmt.Sprintf("A route in transit gateway table %s is not as recorded", record.Table),
				message: fmt.Sprintf("The route to %s in %s should lead to %s, but leads to %s.", destination, record.Table, expected, actual)}
			if live == nil {
				v.message = fmt.Sprintf("The route to %s in %s is gone.", destination, record.Table)
			}
			// Deleting an attachment turns its routes into blackholes.
			if live != nil && live.Blackhole {
				v.cause = a.attachmentCause(record.Attachment)
			}
			a.fire(v)
		})
	}
}
