package rules_test

import (
	"fmt"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestEndpointENIUnregistered(t *testing.T) {
	Cases{
		"only in a zone that the load balancer serves": func(w *World) {
			l := w.Link()
			w.Store("edge", l.Downstream()...)
			l.Endpoint.Move(w.A, w.B, w.C)
			w.Store("network", l.Upstream()...)
			w.Quiet()
			l.Balancer.Move(w.A, w.B, w.C)
			w.Expect(Warning("endpoint-eni-unregistered", l.Endpoint.ENI(w.C).ID))
		},
		"no load balancer serves all zones": func(w *World) {
			l := w.Link()
			w.Store("edge", l.Downstream()...)
			l.Endpoint.Move(w.A, w.B, w.C)
			l.Balancer.Delete()
			w.Store("network", l.Upstream()...)
			w.Expect(Warning("endpoint-eni-unregistered", l.Endpoint.ENI(w.C).ID))
		},
		"zones of another account are matched by ID": func(w *World) {
			hub := NewNetwork(w.Other(), "10.1")
			endpoint := hub.VPC.Endpoint("sqs", hub.A, hub.B, hub.C)
			first := endpoint.ENI(hub.A).IP
			group := w.VPC.TargetGroup("api", 443).Register(first)
			balancer := w.VPC.LoadBalancer("edge", w.A).Forward(group)
			w.Store("network", endpoint.Record("aws_vpc_endpoint.sqs"))
			w.Store("edge", Declare(group, first)...)
			for i, zone := range []string{"a", "b", "c", "d", "e", "f"} {
				served := w.VPC.Subnet(fmt.Sprintf("10.0.%d.0/24", 100+i), zone)
				balancer.Move(served)
				var want Outcome
				for _, subnet := range []*fakeaws.Subnet{hub.B, hub.C} {
					if subnet.ZoneID == served.ZoneID {
						want = Warning("endpoint-eni-unregistered", endpoint.ENI(subnet).ID)
					}
				}
				w.Expect(want)
			}
		},
		"a deregistered target": func(w *World) {
			l := w.StoreLink(w.Link())
			l.Group.Deregister(l.IPs[0])
			w.Incident(w.Expect(Warning("endpoint-eni-unregistered", l.ENIs[0]), Critical("target-missing", l.IPs[0])))
		},
		"a dual-stack endpoint, in the group's family": func(w *World) {
			w.EnableIPv6()
			endpoint := w.VPC.Endpoint("sqs", w.A, w.B).Dualstack()
			w.StoreLink(w.LinkTo(endpoint))
			first, second := endpoint.ENI(w.A), endpoint.ENI(w.B)
			group := w.Web().IPv6().Register(first.IPs()[1])
			w.Store("app", Declare(group, first.IPs()[1])...)
			w.Equal("expected", w.Expect(Warning("endpoint-eni-unregistered", second.ID)).Findings[0].Expected, second.IPs()[1]+" registered")
		},
		"an endpoint that the group does not front": func(w *World) {
			w.StoreLink(w.Link())
			w.Store("app", w.VPC.Endpoint("sqs", w.A, w.B).Record("aws_vpc_endpoint.sqs"))
			w.Quiet()
			w.Equal("calls for load balancers and tags", w.Cloud.Calls("DescribeLoadBalancers")+w.Cloud.Calls("DescribeTags"), 0)
		},
	}.Run(t)
}
