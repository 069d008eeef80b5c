package reconcile_test

import (
	"testing"
)

func TestTargetGroupMissing(t *testing.T) {
	cases{
		"recorded, with its targets": func(w *world) {
			l := w.storeLink(w.link())
			l.group.Delete()
			w.expect(critical("target-group-missing", l.group.ID))
		},
		"referenced, beside one that is there": func(w *world) {
			gone, kept := w.web(), w.vpc.TargetGroup("kept", 80)
			w.store("app", holding("aws_lb_listener.x", "default_action", []map[string]string{{"target_group_arn": gone.ARN}}), ecsService(kept))
			w.quiet()
			gone.Delete()
			w.expect(critical("target-group-missing", gone.ID))
		},
		"an unused output of a remote state": func(w *world) {
			group := w.web()
			w.store("app", remoteState(map[string]any{"group": group.ARN}))
			group.Delete()
			w.expect(info("target-group-missing", group.ID))
		},
		"deposed": func(w *world) {
			group := w.web()
			w.store("app", w.anchor(), group.Record("aws_lb_target_group.web").Deposed(deposedKey),
				group.RecordTarget("aws_lb_target_group_attachment.web", "10.0.1.4").Deposed(deposedKey))
			group.Delete()
			w.quiet()
		},
	}.run(t)
}
