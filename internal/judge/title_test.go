package judge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/report"
	"github.com/enidrift/enidrift/internal/results"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func titles(w *World) (all []string) {
	w.Helper()
	for _, in := range w.Audit().Incidents {
		all = append(all, in.Title)
	}
	return all
}

func TestTitles(t *testing.T) {
	Cases{
		"the listener and not its rule, said once": func(w *World) {
			s := w.Site()
			w.Store("site", append(s.Records(), s.Listener.Rule(10, s.Group).SetPaths("/cart").Record("aws_lb_listener_rule.cart"))...)
			s.Listener.Delete()
			in := w.Incident(w.Audit())
			w.Equal("title", in.Title, "shop.corp.internal is down: listener shop:443 is gone")
			w.Equal("times that it says gone", strings.Count(in.Title+in.Impact+in.Cause, "gone"), 1)
			w.Mentions(in.Cause, "aws_lb_listener.shop")
		},
		"a name that other groups still answer for is not called down": func(w *World) {
			s, cart := w.Site(), w.VPC.TargetGroup("cart", 8080)
			rule := s.Listener.Rule(10, cart).SetPaths("/cart")
			w.Store("site", append(s.Records(), cart.Record("aws_lb_target_group.cart"), rule.Record("aws_lb_listener_rule.cart"))...)
			rule.Delete()
			w.Equal("titles", titles(w), []string{"cart at shop.corp.internal is down: listener shop:443 rule 10 is gone"})
		},
		"a Name tag beats an address, and the gateway is the cause": func(w *World) {
			table, nat := w.VPC.RouteTable(w.A), w.B.NATGateway()
			route := table.Route("0.0.0.0/0", nat.ID).Record("aws_route.out")
			tagged := table.Record("aws_route_table.private").With("tags", map[string]any{"Name": "shop-private"})
			w.Store("network", w.Anchor(), tagged, route, nat.Record("aws_nat_gateway.main"))
			nat.Delete()
			in := w.Incident(w.Audit())
			w.Mentions(in.Title, "Traffic from shop-private to 0.0.0.0/0 is down: NAT gateway aws_nat_gateway.main is ")
			w.Equal("path", in.Paths[0].Name, "shop-private > 0.0.0.0/0 > aws_nat_gateway.main")
			w.Equal("first step", in.Steps[0].Kind, results.StepPlan)
			w.Store("network", w.Anchor(), tagged, route)
			w.Equal("titles if no state has the gateway", titles(w),
				[]string{"Traffic from shop-private to 0.0.0.0/0 is down: NAT gateway " + nat.ID + " is gone or unavailable"})
			twin := w.VPC.RouteTable(w.C).Record("aws_route_table.other").With("tags", map[string]any{"Name": "shop-private"})
			w.Store("network", w.Anchor(), tagged, route, twin)
			w.Mentions(titles(w)[0], "Traffic from aws_route_table.private to")
		},
		"a lost zone is named, and its title outlasts the dead target": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Endpoint.Move(w.A)
			want := []string{"api is degraded: endpoint execute-api lost us-east-1b"}
			w.Equal("titles", titles(w), want)
			l.Group.Deregister(l.IPs[1])
			w.Equal("titles once the target is out", titles(w), want)
		},
		"total outages come before partial ones, and those before the rest": func(w *World) {
			s, l, unused := w.StoreSite(), w.StoreLink(w.Link()), w.VPC.Endpoint("sqs", w.C)
			w.Store("unused", unused.Record("aws_vpc_endpoint.sqs"))
			unused.Delete()
			l.Endpoint.Move(w.A)
			s.Name.Delete()
			r := w.Audit()
			var harms []results.Harm
			for _, in := range r.Incidents {
				harms = append(harms, in.Harm)
			}
			w.Equal("harms", harms, []results.Harm{results.HarmTotal, results.HarmPartial, ""})
			w.Equal("the worst", present.WorstOutage(&r.Report), "shop.corp.internal is down: its DNS record is gone")
			w.Equal("the last", r.Incidents[2].Title, "Endpoint sqs is gone")
		},
		"hundreds of names are counted, and the incident stays in Markdown": func(w *World) {
			s := w.Site()
			var names []fakeaws.Resource
			for i := range 400 {
				names = append(names, s.Zone.Alias(fmt.Sprintf("h%03d.corp.internal", i), s.Balancer.DNSName).Record(fmt.Sprintf("aws_route53_record.all[%d]", i)))
			}
			w.Store("site", slices.Concat(s.Records(), names)...)
			s.Listener.Delete()
			r := w.Audit()
			var out strings.Builder
			w.Equal("error", report.Write(&out, &r.Report, report.Options{Format: "markdown"}), nil)
			w.Mentions(out.String(), "### CRITICAL: h000.corp.internal and 400 more are down: listener shop:443 is gone", "terraform apply", r.Incidents[0].ID)
		},
	}.Run(t)
}
