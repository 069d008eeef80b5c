package alerting

import (
	"maps"
	"slices"
	"time"

	"github.com/enidrift/enidrift/internal/results"
)

// maxHolds bounds, in grace periods, how long a state that is rewritten again and again holds back a warning.
const maxHolds = 3

// Silence counts the incidents that are routed to a destination, and are no news to it.
type Silence struct {
	// Told have been announced, and Held wait out the grace period, the last of them until HeldUntil.
	Told, Held int
	HeldUntil  time.Time
}

// Decide brings a destination's open incidents and gaps up to date with a run,
// and returns what the destination has yet to hear.
func (m *Memory) Decide(destination string, run Run) ([]results.Alert, Silence) {
	run = run.prepared()
	h := m.history(destination)
	touch(&h.Checked, run.Now)
	h.rewind(run)
	run.pathsInDoubt = m.pathsInDoubt(run)
	news, silence := h.decideIncidents(run)
	news = append(news, h.decideGaps(run)...)
	if f := h.Failures[Key(run.Name)]; f != nil && !run.overtakenAt(f.Since) {
		news = append(news, results.Alert{Kind: results.AlertRecovered, Run: run.Name, Since: f.Since})
	}
	return news, silence
}

// StillFailing notes that the named run failed, and reports whether the destination has already heard so.
func (m *Memory) StillFailing(destination, run string, now time.Time) bool {
	h := m.history(destination)
	touch(&h.Checked, now)
	f := h.Failures[Key(run)]
	if f != nil {
		touch(&f.Checked, now)
	}
	return f != nil
}

func (h *history) decideIncidents(run Run) (news []results.Alert, silence Silence) {
	maps.DeleteFunc(h.Ended, func(_ string, e *ended) bool { return !run.within(max(run.FlapWindow, maxOverlap), e.At) })
	tell := func(a results.Alert) {
		if a.Kind != "" {
			// If the run is killed before it records the alert, what the message says is no longer known.
			h.Incidents[a.Incident.ID].Told.Shown = ""
			news = append(news, a)
		}
	}
	m := h.match(run)
	records := h.regroup(m, run)
	for _, s := range m.sightings {
		var a results.Alert
		var heldUntil time.Time
		if in := records[s]; in != nil {
			h.Incidents.put(s.Incident.ID, in)
			a, heldUntil = in.decideSeen(s, in.observe(s, m, run), run)
		}
		tell(a)
		switch {
		case !s.routed || a.Kind != "" && a.Kind != results.AlertRefreshed:
		case heldUntil.IsZero():
			silence.Told++
		default:
			silence.Held++
			silence.HeldUntil = latest(silence.HeldUntil, heldUntil)
		}
	}
	for _, id := range m.unseen {
		tell(h.decideUnseen(id, run))
	}
	for _, s := range m.sightings {
		// The return is now noted in its record, and must not count again once that has been told.
		if e := s.returns; e != nil && records[s] != nil && records[s].Phase.isBack() {
			e.Kind = results.AlertReturned
		}
	}
	return news, silence
}

// decideSeen returns the alert that is due for an incident that the run saw, if
// there is one, or else until when the grace period holds one back.
func (in *incident) decideSeen(s *sighting, left leftovers, run Run) (_ results.Alert, heldUntil time.Time) {
	severity := s.Incident.Severity
	// What could not be checked may be worse than what was seen.
	partial := slices.ContainsFunc(left.unknown, func(f finding) bool { return f.Severity.Rank() > severity.Rank() })
	if severity == results.Info && in.Told.Severity.Rank() > severity.Rank() {
		if partial {
			return results.Alert{}, time.Time{}
		}
		return in.decideEnd(s.Incident.ID, left, true, run), time.Time{}
	}
	if !in.Clean.IsZero() {
		in.Clean, in.Changed = time.Time{}, latest(in.Changed, run.Now)
	}

	kind := in.news(s, run)
	if kind == "" && s.routed && in.losesNoMore(s, run) {
		// These findings are no news, and must not become news once a path cannot be checked.
		in.Told.noteFindings(s.Alert)
	}
	if kind == results.AlertNew || kind == results.AlertWorse || kind == results.AlertReturned && !in.announced() {
		if heldUntil = in.hold(s.Incident, run); !heldUntil.IsZero() {
			kind = ""
		}
	} else {
		in.Held = time.Time{}
	}
	a := in.describe(s.Alert, run)
	switch {
	case kind != "":
	case in.Phase == phaseRegrouped:
		kind = results.AlertRegrouped
	case in.announced() && !in.Told.Change && namesCaller(s.Incident.Change) && in.Told.Message != "":
		kind = results.AlertChangeFound
	case in.announced() && !partial && in.outdated(a):
		kind = results.AlertRefreshed
	}
	if kind != "" && !in.announced() {
		in.Phase = in.Phase.announcing()
	}
	a.Kind = kind
	return a, heldUntil
}

// news returns the kind of alert that would notify the destination, if one is due.
func (in *incident) news(s *sighting, run Run) results.AlertKind {
	switch {
	case in.Phase.isBack() && (s.routed || in.announced()):
		return results.AlertReturned
	case !s.routed:
		return ""
	case !in.announced():
		return results.AlertNew
	case in.isWorse(s, run):
		return results.AlertWorse
	case in.Told.Partly || in.reminderDue(run):
		return results.AlertReminder
	}
	return ""
}

// hold returns until when news of an incident waits because one of its states was just written, or the zero time.
func (in *incident) hold(seen results.Incident, run Run) time.Time {
	if run.Grace <= 0 || run.Coverage == nil || seen.Severity == results.Critical {
		return time.Time{}
	}
	var written time.Time
	for _, at := range seen.Locations {
		written = latest(written, run.Coverage.Modified(at.State))
	}
	if settled := written.Add(run.Grace); settled.After(run.Now) {
		in.Held = earliest(in.Held, run.Now)
		if until := earliest(settled, in.Held.Add(maxHolds*run.Grace)); until.After(run.Now) {
			return until
		}
	}
	return time.Time{}
}

// describe adds to an alert what the record knows.
func (in *incident) describe(a results.Alert, run Run) results.Alert {
	a.Since, a.Until, a.Formerly, a.TakenBy = in.Since, in.Clean, in.Formerly, in.Taken.By
	if in.Told.Message != "" {
		a.Threads = []string{in.Told.Message}
	}
	if in.Flapping {
		a.FlapWindow = run.FlapWindow
	}
	return a
}

// outdated reports whether the incident's message no longer says what the alert does.
func (in *incident) outdated(a results.Alert) bool {
	return in.Told.Message != "" && in.Told.Shown != contentOf(a)
}

// contentOf hashes what an open incident's message shows.
func contentOf(a results.Alert) string {
	in := a.Incident
	parts := []string{in.Title, string(in.Severity), in.Cause, in.Impact, a.FlapWindow.String()}
	if !a.Until.IsZero() {
		parts = append(parts, a.Until.UTC().String())
	}
	if len(in.Fix) > 0 {
		parts = append(parts, in.Fix[0])
	}
	if namesCaller(in.Change) {
		parts = append(parts, in.Change.Call, in.Change.Identity)
	}
	return Key(append(parts, a.TakenBy...)...)
}
