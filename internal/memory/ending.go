package memory

import (
	"cmp"
	"slices"
	"time"

	"github.com/enidrift/enidrift/reconcile"
)

// decideUnseen returns the alert that is due, if any, for a record none of whose findings the run raised.
func (h *history) decideUnseen(id string, run Run) reconcile.Alert {
	in := h.Incidents[id]
	left := in.review(in.Findings, run)
	// A run that was killed may have announced it.
	heard := in.announced() || in.Sending != ""
	in.trackOutages(nil, left, run)
	var a reconcile.Alert
	switch {
	case len(left.unknown) == 0 && !heard:
		h.dropUnannounced(id, run)
		return a
	case len(left.unknown) == 0:
		a = in.decideEnd(id, left, false, run)
	case in.Clean.IsZero():
		in.setFindings(left.kept(), run)
	}
	if a.Kind != "" || !expired(&in.Checked, run.Now) {
		return a
	}
	if !heard {
		delete(h.Incidents, id)
		return a
	}
	return in.ending(reconcile.AlertNotAudited, in.brief(id, run))
}

// dropUnannounced forgets an incident that ended before the destination heard of it.
func (h *history) dropUnannounced(id string, run Run) {
	in := h.Incidents[id]
	delete(h.Incidents, id)
	if in.Due == reconcile.AlertReturned {
		// The last thing told is still "Resolved", so its next return is a return too.
		h.Ended.put(id, &ended{At: run.Now, Kind: reconcile.AlertResolved, Fingerprints: fingerprints(in.Findings), Message: in.Told.Message})
	}
}

// decideEnd returns the alert that is due, if any, for an incident with no findings left, or only info ones.
func (in *incident) decideEnd(id string, left leftovers, infoLeft bool, run Run) reconcile.Alert {
	a := in.brief(id, run)
	a.Fixed = len(sorted(fingerprints(left.fixed)))
	switch {
	case len(left.ignored) > 0:
		return in.ending(reconcile.AlertIgnored, a)
	case len(left.notAudited) > 0:
		a.GoneStates = in.namesOf(left.notAudited)
		return in.ending(reconcile.AlertNotAudited, a)
	}

	kind := reconcile.AlertResolved
	if infoLeft {
		kind = reconcile.AlertInfoOnly
	}
	if len(a.Incident.Paths) > 0 && isDown(a.Incident.Paths[0]) {
		kind = reconcile.AlertPathDown
	} else if slices.ContainsFunc(a.Incident.Paths, func(p reconcile.Path) bool { return in.awaits(p, run) }) {
		return reconcile.Alert{}
	} else if in.onPathInDoubt(run) {
		// This incident was checked, so it must not expire while it waits for the other.
		touch(&in.Checked, run.Now)
		return reconcile.Alert{}
	}
	for _, p := range a.Incident.Paths {
		in.Paths[p.ID] = brokenStages(p)
	}
	touch(&in.Checked, run.Now)
	if in.Clean.IsZero() {
		in.Clean, in.Changed = run.Now, latest(in.Changed, run.Now)
	}
	a.Until = in.Clean

	switch told := in.Told.Ending; {
	case told == "" && in.Sending == "" && in.Flapping && run.within(run.FlapWindow, in.Clean):
		if a.Kind = reconcile.AlertRefreshed; !in.outdated(a) {
			a.Kind = ""
		}
		return a
	case told == kind, told == reconcile.AlertInfoOnly && kind == reconcile.AlertPathDown:
		// Only progress is news: the path's own health is not drift, and can change all day.
		if in.Sending == "" {
			return reconcile.Alert{}
		}
	case told != "":
		a.Until = run.Now
	}
	return in.ending(kind, a)
}

// isDown leaves out a path that was taken out of use, such as a group with no targets and no listener.
func isDown(p reconcile.Path) bool {
	return p.Status == reconcile.StatusBroken && (p.InUse || len(p.Incidents) > 0)
}

// awaits reports whether an incident's end has to wait until a path that was broken can be checked again.
// A check that is off leaves no gap, and does not stop an incident from ending.
func (in *incident) awaits(p reconcile.Path, run Run) bool {
	return in.hidden(p) && (in.Told.Ending == reconcile.AlertPathDown ||
		run.gaps[scope{account: p.Account, region: p.Region}] || run.gaps[scope{account: p.Account}])
}

// brief describes an incident from its record, with its paths as they are now, the worst first.
func (in *incident) brief(id string, run Run) reconcile.Alert {
	seen := in.asTold(id)
	for _, path := range in.Paths.sortedKeys() {
		if p, followed := run.Paths[path]; followed {
			seen.Paths = append(seen.Paths, p)
		}
	}
	slices.SortStableFunc(seen.Paths, func(a, b reconcile.Path) int {
		return cmp.Or(trueFirst(isDown(a), isDown(b)), trueFirst(a.Status != reconcile.StatusOK, b.Status != reconcile.StatusOK))
	})
	return in.describe(reconcile.Alert{Incident: seen}, run)
}

// asTold gives the incident the title and severity by which the destination knows it.
func (in *incident) asTold(id string) reconcile.Incident {
	severity := in.Told.Severity
	if severity == "" {
		for _, f := range in.Findings {
			severity = higher(severity, f.Severity)
		}
	}
	return reconcile.Incident{ID: id, Severity: severity, Title: cmp.Or(in.Told.Title, in.Title),
		Account: in.Account, Region: in.Region, Resource: in.Resource}
}

func (in *incident) ending(kind reconcile.AlertKind, a reconcile.Alert) reconcile.Alert {
	a.Kind, in.Sending = kind, kind
	if isFinal(kind) {
		a.Threads = slices.Concat(in.Told.Earlier, a.Threads)
	}
	if kind == reconcile.AlertIgnored || kind == reconcile.AlertNotAudited {
		a.Until = time.Time{}
	}
	return a
}

// isFinal reports whether nothing more is said of an incident after an alert of this kind.
func isFinal(kind reconcile.AlertKind) bool {
	return kind == reconcile.AlertResolved || kind == reconcile.AlertIgnored || kind == reconcile.AlertNotAudited
}

func (in *incident) namesOf(findings []finding) []string {
	names := table[bool]{}
	for _, f := range findings {
		for _, identity := range in.statesOf(f) {
			names[cmp.Or(in.StateSets[f.StateSet][identity], identity)] = true
		}
	}
	return names.sortedKeys()
}
