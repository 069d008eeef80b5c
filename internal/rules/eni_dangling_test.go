package rules_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestENIDangling(t *testing.T) {
	deleted := func(want func(string, ...string) Outcome, record func(*World, *fakeaws.ENI) fakeaws.Resource) func(*World) {
		return func(w *World) {
			eni := w.A.ENI()
			w.Store("app", w.Anchor(), record(w, eni))
			w.Quiet()
			eni.Delete()
			if want == nil {
				w.Quiet()
			} else {
				w.Expect(want("eni-dangling", eni.ID))
			}
		}
	}
	Cases{
		"a resource": deleted(Warning, func(_ *World, e *fakeaws.ENI) fakeaws.Resource { return e.Record("aws_network_interface.x") }),
		"a lookup":   deleted(Warning, func(_ *World, e *fakeaws.ENI) fakeaws.Resource { return e.Record("data.aws_network_interface.x") }),
		"a route": deleted(Warning, func(_ *World, e *fakeaws.ENI) fakeaws.Resource {
			return Holding("aws_route.x", "network_interface_id", e.ID)
		}),
		"an output": deleted(Warning, func(_ *World, e *fakeaws.ENI) fakeaws.Resource { return fakeaws.Output("enis", []string{e.ID}) }),
		"a plural lookup": deleted(Info, func(w *World, _ *fakeaws.ENI) fakeaws.Resource {
			return w.Home.RecordENIs("data.aws_network_interfaces.all", Filter("subnet-id", w.A.ID))
		}),
		"a tag": deleted(nil, func(_ *World, e *fakeaws.ENI) fakeaws.Resource {
			return Holding("aws_route.x", "tags", map[string]string{"eni": e.ID})
		}),
		"a description":   deleted(nil, func(_ *World, e *fakeaws.ENI) fakeaws.Resource { return Holding("aws_route.x", "description", e.ID) }),
		"part of a value": deleted(nil, func(_ *World, e *fakeaws.ENI) fakeaws.Resource { return Holding("aws_route.x", "name", "to "+e.ID) }),
		"a sensitive output": deleted(nil, func(_ *World, e *fakeaws.ENI) fakeaws.Resource {
			return fakeaws.Output("eni", e.ID).With("sensitive", true)
		}),
		"a deposed instance": deleted(nil, func(_ *World, e *fakeaws.ENI) fakeaws.Resource {
			return e.Record("aws_network_interface.x").Deposed(DeposedKey)
		}),

		"many holders are one finding, as severe as the worst": func(w *World) {
			eni := w.A.ENI()
			w.Store("a", w.Anchor(), w.Home.RecordENIs("data.aws_network_interfaces.all"))
			w.Store("b", eni.Record("aws_network_interface.x"))
			eni.Delete()
			w.Equal("locations", w.Expect(Warning("eni-dangling", eni.ID)).Findings[0].Locations, []results.Location{
				{State: StateURL("b"), Address: "aws_network_interface.x"}, {State: StateURL("a"), Address: "data.aws_network_interfaces.all"}})
		},
		"outputs of a remote state": func(w *World) {
			used, unused := w.A.ENI(), w.A.ENI()
			w.Store("network", used.Record("aws_network_interface.used"), unused.Record("aws_network_interface.unused"))
			w.Store("app", w.Anchor(), RemoteState(map[string]any{"used": used.ID, "unused": unused.ID}), Holding("aws_route.x", "network_interface_id", used.ID))
			used.Delete()
			unused.Delete()
			w.Options.Ignores = []results.Ignore{{State: StateURL("network")}}
			w.Expect(Warning("eni-dangling", used.ID), Info("eni-dangling", unused.ID))
		},
	}.Run(t)
}
