package rules_test

import (
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestTargetClientIP(t *testing.T) {
	preserving := func(w *World) *Link {
		l := w.Link()
		l.Group.PreserveClientIP(true)
		return w.StoreLink(l)
	}
	Cases{
		"breaks the path though its targets are healthy": func(w *World) {
			in := w.Incident(w.Expect(Critical("target-client-ip", preserving(w).Group.ID)))
			w.Equal("path", in.Paths[0].Status, results.StatusBroken)
			w.Equal("the fix names the edit", strings.Contains(strings.Join(in.Fix, "\n"), "preserve_client_ip to false in aws_lb_target_group.api"), true)
		},
		"turned off by hand": func(w *World) {
			preserving(w).Group.PreserveClientIP(false)
			w.Quiet()
		},
		"not confirmed": func(w *World) {
			preserving(w)
			before := w.Audit()
			w.Deny("DescribeTargetGroupAttributes")
			after := w.Expect(Gap("access-denied"))
			w.NoneEnded("denied", before, after)
		},
		"behind an endpoint service": func(w *World) {
			l := preserving(w)
			w.Store("service", w.Home.EndpointService(l.Balancer).Record("aws_vpc_endpoint_service.api"))
			w.Expect(Info("target-client-ip", l.Group.ID))
		},
		"turned on by hand": func(w *World) {
			w.Expect(Critical("target-client-ip", w.StoreLink(w.Link()).Group.PreserveClientIP(true).ID))
		},
		"targets that are no endpoint's cost no call": func(w *World) {
			server := w.A.Instance()
			w.Store("web", Declare(w.Web(server.IP).PreserveClientIP(true), server.IP)...)
			w.Quiet()
			w.Equal("calls", w.Cloud.Calls("DescribeTargetGroupAttributes"), 0)
		},
	}.Run(t)
}
