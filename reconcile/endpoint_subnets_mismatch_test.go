package reconcile_test

import (
	"testing"
)

func TestEndpointSubnetsMismatch(t *testing.T) {
	cases{
		"a subnet was added": func(w *world) {
			e := w.vpc.Endpoint("sqs", w.a)
			w.store("network", e.Record("aws_vpc_endpoint.sqs"))
			e.Move(w.a, w.b)
			w.expect(warning("endpoint-subnets-mismatch", e.ID), warning("endpoint-enis-mismatch", e.ID))

			w.damage("app")
			w.expect(info("endpoint-subnets-mismatch", e.ID), info("endpoint-enis-mismatch", e.ID), gap("state-unreadable"))
		},
		"a subnet was removed, which no unread state can explain": func(w *world) {
			e := w.vpc.Endpoint("sqs", w.a, w.b)
			lost := e.ENI(w.b)
			w.store("network", e.Record("aws_vpc_endpoint.sqs"))
			w.damage("app")
			e.Move(w.a)
			f := w.first(w.expect(warning("endpoint-subnets-mismatch", e.ID), warning("endpoint-enis-mismatch", e.ID),
				warning("eni-dangling", lost.ID), gap("state-unreadable")), "endpoint-subnets-mismatch")
			w.equal("actual", f.Actual, w.a.ID)
		},
		"an association in another state": func(w *world) {
			e := w.vpc.Endpoint("sqs", w.a)
			w.store("network", e.Record("aws_vpc_endpoint.sqs"))
			w.store("app", e.Move(w.a, w.b).RecordAssociation("aws_vpc_endpoint_subnet_association.b", w.b))
			w.quiet()

			e.Move(w.a)
			w.expect(warning("endpoint-subnets-mismatch", e.ID))
		},
		"an association whose endpoint no state records": func(w *world) {
			e := w.vpc.Endpoint("sqs", w.a, w.b)
			w.store("app", w.anchor(), e.RecordAssociation("aws_vpc_endpoint_subnet_association.b", w.b))
			w.quiet()

			e.Move(w.a)
			w.expect(warning("endpoint-subnets-mismatch", e.ID))
		},
		"a deposed association": func(w *world) {
			e := w.vpc.Endpoint("sqs", w.a)
			w.store("network", e.Record("aws_vpc_endpoint.sqs"), e.RecordAssociation("aws_vpc_endpoint_subnet_association.b", w.b).Deposed(deposedKey))
			w.quiet()
		},
		"a deposed association that is not yet destroyed": func(w *world) {
			e := w.vpc.Endpoint("sqs", w.a)
			w.store("network", e.Record("aws_vpc_endpoint.sqs"), e.RecordAssociation("aws_vpc_endpoint_subnet_association.b", w.b).Deposed(deposedKey))
			e.Move(w.a, w.b)
			w.quiet()
		},
		"a gateway endpoint": func(w *world) {
			w.store("network", w.vpc.GatewayEndpoint("s3").Record("aws_vpc_endpoint.s3").With("subnet_ids", []string{w.a.ID}))
			w.quiet()
		},
	}.run(t)
}
