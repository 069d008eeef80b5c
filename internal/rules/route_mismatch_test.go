package rules_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// routed is a recorded estate whose subnets a and b send their traffic to a firewall's ENI and a transit gateway.
type routed struct {
	*World
	Routing
	firewall *fakeaws.ENI
	gateway  *fakeaws.TransitGateway
}

func withRoutes(test func(routed)) func(*World) {
	return func(w *World) {
		firewall, tr := w.C.ENI(), w.Transit(w.Home)
		r := routed{w, w.Routing(firewall, tr.Gateway), firewall, tr.Gateway}
		w.Store("routes", r.Records()...)
		w.Store("firewall", firewall.Record("aws_network_interface.firewall"), tr.Attachment.Record(AttachmentAddress))
		w.Quiet()
		test(r)
	}
}

// says fails unless the report has one incident, whose impact holds each phrase.
func (r routed) says(report *judge.Report, phrases ...string) results.Incident {
	r.Helper()
	in := r.Incident(report)
	for _, phrase := range phrases {
		if !strings.Contains(in.Impact, phrase) {
			r.Errorf("the impact lacks %q: %s", phrase, in.Impact)
		}
	}
	return in
}

func (r routed) critical() Outcome { return Critical("route-mismatch", r.Table.ID) }
func (r routed) warning() Outcome  { return Warning("route-mismatch", r.Table.ID) }

func TestRouteMismatch(t *testing.T) {
	Cases{
		"deleted": withRoutes(func(r routed) {
			r.Default.Delete()
			in := r.says(r.Expect(r.critical()), r.A.ID, "0.0.0.0/0 has no route")
			r.Equal("paths", len(in.Paths), 1)
		}),
		"deleted, so that a wider route takes its traffic elsewhere": withRoutes(func(r routed) {
			r.Onward.Delete()
			r.says(r.Expect(r.critical()), "now goes to "+r.firewall.ID)
		}),
		"deleted, but a wider route has the same next hop": withRoutes(func(r routed) {
			narrow := r.Table.Route("192.168.0.0/16", r.firewall.ID)
			r.Store("more", narrow.Record("aws_route.office"))
			narrow.Delete()
			r.says(r.Expect(r.warning()), "still reaches "+r.firewall.ID)
		}),
		"its table was deleted": withRoutes(func(r routed) {
			r.Table.Delete()
			r.says(r.Expect(r.critical(), r.critical()), "is gone")
		}),
		"its ENI was deleted": withRoutes(func(r routed) {
			r.firewall.Delete()
			in := r.says(r.Expect(r.critical(), Critical("eni-dangling", r.firewall.ID)), "0.0.0.0/0 is dropped")
			r.Equal("severity and resource", []any{in.Severity, in.Resource}, []any{results.Critical, r.firewall.ID})
			applies := slices.DeleteFunc(in.Steps, func(s results.Step) bool { return s.Kind != results.StepApply })
			r.Equal("the first apply", applies[0].State, StateURL("firewall"))
		}),
		"two next hops of one table are two incidents, each with its own path": withRoutes(func(r routed) {
			peering := r.VPC.NextHop("pcx")
			r.Store("more", r.Table.Route("172.16.0.0/12", peering.ID).Record("aws_route.peer"))
			peering.Delete()
			r.firewall.Delete()
			report := r.Expect(r.critical(), r.critical(), Critical("eni-dangling", r.firewall.ID))
			r.Equal("incidents", len(report.Incidents), 2)
			for _, in := range report.Incidents {
				r.Equal("paths", len(in.Paths), 1)
			}
		}),
		"a NAT gateway under several tables is one incident": func(w *World) {
			nat, a, b := w.VPC.NextHop("nat"), w.VPC.RouteTable(w.A), w.VPC.RouteTable(w.B)
			w.Store("routes", w.Anchor(), a.Route("0.0.0.0/0", nat.ID).Record("aws_route.a"), b.Route("0.0.0.0/0", nat.ID).Record("aws_route.b"))
			w.Quiet()
			nat.Delete()
			w.Equal("resource", w.Incident(w.Expect(Critical("route-mismatch", a.ID, b.ID))).Resource, nat.ID)
		},
		"its endpoint was deleted": func(w *World) {
			endpoint, table := w.VPC.Endpoint("firewall", w.C), w.VPC.RouteTable(w.A)
			w.Store("routes", endpoint.Record("aws_vpc_endpoint.firewall").Without("network_interface_ids"), table.Route("0.0.0.0/0", endpoint.ID).Record("aws_route.a"))
			w.Quiet()
			endpoint.Delete()
			w.Incident(w.Expect(Critical("route-mismatch", table.ID), Critical("endpoint-missing", endpoint.ID)))
		},
		"a failover that works": withRoutes(func(r routed) {
			standby := r.C.ENI().SetSourceDestCheck(false)
			r.Table.Route("0.0.0.0/0", standby.ID)
			r.Equal("status", r.says(r.Expect(r.warning()), "now goes to "+standby.ID).Paths[0].Status, results.StatusDegraded)
			r.firewall.Delete()
			r.Equal("severity", r.Incident(r.Expect(r.warning(), Warning("eni-dangling", r.firewall.ID))).Severity, results.Warning)
		}),
		"a failover that does not work": withRoutes(func(r routed) {
			standby := r.C.ENI()
			r.Table.Route("0.0.0.0/0", standby.ID)
			r.Expect(r.critical())
			standby.SetSourceDestCheck(false).Delete()
			r.Expect(r.critical())
		}),
		"a propagated route takes over": withRoutes(func(r routed) {
			r.Table.Propagate("10.0.0.0/8", r.VPC.NextHop("vgw").ID)
			r.Quiet()
			r.Onward.Delete()
			r.Expect(r.warning())
		}),
		"the main table is in use only while some subnet has no other": func(w *World) {
			main := w.VPC.MainRouteTable()
			route := main.Route("0.0.0.0/0", w.VPC.NextHop("nat").ID)
			w.Store("routes", w.Anchor(), route.Record("aws_route.default"))
			route.Delete()
			w.Expect(Critical("route-mismatch", main.ID))
			w.VPC.RouteTable(w.A, w.B, w.C, w.A2, w.B2)
			w.Expect(Warning("route-mismatch", main.ID))
		},
		"a table's copy of a route counts only as a blackhole": func(w *World) {
			nat, other, table := w.VPC.NextHop("nat"), w.VPC.NextHop("nat"), w.VPC.RouteTable(w.A)
			route := table.Route("0.0.0.0/0", nat.ID)
			w.Store("routes", table.Record("aws_route_table.private").WithRoutes(route))
			table.Route("0.0.0.0/0", other.ID)
			w.Quiet()
			other.Delete()
			w.Expect(Critical("route-mismatch", table.ID))
			route.Delete()
			w.Equal("paths", len(w.Quiet().Paths), 0)
		},
		"IPv6 and prefix list destinations": func(w *World) {
			nat, table := w.VPC.NextHop("nat"), w.VPC.RouteTable(w.A)
			six, list := table.Route("64:ff9b::/96", nat.ID), table.Route("pl-0123456789abcdef0", nat.ID)
			w.Store("routes", w.Anchor(), six.Record("aws_route.six"), list.Record("aws_route.list"))
			w.Quiet()
			six.Delete()
			list.Delete()
			w.Expect(Critical("route-mismatch", table.ID, table.ID))
		},
		"a route that cannot be placed is not verified": func(w *World) {
			table := w.VPC.RouteTable(w.A)
			w.Store("routes", table.Route("0.0.0.0/0", w.VPC.NextHop("nat").ID).Record("aws_route.default"))
			w.Equal("not verified", w.Expect().NotVerified[0].Resource, table.ID)
		},
		"without the permission, nothing fires and nothing is resolved": withRoutes(func(r routed) {
			r.Default.Delete()
			before := r.Expect(r.critical())
			r.Deny("DescribeRouteTables")
			after := r.Expect(Gap("access-denied"))
			r.NoneEnded("denied", before, after)
			r.Equal("status", after.Paths[0].Status, results.StatusUnknown)
		}),
	}.Run(t)
}

