package alerting

import (
	"cmp"
	"slices"

	"github.com/enidrift/enidrift/internal/results"
)

// PendingEdits returns the edits that a destination's older messages need after what has been recorded.
func (m *Memory) PendingEdits(destination string) []results.Alert {
	h := m.history(destination)
	var edits []results.Alert
	for _, message := range h.Superseded.sortedKeys() {
		edits = append(edits, results.Alert{Kind: results.AlertSuperseded, Threads: []string{message},
			Incident: results.Incident{Title: h.Superseded[message]}})
	}

	open := map[string][]results.Incident{}
	for id, in := range h.Incidents {
		if in.Told.Digest != "" && !in.Phase.toldEnd() {
			listed := in.asTold(id)
			listed.Title = in.Title
			open[in.Told.Digest] = append(open[in.Told.Digest], listed)
		}
	}
	for _, message := range h.Digests.sortedKeys() {
		if d := h.Digests[message]; d.Shown != listingOf(open[message]) {
			edits = append(edits, results.Alert{Kind: results.AlertDigestChanged, Threads: []string{message},
				Tally: results.Tally{Open: open[message], Total: d.Total, Resolved: d.Resolved}})
		}
	}
	return edits
}

func (h *history) recordDigest(a results.Alert) {
	for _, listed := range a.Tally.Open {
		if in := h.Incidents[listed.ID]; in != nil && in.Told.Message == "" {
			in.Told.Title = listed.Title
		}
	}
	if d := h.Digests[a.Threads[0]]; d != nil && len(a.Tally.Open) > 0 {
		d.Shown = listingOf(a.Tally.Open)
	} else {
		delete(h.Digests, a.Threads[0])
	}
}

// listingOf sorts a digest's incidents, the most severe first, and hashes them.
func listingOf(incidents []results.Incident) string {
	slices.SortFunc(incidents, func(a, b results.Incident) int {
		return cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), cmp.Compare(a.Title, b.Title), cmp.Compare(a.ID, b.ID))
	})
	var parts []string
	for _, in := range incidents {
		parts = append(parts, string(in.Severity), in.Title)
	}
	return Key(parts...)
}
