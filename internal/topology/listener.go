package topology

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
)

// Balancing compares listeners and their rules with their records.
type Balancing struct {
	part
	groups *Groups
}

// Forwarder is a recorded listener, or a rule of one.
type Forwarder struct {
	*inventory.Origin
	ARN, Listener, Balancer string
	// Port is the listener's, or 0 if no state records it. Priority is set only for a rule.
	Port, Priority int
	// Protocol is the listener's, in lower case.
	Protocol string
	Forwards []inventory.Forward
	// Hosts holds the host names that a rule is limited to, if they are known.
	Hosts []string
}

// IsRule reports whether it is a rule, as against a listener.
func (f *Forwarder) IsRule() bool { return f.ARN != f.Listener }

// String names it as people do, as in "internal:443" or "internal:443 rule 10".
func (f *Forwarder) String() string {
	name := inventory.BalancerName(f.Balancer)
	if f.Port != 0 {
		name += fmt.Sprintf(":%d", f.Port)
	}
	if f.IsRule() {
		name += fmt.Sprintf(" rule %d", f.Priority)
	}
	return name
}

// listenerIndex joins the records of load balancers, listeners and rules.
type listenerIndex struct {
	balancers  map[string][]*inventory.LoadBalancer
	forwarders []*Forwarder
	// forwardersOfGroup lists those that are recorded with each target group, by ARN.
	forwardersOfGroup, forwardersOfBalancer map[string][]*Forwarder
	serviceOfBalancer                       map[string]string
}

func newListenerIndex(r *inventory.Records) listenerIndex {
	x := listenerIndex{balancers: GroupBy(r.LoadBalancers, func(b *inventory.LoadBalancer) string { return b.ARN }),
		forwardersOfGroup: map[string][]*Forwarder{}, forwardersOfBalancer: map[string][]*Forwarder{}, serviceOfBalancer: map[string]string{}}
	for _, s := range r.EndpointServices {
		for _, arn := range s.Balancers {
			if !s.Deposed {
				x.serviceOfBalancer[arn] = s.ID
			}
		}
	}
	listeners := map[string]inventory.Listener{}
	for i := range r.Listeners {
		l := &r.Listeners[i]
		listeners[l.ARN] = *l
		x.forwarders = append(x.forwarders, &Forwarder{Origin: &l.Origin, ARN: l.ARN, Listener: l.ARN, Balancer: l.Balancer,
			Port: l.Port, Protocol: strings.ToLower(l.Protocol), Forwards: l.Forwards})
	}
	for i := range r.ListenerRules {
		l := &r.ListenerRules[i]
		x.forwarders = append(x.forwarders, &Forwarder{Origin: &l.Origin, ARN: l.ARN, Listener: l.Listener, Balancer: l.Balancer,
			Port: listeners[l.Listener].Port, Protocol: strings.ToLower(listeners[l.Listener].Protocol), Priority: l.Priority, Hosts: l.Hosts, Forwards: l.Forwards})
	}
	x.forwarders = slices.DeleteFunc(x.forwarders, func(f *Forwarder) bool { return f.Deposed })
	slices.SortStableFunc(x.forwarders, func(a, b *Forwarder) int { return cmp.Compare(a.ARN, b.ARN) })
	for _, f := range x.forwarders {
		x.forwardersOfBalancer[f.Balancer] = append(x.forwardersOfBalancer[f.Balancer], f)
		for _, forward := range f.Forwards {
			x.forwardersOfGroup[forward.TargetGroup] = append(x.forwardersOfGroup[forward.TargetGroup], f)
		}
	}
	return x
}

// Forwarders returns every recorded listener and listener rule.
func (x *listenerIndex) Forwarders() []*Forwarder { return x.forwarders }

// RecordsBalancer reports whether some state manages or looks up a load balancer.
func (x *listenerIndex) RecordsBalancer(arn string) bool {
	return slices.ContainsFunc(x.balancers[arn], func(b *inventory.LoadBalancer) bool { return !b.Deposed })
}

// BalancerOrigins returns where a load balancer is recorded.
func (x *listenerIndex) BalancerOrigins(arn string) []*inventory.Origin {
	return OriginsOf(x.balancers[arn])
}

