package rules_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestTargetUnmanaged(t *testing.T) {
	// unless adds a target by hand, sees it reported, and then has it explained.
	unless := func(explain func(w *World, group *fakeaws.TargetGroup, extra string)) func(*World) {
		return func(w *World) {
			declared, extra := w.A.ENI().IP, w.B.ENI().IP
			group := w.Web(declared, extra)
			w.Store("app", Declare(group, declared)...)
			w.Expect(Warning("target-unmanaged", extra))
			explain(w, group, extra)
			w.Quiet()
		}
	}
	Cases{
		"declared in another state": unless(func(w *World, g *fakeaws.TargetGroup, extra string) {
			w.Store("other", g.RecordTarget("aws_lb_target_group_attachment.x", extra))
		}),
		"declared by a deposed instance": unless(func(w *World, g *fakeaws.TargetGroup, extra string) {
			w.Store("other", g.RecordTarget("aws_lb_target_group_attachment.x", extra).Deposed(DeposedKey))
		}),
		"draining":              unless(func(_ *World, g *fakeaws.TargetGroup, extra string) { g.Deregister(extra) }),
		"no target is declared": unless(func(w *World, g *fakeaws.TargetGroup, _ string) { w.Store("app", Declare(g)...) }),
		"filled by ECS":         unless(func(w *World, g *fakeaws.TargetGroup, _ string) { w.Store("other", ECSService(g)) }),
		"filled by Auto Scaling": unless(func(w *World, g *fakeaws.TargetGroup, _ string) {
			w.Store("other", Holding("aws_autoscaling_group.x", "target_group_arns", []string{g.ARN}))
		}),
		"tagged by the load balancer controller": unless(func(_ *World, g *fakeaws.TargetGroup, _ string) { g.Tag("elbv2.k8s.aws/cluster", "main") }),
		"named in the config":                    unless(func(w *World, _ *fakeaws.TargetGroup, _ string) { w.Collect.ManagedGroups = []string{"w*"} }),

		"a state was unreadable": func(w *World) {
			declared, extra := w.A.ENI().IP, w.B.ENI().IP
			w.Store("app", Declare(w.Web(declared, extra), declared)...)
			w.Damage("other")
			w.Expect(Info("target-unmanaged", extra), Gap("state-unreadable"))
		},
		"the tags cannot be read": func(w *World) {
			declared := w.A.ENI().IP
			w.Store("app", Declare(w.Web(declared, w.B.ENI().IP), declared)...)
			w.Deny("DescribeTags")
			w.Expect(Gap("access-denied"))
		},
	}.Run(t)
}
