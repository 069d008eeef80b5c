package rules

import (
	"strconv"

	"github.com/enidrift/enidrift/internal/fix"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/topology"
)

// eachGroup calls check for each recorded or referenced group that was read in full.
// The check depends on what stands behind the group's targets.
func (p *Pass) eachGroup(check func(*topology.TargetGroup)) { p.eachReadGroup(p.TargetGroup, check) }

// eachRegistration is eachGroup for a check that depends only on what is declared and registered.
func (p *Pass) eachRegistration(check func(*topology.TargetGroup)) {
	p.eachReadGroup(p.Registrations, check)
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
	v.Target = t
	p.Optionally(func() { v.Cause = p.TargetCause(g, t) })
	if len(t.Declarations) > 0 {
		v.At = topology.OriginsOf(t.Declarations)
	}
	return v
}

// eachTracedTarget calls check for each registered target with this verdict.
func (p *Pass) eachTracedTarget(verdict topology.Verdict, check func(*topology.TargetGroup, *topology.Target)) {
	p.eachGroup(func(g *topology.TargetGroup) {
		for _, t := range g.Targets {
			if t.Verdict == topology.Unverified {
				p.Unchecked(TargetID(g.ARN, t.ID))
			} else if t.Verdict == verdict && t.Registered() {
				check(g, t)
			}
		}
	})
}
