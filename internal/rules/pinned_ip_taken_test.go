package rules_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestPinnedIPTaken(t *testing.T) {
	Cases{
		"an instance": func(w *World) {
			instance := w.A.Instance()
			w.Store("app", instance.Record("aws_instance.x"))
			w.Quiet()
			instance.Terminate()
			w.Expect(Warning("eni-dangling", instance.ENI.ID))
			w.A.ENI(instance.IP)
			w.Incident(w.Expect(Warning("eni-dangling", instance.ENI.ID), Warning("pinned-ip-taken", instance.ID)))
		},
		"an ENI's secondary address": func(w *World) {
			eni := w.A.ENI("10.0.1.10", "10.0.1.11")
			w.Store("app", eni.Record("aws_network_interface.x"))
			eni.Delete()
			w.A.ENI("10.0.1.11")
			w.Incident(w.Expect(Warning("eni-dangling", eni.ID), Warning("pinned-ip-taken", eni.ID)))
		},
		"the same address in another VPC": func(w *World) {
			eni := w.A.ENI()
			w.Store("app", eni.Record("aws_network_interface.x"))
			eni.Delete()
			NewNetwork(w.Home, "10.0").A.ENI(eni.IP)
			w.Expect(Warning("eni-dangling", eni.ID))
		},
		"lookups": func(w *World) {
			instance := w.A.Instance()
			w.Store("app", instance.Record("data.aws_instance.x"), instance.ENI.Record("data.aws_network_interface.x"))
			instance.Terminate()
			w.A.ENI(instance.IP)
			w.Expect(Info("eni-dangling", instance.ENI.ID))
		},
		"an endpoint's ENI": func(w *World) {
			eni := w.VPC.Endpoint("sqs", w.A).ENI(w.A)
			w.Store("app", eni.Record("aws_network_interface.x"))
			eni.Delete()
			w.A.ENI(eni.IP)
			w.Expect(Warning("eni-dangling", eni.ID))
		},
		"its own ENI has outlived it": func(w *World) {
			instance, kept := w.A.Instance(), w.A.ENI()
			w.Store("app", instance.Record("aws_instance.x").Without("primary_network_interface").
				With("primary_network_interface_id", kept.ID).With("private_ip", kept.IP))
			instance.Terminate()
			w.Quiet()
		},
		"deposed, and its successor has the address": func(w *World) {
			old := w.A.Instance()
			deposed := old.Record("aws_instance.x").Deposed(DeposedKey)
			old.Terminate()
			w.Store("app", deposed, w.A.Instance(old.IP).Record("aws_instance.x"))
			w.Quiet()
		},
	}.Run(t)
}
