// Package explain answers `enidrift explain`: what an address, ID or name is now, what it
// was, the paths through it, and every place in Terraform that holds it.
//
// It first finds what the query means. It then runs the audit's own rules on just the
// resources around that, so a path has the status that a whole audit would give it.
package explain

import (
	"maps"
	"net"
	"slices"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
)

// subject is one thing that a query can mean.
type subject struct {
	present.Answer
	// stages holds the IDs of the stages that are this thing.
	stages map[string]bool
	// addresses holds the addresses that stand for it, but only on a path through something near it, since addresses repeat between VPCs.
	addresses map[string]bool
	// near holds the IDs of the groups, endpoints and route tables whose paths may pass through it.
	near map[string]bool
}

func newSubject(kind, id string) *subject {
	return &subject{Answer: present.Answer{Kind: kind, ID: id, Before: []string{}},
		stages: map[string]bool{}, addresses: map[string]bool{}, near: map[string]bool{}}
}

// Explain answers a query from the facts behind ask, which it narrows to a focus.
func Explain(q Query, opts results.Options, ask topology.Asker) *present.Explanation {
	var s *search
	ask(func(view *topology.View) {
		s = &search{View: view, nearAddresses: map[addressInVPC]bool{}}
		s.find(q)
	})
	facts := s.Facts
	facts.Gaps = slices.AppendSeq(facts.Gaps, maps.Keys(s.AWS.Gaps))
	report := s.audit(opts, ask)
	e := &present.Explanation{SchemaVersion: 1, Answers: []present.Answer{}, UnusedIn: append([]string{}, s.unusedIn...),
		UnplacedHolders: sortedHolders(s.unplaced), Gaps: report.Gaps, SkippedChecks: report.SkippedChecks, States: len(facts.States)}
	if !q.isName || len(s.subjects) > 0 {
		e.Query = q.text
	}
	for _, found := range s.subjects {
		found.Paths, found.Holders = found.pathsIn(report), sortedHolders(found.Holders)
		found.Incidents = found.incidentsIn(report)
		e.Answers = append(e.Answers, found.Answer)
	}
	return e
}

func (s *subject) pathsIn(report *results.Report) []results.Path {
	paths := []results.Path{}
	for _, p := range report.Paths {
		var isStage, hasAddress, isNear bool
		for _, stage := range p.Stages {
			host, _, _ := net.SplitHostPort(stage.ID)
			isNear = isNear || s.near[stage.ID]
			hasAddress = hasAddress || s.addresses[stage.ID] || s.addresses[host] || stage.Kind == results.StageDNSName && s.addresses[stage.Name]
			isStage = isStage || s.stages[stage.ID] || s.stages[host]
		}
		if isStage || hasAddress && isNear {
			paths = append(paths, p)
		}
	}
	return paths
}

// incidentsIn returns the incidents on the subject's paths, and those with a finding about it.
func (s *subject) incidentsIn(report *results.Report) []present.IncidentTitle {
	involved := map[string]bool{}
	for _, p := range s.Paths {
		for _, id := range p.Incidents {
			involved[id] = true
		}
	}
	holds := map[results.Location]bool{}
	for _, h := range s.Holders {
		holds[h.Location] = true
	}
	for _, f := range report.Findings {
		names := append([]string{f.Resource}, f.Related...)
		if s.stages[s.ID] && slices.Contains(names, s.ID) || slices.ContainsFunc(names, func(name string) bool { return s.addresses[name] }) &&
			slices.ContainsFunc(f.Locations, func(at results.Location) bool { return holds[at] }) {
			involved[f.Incident] = true
		}
	}
	titles := []present.IncidentTitle{}
	for _, in := range report.Incidents {
		if involved[in.ID] {
			titles = append(titles, present.IncidentTitle{ID: in.ID, Severity: in.Severity, Title: in.Title})
		}
	}
	return titles
}
