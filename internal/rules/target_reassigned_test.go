package rules_test

import (
	"slices"
	"testing"

	. "github.com/enidrift/enidrift/internal/audittest"
	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestTargetReassigned(t *testing.T) {
	// lost is a path whose endpoint has left zone b, and what that alone gives.
	lost := func(w *World, l *Link) Outcome {
		l.Endpoint.Move(w.A)
		return slices.Concat(Warning("endpoint-subnets-mismatch", l.Endpoint.ID), Warning("endpoint-enis-mismatch", l.Endpoint.ID),
			Warning("eni-dangling", l.ENIs[1]))
	}
	evidence := func(record func(*Link) []fakeaws.Resource) func(*World) {
		return func(w *World) {
			l := w.Link()
			w.Store("network", record(l)...)
			w.Store("edge", l.Downstream()...)
			moved := lost(w, l)
			thief := w.B.ENI(l.IPs[1])
			report := w.Expect(moved, Critical("target-reassigned", l.IPs[1]))
			w.Incident(report)
			w.Equal("actual", w.First(report, "target-reassigned").Actual, thief.ID)
		}
	}
	Cases{
		"known from subnet_configuration": evidence(func(l *Link) []fakeaws.Resource { return l.Upstream()[:1] }),
		"known from network_interface_ids": evidence(func(l *Link) []fakeaws.Resource {
			records := l.Upstream()
			return []fakeaws.Resource{records[0].Provider5(), records[2].Without("description")}
		}),
		"known from a description": func(w *World) {
			l := w.Link()
			w.Store("edge", append(l.Downstream(), l.Upstream()[2])...)
			lost(w, l)
			w.B.ENI(l.IPs[1])
			w.Incident(w.Expect(Warning("eni-dangling", l.ENIs[1]), Critical("target-reassigned", l.IPs[1])))
		},
		"nothing ties the address to an endpoint": func(w *World) {
			eni := w.A.ENI()
			w.Store("app", Declare(w.Web(eni.IP), eni.IP)...)
			eni.Delete()
			w.A.ENI(eni.IP)
			w.Quiet()
		},
		"taken by an endpoint that no state records": func(w *World) {
			l := w.StoreLink(w.Link())
			moved := lost(w, l)
			w.VPC.Endpoint("sqs").SetIP(w.B, l.IPs[1])
			w.Expect(moved, Critical("target-reassigned", l.IPs[1]))
		},
		"an address that was given up cleanly, while a state is unreadable": func(w *World) {
			l := w.StoreLink(w.Link())
			lost(w, l)
			w.Store("network", l.Upstream()[0].With("subnet_configuration", []map[string]string{{"subnet_id": w.B.ID, "ipv4": l.IPs[1]}}))
			w.B.ENI(l.IPs[1])
			w.Expect(Critical("target-reassigned", l.IPs[1]))
			w.Damage("app")
			w.Expect(Info("target-reassigned", l.IPs[1]), Gap("state-unreadable"))
		},
		"draining": func(w *World) {
			l := w.StoreLink(w.Link())
			moved := lost(w, l)
			w.B.ENI(l.IPs[1])
			l.Group.Deregister(l.IPs[1])
			w.Expect(moved, Critical("target-missing", l.IPs[1]))
		},
		"a new ENI of the same endpoint": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Endpoint.Move(w.A).SetIP(w.B, l.IPs[1])
			w.Expect(Warning("endpoint-enis-mismatch", l.Endpoint.ID), Warning("eni-dangling", l.ENIs[1]))
		},
		"a state records the new ENI": func(w *World) {
			l := w.StoreLink(w.Link())
			moved := lost(w, l)
			w.Store("app", w.B.ENI(l.IPs[1]).Record("aws_network_interface.x"))
			w.Expect(moved)
		},
		"a state records the new instance": func(w *World) {
			l := w.StoreLink(w.Link())
			moved := lost(w, l)
			w.Store("app", w.B.Instance(l.IPs[1]).Record("aws_instance.x"))
			w.Expect(moved)
		},
	}.Run(t)
}
