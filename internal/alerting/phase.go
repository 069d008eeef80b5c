package alerting

import (
	"github.com/enidrift/enidrift/internal/results"
)

// phase is where an incident stands with one destination. Decide moves it to a phase in which something is due
// or under way, and Record to one in which the destination has heard. A run can die between the two.
type phase string

const (
	// phaseWaiting means that the destination has not heard of the incident.
	phaseWaiting phase = ""
	// phaseAnnouncing means that a run set out to announce it, so the destination may have heard.
	phaseAnnouncing phase = "announcing"
	phaseOpen       phase = "open"
	// phaseMigrated is phaseOpen from when a record of format 1 is read until a run sees the incident.
	// A newer release may group the same findings in another way, and that is no news.
	phaseMigrated phase = "migrated"
	// phaseRegrouped means that the destination knows the findings under another title.
	phaseRegrouped phase = "regrouped"
	// phaseReturned means that the incident is back, and the destination last heard that it was over.
	// phaseReturning is the same once a run has set out to give the return a message of its own.
	phaseReturned  phase = "returned"
	phaseReturning phase = "returning"
	// phaseEnding means that a run set out to tell the end, so the destination may have heard.
	phaseEnding phase = "ending"
	// phasePathDown and phaseInfoOnly mean that it heard the ending of that name, which another can follow.
	phasePathDown phase = "path-down"
	phaseInfoOnly phase = "info-only"
	// phaseResolving means that a run set out to tell that other ending.
	phaseResolving phase = "resolving"
)

// phaseAfter gives the phase that follows each ending which is not the last word.
var phaseAfter = map[results.AlertKind]phase{results.AlertPathDown: phasePathDown, results.AlertInfoOnly: phaseInfoOnly}

// toldEnd reports whether the destination has heard that the drift is over.
func (p phase) toldEnd() bool { return p == phasePathDown || p == phaseInfoOnly || p == phaseResolving }

// mayHaveHeardEnd reports whether it has heard so, or may have.
func (p phase) mayHaveHeardEnd() bool { return p.toldEnd() || p == phaseEnding }

// isBack reports whether the incident's return has yet to be told.
func (p phase) isBack() bool { return p == phaseReturned || p == phaseReturning }

// underWay reports whether a run decided on a first alert or an ending, and has not recorded it.
func (p phase) underWay() bool {
	return p == phaseAnnouncing || p == phaseReturning || p == phaseEnding || p == phaseResolving
}

// announcing returns the phase once a run has decided on the incident's first alert.
func (p phase) announcing() phase {
	if p.isBack() {
		return phaseReturning
	}
	return phaseAnnouncing
}

// notSent returns the phase once that alert is known to have failed.
func (p phase) notSent() phase {
	switch p {
	case phaseAnnouncing:
		return phaseWaiting
	case phaseReturning:
		return phaseReturned
	default:
		return p
	}
}

// ending returns the phase once a run has decided on an ending.
func (p phase) ending() phase {
	if p.toldEnd() {
		return phaseResolving
	}
	return phaseEnding
}

// regrouped returns the phase once findings that were announced have another title. A return or an ending says more.
func (p phase) regrouped() phase {
	if p.isBack() || p.mayHaveHeardEnd() {
		return p
	}
	return phaseRegrouped
}

// known reports whether this release has the phase.
func (p phase) known() bool {
	return p == phaseWaiting || p == phaseOpen || p == phaseMigrated || p == phaseRegrouped || p.isBack() || p.underWay() || p.toldEnd()
}
