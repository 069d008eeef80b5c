package topology

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// OnPath reports whether a group has a path. One that only a controller fills has none.
func (v *View) OnPath(g *TargetGroup) bool {
	return v.HasDeclaredTargets(g.ARN) || len(g.Fronts) > 0 || g.Live != nil && len(v.LostDeclaredTargets(g)) > 0
}

// GroupPath builds the path through a group.
func (v *View) GroupPath(g *TargetGroup) *Path {
	p := &Path{Resource: Resource{g.ARN, g.Scope}, Kind: PathTargetGroup, Group: g, unreachable: v.unreachable}
	v.addListeners(p)
	group := Stage{Kind: StageTargetGroup, ID: g.ARN, Name: g.Name, Status: OK, Origins: g.Origins}
	switch {
	case g.Presence == inventory.Absent:
		group.Status, group.Detail = Broken, "gone"
		group.Impact = fmt.Sprintf("`%s` is gone, so no listener can send traffic to it.", g.Name)
	case g.Live == nil:
		group.Status, group.Detail = Unknown, notChecked
	case !slices.ContainsFunc(g.Targets, (*Target).expected):
		group.Status, group.Detail = Broken, "no targets"
		group.Impact = fmt.Sprintf("`%s` has no targets, so it carries no traffic.", g.Name)
	}
	p.Stages = append(p.Stages, group)
	if g.Live == nil {
		return p
	}

	targets := slices.Clone(g.Targets)
	for _, lacking := range v.UnregisteredENIs(g) {
		for _, t := range lacking.Targets {
			if _, listed := slices.BinarySearchFunc(g.Targets, t, CompareTargets); !listed {
				targets = append(targets, t)
			}
		}
	}
	slices.SortFunc(targets[len(g.Targets):], CompareTargets)
	v.addTargets(p, targets)
	return p
}

// expected reports whether the target is meant to carry traffic.
func (t *Target) expected() bool { return t.Registered() || len(t.Declarations) > 0 }

// addTargets adds the stages from the targets onwards.
func (v *View) addTargets(p *Path, targets []*Target) {
	g := p.Group
	impact := g.impact()
	var enis, endpoints, owners []Stage
	for _, t := range targets {
		status, detail := t.status(g)
		p.Hops = append(p.Hops, hop(g, t, status, detail))
		if t.State == "draining" && len(t.Declarations) == 0 {
			continue
		}
		p.Stages = append(p.Stages, Stage{Kind: StageTarget, ID: t.String(), Name: t.String(), Status: status, Detail: detail,
			Impact: impact, Origins: t.Origins()})
		if t.ENI != nil {
			enis = addStage(enis, v.eniStage(t.ENI, t.String()))
		}
		if t.Verdict == Sound && t.Now != nil && t.Now.Kind != "" && t.Endpoint().ID == "" {
			owners = addStage(owners, ownerStage(t.Now))
		}
	}
	for _, endpoint := range g.Fronts {
		endpoints = append(endpoints, v.endpointStage(endpoint.Resource))
	}
	p.Stages = slices.Concat(p.Stages, enis, endpoints, owners)
}

func (t *Target) status(g *TargetGroup) (Status, string) {
	switch {
	case t.State == "":
		return Broken, "not registered"
	case t.State == "draining" && len(t.Declarations) == 0:
		return OK, t.State
	case t.State == "draining":
		return Broken, t.State
	case t.Verdict == Dead && t.Addr.IsValid():
		return Broken, "dead address"
	case t.Verdict == Dead:
		return Broken, "instance gone"
	case t.Verdict == Reassigned:
		return Broken, "wrong ENI"
	case t.Failing():
		return Broken, t.State
	case t.State == "unused" && len(g.Live.Balancers) > 0:
		// Its instance is stopped, or no load balancer serves its zone.
		return Broken, t.State
	case t.Verdict == Unverified && !t.Passing():
		return Unknown, "not verified"
	case t.State == "initial", t.Verdict == NotTraced && !g.Traced():
		return Unknown, t.State
	}
	return OK, t.State
}

// AllFailing returns how many targets fail their health checks, if every target in use does.
func (g *TargetGroup) AllFailing() (failing int) {
	for _, t := range g.Targets {
		if t.Failing() {
			failing++
		} else if t.Registered() && t.State != "unused" {
			return 0
		}
	}
	return failing
}

// FailsOpen reports whether every target in use fails its checks although some may be alive, and so still get traffic.
func (g *TargetGroup) FailsOpen() bool {
	return g.AllFailing() > 0 && slices.ContainsFunc(g.Targets, func(t *Target) bool { return t.Failing() && !t.Misdirected() })
}

// impact says how many of the group's targets carry traffic.
func (g *TargetGroup) impact() string {
	total, serving, unused := 0, 0, 0
	for _, t := range g.Targets {
		if t.expected() {
			total++
		}
		if t.Serving() {
			serving++
		} else if t.State == "unused" {
			unused++
		}
	}
	if g.FailsOpen() {
		return fmt.Sprintf("Every target of `%s` fails its health check. Load balancers then send traffic to all targets, so some may still get through.", g.Name)
	}
	if unused > 0 && len(g.Live.Balancers) == 0 {
		return fmt.Sprintf("%d of %d targets of `%s` can carry traffic, but no load balancer uses it.", serving, total, g.Name)
	}
	return fmt.Sprintf("%d of %d targets of `%s` can carry traffic.", serving, total, g.Name)
}

func hop(g *TargetGroup, t *Target, status Status, detail string) Hop {
	hop := Hop{Group: g.Name, Target: t.String(), Live: liveInterface(t.ENI), Status: detail, Broken: status == Broken && detail != "unused"}
	if t.Was != nil {
		hop.Recorded = t.Was.Interface
	}
	return hop
}

func (v *View) eniStage(eni *inventory.LiveENI, after string) Stage {
	s := Stage{Kind: StageENI, ID: eni.ID, Name: eni.ID, Status: OK, Detail: eni.Zone, After: after}
	if record := v.enis[eni.ID]; record != nil {
		s.Origins = []*inventory.Origin{&record.Origin}
	}
	return s
}

func ownerStage(o *Owner) Stage {
	s := Stage{Kind: StageOwner, ID: cmp.Or(o.ID, string(o.Kind)), Name: o.String(), Status: OK, After: o.ENI}
	if o.Record != nil {
		s.Origins = []*inventory.Origin{o.Record}
	}
	return s
}

func liveInterface(eni *inventory.LiveENI) Interface {
	if eni == nil {
		return Interface{}
	}
	return Interface{ENI: eni.ID, Subnet: eni.Subnet, Zone: eni.Zone}
}
