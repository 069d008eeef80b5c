package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestListenerSettings(t *testing.T) {
	const rule = "listener-mismatch"
	// routed sends the site's requests through a rule. The listener itself answers 404.
	routed := func(w *World) (*Site, *fakeaws.ListenerRule) {
		s := w.Site()
		r := s.Listener.Respond(404).Rule(10, s.Group).SetPaths("/shop/*", "/cart/*")
		w.Store("site", append(s.Records(), r.Record("aws_lb_listener_rule.shop"))...)
		return s, r
	}
	Cases{
		"a fixed response is an answer": func(w *World) {
			routed(w)
			w.Equal("paths", len(w.Paths(w.Quiet()).Paths), 4)
		},
		"its port changes": func(w *World) {
			s, _ := routed(w)
			w.Paths(w.Expect(Critical(rule, s.Listener.SetPort(9999).ARN)), "target-group broken at listener", "listener broken at listener")
		},
		"conditions gain a value, lose one, and lose all": func(w *World) {
			_, r := routed(w)
			w.Paths(w.Expect(Info(rule, r.SetPaths("/shop/*", "/cart/*", "/new/*").ARN)))
			w.Paths(w.Expect(Warning(rule, r.SetPaths("/shop/*").ARN)), "target-group degraded at listener")
			w.Paths(w.Expect(Critical(rule, r.SetPaths("/other").ARN)), "target-group broken at listener")
		},
		"its priority changes": func(w *World) {
			_, r := routed(w)
			w.Paths(w.Expect(Warning(rule, r.SetPriority(20).ARN)))
		},
		"it is turned into a fixed response, which is one finding": func(w *World) {
			_, r := routed(w)
			w.Expect(Critical(rule, r.Respond(503).ARN))
		},
		"an added rule takes some requests, and then all": func(w *World) {
			s, r := routed(w)
			added := s.Listener.Rule(1).Respond(503).SetPaths("/shop/*")
			w.Paths(w.Quiet())
			added.SetPaths("/*")
			w.Mentions(w.Incident(w.Paths(w.Expect(Critical(rule, r.ARN)), "target-group broken at listener")).Fix[0], "delete-rule --rule-arn "+added.ARN)
		},
	}.Run(t)
}

func TestTwins(t *testing.T) {
	// deployed has its task in green, and its state says blue.
	deployed := func(w *World, test bool) (listener *fakeaws.Listener, blue, green *fakeaws.TargetGroup) {
		blue, green = w.VPC.TargetGroup("blue", 80), w.VPC.TargetGroup("green", 80).Register(w.A.ENI().IP)
		listener = w.VPC.ApplicationLoadBalancer("web", w.A, w.B).Listen(80, blue)
		pair := map[string]any{"target_group": []any{map[string]any{"name": "blue"}, map[string]any{"name": "green"}}}
		if test {
			pair["test_traffic_route"] = []any{map[string]any{"listener_arns": []string{listener.ARN}}}
		}
		w.Store("app", slices.Concat(Declare(blue), Declare(green), []fakeaws.Resource{listener.Record("aws_lb_listener.web"), ECSService(blue),
			Holding("aws_codedeploy_deployment_group.app", "load_balancer_info", []any{map[string]any{"target_group_pair_info": []any{pair}}})})...)
		return listener.Forward(green), blue, green
	}
	Cases{
		"a swap is no drift, and a swap back to the empty one is an outage": func(w *World) {
			listener, blue, green := deployed(w, false)
			w.Equal("paths down", w.Quiet().Summary.PathsDown, 0)
			listener.Forward(blue)
			w.Mentions(w.Incident(w.Expect(Critical("target-group-empty", blue.ID))).Fix[0], "modify-listener", green.ARN)
		},
		"a test listener is exempt": func(w *World) {
			listener, blue, _ := deployed(w, true)
			listener.Forward(blue)
			w.Equal("paths down", w.Quiet().Summary.PathsDown, 0)
		},
	}.Run(t)
}

