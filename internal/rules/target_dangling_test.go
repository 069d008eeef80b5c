package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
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

func TestTargetOutsideItsVPC(t *testing.T) {
	// spoke targets a hub's address that nothing records, though a state records the hub's VPC.
	spoke := func(w *World) (*fakeaws.ENI, *fakeaws.TargetGroup) {
		hub := NewNetwork(w.Other(), "10.1")
		eni := hub.A.ENI()
		group := w.Web(eni.IP)
		w.Store("hub", hub.VPC.Record("aws_vpc.hub"))
		w.Store("spoke", Declare(group, eni.IP)...)
		return eni, group
	}
	Cases{
		"it is named, with the setting that would verify it": func(w *World) {
			eni, _ := spoke(w)
			listed := w.Quiet().NotVerified
			w.Equal("listed", len(listed), 1)
			w.Equal("advice", listed[0].Advice, fmt.Sprintf(`If it is in a VPC, add {cidr: %s/32, vpc: %s, account: "%s", region: us-east-1} under networks in the config. If not, give its range there with on_premises: true.`,
				eni.IP, eni.Subnet.VPC.ID, OtherAccount))
		},
		"it fails its checks, and the one VPC that contains it has no such ENI": func(w *World) {
			eni, _ := spoke(w)
			eni.Delete()
			f := w.Expect(Critical("target-dangling", eni.IP)).Findings[0]
			eni.Subnet.ENI(eni.IP)
			w.Equal("fate once it is healthy", w.Quiet().FateOf(f), judge.FateFixed)
		},
		"two VPCs contain it": func(w *World) {
			eni, group := spoke(w)
			w.Store("twin", NewNetwork(w.Home, "10.1").VPC.Record("aws_vpc.twin"))
			eni.Delete()
			w.Equal("listed", len(w.Expect(Info("target-group-down", group.ID)).NotVerified), 1)
		},
		"it passes its checks, so it is in another network with the same range": func(w *World) {
			eni, group := spoke(w)
			w.Store("stale", eni.Record("data.aws_network_interface.x").Without("description"))
			eni.Delete()
			group.SetHealth("healthy")
			report := w.Audit()
			w.Equal("dangling", slices.ContainsFunc(report.Findings, func(f results.Finding) bool { return f.Rule == "target-dangling" }), false)
			w.Equal("listed", len(report.NotVerified), 1)
		},
	}.Run(t)
}

func TestOutageBehindALock(t *testing.T) {
	locked := func(w *World, age time.Duration) *Link {
		l := w.StoreLink(w.Link())
		w.Bucket.Lock(StateKey("edge"), fakeaws.OperationApply, time.Now().Add(-age))
		return l
	}
	Cases{
		"a fresh lock excuses it": func(w *World) {
			l := locked(w, 5*time.Minute)
			l.Endpoint.Move(w.A2, w.B2)
			w.Expect(l.Stale(), Gap("state-locked"))
		},
		"an old one does not, and is named": func(w *World) {
			l := locked(w, 20*time.Minute)
			l.Endpoint.Move(w.A2, w.B2)
			report := w.Expect(l.Stale(), l.Dead(), Gap("state-locked"))
			w.Equal("names the lock", strings.Contains(strings.Join(w.Incident(report).Fix, ""), "the apply that locks "+StateURL("edge")), true)
			w.Equal("registers the live addresses", strings.Contains(strings.Join(w.Incident(report).Fix, ""), "--targets Id="+l.Endpoint.IPs()[0]), true)
		},
		"an old one excuses no deleted listener or route": func(w *World) {
			l := w.Link()
			routing := w.Routing(w.C.ENI(), w.Transit(w.Home).Gateway)
			w.Store("edge", slices.Concat(l.Upstream(), l.Downstream(), l.Front(), routing.Records())...)
			w.Bucket.Lock(StateKey("edge"), fakeaws.OperationApply, time.Now().Add(-20*time.Minute))
			listener := l.Balancer.Listeners()[0]
			listener.Delete()
			routing.Default.Delete()
			report := w.Expect(Critical("listener-mismatch", listener.ARN), Critical("route-mismatch", routing.Table.ID), Gap("state-locked"))
			w.Equal("names the lock", strings.Contains(report.Incidents[0].Cause, "lock of "+StateURL("edge")), true)
			w.Equal("down without drift", report.Summary.PathsDown, 0)
		},
		"an old one still excuses differences from the state": func(w *World) {
			l := locked(w, 20*time.Minute)
			l.Group.Deregister(l.IPs[0]).Register(w.A.ENI().IP)
			w.Expect(Gap("state-locked"))
		},
	}.Run(t)
}
