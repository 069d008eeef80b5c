package alerting

import (
	"cmp"
	"maps"
	"slices"

	"github.com/enidrift/enidrift/internal/results"
)

// maxFormerly bounds the earlier titles that a regrouped incident names.
const maxFormerly = 3

// regroup returns one record for each sighting that is remembered, made of those that it inherits and borrows from.
// It reads every old record before it changes any, since one record can feed several sightings.
func (h *history) regroup(m *matching, run Run) map[*sighting]*incident {
	records := map[*sighting]*incident{}
	for _, s := range m.sightings {
		if s.remembered() && (!s.overtaken || len(s.inherits) > 0) {
			records[s] = combine(s, m, run)
		}
	}
	for _, s := range m.sightings {
		if in := records[s]; in != nil {
			h.takeMessages(in, s)
		}
	}
	return records
}

// combine works out all but the messages of a sighting's record.
func combine(s *sighting, m *matching, run Run) *incident {
	slices.SortStableFunc(s.inherits, func(a, b *incident) int {
		return cmp.Or(trueFirst(a.announced(), b.announced()), trueFirst(!a.Phase.mayHaveHeardEnd(), !b.Phase.mayHaveHeardEnd()),
			trueFirst(a.Told.Message != "", b.Told.Message != ""), a.Since.Compare(b.Since))
	})
	in := &incident{}
	if len(s.inherits) > 0 {
		*in = *s.inherits[0]
		in.Findings, in.StateSets, in.Paths, in.Told.Critical, in.Told.Lost = nil, nil, nil, nil, nil
	}
	if in.Phase == phaseMigrated {
		in.Phase = phaseOpen
	}
	hadMessage, merged := in.announced(), len(s.inherits) > 1 && s.inherits[1].announced()
	for _, old := range s.inherits {
		in.Findings = append(in.Findings, old.Findings...)
		in.StateSets, in.Paths = union(in.StateSets, old.StateSets), union(in.Paths, old.Paths)
		in.Told.Critical, in.Told.Lost = union(in.Told.Critical, old.Told.Critical), union(in.Told.Lost, old.Told.Lost)
		in.Causes = slices.Concat(in.Causes, old.Causes)
		in.Told.Severity = higher(in.Told.Severity, old.Told.Severity)
		// A new title alone is no news, unless the old one could now be taken for another incident's.
		mistakable := old.Told.Title != s.Incident.Title && (s.split || m.titles[old.Told.Title])
		if old.announced() && old.Phase != phaseMigrated && (merged || mistakable) {
			in.regrouped(old)
		}
	}
	for _, old := range s.borrows {
		if in.borrow(old, s) && !hadMessage {
			// With no message to edit, what was announced in an older format needs none.
			if old.Phase != phaseMigrated || old.Told.Message != "" {
				in.regrouped(old)
			}
			in.Told.At, in.Told.Title, in.Told.Change = latest(in.Told.At, old.Told.At), old.Told.Title, old.Told.Change
			in.Phase = cmp.Or(in.Phase.notSent(), phaseOpen)
		}
	}

	sameCause := false
	for _, old := range slices.Concat(s.inherits, s.borrows) {
		sameCause = sameCause || s.repeats(old.Causes)
		in.Since, in.Held, in.Changed = earliest(in.Since, old.Since), earliest(in.Held, old.Held), latest(in.Changed, old.Changed)
		in.Flapping = in.Flapping || old.Flapping
		if s.Incident.Severity != results.Info && (old.Phase.mayHaveHeardEnd() || old.Phase.isBack()) {
			in.returned(s)
			in.Flapping = in.Flapping || old.Phase.mayHaveHeardEnd() && run.within(run.FlapWindow, latest(old.Clean, old.Told.At))
		}
	}
	if in.Flapping && !sameCause {
		in.stopFlapping()
	}
	if s.returns != nil && (s.routed || s.Incident.Severity != results.Info) {
		in.returned(s)
		in.Flapping, in.Causes = true, slices.Concat(in.Causes, s.returns.Causes)
	}
	return in
}

// borrow takes over what was told of the findings that a sighting has from an old record. It reports whether they were announced.
func (in *incident) borrow(old *incident, s *sighting) (announced bool) {
	for _, f := range s.Findings {
		at, found := slices.BinarySearchFunc(old.Findings, f.Fingerprint, func(f finding, fingerprint string) int {
			return cmp.Compare(f.Fingerprint, fingerprint)
		})
		if !found || !old.announced() {
			continue
		}
		announced = true
		// A finding can have grown worse since, or have joined the old record in silence.
		if was := old.Findings[at].Severity; was.Rank() <= old.Told.Severity.Rank() {
			in.Told.Severity = higher(in.Told.Severity, was)
		}
		if o, heard := old.Told.Critical[f.Fingerprint]; heard {
			in.Told.Critical.put(f.Fingerprint, o)
		}
	}
	return announced
}

// returned notes that the destination has to hear that an incident is back.
func (in *incident) returned(s *sighting) {
	if in.Phase.toldEnd() {
		// How grave it was before its end no longer counts.
		in.Told.Severity = s.Incident.Severity
	}
	if in.Phase.underWay() && !in.announced() {
		in.Phase = phaseReturning
	} else {
		in.Phase = phaseReturned
	}
}

func (in *incident) regrouped(old *incident) {
	in.Phase = in.Phase.regrouped()
	if len(in.Formerly) < maxFormerly && !slices.Contains(in.Formerly, old.Told.Title) {
		in.Formerly = append(slices.Clip(in.Formerly), old.Told.Title)
	}
}

// takeMessages leaves a record with at most one open message.
func (h *history) takeMessages(in *incident, s *sighting) {
	for i, old := range s.inherits {
		if i > 0 {
			in.Told.Earlier = slices.Concat(in.Told.Earlier, old.Told.Earlier)
			h.supersede(in, old.Told.Message, s.Incident.Title)
		}
	}
	if s.split {
		// They showed findings that are now elsewhere, so this incident's end is not theirs.
		in.Told.Earlier = nil
	}
	if in.Told.Message != "" {
		return
	}
	// A message that a merge or an end closed is used again, so that an incident that comes and goes does not fill the channel.
	if e := s.returns; e != nil && e.Message != "" && in.Phase.isBack() {
		in.Told.Message, e.Message = e.Message, ""
		return
	}
	for _, old := range s.borrows {
		if last := len(old.Told.Earlier) - 1; last >= 0 && (in.Phase == phaseRegrouped || in.Phase.isBack()) {
			in.Told.Message, old.Told.Earlier = old.Told.Earlier[last], old.Told.Earlier[:last]
			delete(h.Superseded, in.Told.Message)
			return
		}
	}
}

// union adds more to a table, which may be nil.
func union[V any](to, more table[V]) table[V] {
	if to == nil {
		return maps.Clone(more)
	}
	maps.Copy(to, more)
	return to
}
