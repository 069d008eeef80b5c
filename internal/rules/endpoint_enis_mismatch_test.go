package rules_test

import (
	"slices"
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestEndpointENIsMismatch(t *testing.T) {
	Cases{
		"an ENI was replaced within its subnet": func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A, w.B)
			old := e.ENI(w.A)
			w.Store("network", e.Record("aws_vpc_endpoint.sqs"))
			e.SetIP(w.A, "10.0.1.99")
			w.Incident(w.Expect(Warning("endpoint-enis-mismatch", e.ID), Warning("eni-dangling", old.ID)))
		},
		"another order": func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A, w.B, w.C)
			enis := Sorted(ENIIDs(e))
			slices.Reverse(enis)
			w.Store("network", e.Record("aws_vpc_endpoint.sqs").With("network_interface_ids", enis))
			w.Quiet()
		},
		"an association explains only its own subnet": func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A)
			w.Store("network", e.Record("aws_vpc_endpoint.sqs"), e.RecordAssociation("aws_vpc_endpoint_subnet_association.b", w.B))
			e.Move(w.A, w.B)
			w.Quiet()

			e.Move(w.A, w.B, w.C)
			w.Expect(Warning("endpoint-enis-mismatch", e.ID), Warning("endpoint-subnets-mismatch", e.ID))
		},
		"a record that was refreshed after the association": func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A, w.B)
			w.Store("network", e.Record("aws_vpc_endpoint.sqs"), e.RecordAssociation("aws_vpc_endpoint_subnet_association.b", w.B))
			w.Quiet()
		},
		"a state that lacks the list": func(w *World) {
			w.Store("network", w.VPC.Endpoint("sqs", w.A).Record("aws_vpc_endpoint.sqs").Without("network_interface_ids"))
			w.Quiet()
		},
	}.Run(t)
}
