package topology

import (
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// controllerIndex joins what states say of the controllers that fill target groups.
type controllerIndex struct {
	fillers map[string][]*inventory.Filler
	// twins lists the groups that each is swapped with, and tests holds the listeners and rules for test traffic.
	twins map[string][]string
	tests map[string]bool
}

func newControllerIndex(ix *Index) controllerIndex {
	x := controllerIndex{map[string][]*inventory.Filler{}, map[string][]string{}, map[string]bool{}}
	pair := func(groups ...string) {
		for _, g := range groups {
			x.twins[g] = inventory.AppendNew(x.twins[g], inventory.Without(groups, []string{g})...)
		}
	}
	type named struct {
		inventory.Scope
		name string
	}
	scaling := map[named]*inventory.Filler{}
	for i := range ix.Fillers {
		f := &ix.Fillers[i]
		for _, g := range f.Groups {
			x.fillers[g] = append(x.fillers[g], f)
		}
		for _, test := range f.Tests {
			x.tests[test] = true
		}
		if scaling[named{f.Scope, f.Name}] = f; f.Twins {
			pair(f.Groups...)
		}
	}
	for _, a := range ix.ScalingAttachments {
		if f := scaling[named{a.Scope, a.Values[0]}]; f != nil {
			x.fillers[a.Parent] = append(x.fillers[a.Parent], f)
		}
	}
	for _, f := range ix.forwarders {
		var groups []string
		for _, forward := range f.Forwards {
			if !ix.HasDeclaredTargets(forward.TargetGroup) {
				groups = append(groups, forward.TargetGroup)
			}
		}
		if len(groups) > 1 {
			pair(groups...)
		}
	}
	byName := GroupBy(ix.Filled, func(arn *string) string { return inventory.TargetGroupName(*arn) })
	for _, g := range ix.NamedGroups {
		for _, one := range byName[g.Name] {
			for _, other := range byName[g.Twin] {
				if inventory.ScopeOfARN(*one) == inventory.ScopeOfARN(*other) {
					pair(*one, *other)
				}
			}
		}
	}
	return x
}

// TwinsOf returns the groups that CodeDeploy, ECS or one forward action pairs with a group that no state declares targets in.
func (x *controllerIndex) TwinsOf(group string) []string { return x.twins[group] }

// CarriesTests reports whether a listener or rule is recorded as carrying only test traffic.
func (x *controllerIndex) CarriesTests(f *Forwarder) bool {
	return x.tests[f.ARN] || x.tests[f.Listener]
}

// ScaledToZero reports whether all that is recorded as filling a group has a size of 0.
func (x *controllerIndex) ScaledToZero(group string) bool {
	return len(x.fillers[group]) > 0 && !slices.ContainsFunc(x.fillers[group], func(f *inventory.Filler) bool { return !f.Idle })
}

// ForwardersOf returns the listeners and rules that are recorded with a group or with its twins.
func (ix *Index) ForwardersOf(group string) []*Forwarder {
	all := slices.Clone(ix.forwardersOfGroup[group])
	for _, twin := range ix.twins[group] {
		all = inventory.AppendNew(all, ix.forwardersOfGroup[twin]...)
	}
	return all
}

// Empty reports whether the group was read, and has no target that is meant to carry traffic.
func (g *TargetGroup) Empty() bool {
	return g.Live != nil && !slices.ContainsFunc(g.Targets, (*Target).Expected)
}

// Stranded returns the twin that has healthy targets while a production listener or rule sends all its traffic to an empty group.
func (v *Balancing) Stranded(g *TargetGroup) (twin string, by *Forwarder) {
	if !g.Empty() || len(v.twins[g.ARN]) == 0 {
		return "", nil
	}
	for _, f := range v.ForwardersOf(g.ARN) {
		live, _ := v.LiveForwarder(f)
		if v.CarriesTests(f) || WeightOf(live.Forwards, g.ARN) == 0 ||
			slices.ContainsFunc(live.Forwards, func(other inventory.Forward) bool { return other.Weight > 0 && other.TargetGroup != g.ARN }) {
			continue
		}
		if i := slices.IndexFunc(v.twins[g.ARN], v.mayServe); i >= 0 {
			return v.twins[g.ARN][i], f
		}
	}
	return "", nil
}

// mayServe reports whether a group has a target that passes its checks, or that is not checked since nothing forwards to the group.
func (v *Balancing) mayServe(group string) bool {
	targets, _ := evidence.Ask(v.aws, inventory.Health, inventory.ScopeOfARN(group), group)
	return v.HasPassingTarget(group) || slices.ContainsFunc(targets, func(t inventory.LiveTarget) bool { return t.Reason == "Target.NotInUse" })
}
