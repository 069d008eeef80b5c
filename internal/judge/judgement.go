package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/rules"
)

// A finding names the stages that it is about, and the paths say what those stages cost.
// Nothing but this file turns that into a severity or an impact.

// severityOf raises a finding above info to critical if its stage breaks a path in use, or cuts a whole VPC or subnet
// of clients off from one. A path never lowers a rule's own severity. A difference that may mean nothing counts only if a path shows that it does.
func (s *pathSet) severityOf(f *rules.Finding) results.Severity {
	severity := f.Severity
	if f.Standing == network.IfItHarms && s.anySite(f, func(at site) bool { return at.harms }) ||
		f.Standing == network.IfItCloses && s.anySite(f, func(at site) bool { return at.closes }) {
		severity = f.IfItCosts
	}
	if severity != results.Info && s.anySite(f, func(at site) bool {
		if at.member != nil {
			return at.closes && at.member.Status == results.StatusBroken || at.harms && at.member.CutsOff
		}
		return at.closes || at.cutsOff
	}) {
		return results.Critical
	}
	return severity
}

// isOutage reports whether a finding is critical, and costs a path in use some of its traffic.
func (s *pathSet) isOutage(f *rules.Finding) bool {
	return f.Severity == results.Critical && s.anySite(f, func(at site) bool { return at.harms })
}

func (s *pathSet) anySite(f *rules.Finding, test func(site) bool) bool {
	return slices.ContainsFunc(f.Stages, func(key paths.Key) bool { return slices.ContainsFunc(s.sites[key], test) })
}

// fault is a faulty stage that an incident is about, on one path.
type fault struct {
	node *paths.Node
	// stages holds the node's stage, or those of its members that the incident is about.
	stages []*paths.Stage
}

// faultsOf returns, for each path, the faulty stages that some findings are about. Those that matter most come first.
func (s *pathSet) faultsOf(findings []*rules.Finding) map[*auditedPath][]fault {
	var sites []*positions
	members, seen := map[*positions][]*paths.Stage{}, map[site]bool{}
	for _, f := range findings {
		for _, key := range f.Stages {
			for _, at := range s.sites[key] {
				if seen[at] || at.member != nil && !at.member.Faulty() {
					continue
				}
				if seen[at] = true; members[at.positions] == nil {
					sites = append(sites, at.positions)
				}
				members[at.positions] = append(members[at.positions], at.member)
			}
		}
	}
	faults := map[*auditedPath][]fault{}
	for _, site := range sites {
		for _, at := range site.all {
			own := fault{at.node, members[site]}
			if at.node.Members == nil {
				own.stages = []*paths.Stage{at.node.Stage}
			}
			if at.node.Faulty() {
				faults[at.path] = append(faults[at.path], own)
			}
		}
	}
	for _, own := range faults {
		slices.SortStableFunc(own, func(a, b fault) int { return paths.CompareFaults(a.node, b.node) })
	}
	return faults
}

// maxImpacts is how many paths an impact describes, and how many stages of each.
const maxImpacts = 3

// impactOf says what an incident's own faults do to the traffic on its paths. Another incident's fault on the same path
// is no part of that. It is "" if they cost no traffic, and what the incident's rule says then stands.
func impactOf(through []*auditedPath, faults map[*auditedPath][]fault, lead *rules.Finding) string {
	var sentences []string
	described, others := 0, 0
	for _, p := range through {
		own := faults[p]
		if len(own) == 0 {
			continue
		}
		var said []string
		for _, f := range own {
			// What lies behind the first fault adds nothing, since no traffic gets that far.
			if f.node.Beside(own[0].node) && len(said) < maxImpacts {
				said = inventory.AppendNew(said, paths.Effects(f.stages[:min(len(f.stages), maxImpacts)]))
			}
		}
		if outage := p.model.Outage(); outage != "" && own[0].node.Breaks {
			if first := own[0].node; lead.Actual == "gone" && first.Detail == "gone" && first.Kind != results.StageDNSName {
				// The title has said that it is gone.
				said = nil
			}
			said = append(said, outage)
		}
		switch said = inventory.Without(said, sentences); {
		case len(said) == 0:
		case described < maxImpacts:
			described, sentences = described+1, append(sentences, said...)
		default:
			others++
		}
	}
	if others > 0 {
		sentences = append(sentences, fmt.Sprintf("Other paths that are broken or degraded: %d.", others))
	}
	return saidOnce(strings.Join(sentences, " "))
}

// saidOnce drops the sentences that a text repeats, as when a consumer's path quotes its provider's.
func saidOnce(text string) string {
	return strings.TrimSpace(strings.Join(inventory.AppendNew(nil, strings.SplitAfter(text+" ", ". ")...), ""))
}

// downWithoutDrift counts the paths that are in use and broken, although everything on them was compared and matches.
func (s *pathSet) downWithoutDrift(result *rules.Result) (n int) {
	drifted := map[*auditedPath]bool{}
	for _, p := range s.through(slices.DeleteFunc(slices.Clone(result.Findings), func(f *rules.Finding) bool { return f.Severity == results.Info })) {
		drifted[p] = true
	}
	unchecked := idsOf(result.Unchecked, result.Skipped)
	notCompared := func(n *paths.Node) bool {
		return n.Status == results.StatusUnknown || unchecked[n.ID] || n.Held(result.View.Facts)
	}
	for _, p := range s.own {
		if p.report.InUse && p.report.Status == results.StatusBroken && !drifted[p] && len(p.model.LeftOut) == 0 && !slices.ContainsFunc(p.model.Nodes, notCompared) {
			n++
		}
	}
	return n
}
