package rules_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestTargetDeclaredTwice(t *testing.T) {
	const address = "aws_lb_target_group_attachment.again"
	first := func(w *World) (*fakeaws.TargetGroup, string) {
		ip := w.A.ENI().IP
		group := w.Web(ip)
		w.Store("app", Declare(group, ip)...)
		return group, ip
	}
	Cases{
		"in two states, once with no port": func(w *World) {
			group, ip := first(w)
			w.Store("other", group.RecordAttachment(address, fakeaws.Target{ID: ip}))
			w.Equal("locations", len(w.Expect(Warning("target-declared-twice", ip)).Findings[0].Locations), 2)
		},
		"at another port": func(w *World) {
			group, ip := first(w)
			second := fakeaws.Target{ID: ip, Port: 8080}
			w.Store("other", group.RegisterTargets(second).RecordAttachment(address, second))
			w.Quiet()
		},
		"by a deposed instance": func(w *World) {
			group, ip := first(w)
			w.Store("other", group.RecordTarget(address, ip).Deposed(DeposedKey))
			w.Quiet()
		},
		"by a state that is being applied": func(w *World) {
			group, ip := first(w)
			w.Store("other", group.RecordTarget(address, ip))
			w.Lock("other")
			w.Expect(Gap("state-locked"))
		},
	}.Run(t)
}
