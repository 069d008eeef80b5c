package rules_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestEndpointSettingsMismatch(t *testing.T) {
	const (
		rule       = "endpoint-settings-mismatch"
		address    = "aws_vpc_endpoint.a"
		groupLink  = "aws_vpc_endpoint_security_group_association.a"
		tableLink  = "aws_vpc_endpoint_route_table_association.a"
		privateDNS = "aws_vpc_endpoint_private_dns.a"
	)
	guarded := func(w *World) (e *fakeaws.Endpoint, own, other *fakeaws.SecurityGroup) {
		own, other = w.VPC.SecurityGroup("own"), w.VPC.SecurityGroup("other")
		e = w.VPC.Endpoint("sqs", w.A).SetSecurityGroups(own).SetPrivateDNS(true)
		w.Store("network", e.Record(address))
		return e, own, other
	}
	Cases{
		"security group swapped and private DNS turned off": func(w *World) {
			e, _, other := guarded(w)
			w.Quiet()
			e.SetSecurityGroups(other).SetPrivateDNS(false)
			w.Incident(w.Expect(Warning(rule, e.ID, e.ID)))
		},
		"route table removed": func(w *World) {
			e := w.VPC.GatewayEndpoint("s3").SetRouteTables(w.VPC.RouteTable())
			w.Store("network", e.Record(address))
			w.Quiet()
			e.SetRouteTables()
			w.Expect(Warning(rule, e.ID))
		},
		"associations in another state": func(w *World) {
			e, own, other := guarded(w)
			w.Store("app", e.RecordSecurityGroup(groupLink, other), e.RecordPrivateDNS(privateDNS, false))
			e.SetSecurityGroups(own, other).SetPrivateDNS(false)
			w.Quiet()
			e.SetSecurityGroups(own)
			w.Equal("state", w.First(w.Expect(Warning(rule, e.ID)), rule).State, StateURL("app"))
		},
		"an association that replaced the default group": func(w *World) {
			e, _, other := guarded(w)
			w.Store("app", e.RecordSecurityGroup(groupLink, other).With("replace_default_association", true))
			e.SetSecurityGroups(other)
			w.Quiet()
		},
		"a clean apply removed one of two associations": func(w *World) {
			kept, removed := w.VPC.RouteTable(), w.VPC.RouteTable()
			e := w.VPC.GatewayEndpoint("s3").SetRouteTables(kept, removed)
			w.Store("network", e.Record(address), e.RecordRouteTable(tableLink, kept))
			e.SetRouteTables(kept)
			w.Expect(Info(rule, e.ID))
		},
		"a clean apply removed the only association": func(w *World) {
			table := w.VPC.RouteTable()
			e := w.VPC.GatewayEndpoint("s3").SetRouteTables(table)
			record := e.Record(address)
			e.SetRouteTables()
			w.Store("network", table.Record("aws_route_table.a"), record.DependsOn("aws_vpc.a"))
			w.Expect(Info(rule, e.ID))
			w.Store("network", table.Record("aws_route_table.a"), record.DependsOn("aws_vpc.a", "aws_route_table.a"))
			w.Expect(Warning(rule, e.ID))
		},
		"an association of an endpoint that no state manages": func(w *World) {
			table := w.VPC.RouteTable()
			e := w.VPC.GatewayEndpoint("s3").SetRouteTables(table, w.VPC.RouteTable())
			w.Store("app", w.Anchor(), e.RecordRouteTable(tableLink, table))
			w.Quiet()
			e.SetRouteTables()
			w.Expect(Warning(rule, e.ID))
		},
		"an unreadable state may hold the association": func(w *World) {
			e, own, other := guarded(w)
			e.SetSecurityGroups(own, other)
			w.Expect(Warning(rule, e.ID))
			w.Damage("app")
			w.Expect(Info(rule, e.ID), Gap("state-unreadable"))
		},
		"an association is being applied": func(w *World) {
			e, _, other := guarded(w)
			w.Store("app", e.RecordSecurityGroup(groupLink, other))
			before := w.Expect(Warning(rule, e.ID))
			w.Lock("app")
			w.NoneEnded("locked", before, w.Expect(Gap("state-locked")))
		},
		"a lookup, and a state without these attributes": func(w *World) {
			e, _, other := guarded(w)
			w.Store("network", e.Record("data."+address), e.Record(address).Without("security_group_ids").Without("private_dns_enabled"))
			e.SetSecurityGroups(other).SetPrivateDNS(false)
			w.Quiet()
		},
	}.Run(t)
}
