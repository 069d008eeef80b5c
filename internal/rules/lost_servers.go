package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/topology"
)

// joinLostServers gives the findings about several lost servers of one group that group as their cause.
// Each is gone for itself, but whoever is on call has one outage to deal with.
func joinLostServers(findings []*Finding) {
	var groups []*topology.TargetGroup
	lost := map[*topology.TargetGroup]map[topology.Resource]bool{}
	for _, f := range findings {
		isServer := strings.HasPrefix(f.Cause.ID, "i-") || strings.HasPrefix(f.Cause.ID, "eni-")
		if isServer && f.Target != nil && f.Target.Verdict == topology.Dead {
			if lost[f.Group] == nil {
				groups, lost[f.Group] = append(groups, f.Group), map[topology.Resource]bool{}
			}
			lost[f.Group][f.Cause] = true
		}
	}
	// A server of several groups goes with the first of them.
	slices.SortFunc(groups, func(a, b *topology.TargetGroup) int { return cmp.Compare(a.ARN, b.ARN) })
	groupOf := map[topology.Resource]*topology.TargetGroup{}
	for _, g := range groups {
		for server := range lost[g] {
			if len(lost[g]) > 1 && groupOf[server] == nil {
				groupOf[server] = g
			}
		}
	}
	for _, f := range findings {
		if g := groupOf[f.Cause]; g != nil {
			f.Related, f.Cause = append(slices.Clip(f.Related), f.Cause.ID), topology.Resource{ID: g.ARN, Scope: g.Scope}
			f.Title = fmt.Sprintf("%d servers of target group %s are gone", len(lost[g]), g.Name)
			f.Why = fmt.Sprintf("AWS no longer has %d instances or ENIs that are targets of %s.", len(lost[g]), g.Name)
		}
	}
}
