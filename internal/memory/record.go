package memory

import (
	"cmp"
	"slices"
	"time"

	"github.com/enidrift/enidrift/reconcile"
)

// maxThreads bounds the messages that are edited when an incident ends. The newest are kept.
const maxThreads = 5

// Record notes that alerts reached a destination. If they are not whole, their
// details did not, and the next run that sees the incident sends a reminder.
func (m *Memory) Record(destination string, alerts []reconcile.Alert, whole bool, now time.Time) {
	now = now.UTC()
	l := m.ledger(destination)
	for _, a := range alerts {
		switch a.Kind {
		case reconcile.AlertNew, reconcile.AlertWorse, reconcile.AlertReminder:
			in, known := l.Incidents[a.Incident.ID]
			if !known {
				// An overlapping run dropped it. What was announced must still get its end.
				in.see(a, Run{Now: now})
			}
			in.Told.add(told{At: now, Severity: a.Incident.Severity, Critical: criticalOf(a), Threads: a.Threads})
			in.Told.Partly, in.Held = !whole, time.Time{}
			l.Incidents[a.Incident.ID] = in
		case reconcile.AlertResolved, reconcile.AlertIgnored:
			delete(l.Incidents, a.Incident.ID)
		case reconcile.AlertGap:
			g := a.Gap
			l.Gaps[gapKey(g)] = gap{Reason: g.Reason, State: g.State, Account: g.Account, Region: g.Region, Call: g.Call, Since: now}
		case reconcile.AlertFailed:
			l.Failures[Key(a.Run)] = earliest(l.Failures[Key(a.Run)], now)
		case reconcile.AlertRecovered:
			delete(l.Failures, Key(a.Run))
		}
	}
}

// RememberAddresses keeps the addresses that a run lists. Of those that the run
// was handed and does not list, it drops the ones whose group was checked.
func (m *Memory) RememberAddresses(coverage reconcile.Coverage, handed []reconcile.EndpointAddress) {
	if coverage == nil {
		return
	}
	droppable := map[reconcile.EndpointAddress]bool{}
	for _, a := range handed {
		droppable[a] = coverage.Checked(reconcile.Finding{Account: a.Account, Region: a.Region, Resource: a.Group})
	}
	all := slices.Concat(coverage.Addresses(), slices.DeleteFunc(m.Addresses, func(a reconcile.EndpointAddress) bool { return droppable[a] }))
	order := func(a, b reconcile.EndpointAddress) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Address, b.Address), cmp.Compare(a.Endpoint, b.Endpoint))
	}
	slices.SortStableFunc(all, order)
	m.Addresses = slices.CompactFunc(all, func(a, b reconcile.EndpointAddress) bool { return order(a, b) == 0 })
}

func (t *told) add(more told) {
	t.At = latest(t.At, more.At)
	if more.Severity.Rank() > t.Severity.Rank() {
		t.Severity = more.Severity
	}
	t.Critical = sorted(slices.Concat(t.Critical, more.Critical))
	for _, thread := range more.Threads {
		if !slices.Contains(t.Threads, thread) {
			t.Threads = append(slices.Clip(t.Threads), thread)
		}
	}
	t.Threads = t.Threads[max(0, len(t.Threads)-maxThreads):]
	t.Partly = t.Partly || more.Partly
}

func findingsOf(a reconcile.Alert) []finding {
	var states []string
	for _, at := range a.Incident.Locations {
		if at.State != "" {
			states = append(states, at.State)
		}
	}
	states = sorted(states)
	var findings []finding
	for _, f := range a.Findings {
		findings = append(findings, finding{Fingerprint: f.Fingerprint, Rule: f.Rule, Severity: f.Severity,
			Account: f.Account, Region: f.Region, Resource: f.Resource, Related: f.Related, States: states})
	}
	return findings
}

func (f finding) restore() reconcile.Finding {
	restored := reconcile.Finding{Fingerprint: f.Fingerprint, Rule: f.Rule, Severity: f.Severity,
		Account: f.Account, Region: f.Region, Resource: f.Resource, Related: f.Related}
	for _, state := range f.States {
		restored.Locations = append(restored.Locations, reconcile.Location{State: state})
	}
	return restored
}

func criticalOf(a reconcile.Alert) []string {
	var fingerprints []string
	for _, f := range a.Findings {
		if f.Severity == reconcile.Critical {
			fingerprints = append(fingerprints, f.Fingerprint)
		}
	}
	return fingerprints
}

// sorted sorts a list in place and drops repeats.
func sorted(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

func subset(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(s string) bool { return !slices.Contains(whole, s) })
}

// earliest takes the zero time for no time at all.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
