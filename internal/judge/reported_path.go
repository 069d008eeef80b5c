package judge

import (
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
)

// ReportedPath returns one path as a report lists it, with its stages.
func ReportedPath(p *paths.Path) results.Path {
	reported := reportedPath(p)
	reported.Stages = reportedStages(newStageLister(false).whole(p))
	return reported
}
