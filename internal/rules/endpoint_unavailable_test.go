package rules_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestEndpointUnavailable(t *testing.T) {
	all := Cases{
		"a DNS record names one that awaits acceptance": func(w *World) {
			e, zone := w.VPC.Endpoint("sqs", w.A).SetState("pendingAcceptance"), w.Home.HostedZone("corp.internal", w.VPC)
			w.Store("network", e.Record("aws_vpc_endpoint.sqs"), zone.Record("aws_route53_zone.corp"), zone.Alias("api", e.DNSName).Record("aws_route53_record.api"))
			w.Expect(Critical("endpoint-unavailable", e.ID))
		},
		"a route leads to one that awaits acceptance": func(w *World) {
			e, table := w.VPC.Endpoint("firewall", w.A), w.VPC.RouteTable()
			w.Store("network", e.Record("aws_vpc_endpoint.firewall"), table.Record("aws_route_table.x"), table.Route("0.0.0.0/0", e.ID).Record("aws_route.x"))
			e.SetState("pendingAcceptance")
			w.Expect(Warning("endpoint-unavailable", e.ID))
			table.Associate(w.B)
			w.Expect(Critical("endpoint-unavailable", e.ID))
		},
	}
	for state, want := range map[string]func(string, ...string) Outcome{
		"failed": Critical, "rejected": Critical, "expired": Critical, "Rejected": Critical, "pendingAcceptance": Warning,
		"pending": nil, "available": nil,
	} {
		all[state] = func(w *World) {
			e := w.VPC.Endpoint("sqs", w.A)
			w.Store("network", e.Record("aws_vpc_endpoint.sqs"))
			e.SetState(state)
			if want == nil {
				w.Quiet()
			} else {
				w.Expect(want("endpoint-unavailable", e.ID))
			}
		}
	}
	all.Run(t)
}
