package rules_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestBalancerMismatch(t *testing.T) {
	const rule = "balancer-mismatch"
	// oneZone is a network load balancer in two zones, with its only target in the first.
	oneZone := func(w *World) (*fakeaws.LoadBalancer, *fakeaws.TargetGroup, func()) {
		server := w.A2.ENI()
		group := w.VPC.TargetGroup("db", 5432).Register(server.IP)
		lb := w.VPC.LoadBalancer("db", w.A, w.B).Forward(group)
		return lb, group, func() {
			w.Store("db", append(Declare(group, server.IP), lb.Record("aws_lb.db"), lb.Listeners()[0].Record("aws_lb_listener.db"))...)
		}
	}
	Cases{
		"its group is swapped for a closed one": func(w *World) {
			s := w.StoreSite()
			s.Balancer.SetSecurityGroups(w.VPC.SecurityGroup("closed"))
			s.Group.SetHealth("healthy")
			w.Paths(w.Expect(Critical(rule, s.Balancer.ARN)), "target-group broken at way-in")
		},
		"it only gains a subnet": func(w *World) {
			lb, _, store := oneZone(w)
			store()
			w.Paths(w.Expect(Info(rule, lb.Move(w.A, w.B, w.C).ARN)))
		},
		"it leaves a zone without targets, and then the zone with them": func(w *World) {
			lb, _, store := oneZone(w)
			store()
			w.Paths(w.Expect(Warning(rule, lb.Move(w.A).ARN)))
			w.Paths(w.Expect(Critical(rule, lb.Move(w.B).ARN)), "target-group broken at way")
		},
		"cross-zone is asked about only where a zone has no healthy target": func(w *World) {
			lb, group, store := oneZone(w)
			lb.SetCrossZone(true)
			store()
			w.Expect(Warning(rule, lb.SetCrossZone(false).ARN))
			other := w.B2.ENI()
			w.Store("more", group.Register(other.IP).RecordTarget("aws_lb_target_group_attachment.more", other.IP))
			w.Cloud.ResetCalls()
			w.Quiet()
			w.Equal("calls", w.Cloud.Calls("DescribeLoadBalancerAttributes"), 0)
		},
		"enforcement shuts PrivateLink out": func(w *World) {
			lb, _, store := oneZone(w)
			lb.SetSecurityGroups(w.VPC.SecurityGroup("no inbound")).SetPrivateLinkEnforcement(false)
			store()
			w.Store("service", w.Home.EndpointService(lb).Record("aws_vpc_endpoint_service.db"))
			w.Paths(w.Quiet())
			w.Paths(w.Expect(Critical(rule, lb.SetPrivateLinkEnforcement(true).ARN)), "target-group broken at way-in")
		},
		"a lookup is not compared": func(w *World) {
			lb := w.VPC.LoadBalancer("theirs", w.A, w.B)
			w.Store("app", lb.Record("data.aws_lb.theirs"))
			lb.Move(w.A)
			w.Quiet()
		},
	}.Run(t)
}
