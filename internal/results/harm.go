package results

import (
	"cmp"
	"slices"
)

// Harm says what an incident costs the paths in use. It is empty if it costs them nothing, or is only info.
type Harm string

// The degrees of harm.
const (
	// HarmPartial means that some traffic is lost, or flows only through a failover.
	HarmPartial Harm = "partial"
	// HarmTotal means that the incident stops all traffic on some path.
	HarmTotal Harm = "total"
)

// Rank orders harm from none, which is 0, up to HarmTotal.
func (h Harm) Rank() int { return slices.Index([]Harm{HarmPartial, HarmTotal}, h) + 1 }

// CompareUrgency orders incidents as the person on call should read them: total outages, then partial ones, then the rest by severity.
func CompareUrgency(a, b Incident) int {
	return cmp.Or(cmp.Compare(b.Harm.Rank(), a.Harm.Rank()), cmp.Compare(b.Severity.Rank(), a.Severity.Rank()))
}
