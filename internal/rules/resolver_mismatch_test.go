package rules_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestResolverMismatch(t *testing.T) {
	const rule = "resolver-mismatch"
	forwarding := func(w *World, target string) (*fakeaws.ResolverEndpoint, *fakeaws.ResolverRule) {
		out := w.VPC.ResolverEndpoint(w.A, w.B)
		corp := out.Rule("corp.example", target).Associate(w.VPC)
		w.Store("dns", w.VPC.Record("aws_vpc.main"), out.Record("aws_route53_resolver_endpoint.out"), corp.Record("aws_route53_resolver_rule.corp"),
			corp.RecordAssociation("aws_route53_resolver_rule_association.corp", w.VPC))
		return out, corp
	}
	Cases{
		"the association is lost, and then the rule and the endpoint": func(w *World) {
			out, corp := forwarding(w, "192.168.0.2")
			w.Quiet()
			corp.Disassociate(w.VPC)
			w.Equal("address", w.First(w.Expect(Critical(rule, corp.ID)), rule).Address, "aws_route53_resolver_rule_association.corp")
			corp.Delete()
			out.Delete()
			w.Expect(Critical(rule, corp.ID, corp.ID, out.ID))
		},
		"a target is added, and then replaced": func(w *World) {
			_, corp := forwarding(w, "192.168.0.2")
			w.Expect(Info(rule, corp.SetTargets("192.168.0.2", "192.168.0.3").ID))
			w.Expect(Critical(rule, corp.SetTargets("192.168.0.3").ID))
		},
		"a dead target was corrected by hand": func(w *World) {
			server := w.C.ENI()
			_, corp := forwarding(w, server.IP)
			w.Store("server", server.Record("aws_network_interface.dns"))
			server.Delete()
			corp.SetTargets(w.B.ENI().IP)
			w.Expect(Warning("eni-dangling", server.ID), Info("address-dangling", server.IP))
		},
	}.Run(t)
}
