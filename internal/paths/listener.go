package paths

import (
	"fmt"
	"iter"
	"slices"

	"github.com/enidrift/enidrift/internal/evidence"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/network"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/topology"
	"github.com/enidrift/enidrift/internal/words"
)

// ListenerKey returns the key of a listener or rule on the path through one of its groups.
func ListenerKey(f *topology.Forwarder, g *topology.TargetGroup) Key {
	return Key{Within: g.ARN, ID: f.ARN}
}

// ShadowKey returns the key of a listener or rule whose requests an added rule takes.
func ShadowKey(f *topology.Forwarder) Key { return Key{Within: f.ARN, ID: "shadow"} }

// listenerStage judges a listener or rule, and reports whether it sends a group traffic or is meant to. g is nil for one that forwards nothing.
func (b *Builder) listenerStage(f *topology.Forwarder, g *topology.TargetGroup) (s *Stage, sends bool) {
	s = newStage(results.StageListener, f.ARN, f.String(), f.Origin)
	if g != nil {
		s.Key, sends = ListenerKey(f, g), topology.WeightOf(f.Forwards, g.ARN) > 0
	}
	live, known := b.Balancing.LiveForwarder(f)
	switch {
	case !known:
		return s.unknown(), sends
	case g != nil:
		sends = b.judgeForwarding(s, f, live, g) || sends && s.Status != results.StatusOK
	case live.Replaced:
		s.Detail = "replaced"
	case live.Gone != "":
		s.broken("gone", fmt.Sprintf("Listener `%s` is gone, so its requests get no answer.", s.Name))
	}
	if live.Gone == "" && s.Status != results.StatusBroken {
		if !b.AWS.Concluded(func() { b.judgeSettings(s, f) }) && s.Status == results.StatusOK {
			s.unknown()
		}
	}
	return s, sends
}

// judgeForwarding sets the stage by what a listener or rule does for a group, and reports whether it sends the group traffic now.
func (b *Builder) judgeForwarding(s *Stage, f *topology.Forwarder, live topology.LiveForwarder, g *topology.TargetGroup) bool {
	sends := topology.WeightOf(live.Forwards, g.ARN) > 0
	switch b.Balancing.Forwarding(f, live, g) {
	case topology.AsRecorded:
		if !sends {
			s.Detail = "sends it no traffic"
		}
	case topology.Replaced:
		s.Detail = "replaced"
	case topology.FailedOver:
		s.fail(results.StatusDegraded, "failed over",
			fmt.Sprintf("Listener `%s` sends the traffic for `%s` to %s, which has healthy targets.", s.Name, g.Name, DescribeForwards(live.Forwards)))
	case topology.Dropped:
		s.broken("forwards elsewhere", fmt.Sprintf("Listener `%s` no longer sends traffic to `%s`.", s.Name, g.Name))
		if live.Gone != "" {
			s.broken("gone", fmt.Sprintf("Listener `%s` is gone, so it sends no traffic to `%s`.", s.Name, g.Name))
		}
	}
	return sends
}

// judgeSettings worsens the stage by what has changed in a rule and in its listener, and by a rule that was added ahead of it.
func (b *Builder) judgeSettings(s *Stage, f *topology.Forwarder) {
	worsen := func(status results.Status, detail, effect string, key Key) {
		if status.Rank() > s.Status.Rank() {
			s.fail(status, detail, fmt.Sprintf("Listener `%s` %s.", s.Name, effect)).Also = nil
		}
		if status == s.Status {
			s.Also = append(s.Also, key)
		}
	}
	for _, arn := range slices.Compact([]string{f.Listener, f.ARN}) {
		for _, d := range b.Net.SettingDifferences("listener-mismatch", arn) {
			switch {
			case d.Standing != network.Declared:
			case d.What == "port" || d.What == "protocol":
				worsen(results.StatusBroken, d.What+" "+d.Live[0], "no longer takes requests on its recorded "+d.What, d.Key)
			case d.What == "conditions" && inventory.SharesRequests(d.Recorded, d.Live):
				worsen(results.StatusDegraded, "other conditions", "no longer matches some of its recorded requests", d.Key)
			case d.What == "conditions":
				worsen(results.StatusBroken, "other conditions", "no longer matches its recorded requests", d.Key)
			case d.What != "action" || arn != f.ARN:
			case slices.Contains(d.Live, "forward"):
				worsen(results.StatusDegraded, "other action", "no longer treats its requests as recorded", d.Key)
			default:
				worsen(results.StatusBroken, words.List(d.Live), "answers with a "+words.Series(d.Live)+" in place of its recorded action", d.Key)
			}
		}
	}
	if shadow := b.Balancing.Shadow(f); shadow != nil && !b.Partial() {
		status := results.StatusBroken
		if slices.ContainsFunc(shadow.Forwards, func(to inventory.Forward) bool { return to.Weight > 0 && b.Balancing.HasPassingTarget(to.TargetGroup) }) {
			status = results.StatusDegraded
		}
		worsen(status, fmt.Sprint("behind rule ", shadow.Priority), fmt.Sprintf("gets no requests, since rule %d takes them all", shadow.Priority), ShadowKey(f))
	}
}

