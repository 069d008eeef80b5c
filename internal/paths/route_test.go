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

// stagesOfRoute returns the status of the path along a destination's route, and then the kind and status of each stage.
func stagesOfRoute(w *World, report *judge.Report, destination string) []string {
	w.Helper()
	for _, p := range report.Paths {
		if slices.ContainsFunc(p.Stages, func(s results.Stage) bool { return s.Kind == results.StageRoute && s.Name == destination }) {
			stages := []string{string(p.Status)}
			for _, s := range p.Stages {
				stages = append(stages, fmt.Sprint(s.Kind, " ", s.Status))
			}
			return stages
		}
	}
	w.Fatalf("no path has a route to %s: %+v", destination, report.Paths)
	return nil
}

func TestRoutePaths(t *testing.T) {
	upToHop := []string{"subnet ok", "subnet ok", "route-table ok", "route ok", "next-hop ok"}
	path := func(status string, onward ...string) []string {
		return slices.Concat([]string{status}, upToHop, onward)
	}
	const attached, associated = "transit-gateway-attachment ok", "transit-gateway-association ok"
	recorded := func(w *World, tr Transit, more ...fakeaws.Resource) {
		w.Store("all", slices.Concat(w.Routing(w.C.ENI(), tr.Gateway).Records(), more,
			[]fakeaws.Resource{tr.Gateway.Record(GatewayAddress), tr.Attachment.Record(AttachmentAddress)})...)
	}
	Cases{
		"healthy, and then without its association": func(w *World) {
			tr := w.Transit(w.Home)
			tr.Gateway.AttachVPC(NewNetwork(w.Home, "10.7").A)
			recorded(w, tr, tr.Attachment.RecordAssociation(AssociationAddress, tr.Table), tr.Route.Record(RouteAddress))
			report := w.Quiet()
			w.Equal("to an ENI", stagesOfRoute(w, report, "0.0.0.0/0"), path("ok"))
			w.Equal("to a gateway", stagesOfRoute(w, report, "10.0.0.0/8"), path("ok", attached, associated, "transit-gateway-route ok"))

			tr.Attachment.Associate(nil)
			report = w.Audit()
			w.Equal("to a gateway", stagesOfRoute(w, report, "10.0.0.0/8"), path("broken", attached, "transit-gateway-association broken", "transit-gateway-route ok"))
			w.Equal("the incident's paths", len(w.Incident(report).Paths), 1)
		},
		"one of many gateway routes degrades it, and a route that a narrower one hides does not": func(w *World) {
			tr := w.Transit(w.Home)
			hidden, lost := tr.Table.Route("0.0.0.0/0", tr.Attachment), tr.Table.Route("10.7.0.0/16", tr.Attachment)
			recorded(w, tr, tr.Route.Record(RouteAddress), hidden.Record(RouteAddress+"_hidden"), lost.Record(RouteAddress+"_lost"),
				tr.Table.Route("10.0.0.0/8", tr.Attachment).Record(RouteAddress+"_all"))
			hidden.Delete()
			w.Equal("stages", stagesOfRoute(w, w.Audit(), "10.0.0.0/8"), path("ok", attached, associated, "transit-gateway-route ok"))
			lost.Delete()
			w.Equal("stages", stagesOfRoute(w, w.Audit(), "10.0.0.0/8"), path("degraded", attached, associated, "transit-gateway-route broken", "transit-gateway-route ok"))
		},
		"an ENI that never forwarded is down, but is no drift": func(w *World) {
			eni := w.C.ENI()
			table := w.VPC.RouteTable(w.A)
			w.Store("all", eni.Record("aws_network_interface.x"), table.Route("0.0.0.0/0", eni.ID).Record("aws_route.default"),
				table.Route(eni.IP+"/32", eni.ID).Record("aws_route.own"))
			w.Equal("paths down", w.Quiet().Summary.PathsDown, 1)
		},
	}.Run(t)
}
