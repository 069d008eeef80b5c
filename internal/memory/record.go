package memory

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/enidrift/enidrift/reconcile"
)

// maxThreads bounds the messages that are edited when an incident ends. The newest are kept.
const maxThreads = 5

// Record notes that a run's alerts reached a destination. If they are not whole, their
// details did not, and the next run that sees the incident sends a reminder.
func (m *Memory) Record(destination string, alerts []reconcile.Alert, whole bool, run Run) {
	run.Now = run.Now.UTC()
	now := run.Now
	l := m.ledger(destination)
	for _, a := range alerts {
		switch a.Kind {
		case reconcile.AlertNew, reconcile.AlertWorse, reconcile.AlertReminder:
			in, known := l.Incidents[a.Incident.ID]
			if !known {
				// An overlapping run dropped it. What was announced must still get its end.
				in.see(a, run)
			}
			in.Told.add(told{At: now, Severity: a.Incident.Severity, Critical: criticalOf(a), Threads: a.Threads})
			in.Told.Partly, in.Held = !whole, time.Time{}
			l.Incidents[a.Incident.ID] = in
		case reconcile.AlertResolved, reconcile.AlertIgnored:
			delete(l.Incidents, a.Incident.ID)
		case reconcile.AlertGap:
			g, key := a.Gap, gapKey(a.Gap)
			posted := gap{Reason: g.Reason, State: g.State, Account: g.Account, Region: g.Region, Call: g.Call, Since: now, Shards: l.Gaps[key].Shards}
			posted.suffer(run)
			l.Gaps[key] = posted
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
	// Records that split from one must not share a map.
	critical := map[string]outage{}
	maps.Copy(critical, t.Critical)
	for fingerprint, o := range more.Critical {
		// Whichever saw the finding last is right.
		if own, known := critical[fingerprint]; !known || o.Gone.IsZero() || !own.Gone.IsZero() && o.Gone.After(own.Gone) {
			critical[fingerprint] = o
		}
	}
	t.Critical = critical
	for _, thread := range more.Threads {
		if !slices.Contains(t.Threads, thread) {
			t.Threads = append(slices.Clip(t.Threads), thread)
		}
	}
	t.Threads = t.Threads[max(0, len(t.Threads)-maxThreads):]
	t.Partly = t.Partly || more.Partly
}

func findingsOf(a reconcile.Alert, coverage reconcile.Coverage) []finding {
	var states []string
	for _, at := range a.Incident.Locations {
		switch {
		case at.State == "":
		case coverage == nil:
			states = append(states, at.State)
		default:
			states = append(states, coverage.Identity(at.State))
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

func criticalOf(a reconcile.Alert) map[string]outage {
	critical := map[string]outage{}
	for _, f := range a.Findings {
		if f.Severity == reconcile.Critical {
			critical[f.Fingerprint] = outage{}
		}
	}
	return critical
}

// sorted sorts a list in place and drops repeats.
func sorted[T cmp.Ordered](list []T) []T {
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
