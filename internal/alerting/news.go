package alerting

import (
	"slices"
	"time"

	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

// WouldAlarm reports whether delivering a report would announce an incident above info as new, worse or back.
// It goes by the memory as Addresses read it, and changes nothing.
func (d *Dispatcher) WouldAlarm(report *judge.Report, now time.Time) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	run := d.runOf(report, now)
	if !d.daemon && (!d.HasMemory() || d.unread) {
		// Deliver holds nothing back that it cannot remember.
		run.Grace = 0
	}
	trial := d.keeper.known.Clone()
	for _, to := range d.router.destinations {
		run.Routed = func(alert results.Alert) bool { return d.router.reaches(to, alert) }
		if news, _ := trial.Decide(to.key, run); slices.ContainsFunc(news, isAlarm) {
			return true
		}
	}
	return false
}

func isAlarm(a results.Alert) bool {
	return a.Incident.Severity != results.Info &&
		(a.Kind == results.AlertNew || a.Kind == results.AlertWorse || a.Kind == results.AlertReturned)
}
