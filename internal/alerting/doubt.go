package alerting

import (
	"slices"

	"github.com/enidrift/enidrift/internal/results"
)

// pathsInDoubt returns the IDs of the paths on which an incident is open that the run could not check.
// It looks at every destination, since two incidents on one path can be routed apart.
func (m *Memory) pathsInDoubt(run Run) map[string]bool {
	raised := map[string]bool{}
	for _, a := range run.Seen {
		for _, f := range a.Findings {
			raised[f.Fingerprint] = true
		}
	}
	paths := map[string]bool{}
	for _, h := range m.Destinations {
		for _, in := range h.Incidents {
			if !in.Clean.IsZero() || len(in.Paths) == 0 {
				continue
			}
			var missing []finding
			for _, f := range in.Findings {
				if !raised[f.Fingerprint] && f.Severity != results.Info {
					missing = append(missing, f)
				}
			}
			if len(in.review(missing, run).unknown) == 0 {
				continue
			}
			for id := range in.Paths {
				paths[id] = true
			}
		}
	}
	return paths
}

// onPathInDoubt reports whether the incident shares a path with one that the run could not check.
func (in *incident) onPathInDoubt(run Run) bool {
	return slices.ContainsFunc(in.Paths.sortedKeys(), func(id string) bool { return run.pathsInDoubt[id] })
}
