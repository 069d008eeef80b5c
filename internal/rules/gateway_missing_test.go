package rules_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestGatewayMissing(t *testing.T) {
	const rule = "gateway-missing"
	Cases{
		"the NAT gateway leads the incident of its route": func(w *World) {
			s := w.StoreSite()
			eni := s.NAT.ENI().ID
			s.NAT.Delete()
			in := w.Incident(w.Paths(w.Expect(Critical(rule, s.NAT.ID), Warning("eni-dangling", eni), Critical("route-mismatch", s.Private.ID)), "route broken at route"))
			w.Equal("cause", in.Resource, s.NAT.ID)
		},
		"the internet gateway takes the NAT gateway and the load balancer with it": func(w *World) {
			s := w.StoreSite()
			s.Internet.Detach()
			in := w.Incident(w.Paths(w.Expect(Critical(rule, s.Internet.ID), Critical("route-mismatch", s.Public.ID)),
				"route broken at route", "route broken at way-on", "target-group broken at way-in"))
			w.Equal("paths", len(in.Paths), 3)
		},
		"one that no route uses is a warning": func(w *World) {
			peering := w.VPC.Peer(w.Home.VPC("10.7.0.0/16"))
			w.Store("peer", w.VPC.Record("aws_vpc.main"), peering.Record("aws_vpc_peering_connection.peer"))
			peering.Delete()
			w.Expect(Warning(rule, peering.ID))
		},
		"a lookup, and a gateway that is recorded as detached": func(w *World) {
			nat, spare := w.A.NATGateway(), w.VPC.NextHop("igw")
			spare.Detach()
			w.Store("app", w.Anchor(), nat.Record("data.aws_nat_gateway.theirs").Without("network_interface_id"), spare.Record("aws_internet_gateway.spare").With("vpc_id", ""))
			nat.Delete()
			w.Quiet()
		},
	}.Run(t)
}
