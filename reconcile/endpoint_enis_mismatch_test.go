package reconcile_test

import (
	"slices"
	"testing"
)

func TestEndpointENIsMismatch(t *testing.T) {
	cases{
		"an ENI was replaced within its subnet": func(w *world) {
			e := w.vpc.Endpoint("sqs", w.a, w.b)
			old := e.ENI(w.a)
			w.store("network", e.Record("aws_vpc_endpoint.sqs"))
			e.SetIP(w.a, "10.0.1.99")
			w.incident(w.expect(warning("endpoint-enis-mismatch", e.ID), warning("eni-dangling", old.ID)))
		},
		"another order": func(w *world) {
			e := w.vpc.Endpoint("sqs", w.a, w.b, w.c)
			enis := sorted(eniIDs(e))
			slices.Reverse(enis)
			w.store("network", e.Record("aws_vpc_endpoint.sqs").With("network_interface_ids", enis))
			w.quiet()
		},
		"an association explains only its own subnet": func(w *world) {
			e := w.vpc.Endpoint("sqs", w.a)
			w.store("network", e.Record("aws_vpc_endpoint.sqs"), e.RecordAssociation("aws_vpc_endpoint_subnet_association.b", w.b))
			e.Move(w.a, w.b)
			w.quiet()

			e.Move(w.a, w.b, w.c)
			w.expect(warning("endpoint-enis-mismatch", e.ID), warning("endpoint-subnets-mismatch", e.ID))
		},
		"a record that was refreshed after the association": func(w *world) {
			e := w.vpc.Endpoint("sqs", w.a, w.b)
			w.store("network", e.Record("aws_vpc_endpoint.sqs"), e.RecordAssociation("aws_vpc_endpoint_subnet_association.b", w.b))
			w.quiet()
		},
		"a state that lacks the list": func(w *world) {
			w.store("network", w.vpc.Endpoint("sqs", w.a).Record("aws_vpc_endpoint.sqs").Without("network_interface_ids"))
			w.quiet()
		},
	}.run(t)
}
