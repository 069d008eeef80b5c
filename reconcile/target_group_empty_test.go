package reconcile_test

import (
	"slices"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestTargetGroupEmpty(t *testing.T) {
	// beside stores a record with an endpoint whose ENI is then replaced, and returns what that alone gives.
	beside := func(w *world, records ...fakeaws.Resource) outcome {
		e := w.vpc.Endpoint("sqs", w.a)
		enis := eniIDs(e)
		w.store("network", append(records, e.Record("aws_vpc_endpoint.sqs"))...)
		w.quiet()
		e.SetIP(w.a, "10.0.1.99")
		return slices.Concat(warning("endpoint-enis-mismatch", e.ID), warning("eni-dangling", enis...))
	}
	cases{
		"no targets": func(w *world) {
			group := w.web()
			w.incident(w.expect(beside(w, declare(group)...), critical("target-group-empty", group.ID)))
		},
		"only draining targets": func(w *world) {
			group := w.web("10.0.1.4").Deregister("10.0.1.4")
			w.expect(beside(w, declare(group)...), critical("target-group-empty", group.ID))
		},
		"the endpoint is gone": func(w *world) {
			group, e := w.web(), w.vpc.Endpoint("sqs", w.a)
			enis := eniIDs(e)
			w.store("network", append(declare(group), e.Record("aws_vpc_endpoint.sqs"))...)
			e.Delete()
			w.incident(w.expect(critical("endpoint-missing", e.ID), warning("eni-dangling", enis...), critical("target-group-empty", group.ID)))
		},
		"in another state": func(w *world) {
			w.store("edge", declare(w.web())...)
			w.expect(beside(w))
		},
		"in another VPC": func(w *world) { w.expect(beside(w, declare(newNetwork(w.home, "10.0").web())...)) },
		"of instances":   func(w *world) { w.expect(beside(w, declare(w.web().SetType("instance"))...)) },
		"filled by a controller": func(w *world) {
			group := w.web()
			w.store("app", ecsService(group))
			w.expect(beside(w, declare(group)...))
		},
	}.run(t)
}
