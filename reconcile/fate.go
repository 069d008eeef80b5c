package reconcile

import "slices"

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
func (r *Report) FateOf(f Finding) Fate {
	if r.Coverage == nil || !r.Coverage.Checked(f) {
		return FateUnknown
	}
	if c, ok := r.Coverage.(*coverage); ok && len(f.Locations) > 0 &&
		!slices.ContainsFunc(f.Locations, func(l Location) bool { return c.exists(l.State) }) {
		return FateNotAudited
	}
	return FateFixed
}
