package alerting

import (
	"github.com/go-json-experiment/json"

	"github.com/enidrift/enidrift/internal/results"
)

// format2 is the stored document of version 2. It differs from today's only in how an incident's phase is written.
type format2 struct {
	Memory
	Destinations table[*struct {
		history
		Incidents table[*incident2] `json:"incidents"`
	}] `json:"destinations"`
}

type incident2 struct {
	incident
	Migrated bool              `json:"migrated"`
	Due      results.AlertKind `json:"due"`
	Sending  results.AlertKind `json:"sending"`
	Told     struct {
		told
		Ending results.AlertKind `json:"ending"`
	} `json:"told"`
}

// decodeFormat2 fills an empty memory.
func (m *Memory) decodeFormat2(data []byte) error {
	var old format2
	if err := json.Unmarshal(data, &old, options); err != nil {
		return err
	}
	if hasNull(old.Destinations) {
		return errNull
	}
	*m = old.Memory
	for destination, from := range old.Destinations {
		if hasNull(from.Incidents) {
			return errNull
		}
		for id, in := range from.Incidents {
			in.incident.Told = in.Told.told
			in.Phase = in.phase()
			from.history.Incidents.put(id, &in.incident)
		}
		m.Destinations.put(destination, &from.history)
	}
	return nil
}

func (in *incident2) phase() phase {
	p := phaseWaiting
	switch {
	case in.Due == results.AlertReturned:
		p = phaseReturned
	case in.Told.Ending != "":
		p = phaseAfter[in.Told.Ending]
	case in.Due == results.AlertRegrouped:
		p = phaseRegrouped
	case in.announced() && in.Migrated:
		p = phaseMigrated
	case in.announced():
		p = phaseOpen
	}
	switch {
	case in.Sending == results.AlertNew && !in.announced():
		return p.announcing()
	case in.Sending != "" && in.Sending != results.AlertNew:
		return p.ending()
	}
	return p
}
