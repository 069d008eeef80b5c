package reconcile_test

import (
	"testing"
)

func TestSubnetMissing(t *testing.T) {
	cases{
		"recorded": func(w *world) {
			w.store("network", w.a.Record("aws_subnet.a"))
			w.a.Delete()
			w.expect(warning("subnet-missing", w.a.ID))
		},
		"pinned by random_shuffle": func(w *world) {
			w.store("app", w.anchor(), holding("random_shuffle.subnet", "result", []string{w.a.ID}))
			w.quiet()
			w.a.Delete()
			w.expect(warning("subnet-missing", w.a.ID))
		},
		"an unused output of a remote state": func(w *world) {
			w.store("network", w.a.Record("aws_subnet.a").Deposed(deposedKey))
			w.store("app", w.anchor(), remoteState(map[string]any{"subnet": w.a.ID}))
			w.a.Delete()
			w.expect(info("subnet-missing", w.a.ID))
		},
		"a deposed instance was in it": func(w *world) {
			w.store("app", w.a.Record("aws_subnet.a"), w.a.Instance().Record("aws_instance.x").Deposed(deposedKey),
				w.a.ENI().Record("aws_network_interface.x").Deposed(deposedKey))
			w.a.Delete()
			w.expect(warning("subnet-missing", w.a.ID))
		},
		"left behind in subnet_configuration": func(w *world) {
			e := w.vpc.Endpoint("sqs", w.a2)
			w.store("network", e.Record("aws_vpc_endpoint.sqs").With("subnet_configuration", []map[string]string{{"subnet_id": w.a.ID, "ipv4": "10.0.1.4"}}))
			w.a.Delete()
			w.quiet()
		},
		"no longer shared, but still in use": func(w *world) {
			shared := newNetwork(w.stranger(), "10.1")
			shared.vpc.Share(w.home)
			w.store("app", w.home.Instance(shared.a).Record("aws_instance.x"))
			shared.vpc.Unshare(w.home)
			w.quiet()
		},
	}.run(t)
}
