package alerting

import (
	"slices"

	"github.com/enidrift/enidrift/internal/results"
)

// An incident flaps only if the same cause comes back. Its ID cannot tell that, since it names
// the resource at the root, to which many things can happen. The rules that fire say what happened.

// symptomRules say that traffic is lost, and not why. Unrelated causes share them.
var symptomRules = []string{"target-group-down", "path-broken"}

// causesOf returns the rules that say what happened, sorted. Symptoms count only if there is nothing else.
func causesOf(findings []results.Finding) []string {
	var causes, symptoms []string
	for _, f := range findings {
		switch {
		case f.Severity == results.Info:
		case slices.Contains(symptomRules, f.Rule):
			symptoms = append(symptoms, f.Rule)
		default:
			causes = append(causes, f.Rule)
		}
	}
	if causes == nil {
		causes = symptoms
	}
	// The result is stored, so it keeps no room for the repeats.
	return slices.Clone(sorted(causes))
}

// repeats reports whether a sighting has one of a record's causes. It is taken to if either has none, as in an older format.
func (s *sighting) repeats(causes []string) bool {
	own := causesOf(s.Findings)
	return len(causes) == 0 || len(own) == 0 || slices.ContainsFunc(own, func(rule string) bool { return slices.Contains(causes, rule) })
}

// stopFlapping is for a flapping incident that now has another cause.
func (in *incident) stopFlapping() {
	if in.Flapping, in.Causes = false, nil; !in.Clean.IsZero() {
		// It was clean, so any drift is news.
		in.Told.Severity, in.Told.Lost = "", nil
	}
}
