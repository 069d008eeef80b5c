package alerting

import (
	"cmp"
	"slices"
	"time"

	"github.com/enidrift/enidrift/internal/results"
)

// maxEarlier bounds the superseded messages that are edited again when an incident ends. The newest are kept.
const maxEarlier = 4

// Record notes that a run's alerts reached a destination. If they are not whole, their
// details did not, and the next run that sees the incident sends a reminder.
func (m *Memory) Record(destination string, alerts []results.Alert, whole bool, run Run) {
	run = run.prepared()
	h := m.history(destination)
	touch(&h.Checked, run.Now)
	digests := table[[]results.Incident]{}
	for _, a := range alerts {
		switch a.Kind {
		case results.AlertNew, results.AlertWorse, results.AlertReminder, results.AlertReturned, results.AlertRegrouped:
			in := h.recordAnnouncement(a, whole, run)
			if a.Digest != "" {
				digests[a.Digest] = append(digests[a.Digest], in.asTold(a.Incident.ID))
			}
		case results.AlertRefreshed, results.AlertChangeFound:
			h.recordEdit(a)
		case results.AlertResolved, results.AlertIgnored, results.AlertNotAudited, results.AlertPathDown, results.AlertInfoOnly:
			h.recordEnd(a, run)
		case results.AlertSuperseded:
			delete(h.Superseded, a.Threads[0])
		case results.AlertDigestChanged:
			h.recordDigest(a)
		case results.AlertGap:
			h.recordGap(a.Gap, run)
		case results.AlertFailed:
			if h.Failures[Key(a.Run)] == nil {
				h.Failures.put(Key(a.Run), &failure{Since: run.Now, Checked: day(run.Now)})
			}
		case results.AlertRecovered:
			delete(h.Failures, Key(a.Run))
		}
	}
	for message, listed := range digests {
		h.Digests.put(message, &digest{Total: len(listed), Shown: listingOf(listed)})
	}
}

// RecordFailure notes that a run could not send these alerts. An incident whose first alert failed needs no ending.
func (m *Memory) RecordFailure(destination string, alerts []results.Alert) {
	for _, a := range alerts {
		if in := m.history(destination).Incidents[a.Incident.ID]; in != nil && in.Told.Message == "" {
			in.Phase = in.Phase.notSent()
		}
	}
}

func (h *history) recordAnnouncement(a results.Alert, whole bool, run Run) *incident {
	in := h.Incidents[a.Incident.ID]
	if in == nil {
		// An overlapping run dropped it. What was announced must still get its end.
		in = &incident{}
		in.observe(&sighting{Alert: a}, &matching{}, run)
		h.Incidents.put(a.Incident.ID, in)
	}
	t := &in.Told
	if a.Kind == results.AlertReturned && !in.announced() && !slices.Contains(a.Threads, t.Message) {
		// The old message says "Resolved", which was true, and the return has a message of its own.
		t.Message = ""
	}
	if in.Phase.toldEnd() {
		t.Severity, t.Lost = "", nil
	}
	t.At, t.Title, t.Partly, t.FollowUp = latest(t.At, run.Now), a.Incident.Title, !whole, cmp.Or(a.FollowUp, t.FollowUp)
	t.noteFindings(a)
	t.noteLosses(a.Incident.Paths, run)
	in.Phase, in.Held, in.Formerly = phaseOpen, time.Time{}, nil

	if t.Digest = a.Digest; a.Digest != "" {
		t.Shown, t.Change = "", t.Change || t.Message == "" && namesCaller(a.Incident.Change)
	} else if message := lastOf(a.Threads); message != "" {
		h.replaceMessage(in, message)
		t.Shown, t.Change = contentOf(a), namesCaller(a.Incident.Change)
	}
	return in
}

func (h *history) recordEdit(a results.Alert) {
	if in := h.Incidents[a.Incident.ID]; in != nil && in.Told.Message == lastOf(a.Threads) {
		in.Told.Title, in.Told.Shown = a.Incident.Title, contentOf(a)
		in.Told.Change = in.Told.Change || a.Kind == results.AlertChangeFound
	}
}

func (h *history) recordEnd(a results.Alert, run Run) {
	in := h.Incidents[a.Incident.ID]
	if in == nil {
		return
	}
	if d := h.Digests[in.Told.Digest]; d != nil && a.Kind == results.AlertResolved {
		d.Resolved++
	}
	if !isFinal(a.Kind) {
		t := &in.Told
		t.At, t.Title, t.Severity, t.Shown, t.Partly = latest(t.At, run.Now), a.Incident.Title, a.Incident.Severity, "", false
		in.Phase, in.Changed, in.Formerly, in.Flapping = phaseAfter[a.Kind], latest(in.Changed, run.Now), nil, false
		return
	}
	for _, message := range a.Threads {
		delete(h.Superseded, message)
	}
	e := &ended{At: run.Now, Kind: a.Kind, Causes: in.Causes, Fingerprints: sorted(append(fingerprints(in.Findings), in.Told.Critical.sortedKeys()...))}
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
