package rules

import (
	"fmt"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

var tgwRouteMismatch = Rule{
	ID:       "tgw-route-mismatch",
	Severity: results.Critical,
	Fires:    "A recorded transit gateway route is gone, is a blackhole, or leads to another attachment. It also fires when a declared blackhole no longer blocks traffic.",
	Quiet:    "A declared blackhole that is in place, and a route table that a shared gateway's participant cannot see, which is a gap.",
	Fix:      "Apply the state that manages the attachment, then the one that manages the route. If the change was meant, put it in the configuration first.",
	Impact:   "Traffic for this destination is dropped, or goes to the wrong network.",
	check:    checkTGWRouteMismatch,
}

func checkTGWRouteMismatch(p *Pass) {
	for i := range p.TransitRoutes {
		record := &p.TransitRoutes[i]
		destination := record.Destination.String()
		p.Check(&record.Origin, record.Table, func() {
			live, presence := p.Transit.Route(record)
			expected, actual := record.Attachment, paths.TransitRouteLeadsTo(record, live)
			if !presence.Known() || actual == "" {
				return
			}
			if record.Blackhole {
				expected = "a blackhole"
			}

			v := Verdict{Scope: record.Scope, Resource: record.Table, Identity: []string{destination}, Related: []string{destination, record.Attachment},
				At: at(&record.Origin), Expected: expected, Actual: actual, Remedy: fix.UndoUnlessEdited(&record.Origin),
				Stages: stage(topology.RouteID(record.Table, destination)), Impact: paths.TransitRouteEffect(record, live),
				Title:   fmt.Sprintf("A route in transit gateway table %s is not as recorded", record.Table),
				Message: fmt.Sprintf("The route to %s in %s should lead to %s, but leads to %s.", destination, record.Table, expected, actual)}
			if live == nil {
				v.Message = fmt.Sprintf("The route to %s in %s is gone.", destination, record.Table)
			}
			v.Clue = results.Clue{Gone: live == nil, Entry: destination}
			// Deleting an attachment turns its routes into blackholes.
			if live != nil && live.Blackhole {
				v.Cause = p.Transit.Cause(record.Attachment)
			}
			p.Report(v)
		})
	}
}
