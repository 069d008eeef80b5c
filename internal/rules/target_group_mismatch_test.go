package rules_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestTargetGroupMismatch(t *testing.T) {
	const rule = "target-group-mismatch"
	scaled := func(w *World, size int) (*fakeaws.TargetGroup, *fakeaws.ScalingGroup) {
		group := w.VPC.TargetGroup("workers", 80).SetType("instance")
		scaling := w.Home.ScalingGroup("workers", size).Attach(group)
		w.Store("app", append(Declare(group), w.VPC.LoadBalancer("web", w.A).Listen(80, group).Record("aws_lb_listener.web"),
			scaling.Record("aws_autoscaling_group.workers"), scaling.RecordAttachment("aws_autoscaling_attachment.workers", group))...)
		return group, scaling
	}
	Cases{
		"the check's path is edited, and then every target fails it": func(w *World) {
			s := w.Site()
			s.Group.SetHealthCheck("HTTP", "/up", "200")
			w.Store("site", s.Records()...)
			s.Group.SetHealthCheck("HTTP", "/nope", "200")
			w.Paths(w.Expect(Warning(rule, s.Group.ID)))
			s.Group.SetHealth("unhealthy")
			w.Mentions(w.Incident(w.Expect(Critical(rule, s.Group.ID), Info("target-group-down", s.Group.ID))).Cause, "/up", "/nope")
		},
		"an empty group is only shown as broken, until it loses its attachment": func(w *World) {
			group, scaling := scaled(w, 2)
			w.Paths(w.Quiet(), "target-group broken at target-group")
			scaling.Detach(group)
			w.Expect(Critical(rule, group.ID))
		},
		"a deleted Auto Scaling group is critical behind a listener": func(w *World) {
			group, scaling := scaled(w, 2)
			scaling.Delete()
			w.Expect(Critical(rule, group.ID))
		},
		"a deleted Auto Scaling group is info where nothing sends traffic": func(w *World) {
			group := w.VPC.TargetGroup("workers", 80).SetType("instance")
			scaling := w.Home.ScalingGroup("workers", 2).Attach(group)
			w.Store("app", append(Declare(group), scaling.RecordAttachment("aws_autoscaling_attachment.workers", group))...)
			scaling.Delete()
			w.Expect(Info(rule, group.ID))
		},
		"a group that is scaled to zero is not in use": func(w *World) {
			scaled(w, 0)
			w.Equal("in use", w.Quiet().Paths[0].InUse, false)
		},
		"a group with targets costs no call": func(w *World) {
			group, _ := scaled(w, 1)
			group.Register(w.A.Instance().ID)
			w.Paths(w.Quiet())
			w.Equal("calls", w.Cloud.Calls("DescribeAutoScalingGroups"), 0)
		},
	}.Run(t)
}
