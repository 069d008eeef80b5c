package explain

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/paths"
	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/reach"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

func (w walk) toBalancer(arn string) leg {
	if !inventory.IsBalancerARN(arn) {
		return missing(results.StageLoadBalancer, arn, false)
	}
	lb, presence := evidence.Ask(w.AWS, inventory.Balancers, inventory.ScopeOfARN(arn), arn)
	if lb == nil {
		return missing(results.StageLoadBalancer, arn, presence.Known())
	}
	toNodes := func(w walk) leg {
		var legs []leg
		for _, node := range w.net.Live().NodesOf(lb) {
			legs = append(legs, w.toHost(func(v *network.View) *reach.Host {
				at := *node
				at.Groups, at.Public = v.Balancer(arn).SecurityGroups, lb.InternetFacing
				return &at
			}))
		}
		return either(legs)
	}
	if !lb.InternetFacing || w.from.host == nil {
		return toNodes(w)
	}
	// Its name gives public addresses, so the source gets there through the internet.
	internet := netip.PrefixFrom(netip.IPv4Unspecified(), 0)
	out := w.connect(func(*network.View) reach.Target { return reach.Target{Range: internet} }).toward("the internet")
	out.end = ""
	return out.then(func() leg {
		w.from = source{outside: internet}
		in := toNodes(w)
		if i := slices.IndexFunc(in.hops, func(h present.Hop) bool { return h.Status == results.StatusBroken }); in.status == results.StatusBroken &&
			in.hops[i].Kind == results.StageKind(reach.SecurityGroup) && !in.hops[i].OpenAsRecorded {
			// The group may well admit the source's own public address.
			in.status = results.StatusUnknown
		}
		return in
	})
}

// throughBalancer follows the traffic from one node of a load balancer to its targets.
func (w walk) throughBalancer(arn string, node *reach.Host) leg {
	name, port := inventory.BalancerName(arn), w.service.FromPort
	listeners, presence := evidence.Ask(w.AWS, inventory.Listeners, inventory.ScopeOfARN(arn), arn)
	var recorded []*inventory.Origin
	for _, f := range w.ForwardersOfBalancer(arn) {
		if !f.IsRule() && f.Port == port {
			recorded = append(recorded, f.Origin)
		}
	}
	stage := func(id string, status results.Status, detail string) leg {
		return hop(results.StageListener, id, fmt.Sprintf("listener %s:%d", name, port), status, detail, recorded...)
	}
	i := slices.IndexFunc(listeners, func(l inventory.LiveListener) bool {
		return l.Port == port && slices.Contains(network.ServicesOf(l.Protocol, port), w.service)
	})
	switch lb := w.net.Live().Balancer(arn); {
	case !presence.Known() || lb == nil:
		return stage(arn, results.StatusUnknown, "not checked")
	case lb.State == "failed":
		return hop(results.StageLoadBalancer, arn, name, results.StatusBroken, "has failed", w.BalancerOrigins(arn)...)
	case i < 0:
		return stage(cmp.Or(w.listenerOn(arn, port), arn), results.StatusBroken, "does not exist").asRecorded(len(recorded) > 0)
	}
	listener := listeners[i]
	actions, forwards, by := listener.Actions, listener.Forwards, ""
	if strings.HasPrefix(listener.Protocol, "http") {
		rules, presence := evidence.Ask(w.AWS, inventory.ListenerRules, inventory.ScopeOfARN(arn), listener.ARN)
		if !presence.Known() {
			return stage(listener.ARN, results.StatusUnknown, "not checked")
		}
		if i := slices.IndexFunc(rules, w.matches); i >= 0 {
			actions, forwards, by = rules[i].Actions, rules[i].Forwards, fmt.Sprint(" by rule ", rules[i].Priority)
		}
	}
	if !slices.Contains(actions, "forward") {
		return stage(listener.ARN, results.StatusOK, "answers with a "+words.Series(actions)+by)
	}
	return stage(listener.ARN, results.StatusOK, "forwards to "+paths.DescribeForwards(forwards)+by).then(func() leg {
		var legs []leg
		for _, forward := range forwards {
			if forward.Weight > 0 {
				legs = append(legs, w.throughGroup(arn, node, w.Groups.Get(forward.TargetGroup)))
			}
		}
		return either(legs)
	})
}

func (w walk) listenerOn(balancer string, port int) string {
	for _, f := range w.ForwardersOfBalancer(balancer) {
		if f.Port == port {
			return f.Listener
		}
	}
	return ""
}

