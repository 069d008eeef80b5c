package alerting

import "time"

// A stored time can lie ahead of a run for two reasons. A newer run may have finished while this one
// was auditing, and then the newer run is right. Or the clock has stepped back, and then this run is.

// maxOverlap bounds how far ahead a record is taken for the work of a newer run.
const maxOverlap = time.Hour

// overtakenAt reports whether t is the time of a newer run that finished before this one.
// What was stored before this run began is not newer, whatever its time says.
func (r Run) overtakenAt(t time.Time) bool {
	return t.After(r.Now) && t.After(r.StoredUntil) && t.Sub(r.Now) <= maxOverlap
}

// misdated reports whether t lies ahead of the run because a clock is or was wrong.
func (r Run) misdated(t time.Time) bool { return t.After(r.Now) && !r.overtakenAt(t) }

// Latest returns the latest time that a run has stored, or the zero time.
func (m *Memory) Latest() (at time.Time) {
	for _, h := range m.Destinations {
		for _, t := range h.times() {
			at = latest(at, *t)
		}
		for _, in := range h.Incidents {
			for _, o := range in.Told.Critical {
				at = latest(at, o.Gone)
			}
		}
	}
	for _, t := range m.Sound {
		at = latest(at, t)
	}
	return at
}

// times leaves out the days that Prune goes by, and the times at which outages were gone.
func (h *history) times() (times []*time.Time) {
	for _, in := range h.Incidents {
		times = append(times, &in.Since, &in.Changed, &in.Held, &in.Clean, &in.Told.At)
	}
	for _, e := range h.Ended {
		times = append(times, &e.At)
	}
	for _, g := range h.Gaps {
		times = append(times, &g.Since)
	}
	for _, f := range h.Failures {
		times = append(times, &f.Since)
	}
	return times
}

// rewind brings misdated times back to the run's, so that nothing waits for the clock to catch up.
func (h *history) rewind(run Run) {
	for _, t := range h.times() {
		if run.misdated(*t) {
			*t = run.Now
		}
	}
	for _, in := range h.Incidents {
		for fingerprint, o := range in.Told.Critical {
			if run.misdated(o.Gone) {
				// Nobody knows how long it has been gone, so it counts as long enough for its return to be news.
				in.Told.Critical[fingerprint] = announcedOutage{Gone: run.Now.Add(-run.Grace)}
			}
		}
	}
}
