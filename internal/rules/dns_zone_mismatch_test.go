package rules_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestDNSZoneMismatch(t *testing.T) {
	const rule = "dns-zone-mismatch"
	// shared associates two spokes with the site's zone, whose own record lists them too.
	shared := func(w *World) (s *Site, one, two *fakeaws.VPC) {
		s, one, two = w.Site(), w.Home.VPC("10.7.0.0/16"), w.Home.VPC("10.8.0.0/16")
		s.Zone.SetVPCs(w.VPC, one, two)
		w.Store("site", s.Records()...)
		w.Store("one", one.Record("aws_vpc.spoke"), s.Zone.RecordAssociation("aws_route53_zone_association.hub", one))
		w.Store("two", two.Record("aws_vpc.spoke"), s.Zone.RecordAssociation("aws_route53_zone_association.hub", two))
		return s, one, two
	}
	Cases{
		"a spoke is dropped": func(w *World) {
			s, one, two := shared(w)
			s.Zone.SetVPCs(w.VPC, two)
			report := w.Paths(w.Expect(Critical(rule, s.Zone.ID)), "target-group degraded at dns-name")
			w.Equal("state", w.First(report, rule).State, StateURL("one"))
			w.Mentions(w.Incident(report).Impact, one.ID, "shop.corp.internal")
		},
		"a spoke's association was destroyed by its own state": func(w *World) {
			s, one, two := shared(w)
			s.Zone.SetVPCs(w.VPC, two)
			w.Store("one", one.Record("aws_vpc.spoke"))
			w.Paths(w.Expect(Info(rule, s.Zone.ID)))
		},
		"the zone has VPCs that no state lists": func(w *World) {
			w.StoreSite().Zone.SetVPCs(w.VPC, w.Home.VPC("10.7.0.0/16"))
			w.Paths(w.Quiet())
		},
	}.Run(t)
}
