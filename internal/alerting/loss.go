package alerting

import (
	"slices"

	"github.com/enidrift/enidrift/internal/results"
)

// An incident is worse if more traffic is lost. Its findings cannot tell that alone:
// each step of a fix can replace one critical finding with another.

// loss is how much of one path's traffic a destination knows to be lost.
// Only an announcement raises it. It falls in silence as the path recovers, so that a relapse is news.
type loss struct {
	Status results.Status `json:"status"`
	// Working counts the sound targets or addresses of a degraded path. It is 0 if they do not measure its loss.
	Working int `json:"working,omitempty"`
	// WasBroken is set once the path has been announced as broken, and stays set.
	WasBroken bool `json:"was_broken,omitempty"`
}

// misdirectingRules find traffic that reaches a stranger. That is worse than its loss, though the path looks no different.
var misdirectingRules = []string{"target-reassigned", "address-reassigned"}

func lossOn(p results.Path) loss {
	switch {
	case !p.InUse:
		return loss{Status: results.StatusOK}
	case p.Status == results.StatusDegraded:
		return loss{Status: p.Status, Working: workingTargets(p)}
	}
	return loss{Status: p.Status}
}

// workingTargets returns 0 if the path lists only some of its targets, or also loses traffic before it gets to them.
func workingTargets(p results.Path) (n int) {
	for _, stage := range p.Stages {
		switch stage.Kind {
		case results.StageTarget, results.StageAddress:
			if stage.ID == "" {
				return 0
			}
			if stage.Status == results.StatusOK {
				n++
			}
		case results.StageTargetGroup, results.StageENI, results.StageEndpoint, results.StageOwner:
		default:
			if stage.Status == results.StatusDegraded || stage.Status == results.StatusBroken {
				return 0
			}
		}
	}
	return n
}

// covers reports whether a path certainly loses no more now than l says.
func (l loss) covers(now loss) bool {
	switch {
	case now.Status == results.StatusOK, l.Status == results.StatusBroken:
		return true
	case now.Status == results.StatusDegraded && l.Status == results.StatusDegraded:
		return l.Working > 0 && now.Working >= l.Working
	}
	return false
}

// lossNow prefers the run's own copy of a path, since an incident may hold an abridged one.
func (r Run) lossNow(p results.Path) loss {
	if whole, followed := r.Paths[p.ID]; followed {
		p = whole
	}
	return lossOn(p)
}

// isWorse reports whether an announced incident is worse than the destination knows.
// Where its paths do not say how much traffic is lost, graver findings are taken to mean more.
func (in *incident) isWorse(s *sighting, run Run) bool {
	graver := s.Incident.Severity.Rank() > in.Told.Severity.Rank() || slices.ContainsFunc(s.Findings, in.unheardOutage)
	return graver && !in.losesNoMore(s, run) || in.brokeFully(s, run)
}

func (in *incident) losesNoMore(s *sighting, run Run) bool {
	misdirects := func(f results.Finding) bool { return slices.Contains(misdirectingRules, f.Rule) && in.unheardOutage(f) }
	losesMore := func(p results.Path) bool { return !in.Told.Lost[p.ID].covers(run.lossNow(p)) }
	paths := s.Incident.Paths
	return len(in.Told.Lost) > 0 && len(paths) > 0 && len(paths) >= s.Incident.PathCount &&
		!slices.ContainsFunc(paths, losesMore) && !slices.ContainsFunc(s.Findings, misdirects)
}

// brokeFully reports whether a critical incident's partial outage has become a total one that no other incident tells of.
// That is news once for each path, since the health of servers can change all day.
func (in *incident) brokeFully(s *sighting, run Run) bool {
	return s.Incident.Severity == results.Critical && slices.ContainsFunc(s.Incident.Paths, func(p results.Path) bool {
		was, announced := in.Told.Lost[p.ID]
		return announced && !was.WasBroken && run.lossNow(p).Status == results.StatusBroken && len(run.Paths[p.ID].Incidents) <= 1
	})
}

// easeLosses notes the paths that carry more traffic than the destination has heard.
func (t *told) easeLosses(run Run) {
	for id, was := range t.Lost {
		p, followed := run.Paths[id]
		if now := lossOn(p); followed && now.Status != results.StatusUnknown && was.covers(now) {
			now.WasBroken = was.WasBroken
			t.Lost[id] = now
		}
	}
}

// noteLosses notes what an announcement said of an incident's paths.
func (t *told) noteLosses(paths []results.Path, run Run) {
	for _, p := range paths {
		if now := run.lossNow(p); now.Status == results.StatusDegraded || now.Status == results.StatusBroken {
			now.WasBroken = t.Lost[p.ID].WasBroken || now.Status == results.StatusBroken
			t.Lost.put(p.ID, now)
		}
	}
}

// noteFindings counts an alert's severity and its critical findings as known to the destination.
func (t *told) noteFindings(a results.Alert) {
	t.Severity = higher(t.Severity, a.Incident.Severity)
	for _, f := range a.Findings {
		if f.Severity == results.Critical {
			t.Critical.put(f.Fingerprint, announcedOutage{})
		}
	}
}
