package reconcile_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestEndpointMissing(t *testing.T) {
	cases{
		"deleted": func(w *world) {
			e := w.vpc.Endpoint("sqs", w.a)
			enis := eniIDs(e)
			w.store("network", e.Record("aws_vpc_endpoint.sqs"))
			w.quiet()
			e.Delete()
			w.incident(w.expect(critical("endpoint-missing", e.ID), warning("eni-dangling", enis...)))
		},
		"still listed as deleted": func(w *world) {
			e := w.vpc.GatewayEndpoint("s3")
			w.store("network", e.Record("aws_vpc_endpoint.s3").Tainted())
			for _, state := range []string{"deleting", "deleted", "Deleted"} {
				e.SetState(state)
				w.expect(critical("endpoint-missing", e.ID))
			}
		},
		"known only from an association": func(w *world) {
			e := w.vpc.Endpoint("sqs", w.a)
			w.store("app", w.anchor(), e.RecordAssociation("aws_vpc_endpoint_subnet_association.a", w.a))
			e.Delete()
			w.expect(critical("endpoint-missing", e.ID))
		},
		"recorded in two states": func(w *world) {
			e := w.vpc.GatewayEndpoint("s3")
			w.store("network", e.Record("aws_vpc_endpoint.s3"))
			w.store("app", e.Record("data.aws_vpc_endpoint.s3"))
			e.Delete()
			w.equal("locations", len(w.expect(critical("endpoint-missing", e.ID)).Findings[0].Locations), 2)
		},
		"deposed": func(w *world) {
			old := w.vpc.Endpoint("sqs", w.a)
			w.store("network", old.Record("aws_vpc_endpoint.sqs").Deposed(deposedKey), w.vpc.Endpoint("sqs", w.b).Record("aws_vpc_endpoint.sqs"))
			old.Delete()
			w.quiet()
		},
		"a gateway endpoint that the ID filter overlooks": func(w *world) {
			w.cloud.Set(func(s *fakeaws.Settings) { s.FilterMissesGateways = true })
			w.store("network", w.vpc.GatewayEndpoint("s3").Record("aws_vpc_endpoint.s3"))
			w.quiet()
		},
	}.run(t)
}
