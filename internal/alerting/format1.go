package alerting

import (
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/results"
)

// format1 is the stored document of version 1. Its findings and gaps are a subset of today's.
type format1 struct {
	Version      int `json:"version"`
	Destinations table[*struct {
		Incidents table[incident1] `json:"incidents"`
		Gaps      table[*gap]      `json:"gaps"`
		Failures  table[time.Time] `json:"failures"`
	}] `json:"destinations"`
	Addresses []inventory.Sighting `json:"addresses"`
}

type incident1 struct {
	Title    string    `json:"title"`
	Account  string    `json:"account"`
	Region   string    `json:"region"`
	Resource string    `json:"resource"`
	Findings []finding `json:"findings"`
	Since    time.Time `json:"since"`
	Changed  time.Time `json:"changed"`
	Held     time.Time `json:"held"`
	Told     struct {
		At       time.Time              `json:"at"`
		Severity results.Severity       `json:"severity"`
		Critical table[announcedOutage] `json:"critical"`
		Threads  []string               `json:"threads"`
		Partly   bool                   `json:"partly"`
	} `json:"told"`
}

// decodeFormat1 fills an empty memory. Format 1 does not say when a record was
// last checked, so the 30 days of each begin with the next run.
func (m *Memory) decodeFormat1(data []byte) error {
	var old format1
	if err := json.Unmarshal(data, &old, options); err != nil {
		return err
	}
	if hasNull(old.Destinations) {
		return errNull
	}
	for destination, from := range old.Destinations {
		h := m.history(destination)
		h.Gaps = from.Gaps
		for run, since := range from.Failures {
			h.Failures.put(run, &failure{Since: since})
		}
		for id, in := range from.Incidents {
			// The call behind an old incident lies outside any search, which could only blame a later one.
			if len(in.Findings) > 0 {
				m.Searches.put(id, &search{Since: in.Since, Tries: maxTries, Finding: in.Findings[0]})
			}
			h.Incidents.put(id, h.migrate(in))
		}
	}
	for group, addresses := range byGroup(old.Addresses) {
		m.Owners.put(group, &addressGroup{Entries: addresses})
	}
	return nil
}

func (h *history) migrate(old incident1) *incident {
	in := &incident{Title: old.Title, Account: old.Account, Region: old.Region, Resource: old.Resource,
		Findings: old.Findings, Since: old.Since, Changed: old.Changed, Held: old.Held}
	var previous []string
	// Format 1 gave every finding all the states of its incident.
	for i, f := range in.Findings {
		if i > 0 && slices.Equal(f.States, previous) {
			in.Findings[i].StateSet, in.Findings[i].States = in.Findings[i-1].StateSet, nil
			continue
		}
		set := stateSet{}
		for _, identity := range f.States {
			// A local state's identity was its path, a NUL and its lineage.
			set[identity], _, _ = strings.Cut(identity, "\x00")
		}
		previous, in.Findings[i].StateSet, in.Findings[i].States = f.States, in.addStateSet(set), nil
	}
	if t := old.Told; !t.At.IsZero() {
		in.Phase = phaseMigrated
		in.Told = told{At: t.At, Title: old.Title, Severity: t.Severity, Critical: t.Critical, Partly: t.Partly}
		for _, message := range t.Threads {
			h.replaceMessage(in, message)
		}
	}
	return in
}
