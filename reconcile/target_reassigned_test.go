package reconcile_test

import (
	"slices"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestTargetReassigned(t *testing.T) {
	// lost is a path whose endpoint has left zone b, and what that alone gives.
	lost := func(w *world, l *link) outcome {
		l.endpoint.Move(w.a)
		return slices.Concat(warning("endpoint-subnets-mismatch", l.endpoint.ID), warning("endpoint-enis-mismatch", l.endpoint.ID),
			warning("eni-dangling", l.enis[1]))
	}
	evidence := func(record func(*link) []fakeaws.Resource) func(*world) {
		return func(w *world) {
			l := w.link()
			w.store("network", record(l)...)
			w.store("edge", l.downstream()...)
			moved := lost(w, l)
			thief := w.b.ENI(l.ips[1])
			report := w.expect(moved, critical("target-reassigned", l.ips[1]))
			w.incident(report)
			w.equal("actual", w.first(report, "target-reassigned").Actual, thief.ID)
		}
	}
	cases{
		"known from subnet_configuration": evidence(func(l *link) []fakeaws.Resource { return l.upstream()[:1] }),
		"known from network_interface_ids": evidence(func(l *link) []fakeaws.Resource {
			records := l.upstream()
			return []fakeaws.Resource{records[0].Provider5(), records[2].Without("description")}
		}),
		"known from a description": func(w *world) {
			l := w.link()
			w.store("edge", append(l.downstream(), l.upstream()[2])...)
			lost(w, l)
			w.b.ENI(l.ips[1])
			w.incident(w.expect(warning("eni-dangling", l.enis[1]), critical("target-reassigned", l.ips[1])))
		},
		"nothing ties the address to an endpoint": func(w *world) {
			eni := w.a.ENI()
			w.store("app", declare(w.web(eni.IP), eni.IP)...)
			eni.Delete()
			w.a.ENI(eni.IP)
			w.quiet()
		},
		"taken by an endpoint that no state records": func(w *world) {
			l := w.storeLink(w.link())
			moved := lost(w, l)
			w.vpc.Endpoint("sqs").SetIP(w.b, l.ips[1])
			w.expect(moved, critical("target-reassigned", l.ips[1]))
		},
		"an address that was given up cleanly, while a state is unreadable": func(w *world) {
			l := w.storeLink(w.link())
			lost(w, l)
			w.store("network", l.upstream()[0].With("subnet_configuration", []map[string]string{{"subnet_id": w.b.ID, "ipv4": l.ips[1]}}))
			w.b.ENI(l.ips[1])
			w.expect(critical("target-reassigned", l.ips[1]))
			w.damage("app")
			w.expect(info("target-reassigned", l.ips[1]), gap("state-unreadable"))
		},
		"draining": func(w *world) {
			l := w.storeLink(w.link())
			moved := lost(w, l)
			w.b.ENI(l.ips[1])
			l.group.Deregister(l.ips[1])
			w.expect(moved, critical("target-missing", l.ips[1]))
		},
		"a new ENI of the same endpoint": func(w *world) {
			l := w.storeLink(w.link())
			l.endpoint.Move(w.a).SetIP(w.b, l.ips[1])
			w.expect(warning("endpoint-enis-mismatch", l.endpoint.ID), warning("eni-dangling", l.enis[1]))
		},
		"a state records the new ENI": func(w *world) {
			l := w.storeLink(w.link())
			moved := lost(w, l)
			w.store("app", w.b.ENI(l.ips[1]).Record("aws_network_interface.x"))
			w.expect(moved)
		},
		"a state records the new instance": func(w *world) {
			l := w.storeLink(w.link())
			moved := lost(w, l)
			w.store("app", w.b.Instance(l.ips[1]).Record("aws_instance.x"))
			w.expect(moved)
		},
	}.run(t)
}
