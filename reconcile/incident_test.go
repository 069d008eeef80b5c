package reconcile_test

import (
	"slices"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/reconcile"
)

func TestIncidents(t *testing.T) {
	cases{
		"a moved endpoint": func(w *world) {
			l := w.link()
			w.store("all", slices.Concat(l.upstream(), l.downstream())...)
			w.quiet()
			l.endpoint.Move(w.a2, w.b2)

			in := w.incident(w.expect(l.stale(), l.dead()))
			w.equal("severity", in.Severity, reconcile.Critical)
			w.equal("resource", in.Resource, l.endpoint.ID)
			w.equal("title", in.Title, "Endpoint "+l.endpoint.ID+" (execute-api) moved to other subnets")
			w.equal("impact", in.Impact, "0 of 2 targets of `api` can carry traffic.")
			at := func(eni string, subnet *fakeaws.Subnet) reconcile.Interface {
				return reconcile.Interface{ENI: eni, Subnet: subnet.ID, Zone: subnet.Zone}
			}
			w.equal("path", in.Path, []reconcile.Hop{
				{Group: "api", Target: "10.0.1.4:443", Recorded: at(l.enis[0], w.a), Status: "dead address", Broken: true},
				{Group: "api", Target: "10.0.2.4:443", Recorded: at(l.enis[1], w.b), Status: "dead address", Broken: true},
				{Group: "api", Target: "10.0.11.4:443", Live: at(l.endpoint.ENI(w.a2).ID, w.a2), Status: "not registered", Broken: true},
				{Group: "api", Target: "10.0.12.4:443", Live: at(l.endpoint.ENI(w.b2).ID, w.b2), Status: "not registered", Broken: true},
			})
		},
		"half moved, behind two groups": func(w *world) {
			l := w.storeLink(w.link())
			w.store("web", declare(w.web(l.ips...), l.ips...)...)
			l.endpoint.Move(w.a, w.b2)
			w.equal("impact", w.incident(w.audit()).Impact, "1 of 2 targets of `api` can carry traffic. 1 of 2 targets of `web` can carry traffic.")
		},
		"the old subnets were deleted too": func(w *world) {
			l := w.storeLink(w.link())
			w.store("vpc", w.a.Record("aws_subnet.a"), w.b.Record("data.aws_subnet.b"))
			l.endpoint.Move(w.a2, w.b2)
			l.balancer.Move(w.a2, w.b2)
			w.a.Delete()
			w.b.Delete()
			w.equal("resource", w.incident(w.audit()).Resource, l.endpoint.ID)
		},
		"a large group's path shows every broken target and a few sound ones": func(w *world) {
			targets := []string{"10.0.2.99"}
			for range 20 {
				targets = append(targets, w.a.ENI().IP)
			}
			w.store("app", declare(w.web(targets...), targets...)...)
			in := w.incident(w.audit())
			w.equal("impact", in.Impact, "20 of 21 targets of `web` can carry traffic.")
			w.equal("the end of the path", in.Path[6:], []reconcile.Hop{{Group: "web", Target: "10.0.2.99:80", Status: "dead address", Broken: true}})
		},
		"two causes are two incidents": func(w *world) {
			l := w.storeLink(w.link())
			w.store("vpc", w.c.Record("aws_subnet.c"))
			l.endpoint.Move(w.a2, w.b2)
			w.c.Delete()
			report := w.expect(l.stale(), l.dead(), warning("subnet-missing", w.c.ID))
			w.equal("resources, the worst first", []string{report.Incidents[0].Resource, report.Incidents[1].Resource}, []string{l.endpoint.ID, w.c.ID})
		},
		"the ID lasts through the repair": func(w *world) {
			l := w.storeLink(w.link())
			w.remembered = w.quiet().Coverage.Addresses()
			var ids []string
			note := func(want ...outcome) {
				w.Helper()
				report := w.expect(want...)
				ids, w.remembered = append(ids, w.incident(report).ID), report.Coverage.Addresses()
			}

			l.endpoint.Move(w.a2, w.b2)
			note(l.stale(), l.dead())
			w.store("network", l.upstream()...)
			note(l.dead())
			l.group.Register(l.endpoint.IPs()...)
			note(critical("target-dangling", l.ips...), warning("target-unmanaged", l.endpoint.IPs()...))
			l.group.Deregister(l.ips...)
			note(critical("target-missing", l.ips...), warning("target-unmanaged", l.endpoint.IPs()...))
			w.equal("distinct IDs", len(slices.Compact(ids)), 1)

			w.store("edge", l.downstream()...)
			w.quiet()
		},
		"the blind spot: every state matches its own resources": func(w *world) {
			l := w.storeLink(w.link())
			l.endpoint.Move(w.a2, w.b2)
			w.store("network", l.upstream()...)
			in := w.incident(w.expect(critical("target-dangling", l.ips...)))
			w.equal("impact", in.Impact, "0 of 2 targets of `api` can carry traffic.")
			w.equal("locations", in.Locations, []reconcile.Location{
				{State: stateURL("edge"), Address: "aws_lb_target_group_attachment.api[0]"},
				{State: stateURL("edge"), Address: "aws_lb_target_group_attachment.api[1]"}})
		},
		"the blind spot, with one target left to name the endpoint": func(w *world) {
			l := w.storeLink(w.link())
			l.endpoint.Move(w.a, w.b2)
			w.store("network", l.upstream()...)
			in := w.incident(w.expect(critical("target-dangling", l.ips[1]), warning("endpoint-eni-unregistered", l.endpoint.ENI(w.b2).ID)))
			w.equal("resource", in.Resource, l.endpoint.ID)
		},
		"what a failed apply leaves": func(w *world) {
			l := w.link()
			lookups := l.upstream()[1:]
			l.endpoint.Move(w.a2, w.b2)
			l.group.Deregister(l.ips...).FinishDraining()
			w.store("all", append(lookups, l.endpoint.Record("aws_vpc_endpoint.api").With("network_interface_ids", l.enis), declare(l.group)[0])...)

			in := w.incident(w.expect(warning("endpoint-enis-mismatch", l.endpoint.ID), warning("eni-dangling", l.enis...),
				critical("target-group-empty", l.group.ID)))
			w.equal("title", in.Title, "Endpoint "+l.endpoint.ID+" (execute-api) has new ENIs")
			w.equal("impact", in.Impact, "`api` has no targets, so it carries no traffic.")
			var statuses []string
			for _, hop := range in.Path {
				statuses = append(statuses, hop.Status)
			}
			w.equal("path", statuses, []string{"ENI gone", "ENI gone", "not recorded", "not recorded"})
		},
		"a terminated instance": func(w *world) {
			instance, spare := w.a.Instance(), w.b.Instance()
			second := w.a.ENI().Attach(instance, 1)
			w.store("app", instance.Record("aws_instance.x"), second.RecordAttachment("aws_network_interface_attachment.x"))
			w.store("edge", slices.Concat(declare(w.web().SetType("instance").Register(instance.ID, spare.ID), instance.ID, spare.ID),
				declare(w.vpc.TargetGroup("by-address", 80).Register(instance.IP), instance.IP))...)
			w.quiet()
			instance.Terminate()

			in := w.incident(w.expect(warning("eni-dangling", instance.ENI.ID), warning("eni-attachment-mismatch", second.ID),
				critical("target-dangling", instance.ID, instance.IP)))
			w.equal("resource", in.Resource, instance.ID)
		},
		"a deleted ENI that was a target": func(w *world) {
			eni, namesake := w.a.ENI(), newNetwork(w.home, "10.0").a.ENI()
			w.store("app", namesake.Record("aws_network_interface.a"), eni.Record("aws_network_interface.b"))
			w.store("edge", declare(w.web(eni.IP), eni.IP)...)
			eni.Delete()
			w.equal("resource", w.incident(w.expect(warning("eni-dangling", eni.ID), critical("target-dangling", eni.IP))).Resource, eni.ID)
		},
		"a deleted attachment, with its route and a lookup": func(w *world) {
			tr := w.transit(w.other())
			w.store("spoke", tr.attachment.Record(attachmentAddress))
			w.store("hub", tr.gateway.Record(gatewayAddress), tr.route.Record(routeAddress), tr.attachment.Record("data.aws_ec2_transit_gateway_attachment.spoke"))
			tr.attachment.Delete()
			in := w.incident(w.expect(warning("tgw-attachment-mismatch", tr.attachment.ID), warning("tgw-lookup-stale", tr.attachment.ID),
				critical("tgw-route-mismatch", tr.table.ID)))
			w.equal("title", in.Title, "Transit gateway attachment "+tr.attachment.ID+" is gone")
			w.equal("severity", in.Severity, reconcile.Critical)
		},
		"a deleted attachment that is only looked up, with its route": func(w *world) {
			tr := w.transit(w.home)
			w.store("hub", tr.gateway.Record(gatewayAddress), tr.route.Record(routeAddress), tr.attachment.Record("data.aws_ec2_transit_gateway_attachment.spoke"))
			tr.attachment.Delete()
			w.incident(w.expect(warning("tgw-lookup-stale", tr.attachment.ID), critical("tgw-route-mismatch", tr.table.ID)))
		},
	}.run(t)
}
