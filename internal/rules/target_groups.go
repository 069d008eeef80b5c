package rules

import (
	"slices"
	"strconv"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/topology"
)

// eachGroup calls check for each recorded or referenced group that was read in full.
// The check depends on what stands behind the group's targets.
func (p *Pass) eachGroup(check func(*topology.TargetGroup)) { p.eachReadGroup(p.Groups.Get, check) }

// eachRegistration is eachGroup for a check that depends only on what is declared and registered.
func (p *Pass) eachRegistration(check func(*topology.TargetGroup)) {
	p.eachReadGroup(p.Groups.Registrations, check)
}

func (p *Pass) eachReadGroup(read func(arn string) *topology.TargetGroup, check func(*topology.TargetGroup)) {
	p.eachRef(inventory.FormTargetGroup, func(arn string, _ []*inventory.Ref) {
		if g := read(arn); g.Live != nil {
			check(g)
		}
	})
}

// aboutGroup starts a verdict on a whole group.
func aboutGroup(g *topology.TargetGroup) Verdict {
	return Verdict{Scope: g.Scope, Resource: g.ARN, Cause: g.Cause(), At: g.Origins, Remedy: fix.Remedy{Group: g}}
}

// aboutTarget starts a verdict on one target.
func (p *Pass) aboutTarget(g *topology.TargetGroup, t *topology.Target) Verdict {
	v := aboutGroup(g)
	v.Resource, v.Identity, v.Related = t.ID, []string{g.ARN, strconv.Itoa(t.Port)}, []string{g.ARN}
	v.Target, v.Stages = t, []paths.Key{paths.TargetKey(g, t)}
	v.Clue.Entry = t.Port
	p.AWS.Optionally(func() { v.Cause = p.Causes.OfTarget(g, t) })
	if origins := t.Origins(); len(origins) > 0 {
		v.At = origins
	}
	return v
}

// targetStages names the stages of those targets that pass a test.
func targetStages(g *topology.TargetGroup, targets []*topology.Target, test func(*topology.Target) bool) (keys []paths.Key) {
	for _, t := range targets {
		if test(t) {
			keys = append(keys, paths.TargetKey(g, t))
		}
	}
	return keys
}

// standIns returns the healthy targets that no state declares.
func standIns(g *topology.TargetGroup) []*topology.Target {
	return slices.DeleteFunc(slices.Clone(g.Targets), func(t *topology.Target) bool { return t.Declared || t.State != "healthy" || t.Misdirected() })
}

// replacedByHand reports whether healthy undeclared targets have taken the place of the declared ones that are missing.
// One that is still alive needs a stand-in of its own.
func replacedByHand(g *topology.TargetGroup) bool {
	missing, alive := 0, 0
	for _, t := range g.Targets {
		if len(t.Declarations) > 0 && !t.Registered() {
			if missing++; !t.Misdirected() {
				alive++
			}
		}
	}
	return missing > 0 && len(standIns(g)) >= max(alive, 1)
}
