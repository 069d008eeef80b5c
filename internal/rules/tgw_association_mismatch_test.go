package rules_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/inventory"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestTGWAssociationMismatch(t *testing.T) {
	const rule = "tgw-association-mismatch"
	associated := func(test func(*World, Transit)) func(*World) {
		return func(w *World) {
			tr := w.Transit(w.Home)
			w.Store("hub", tr.Gateway.Record(GatewayAddress), tr.Attachment.RecordAssociation(AssociationAddress, tr.Table),
				tr.Attachment.RecordAssociation(PropagationAddress, tr.Table))
			w.Quiet()
			test(w, tr)
		}
	}
	Cases{
		"disassociated": associated(func(w *World, tr Transit) {
			tr.Attachment.Associate(nil)
			w.Equal("actual", w.Expect(Critical(rule, tr.Attachment.ID)).Findings[0].Actual, "none")
		}),
		"associated with another table": associated(func(w *World, tr Transit) {
			other := tr.Gateway.RouteTable()
			tr.Attachment.Associate(other)
			w.Equal("actual", w.Expect(Critical(rule, tr.Attachment.ID)).Findings[0].Actual, other.ID)
			w.Store("other", w.Anchor(), tr.Attachment.RecordAssociation(AssociationAddress, other))
			w.Expect(Warning(rule, tr.Attachment.ID))
		}),
		"no longer propagating": associated(func(w *World, tr Transit) {
			tr.Attachment.SetPropagation(tr.Table, false)
			w.Equal("address", w.Expect(Critical(rule, tr.Attachment.ID)).Findings[0].Address, PropagationAddress)
		}),
		"an attachment that no state records is one incident with its routes": associated(func(w *World, tr Transit) {
			w.Store("routes", tr.Route.Record(RouteAddress))
			tr.Attachment.Delete()
			w.Incident(w.Expect(Critical(rule, tr.Attachment.ID, tr.Attachment.ID), Critical("tgw-route-mismatch", tr.Table.ID)))
		}),
		"its table was deleted": associated(func(w *World, tr Transit) {
			table := tr.Gateway.RouteTable()
			w.Store("other", w.Anchor(), tr.Gateway.AttachVPN().Associate(table).RecordAssociation(AssociationAddress, table))
			table.Purge()
			w.Equal("resource", w.Incident(w.Audit()).Resource, table.ID)
		}),
		"denied propagations hold back no association": associated(func(w *World, tr Transit) {
			tr.Attachment.Associate(nil).SetPropagation(tr.Table, false)
			before := w.Expect(Critical(rule, tr.Attachment.ID, tr.Attachment.ID))
			w.Deny("GetTransitGatewayRouteTablePropagations")
			tr.Attachment.Associate(tr.Table)
			after := w.Expect(Gap("access-denied"))
			for _, f := range before.Findings {
				w.Equal("whether "+f.Address+" was checked", after.Coverage.Checked(f), f.Address == AssociationAddress)
			}
		}),
		"without the permission": associated(func(w *World, tr Transit) {
			tr.Attachment.Associate(nil)
			before := w.Audit()
			w.Deny("GetTransitGatewayRouteTableAssociations")
			w.NoneEnded("denied", before, w.Expect(Gap("access-denied")))
		}),
		"with the routes check off": associated(func(w *World, tr Transit) {
			tr.Attachment.Associate(nil)
			before := w.Audit()
			w.Collect.Checks = inventory.Checks{inventory.CheckRoutes: inventory.Off}
			w.NoneEnded("off", before, w.Expect())
		}),
		"a participant cannot see the table": func(w *World) {
			tr := w.Transit(w.Stranger())
			w.Store("spoke", tr.Attachment.Record(AttachmentAddress), tr.Attachment.RecordAssociation(AssociationAddress, tr.Table))
			w.Equal("not verified", len(w.Expect().NotVerified), 1)
			w.Other()
			w.Equal("not verified", len(w.Quiet().NotVerified), 0)
			tr.Attachment.Associate(nil)
			w.Expect(Critical(rule, tr.Attachment.ID))
		},
	}.Run(t)
}
