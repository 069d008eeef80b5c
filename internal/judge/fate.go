package judge

import (
	"slices"

	"github.com/enidrift/enidrift/internal/results"
)

// Fate says what became of a finding that an earlier run raised and a later one did not.
type Fate int

// The fates of a finding.
const (
	// FateUnknown means that the later run could not tell, so the finding may still hold.
	FateUnknown Fate = iota
	// FateFixed means that the later run would have raised the finding again, had it still held.
	FateFixed
	// FateNotAudited means that its states are gone, and no other state records its resource.
	FateNotAudited
)

// FateOf says what became of a finding that the report does not hold. It uses the
// finding's Rule, Account, Region, Resource, Related and Locations. Give each
// state as the Coverage.Identity that it had in the run that raised the finding.
func (r *Report) FateOf(f results.Finding) Fate {
	if r.Coverage == nil || !r.Coverage.Checked(f) {
		return FateUnknown
	}
	c, ok := r.Coverage.(*coverage)
	stillThere := func(l results.Location) bool { return c.states.locate(l.State) != stateDeleted }
	switch {
	case !ok || len(f.Locations) == 0 || slices.ContainsFunc(f.Locations, stillThere) || c.recordsResourceOf(f):
		return FateFixed
	case c.partial:
		// A state that could not be read may record it now.
		return FateUnknown
	}
	return FateNotAudited
}

// recordsResourceOf reports whether any state made the run look at a finding's resource.
func (c *coverage) recordsResourceOf(f results.Finding) bool {
	return c.audited[f.Resource] || slices.ContainsFunc(f.Related, func(group string) bool { return slices.Contains(c.targets[group], f.Resource) })
}