func TestSubnetLeavesItsRouteTable(t *testing.T) {
	Cases{
		"for the main table, which lacks the routes": withRoutes(func(r routed) {
			r.A.Disassociate()
			r.says(r.Expect(r.critical()), "Traffic from "+r.A.ID, "has no route")
		}),
		"for a table with the same routes, or with a standby": withRoutes(func(r routed) {
			table := r.VPC.RouteTable(r.A)
			table.Route("0.0.0.0/0", r.firewall.ID)
			table.Route("10.0.0.0/8", r.gateway.ID)
			r.Quiet()
			table.Route("0.0.0.0/0", r.VPC.NextHop("nat").ID)
			r.Expect(r.warning())
		}),
		"for a table that another state associates it with": withRoutes(func(r routed) {
			r.Store("other", r.Anchor(), r.VPC.RouteTable(r.A).RecordAssociation("aws_route_table_association.a", r.A))
			r.Expect(r.warning())
		}),
		"so that none is left, and a fault in the table is only a warning": func(w *World) {
			table := w.VPC.RouteTable(w.A)
			route := table.Route("0.0.0.0/0", w.VPC.NextHop("nat").ID)
			w.Store("routes", w.Anchor(), route.Record("aws_route.default"))
			w.A.Disassociate()
			w.Quiet()
			route.Delete()
			w.Expect(Warning("route-mismatch", table.ID))
		},
	}.Run(t)
}

func TestSourceDestCheck(t *testing.T) {
	Cases{
		"turned on under a route": withRoutes(func(r routed) {
			r.firewall.SetSourceDestCheck(true)
			r.says(r.Expect(Critical("eni-mismatch", r.firewall.ID)), "source/destination check", "0.0.0.0/0 is dropped")
		}),
		"turned on after a failover took the route away": withRoutes(func(r routed) {
			r.Table.Route("0.0.0.0/0", r.C.ENI().SetSourceDestCheck(false).ID)
			r.firewall.SetSourceDestCheck(true)
			r.Expect(r.warning())
		}),
		"turned on for an instance": func(w *World) {
			instance := w.C.Instance()
			instance.ENI.SetSourceDestCheck(false)
			w.Store("nat", instance.Record("aws_instance.nat"), w.VPC.RouteTable(w.A).Route("0.0.0.0/0", instance.ENI.ID).Record("aws_route.default"))
			w.Quiet()
			instance.ENI.SetSourceDestCheck(true)
			w.Equal("resource", w.Incident(w.Expect(Critical("eni-mismatch", instance.ENI.ID))).Resource, instance.ID)
		},
		"turned on where no route leads, or turned off": func(w *World) {
			unused, checked := w.A.ENI().SetSourceDestCheck(false), w.A.ENI()
			w.Store("enis", unused.Record("aws_network_interface.unused"), checked.Record("aws_network_interface.checked"),
				w.VPC.RouteTable(w.B).Route("0.0.0.0/0", checked.ID).Record("aws_route.default"))
			unused.SetSourceDestCheck(true)
			checked.SetSourceDestCheck(false)
			w.Quiet()
		},
	}.Run(t)
}