// ForwardersOfGroup returns the listeners and rules that are recorded with a target group.
func (x *listenerIndex) ForwardersOfGroup(arn string) []*Forwarder { return x.forwardersOfGroup[arn] }

// ForwardersOfBalancer returns a load balancer's recorded listeners and rules.
func (x *listenerIndex) ForwardersOfBalancer(arn string) []*Forwarder {
	return x.forwardersOfBalancer[arn]
}

// GroupsOfBalancer returns the groups that a load balancer is recorded as forwarding to, sorted.
func (x *listenerIndex) GroupsOfBalancer(arn string) (groups []string) {
	for _, f := range x.forwardersOfBalancer[arn] {
		for _, forward := range f.Forwards {
			groups = append(groups, forward.TargetGroup)
		}
	}
	return inventory.Sorted(groups)
}

// Listener returns a live listener, or nil if it is gone or not known.
func (v *Balancing) Listener(arn string) *inventory.LiveListener {
	listeners, _ := evidence.Ask(v.aws, inventory.Listeners, inventory.ScopeOfARN(arn), inventory.BalancerOfListener(arn))
	if i := slices.IndexFunc(listeners, func(l inventory.LiveListener) bool { return l.ARN == arn }); i >= 0 {
		return &listeners[i]
	}
	return nil
}

// Rule returns a recorded listener rule as it is now, or nil if it is gone or not known.
func (v *Balancing) Rule(arn string) *inventory.LiveListenerRule {
	i, recorded := slices.BinarySearchFunc(v.forwarders, arn, func(f *Forwarder, arn string) int { return cmp.Compare(f.ARN, arn) })
	if !recorded || v.Listener(v.forwarders[i].Listener) == nil {
		return nil
	}
	rules, _ := evidence.Ask(v.aws, inventory.ListenerRules, inventory.ScopeOfARN(arn), v.forwarders[i].Listener)
	if i := slices.IndexFunc(rules, func(r inventory.LiveListenerRule) bool { return r.ARN == arn }); i >= 0 {
		return &rules[i]
	}
	return nil
}

// WeightOf returns the weight that forwards give a group, which is 0 if they do not name it.
func WeightOf(forwards []inventory.Forward, group string) int {
	weight, _ := weightOf(forwards, group)
	return weight
}

// weightOf returns the weight that forwards give a group, and whether they name it at all.
func weightOf(forwards []inventory.Forward, group string) (weight int, named bool) {
	i := slices.IndexFunc(forwards, func(f inventory.Forward) bool { return f.TargetGroup == group })
	if i < 0 {
		return 0, false
	}
	return forwards[i].Weight, true
}

// LiveForwarder is what has become of a recorded listener or rule.
type LiveForwarder struct {
	// Gone is the ARN of what is missing: the load balancer, the listener or the rule. It is empty if all are there.
	Gone string
	// Forwards is where its traffic goes now. If it is gone, they are those of whatever took its place.
	Forwards []inventory.Forward
	// Replaced is set if it is gone, and another listener has its port.
	Replaced bool
}

// LiveForwarder looks for a recorded listener or rule. It reports false if that could not be read.
func (v *Balancing) LiveForwarder(f *Forwarder) (LiveForwarder, bool) {
	scope := inventory.ScopeOfARN(f.ARN)
	listeners, presence := evidence.Ask(v.aws, inventory.Listeners, scope, f.Balancer)
	if presence != inventory.Present {
		return LiveForwarder{Gone: f.Balancer}, presence.Known()
	}
	i := slices.IndexFunc(listeners, func(l inventory.LiveListener) bool { return l.ARN == f.Listener })
	switch {
	case i >= 0 && !f.IsRule():
		return LiveForwarder{Forwards: listeners[i].Forwards}, true
	case i < 0:
		gone := LiveForwarder{Gone: f.Listener}
		if i = slices.IndexFunc(listeners, func(l inventory.LiveListener) bool { return l.Port == f.Port }); i >= 0 && !f.IsRule() {
			gone.Forwards, gone.Replaced = listeners[i].Forwards, true
		}
		return gone, true
	}

	rules, presence := evidence.Ask(v.aws, inventory.ListenerRules, scope, f.Listener)
	if i = slices.IndexFunc(rules, func(r inventory.LiveListenerRule) bool { return r.ARN == f.ARN }); i >= 0 {
		return LiveForwarder{Forwards: rules[i].Forwards}, true
	}
	// Only a rule to the same group counts as having taken its place.
	gone := LiveForwarder{Gone: f.ARN}
	for _, rule := range rules {
		gone.Forwards = append(gone.Forwards, slices.DeleteFunc(slices.Clone(rule.Forwards), func(forward inventory.Forward) bool {
			_, named := weightOf(f.Forwards, forward.TargetGroup)
			return !named
		})...)
	}
	return gone, presence.Known()
}

