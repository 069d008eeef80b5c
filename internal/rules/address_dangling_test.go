package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestAddressDangling(t *testing.T) {
	const rule = "address-dangling"
	Cases{
		"a moved endpoint is one incident with every holder": func(w *World) {
			l := w.StoreLink(w.Link())
			names := w.Names(l)
			l.Balancer.SetSecurityGroups(names.Firewall)
			list := w.Home.PrefixList("api", l.IPs[0]+"/32")
			w.Store("dns", names.DNS()...)
			w.Store("firewall", append(names.Rules(), list.Record("aws_ec2_managed_prefix_list.api"))...)
			w.Quiet()

			l.Endpoint.Move(w.A2, w.B2)
			report := w.Expect(l.Stale(), l.Dead(), Critical(rule, l.IPs...), Warning(rule, l.IPs...), Warning(rule, l.IPs[0]))
			incident := w.Incident(report)
			fixMentions(w, incident, "aws_route53_record.direct", "aws_vpc_security_group_egress_rule.api", "aws_ec2_managed_prefix_list.api",
				"change "+l.IPs[0]+" to "+l.Endpoint.IPs()[0])
			if fix := strings.Join(incident.Fix, "\n"); strings.Contains(fix, "wait target-in-service") {
				w.Errorf("the fix waits for targets that the old rules block:\n%s", fix)
			}
		},
		"the fix keeps the move that a record is about to follow": func(w *World) {
			n := newNamed(w)
			w.Store("dns", n.zone.Record("aws_route53_zone.corp"),
				n.zone.RecordSet("api", "A", n.IPs[0]).Record("aws_route53_record.api").DependsOn("data.terraform_remote_state.network"))
			n.Endpoint.Move(w.A2, w.B2)
			var plans []string
			for _, step := range w.Incident(w.Expect(n.Stale(), Critical(rule, n.IPs[0]))).Steps {
				if step.Kind == results.StepPlan {
					plans = append(plans, fmt.Sprint(step.State, " ", strings.Contains(strings.Join(step.Commands, " "), "-refresh-only"),
						" ", strings.Contains(strings.Join(step.Notes, " "), "hard-coded")))
				}
			}
			w.Equal("plans", plans, []string{StateURL("network") + " true false", StateURL("dns") + " false false"})
		},
		"a zone with many VPCs": func(w *World) {
			n := newNamed(w)
			vpcs := []*fakeaws.VPC{w.VPC}
			for i := range 20 {
				vpcs = append(vpcs, w.Stranger().VPC(fmt.Sprintf("10.%d.0.0/16", i+1)))
			}
			n.zone.SetVPCs(vpcs...)
			n.storeDNS(w, n.zone.RecordSet("api", "A", n.IPs[0], "10.0.1.99"))
			w.Equal("not verified", notVerifiedResources(w.Expect(Critical(rule, "10.0.1.99"))), []string{})
		},
		"in a private zone, with the endpoint's state applied and no memory": func(w *World) {
			n := newNamed(w)
			n.storeDNS(w, n.zone.RecordSet("api", "A", n.IPs...))
			w.Equal("stages", dnsStages(w.Quiet()), []string{"api.corp.internal ok on ok"})
			n.Endpoint.Move(w.A2, w.B2)
			n.refresh(w)
			w.Incident(w.Expect(Critical(rule, n.IPs...)))
		},
		"a state that holds nothing but the record": func(w *World) {
			n := newNamed(w)
			w.Store("dns", n.zone.RecordSet("api", "A", n.IPs...).Record("aws_route53_record.api"))
			w.Equal("stages", dnsStages(w.Quiet()), []string{"api.corp.internal ok on ok"})
			n.Endpoint.Move(w.A2, w.B2)
			w.Incident(w.Expect(n.Stale(), Critical(rule, n.IPs...)))
			n.refresh(w)
			whole := w.Expect(Critical(rule, n.IPs...))
			var parts []results.Finding
			for w.Collect.Shards, w.Collect.Shard = 3, 0; w.Collect.Shard < 3; w.Collect.Shard++ {
				parts = append(parts, w.Audit().Findings...)
			}
			w.Equal("findings of the shards", parts, whole.Findings)
		},
		"one of two addresses degrades the path": func(w *World) {
			n := newNamed(w)
			n.storeDNS(w, n.zone.RecordSet("api", "A", n.IPs...))
			rememberOwners(w)
			n.Endpoint.Move(w.A, w.B2)
			n.refresh(w)
			report := w.Expect(Critical(rule, n.IPs[1]))
			w.Equal("stages", dnsStages(report), []string{"api.corp.internal degraded on degraded"})
			w.Equal("cause", w.Incident(report).Resource, n.Endpoint.ID)
		},
		"in a zone that only AWS places": func(w *World) {
			zone := w.Home.HostedZone("corp.internal", w.VPC)
			w.Store("dns", zone.RecordSet("db", "A", "10.0.1.99").Record("aws_route53_record.db"), w.Anchor())
			w.Expect(Critical(rule, "10.0.1.99"))
		},
		"in a public zone, only if its owner is known": func(w *World) {
			n := newNamed(w)
			n.zone.SetVPCs()
			n.storeDNS(w, n.zone.RecordSet("api", "A", n.IPs[0], "10.0.1.99", "198.51.100.1"))
			w.Equal("not verified", notVerifiedResources(w.Quiet()), []string{"10.0.1.99"})
			n.Endpoint.Move(w.A2, w.B2)
			w.Expect(n.Stale(), Critical(rule, n.IPs[0]))
		},
		"a Resolver rule is critical, and anything else a warning": func(w *World) {
			eni := w.A.ENI()
			w.Store("app", eni.Record("aws_network_interface.dns"), w.A.Record("aws_subnet.a"), fakeaws.Output("server", eni.IP),
				w.VPC.ResolverEndpoint(w.B).Rule("corp.example", eni.IP).Record("aws_route53_resolver_rule.corp"),
				Holding("aws_vpc_dhcp_options.main", "domain_name_servers", []string{eni.IP, "10.0.0.2", "10.0.1.77"}))
			w.Quiet()
			eni.Delete()
			w.Incident(w.Expect(Warning("eni-dangling", eni.ID), Critical(rule, eni.IP), Warning(rule, eni.IP, eni.IP)))
		},
		"memory knows an owner that no state records": func(w *World) {
			database := w.A.ENI().SetDescription("RDSNetworkInterface")
			group := w.VPC.SecurityGroup("app").SetEgress(AllowOut(database.IP, "10.0.1.99")...)
			w.Store("app", group.Record("aws_security_group.app"), w.Anchor())
			rememberOwners(w)
			database.Delete()
			w.Expect(Warning(rule, database.IP))
			w.Remembered = nil
			w.Quiet()
		},
		"a dead standby beside a sound record is a warning": func(w *World) {
			n := newNamed(w)
			primary := n.zone.Failover("api", "A", "PRIMARY", n.IPs...)
			n.storeDNS(w, primary, n.zone.Failover("api", "A", "SECONDARY", "10.0.1.99"), n.zone.Weighted("old", "A", "blue", 0, "10.0.1.98"))
			w.Expect(Warning(rule, "10.0.1.99"), Critical(rule, "10.0.1.98"))
			primary.Delete()
			w.Expect(Critical(rule, "10.0.1.99", "10.0.1.98"), Critical("dns-record-mismatch", "api.corp.internal"))
		},

		"a copy that was corrected by hand is no outage": func(w *World) {
			n := newNamed(w)
			record, group := n.zone.RecordSet("api", "A", n.IPs[0]), w.VPC.SecurityGroup("app").SetEgress(AllowOut(n.IPs[0])...)
			n.storeDNS(w, record)
			w.Store("firewall", group.Record("aws_security_group.app"), group.RecordRule("aws_vpc_security_group_egress_rule.api", AllowOut(n.IPs[0])[0]))
			rememberOwners(w)
			n.Endpoint.Move(w.A2, w.B2)
			n.refresh(w)
			record.SetValues(n.Endpoint.IPs()...)
			group.SetEgress(AllowOut(n.Endpoint.IPs()...)...)
			report := w.Expect(Info(rule, n.IPs[0], n.IPs[0]), Warning("dns-record-mismatch", "api.corp.internal"))
			w.Incident(report)
			w.Equal("stages", dnsStages(report), []string{"api.corp.internal ok on ok"})
		},
		"a group's own list of rules lags": func(w *World) {
			eni := w.A.ENI()
			group := w.VPC.SecurityGroup("app").SetEgress(AllowOut(eni.IP)...)
			w.Store("app", group.Record("aws_security_group.app"), w.Anchor())
			rememberOwners(w)
			eni.Delete()
			group.SetEgress()
			w.Quiet()
		},
		"reserved, delegated, floating and foreign addresses": func(w *World) {
			n := newNamed(w)
			w.A.ENI().AddPrefix("10.0.1.64/28")
			n.storeDNS(w, n.zone.RecordSet("mixed", "A", "10.0.0.2", "10.0.1.1", "10.0.1.255", "10.0.1.70", "10.0.200.9", "192.168.0.9"))
			w.Equal("not verified", notVerifiedResources(w.Quiet()), []string{"10.0.200.9", "192.168.0.9"})
		},
		"the same address in a twin VPC": func(w *World) {
			n, twin := newNamed(w), NewNetwork(w.Home, "10.0")
			twin.A.ENI(n.IPs[0])
			n.zone.SetVPCs(twin.VPC)
			n.storeDNS(w, n.zone.RecordSet("api", "A", n.IPs[0]))
			n.Endpoint.Move(w.A2, w.B2)
			w.Expect(n.Stale())
		},
		"a locked state": func(w *World) {
			n := newNamed(w)
			n.storeDNS(w, n.zone.RecordSet("api", "A", "10.0.1.99"))
			before := w.Expect(Critical(rule, "10.0.1.99"))
			w.Lock("dns")
			w.NoneEnded("locked", before, w.Expect(Gap("state-locked")))
		},
		"an unreadable owner's state resolves nothing": func(w *World) {
			n := newNamed(w)
			w.Store("app", Holding("aws_ssm_document.x", "peer", n.IPs[0]))
			n.Endpoint.Move(w.A2, w.B2)
			before := w.Expect(n.Stale(), Warning(rule, n.IPs[0]))
			w.Damage("network")
			w.NoneEnded("unreadable", before, w.Audit())
		},
		"without leave to read Route 53 it is a gap": func(w *World) {
			n := newNamed(w)
			n.storeDNS(w, n.zone.RecordSet("api", "A", "10.0.1.99"))
			before := w.Expect(Critical(rule, "10.0.1.99"))
			w.Deny("ListResourceRecordSets")
			report := w.Expect(Gap("access-denied"))
			w.NoneEnded("denied", before, report)
			w.Collect.Checks = collect.Checks{inventory.CheckDNS: inventory.Off}
			w.Equal("not verified", notVerifiedResources(w.Quiet()), []string{})
			w.NoneEnded("off", before, w.Quiet())
		},
		"an account that only a copy leads to is no gap": func(w *World) {
			theirs := NewNetwork(w.Stranger(), "10.7")
			zone := w.Home.HostedZone("corp.internal", theirs.VPC)
			w.Collect.AWS.RoleName = ""
			w.Store("dns", zone.Record("aws_route53_zone.corp"), zone.RecordSet("db", "A", "10.7.1.99").Record("aws_route53_record.db"),
				theirs.VPC.Record("data.aws_vpc.theirs"), w.Anchor())
			w.Equal("not verified", notVerifiedResources(w.Quiet()), []string{OtherAccount})
		},
		"shards list what they cannot place once": func(w *World) {
			n := newNamed(w)
			n.storeDNS(w, n.zone.RecordSet("api", "A", "10.0.1.99", "192.168.0.9"), n.zone.Alias("web", "web-0a.elb.us-east-1.amazonaws.com"))
			whole := w.Audit()
			var parts judge.Report
			for w.Collect.Shards, w.Collect.Shard = 3, 0; w.Collect.Shard < 3; w.Collect.Shard++ {
				part := w.Audit()
				parts.Findings, parts.NotVerified = slices.Concat(parts.Findings, part.Findings), slices.Concat(parts.NotVerified, part.NotVerified)
			}
			w.Equal("findings", parts.Findings, whole.Findings)
			w.Equal("not verified", notVerifiedResources(&parts), []string{"192.168.0.9", "web.corp.internal"})
		},
	}.Run(t)
}
