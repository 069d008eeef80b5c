package rules_test

import (
	"strings"
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestTGWRouteMismatch(t *testing.T) {
	after := func(actual string, change func(*World, Transit)) func(*World) {
		return func(w *World) {
			tr := w.Transit(w.Home)
			w.Store("transit", tr.Gateway.Record(GatewayAddress), tr.Route.Record(RouteAddress))
			w.Quiet()
			change(w, tr)
			if got := w.Expect(Critical("tgw-route-mismatch", tr.Table.ID)).Findings[0].Actual; !strings.HasPrefix(got, actual) {
				w.Errorf("actual is %q, want %q", got, actual)
			}
		}
	}
	Cases{
		"deleted":               after("gone", func(_ *World, tr Transit) { tr.Route.Delete() }),
		"its table was deleted": after("gone", func(_ *World, tr Transit) { tr.Table.Purge() }),
		"only propagated now":   after("gone", func(_ *World, tr Transit) { tr.Table.Propagate(tr.Route.CIDR, tr.Attachment) }),
		"blackholed":            after("a blackhole", func(_ *World, tr Transit) { tr.Table.Route(tr.Route.CIDR, nil) }),
		"pointing elsewhere":    after("tgw-attach-", func(_ *World, tr Transit) { tr.Table.Route(tr.Route.CIDR, tr.Gateway.AttachVPN()) }),
		"a declared blackhole": func(w *World) {
			tr := w.Transit(w.Home)
			w.Store("transit", w.Anchor(), tr.Table.Route("10.9.0.0/16", nil).Record(RouteAddress))
			w.Quiet()
			tr.Table.Route("10.9.0.0/16", tr.Attachment)
			w.Expect(Critical("tgw-route-mismatch", tr.Table.ID))
		},
		"a vanished blackhole lets traffic through": func(w *World) {
			tr := w.Transit(w.Home)
			blackhole := tr.Table.Route("10.9.0.0/16", nil)
			w.Store("transit", w.Anchor(), blackhole.Record(RouteAddress))
			blackhole.Delete()
			w.Equal("impact", w.Incident(w.Expect(Critical("tgw-route-mismatch", tr.Table.ID))).Impact,
				"Traffic to 10.9.0.0/16 in "+tr.Table.ID+" is no longer blocked: it gets through wherever another route matches it.")
		},
		"two routes of one table are two findings": func(w *World) {
			tr := w.Transit(w.Home)
			second := tr.Table.Route("10.9.0.0/16", tr.Attachment)
			w.Store("transit", w.Anchor(), tr.Route.Record(RouteAddress+"[0]"), second.Record(RouteAddress+"[1]"))
			tr.Route.Delete()
			second.Delete()
			w.Incident(w.Expect(Critical("tgw-route-mismatch", tr.Table.ID, tr.Table.ID)))
		},
		"a shared gateway's table is read as its owner": func(w *World) {
			tr := w.Transit(w.Stranger())
			w.Store("spoke", tr.Attachment.Record(AttachmentAddress), tr.Route.Record(RouteAddress))
			w.Expect(Gap("account-unreachable"))
			w.Other()
			w.Quiet()
			tr.Route.Delete()
			w.Expect(Critical("tgw-route-mismatch", tr.Table.ID))
		},
		"nothing leads to the table's owner": func(w *World) {
			w.Store("spoke", w.Anchor(), w.Transit(w.Other()).Table.Route("10.9.0.0/16", nil).Record(RouteAddress))
			w.Expect(Gap("route-table-invisible"))
		},
	}.Run(t)
}
