package rules_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/audittest"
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