// matches reports whether a rule takes a plain request for the destination's host and path.
func (w walk) matches(rule inventory.LiveListenerRule) bool {
	return !slices.ContainsFunc(rule.Conditions, func(c inventory.Condition) bool {
		asked, known := map[string]string{"host-header": w.to.text, "path-pattern": w.to.path, "http-request-method": "GET"}[c.Field]
		return !known || !slices.ContainsFunc(c.Values, func(pattern string) bool {
			if c.Field == "host-header" {
				pattern = strings.ToLower(pattern)
			}
			return regexp.MustCompile("^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern)) + "$").MatchString(asked)
		})
	})
}

func (w walk) throughGroup(balancer string, node *reach.Host, g *topology.TargetGroup) leg {
	stage := func(status results.Status, detail string) leg {
		return hop(results.StageTargetGroup, g.ARN, "target group "+g.Name, status, detail, g.Origins...)
	}
	attributes, _ := evidence.Ask(w.AWS, inventory.TargetGroupAttributes, g.Scope, g.ARN)
	balancing, _ := evidence.Ask(w.AWS, inventory.BalancerAttributes, g.Scope, balancer)
	if g.Live == nil || attributes == nil || balancing == nil {
		return stage(results.StatusUnknown, "not checked")
	}
	zone, crossZone := w.net.ZoneOfHost(node), *cmp.Or(attributes.CrossZone, &balancing.CrossZone)
	targets := slices.DeleteFunc(slices.Clone(g.Targets), func(t *topology.Target) bool {
		return !t.Registered() || t.State == "unused" || !crossZone && cmp.Or(w.net.ZoneOfTarget(g, t), zone) != zone
	})
	if len(targets) == 0 {
		if lost := unregistered(g); len(lost) > 0 {
			return either(lost)
		}
		return stage(results.StatusBroken, "has no target that the node in "+zone+" can use")
	}
	detail := "has no healthy target, so it sends traffic to all"
	if passing := slices.DeleteFunc(slices.Clone(targets), func(t *topology.Target) bool { return !t.Passing() }); len(passing) > 0 {
		targets, detail = passing, "has "+words.Count(len(passing), "healthy target")
	}
	by := network.Sender{Subnet: node.Subnet}
	if attributes.PreserveClientIP {
		by.Client = &reach.Host{Range: w.from.outside}
		if w.from.host != nil {
			by.Client = w.from.host(w.net.Live())
		}
	}
	return stage(results.StatusOK, detail).then(func() leg {
		var legs []leg
		for _, t := range targets {
			legs = append(legs, w.toTarget(balancer, g, t, by).toward("target "+t.String()))
		}
		return either(legs)
	})
}

// unregistered returns a leg for each declared target that a group no longer has.
func unregistered(g *topology.TargetGroup) (legs []leg) {
	for _, t := range g.Targets {
		if t.Expected() && !t.Registered() {
			legs = append(legs, hop(results.StageTarget, t.String(), "target "+t.String(), results.StatusBroken, "is declared, but not registered", t.Origins()...).asRecorded(true))
		}
	}
	return legs
}

func (w walk) toTarget(balancer string, g *topology.TargetGroup, t *topology.Target, by network.Sender) leg {
	stage := func(status results.Status, detail string) leg {
		return hop(results.StageTarget, t.String(), "target "+t.String(), status, detail, t.Origins()...)
	}
	f := w.net.Follow(func(v *network.View) []*reach.Trace {
		return v.FromNodes(balancer, g, t, network.ServicesOf(g.Live.Protocol, t.Port)[0], by)
	})
	way := leg{status: results.StatusOK}
	switch {
	case t.Misdirected():
		return stage(results.StatusBroken, "no longer leads to what it was meant for")
	case by.Client != nil && t.OnEndpoint():
		return stage(results.StatusBroken, "is an endpoint, which drops traffic whose client address is preserved")
	case f == nil:
		way.end = "target " + t.String()
	case by.Client != nil && f.Reached != nil && f.Reached.Range == by.Client.Range:
		return stage(results.StatusBroken, "is the source itself, which cannot be reached while its address is preserved")
	default:
		way = w.followed(f)
	}
	return way.then(func() leg {
		health := words.Join(": ", t.State, t.Reason)
		switch {
		case t.Failing() && len(w.net.ChecksStopped(g, t)) > 0:
			return stage(results.StatusDegraded, health+", since only its health checks are stopped")
		case t.Failing():
			return stage(results.StatusBroken, health)
		case !t.Passing():
			return stage(results.StatusUnknown, health)
		case t.OnEndpoint():
			return stage(results.StatusOK, health).then(func() leg { return w.throughEndpoint(t.Endpoint().Resource, t.Port) })
		}
		return stage(results.StatusOK, health)
	})
}
