package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestSecurityGroupMismatch(t *testing.T) {
	const rule = "security-group-mismatch"
	office, ssh := fakeaws.TCP(443, "198.51.100.0/24"), fakeaws.TCP(22, "10.0.0.0/16")
	// guarded is an endpoint with private DNS whose group lists the rules. Each is also a resource of the state "spokes".
	guarded := func(w *World, rules ...fakeaws.FirewallRule) *fakeaws.SecurityGroup {
		group := w.VPC.SecurityGroup("vpce").SetIngress(rules...)
		w.VPC.MainRouteTable().Route("10.0.0.0/8", w.VPC.NextHop("vgw").ID)
		w.Store("hub", w.VPC.Record("aws_vpc.hub"), group.Record("aws_security_group.vpce"),
			w.VPC.Endpoint("sqs", w.A).SetPrivateDNS(true).SetSecurityGroups(group).Record("aws_vpc_endpoint.sqs"))
		var standalone []fakeaws.Resource
		for i, r := range rules {
			standalone = append(standalone, group.RecordRule(fmt.Sprintf("aws_vpc_security_group_ingress_rule.spoke[%d]", i), r))
		}
		w.Store("spokes", standalone...)
		return group
	}
	own, spoke := fakeaws.TCP(443, "10.0.0.0/16"), fakeaws.TCP(443, "10.7.0.0/16")
	Cases{
		"healthy, and with an added rule": func(w *World) {
			s := w.StoreSite()
			w.Paths(w.Quiet())
			s.Front.SetIngress(FromAnywhere, ssh)
			w.Paths(w.Quiet())
		},
		"the only way in is revoked": func(w *World) {
			s := w.StoreSite()
			s.Front.SetIngress()
			in := w.Incident(w.Paths(w.Expect(Critical(rule, s.Front.ID)), "target-group broken at way-in"))
			w.Mentions(in.Impact, "no inbound rule for TCP port 443", "shop.corp.internal")
		},
		"the servers' rule is revoked, which is one incident with their failing checks": func(w *World) {
			s := w.StoreSite()
			s.Back.SetIngress()
			in := w.Incident(w.Paths(w.Expect(Critical(rule, s.Back.ID), Info("target-group-down", s.Group.ID)), "target-group broken at way"))
			w.Equal("hope", strings.Contains(in.Impact, "may still get through"), false)
		},
		"it counts though the health checks have not noticed yet": func(w *World) {
			s := w.StoreSite()
			s.Front.SetEgress()
			s.Group.SetHealth("healthy")
			w.Paths(w.Expect(Critical(rule, s.Front.ID)), "target-group broken at way")
		},
		"a wider rule has replaced it": func(w *World) {
			s := w.StoreSite()
			s.Back.SetIngress(fakeaws.AllTraffic(w.VPC.CIDR))
			w.Paths(w.Expect(Info(rule, s.Back.ID)))
		},
		"an inline rule that serves no path is info, and a resource's is a warning": func(w *World) {
			s := w.Site()
			s.Back.SetIngress(s.FromFront(), ssh)
			w.Store("site", s.Records()...)
			standalone := s.Back.RecordRule("aws_security_group_rule.ssh", ssh)
			s.Back.SetIngress(s.FromFront())
			w.Mentions(w.Incident(w.Paths(w.Expect(Info(rule, s.Back.ID)))).Fix[0], "the plan undoes the change")
			w.Store("admin", standalone)
			f := w.First(w.Paths(w.Expect(Warning(rule, s.Back.ID))), rule)
			w.Equal("declared by", []string{f.State, f.Address}, []string{StateURL("admin"), "aws_security_group_rule.ssh"})
		},
		"some clients are lost": func(w *World) {
			s := w.Site()
			s.Front.SetIngress(office, fakeaws.TCP(443, "203.0.113.0/24"))
			w.Store("site", s.Records()...)
			s.Front.SetIngress(office)
			w.Mentions(w.Incident(w.Paths(w.Expect(Warning(rule, s.Front.ID)), "target-group degraded at way-in")).Impact, "203.0.113.0/24")
		},
		"a whole recorded VPC of clients is lost": func(w *World) {
			group := guarded(w, own, spoke)
			group.SetIngress(own)
			w.Paths(w.Expect(Warning(rule, group.ID)), "endpoint degraded at way-in")
			w.Store("spoke", w.Home.VPC("10.7.0.0/16").Record("aws_vpc.spoke"))
			w.Expect(Critical(rule, group.ID))
		},
		"only the entry point's own subnet is left": func(w *World) {
			group := guarded(w, own, fakeaws.TCP(443, w.A.CIDR))
			group.SetIngress(fakeaws.TCP(443, w.A.CIDR))
			w.Paths(w.Expect(Critical(rule, group.ID)), "endpoint broken at way-in")
		},
		"the inline list lags behind a destroyed rule while another remains": func(w *World) {
			group := guarded(w, own, spoke)
			w.Store("spokes", group.SetIngress(own).RecordRule("aws_vpc_security_group_ingress_rule.own", own))
			w.Paths(w.Expect(Info(rule, group.ID)))
		},
		"memory saw it as a resource, and keeps that while it lags": func(w *World) {
			group := guarded(w, own, spoke)
			w.Remember()
			group.SetIngress(own)
			w.Store("spokes", w.Anchor())
			w.Remember()
			w.Paths(w.Expect(Info(rule, group.ID)))
		},
		"a lost mirror closes the path to everyone": func(w *World) {
			group := guarded(w, own, ssh)
			w.Store("spokes", group.SetIngress(ssh).RecordRule("aws_vpc_security_group_ingress_rule.ssh", ssh))
			w.Paths(w.Expect(Critical(rule, group.ID)), "endpoint broken at way-in")
		},
		"a server is given another group": func(w *World) {
			s := w.StoreSite()
			s.Servers[0].ENI.SetSecurityGroups(w.VPC.SecurityGroup("open").SetIngress(s.FromFront()))
			w.Paths(w.Expect(Info(rule, s.Servers[0].ID)))
			s.Servers[0].ENI.SetSecurityGroups(w.VPC.SecurityGroup("closed"))
			w.Paths(w.Expect(Warning(rule, s.Servers[0].ID)), "target-group degraded at way")
		},
		"the tasks of an ECS service are cut off": func(w *World) {
			s := w.Site()
			tasks := w.VPC.TargetGroup("tasks", 8080).Register(w.A2.ENI().SetSecurityGroups(s.Back).IP)
			s.Listener.Forward(tasks)
			w.Store("site", append(s.Records(), tasks.Record("aws_lb_target_group.tasks"), ECSService(tasks))...)
			w.Paths(w.Quiet())
			s.Back.SetIngress()
			w.Paths(w.Expect(Critical(rule, s.Back.ID)), "target-group broken at way")
		},
		"a target that sees its clients loses them, while its checks pass": func(w *World) {
			server, checks := w.A2.Instance(), fakeaws.TCP(80, "10.0.1.0/24")
			guard := w.VPC.SecurityGroup("web").SetIngress(checks, fakeaws.TCP(80, "0.0.0.0/0"))
			server.ENI.SetSecurityGroups(guard)
			group := w.VPC.TargetGroup("web", 80).SetType("instance").PreserveClientIP(true).Register(server.ID)
			w.VPC.LoadBalancer("web", w.A).SetInternetFacing().Forward(group)
			w.Store("web", append(Declare(group, server.ID), guard.Record("aws_security_group.web"))...)
			w.Paths(w.Quiet())
			guard.SetIngress(checks)
			w.Paths(w.Expect(Critical(rule, guard.ID)), "target-group broken at way")
		},
		"a state that is being applied holds it back": func(w *World) {
			group := guarded(w, own)
			w.Lock("spokes")
			group.SetIngress()
			w.Equal("paths down", w.Expect(Gap("state-locked")).Summary.PathsDown, 0)
		},
		"a denied call is no all-clear": func(w *World) {
			w.StoreSite().Front.SetIngress()
			before := w.Audit()
			w.Deny("DescribeSecurityGroups")
			w.NoneEnded("denied", before, w.Paths(w.Expect(Gap("access-denied")), "target-group unknown"))
		},
		"the check is off": func(w *World) {
			w.StoreSite().Front.SetIngress()
			w.Collect.Checks = collect.Checks{"firewall": "off"}
			w.Equal("checks off", w.Paths(w.Quiet()).Paths[0].ChecksOff, []string{"firewall"})
			w.Equal("calls", w.Cloud.Calls("DescribeSecurityGroups")+w.Cloud.Calls("DescribeNetworkAcls"), 0)
		},
	}.Run(t)
}
