package rules_test

import (
	"strings"
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestTargetGroupMissing(t *testing.T) {
	Cases{
		"recorded, with its targets": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Group.Delete()
			w.Expect(Critical("target-group-missing", l.Group.ID))
		},
		"referenced, beside one that is there": func(w *World) {
			gone, kept := w.Web(), w.VPC.TargetGroup("kept", 80)
			w.Store("app", Holding("aws_lb_listener.x", "default_action", []map[string]string{{"target_group_arn": gone.ARN}}), ECSService(kept))
			w.Quiet()
			gone.Delete()
			w.Expect(Critical("target-group-missing", gone.ID))
		},
		"an unused output of a remote state": func(w *World) {
			group := w.Web()
			w.Store("app", RemoteState(map[string]any{"group": group.ARN}))
			group.Delete()
			w.Expect(Info("target-group-missing", group.ID))
		},
		"deposed": func(w *World) {
			group := w.Web()
			w.Store("app", w.Anchor(), group.Record("aws_lb_target_group.web").Deposed(DeposedKey),
				group.RecordTarget("aws_lb_target_group_attachment.web", "10.0.1.4").Deposed(DeposedKey))
			group.Delete()
			w.Quiet()
		},
	}.Run(t)
}

func TestMirrorOfATargetGroup(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	old, fresh := w.Web(), w.VPC.TargetGroup("fresh", 80)
	w.Store("app", append(Declare(fresh), Holding("aws_autoscaling_group.web", "target_group_arns", []string{old.ARN}),
		Holding("aws_autoscaling_attachment.web", "lb_target_group_arn", fresh.ARN))...)
	old.Delete()
	fix := w.Incident(w.Expect(Info("target-group-missing", old.ARN))).Fix
	w.Equal("it is only refreshed", strings.HasSuffix(fix[0], "-refresh-only"), true)
}
