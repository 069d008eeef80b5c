package paths_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// onlyPath returns a report's one path, and its stages as "kind status".
func onlyPath(w *World, r *judge.Report) (path results.Path, stages []string) {
	w.Helper()
	if len(r.Paths) != 1 {
		w.Fatalf("got %d paths, want one: %+v", len(r.Paths), r.Paths)
	}
	for _, s := range r.Paths[0].Stages {
		stages = append(stages, fmt.Sprint(s.Kind, " ", s.Status))
	}
	return r.Paths[0], slices.Compact(stages)
}

func TestPathsThroughGroupsAndEndpoints(t *testing.T) {
	Cases{
		"a healthy estate has its path": func(w *World) {
			l := w.StoreLink(w.Link())
			w.Store("front", l.Front()...)
			path, stages := onlyPath(w, w.Quiet())
			w.Equal("name", path.Name, "edge:443 > api > aws_vpc_endpoint.api (execute-api)")
			w.Equal("stages", stages, []string{"load-balancer ok", "listener ok", "target-group ok", "target ok", "eni ok", "endpoint ok"})
			w.Equal("in use", path.InUse, true)
		},
		"a path keeps its ID while it breaks": func(w *World) {
			l := w.StoreLink(w.Link())
			healthy, _ := onlyPath(w, w.Quiet())
			l.Endpoint.Move(w.A, w.B2)
			half, _ := onlyPath(w, w.Audit())
			l.Endpoint.Move(w.A2, w.B2)
			report := w.Audit()
			broken, _ := onlyPath(w, report)
			w.Equal("statuses", []results.Status{healthy.Status, half.Status, broken.Status}, []results.Status{"ok", "degraded", "broken"})
			w.Equal("IDs", []string{half.ID, broken.ID}, []string{healthy.ID, healthy.ID})
			w.Equal("incidents", broken.Incidents, []string{w.Incident(report).ID})
		},
		"a rejected endpoint is the broken stage, though its targets pass": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Endpoint.SetState("rejected")
			l.Group.SetHealth("healthy")
			w.Equal("impact", w.Incident(w.Audit()).Impact, "Endpoint "+l.Endpoint.ID+" (execute-api) was rejected, so it carries no traffic. "+
				"Requests through load balancer `edge` cannot reach execute-api in "+w.VPC.ID+".")
		},
		"an endpoint that waits for acceptance breaks a path in use": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Endpoint.SetState("pendingAcceptance")
			l.Group.SetHealth("healthy")
			w.Expect(Critical("endpoint-unavailable", l.Endpoint.ID))
			l.Balancer.Delete()
			w.Expect(Warning("endpoint-unavailable", l.Endpoint.ID))
		},
		"a moved endpoint that is reached only by name is not broken": func(w *World) {
			l := w.Link()
			w.Store("network", l.Upstream()...)
			l.Endpoint.Move(w.A2, w.B2)
			path, stages := onlyPath(w, w.Expect(l.Stale()))
			w.Equal("kind", path.Kind, results.PathEndpoint)
			w.Equal("stages", stages, []string{"address ok", "eni ok", "endpoint ok"})
		},
		"it ends at the owner of the address": func(w *World) {
			ip := w.A.ENI().SetDescription("RDSNetworkInterface").IP
			w.Store("app", Declare(w.Web(ip), ip)...)
			path, _ := onlyPath(w, w.Quiet())
			w.Equal("name", path.Name, "web > a database")
		},
		"a group with a weight of 0 is not in use": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Balancer.Listeners()[0].Weigh(fakeaws.Weighted{Group: l.Group}, fakeaws.Weighted{Group: w.Web(w.A.ENI().IP), Weight: 1})
			w.Store("front", l.Front()...)
			paths := w.Quiet().Paths
			w.Equal("in use", []bool{paths[0].InUse, paths[1].InUse}, []bool{false, true})
		},
		"a stage that may not be read is unknown": func(w *World) {
			w.Store("front", w.StoreLink(w.Link()).Front()...)
			w.Deny("DescribeListeners")
			path, stages := onlyPath(w, w.Expect(Gap("access-denied")))
			w.Equal("path and listener", []string{string(path.Status), stages[1]}, []string{"unknown", "listener unknown"})
		},
		"a controller's group with no recorded listener has none": func(w *World) {
			w.Store("app", ECSService(w.Web(w.A.ENI().IP)))
			w.Equal("paths", w.Quiet().Paths, []results.Path{})
		},
	}.Run(t)
}
