package rules_test

import (
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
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
			w.Expect(Warning("target-missing", ip), Warning("target-unmanaged", ip))
		},
		"no port means the group's": func(w *World) {
			ip := w.A.ENI().IP
			w.Store("app", w.Web(ip).RecordAttachment("aws_alb_target_group_attachment.x", fakeaws.Target{ID: ip}))
			w.Quiet()
		},
		"registered, in any health": func(w *World) {
			ip := w.A.ENI().IP
			group := w.Web(ip)
			spare := w.B.ENI().IP
			w.Store("app", Declare(group.Register(spare), ip, spare)...)
			for _, state := range []string{"unused", "initial", "unhealthy", "unhealthy.draining", "unavailable"} {
				group.SetHealth(state, ip)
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
		"a healthy target has taken its place": func(w *World) {
			old, fresh := w.A.ENI().IP, w.B.ENI().IP
			group := w.Web(fresh)
			w.Store("app", Declare(group, old)...)
			fix := strings.Join(w.Incident(w.Expect(Warning("target-missing", old), Warning("target-unmanaged", fresh))).Fix, "\n")
			w.Equal("adopts it", strings.Contains(fix, "replace "+old+" with "+fresh) && strings.Contains(fix, "managed_groups"), true)
			w.Equal("changes targets", strings.Contains(fix, "register-targets"), false)
			group.SetHealth("initial")
			w.Expect(Critical("target-missing", old), Warning("target-unmanaged", fresh))
		},
		"one stand-in for two live targets": func(w *World) {
			first, second, fresh := w.A.ENI().IP, w.A.ENI().IP, w.B.ENI().IP
			w.Store("app", Declare(w.Web(fresh), first, second)...)
			w.Expect(Critical("target-missing", first, second), Warning("target-unmanaged", fresh))
		},
		"deposed": func(w *World) {
			group := w.Web()
			w.Store("app", append(Declare(group), group.RecordTarget("aws_lb_target_group_attachment.x", "10.0.1.4").Deposed(DeposedKey))...)
			w.Quiet()
		},
	}.Run(t)
}
