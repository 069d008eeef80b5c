package judge_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestWantsStages(t *testing.T) {
	const ip = "10.0.1.99"
	keeps := func(want bool, wants func(string) bool, alive bool) func(*World) {
		return func(w *World) {
			w.Store("other", w.Anchor())
			w.Store("app", Declare(w.Web(ip), ip)...)
			if alive {
				w.A.ENI(ip)
			}
			whole := w.Audit().Paths
			w.Options.WantsStages = wants
			paths := w.Audit().Paths
			if len(paths) != 1 || len(whole[0].Stages) == 0 {
				w.Fatalf("got %+v, and without the option %+v", paths, whole)
			}
			if !want {
				whole[0].Stages = nil
			}
			w.Equal("paths", paths, whole)
		}
	}
	always, never := func(string) bool { return true }, func(string) bool { return false }
	Cases{
		"a healthy path that is wanted keeps them": keeps(true, always, true),
		"one that is not loses only them":          keeps(false, never, true),
		"a broken path always keeps them":          keeps(true, never, false),
	}.Run(t)
}
