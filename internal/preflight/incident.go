package preflight

import (
	"cmp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/results"
)

// maxImpacts bounds an incident's impact. Its other findings still give theirs.
const maxImpacts = 4

// maxPaths bounds the paths that an incident lists. Its findings name them all.
const maxPaths = 10

// incident gathers the problems that share a cause. The first gives its title and cause.
type incident struct {
	results.Incident
	impacts []string
	steps   map[step]bool
	// ordered is set once a step says in which order to apply.
	ordered bool
}

func (m *model) newIncident(id string, root subject, p problem) *incident {
	in := &incident{steps: map[step]bool{}, Incident: results.Incident{ID: id, Title: p.title, Cause: p.cause, Resource: root.id}}
	in.Account, in.Region = m.showScope(root.scope)
	return in
}

// add takes in a problem's impact, fix and chain. It reports whether the incident now says all that the problem does.
func (in *incident) add(p problem) (explained bool) {
	if len(in.impacts) < maxImpacts && !slices.Contains(in.impacts, p.impact) {
		in.impacts = append(in.impacts, p.impact)
		in.Impact = strings.Join(in.impacts, " ")
	}
	if p.order != (step{}) && !in.ordered {
		in.ordered, in.Steps = true, slices.Insert(in.Steps, 0, p.order.reported())
	}
	for _, path := range p.paths {
		if in.PathCount++; len(in.Paths) < maxPaths {
			path.Incidents = []string{in.ID}
			in.Paths, in.Stage = append(in.Paths, path), cmp.Or(in.Stage, path.Obstacle)
		}
	}
	for _, s := range p.fix {
		if !in.steps[s] {
			in.steps[s] = true
			in.Steps = append(in.Steps, s.reported())
		}
	}
	// A chain is one line of cause, so it is only ever lengthened.
	if chain := slices.Compact(p.chain); len(chain) > len(in.Chain) && slices.Equal(chain[:len(in.Chain)], in.Chain) {
		in.Chain = chain
	}
	return p.cause == in.Cause && slices.Contains(in.impacts, p.impact)
}
