package reconcile_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/reconcile"
)

func TestENIDangling(t *testing.T) {
	deleted := func(want func(string, ...string) outcome, record func(*world, *fakeaws.ENI) fakeaws.Resource) func(*world) {
		return func(w *world) {
			eni := w.a.ENI()
			w.store("app", w.anchor(), record(w, eni))
			w.quiet()
			eni.Delete()
			if want == nil {
				w.quiet()
			} else {
				w.expect(want("eni-dangling", eni.ID))
			}
		}
	}
	cases{
		"a resource": deleted(warning, func(_ *world, e *fakeaws.ENI) fakeaws.Resource { return e.Record("aws_network_interface.x") }),
		"a lookup":   deleted(warning, func(_ *world, e *fakeaws.ENI) fakeaws.Resource { return e.Record("data.aws_network_interface.x") }),
		"a route": deleted(warning, func(_ *world, e *fakeaws.ENI) fakeaws.Resource {
			return holding("aws_route.x", "network_interface_id", e.ID)
		}),
		"an output": deleted(warning, func(_ *world, e *fakeaws.ENI) fakeaws.Resource { return fakeaws.Output("enis", []string{e.ID}) }),
		"a plural lookup": deleted(info, func(w *world, _ *fakeaws.ENI) fakeaws.Resource {
			return w.home.RecordENIs("data.aws_network_interfaces.all", filter("subnet-id", w.a.ID))
		}),
		"a tag": deleted(nil, func(_ *world, e *fakeaws.ENI) fakeaws.Resource {
			return holding("aws_route.x", "tags", map[string]string{"eni": e.ID})
		}),
		"a description":   deleted(nil, func(_ *world, e *fakeaws.ENI) fakeaws.Resource { return holding("aws_route.x", "description", e.ID) }),
		"part of a value": deleted(nil, func(_ *world, e *fakeaws.ENI) fakeaws.Resource { return holding("aws_route.x", "name", "to "+e.ID) }),
		"a sensitive output": deleted(nil, func(_ *world, e *fakeaws.ENI) fakeaws.Resource {
			return fakeaws.Output("eni", e.ID).With("sensitive", true)
		}),
		"a deposed instance": deleted(nil, func(_ *world, e *fakeaws.ENI) fakeaws.Resource {
			return e.Record("aws_network_interface.x").Deposed(deposedKey)
		}),

		"many holders are one finding, as severe as the worst": func(w *world) {
			eni := w.a.ENI()
			w.store("a", w.anchor(), w.home.RecordENIs("data.aws_network_interfaces.all"))
			w.store("b", eni.Record("aws_network_interface.x"))
			eni.Delete()
			w.equal("locations", w.expect(warning("eni-dangling", eni.ID)).Findings[0].Locations, []reconcile.Location{
				{State: stateURL("b"), Address: "aws_network_interface.x"}, {State: stateURL("a"), Address: "data.aws_network_interfaces.all"}})
		},
		"outputs of a remote state": func(w *world) {
			used, unused := w.a.ENI(), w.a.ENI()
			w.store("network", used.Record("aws_network_interface.used"), unused.Record("aws_network_interface.unused"))
			w.store("app", w.anchor(), remoteState(map[string]any{"used": used.ID, "unused": unused.ID}), holding("aws_route.x", "network_interface_id", used.ID))
			used.Delete()
			unused.Delete()
			w.options.Ignores = []reconcile.Ignore{{State: stateURL("network")}}
			w.expect(warning("eni-dangling", used.ID), info("eni-dangling", unused.ID))
		},
	}.run(t)
}
