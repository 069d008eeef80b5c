package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestTargetBlocked(t *testing.T) {
	// guarded is a path whose load balancer and endpoint each have a security group, with nothing let in yet.
	guarded := func(w *World) (l *Link, balancer, endpoint *fakeaws.SecurityGroup) {
		l, balancer, endpoint = w.Link(), w.VPC.SecurityGroup("edge"), w.VPC.SecurityGroup("vpce")
		l.Balancer.SetSecurityGroups(balancer)
		l.Endpoint.SetSecurityGroups(endpoint)
		return w.StoreLink(l), balancer, endpoint
	}
	blocked := func(w *World, l *Link, want string) {
		w.Helper()
		r := w.Expect(Critical("target-blocked", l.Group.ID), Critical("target-group-down", l.Group.ID))
		if in := w.Incident(r); !strings.HasSuffix(in.Cause, want) {
			w.Errorf("the cause is %q, and should end in %q", in.Cause, want)
		}
	}
	all := Cases{
		"inbound": func(w *World) {
			l, _, sg := guarded(w)
			sg.SetIngress(fakeaws.TCP(80, w.VPC.CIDR), fakeaws.TCP(443, w.C.CIDR), fakeaws.TCP(443, sg.ID), fakeaws.TCP(443, w.Home.PrefixList("p", "10.7.0.0/16").ID),
				fakeaws.FirewallRule{Protocol: "udp", ToPort: 65535, Peer: "0.0.0.0/0"})
			blocked(w, l, fmt.Sprintf("security group %s has no inbound rule for TCP port 443 from 10.0.1.0/24 and 10.0.2.0/24.", sg.ID))
		},
		"outbound": func(w *World) {
			l, out, in := guarded(w)
			in.SetIngress(fakeaws.TCP(443, out.ID))
			out.SetEgress(fakeaws.TCP(443, "10.0.3.0/24"))
			blocked(w, l, fmt.Sprintf("security group %s has no outbound rule for TCP port 443 to %s/32 and %s/32.", out.ID, l.IPs[0], l.IPs[1]))
		},
		"the health check's own port": func(w *World) {
			l, _, sg := guarded(w)
			sg.SetIngress(fakeaws.TCP(443, w.VPC.CIDR))
			l.Group.SetHealthCheckPort(8080)
			w.StoreLink(l)
			// The group fails open, and its traffic gets through.
			report := w.Paths(w.Expect(Warning("target-blocked", l.Group.ID), Critical("target-group-down", l.Group.ID)), "target-group degraded at way")
			w.Mentions(w.Incident(report).Cause, "TCP port 8080 from 10.0.1.0/24 and 10.0.2.0/24.")
		},
		"a rule for a node's old address, and then for the real ones": func(w *World) {
			l, _, sg := guarded(w)
			sg.SetIngress(fakeaws.TCP(443, "10.0.1.77/32"), fakeaws.TCP(443, "10.0.2.77/32"))
			w.Expect(Critical("target-blocked", l.Group.ID), Critical("target-group-down", l.Group.ID))
			nodes := l.Balancer.ENIs()
			sg.SetIngress(fakeaws.TCP(443, nodes[0].IP+"/32"), fakeaws.TCP(443, nodes[1].IP+"/32"))
			l.Group.SetHealth("unhealthy")
			w.Expect(Critical("target-group-down", l.Group.ID))
		},
		"an ACL that no state records": func(w *World) {
			server := w.A2.ENI()
			group := w.Web(server.IP).SetHealth("unhealthy")
			w.Store("web", Declare(group, server.IP)...)
			acl := w.VPC.NetworkACL(w.A2)
			w.Mentions(w.First(w.Expect(Critical("target-blocked", group.ID), Info("target-group-down", group.ID)), "target-blocked").Message, acl.ID)
		},
		"a recorded instance": func(w *World) {
			server := w.A.Instance()
			group := w.Web(server.ID).SetType("instance")
			server.ENI.SetSecurityGroups(w.VPC.SecurityGroup("closed"))
			w.Store("web", append(Declare(group, server.ID), server.Record("aws_instance.web"))...)
			w.Equal("findings", w.First(w.Audit(), "target-blocked").Resource, group.ID)
		},
		"healthy targets cost no call": func(w *World) {
			l, _, _ := guarded(w)
			l.Group.SetHealth("healthy")
			w.Quiet()
			w.Equal("calls", w.Cloud.Calls("DescribeSecurityGroups"), 0)
		},
		"not permitted": func(w *World) {
			l, _, _ := guarded(w)
			before := w.Audit()
			w.Deny("DescribeSecurityGroups")
			w.NoneEnded("denied", before, w.Expect(Gap("access-denied"), Critical("target-group-down", l.Group.ID)))
		},
	}
	// In each of these the targets fail for some other reason.
	for name, open := range map[string]func(w *World, l *Link, balancer *fakeaws.SecurityGroup) fakeaws.FirewallRule{
		"all traffic": func(*World, *Link, *fakeaws.SecurityGroup) fakeaws.FirewallRule {
			return fakeaws.AllTraffic("0.0.0.0/0")
		},
		"the load balancer's group": func(_ *World, _ *Link, sg *fakeaws.SecurityGroup) fakeaws.FirewallRule {
			return fakeaws.TCP(443, sg.ID)
		},
		"a prefix list": func(w *World, _ *Link, _ *fakeaws.SecurityGroup) fakeaws.FirewallRule {
			return fakeaws.TCP(443, w.Home.PrefixList("p", "10.0.0.0/8").ID)
		},
		"an unreadable prefix list": func(w *World, _ *Link, _ *fakeaws.SecurityGroup) fakeaws.FirewallRule {
			w.Deny("GetManagedPrefixListEntries")
			return fakeaws.TCP(443, w.Home.PrefixList("p", "10.7.0.0/16").ID)
		},
		"a second load balancer": func(w *World, l *Link, _ *fakeaws.SecurityGroup) fakeaws.FirewallRule {
			w.VPC.LoadBalancer("second", w.A2, w.B2).Forward(l.Group)
			return fakeaws.TCP(443, "10.0.8.0/21")
		},
	} {
		all["quiet for "+name] = func(w *World) {
			l, balancer, endpoint := guarded(w)
			endpoint.SetIngress(open(w, l, balancer))
			l.Group.SetHealth("unhealthy")
			want := Critical("target-group-down", l.Group.ID)
			if name == "an unreadable prefix list" {
				want = append(want, Gap("access-denied")...)
			}
			w.Expect(want)
		}
	}
	all.Run(t)
}
