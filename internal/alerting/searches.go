package alerting

import (
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

const (
	// maxTries is the first search for an incident and two more, since CloudTrail's events lag by minutes.
	maxTries = 3
	// defaultLookBack is how far back a search goes if none of the incident's paths was ever seen sound.
	defaultLookBack = time.Hour
	// soundPrecision keeps runs in quick succession from each rewriting the memory.
	soundPrecision = 5 * time.Minute
)

// search is the CloudTrail search for the call that caused an open incident.
type search struct {
	// Since is the start of the time searched.
	Since  time.Time       `json:"since"`
	Tries  int             `json:"tries"`
	Change *results.Change `json:"change,omitempty"`
	// Finding is one of the incident's. It finds the incident under a new ID, and shows when the incident is over.
	Finding finding   `json:"finding"`
	Checked time.Time `json:"checked,omitzero"`
}

func namesCaller(c *results.Change) bool { return c != nil && c.Call != "" }

// soundTimes maps path IDs to times. It is stored the other way round, since one run sees most paths.
type soundTimes map[string]time.Time

func (s soundTimes) MarshalJSONTo(out *jsontext.Encoder) error {
	paths := map[time.Time][]string{}
	for _, id := range slices.Sorted(maps.Keys(s)) {
		at := s[id].UTC()
		paths[at] = append(paths[at], id)
	}
	return json.MarshalEncode(out, paths)
}

func (s *soundTimes) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	var paths map[time.Time][]string
	if err := json.UnmarshalDecode(in, &paths); err != nil {
		return err
	}
	*s = soundTimes{}
	for at, ids := range paths {
		for _, id := range ids {
			(*s)[id] = at
		}
	}
	return nil
}

// searchesOf returns the remembered search of each incident that has one, by the incident's present ID.
func (m *Memory) searchesOf(incidents []results.Alert) map[string]*search {
	byFinding := map[string]*search{}
	for _, id := range m.Searches.sortedKeys() {
		byFinding[m.Searches[id].Finding.Fingerprint] = m.Searches[id]
	}
	found := map[string]*search{}
	for _, a := range incidents {
		s := m.Searches[a.Incident.ID]
		for i := 0; s == nil && i < len(a.Findings); i++ {
			s = byFinding[a.Findings[i].Fingerprint]
		}
		if s != nil {
			found[a.Incident.ID] = s
		}
	}
	return found
}

// PlanSearches sorts the incidents above info by their IDs. Those that are to be searched for in
// CloudTrail get the start of the time to search. The others get the outcome of their last search.
func (m *Memory) PlanSearches(incidents []results.Alert, now time.Time) (since map[string]time.Time, known map[string]*results.Change) {
	since, known = map[string]time.Time{}, map[string]*results.Change{}
	searches := m.searchesOf(incidents)
	for _, a := range incidents {
		switch id, s := a.Incident.ID, searches[a.Incident.ID]; {
		case a.Kind != results.AlertNew || a.Incident.Severity == results.Info:
		case s == nil, s.Since.After(now) && s.Tries < maxTries && !namesCaller(s.Change):
			since[id] = m.lastSound(a.Incident, now)
		case s.Tries < maxTries && !namesCaller(s.Change):
			since[id] = s.Since
		case s.Change != nil:
			known[id] = new(*s.Change)
		}
	}
	return since, known
}

// lastSound takes the latest of an incident's paths, since the incident was on none of them then.
func (m *Memory) lastSound(in results.Incident, now time.Time) time.Time {
	var at time.Time
	for _, p := range in.Paths {
		at = latest(at, m.Sound[p.ID])
	}
	if at.IsZero() || at.After(now) {
		return now.Add(-defaultLookBack)
	}
	return at
}

// RememberSearches notes which paths a run found sound, and the outcome of the
// searches that PlanSearches asked of it. It forgets those of incidents that are over.
func (m *Memory) RememberSearches(searched map[string]time.Time, run Run) {
	run = run.prepared()
	previous := m.searchesOf(run.Seen)
	drifting := map[string]bool{}
	for _, a := range run.Seen {
		if len(a.Findings) == 0 || a.Incident.Severity == results.Info {
			continue
		}
		id := a.Incident.ID
		drifting[id] = true
		since, tried := searched[id]
		s := search{Since: since.UTC()}
		if previous[id] != nil {
			s = *previous[id]
			s.Since = earliest(s.Since, since.UTC())
		} else if !tried {
			continue
		}
		if tried && !namesCaller(s.Change) {
			if s.Tries++; a.Incident.Change != nil {
				s.Change = a.Incident.Change
			}
		}
		s.Finding = run.stored(a.Findings[0])
		touch(&s.Checked, run.Now)
		m.Searches.put(id, &s)
	}
	maps.DeleteFunc(m.Searches, func(id string, s *search) bool {
		return !drifting[id] && run.fateOf(s.Finding) != judge.FateUnknown
	})

	maps.DeleteFunc(m.Sound, func(_ string, at time.Time) bool { return run.misdated(at) })
	for id, p := range run.Paths {
		sound := (p.Status == results.StatusOK || p.Status == results.StatusDegraded) &&
			!slices.ContainsFunc(p.Incidents, func(id string) bool { return drifting[id] })
		if at := m.Sound[id]; sound && !run.within(soundPrecision, at) && !run.overtakenAt(at) {
			if m.Sound == nil {
				m.Sound = soundTimes{}
			}
			m.Sound[id] = run.Now.Truncate(time.Second)
		}
	}
}
