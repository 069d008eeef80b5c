package rules_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestListenerMismatch(t *testing.T) {
	const rule = "listener-mismatch"
	served := func(w *World) (*Link, *fakeaws.Listener) {
		l := w.StoreLink(w.Link())
		w.Store("front", l.Front()...)
		w.Quiet()
		return l, l.Balancer.Listeners()[0]
	}
	standby := func(w *World) *fakeaws.TargetGroup { return w.VPC.TargetGroup("standby", 443).Register(w.A.ENI().IP) }
	// routed declares a group behind a rule of a listener whose default action is a fixed response.
	routed := func(w *World) (*fakeaws.TargetGroup, *fakeaws.Listener, *fakeaws.ListenerRule) {
		ip := w.A.ENI().IP
		group := w.VPC.TargetGroup("web", 80).Register(ip)
		listener := w.VPC.ApplicationLoadBalancer("web", w.A, w.B).Listen(80)
		r := listener.Rule(10, group)
		w.Store("app", append(Declare(group, ip), listener.Record("aws_lb_listener.web"), r.Record("aws_lb_listener_rule.web"))...)
		w.Quiet()
		return group, listener, r
	}
	Cases{
		"deleted": func(w *World) {
			_, listener := served(w)
			listener.Delete()
			in := w.Incident(w.Expect(Critical(rule, listener.ARN)))
			w.Equal("path", in.Paths[0].Status, results.StatusBroken)
			w.Equal("impact", in.Impact, "Requests through load balancer `edge` cannot reach execute-api in "+w.VPC.ID+".")
		},
		"created again by hand": func(w *World) {
			l, listener := served(w)
			listener.Delete()
			l.Balancer.Listen(443, l.Group)
			w.Equal("path", w.Incident(w.Expect(Warning(rule, listener.ARN))).Paths[0].Status, results.StatusOK)
		},
		"a fixed response": func(w *World) {
			_, listener := served(w)
			w.Expect(Critical(rule, listener.Forward().ARN))
		},
		"failed over to a group that is healthy, and then is not": func(w *World) {
			_, listener := served(w)
			other := standby(w)
			w.Equal("path", w.Incident(w.Expect(Warning(rule, listener.Forward(other).ARN))).Paths[0].Status, results.StatusDegraded)
			other.SetHealth("unhealthy")
			w.Expect(Critical(rule, listener.ARN))
		},
		"it shares the traffic with another group": func(w *World) {
			l, listener := served(w)
			listener.Forward(l.Group, standby(w))
			w.Quiet()
		},
		"a controller swapped the groups": func(w *World) {
			l, listener := served(w)
			w.Store("app", ECSService(l.Group))
			listener.Forward(w.VPC.TargetGroup("green", 443))
			w.Quiet()
		},
		"its group has no declared target": func(w *World) {
			group := w.VPC.TargetGroup("pods", 80).Register(w.A.ENI().IP)
			listener := w.VPC.LoadBalancer("pods", w.A).Listen(80, group)
			w.Store("app", append(Declare(group), listener.Record("aws_lb_listener.pods"))...)
			listener.Delete()
			w.Expect(Critical(rule, listener.ARN))
		},
		"a rule is deleted, and then created again by hand": func(w *World) {
			group, listener, r := routed(w)
			r.Delete()
			w.Expect(Critical(rule, r.ARN))
			listener.Rule(20, group)
			w.Expect(Warning(rule, r.ARN))
		},
		"a rule goes with its listener": func(w *World) {
			_, listener, r := routed(w)
			listener.Delete()
			w.Equal("cause", w.Incident(w.Expect(Critical(rule, r.ARN, listener.ARN))).Resource, listener.ARN)
		},
		"a denied call blinds this rule alone": func(w *World) {
			l, listener := served(w)
			listener.Forward(l.Group)
			l.Group.Deregister(l.IPs[0])
			missing := w.First(w.Audit(), "target-missing")
			listener.Forward()
			dropped := w.First(w.Audit(), rule)
			l.Group.Register(l.IPs[0])
			w.Deny("DescribeListeners")
			report := w.Expect(Gap("access-denied"))
			w.Equal("fates", []judge.Fate{report.FateOf(missing), report.FateOf(dropped)}, []judge.Fate{judge.FateFixed, judge.FateUnknown})
		},
	}.Run(t)
}
