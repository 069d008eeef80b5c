package app

import (
	"time"

	"github.com/enidrift/enidrift/internal/alerting"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/topology"
)

// defaultConfirmAfter lets an apply whose lock cannot be seen write its state, before its changes are announced as drift.
const defaultConfirmAfter = time.Minute

// confirmNewsByDefault makes a run that posts look twice at a new incident, unless the user has set --confirm-after.
func (a *auditor) confirmNewsByDefault() {
	if !a.unset.confirmAfter || !alerting.Posts(a.cfg, a.Env) {
		return
	}
	a.options.ConfirmAfter, a.confirming.ConfirmIf = defaultConfirmAfter, a.wouldAlarm
	if a.unset.timeout {
		// Each look gets the default time. A slow first one would otherwise skip the wait,
		// or leave the second so little that a real outage became a gap.
		a.confirming.FirstLookTimeout = a.cfg.Timeout
		a.cfg.Timeout = 2*a.cfg.Timeout + defaultConfirmAfter
	}
}

func (a *auditor) wouldAlarm(firstLook *topology.Index) bool {
	now := time.Now()
	options := judge.Options{Options: reconcileOptions(a.cfg, now)}
	options.WantsStages = func(string) bool { return false }
	alarms := a.alerts.WouldAlarm(judge.Audit(firstLook, options), now)
	if alarms {
		a.log.Info("found a new incident, and will look again before announcing it", "wait", defaultConfirmAfter.String())
	}
	return alarms
}
