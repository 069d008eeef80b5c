package reconcile_test

import (
	"testing"
)

func TestTargetDangling(t *testing.T) {
	cases{
		"a declared address": func(w *world) {
			eni := w.a.ENI()
			w.store("app", declare(w.web(eni.IP), eni.IP)...)
			eni.Delete()
			w.expect(critical("target-dangling", eni.IP))
		},
		"an instance": func(w *world) {
			instance := w.a.Instance()
			w.store("app", declare(w.web().SetType("instance").Register(instance.ID), instance.ID)...)
			instance.SetState("stopped")
			w.quiet()
			instance.Terminate()
			w.expect(critical("target-dangling", instance.ID))
			instance.Purge()
			w.expect(critical("target-dangling", instance.ID))
		},
		"undeclared, in a group that fronts an endpoint": func(w *world) {
			l := w.storeLink(w.link())
			l.group.Register("10.0.1.99")
			w.expect(critical("target-dangling", "10.0.1.99"), warning("target-unmanaged", "10.0.1.99"))
		},
		"undeclared, and once an endpoint's": func(w *world) {
			l := w.link()
			w.store("network", l.upstream()...)
			w.store("edge", declare(l.group)...)
			w.quiet()
			l.endpoint.Move(w.a2, w.b2)
			w.expect(l.stale(), l.dead())
		},
		"undeclared, and once an endpoint's, in a group that a controller fills": func(w *world) {
			l := w.link()
			w.store("network", l.upstream()...)
			w.store("edge", ecsService(l.group))
			l.endpoint.Move(w.a2, w.b2)
			w.a.ENI(l.ips[0])
			w.expect(l.stale())
		},
		"undeclared, in a group that fronts no endpoint": func(w *world) {
			w.store("app", append(declare(w.web("10.0.1.99")), w.vpc.Endpoint("sqs", w.a).Record("aws_vpc_endpoint.sqs"))...)
			w.quiet()
		},
		"draining": func(w *world) {
			l := w.storeLink(w.link())
			l.group.Register("10.0.1.99").Deregister("10.0.1.99")
			w.quiet()
		},
		"draining, though declared": func(w *world) {
			w.store("app", declare(w.web("10.0.1.99").Deregister("10.0.1.99"), "10.0.1.99")...)
			w.expect(critical("target-missing", "10.0.1.99"))
		},
		"secondary and prefix-delegated addresses": func(w *world) {
			eni := w.a.ENI("10.0.1.10", "10.0.1.11").AddPrefix("10.0.1.32/28")
			w.store("app", declare(w.web("10.0.1.11", "10.0.1.40"), "10.0.1.11", "10.0.1.40")...)
			w.quiet()
			eni.Delete()
			w.expect(critical("target-dangling", "10.0.1.11", "10.0.1.40"))
		},
		"IPv6 addresses and prefixes": func(w *world) {
			w.enableIPv6()
			targets := []string{"2001:db8:0:1::a", "2001:db8:0:1:1::5"}
			eni := w.a.ENI("10.0.1.10", targets[0]).AddPrefix("2001:db8:0:1:1::/80")
			w.store("app", declare(w.web().IPv6().Register(targets...), "2001:DB8:0:1:0:0:0:A", targets[1])...)
			w.quiet()
			eni.Delete()
			w.expect(critical("target-dangling", targets...))
		},
		"a secondary block of the VPC": func(w *world) {
			eni := w.vpc.AddCIDR("100.64.0.0/16").Subnet("100.64.1.0/24", "a").ENI()
			w.store("app", declare(w.web(eni.IP), eni.IP)...)
			eni.Delete()
			w.expect(critical("target-dangling", eni.IP))
		},
		"an ALB": func(w *world) {
			alb := w.vpc.LoadBalancer("inner", w.a)
			w.store("app", declare(w.web().SetType("alb").Register(alb.ARN), alb.ARN)...)
			alb.Delete()
			w.quiet()
		},
	}.run(t)
}
