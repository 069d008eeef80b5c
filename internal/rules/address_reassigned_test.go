package rules_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestAddressReassigned(t *testing.T) {
	const rule = "address-reassigned"
	Cases{
		"a stranger takes an endpoint's address": func(w *World) {
			n := newNamed(w)
			n.storeDNS(w, n.zone.RecordSet("api", "A", n.IPs[0]))
			n.Endpoint.Move(w.A2, w.B2)
			w.A.ENI(n.IPs[0])
			report := w.Expect(n.Stale(), Critical(rule, n.IPs[0]))
			w.Equal("cause", w.Incident(report).Resource, n.Endpoint.ID)
			w.Equal("stages", dnsStages(report), []string{"api.corp.internal broken on broken"})
		},
		"another team's managed ENI takes it, and only memory knows": func(w *World) {
			n := newNamed(w)
			group := w.VPC.SecurityGroup("app").SetIngress(AllowOut(n.IPs[0])...)
			w.Store("app", group.Record("aws_security_group.app"))
			rememberOwners(w)
			n.Endpoint.Move(w.A2, w.B2)
			n.refresh(w)
			w.Store("batch", w.A.ENI(n.IPs[0]).Record("aws_network_interface.worker"))
			w.Expect(Warning(rule, n.IPs[0]))
			rememberOwners(w)
			w.Expect(Warning(rule, n.IPs[0]))
		},
		"a successor has it": func(w *World) {
			n := newNamed(w)
			n.storeDNS(w, n.zone.RecordSet("api", "A", n.IPs[0]))
			rememberOwners(w)
			n.Endpoint.Delete()
			n.Endpoint = w.VPC.Endpoint("sqs", w.A).SetIP(w.A, n.IPs[0])
			n.refresh(w)
			w.Quiet()
		},
		"the record depends on the new owner": func(w *World) {
			n := newNamed(w)
			record := n.zone.RecordSet("api", "A", n.IPs[0])
			n.storeDNS(w, record)
			rememberOwners(w)
			n.Endpoint.Move(w.A2, w.B2)
			n.refresh(w)
			w.Store("dns", n.zone.Record("aws_route53_zone.corp"), w.A.ENI(n.IPs[0]).Record("aws_network_interface.proxy"),
				record.Record("aws_route53_record.api").DependsOn("aws_network_interface.proxy"))
			w.Quiet()
		},
	}.Run(t)
}
