package reconcile_test

import (
	"strings"
	"testing"
)

func TestTGWRouteMismatch(t *testing.T) {
	after := func(actual string, change func(*world, transit)) func(*world) {
		return func(w *world) {
			tr := w.transit(w.home)
			w.store("transit", tr.gateway.Record(gatewayAddress), tr.route.Record(routeAddress))
			w.quiet()
			change(w, tr)
			if got := w.expect(critical("tgw-route-mismatch", tr.table.ID)).Findings[0].Actual; !strings.HasPrefix(got, actual) {
				w.Errorf("actual is %q, want %q", got, actual)
			}
		}
	}
	cases{
		"deleted":               after("gone", func(_ *world, tr transit) { tr.route.Delete() }),
		"its table was deleted": after("gone", func(_ *world, tr transit) { tr.table.Purge() }),
		"only propagated now":   after("gone", func(_ *world, tr transit) { tr.table.Propagate(tr.route.CIDR, tr.attachment) }),
		"blackholed":            after("a blackhole", func(_ *world, tr transit) { tr.table.Route(tr.route.CIDR, nil) }),
		"pointing elsewhere":    after("tgw-attach-", func(_ *world, tr transit) { tr.table.Route(tr.route.CIDR, tr.gateway.AttachVPN()) }),
		"a declared blackhole": func(w *world) {
			tr := w.transit(w.home)
			w.store("transit", w.anchor(), tr.table.Route("10.9.0.0/16", nil).Record(routeAddress))
			w.quiet()
			tr.table.Route("10.9.0.0/16", tr.attachment)
			w.expect(critical("tgw-route-mismatch", tr.table.ID))
		},
		"two routes of one table are two findings": func(w *world) {
			tr := w.transit(w.home)
			second := tr.table.Route("10.9.0.0/16", tr.attachment)
			w.store("transit", w.anchor(), tr.route.Record(routeAddress+"[0]"), second.Record(routeAddress+"[1]"))
			tr.route.Delete()
			second.Delete()
			w.incident(w.expect(critical("tgw-route-mismatch", tr.table.ID, tr.table.ID)))
		},
		"a shared gateway's table is read as its owner": func(w *world) {
			tr := w.transit(w.stranger())
			w.store("spoke", tr.attachment.Record(attachmentAddress), tr.route.Record(routeAddress))
			w.expect(gap("account-unreachable"))
			w.other()
			w.quiet()
			tr.route.Delete()
			w.expect(critical("tgw-route-mismatch", tr.table.ID))
		},
		"nothing leads to the table's owner": func(w *world) {
			w.store("spoke", w.anchor(), w.transit(w.other()).table.Route("10.9.0.0/16", nil).Record(routeAddress))
			w.expect(gap("route-table-invisible"))
		},
	}.run(t)
}
