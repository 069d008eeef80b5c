package rules_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestSubnetMissing(t *testing.T) {
	Cases{
		"recorded": func(w *World) {
			w.Store("network", w.A.Record("aws_subnet.a"))
			w.A.Delete()
			w.Expect(Warning("subnet-missing", w.A.ID))
		},
		"pinned by random_shuffle": func(w *World) {
			w.Store("app", w.Anchor(), Holding("random_shuffle.subnet", "result", []string{w.A.ID}))
			w.Quiet()
			w.A.Delete()
			w.Expect(Warning("subnet-missing", w.A.ID))
		},
		"an unused output of a remote state": func(w *World) {
			w.Store("network", w.A.Record("aws_subnet.a").Deposed(DeposedKey))
			w.Store("app", w.Anchor(), RemoteState(map[string]any{"subnet": w.A.ID}))
			w.A.Delete()
			w.Expect(Info("subnet-missing", w.A.ID))
		},
		"a deposed instance was in it": func(w *World) {
			w.Store("app", w.A.Record("aws_subnet.a"), w.A.Instance().Record("aws_instance.x").Deposed(DeposedKey),
				w.A.ENI().Record("aws_network_interface.x").Deposed(DeposedKey))
			w.A.Delete()
			w.Expect(Warning("subnet-missing", w.A.ID))
		},
		"left behind in subnet_configuration": func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A2)
			w.Store("network", e.Record("aws_vpc_endpoint.sqs").With("subnet_configuration", []map[string]string{{"subnet_id": w.A.ID, "ipv4": "10.0.1.4"}}))
			w.A.Delete()
			w.Quiet()
		},
		"no longer shared, but still in use": func(w *World) {
			shared := NewNetwork(w.Stranger(), "10.1")
			shared.VPC.Share(w.Home)
			w.Store("app", w.Home.Instance(shared.A).Record("aws_instance.x"))
			shared.VPC.Unshare(w.Home)
			w.Quiet()
		},
	}.Run(t)
}