// Forwarding says whether a listener or rule still sends a group the traffic that is recorded.
type Forwarding int

// What can have become of the traffic for a group.
const (
	// AsRecorded includes a group with a recorded weight of 0, and one that a controller has swapped for another.
	AsRecorded Forwarding = iota
	// Replaced means that a new listener or rule sends the group its traffic.
	Replaced
	// FailedOver means that the traffic goes to another group, which has healthy targets.
	FailedOver
	// Dropped means that it goes nowhere that works.
	Dropped
)

// Forwarding compares what a listener or rule does for a group with its record.
func (v *Balancing) Forwarding(f *Forwarder, live LiveForwarder, g *TargetGroup) Forwarding {
	recorded, _ := weightOf(f.Forwards, g.ARN)
	weight, _ := weightOf(live.Forwards, g.ARN)
	switch {
	case live.Gone == "" && (weight > 0 || recorded == 0):
		return AsRecorded
	case live.Gone == "" && slices.ContainsFunc(v.twins[g.ARN], func(twin string) bool { return WeightOf(live.Forwards, twin) > 0 }):
		return AsRecorded
	case live.Gone == "" && len(live.Forwards) > 0 && g.Live != nil && !v.groups.NotControllerManaged(g):
		return AsRecorded
	case weight > 0:
		return Replaced
	case slices.ContainsFunc(live.Forwards, func(other inventory.Forward) bool { return other.Weight > 0 && v.HasPassingTarget(other.TargetGroup) }):
		return FailedOver
	}
	return Dropped
}

// HasPassingTarget reports whether some target of a group passes its health checks.
func (v *Balancing) HasPassingTarget(group string) bool {
	targets, _ := evidence.Ask(v.aws, inventory.Health, inventory.ScopeOfARN(group), group)
	return slices.ContainsFunc(targets, func(t inventory.LiveTarget) bool { return (&Target{State: t.State}).Passing() })
}

// InUse reports whether a listener forwards to the group with a weight above 0.
// A group that a load balancer lists counts as in use, unless every weight that is known for it is 0.
func (v *Balancing) InUse(g *TargetGroup) bool {
	if len(g.Live.Balancers) == 0 {
		return false
	}
	var weights []int
	note := func(forwards []inventory.Forward) {
		if weight, named := weightOf(forwards, g.ARN); named {
			weights = append(weights, weight)
		}
	}
	v.aws.Optionally(func() {
		for _, arn := range g.Live.Balancers {
			listeners, _ := evidence.Ask(v.aws, inventory.Listeners, g.Scope, arn)
			for _, l := range listeners {
				note(l.Forwards)
			}
		}
		for _, f := range v.ForwardersOf(g.ARN) {
			if live, known := v.LiveForwarder(f); known {
				note(live.Forwards)
			} else {
				note(f.Forwards)
			}
		}
	})
	return len(weights) == 0 || slices.Max(weights) > 0
}

// BalancersOf returns the ARNs of the load balancers that are recorded in front of a group, or are there now.
func (ix *Index) BalancersOf(g *TargetGroup) []string {
	var arns []string
	if g.Live != nil {
		arns = slices.Clone(g.Live.Balancers)
	}
	for _, f := range ix.ForwardersOf(g.ARN) {
		arns = append(arns, f.Balancer)
	}
	return inventory.Sorted(arns)
}
