package rules_test

import (
	"strings"
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestDNSAliasDangling(t *testing.T) {
	const rule, name = "dns-alias-dangling", "api.corp.internal"
	Cases{
		"an endpoint was replaced, and no state records the zone": func(w *World) {
			n := newNamed(w)
			w.Store("dns", n.zone.Alias("api", n.Endpoint.DNSName).Record("aws_route53_record.api"))
			w.Quiet()
			n.Endpoint.Delete()
			fresh := w.VPC.Endpoint(n.Endpoint.Service[strings.LastIndex(n.Endpoint.Service, ".")+1:], w.A)
			w.Store("network", fresh.Record("aws_vpc_endpoint.api"))
			fixMentions(w, w.Incident(w.Expect(Critical(rule, "api.corp.internal"))), fresh.DNSName)

			n.zone.SetVPCs(NewNetwork(w.Home, "10.7").VPC)
			w.Equal("not verified", notVerifiedResources(w.Quiet()), []string{"api.corp.internal"})
		},
		"a load balancer was replaced, and no state records the zone": func(w *World) {
			old := w.VPC.LoadBalancer("edge", w.A)
			w.Store("dns", w.Home.HostedZone("corp.internal", w.VPC).Alias("api", old.DNSName).Record("aws_route53_record.api"))
			old.Delete()
			w.Store("edge", w.VPC.LoadBalancer("edge", w.A).Record("aws_lb.edge"))
			w.Expect(Critical(rule, "api.corp.internal"))
			w.Deny("GetHostedZone")
			w.Expect(Gap("access-denied"))
		},
		"a recorded endpoint is gone": func(w *World) {
			n := newNamed(w)
			n.storeDNS(w, n.zone.Alias("api", n.Endpoint.DNSName))
			w.Quiet()
			n.Endpoint.Delete()
			w.Incident(w.Expect(Critical("endpoint-missing", n.Endpoint.ID), Warning("eni-dangling", n.ENIs...), Critical(rule, name)))
		},
		"an endpoint was replaced, and its state has forgotten it": func(w *World) {
			n := newNamed(w)
			n.storeDNS(w, n.zone.RecordSet("api", "CNAME", n.Endpoint.DNSName))
			n.Endpoint.Delete()
			n.Endpoint = w.VPC.Endpoint("sqs", w.A, w.B)
			n.refresh(w)
			report := w.Expect(Critical(rule, name))
			fixMentions(w, w.Incident(report), " to "+n.Endpoint.DNSName)
			w.Equal("stages", dnsStages(report), []string{name + " broken on broken"})
		},
		"a load balancer was replaced under its name": func(w *World) {
			n, old := newNamed(w), w.VPC.ApplicationLoadBalancer("web", w.A, w.B)
			n.storeDNS(w, n.zone.Alias("api", "dualstack."+old.DNSName))
			old.Delete()
			fresh := w.VPC.ApplicationLoadBalancer("web", w.A, w.B)
			w.Store("web", fresh.Record("aws_lb.web"))
			fixMentions(w, w.Incident(w.Expect(Critical(rule, name))), " to "+fresh.DNSName)
		},
		"memory knows a load balancer that no state records": func(w *World) {
			zone, lb := w.Home.HostedZone("example.com"), w.VPC.LoadBalancer("k8s-ingress", w.A)
			w.Store("dns", zone.Alias("api", lb.DNSName).Record("aws_route53_record.api"), w.Anchor())
			w.Equal("not verified", notVerifiedResources(w.Quiet()), []string{})
			rememberOwners(w)
			lb.Delete()
			before := w.Expect(Critical(rule, "api.example.com"))
			rememberOwners(w)
			w.Expect(Critical(rule, "api.example.com"))

			w.Remembered = nil
			report := w.Quiet()
			w.Equal("not verified", notVerifiedResources(report), []string{"api.example.com"})
			w.NoneEnded("without memory", before, report)
		},
		"only a zonal name minds that its endpoint moved": func(w *World) {
			n := newNamed(w)
			zonal := func(zone string) string { return strings.Replace(n.Endpoint.DNSName, ".", "-"+zone+".", 1) }
			n.storeDNS(w, n.zone.Alias("api", n.Endpoint.DNSName), n.zone.Alias("a", zonal(w.A.Zone)), n.zone.Alias("b", zonal(w.B.Zone)))
			n.Endpoint.Move(w.A2, w.C)
			n.refresh(w)
			w.Equal("stages", dnsStages(w.Expect(Critical(rule, "b.corp.internal"))),
				[]string{"a.corp.internal ok on degraded", name + " ok on degraded", "b.corp.internal broken on degraded"})
		},
		"it was corrected by hand": func(w *World) {
			n := newNamed(w)
			record := n.zone.Alias("api", n.Endpoint.DNSName)
			n.storeDNS(w, record)
			n.Endpoint.Delete()
			n.Endpoint = w.VPC.Endpoint("sqs", w.A, w.B)
			n.refresh(w)
			record.SetAlias(n.Endpoint.DNSName)
			report := w.Expect(Info(rule, name), Warning("dns-record-mismatch", name))
			w.Incident(report)
			w.Equal("stages", dnsStages(report), []string{name + " ok on ok"})
		},
		"names of other parties, and of classic load balancers": func(w *World) {
			n, theirs := newNamed(w), NewNetwork(w.Stranger(), "10.7")
			const classic = "old-123.us-east-1.elb.amazonaws.com"
			elsewhere := NewNetwork(w.Home, "10.8")
			w.Store("web", elsewhere.VPC.LoadBalancer("web", elsewhere.A).Record("aws_lb.web"), Holding("aws_elb.old", "dns_name", classic))
			n.storeDNS(w, n.zone.Alias("a", theirs.VPC.Endpoint("sns", theirs.A).DNSName), n.zone.Alias("b", theirs.VPC.LoadBalancer("web", theirs.A).DNSName),
				n.zone.Alias("c", classic))
			w.Equal("not verified", notVerifiedResources(w.Quiet()), []string{"a.corp.internal", "b.corp.internal", "c.corp.internal"})
		},
	}.Run(t)
}
