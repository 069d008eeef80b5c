package rules_test

import (
	"strings"
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestTargetGroupDown(t *testing.T) {
	all := Cases{
		"health checks are off": func(w *World) {
			w.StoreLink(w.Link()).Group.DisableHealthCheck().SetHealth("unhealthy")
			w.Quiet()
		},
		"its own servers fail": func(w *World) {
			ip := w.A.Instance().IP
			group := w.Web(ip).SetHealth("unhealthy")
			w.Store("app", Declare(group, ip)...)
			report := w.Expect(Info("target-group-down", group.ID))
			w.Equal("paths down", report.Summary.PathsDown, 1)
			w.Equal("says that it fails open", strings.Contains(w.Incident(report).Impact, "may still get through"), true)
		},
		"only a controller fills it": func(w *World) {
			group := w.Web(w.A.ENI().SetDescription("RDSNetworkInterface").IP).SetHealth("unhealthy")
			w.Store("app", append(Declare(group), ECSService(group))...)
			w.Quiet()
		},
		"a database has failed over": func(w *World) {
			standby := w.A.ENI().SetDescription("RDSNetworkInterface").IP
			group := w.Web(standby)
			w.Store("app", Declare(group, standby)...)
			w.Quiet()
			group.SetHealth("unhealthy")
			w.Expect(Critical("target-group-down", group.ID))
		},
		"a database's standby is registered beside its primary": func(w *World) {
			standby, primary := w.A.ENI().SetDescription("RDSNetworkInterface").IP, w.B.ENI().SetDescription("RDSNetworkInterface").IP
			w.Store("app", Declare(w.Web(standby, primary).SetHealth("unhealthy", standby), standby, primary)...)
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
