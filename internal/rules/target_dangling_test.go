package rules_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/audittest"
)

func TestTargetDangling(t *testing.T) {
	Cases{
		"a declared address": func(w *World) {
			eni := w.A.ENI()
			w.Store("app", Declare(w.Web(eni.IP), eni.IP)...)
			eni.Delete()
			w.Expect(Critical("target-dangling", eni.IP))
		},
		"an instance": func(w *World) {
			instance := w.A.Instance()
			w.Store("app", Declare(w.Web().SetType("instance").Register(instance.ID), instance.ID)...)
			instance.SetState("stopped")
			w.Quiet()
			instance.Terminate()
			w.Expect(Critical("target-dangling", instance.ID))
			instance.Purge()
			w.Expect(Critical("target-dangling", instance.ID))
		},
		"undeclared, in a group that fronts an endpoint": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Group.Register("10.0.1.99")
			w.Expect(Critical("target-dangling", "10.0.1.99"), Warning("target-unmanaged", "10.0.1.99"))
		},
		"undeclared, and once an endpoint's": func(w *World) {
			l := w.Link()
			w.Store("network", l.Upstream()...)
			w.Store("edge", Declare(l.Group)...)
			w.Quiet()
			l.Endpoint.Move(w.A2, w.B2)
			w.Expect(l.Stale(), l.Dead())
		},
		"undeclared, and once an endpoint's, in a group that a controller fills": func(w *World) {
			l := w.Link()
			w.Store("network", l.Upstream()...)
			w.Store("edge", ECSService(l.Group))
			l.Endpoint.Move(w.A2, w.B2)
			w.A.ENI(l.IPs[0])
			w.Expect(l.Stale())
		},
		"undeclared, in a group that fronts no endpoint": func(w *World) {
			w.Store("app", append(Declare(w.Web("10.0.1.99")), w.VPC.Endpoint("sqs", w.A).Record("aws_vpc_endpoint.sqs"))...)
			w.Quiet()
		},
		"draining": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Group.Register("10.0.1.99").Deregister("10.0.1.99")
			w.Quiet()
		},
		"draining, though declared": func(w *World) {
			w.Store("app", Declare(w.Web("10.0.1.99").Deregister("10.0.1.99"), "10.0.1.99")...)
			w.Expect(Critical("target-missing", "10.0.1.99"))
		},
		"secondary and prefix-delegated addresses": func(w *World) {
			eni := w.A.ENI("10.0.1.10", "10.0.1.11").AddPrefix("10.0.1.32/28")
			w.Store("app", Declare(w.Web("10.0.1.11", "10.0.1.40"), "10.0.1.11", "10.0.1.40")...)
			w.Quiet()
			eni.Delete()
			w.Expect(Critical("target-dangling", "10.0.1.11", "10.0.1.40"))
		},
		"IPv6 addresses and prefixes": func(w *World) {
			w.EnableIPv6()
			targets := []string{"2001:db8:0:1::a", "2001:db8:0:1:1::5"}
			eni := w.A.ENI("10.0.1.10", targets[0]).AddPrefix("2001:db8:0:1:1::/80")
			w.Store("app", Declare(w.Web().IPv6().Register(targets...), "2001:DB8:0:1:0:0:0:A", targets[1])...)
			w.Quiet()
			eni.Delete()
			w.Expect(Critical("target-dangling", targets...))
		},
		"a secondary block of the VPC": func(w *World) {
			eni := w.VPC.AddCIDR("100.64.0.0/16").Subnet("100.64.1.0/24", "a").ENI()
			w.Store("app", Declare(w.Web(eni.IP), eni.IP)...)
			eni.Delete()
			w.Expect(Critical("target-dangling", eni.IP))
		},
		"an ALB": func(w *World) {
			alb := w.VPC.LoadBalancer("inner", w.A)
			w.Store("app", Declare(w.Web().SetType("alb").Register(alb.ARN), alb.ARN)...)
			alb.Delete()
			w.Quiet()
		},
	}.Run(t)
}
