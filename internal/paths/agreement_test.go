package paths_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestFindingsAndPathsAgree(t *testing.T) {
	Cases{
		"an endpoint awaits acceptance, and a script registered its targets": func(w *World) {
			l := w.Link()
			w.Store("app", append(l.Upstream(), l.Group.Record("aws_lb_target_group.api"))...)
			l.Endpoint.SetState("pendingAcceptance")
			l.Group.SetHealth("healthy")
			path, _ := onlyPath(w, w.Expect(Critical("endpoint-unavailable", l.Endpoint.ID)))
			w.Equal("path", []any{path.Status, path.InUse, path.Obstacle}, []any{results.StatusBroken, true, l.Endpoint.ID})
		},
		"client addresses are preserved, and one target is no endpoint's": func(w *World) {
			l, server := w.Link(), w.A.Instance()
			l.Group.PreserveClientIP(true).Register(server.IP)
			w.Store("app", append(l.Upstream(), Declare(l.Group, append(l.IPs, server.IP)...)...)...)
			in := w.Incident(w.Expect(Critical("target-client-ip", l.Group.ID)))
			w.Equal("path", in.Paths[0].Status, results.StatusDegraded)
			w.Equal("impact", strings.HasPrefix(in.Impact, "1 of 3 targets"), true)
		},
		"one load balancer has failed, and the other's listener is deleted": func(w *World) {
			l := w.StoreLink(w.Link())
			other := w.VPC.LoadBalancer("other", w.A, w.B).Forward(l.Group)
			listener := other.Listeners()[0]
			w.Store("front", append(l.Front(), other.Record("aws_lb.other"), listener.Record("aws_lb_listener.other"))...)
			l.Balancer.SetState("failed")
			listener.Delete()
			path, _ := onlyPath(w, w.Audit())
			w.Equal("path", []any{path.Status, path.Obstacle}, []any{results.StatusBroken, l.Balancer.ARN})
		},
		"one of two names is deleted, and the endpoint moves": func(w *World) {
			l := w.StoreLink(w.Link())
			zone := w.Home.HostedZone("corp.internal", w.VPC)
			old, current := zone.Alias("old.corp.internal", l.Balancer.DNSName), zone.Alias("new.corp.internal", l.Balancer.DNSName)
			w.Store("front", append(l.Front(), zone.Record("aws_route53_zone.corp"), old.Record("aws_route53_record.old"), current.Record("aws_route53_record.new"))...)
			old.Delete()
			l.Endpoint.Move(w.A2, w.B2)
			report := w.Expect(l.Stale(), l.Dead(), Critical("dns-record-mismatch", "old.corp.internal"))
			w.Equal("incidents", len(report.Incidents), 2)
			for _, in := range report.Incidents {
				moved := in.Resource == l.Endpoint.ID
				w.Equal(in.Title, []bool{strings.Contains(in.Impact, "0 of 2 targets"), strings.Contains(in.Impact, "lost its record"), strings.Contains(in.Stage, "old.corp")},
					[]bool{moved, !moved, !moved})
			}
		},
		"a load balancer that has failed breaks its path, and an impaired one degrades it": func(w *World) {
			l := w.StoreLink(w.Link())
			w.Store("front", l.Front()...)
			for state, want := range map[string]results.Status{"failed": "broken", "active_impaired": "degraded"} {
				l.Balancer.SetState(state)
				path, _ := onlyPath(w, w.Audit())
				w.Equal(state, []any{path.Status, path.Obstacle}, []any{want, l.Balancer.ARN})
			}
		},
		"a subnet leaves its table": func(w *World) {
			table := w.VPC.RouteTable(w.A, w.B)
			w.Store("network", w.Anchor(), table.Record("aws_route_table.private"), table.RecordAssociation("aws_route_table_association.a", w.A),
				table.Route("0.0.0.0/0", w.VPC.NextHop("nat").ID).Record("aws_route.out"))
			w.A.Disassociate()
			in := w.Incident(w.Audit())
			w.Equal("incident", []any{in.Severity, in.Paths[0].Status, in.Stage}, []any{results.Critical, results.StatusDegraded, w.A.ID})
		},
		"an endpoint loses every subnet": func(w *World) {
			endpoint := w.VPC.Endpoint("sqs", w.A, w.B).SetPrivateDNS(true)
			w.Store("network", endpoint.Record("aws_vpc_endpoint.sqs"))
			endpoint.Move()
			in := w.Incident(w.Audit())
			w.Equal("incident", []any{in.Severity, in.Paths[0].Status}, []any{results.Critical, results.StatusBroken})
		},
		"every server of a group is gone": func(w *World) {
			group := w.Web().SetType("instance")
			var ids []string
			var records []fakeaws.Resource
			for i := range 20 {
				server := w.A.Instance()
				group.Register(server.ID)
				ids, records = append(ids, server.ID), append(records, server.Record(fmt.Sprintf("aws_instance.web[%d]", i)))
				server.Terminate()
			}
			w.Store("web", slices.Concat(records, Declare(group, ids...))...)
			w.Equal("severity", w.Incident(w.Audit()).Severity, results.Critical)
		},
	}.Run(t)
}
