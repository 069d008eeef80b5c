package collect_test

import (
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func placedFacts(w *World) *inventory.Facts {
	w.Helper()
	snapshot, err := newCollector(w).States(w.Context())
	if err != nil {
		w.Fatalf("States: %v", err)
	}
	return snapshot.Facts
}

func homeOf(w *World, id string) inventory.Home {
	home, _ := placedFacts(w).Homes.Of(id)
	return home
}

func TestPlacement(t *testing.T) {
	home, other := inventory.Scope{Account: HomeAccount, Region: HomeRegion}, inventory.Scope{Account: OtherAccount, Region: HomeRegion}
	const endpoint = "vpce-0000000a"
	Cases{
		"a route places its endpoint, through its table in another state": func(w *World) {
			table := NewNetwork(w.Other(), "10.7").VPC.RouteTable()
			w.Store("tables", table.Record("aws_route_table.t"))
			w.Store("routes", table.Route("0.0.0.0/0", endpoint).Record("aws_route.r").Provider5())
			w.Equal("home", homeOf(w, endpoint), inventory.Home{Scope: other, Candidates: []inventory.Scope{other}})
		},
		"a policy does not place its endpoint": func(w *World) {
			w.Store("app", w.Anchor(), Holding("aws_api_gateway_rest_api.api", "policy", `{"Condition": {"aws:SourceVpce": "`+endpoint+`"}}`))
			w.Equal("foreign", homeOf(w, endpoint).Foreign, true)
		},
		"a generated name shares the home of what it names": func(w *World) {
			l := NewNetwork(w.Other(), "10.7").Link()
			w.Store("owner", l.Endpoint.Record("aws_vpc_endpoint.e"), l.Balancer.Record("aws_lb.b"))
			w.Store("user", w.Anchor(), fakeaws.Output("names", []string{l.Endpoint.DNSName, l.Balancer.DNSName}))
			w.Equal("scopes", []inventory.Scope{homeOf(w, l.Endpoint.DNSName).Scope, homeOf(w, l.Balancer.DNSName).Scope}, []inventory.Scope{other, other})
		},
		"what only the optional checks read is no gap if it cannot be placed": func(w *World) {
			w.Store("loose", w.VPC.RouteTable().Route("0.0.0.0/0", "nat-1").Record("aws_route.r").Provider5(),
				w.Home.HostedZone("example.com").RecordSet("a", "A", "10.0.0.9").Record("aws_route53_record.a"), fakeaws.Output("endpoint", endpoint))
			w.Equal("gaps", len(placedFacts(w).Gaps), 0)
		},
		"a zone is looked for in its provider's account, and then in its VPC's": func(w *World) {
			theirs := NewNetwork(w.Other(), "10.7").VPC
			zone := w.Home.HostedZone("corp.internal", theirs)
			w.Store("vpc", theirs.Record("aws_vpc.v"))
			w.Store("dns", zone.Record("aws_route53_zone.z"), w.Anchor())
			w.Equal("certain", homeOf(w, zone.ID), inventory.Home{Scope: home, Candidates: []inventory.Scope{home}})
			w.Store("dns", zone.Record("aws_route53_zone.z").Alias("dns"), w.Anchor())
			w.Equal("guessed", homeOf(w, zone.ID), inventory.Home{Scope: home, Candidates: []inventory.Scope{home, other}, Guessed: true})
		},
		"a rule takes its VPC from its group, and a broker from its subnet": func(w *World) {
			group := w.VPC.SecurityGroup("g")
			w.Store("network", group.Record("aws_security_group.g"), w.A.Record("aws_subnet.a"))
			w.Store("app", group.RecordRule("aws_vpc_security_group_egress_rule.r", AllowOut("10.0.1.9")[0]),
				Holding("aws_mq_broker.b", "subnet_ids", []string{w.A.ID}).With("instances", []any{map[string]any{"ip_address": "10.0.1.9"}}))
			facts := placedFacts(w)
			w.Equal("VPCs", []string{facts.FirewallRules[0].VPC, facts.OwnedAddresses[0].VPC}, []string{w.VPC.ID, w.VPC.ID})
		},
		"CodeDeploy fills the groups of that name in its own account": func(w *World) {
			ours, theirs := w.VPC.TargetGroup("green", 80), NewNetwork(w.Other(), "10.7").VPC.TargetGroup("green", 80)
			w.Store("groups", ours.Record("aws_lb_target_group.ours"), theirs.Record("aws_lb_target_group.theirs").Alias("other"))
			w.Store("deploy", w.Anchor(), Holding("aws_codedeploy_deployment_group.app", "load_balancer_info",
				[]any{map[string]any{"target_group_info": []any{map[string]any{"name": "green"}}}}))
			w.Equal("filled", placedFacts(w).Filled, []string{ours.ARN})
		},
	}.Run(t)
}
