package reconcile_test

import (
	"testing"
)

func TestTargetGroupDown(t *testing.T) {
	all := cases{
		"health checks are off": func(w *world) {
			w.storeLink(w.link()).group.DisableHealthCheck().SetHealth("unhealthy")
			w.quiet()
		},
		"the group fronts no endpoint": func(w *world) {
			ip := w.a.ENI().IP
			w.store("app", declare(w.web(ip).SetHealth("unhealthy"), ip)...)
			w.quiet()
		},
	}
	for health, down := range map[[2]string]bool{
		{"unhealthy", "unhealthy"}: true, {"unhealthy", "unhealthy.draining"}: true, {"unhealthy", "unused"}: true,
		{"unhealthy", "healthy"}: false, {"unhealthy", "initial"}: false, {"initial", "initial"}: false, {"unused", "unused"}: false,
	} {
		all[health[0]+" and "+health[1]] = func(w *world) {
			l := w.storeLink(w.link())
			l.group.SetHealth(health[0], l.ips[0]).SetHealth(health[1], l.ips[1])
			if down {
				w.expect(critical("target-group-down", l.group.ID))
			} else {
				w.quiet()
			}
		}
	}
	all.run(t)
}
