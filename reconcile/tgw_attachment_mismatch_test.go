package reconcile_test

import (
	"testing"
)

func TestTGWAttachmentMismatch(t *testing.T) {
	cases{
		"deleted, then no longer listed": func(w *world) {
			attachment := w.transit(w.home).attachment
			w.store("transit", attachment.Record(attachmentAddress))
			w.quiet()
			attachment.Delete()
			w.expect(warning("tgw-attachment-mismatch", attachment.ID))
			attachment.Purge()
			w.expect(warning("tgw-attachment-mismatch", attachment.ID))
		},
		"other subnets": func(w *world) {
			attachment := w.transit(w.home).attachment
			w.store("transit", attachment.Record(attachmentAddress))
			attachment.Move(w.a)
			w.equal("actual", w.expect(warning("tgw-attachment-mismatch", attachment.ID)).Findings[0].Actual, w.a.ID)
		},
		"a VPN": func(w *world) {
			vpn := w.home.TransitGateway().AttachVPN()
			w.store("transit", vpn.Record("aws_vpn_connection.office"))
			w.quiet()
			vpn.Delete()
			w.expect(warning("tgw-attachment-mismatch", vpn.ID))
		},
		"pending or being modified": func(w *world) {
			attachment := w.transit(w.home).attachment
			w.store("transit", attachment.Record(attachmentAddress))
			for _, state := range []string{"pending", "pendingAcceptance", "modifying"} {
				attachment.SetState(state)
				w.quiet()
			}
		},
		"a participant needs no role in the gateway's account": func(w *world) {
			attachment := w.transit(w.stranger()).attachment
			w.store("transit", attachment.Record(attachmentAddress))
			w.quiet()
		},
		"the accepter and the requester are one finding": func(w *world) {
			attachment := w.transit(w.other()).attachment
			w.store("spoke", attachment.Record(attachmentAddress))
			w.store("hub", attachment.Gateway.Record(gatewayAddress), attachment.Record("aws_ec2_transit_gateway_vpc_attachment_accepter.spoke"))
			w.quiet()
			attachment.Delete()
			w.expect(warning("tgw-attachment-mismatch", attachment.ID))
		},
	}.run(t)
}