func TestWaysAlongRoutes(t *testing.T) {
	const rule = "route-mismatch"
	Cases{
		"moving a NAT route to the internet gateway is no failover, and to another NAT gateway is one": func(w *World) {
			s := w.StoreSite()
			s.Private.Route("0.0.0.0/0", s.Internet.ID)
			w.Paths(w.Expect(Critical(rule, s.Private.ID)), "route broken at route")
			s.Private.Route("0.0.0.0/0", w.B.NATGateway().ID)
			w.Paths(w.Expect(Warning(rule, s.Private.ID)), "route degraded at route")
		},
		"the NAT gateway's own subnet leaves its table": func(w *World) {
			s := w.StoreSite()
			w.A.Disassociate()
			w.Paths(w.Expect(Critical(rule, s.Public.ID)), "route degraded at subnet", "route broken at way-on", "target-group degraded at way-in")
		},
		"a blackhole takes part of a recorded range, unless that is the default route": func(w *World) {
			table, proxy := w.VPC.RouteTable(w.A), w.C.ENI()
			w.Store("net", table.Record("aws_route_table.a"), table.Route("10.8.0.0/16", w.VPC.NextHop("pcx").ID).Record("aws_route.peer"),
				table.Route("0.0.0.0/0", w.VPC.NextHop("nat").ID).Record("aws_route.out"))
			table.Route("10.9.0.0/17", proxy.ID)
			table.Route("10.8.0.0/17", proxy.ID)
			proxy.Delete()
			w.Mentions(w.Incident(w.Paths(w.Expect(Warning(rule, table.ID)), "route degraded at route")).Fix[0], "delete-route", "10.8.0.0/17")
		},
		"the main table is swapped back": func(w *World) {
			original, table := w.VPC.MainRouteTable(), w.VPC.RouteTable(w.B, w.C, w.A2, w.B2)
			main := w.VPC.RouteTable().MakeMain()
			w.Store("net", w.VPC.Record("aws_vpc.main"), table.Record("aws_route_table.other"), main.Record("aws_route_table.main"),
				main.Route("0.0.0.0/0", w.VPC.NextHop("nat").ID).Record("aws_route.out"),
				fakeaws.Generic("aws_main_route_table_association.main", map[string]any{"id": "x", "vpc_id": w.VPC.ID, "route_table_id": main.ID}))
			w.Paths(w.Quiet())
			original.MakeMain()
			w.Paths(w.Expect(Critical(rule, main.ID)), "route broken at subnet")
		},
		"a subnet leaves the table of a gateway endpoint, and the endpoint leaves the table": func(w *World) {
			table := w.VPC.RouteTable(w.A, w.B)
			endpoint := w.VPC.GatewayEndpoint("s3").SetRouteTables(table)
			w.Store("net", table.Record("aws_route_table.a"), table.RecordAssociation("aws_route_table_association.a", w.A), endpoint.Record("aws_vpc_endpoint.s3"))
			w.Paths(w.Quiet())
			w.A.Disassociate()
			w.Paths(w.Expect(Critical(rule, table.ID)), "endpoint degraded at subnet")
			endpoint.SetRouteTables()
			table.Associate(w.A)
			w.Paths(w.Expect(Critical("endpoint-settings-mismatch", endpoint.ID)), "endpoint broken at route-table")
		},
		"a gateway path ends in a table with no route, or starts in a zone that the attachment lacks": func(w *World) {
			tr, table := w.Transit(w.Home), w.VPC.RouteTable(w.A, w.B)
			w.Store("net", table.Record("aws_route_table.a"), table.Route("10.7.0.0/16", tr.Gateway.ID).Record("aws_route.far"),
				tr.Gateway.Record(GatewayAddress), tr.Attachment.Record(AttachmentAddress))
			w.Paths(w.Quiet(), "route broken at way-on")
			tr.Gateway.AttachVPC(NewNetwork(w.Home, "10.7").A)
			w.Paths(w.Quiet())
			tr.Attachment.Move(w.A)
			w.Paths(w.Expect(Critical("tgw-attachment-mismatch", tr.Attachment.ID)), "route degraded at way-on")
		},
		"an attachment's default association and propagation are compared": func(w *World) {
			tr := w.Transit(w.Home)
			w.Store("net", tr.Gateway.Record(GatewayAddress), tr.Attachment.Record(AttachmentAddress))
			tr.Attachment.Associate(nil).SetPropagation(tr.Table, false)
			w.Incident(w.Expect(Critical("tgw-association-mismatch", tr.Attachment.ID, tr.Attachment.ID)))
			other := tr.Gateway.RouteTable()
			w.Store("hub", other.Record("aws_ec2_transit_gateway_route_table.own"), tr.Attachment.Associate(other).RecordAssociation(AssociationAddress, other))
			w.Quiet()
		},
	}.Run(t)
}

func TestWaysThroughEndpoints(t *testing.T) {
	Cases{
		"a changed policy makes the path unknown, and its text is not printed": func(w *World) {
			endpoint := w.VPC.Endpoint("sqs", w.A).SetPolicy(`{"Statement": [{"Effect": "Allow", "Principal": "*", "Action": ["sqs:Send*"], "Resource": "*"}]}`)
			w.Store("sqs", endpoint.Record("aws_vpc_endpoint.sqs"))
			endpoint.SetPolicy(`{"Version": "2012-10-17", "Statement": {"Resource": ["*"], "Action": "sqs:Send*", "Principal": {"AWS": "*"}, "Effect": "Allow"}}`)
			w.Paths(w.Quiet())
			endpoint.SetPolicy(`{"Statement": {"Effect": "Deny", "Principal": "*", "Action": "*", "Resource": "arn:aws:sqs:::hush"}}`)
			report := w.Paths(w.Expect(Warning("endpoint-settings-mismatch", endpoint.ID)), "endpoint unknown")
			w.Equal("leaked", strings.Contains(fmt.Sprint(report.Report), "hush"), false)
		},
		"its group is swapped for a closed one": func(w *World) {
			endpoint := w.VPC.Endpoint("sqs", w.A).SetPrivateDNS(true).SetSecurityGroups(w.VPC.SecurityGroup("open").SetIngress(FromAnywhere))
			w.Store("sqs", endpoint.Record("aws_vpc_endpoint.sqs"))
			w.Paths(w.Expect(Critical("endpoint-settings-mismatch", endpoint.SetSecurityGroups(w.VPC.SecurityGroup("closed")).ID)), "endpoint broken at way-in")
		},
		"a consumer's path goes on through the provider's, whose incident names it": func(w *World) {
			provider := NewNetwork(w.Other(), "10.9")
			server := provider.A.ENI()
			group := provider.VPC.TargetGroup("db", 5432).Register(server.IP)
			lb := provider.VPC.LoadBalancer("db", provider.A)
			listener, service := lb.Listen(5432, group), provider.VPC.Owner.EndpointService(lb)
			w.Store("provider", append(Declare(group, server.IP), listener.Record("aws_lb_listener.db"), service.Record("aws_vpc_endpoint_service.db"))...)
			endpoint := w.VPC.Endpoint(service.Name, w.A)
			w.Store("consumer", endpoint.Record("aws_vpc_endpoint.db"))
			w.Paths(w.Quiet())
			listener.Delete()
			in := w.Incident(w.Paths(w.Expect(Critical("listener-mismatch", listener.ARN)), "target-group broken at listener", "endpoint broken at provider-path"))
			w.Mentions(in.Impact, endpoint.ID)
		},
	}.Run(t)
}
