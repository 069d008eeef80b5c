package rules_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestTGWLookupStale(t *testing.T) {
	Cases{
		"the table is gone": func(w *World) {
			table := w.Home.TransitGateway().RouteTable()
			w.Store("transit", table.Record(TableLookup))
			w.Quiet()
			table.Delete()
			w.Expect(Warning("tgw-lookup-stale", table.ID))
		},
		"the table is no longer a default": func(w *World) {
			tr := w.Transit(w.Home)
			next := tr.Gateway.RouteTable()
			w.Store("transit", tr.Table.Record(TableLookup))
			w.Quiet()
			tr.Gateway.SetDefaultTables(next, tr.Table)
			w.Expect(Warning("tgw-lookup-stale", tr.Table.ID))
			tr.Gateway.SetDefaultTables(tr.Table, next)
			w.Expect(Warning("tgw-lookup-stale", tr.Table.ID))
		},
		"the table has become a default": func(w *World) {
			table := w.Home.TransitGateway().RouteTable()
			w.Store("transit", table.Record(TableLookup))
			table.Gateway.SetDefaultTables(table, table)
			w.Quiet()
		},
		"the attachment is gone": func(w *World) {
			attachment := w.Transit(w.Home).Attachment
			w.Store("transit", attachment.Record("data.aws_ec2_transit_gateway_attachment.spoke"))
			w.Quiet()
			attachment.Delete()
			w.Expect(Warning("tgw-lookup-stale", attachment.ID))
		},
		"the gateway's owner looks up a participant's attachment": func(w *World) {
			tr := NewNetwork(w.Stranger(), "10.1").Transit(w.Home)
			w.Store("hub", tr.Gateway.Record(GatewayAddress), tr.Attachment.Record("data.aws_ec2_transit_gateway_attachment.spoke"))
			w.Quiet()
			tr.Attachment.Delete()
			w.Expect(Warning("tgw-lookup-stale", tr.Attachment.ID))
		},
		"the subnets of that attachment are looked for in the participant's account": func(w *World) {
			tr := NewNetwork(w.Other(), "10.1").Transit(w.Home)
			w.Store("hub", tr.Gateway.Record(GatewayAddress), tr.Attachment.Record("data.aws_ec2_transit_gateway_vpc_attachment.spoke").
				With("arn", "arn:aws:ec2:"+HomeRegion+":"+HomeAccount+":transit-gateway-attachment/"+tr.Attachment.ID))
			w.Quiet()
		},
		"a shared gateway's table": func(w *World) {
			tr := w.Transit(w.Stranger())
			w.Store("spoke", w.Anchor(), tr.Table.Record(TableLookup).Without("arn"))
			w.Expect(Gap("account-unreachable"))
			w.Other()
			w.Quiet()
		},
	}.Run(t)
}
