package alerting

import (
	"cmp"
	"slices"
	"time"

	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

// Run is one audit as one destination sees it.
type Run struct {
	// Name describes what the run audits. Runs with the same name fail and recover as one.
	Name string
	// Now is when the audit began.
	Now time.Time
	// StoredUntil is what Memory.Latest returned before the audit began.
	StoredUntil time.Time
	// Coverage may be nil, which means that the run checked nothing.
	Coverage judge.Coverage
	// FateOf says what became of a finding that the run did not raise. If it is nil, none is known.
	FateOf func(results.Finding) judge.Fate
	// Seen holds an AlertNew for every incident and an AlertGap for every gap, wherever they are routed.
	Seen []results.Alert
	// Paths holds every path that the run followed, by ID.
	Paths map[string]results.Path
	// Routed reports whether the destination wants to hear of one of Seen.
	Routed func(results.Alert) bool
	// Shard is the run's index among Shards.
	Shard, Shards int

	RemindAfter, Grace, FlapWindow time.Duration

	// gaps holds where the gaps in Seen are, and lacksState is set if one of them is a state that was not read.
	gaps       map[scope]bool
	lacksState bool
	// pathsInDoubt holds the IDs of the paths with an open incident that the run could not check.
	pathsInDoubt map[string]bool
}

// scope is an account, with or without a region.
type scope struct{ account, region string }

func (r Run) prepared() Run {
	r.Now = r.Now.UTC()
	r.gaps = map[scope]bool{}
	for _, a := range r.Seen {
		if g := a.Gap; a.Kind == results.AlertGap && !isNotice(g) {
			r.gaps[scope{account: g.Account, region: g.Region}] = true
			r.lacksState = r.lacksState || g.State != "" && g.Account == ""
		}
	}
	return r
}

// within reports whether t is less than a period from the run.
func (r Run) within(period time.Duration, t time.Time) bool {
	return r.Now.Sub(t).Abs() < period
}

func (r Run) fateOf(f finding) judge.Fate {
	if r.FateOf == nil {
		return judge.FateUnknown
	}
	restored := results.Finding{Fingerprint: f.Fingerprint, Rule: f.Rule, Severity: f.Severity,
		Account: f.Account, Region: f.Region, Resource: f.Resource, Related: f.Related}
	for _, state := range f.States {
		restored.Locations = append(restored.Locations, results.Location{State: state})
	}
	return r.FateOf(restored)
}

func (r Run) identity(state string) string {
	if r.Coverage == nil {
		return state
	}
	return r.Coverage.Identity(state)
}

// statesOf returns the states of an incident and of its findings.
func (r Run) statesOf(a results.Alert) stateSet {
	set := stateSet{}
	add := func(locations []results.Location) {
		for _, at := range locations {
			if at.State != "" {
				set[r.identity(at.State)] = at.State
			}
		}
	}
	add(a.Incident.Locations)
	for _, f := range a.Findings {
		add(f.Locations)
	}
	return set
}

// stored returns a finding as the memory keeps it.
func (r Run) stored(f results.Finding) finding {
	var states []string
	for _, at := range f.Locations {
		if at.State != "" {
			states = append(states, r.identity(at.State))
		}
	}
	return finding{verdict{f.Fingerprint, f.Rule, f.Severity, f.Resource},
		circumstances{Account: f.Account, Region: f.Region, Related: f.Related, States: sorted(states)}}
}

// sorted sorts a list in place and drops repeats.
func sorted[T cmp.Ordered](list []T) []T {
	slices.Sort(list)
	return slices.Compact(list)
}

// earliest takes the zero time for no time at all.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func higher(a, b results.Severity) results.Severity {
	if b.Rank() > a.Rank() {
		return b
	}
	return a
}
