package reconcile_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestTargetUnmanaged(t *testing.T) {
	// unless adds a target by hand, sees it reported, and then has it explained.
	unless := func(explain func(w *world, group *fakeaws.TargetGroup, extra string)) func(*world) {
		return func(w *world) {
			declared, extra := w.a.ENI().IP, w.b.ENI().IP
			group := w.web(declared, extra)
			w.store("app", declare(group, declared)...)
			w.expect(warning("target-unmanaged", extra))
			explain(w, group, extra)
			w.quiet()
		}
	}
	cases{
		"declared in another state": unless(func(w *world, g *fakeaws.TargetGroup, extra string) {
			w.store("other", g.RecordTarget("aws_lb_target_group_attachment.x", extra))
		}),
		"declared by a deposed instance": unless(func(w *world, g *fakeaws.TargetGroup, extra string) {
			w.store("other", g.RecordTarget("aws_lb_target_group_attachment.x", extra).Deposed(deposedKey))
		}),
		"draining":              unless(func(_ *world, g *fakeaws.TargetGroup, extra string) { g.Deregister(extra) }),
		"no target is declared": unless(func(w *world, g *fakeaws.TargetGroup, _ string) { w.store("app", declare(g)...) }),
		"filled by ECS":         unless(func(w *world, g *fakeaws.TargetGroup, _ string) { w.store("other", ecsService(g)) }),
		"filled by Auto Scaling": unless(func(w *world, g *fakeaws.TargetGroup, _ string) {
			w.store("other", holding("aws_autoscaling_group.x", "target_group_arns", []string{g.ARN}))
		}),
		"tagged by the load balancer controller": unless(func(_ *world, g *fakeaws.TargetGroup, _ string) { g.Tag("elbv2.k8s.aws/cluster", "main") }),
		"named in the config":                    unless(func(w *world, _ *fakeaws.TargetGroup, _ string) { w.collect.ManagedGroups = []string{"w*"} }),

		"a state was unreadable": func(w *world) {
			declared, extra := w.a.ENI().IP, w.b.ENI().IP
			w.store("app", declare(w.web(declared, extra), declared)...)
			w.damage("other")
			w.expect(info("target-unmanaged", extra), gap("state-unreadable"))
		},
		"the tags cannot be read": func(w *world) {
			declared := w.a.ENI().IP
			w.store("app", declare(w.web(declared, w.b.ENI().IP), declared)...)
			w.deny("DescribeTags")
			w.expect(gap("access-denied"))
		},
	}.run(t)
}
