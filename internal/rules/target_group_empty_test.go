package rules_test

import (
	"slices"
	"testing"

	. "github.com/enidrift/enidrift/internal/audittest"
	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestTargetGroupEmpty(t *testing.T) {
	// beside stores a record with an endpoint whose ENI is then replaced, and returns what that alone gives.
	beside := func(w *World, records ...fakeaws.Resource) Outcome {
		e := w.VPC.Endpoint("sqs", w.A)
		enis := ENIIDs(e)
		w.Store("network", append(records, e.Record("aws_vpc_endpoint.sqs"))...)
		w.Quiet()
		e.SetIP(w.A, "10.0.1.99")
		return slices.Concat(Warning("endpoint-enis-mismatch", e.ID), Warning("eni-dangling", enis...))
	}
	Cases{
		"no targets": func(w *World) {
			group := w.Web()
			w.Incident(w.Expect(beside(w, Declare(group)...), Critical("target-group-empty", group.ID)))
		},
		"only draining targets": func(w *World) {
			group := w.Web("10.0.1.4").Deregister("10.0.1.4")
			w.Expect(beside(w, Declare(group)...), Critical("target-group-empty", group.ID))
		},
		"the endpoint is gone": func(w *World) {
			group, e := w.Web(), w.VPC.Endpoint("sqs", w.A)
			enis := ENIIDs(e)
			w.Store("network", append(Declare(group), e.Record("aws_vpc_endpoint.sqs"))...)
			e.Delete()
			w.Incident(w.Expect(Critical("endpoint-missing", e.ID), Warning("eni-dangling", enis...), Critical("target-group-empty", group.ID)))
		},
		"in another state": func(w *World) {
			w.Store("edge", Declare(w.Web())...)
			w.Expect(beside(w))
		},
		"in another VPC": func(w *World) { w.Expect(beside(w, Declare(NewNetwork(w.Home, "10.0").Web())...)) },
		"of instances":   func(w *World) { w.Expect(beside(w, Declare(w.Web().SetType("instance"))...)) },
		"filled by a controller": func(w *World) {
			group := w.Web()
			w.Store("app", ECSService(group))
			w.Expect(beside(w, Declare(group)...))
		},
	}.Run(t)
}
