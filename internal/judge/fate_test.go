package judge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// remembered returns a rule's first finding as the alert memory hands it to a later report.
func remembered(w *World, rule string) results.Finding {
	report := w.Audit()
	f := w.First(report, rule)
	f.Locations = slices.Clone(f.Locations)
	for i, at := range f.Locations {
		f.Locations[i].State = report.Coverage.Identity(at.State)
	}
	return f
}

func lineageOf(name string) string { return fmt.Sprintf("%08x-0000-4000-8000-000000000000", name[:3]) }

func readOnly(w *World, location string) {
	w.Collect.Sources = []collect.Source{{Location: location}}
}

func TestFateOfAMissingTarget(t *testing.T) {
	// after deregisters a target, and then lets change deal with it and with the state that declares it.
	after := func(want judge.Fate, change func(w *World, l *Link)) func(*World) {
		return func(w *World) {
			l := w.Link()
			records := l.Downstream()
			w.Store("network", append(l.Upstream(), records[0])...)
			w.Store("edge", records[1:]...)
			l.Group.Deregister(l.IPs[0]).FinishDraining()
			f := remembered(w, "target-missing")
			change(w, l)
			w.Equal("the fate", w.Audit().FateOf(f), want)
		}
	}
	moveBucket := func(w *World) {
		moved := w.Cloud.Bucket("moved", HomeRegion)
		for _, key := range w.Bucket.Keys() {
			body, _ := w.Bucket.Get(key)
			moved.Put("new/"+key, body)
		}
		w.Bucket = moved
		readOnly(w, "s3://moved/")
	}
	Cases{
		"registered again": after(judge.FateFixed, func(_ *World, l *Link) { l.Group.Register(l.IPs[0]) }),
		"registered, and its state moved to another bucket": after(judge.FateFixed, func(w *World, l *Link) {
			l.Group.Register(l.IPs[0])
			moveBucket(w)
		}),
		"its state moved, and is being applied": after(judge.FateUnknown, func(w *World, _ *Link) {
			moveBucket(w)
			w.Lock("new/edge")
		}),
		"registered, and its state merged into another": after(judge.FateFixed, func(w *World, l *Link) {
			l.Group.Register(l.IPs[0])
			w.Store("network", append(l.Upstream(), l.Downstream()...)...)
			w.Bucket.Delete(StateKey("edge"))
		}),
		"its state is deleted": after(judge.FateNotAudited, func(w *World, _ *Link) { w.Bucket.Delete(StateKey("edge")) }),
		"its state is gone, and another cannot be read": after(judge.FateUnknown, func(w *World, _ *Link) {
			w.Bucket.Delete(StateKey("edge"))
			w.Damage("renamed")
		}),
		"the run reads only the state of its group": after(judge.FateUnknown, func(w *World, _ *Link) {
			readOnly(w, StateURL("network"))
		}),
	}.Run(t)
}

func TestFateOfAStaleLookup(t *testing.T) {
	// after leaves a stale lookup of an endpoint in the state "edge", and a fresh one in "twin".
	after := func(want judge.Fate, change func(w *World, fresh []byte)) func(*World) {
		return func(w *World) {
			endpoint := w.VPC.Endpoint("execute-api", w.A, w.B)
			lookup := func(lineage string) []byte {
				state := fakeaws.NewState(endpoint.Record("data.aws_vpc_endpoint.api"))
				state.Lineage = lineageOf(lineage)
				return state.JSON()
			}
			w.Bucket.Put(StateKey("edge"), lookup("edge"))
			endpoint.Move(w.A2, w.B2)
			w.Bucket.Put(StateKey("twin"), lookup("twin"))
			f := remembered(w, "endpoint-enis-mismatch")
			change(w, lookup("edge"))
			w.Equal("the fate", w.Audit().FateOf(f), want)
		}
	}
	Cases{
		"another state with the same lookup": after(judge.FateUnknown, func(w *World, _ []byte) { readOnly(w, StateURL("twin")) }),
		"refreshed and moved": after(judge.FateFixed, func(w *World, fresh []byte) {
			readOnly(w, w.Cloud.Bucket("moved", HomeRegion).Put("edge.tfstate", fresh))
		}),
	}.Run(t)
}

func TestFateAfterALocalStateGetsANewLineage(t *testing.T) {
	w := NewWorld(t)
	l, path := w.Link(), filepath.Join(t.TempDir(), "terraform.tfstate")
	write := func(lineage string, records ...fakeaws.Resource) {
		state := fakeaws.NewState(records...)
		state.Lineage = lineageOf(lineage)
		if err := os.WriteFile(path, state.JSON(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	readOnly(w, path)
	write("old", l.Downstream()...)
	l.Group.Deregister(l.IPs[0])
	f := remembered(w, "target-missing")
	l.Group.Register(l.IPs[0])

	write("unrelated", w.Anchor())
	w.Equal("the fate by another state of the same name", w.Audit().FateOf(f), judge.FateUnknown)
	write("new", l.Downstream()...)
	w.Equal("the fate by the same resources", w.Audit().FateOf(f), judge.FateFixed)
}
