package reconcile_test

import (
	"testing"
)

func TestPinnedIPTaken(t *testing.T) {
	cases{
		"an instance": func(w *world) {
			instance := w.a.Instance()
			w.store("app", instance.Record("aws_instance.x"))
			w.quiet()
			instance.Terminate()
			w.expect(warning("eni-dangling", instance.ENI.ID))
			w.a.ENI(instance.IP)
			w.incident(w.expect(warning("eni-dangling", instance.ENI.ID), warning("pinned-ip-taken", instance.ID)))
		},
		"an ENI's secondary address": func(w *world) {
			eni := w.a.ENI("10.0.1.10", "10.0.1.11")
			w.store("app", eni.Record("aws_network_interface.x"))
			eni.Delete()
			w.a.ENI("10.0.1.11")
			w.incident(w.expect(warning("eni-dangling", eni.ID), warning("pinned-ip-taken", eni.ID)))
		},
		"the same address in another VPC": func(w *world) {
			eni := w.a.ENI()
			w.store("app", eni.Record("aws_network_interface.x"))
			eni.Delete()
			newNetwork(w.home, "10.0").a.ENI(eni.IP)
			w.expect(warning("eni-dangling", eni.ID))
		},
		"lookups": func(w *world) {
			instance := w.a.Instance()
			w.store("app", instance.Record("data.aws_instance.x"), instance.ENI.Record("data.aws_network_interface.x"))
			instance.Terminate()
			w.a.ENI(instance.IP)
			w.expect(warning("eni-dangling", instance.ENI.ID))
		},
		"an endpoint's ENI": func(w *world) {
			eni := w.vpc.Endpoint("sqs", w.a).ENI(w.a)
			w.store("app", eni.Record("aws_network_interface.x"))
			eni.Delete()
			w.a.ENI(eni.IP)
			w.expect(warning("eni-dangling", eni.ID))
		},
		"its own ENI has outlived it": func(w *world) {
			instance, kept := w.a.Instance(), w.a.ENI()
			w.store("app", instance.Record("aws_instance.x").Without("primary_network_interface").
				With("primary_network_interface_id", kept.ID).With("private_ip", kept.IP))
			instance.Terminate()
			w.quiet()
		},
		"deposed, and its successor has the address": func(w *world) {
			old := w.a.Instance()
			deposed := old.Record("aws_instance.x").Deposed(deposedKey)
			old.Terminate()
			w.store("app", deposed, w.a.Instance(old.IP).Record("aws_instance.x"))
			w.quiet()
		},
	}.run(t)
}
