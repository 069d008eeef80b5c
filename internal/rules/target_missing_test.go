package rules_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/audittest"
	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestTargetMissing(t *testing.T) {
	Cases{
		"draining, then absent": func(w *World) {
			ip := w.A.ENI().IP
			group := w.Web(ip)
			w.Store("app", Declare(group, ip)...)
			w.Quiet()
			group.Deregister(ip)
			draining := w.Expect(Critical("target-missing", ip)).Findings[0]
			group.FinishDraining()
			absent := w.Expect(Critical("target-missing", ip)).Findings[0]
			w.Equal("actual", []string{draining.Actual, absent.Actual}, []string{"draining", "not registered"})
			w.Equal("fingerprint", absent.Fingerprint, draining.Fingerprint)
		},
		"registered at another port": func(w *World) {
			ip := w.A.ENI().IP
			w.Store("app", w.Web(ip).RecordAttachment("aws_lb_target_group_attachment.x", fakeaws.Target{ID: ip, Port: 8080}))
			w.Expect(Critical("target-missing", ip), Warning("target-unmanaged", ip))
		},
		"no port means the group's": func(w *World) {
			ip := w.A.ENI().IP
			w.Store("app", w.Web(ip).RecordAttachment("aws_alb_target_group_attachment.x", fakeaws.Target{ID: ip}))
			w.Quiet()
		},
		"registered, in any health": func(w *World) {
			ip := w.A.ENI().IP
			group := w.Web(ip)
			w.Store("app", Declare(group, ip)...)
			for _, state := range []string{"unused", "initial", "unhealthy", "unhealthy.draining", "unavailable"} {
				group.SetHealth(state)
				w.Quiet()
			}
		},
		"a Lambda function, which has no port": func(w *World) {
			const function = "arn:aws:lambda:us-east-1:111111111111:function:app"
			group := w.Web().SetType("lambda").Register(function)
			w.Store("app", Declare(group, function)...)
			w.Quiet()
			group.Deregister(function)
			w.Expect(Critical("target-missing", function))
		},
		"deposed": func(w *World) {
			group := w.Web()
			w.Store("app", append(Declare(group), group.RecordTarget("aws_lb_target_group_attachment.x", "10.0.1.4").Deposed(DeposedKey))...)
			w.Quiet()
		},
	}.Run(t)
}
