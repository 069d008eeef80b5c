package alerting

import (
	"cmp"
	"slices"

	"github.com/enidrift/enidrift/internal/results"
)

// sighting is an incident of the present run, with the records that its findings were last kept in.
type sighting struct {
	results.Alert
	routed bool
	// overtaken is set if a newer run has already dealt with the incident.
	overtaken bool
	// inherits holds the records that this incident takes over whole, and borrows those that it takes some findings from.
	inherits, borrows []*incident
	// returns is the ended incident that this one brings back, if there is one.
	returns *ended
	// split is set if another incident of the run took some findings from a record that this one inherits.
	split bool
}

// remembered reports whether the destination will keep a record of the incident.
func (s *sighting) remembered() bool { return s.routed || len(s.inherits) > 0 }

// matching pairs the incidents of a run with a destination's records. Incident IDs
// follow causes, which can be attributed anew, so records are followed by their findings too.
type matching struct {
	sightings     []*sighting
	byID          map[string]*sighting
	byFingerprint map[string]*sighting
	titles        map[string]bool
	// unseen holds the IDs of the records of which the run saw nothing.
	unseen []string
}

// match takes out of h.Incidents the records that a sighting inherits.
func (h *history) match(run Run) *matching {
	m := &matching{byID: map[string]*sighting{}, byFingerprint: map[string]*sighting{}, titles: map[string]bool{}}
	for _, a := range run.Seen {
		if a.Kind != results.AlertNew || len(a.Findings) == 0 {
			continue
		}
		s := &sighting{Alert: a, routed: run.Routed(a)}
		m.sightings, m.byID[a.Incident.ID], m.titles[a.Incident.Title] = append(m.sightings, s), s, true
		for _, f := range a.Findings {
			m.byFingerprint[f.Fingerprint] = s
		}
	}
	for _, id := range h.Ended.sortedKeys() {
		m.matchEnded(id, h.Ended[id], run)
	}

	ids := h.Incidents.sortedKeys()
	candidates := map[string][]*sighting{}
	for _, id := range ids {
		in := h.Incidents[id]
		candidates[id] = m.candidates(id, fingerprints(in.Findings))
		for _, s := range candidates[id] {
			s.overtaken = s.overtaken || run.overtakenAt(in.Changed) && !in.lacksOutageOf(s)
		}
	}
	for _, id := range ids {
		in, found := h.Incidents[id], candidates[id]
		switch {
		case len(found) == 0:
			m.unseen = append(m.unseen, id)
		case slices.ContainsFunc(found, func(s *sighting) bool { return s.overtaken }):
			for _, s := range found {
				s.overtaken = s.overtaken || len(s.inherits) == 0
			}
		default:
			delete(h.Incidents, id)
			heir := found[0]
			heir.inherits, heir.split = append(heir.inherits, in), heir.split || len(found) > 1
			for _, s := range found[1:] {
				s.borrows = append(s.borrows, in)
			}
		}
	}
	return m
}

func (m *matching) matchEnded(id string, e *ended, run Run) {
	for _, s := range m.candidates(id, e.Fingerprints) {
		if run.overtakenAt(e.At) {
			s.overtaken = true
		} else if e.Kind == results.AlertResolved && run.within(run.FlapWindow, e.At) && s.returns == nil && s.repeats(e.Causes) {
			s.returns = e
		}
	}
}

// candidates returns the sightings that have a record's ID or some of its findings. The first has the best claim to its message.
func (m *matching) candidates(id string, fingerprints []string) []*sighting {
	shared := map[*sighting]int{}
	if s := m.byID[id]; s != nil {
		shared[s] = 0
	}
	for _, fingerprint := range fingerprints {
		if s := m.byFingerprint[fingerprint]; s != nil {
			shared[s]++
		}
	}
	var found []*sighting
	for s := range shared {
		found = append(found, s)
	}
	slices.SortFunc(found, func(a, b *sighting) int {
		return cmp.Or(
			trueFirst(a.Incident.Severity != results.Info, b.Incident.Severity != results.Info),
			trueFirst(a.routed, b.routed),
			trueFirst(a.Incident.ID == id, b.Incident.ID == id),
			cmp.Compare(shared[b], shared[a]),
			cmp.Compare(a.Incident.ID, b.Incident.ID))
	})
	return found
}

// lacksOutageOf reports whether a sighting has a critical finding that an open record
// knows nothing of. Another shard's run can be newer and still not have checked it.
func (in *incident) lacksOutageOf(s *sighting) bool {
	return in.Clean.IsZero() && slices.ContainsFunc(s.Findings, in.unheardOutage)
}

func (in *incident) unheardOutage(f results.Finding) bool {
	_, heard := in.Told.Critical[f.Fingerprint]
	return f.Severity == results.Critical && !heard
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
