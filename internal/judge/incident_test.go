package judge_test

import (
	"slices"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestIncidents(t *testing.T) {
	Cases{
		"a moved endpoint": func(w *World) {
			l := w.Link()
			w.Store("all", slices.Concat(l.Upstream(), l.Downstream())...)
			w.Quiet()
			l.Endpoint.Move(w.A2, w.B2)

			in := w.Incident(w.Expect(l.Stale(), l.Dead()))
			w.Equal("severity", in.Severity, results.Critical)
			w.Equal("resource", in.Resource, l.Endpoint.ID)
			w.Equal("title", in.Title, "api is down: endpoint execute-api moved to other subnets")
			w.Equal("impact", in.Impact, "0 of 2 targets of `api` can carry traffic. Requests through load balancer `edge` cannot reach execute-api in "+w.VPC.ID+".")
			at := func(eni string, subnet *fakeaws.Subnet) results.Interface {
				return results.Interface{ENI: eni, Subnet: subnet.ID, Zone: subnet.Zone}
			}
			w.Equal("path", in.Path, []results.Hop{
				{Group: "api", Target: "10.0.1.4:443", Recorded: at(l.ENIs[0], w.A), Status: "dead address", Broken: true},
				{Group: "api", Target: "10.0.2.4:443", Recorded: at(l.ENIs[1], w.B), Status: "dead address", Broken: true},
				{Group: "api", Target: "10.0.11.4:443", Live: at(l.Endpoint.ENI(w.A2).ID, w.A2), Status: "not registered", Broken: true},
				{Group: "api", Target: "10.0.12.4:443", Live: at(l.Endpoint.ENI(w.B2).ID, w.B2), Status: "not registered", Broken: true},
			})
		},
		"half moved, behind two groups": func(w *World) {
			l := w.StoreLink(w.Link())
			w.Store("web", Declare(w.Web(l.IPs...), l.IPs...)...)
			l.Endpoint.Move(w.A, w.B2)
			w.Equal("impact", w.Incident(w.Audit()).Impact, "1 of 2 targets of `api` can carry traffic. 1 of 2 targets of `web` can carry traffic.")
		},
		"the old subnets were deleted too": func(w *World) {
			l := w.StoreLink(w.Link())
			w.Store("vpc", w.A.Record("aws_subnet.a"), w.B.Record("data.aws_subnet.b"))
			l.Endpoint.Move(w.A2, w.B2)
			l.Balancer.Move(w.A2, w.B2)
			w.A.Delete()
			w.B.Delete()
			w.Equal("resource", w.Incident(w.Audit()).Resource, l.Endpoint.ID)
		},
		"a large group's path leaves no target out": func(w *World) {
			targets := []string{"10.0.2.99"}
			for range 20 {
				targets = append(targets, w.A.ENI().IP)
			}
			w.Store("app", Declare(w.Web(targets...), targets...)...)
			in := w.Incident(w.Audit())
			w.Equal("impact", in.Impact, "20 of 21 targets of `web` can carry traffic.")
			w.Equal("the end of the path", in.Path[20:], []results.Hop{{Group: "web", Target: "10.0.2.99:80", Status: "dead address", Broken: true}})
		},
		"a deleted VPC": func(w *World) {
			l := w.StoreLink(w.Link())
			instance := w.A.Instance()
			w.Store("vpc", w.VPC.Record("aws_vpc.main"), w.A.Record("aws_subnet.a"), w.C.Record("aws_subnet.c"), instance.Record("aws_instance.x"))
			w.Store("front", l.Front()...)
			l.Balancer.Delete()
			w.VPC.Delete()
			in := w.Incident(w.Audit())
			w.Equal("title and resource", []string{in.Title, in.Resource}, []string{"api is down: VPC aws_vpc.main is gone", w.VPC.ID})
		},
		"two causes are two incidents": func(w *World) {
			l := w.StoreLink(w.Link())
			w.Store("vpc", w.C.Record("aws_subnet.c"))
			l.Endpoint.Move(w.A2, w.B2)
			w.C.Delete()
			report := w.Expect(l.Stale(), l.Dead(), Warning("subnet-missing", w.C.ID))
			w.Equal("resources, the worst first", []string{report.Incidents[0].Resource, report.Incidents[1].Resource}, []string{l.Endpoint.ID, w.C.ID})
		},
		"the ID lasts through the repair": func(w *World) {
			l := w.StoreLink(w.Link())
			w.Remembered = w.Quiet().Coverage.Addresses()
			var ids []string
			note := func(want ...Outcome) {
				w.Helper()
				report := w.Expect(want...)
				ids, w.Remembered = append(ids, w.Incident(report).ID), report.Coverage.Addresses()
			}

			l.Endpoint.Move(w.A2, w.B2)
			note(l.Stale(), l.Dead())
			w.Store("network", l.Upstream()...)
			note(l.Dead())
			l.Group.Register(l.Endpoint.IPs()...)
			note(Critical("target-dangling", l.IPs...), Warning("target-unmanaged", l.Endpoint.IPs()...))
			l.Group.Deregister(l.IPs...)
			note(Warning("target-missing", l.IPs...), Warning("target-unmanaged", l.Endpoint.IPs()...))
			w.Equal("distinct IDs", len(slices.Compact(ids)), 1)

			w.Store("edge", l.Downstream()...)
			w.Quiet()
		},
		"the blind spot: every state matches its own resources": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Endpoint.Move(w.A2, w.B2)
			w.Store("network", l.Upstream()...)
			in := w.Incident(w.Expect(Critical("target-dangling", l.IPs...)))
			w.Equal("impact", in.Impact, "0 of 2 targets of `api` can carry traffic. Requests through load balancer `edge` cannot reach their targets in "+w.VPC.ID+".")
			w.Equal("locations", in.Locations, []results.Location{
				{State: StateURL("edge"), Address: "aws_lb_target_group_attachment.api[0]"},
				{State: StateURL("edge"), Address: "aws_lb_target_group_attachment.api[1]"}})
		},
		"the blind spot, with one target left to name the endpoint": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Endpoint.Move(w.A, w.B2)
			w.Store("network", l.Upstream()...)
			in := w.Incident(w.Expect(Critical("target-dangling", l.IPs[1]), Warning("endpoint-eni-unregistered", l.Endpoint.ENI(w.B2).ID)))
			w.Equal("resource", in.Resource, l.Endpoint.ID)
		},
		"what a failed apply leaves": func(w *World) {
			l := w.Link()
			lookups := l.Upstream()[1:]
			l.Endpoint.Move(w.A2, w.B2)
			l.Group.Deregister(l.IPs...).FinishDraining()
			w.Store("all", append(lookups, l.Endpoint.Record("aws_vpc_endpoint.api").With("network_interface_ids", l.ENIs), Declare(l.Group)[0])...)

			in := w.Incident(w.Expect(Warning("endpoint-enis-mismatch", l.Endpoint.ID), Warning("eni-dangling", l.ENIs...),
				Critical("target-group-empty", l.Group.ID)))
			w.Equal("title", in.Title, "api is down: endpoint execute-api has new ENIs")
			w.Equal("impact", in.Impact, "`api` has no targets, so it carries no traffic. Requests through load balancer `edge` cannot reach their targets in "+w.VPC.ID+".")
			var statuses []string
			for _, hop := range in.Path {
				statuses = append(statuses, hop.Status)
			}
			w.Equal("path", statuses, []string{"ENI gone", "ENI gone", "not recorded", "not recorded"})
		},
		"a terminated instance": func(w *World) {
			instance, spare := w.A.Instance(), w.B.Instance()
			second := w.A.ENI().Attach(instance, 1)
			w.Store("app", instance.Record("aws_instance.x"), second.RecordAttachment("aws_network_interface_attachment.x"))
			w.Store("edge", slices.Concat(Declare(w.Web().SetType("instance").Register(instance.ID, spare.ID), instance.ID, spare.ID),
				Declare(w.VPC.TargetGroup("by-address", 80).Register(instance.IP), instance.IP))...)
			w.Quiet()
			instance.Terminate()

			in := w.Incident(w.Expect(Warning("eni-dangling", instance.ENI.ID), Warning("eni-attachment-mismatch", second.ID),
				Critical("target-dangling", instance.ID, instance.IP)))
			w.Equal("resource", in.Resource, instance.ID)
		},
		"a deleted ENI that was a target": func(w *World) {
			eni, namesake := w.A.ENI(), NewNetwork(w.Home, "10.0").A.ENI()
			w.Store("app", namesake.Record("aws_network_interface.a"), eni.Record("aws_network_interface.b"))
			w.Store("edge", Declare(w.Web(eni.IP), eni.IP)...)
			eni.Delete()
			w.Equal("resource", w.Incident(w.Expect(Warning("eni-dangling", eni.ID), Critical("target-dangling", eni.IP))).Resource, eni.ID)
		},
		"a deleted attachment, with its route and a lookup": func(w *World) {
			tr := w.Transit(w.Other())
			w.Store("spoke", tr.Attachment.Record(AttachmentAddress))
			w.Store("hub", tr.Gateway.Record(GatewayAddress), tr.Route.Record(RouteAddress), tr.Attachment.Record("data.aws_ec2_transit_gateway_attachment.spoke"))
			tr.Attachment.Delete()
			in := w.Incident(w.Expect(Warning("tgw-attachment-mismatch", tr.Attachment.ID), Warning("tgw-lookup-stale", tr.Attachment.ID),
				Critical("tgw-route-mismatch", tr.Table.ID)))
			w.Equal("title", in.Title, "Transit gateway attachment "+AttachmentAddress+" is gone")
			w.Equal("severity", in.Severity, results.Critical)
		},
		"a deleted attachment that is only looked up, with its route": func(w *World) {
			tr := w.Transit(w.Home)
			w.Store("hub", tr.Gateway.Record(GatewayAddress), tr.Route.Record(RouteAddress), tr.Attachment.Record("data.aws_ec2_transit_gateway_attachment.spoke"))
			tr.Attachment.Delete()
			w.Incident(w.Expect(Warning("tgw-lookup-stale", tr.Attachment.ID), Critical("tgw-route-mismatch", tr.Table.ID)))
		},
	}.Run(t)
}
