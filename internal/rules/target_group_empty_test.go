package rules_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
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
		"the idle half of a blue/green pair": func(w *World) {
			blue, green := w.VPC.TargetGroup("blue", 80).Register(w.A.ENI().IP), w.VPC.TargetGroup("green", 80)
			listener := w.VPC.LoadBalancer("web", w.A).Listen(80).Weigh(fakeaws.Weighted{Group: blue, Weight: 100}, fakeaws.Weighted{Group: green})
			stale := beside(w, Declare(green)...)
			w.Expect(stale)
			listener.Forward(green)
			w.Expect(stale, Critical("target-group-empty", green.ID))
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

func TestTargetGroupEmptiedByAnApply(t *testing.T) {
	// emptied remembers a group with one declared target, and then removes the target from AWS and the state.
	emptied := func(w *World, group *fakeaws.TargetGroup, target string) {
		w.Store("app", Declare(group.Register(target), target)...)
		w.Remembered = w.Quiet().Coverage.Addresses()
		w.Store("app", Declare(group.Deregister(target))...)
	}
	Cases{
		"it stays open from run to run, and can be accepted": func(w *World) {
			group := w.Web().SetType("instance")
			emptied(w, group, w.A.Instance().ID)
			for range 2 {
				report := w.Expect(Critical("target-group-empty", group.ID))
				w.Remembered = report.Coverage.Addresses()
				w.Equal("offers an ignore rule", strings.Contains(w.Incident(report).Fix[0], "{rule: target-group-empty, resource: web,"), true)
				group.FinishDraining()
			}
			w.Ignore(results.Ignore{Rule: "target-group-empty", Resource: "web"})
			w.Quiet()
		},
		"with no memory": func(w *World) {
			emptied(w, w.Web(), w.A.ENI().IP)
			w.Remembered = nil
			w.Quiet()
		},
		"no listener uses it": func(w *World) {
			emptied(w, w.VPC.TargetGroup("idle", 80), w.A.ENI().IP)
			w.Quiet()
		},
		"a controller took over and later scaled to zero": func(w *World) {
			group, task := w.Web(), w.A.ENI().IP
			emptied(w, group, w.A.ENI().IP)
			group.Register(task)
			w.Remembered = w.Quiet().Coverage.Addresses()
			group.Deregister(task)
			w.Quiet()
		},
		"it is CodeDeploy's idle group": func(w *World) {
			emptied(w, w.Web(), w.A.ENI().IP)
			w.Store("deploy", w.Anchor(), Holding("aws_codedeploy_deployment_group.app", "load_balancer_info",
				[]any{map[string]any{"target_group_pair_info": []any{map[string]any{"target_group": []any{map[string]any{"name": "web"}}}}}}))
			w.Quiet()
		},
	}.Run(t)
}
