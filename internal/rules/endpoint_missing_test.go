package rules_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestEndpointMissing(t *testing.T) {
	Cases{
		"deleted": func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A)
			enis := ENIIDs(e)
			w.Store("network", e.Record("aws_vpc_endpoint.sqs"))
			w.Quiet()
			e.Delete()
			w.Incident(w.Expect(Critical("endpoint-missing", e.ID), Warning("eni-dangling", enis...)))
		},
		"still listed as deleted": func(w *World) {
			e := w.VPC.GatewayEndpoint("s3")
			w.Store("network", e.Record("aws_vpc_endpoint.s3").Tainted())
			for _, state := range []string{"deleting", "deleted", "Deleted"} {
				e.SetState(state)
				w.Expect(Critical("endpoint-missing", e.ID))
			}
		},
		"known only from an association": func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A)
			w.Store("app", w.Anchor(), e.RecordAssociation("aws_vpc_endpoint_subnet_association.a", w.A))
			e.Delete()
			w.Expect(Critical("endpoint-missing", e.ID))
		},
		"recorded in two states": func(w *World) {
			e := w.VPC.GatewayEndpoint("s3")
			w.Store("network", e.Record("aws_vpc_endpoint.s3"))
			w.Store("app", e.Record("data.aws_vpc_endpoint.s3"))
			e.Delete()
			w.Equal("locations", len(w.Expect(Critical("endpoint-missing", e.ID)).Findings[0].Locations), 2)
		},
		"deposed": func(w *World) {
			old := w.VPC.Endpoint("sqs", w.A)
			w.Store("network", old.Record("aws_vpc_endpoint.sqs").Deposed(DeposedKey), w.VPC.Endpoint("sqs", w.B).Record("aws_vpc_endpoint.sqs"))
			old.Delete()
			w.Quiet()
		},
		"a gateway endpoint that the ID filter overlooks": func(w *World) {
			w.Cloud.Set(func(s *fakeaws.Settings) { s.FilterMissesGateways = true })
			w.Store("network", w.VPC.GatewayEndpoint("s3").Record("aws_vpc_endpoint.s3"))
			w.Quiet()
		},
	}.Run(t)
}

func TestReferencedEndpointMissing(t *testing.T) {
	policy := func(e *fakeaws.Endpoint) fakeaws.Resource {
		return Holding("aws_s3_bucket_policy.data", "policy", `{"Condition": {"StringEquals": {"aws:SourceVpce": "`+e.ID+`"}}}`)
	}
	Cases{
		"only a Transfer server holds it": func(w *World) {
			e := w.VPC.Endpoint("transfer.server", w.A)
			w.Store("app", w.Anchor(), Holding("aws_transfer_server.sftp", "endpoint_details", []map[string]string{{"vpc_endpoint_id": e.ID}}))
			w.Quiet()
			e.Delete()
			w.Expect(Critical("endpoint-missing", e.ID))
		},
		"a policy holds one that may be another party's": func(w *World) {
			e := NewNetwork(w.Stranger(), "10.1").Link().Endpoint
			w.Store("app", w.Anchor(), policy(e))
			w.Equal("not verified", w.Quiet().NotVerified[0].Resource, e.ID)
		},
		"a policy holds one that its own state has replaced and forgotten": func(w *World) {
			e := w.VPC.Endpoint("s3", w.A)
			w.Store("network", e.Record("aws_vpc_endpoint.s3"))
			w.Store("app", w.Anchor(), policy(e))
			w.Remembered = w.Quiet().Coverage.Addresses()
			e.Delete()
			w.Store("network", w.VPC.Endpoint("s3", w.B).Record("aws_vpc_endpoint.s3"))
			for range 2 {
				report := w.Expect(Critical("endpoint-missing", e.ID))
				w.Equal("holder", report.Findings[0].Address, "aws_s3_bucket_policy.data")
				w.Remembered = report.Coverage.Addresses()
			}
		},
	}.Run(t)
}
