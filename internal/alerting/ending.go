package alerting

import (
	"cmp"
	"slices"
	"time"

	"github.com/enidrift/enidrift/internal/results"
)

// decideUnseen returns the alert that is due, if any, for a record none of whose findings the run raised.
func (h *history) decideUnseen(id string, run Run) results.Alert {
	in := h.Incidents[id]
	left := in.review(in.Findings, run)
	// A run that was killed may have announced it.
	heard := in.announced() || in.Phase.underWay()
	in.trackOutages(nil, left, run)
	in.Told.easeLosses(run)
	var a results.Alert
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
	return in.ending(results.AlertNotAudited, in.brief(id, run))
}

// dropUnannounced forgets an incident that ended before the destination heard of it.
func (h *history) dropUnannounced(id string, run Run) {
	in := h.Incidents[id]
	delete(h.Incidents, id)
	if in.Phase.isBack() {
		// The last thing told is still "Resolved", so its next return is a return too.
		h.Ended.put(id, &ended{At: run.Now, Kind: results.AlertResolved, Causes: in.Causes, Fingerprints: fingerprints(in.Findings), Message: in.Told.Message})
	}
}

// decideEnd returns the alert that is due, if any, for an incident with no findings left, or only info ones.
func (in *incident) decideEnd(id string, left leftovers, infoLeft bool, run Run) results.Alert {
	a := in.brief(id, run)
	a.Fixed = len(sorted(fingerprints(left.fixed)))
	switch {
	case len(left.ignored) > 0:
		return in.ending(results.AlertIgnored, a)
	case len(left.notAudited) > 0:
		a.GoneStates = in.namesOf(left.notAudited)
		return in.ending(results.AlertNotAudited, a)
	}

	kind := results.AlertResolved
	if infoLeft {
		kind = results.AlertInfoOnly
	}
	switch {
	case len(a.Incident.Paths) > 0 && isDown(a.Incident.Paths[0]):
		kind = results.AlertPathDown
	case slices.ContainsFunc(a.Incident.Paths, func(p results.Path) bool { return in.awaits(p, run) }):
		return results.Alert{}
	case in.onPathInDoubt(run):
		// This incident was checked, so it must not expire while it waits for the other.
		touch(&in.Checked, run.Now)
		return results.Alert{}
	}
	for _, p := range a.Incident.Paths {
		in.Paths[p.ID] = brokenStages(p)
	}
	touch(&in.Checked, run.Now)
	if in.Clean.IsZero() {
		in.Clean, in.Changed = run.Now, latest(in.Changed, run.Now)
	}
	a.Until = in.Clean

	switch p := in.Phase; {
	case !p.toldEnd() && !p.underWay() && in.Flapping && run.within(run.FlapWindow, in.Clean):
		a.Kind = results.AlertRefreshed
		if !in.outdated(a) {
			a.Kind = ""
		}
		return a
	case p == phaseAfter[kind] && p.toldEnd(), p == phaseInfoOnly && kind == results.AlertPathDown:
		// Only progress is news: the path's own health is not drift, and can change all day.
		return results.Alert{}
	case p.toldEnd():
		a.Until = run.Now
	}
	return in.ending(kind, a)
}

// isDown leaves out a path that was taken out of use, such as a group with no targets and no listener.
func isDown(p results.Path) bool {
	return p.Status == results.StatusBroken && (p.InUse || len(p.Incidents) > 0)
}

// awaits reports whether an incident's end has to wait until a path that was broken can be checked again.
// A check that is off leaves no gap, and does not stop an incident from ending.
func (in *incident) awaits(p results.Path, run Run) bool {
	return in.hidden(p) && (in.Phase == phasePathDown || in.Phase == phaseResolving ||
		run.gaps[scope{account: p.Account, region: p.Region}] || run.gaps[scope{account: p.Account}])
}

// brief describes an incident from its record, with its paths as they are now, the worst first.
func (in *incident) brief(id string, run Run) results.Alert {
	seen := in.asTold(id)
	for _, path := range in.Paths.sortedKeys() {
		if p, followed := run.Paths[path]; followed {
			seen.Paths = append(seen.Paths, p)
		}
	}
	slices.SortStableFunc(seen.Paths, func(a, b results.Path) int {
		return cmp.Or(trueFirst(isDown(a), isDown(b)), trueFirst(a.Status != results.StatusOK, b.Status != results.StatusOK))
	})
	return in.describe(results.Alert{Incident: seen}, run)
}

// asTold gives the incident the title and severity by which the destination knows it.
func (in *incident) asTold(id string) results.Incident {
	severity := in.Told.Severity
	if severity == "" {
		for _, f := range in.Findings {
			severity = higher(severity, f.Severity)
		}
	}
	return results.Incident{ID: id, Severity: severity, Title: cmp.Or(in.Told.Title, in.Title),
		Account: in.Account, Region: in.Region, Resource: in.Resource}
}

func (in *incident) ending(kind results.AlertKind, a results.Alert) results.Alert {
	a.Kind, in.Phase = kind, in.Phase.ending()
	if isFinal(kind) {
		a.Threads = slices.Concat(in.Told.Earlier, a.Threads)
	}
	if kind == results.AlertIgnored || kind == results.AlertNotAudited {
		a.Until = time.Time{}
	}
	return a
}

// isFinal reports whether nothing more is said of an incident after an alert of this kind.
func isFinal(kind results.AlertKind) bool {
	return kind == results.AlertResolved || kind == results.AlertIgnored || kind == results.AlertNotAudited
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