// WorkingMark is what alert memory notes of the resource of a path that has worked, and of its load balancers.
const WorkingMark = "carried traffic"

// toListeners yields a path for each recorded listener or rule that gives its own answer, such as a redirect,
// and for each managed load balancer that has worked, that something still leads to, and that has no listener at all.
func (b *Builder) toListeners() iter.Seq[*Path] {
	return func(yield func(*Path) bool) {
		if !b.runs(inventory.CheckListeners) {
			return
		}
		for _, f := range b.Forwarders() {
			if len(f.Forwards) == 0 && b.InScope(f.Scope) && b.InFocus(f.Origin, f.ARN) && !yield(b.toListener(f)) {
				return
			}
		}
		for i := range b.LoadBalancers {
			if lb := &b.LoadBalancers[i]; !lb.Data && !lb.Deposed && b.InScope(lb.Scope) && b.InFocus(&lb.Origin, lb.ARN) {
				if p := b.toDeafBalancer(lb); p != nil && !yield(p) {
					return
				}
			}
		}
	}
}

func (b *Builder) toListener(f *topology.Forwarder) *Path {
	p, nodes := &Path{Resource: topology.Resource{ID: f.ARN, Scope: f.Scope}, Kind: results.PathListener, InUse: true, Balancers: []string{f.Balancer}}, nodeSet{}
	s, _ := b.listenerStage(f, nil)
	var names []*Node
	// The default answer of a listener that has rules is not what its names are for.
	if f.IsRule() || !slices.ContainsFunc(b.ForwardersOfBalancer(f.Balancer), func(rule *topology.Forwarder) bool { return rule.IsRule() && rule.Listener == f.ARN }) {
		names = b.addNames(p, nodes, f.Balancer, []*topology.Forwarder{f})
	}
	b.addListener(p, nodes, f, s, b.addBalancer(p, f.Balancer, names))
	return b.finish(p)
}

func (b *Builder) toDeafBalancer(lb *inventory.LoadBalancer) *Path {
	if !b.Memory.Noted(lb.ARN, WorkingMark) || len(b.ForwardersOfBalancer(lb.ARN)) > 0 || len(b.namesOf(lb.ARN)) == 0 && b.ServiceOfBalancer(lb.ARN) == "" {
		return nil
	}
	if listeners, presence := evidence.Ask(b.AWS, inventory.Listeners, lb.Scope, lb.ARN); presence != inventory.Present || len(listeners) > 0 {
		return nil
	}
	p := &Path{Resource: topology.Resource{ID: lb.ARN, Scope: lb.Scope}, Kind: results.PathListener, InUse: true, Balancers: []string{lb.ARN}}
	s := newStage(results.StageListener, "no listener", lb.Name, &lb.Origin)
	s.Within, s.AsRecorded = lb.ARN, true
	p.add(s.broken("no listener", fmt.Sprintf("Load balancer `%s` has no listener.", lb.Name)), Flow{}, b.addBalancer(p, lb.ARN, b.addNames(p, nodeSet{}, lb.ARN, nil))...)
	return b.finish(p)
}
