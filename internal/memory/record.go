package memory

import (
	"slices"
	"time"

	"github.com/enidrift/enidrift/reconcile"
)

// maxEarlier bounds the superseded messages that are edited again when an incident ends. The newest are kept.
const maxEarlier = 4

// Record notes that a run's alerts reached a destination. If they are not whole, their
// details did not, and the next run that sees the incident sends a reminder.
func (m *Memory) Record(destination string, alerts []reconcile.Alert, whole bool, run Run) {
	run = run.prepared()
	h := m.history(destination)
	touch(&h.Checked, run.Now)
	digests := table[[]reconcile.Incident]{}
	for _, a := range alerts {
		switch a.Kind {
		case reconcile.AlertNew, reconcile.AlertWorse, reconcile.AlertReminder, reconcile.AlertReturned, reconcile.AlertRegrouped:
			in := h.recordAnnouncement(a, whole, run)
			if a.Digest != "" {
				digests[a.Digest] = append(digests[a.Digest], in.asTold(a.Incident.ID))
			}
		case reconcile.AlertRefreshed, reconcile.AlertChangeFound:
			h.recordEdit(a)
		case reconcile.AlertResolved, reconcile.AlertIgnored, reconcile.AlertNotAudited, reconcile.AlertPathDown, reconcile.AlertInfoOnly:
			h.recordEnd(a, run)
		case reconcile.AlertSuperseded:
			delete(h.Superseded, a.Threads[0])
		case reconcile.AlertDigestChanged:
			h.recordDigest(a)
		case reconcile.AlertGap:
			h.recordGap(a.Gap, run)
		case reconcile.AlertFailed:
			if h.Failures[Key(a.Run)] == nil {
				h.Failures.put(Key(a.Run), &failure{Since: run.Now, Checked: day(run.Now)})
			}
		case reconcile.AlertRecovered:
			delete(h.Failures, Key(a.Run))
		}
	}
	for message, listed := range digests {
		h.Digests.put(message, &digest{Total: len(listed), Shown: listingOf(listed)})
	}
}

// RecordFailure notes that a run could not send these alerts. An incident whose first alert failed needs no ending.
func (m *Memory) RecordFailure(destination string, alerts []reconcile.Alert) {
	for _, a := range alerts {
		if in := m.history(destination).Incidents[a.Incident.ID]; in != nil && in.Sending == reconcile.AlertNew && in.Told.Message == "" {
			in.Sending = ""
		}
	}
}

func (h *history) recordAnnouncement(a reconcile.Alert, whole bool, run Run) *incident {
	in := h.Incidents[a.Incident.ID]
	if in == nil {
		// An overlapping run dropped it. What was announced must still get its end.
		in = &incident{}
		in.observe(&sighting{Alert: a}, &matching{}, run)
		h.Incidents.put(a.Incident.ID, in)
	}
	t := &in.Told
	if a.Kind == reconcile.AlertReturned && !in.announced() && !slices.Contains(a.Threads, t.Message) {
		// The old message says "Resolved", which was true, and the return has a message of its own.
		t.Message = ""
	}
	if t.Ending != "" {
		t.Severity = ""
	}
	t.At, t.Title, t.Severity = latest(t.At, run.Now), a.Incident.Title, higher(t.Severity, a.Incident.Severity)
	t.Ending, t.Partly = "", !whole
	for _, f := range a.Findings {
		if f.Severity == reconcile.Critical {
			t.Critical.put(f.Fingerprint, outage{})
		}
	}
	in.Held, in.Due, in.Formerly, in.Sending = time.Time{}, "", nil, ""

	if t.Digest = a.Digest; a.Digest != "" {
		t.Shown, t.Change = "", t.Change || t.Message == "" && namesCaller(a.Incident.Change)
	} else if message := lastOf(a.Threads); message != "" {
		h.replaceMessage(in, message)
		t.Shown, t.Change = contentOf(a), namesCaller(a.Incident.Change)
	}
	return in
}

func (h *history) recordEdit(a reconcile.Alert) {
	if in := h.Incidents[a.Incident.ID]; in != nil && in.Told.Message == lastOf(a.Threads) {
		in.Told.Title, in.Told.Shown = a.Incident.Title, contentOf(a)
		in.Told.Change = in.Told.Change || a.Kind == reconcile.AlertChangeFound
	}
}

func (h *history) recordEnd(a reconcile.Alert, run Run) {
	in := h.Incidents[a.Incident.ID]
	if in == nil {
		return
	}
	if d := h.Digests[in.Told.Digest]; d != nil && a.Kind == reconcile.AlertResolved {
		d.Resolved++
	}
	if !isFinal(a.Kind) {
		t := &in.Told
		t.At, t.Title, t.Severity, t.Ending, t.Shown, t.Partly = latest(t.At, run.Now), a.Incident.Title, a.Incident.Severity, a.Kind, "", false
		in.Changed, in.Due, in.Formerly, in.Sending, in.Flapping = latest(in.Changed, run.Now), "", nil, "", false
		return
	}
	for _, message := range a.Threads {
		delete(h.Superseded, message)
	}
	e := &ended{At: run.Now, Kind: a.Kind, Fingerprints: sorted(append(fingerprints(in.Findings), in.Told.Critical.sortedKeys()...))}
	if slices.Contains(a.Threads, in.Told.Message) {
		e.Message = in.Told.Message
	} else if in.Told.Message != "" {
		// An overlapping run posted it after this one had decided.
		h.Superseded.put(in.Told.Message, a.Incident.Title)
	}
	delete(h.Incidents, a.Incident.ID)
	h.Ended.put(a.Incident.ID, e)
}

// replaceMessage makes a message the incident's open one.
func (h *history) replaceMessage(in *incident, message string) {
	if in.Told.Message != message {
		h.supersede(in, in.Told.Message, in.Told.Title)
		in.Told.Message = message
	}
}

func (h *history) supersede(in *incident, message, title string) {
	if message != "" {
		h.Superseded.put(message, title)
		in.Told.Earlier = append(slices.Clip(in.Told.Earlier), message)
	}
	in.Told.Earlier = in.Told.Earlier[max(0, len(in.Told.Earlier)-maxEarlier):]
}

func lastOf(messages []string) string {
	if len(messages) == 0 {
		return ""
	}
	return messages[len(messages)-1]
}
