package rules_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestTGWAttachmentMismatch(t *testing.T) {
	Cases{
		"deleted, then no longer listed": func(w *World) {
			attachment := w.Transit(w.Home).Attachment
			w.Store("transit", attachment.Record(AttachmentAddress))
			w.Quiet()
			attachment.Delete()
			w.Expect(Warning("tgw-attachment-mismatch", attachment.ID))
			attachment.Purge()
			w.Expect(Warning("tgw-attachment-mismatch", attachment.ID))
		},
		"other subnets": func(w *World) {
			attachment := w.Transit(w.Home).Attachment
			w.Store("transit", attachment.Record(AttachmentAddress))
			attachment.Move(w.A)
			w.Equal("actual", w.Expect(Warning("tgw-attachment-mismatch", attachment.ID)).Findings[0].Actual, w.A.ID)
		},
		"appliance mode": func(w *World) {
			attachment := w.Transit(w.Home).Attachment.SetApplianceMode(true)
			w.Store("transit", attachment.Record(AttachmentAddress))
			w.Quiet()
			attachment.SetApplianceMode(false)
			w.Equal("actual", w.Expect(Warning("tgw-attachment-mismatch", attachment.ID)).Findings[0].Actual, "disable")
			attachment.Move(w.A)
			w.Incident(w.Expect(Warning("tgw-attachment-mismatch", attachment.ID, attachment.ID)))
		},
		"a state that lacks the appliance mode": func(w *World) {
			w.Store("transit", w.Transit(w.Home).Attachment.SetApplianceMode(true).Record(AttachmentAddress).Without("appliance_mode_support"))
			w.Quiet()
		},
		"the accepter's copy lags behind the requester's apply": func(w *World) {
			attachment := w.Transit(w.Other()).Attachment
			w.Store("hub", attachment.Gateway.Record(GatewayAddress), attachment.Record("aws_ec2_transit_gateway_vpc_attachment_accepter.spoke"))
			w.Store("spoke", attachment.SetApplianceMode(true).Record(AttachmentAddress))
			w.Expect(Info("tgw-attachment-mismatch", attachment.ID))
		},
		"gone, with every route that it carried, is one critical incident": func(w *World) {
			tr, firewall := w.Transit(w.Home), w.A.ENI()
			r := w.Routing(firewall, tr.Gateway)
			w.Store("vpc", append(r.Records(), firewall.Record("aws_network_interface.firewall"), tr.Attachment.Record(AttachmentAddress))...)
			w.Store("hub", tr.Gateway.Record(GatewayAddress), tr.Route.Record(RouteAddress),
				tr.Attachment.RecordAssociation(AssociationAddress, tr.Table), tr.Attachment.RecordAssociation(PropagationAddress, tr.Table))
			w.Quiet()
			tr.Attachment.Delete()
			in := w.Incident(w.Expect(Critical("tgw-attachment-mismatch", tr.Attachment.ID), Critical("route-mismatch", r.Table.ID),
				Critical("tgw-route-mismatch", tr.Table.ID), Critical("tgw-association-mismatch", tr.Attachment.ID, tr.Attachment.ID)))
			w.Equal("resource", in.Resource, tr.Attachment.ID)
			w.Equal("paths", len(in.Paths), 1)
		},
		"gone, under a route that no subnet uses": func(w *World) {
			tr, table := w.Transit(w.Home), w.VPC.RouteTable()
			w.Store("vpc", tr.Attachment.Record(AttachmentAddress), table.Route("10.0.0.0/8", tr.Gateway.ID).Record("aws_route.hub"))
			tr.Attachment.Delete()
			w.Incident(w.Expect(Warning("tgw-attachment-mismatch", tr.Attachment.ID), Warning("route-mismatch", table.ID)))
		},
		"gone, where another state records its successor": func(w *World) {
			tr := w.Transit(w.Home)
			w.Store("old", tr.Attachment.Record(AttachmentAddress), w.VPC.RouteTable(w.A).Route("10.0.0.0/8", tr.Gateway.ID).Record("aws_route.hub"))
			tr.Attachment.Delete()
			w.Store("new", tr.Gateway.AttachVPC(w.A).Record(AttachmentAddress))
			w.Expect(Warning("tgw-attachment-mismatch", tr.Attachment.ID))
		},
		"a VPN": func(w *World) {
			vpn := w.Home.TransitGateway().AttachVPN()
			w.Store("transit", vpn.Record("aws_vpn_connection.office"))
			w.Quiet()
			vpn.Delete()
			w.Expect(Warning("tgw-attachment-mismatch", vpn.ID))
		},
		"pending or being modified": func(w *World) {
			attachment := w.Transit(w.Home).Attachment
			w.Store("transit", attachment.Record(AttachmentAddress))
			for _, state := range []string{"pending", "pendingAcceptance", "modifying"} {
				attachment.SetState(state)
				w.Quiet()
			}
		},
		"a participant needs no role in the gateway's account": func(w *World) {
			attachment := w.Transit(w.Stranger()).Attachment
			w.Store("transit", attachment.Record(AttachmentAddress))
			w.Quiet()
		},
		"the accepter and the requester are one finding": func(w *World) {
			attachment := w.Transit(w.Other()).Attachment
			w.Store("spoke", attachment.Record(AttachmentAddress))
			w.Store("hub", attachment.Gateway.Record(GatewayAddress), attachment.Record("aws_ec2_transit_gateway_vpc_attachment_accepter.spoke"))
			w.Quiet()
			attachment.Delete()
			w.Expect(Warning("tgw-attachment-mismatch", attachment.ID))
		},
	}.Run(t)
}
