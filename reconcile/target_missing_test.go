package reconcile_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestTargetMissing(t *testing.T) {
	cases{
		"draining, then absent": func(w *world) {
			ip := w.a.ENI().IP
			group := w.web(ip)
			w.store("app", declare(group, ip)...)
			w.quiet()
			group.Deregister(ip)
			draining := w.expect(critical("target-missing", ip)).Findings[0]
			group.FinishDraining()
			absent := w.expect(critical("target-missing", ip)).Findings[0]
			w.equal("actual", []string{draining.Actual, absent.Actual}, []string{"draining", "not registered"})
			w.equal("fingerprint", absent.Fingerprint, draining.Fingerprint)
		},
		"registered at another port": func(w *world) {
			ip := w.a.ENI().IP
			w.store("app", w.web(ip).RecordAttachment("aws_lb_target_group_attachment.x", fakeaws.Target{ID: ip, Port: 8080}))
			w.expect(critical("target-missing", ip), warning("target-unmanaged", ip))
		},
		"no port means the group's": func(w *world) {
			ip := w.a.ENI().IP
			w.store("app", w.web(ip).RecordAttachment("aws_alb_target_group_attachment.x", fakeaws.Target{ID: ip}))
			w.quiet()
		},
		"registered, in any health": func(w *world) {
			ip := w.a.ENI().IP
			group := w.web(ip)
			w.store("app", declare(group, ip)...)
			for _, state := range []string{"unused", "initial", "unhealthy", "unhealthy.draining", "unavailable"} {
				group.SetHealth(state)
				w.quiet()
			}
		},
		"a Lambda function, which has no port": func(w *world) {
			const function = "arn:aws:lambda:us-east-1:111111111111:function:app"
			group := w.web().SetType("lambda").Register(function)
			w.store("app", declare(group, function)...)
			w.quiet()
			group.Deregister(function)
			w.expect(critical("target-missing", function))
		},
		"deposed": func(w *world) {
			group := w.web()
			w.store("app", append(declare(group), group.RecordTarget("aws_lb_target_group_attachment.x", "10.0.1.4").Deposed(deposedKey))...)
			w.quiet()
		},
	}.run(t)
}
