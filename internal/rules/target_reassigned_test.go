package rules_test

import (
	"slices"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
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
		"another team's managed ENI": func(w *World) {
			l := w.StoreLink(w.Link())
			moved := lost(w, l)
			w.Store("app", w.B.ENI(l.IPs[1]).Record("aws_network_interface.x"))
			w.Expect(moved, Critical("target-reassigned", l.IPs[1]))
		},
		"another team's managed instance": func(w *World) {
			l := w.StoreLink(w.Link())
			moved := lost(w, l)
			w.Store("app", w.B.Instance(l.IPs[1]).Record("aws_instance.x"))
			w.Expect(moved, Critical("target-reassigned", l.IPs[1]))
		},
		"an instance that the attachment depends on": func(w *World) {
			l := w.StoreLink(w.Link())
			moved := lost(w, l)
			w.Store("edge", append(Declare(l.Group, l.IPs[0]), w.B.Instance(l.IPs[1]).Record("aws_instance.x"),
				l.Group.RecordTarget("aws_lb_target_group_attachment.x", l.IPs[1]).DependsOn("aws_instance.x"))...)
			w.Expect(moved)
		},
		"an instance whose address the attachment reads from that state's outputs": func(w *World) {
			l := w.StoreLink(w.Link())
			moved := lost(w, l)
			w.Store("app", w.B.Instance(l.IPs[1]).Record("aws_instance.x"), fakeaws.Output("ip", l.IPs[1]))
			w.Store("edge", append(Declare(l.Group, l.IPs[0]),
				l.Group.RecordTarget("aws_lb_target_group_attachment.x", l.IPs[1]).DependsOn("data.terraform_remote_state.app"))...)
			w.Expect(moved)
		},
	}.Run(t)
}

// Each case audits a sound target once, so that memory knows its owner, and then lets another ENI have the address.
func TestTargetReassignedFromAnyOwner(t *testing.T) {
	const ip = "10.0.1.50"
	start := func(w *World) {
		w.Store("edge", Declare(w.Web(ip), ip)...)
		w.Remembered = w.Quiet().Coverage.Addresses()
	}
	reassigned := func(w *World) {
		w.Helper()
		// The second run has only what the first remembered.
		for range 2 {
			w.Remembered = w.Expect(Critical("target-reassigned", ip)).Coverage.Addresses()
		}
	}
	all := Cases{
		"an instance that its own state replaced": func(w *World) {
			old := w.A.Instance(ip)
			w.Store("app", old.Record("aws_instance.x"))
			start(w)
			old.Terminate()
			w.Store("app", w.A.Instance(ip).Record("aws_instance.y"))
			w.Quiet()
		},
		"an instance of another state": func(w *World) {
			old := w.A.Instance(ip)
			w.Store("app", old.Record("aws_instance.x"))
			start(w)
			old.Terminate()
			w.Store("app", w.Anchor())
			w.Store("other", w.A.Instance(ip).Record("aws_instance.x"))
			reassigned(w)
		},
		"a lookup lags behind a replacement, with no memory": func(w *World) {
			old := w.A.Instance(ip)
			w.Store("edge", append(Declare(w.Web(ip), ip), old.Record("data.aws_instance.x"))...)
			old.Terminate()
			w.Store("app", w.A.Instance(ip).Record("aws_instance.x"))
			w.Expect(Info("eni-dangling", old.ENI.ID))
		},
		"a broker that a lookup lists, with no memory": func(w *World) {
			eni := w.A.ENI(ip).SetDescription("Amazon MSK network interface")
			w.Store("edge", append(Declare(w.Web(ip), ip), w.Anchor(), Holding("data.aws_msk_broker_nodes.all", "node_info_list",
				[]map[string]any{{"attached_eni_id": eni.ID, "client_subnet": w.A.ID, "client_vpc_ip_address": ip}}))...)
			w.Quiet()
			eni.Delete()
			w.A.ENI(ip)
			report := w.Audit()
			w.Equal("cause", []string{w.Incident(report).Resource, w.First(report, "target-reassigned").Resource}, []string{eni.ID, ip})
		},
		"a floating address moves to the other instance": func(w *World) {
			first := w.A.Instance().ENI.AddIP(ip)
			start(w)
			first.RemoveIP(ip)
			w.A.Instance().ENI.AddIP(ip)
			w.Quiet()
		},
		"a floating ENI moves to the other instance": func(w *World) {
			eni := w.A.ENI(ip).Attach(w.A.Instance(), 1)
			start(w)
			eni.Attach(w.A.Instance(), 1)
			w.Quiet()
		},
		"a new endpoint to the same service": func(w *World) {
			old := w.VPC.Endpoint("sqs").SetIP(w.A, ip)
			start(w)
			old.Delete()
			w.VPC.Endpoint("sqs").SetIP(w.A, ip)
			w.Quiet()
		},
		"an undeclared target, as tasks are": func(w *World) {
			l := w.StoreLink(w.Link())
			task := w.A.ENI(ip)
			l.Group.Register(ip)
			w.Store("app", ECSService(l.Group))
			w.Remembered = w.Quiet().Coverage.Addresses()
			task.Delete()
			w.A.ENI(ip)
			w.Quiet()
		},
	}
	for owner, description := range map[string]string{"database": "RDSNetworkInterface", "load balancer": "ELB app/web/50dc6c495c0c9188", "cache": "ElastiCache redis-001"} {
		all["a "+owner+" loses it"] = func(w *World) {
			eni := w.A.ENI(ip).SetDescription(description)
			start(w)
			eni.Delete()
			w.Store("other", w.A.ENI(ip).Record("aws_network_interface.x"))
			reassigned(w)
		}
		all["another ENI of the same "+owner] = func(w *World) {
			eni := w.A.ENI(ip).SetDescription(description)
			start(w)
			eni.Delete()
			w.A.ENI(ip).SetDescription(description)
			w.Quiet()
		}
	}
	all.Run(t)
}
