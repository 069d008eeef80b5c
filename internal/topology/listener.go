package topology

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/enidrift/enidrift/internal/inventory"
)

// Forwarder is a recorded listener, or a rule of one.
type Forwarder struct {
	*inventory.Origin
	ARN, Listener, Balancer string
	// Port is the listener's, or 0 if no state records it. Priority is set only for a rule.
	Port, Priority int
	Forwards       []inventory.Forward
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
	forwardersOfGroup map[string][]*Forwarder
}

func newListenerIndex(r *inventory.Records) listenerIndex {
	x := listenerIndex{balancers: GroupBy(r.LoadBalancers, func(b *inventory.LoadBalancer) string { return b.ARN }),
		forwardersOfGroup: map[string][]*Forwarder{}}
	ports := map[string]int{}
	for i := range r.Listeners {
		l := &r.Listeners[i]
		ports[l.ARN] = l.Port
		x.forwarders = append(x.forwarders, &Forwarder{Origin: &l.Origin, ARN: l.ARN, Listener: l.ARN, Balancer: l.Balancer, Port: l.Port, Forwards: l.Forwards})
	}
	for i := range r.ListenerRules {
		l := &r.ListenerRules[i]
		x.forwarders = append(x.forwarders, &Forwarder{Origin: &l.Origin, ARN: l.ARN, Listener: l.Listener, Balancer: l.Balancer,
			Port: ports[l.Listener], Priority: l.Priority, Forwards: l.Forwards})
	}
	x.forwarders = slices.DeleteFunc(x.forwarders, func(f *Forwarder) bool { return f.Deposed })
	slices.SortStableFunc(x.forwarders, func(a, b *Forwarder) int { return cmp.Compare(a.ARN, b.ARN) })
	for _, f := range x.forwarders {
		for _, forward := range f.Forwards {
			x.forwardersOfGroup[forward.TargetGroup] = append(x.forwardersOfGroup[forward.TargetGroup], f)
		}
	}
	return x
}

// Forwarders returns every recorded listener and listener rule.
func (x *listenerIndex) Forwarders() []*Forwarder { return x.forwarders }

// RecordsBalancer reports whether some state manages or looks up a load balancer.
func (x *listenerIndex) RecordsBalancer(arn string) bool { return len(originsOf(x.balancers[arn])) > 0 }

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
}

// LiveForwarder looks for a recorded listener or rule. It reports false if that could not be read.
func (v *View) LiveForwarder(f *Forwarder) (LiveForwarder, bool) {
	scope := inventory.ScopeOfARN(f.ARN)
	listeners, presence := Ask(v, inventory.Listeners, scope, f.Balancer)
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
			gone.Forwards = listeners[i].Forwards
		}
		return gone, true
	}

	rules, presence := Ask(v, inventory.ListenerRules, scope, f.Listener)
	if i = slices.IndexFunc(rules, func(r inventory.LiveListenerRule) bool { return r.ARN == f.ARN }); i >= 0 {
		return LiveForwarder{Forwards: rules[i].Forwards}, true
	}
	// Conditions are not compared, so only a rule to the same group counts as having taken its place.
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
func (v *View) Forwarding(f *Forwarder, live LiveForwarder, g *TargetGroup) Forwarding {
	recorded, _ := weightOf(f.Forwards, g.ARN)
	weight, _ := weightOf(live.Forwards, g.ARN)
	switch {
	case live.Gone == "" && (weight > 0 || recorded == 0):
		return AsRecorded
	case live.Gone == "" && len(live.Forwards) > 0 && g.Live != nil && !v.NotControllerManaged(g):
		return AsRecorded
	case weight > 0:
		return Replaced
	case slices.ContainsFunc(live.Forwards, func(other inventory.Forward) bool { return other.Weight > 0 && v.hasPassingTarget(other.TargetGroup) }):
		return FailedOver
	}
	return Dropped
}

func (v *View) hasPassingTarget(group string) bool {
	targets, _ := Ask(v, inventory.Health, inventory.ScopeOfARN(group), group)
	return slices.ContainsFunc(targets, func(t inventory.LiveTarget) bool { return (&Target{State: t.State}).Passing() })
}

// InUse reports whether a listener forwards to the group with a weight above 0.
// A group that a load balancer lists counts as in use, unless every weight that is known for it is 0.
func (v *View) InUse(g *TargetGroup) bool {
	if len(g.Live.Balancers) == 0 {
		return false
	}
	var weights []int
	note := func(forwards []inventory.Forward) {
		if weight, named := weightOf(forwards, g.ARN); named {
			weights = append(weights, weight)
		}
	}
	v.Optionally(func() {
		for _, arn := range g.Live.Balancers {
			listeners, _ := Ask(v, inventory.Listeners, g.Scope, arn)
			for _, l := range listeners {
				note(l.Forwards)
			}
		}
		for _, f := range v.forwardersOfGroup[g.ARN] {
			if live, known := v.LiveForwarder(f); known {
				note(live.Forwards)
			} else {
				note(f.Forwards)
			}
		}
	})
	return len(weights) == 0 || slices.Max(weights) > 0
}

// EndpointInUse reports whether a path that is in use leads to an endpoint.
func (v *View) EndpointInUse(endpoint Resource, live *inventory.LiveEndpoint) bool {
	// What an optional check cannot read must not keep the caller's finding from being resolved.
	var used bool
	v.Optionally(func() { used = v.routedTo(endpoint) || v.namedInDNS(endpoint) })
	return used || v.frontedInUse(endpoint, live)
}

func (v *View) routedTo(endpoint Resource) bool {
	return slices.ContainsFunc(v.RoutesToHop(endpoint.ID), func(record *inventory.Route) bool {
		if !record.Scope.Complete() {
			return false
		}
		r, _ := v.LiveRoute(record)
		if r.Live == nil || r.Live.NextHop != endpoint.ID {
			return false
		}
		_, inUse := v.UsersOf(r)
		return inUse
	})
}

func (v *View) namedInDNS(endpoint Resource) bool {
	return slices.ContainsFunc(v.PlacedRecords(), func(r *DNSRecord) bool {
		return r.Home == endpoint.Scope && slices.Contains(v.destinations(r), endpoint) && !v.FailsOver(r)
	})
}

// frontedInUse reports whether a group that is in use fronts an endpoint through declared targets.
func (v *View) frontedInUse(endpoint Resource, live *inventory.LiveEndpoint) bool {
	for _, id := range live.ENIs {
		eni, _ := v.EndpointENI(endpoint, id)
		for _, t := range v.Targets {
			if addr, err := netip.ParseAddr(t.ID); err != nil || eni == nil || !eni.Holds(addr) {
				continue
			}
			g := v.TargetGroup(t.Group)
			if slices.ContainsFunc(g.Fronts, func(e Endpoint) bool { return e.ID == endpoint.ID }) && v.InUse(g) {
				return true
			}
		}
	}
	return false
}
