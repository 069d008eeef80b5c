package alerting

import (
	"reflect"

	"github.com/go-json-experiment/json"
)

// Clone returns a copy that shares nothing with m.
func (m *Memory) Clone() *Memory {
	clone := &Memory{}
	// Every field is made to be stored, so neither step can fail.
	data, _ := json.Marshal(m, options)
	_ = json.Unmarshal(data, clone, options)
	return clone
}

// Merge adds to m, record by record, the changes that turned base into changed. It is for a
// process that went on alerting while its store was failing. Where both changed a record, changed wins.
func (m *Memory) Merge(base, changed *Memory) {
	if len(m.Destinations)+len(m.Owners) == 0 {
		// The damaged memory was deleted, and what the process knows is all there is.
		base = &Memory{}
	}
	base, changed = base.Clone(), changed.Clone()
	for key := range base.Destinations {
		changed.history(key)
	}
	for key, ours := range changed.Destinations {
		h, old := m.history(key), base.history(key)
		for id, in := range ours.Incidents {
			if theirs := h.Incidents[id]; theirs != nil && old.Incidents[id] == nil && theirs.Told.Message != in.Told.Message {
				ours.supersede(in, theirs.Told.Message, in.Title)
			}
		}
		h.Checked = latest(h.Checked, ours.Checked)
		h.Incidents = merged(h.Incidents, old.Incidents, ours.Incidents)
		h.Ended = merged(h.Ended, old.Ended, ours.Ended)
		h.Superseded = merged(h.Superseded, old.Superseded, ours.Superseded)
		h.Digests = merged(h.Digests, old.Digests, ours.Digests)
		h.Gaps = merged(h.Gaps, old.Gaps, ours.Gaps)
		h.Failures = merged(h.Failures, old.Failures, ours.Failures)
	}
	m.Owners = merged(m.Owners, base.Owners, changed.Owners)
	m.Searches = merged(m.Searches, base.Searches, changed.Searches)
	m.Sound = merged(m.Sound, base.Sound, changed.Sound)
}

func merged[M ~map[string]V, V any](stored, base, changed M) M {
	if stored == nil {
		stored = M{}
	}
	for key := range base {
		if _, kept := changed[key]; !kept {
			delete(stored, key)
		}
	}
	for key, record := range changed {
		if old, had := base[key]; !had || !reflect.DeepEqual(old, record) {
			stored[key] = record
		}
	}
	return stored
}
