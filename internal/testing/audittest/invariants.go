package audittest

import (
	"net"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
)

// agrees checks that a report's findings and paths tell one story. Every test estate is held to it.
func (w *World) agrees(r *judge.Report) {
	w.Helper()
	w.lossIsOnAPath(r)
	w.outageIsCritical(r)
	w.oneStatusEverywhere(r)
	w.downOnlyIfCompared(r)
}

// onStage reports whether a stage is a finding's resource, and is recorded where the finding is.
func onStage(f results.Finding, s results.Stage) bool {
	host, _, _ := net.SplitHostPort(s.ID)
	named := s.ID == f.Resource || host == f.Resource || s.Name == f.Resource || strings.HasPrefix(s.ID, f.Resource+"_")
	return named && slices.ContainsFunc(s.Locations, func(at results.Location) bool { return slices.Contains(f.Locations, at) })
}

// lossIsOnAPath checks that a critical finding's incident shows the paths through its resource, and that they are not all ok.
func (w *World) lossIsOnAPath(r *judge.Report) {
	w.Helper()
	for _, in := range r.Incidents {
		if in.Severity != results.Critical {
			continue
		}
		if len(in.Paths) > 0 && in.Paths[0].Status == results.StatusOK {
			w.Errorf("%q is critical, and all its paths are ok", in.Title)
		}
		for _, f := range r.FindingsOf(in.ID) {
			for _, p := range r.Paths {
				harmed := slices.ContainsFunc(p.Stages, func(s results.Stage) bool { return s.Status == results.StatusBroken && onStage(f, s) })
				if harmed && f.Severity == results.Critical && !slices.Contains(p.Incidents, in.ID) {
					w.Errorf("%s breaks a stage of %q, which its incident does not show", f.Rule, p.Name)
				}
			}
		}
	}
}

// outageIsCritical checks that a path in use has a critical incident if it is broken where an incident above info is.
func (w *World) outageIsCritical(r *judge.Report) {
	w.Helper()
	critical := map[string]bool{}
	for _, in := range r.Incidents {
		critical[in.ID] = in.Severity == results.Critical
	}
	for _, p := range r.Paths {
		if !p.InUse || p.Status != results.StatusBroken || slices.ContainsFunc(p.Incidents, func(id string) bool { return critical[id] }) {
			continue
		}
		for _, f := range r.Findings {
			// These two are about the group's configuration, whatever the health of the target that they name.
			aboutStage := f.Severity != results.Info && f.Rule != "target-unmanaged" && f.Rule != "target-declared-twice"
			if aboutStage && slices.ContainsFunc(p.Stages, func(s results.Stage) bool { return s.ID == p.Obstacle && onStage(f, s) }) {
				w.Errorf("%q is in use and broken where %s fires, but has no critical incident", p.Name, f.Rule)
			}
		}
	}
}

// oneStatusEverywhere checks that the list of paths, each incident and what the renderers are given agree on a path.
func (w *World) oneStatusEverywhere(r *judge.Report) {
	w.Helper()
	listed := map[string]results.Path{}
	for _, p := range r.Paths {
		listed[p.ID] = p
		faulty := p.Status.Rank() >= results.StatusDegraded.Rank()
		if faulty != (p.Obstacle != "") || faulty != (p.Impact != "") {
			w.Errorf("%q is %s, with the obstacle %q and the impact %q", p.Name, p.Status, p.Obstacle, p.Impact)
		}
		if p.Status == results.StatusOK && slices.ContainsFunc(p.Stages, func(s results.Stage) bool { return s.Status != results.StatusOK }) {
			w.Errorf("%q is ok, though a stage is not: %+v", p.Name, p.Stages)
		}
	}
	for _, in := range present.Incidents(&r.Report) {
		for _, p := range in.Paths {
			if other, own := listed[p.ID]; own && (other.Status != p.Status || other.Obstacle != p.Obstacle) {
				w.Errorf("%q is %s at %q in the list, and %s at %q in an incident", p.Name, other.Status, other.Obstacle, p.Status, p.Obstacle)
			}
		}
		if shown := in.Obstacles(); len(in.Paths) > 0 && in.Paths[0].Obstacle != "" && (len(shown) == 0 || shown[0].ID != in.Paths[0].Obstacle) {
			w.Errorf("%q shows the obstacles %+v, and its path has %q", in.Title, shown, in.Paths[0].Obstacle)
		}
	}
}

// downOnlyIfCompared checks that no path is called down for another reason than drift if it has drift, or was not all compared.
func (w *World) downOnlyIfCompared(r *judge.Report) {
	w.Helper()
	drift, unread := map[string]bool{}, map[string]bool{}
	for _, in := range r.Incidents {
		drift[in.ID] = in.Severity != results.Info
	}
	for _, g := range r.Gaps {
		unread[g.State] = g.Reason == results.GapStateLocked || g.Reason == results.GapStateChanging
	}
	notCompared := func(s results.Stage) bool {
		return s.Status == results.StatusUnknown || slices.ContainsFunc(s.Locations, func(at results.Location) bool { return unread[at.State] })
	}
	most := 0
	for _, p := range r.Paths {
		if p.InUse && p.Status == results.StatusBroken && len(p.ChecksOff) == 0 && !slices.ContainsFunc(p.Stages, notCompared) &&
			!slices.ContainsFunc(p.Incidents, func(id string) bool { return drift[id] }) {
			most++
		}
	}
	if r.Summary.PathsDown > most {
		w.Errorf("%d paths are called down for a reason other than drift, but at most %d are", r.Summary.PathsDown, most)
	}
}
