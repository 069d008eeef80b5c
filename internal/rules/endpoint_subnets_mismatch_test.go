package rules_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestEndpointSubnetsMismatch(t *testing.T) {
	Cases{
		"a clean apply removed the last association": func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A)
			record, enis := e.Record("aws_vpc_endpoint.api"), ENIIDs(e)
			e.Move()
			w.Store("network", record.DependsOn("aws_vpc.main"))
			w.Expect(Info("endpoint-subnets-mismatch", e.ID), Info("endpoint-enis-mismatch", e.ID), Info("eni-dangling", enis...))
			for _, source := range []string{"aws_subnet.a", "data.aws_subnets.private", "data.terraform_remote_state.network"} {
				w.Store("network", record.DependsOn("aws_vpc.main", source))
				w.Expect(Warning("endpoint-subnets-mismatch", e.ID), Warning("endpoint-enis-mismatch", e.ID), Warning("eni-dangling", enis...))
			}
		},
		"a subnet was added": func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A)
			w.Store("network", e.Record("aws_vpc_endpoint.sqs"))
			e.Move(w.A, w.B)
			w.Expect(Warning("endpoint-subnets-mismatch", e.ID), Warning("endpoint-enis-mismatch", e.ID))

			w.Damage("app")
			w.Expect(Info("endpoint-subnets-mismatch", e.ID), Info("endpoint-enis-mismatch", e.ID), Gap("state-unreadable"))
		},
		"a subnet was removed, which no unread state can explain": func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A, w.B)
			lost := e.ENI(w.B)
			w.Store("network", e.Record("aws_vpc_endpoint.sqs"))
			w.Damage("app")
			e.Move(w.A)
			f := w.First(w.Expect(Warning("endpoint-subnets-mismatch", e.ID), Warning("endpoint-enis-mismatch", e.ID),
				Warning("eni-dangling", lost.ID), Gap("state-unreadable")), "endpoint-subnets-mismatch")
			w.Equal("actual", f.Actual, w.A.ID)
		},
		"an association in another state": func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A)
			w.Store("network", e.Record("aws_vpc_endpoint.sqs"))
			w.Store("app", e.Move(w.A, w.B).RecordAssociation("aws_vpc_endpoint_subnet_association.b", w.B))
			w.Quiet()

			e.Move(w.A)
			w.Expect(Warning("endpoint-subnets-mismatch", e.ID))
		},
		"an association whose endpoint no state records": func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A, w.B)
			w.Store("app", w.Anchor(), e.RecordAssociation("aws_vpc_endpoint_subnet_association.b", w.B))
			w.Quiet()

			e.Move(w.A)
			w.Expect(Warning("endpoint-subnets-mismatch", e.ID))
		},
		"a deposed association": func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A)
			w.Store("network", e.Record("aws_vpc_endpoint.sqs"), e.RecordAssociation("aws_vpc_endpoint_subnet_association.b", w.B).Deposed(DeposedKey))
			w.Quiet()
		},
		"a deposed association that is not yet destroyed": func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A)
			w.Store("network", e.Record("aws_vpc_endpoint.sqs"), e.RecordAssociation("aws_vpc_endpoint_subnet_association.b", w.B).Deposed(DeposedKey))
			e.Move(w.A, w.B)
			w.Quiet()
		},
		"a gateway endpoint": func(w *World) {
			w.Store("network", w.VPC.GatewayEndpoint("s3").Record("aws_vpc_endpoint.s3").With("subnet_ids", []string{w.A.ID}))
			w.Quiet()
		},
	}.Run(t)
}

func TestEndpointListsLagBehindAssociations(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	e := w.VPC.Endpoint("sqs", w.A, w.B)
	record, lost := e.Record("aws_vpc_endpoint.sqs"), e.ENI(w.B).ID
	w.Store("network", record, e.RecordAssociation("aws_vpc_endpoint_subnet_association.a", w.A))
	e.Move(w.A)
	w.Expect(Info("endpoint-subnets-mismatch", e.ID), Info("endpoint-enis-mismatch", e.ID), Info("eni-dangling", lost))

	w.Store("network", record)
	w.Expect(Warning("endpoint-subnets-mismatch", e.ID), Warning("endpoint-enis-mismatch", e.ID), Warning("eni-dangling", lost))
}
