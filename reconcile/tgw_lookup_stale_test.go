package reconcile_test

import (
	"testing"
)

func TestTGWLookupStale(t *testing.T) {
	cases{
		"the table is gone": func(w *world) {
			table := w.home.TransitGateway().RouteTable()
			w.store("transit", table.Record(tableLookup))
			w.quiet()
			table.Delete()
			w.expect(warning("tgw-lookup-stale", table.ID))
		},
		"the table is no longer a default": func(w *world) {
			tr := w.transit(w.home)
			next := tr.gateway.RouteTable()
			w.store("transit", tr.table.Record(tableLookup))
			w.quiet()
			tr.gateway.SetDefaultTables(next, tr.table)
			w.expect(warning("tgw-lookup-stale", tr.table.ID))
			tr.gateway.SetDefaultTables(tr.table, next)
			w.expect(warning("tgw-lookup-stale", tr.table.ID))
		},
		"the table has become a default": func(w *world) {
			table := w.home.TransitGateway().RouteTable()
			w.store("transit", table.Record(tableLookup))
			table.Gateway.SetDefaultTables(table, table)
			w.quiet()
		},
		"the attachment is gone": func(w *world) {
			attachment := w.transit(w.home).attachment
			w.store("transit", attachment.Record("data.aws_ec2_transit_gateway_attachment.spoke"))
			w.quiet()
			attachment.Delete()
			w.expect(warning("tgw-lookup-stale", attachment.ID))
		},
		"the gateway's owner looks up a participant's attachment": func(w *world) {
			tr := newNetwork(w.stranger(), "10.1").transit(w.home)
			w.store("hub", tr.gateway.Record(gatewayAddress), tr.attachment.Record("data.aws_ec2_transit_gateway_attachment.spoke"))
			w.quiet()
			tr.attachment.Delete()
			w.expect(warning("tgw-lookup-stale", tr.attachment.ID))
		},
		"the subnets of that attachment are looked for in the participant's account": func(w *world) {
			tr := newNetwork(w.other(), "10.1").transit(w.home)
			w.store("hub", tr.gateway.Record(gatewayAddress), tr.attachment.Record("data.aws_ec2_transit_gateway_vpc_attachment.spoke").
				With("arn", "arn:aws:ec2:"+homeRegion+":"+homeAccount+":transit-gateway-attachment/"+tr.attachment.ID))
			w.quiet()
		},
		"a shared gateway's table": func(w *world) {
			tr := w.transit(w.stranger())
			w.store("spoke", w.anchor(), tr.table.Record(tableLookup).Without("arn"))
			w.expect(gap("account-unreachable"))
			w.other()
			w.quiet()
		},
	}.run(t)
}
