package rules_test

import (
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestDNSRecordMismatch(t *testing.T) {
	const rule = "dns-record-mismatch"
	// link stores a path through a load balancer, and its names.
	link := func(w *World) Names {
		l := w.StoreLink(w.Link())
		names := w.Names(l)
		w.Store("dns", append(names.DNS(), l.Balancer.Record("aws_lb.edge"))...)
		return names
	}
	Cases{
		"a record is gone": func(w *World) {
			names := link(w)
			w.Equal("stages", dnsStages(w.Quiet()), []string{AliasName + " ok on ok", AddressesName + " ok on ok"})
			names.Alias.Delete()
			incident := w.Incident(w.Expect(Critical(rule, AliasName)))
			if len(incident.Paths) != 1 || !strings.HasPrefix(incident.Paths[0].Name, AliasName+" > ") || !strings.Contains(incident.Impact, AliasName) {
				w.Errorf("the incident does not tell its path: %+v", incident)
			}
		},
		"a name is only on the paths that host rules send it to": func(w *World) {
			lb, zone := w.VPC.ApplicationLoadBalancer("shared", w.A, w.B), w.Home.HostedZone("corp.internal", w.VPC)
			listener := lb.Listen(80)
			records := []fakeaws.Resource{lb.Record("aws_lb.shared"), listener.Record("aws_lb_listener.http"), zone.Record("aws_route53_zone.corp")}
			var sets []*fakeaws.RecordSet
			for i, name := range []string{"shop", "blog"} {
				target := w.A.ENI().IP
				group := w.VPC.TargetGroup(name, 80).Register(target)
				sets = append(sets, zone.Alias(name, lb.DNSName))
				records = append(records, append(Declare(group, target), sets[i].Record("aws_route53_record."+name),
					listener.Rule(i+1, group).SetHosts(name+".*").Record("aws_lb_listener_rule."+name))...)
			}
			w.Store("web", records...)
			sets[0].Delete()
			w.Equal("stages", dnsStages(w.Expect(Critical(rule, "shop.corp.internal"))), []string{"blog.corp.internal ok on ok", "shop.corp.internal broken on broken"})
		},
		"its zone is gone": func(w *World) {
			zone := link(w).Zone
			zone.Delete()
			w.Incident(w.Expect(Critical(rule, AliasName, AddressesName), Critical("dns-zone-mismatch", zone.ID)))
		},
		"it has other values": func(w *World) {
			link(w).Addresses.SetValues("10.0.3.9")
			w.Equal("stages", dnsStages(w.Expect(Warning(rule, AddressesName))), []string{AliasName + " ok on ok", AddressesName + " degraded on degraded"})
		},
		"sets of one name are told apart": func(w *World) {
			n := newNamed(w)
			idle := n.zone.Weighted("api", "A", "green", 0, n.IPs[1])
			n.storeDNS(w, n.zone.Weighted("api", "A", "blue", 100, n.IPs[0]), idle)
			idle.Delete()
			w.Expect(Warning(rule, "api.corp.internal"))
		},
		"case, dots, wildcards and dualstack": func(w *World) {
			n := newNamed(w)
			record := n.zone.Alias("*.api", n.Endpoint.DNSName)
			w.Store("dns", n.zone.Record("aws_route53_zone.corp"), record.Record("aws_route53_record.api").With("fqdn", `\052.API.corp.internal.`))
			record.SetAlias("dualstack." + strings.ToUpper(n.Endpoint.DNSName) + ".")
			w.Equal("stages", dnsStages(w.Quiet()), []string{"*.api.corp.internal ok on ok"})
		},
		"any record of a private zone is compared": func(w *World) {
			n := newNamed(w)
			record := n.zone.RecordSet("mail", "CNAME", "mail.example.com")
			n.storeDNS(w, record)
			record.SetValues("other.example.com")
			w.Expect(Warning(rule, "mail.corp.internal"))
			record.Delete()
			w.Expect(Critical(rule, "mail.corp.internal"))
			n.zone.RecordSet("*", "CNAME", "mail.example.com")
			w.Expect(Warning(rule, "mail.corp.internal"))
		},
		"something keeps a record on no path up to date": func(w *World) {
			n, old := newNamed(w), w.C.ENI()
			record := n.zone.RecordSet("host", "A", old.IP)
			n.storeDNS(w, record)
			record.SetValues(w.C.ENI().IP)
			old.Delete()
			w.Expect(Info(rule, "host.corp.internal"), Info("address-dangling", old.IP))
		},
		"a public record on no path is not even read": func(w *World) {
			n := newNamed(w)
			n.zone = w.Home.HostedZone("example.com")
			record := n.zone.RecordSet("host", "A", w.A.ENI().IP)
			n.storeDNS(w, record)
			record.Delete()
			w.Quiet()
			w.Equal("calls", w.Cloud.CallCounts()["ListResourceRecordSets"], 0)
		},
		"a zone in none of the likely accounts is not verified": func(w *World) {
			n := newNamed(w)
			n.zone = w.Stranger().HostedZone("corp.internal", w.VPC)
			n.storeDNS(w, n.zone.Alias("api", n.Endpoint.DNSName))
			report := w.Quiet()
			w.Equal("not verified", notVerifiedResources(report), []string{n.zone.ID, "api.corp.internal"})
			w.Equal("stages", dnsStages(report), []string{"api.corp.internal unknown on unknown"})
		},
		"a zone in the caller's account serves another's endpoint": func(w *World) {
			theirs := NewNetwork(w.Other(), "10.7")
			endpoint := theirs.VPC.Endpoint("sqs", theirs.A)
			record := w.Home.HostedZone("corp.internal", theirs.VPC).Alias("api", endpoint.DNSName)
			w.Store("app", endpoint.Record("aws_vpc_endpoint.api"), record.Record("aws_route53_record.api").Alias("dns"))
			w.Equal("stages", dnsStages(w.Quiet()), []string{"api.corp.internal ok on ok"})
		},
	}.Run(t)
}
