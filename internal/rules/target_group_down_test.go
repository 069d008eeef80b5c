package rules_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/audittest"
)

func TestTargetGroupDown(t *testing.T) {
	all := Cases{
		"health checks are off": func(w *World) {
			w.StoreLink(w.Link()).Group.DisableHealthCheck().SetHealth("unhealthy")
			w.Quiet()
		},
		"the group fronts no endpoint": func(w *World) {
			ip := w.A.ENI().IP
			w.Store("app", Declare(w.Web(ip).SetHealth("unhealthy"), ip)...)
			w.Quiet()
		},
	}
	for health, down := range map[[2]string]bool{
		{"unhealthy", "unhealthy"}: true, {"unhealthy", "unhealthy.draining"}: true, {"unhealthy", "unused"}: true,
		{"unhealthy", "healthy"}: false, {"unhealthy", "initial"}: false, {"initial", "initial"}: false, {"unused", "unused"}: false,
	} {
		all[health[0]+" and "+health[1]] = func(w *World) {
			l := w.StoreLink(w.Link())
			l.Group.SetHealth(health[0], l.IPs[0]).SetHealth(health[1], l.IPs[1])
			if down {
				w.Expect(Critical("target-group-down", l.Group.ID))
			} else {
				w.Quiet()
			}
		}
	}
	all.Run(t)
}
