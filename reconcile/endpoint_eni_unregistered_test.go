package reconcile_test

import (
	"fmt"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestEndpointENIUnregistered(t *testing.T) {
	cases{
		"only in a zone that the load balancer serves": func(w *world) {
			l := w.link()
			w.store("edge", l.downstream()...)
			l.endpoint.Move(w.a, w.b, w.c)
			w.store("network", l.upstream()...)
			w.quiet()
			l.balancer.Move(w.a, w.b, w.c)
			w.expect(warning("endpoint-eni-unregistered", l.endpoint.ENI(w.c).ID))
		},
		"no load balancer serves all zones": func(w *world) {
			l := w.link()
			w.store("edge", l.downstream()...)
			l.endpoint.Move(w.a, w.b, w.c)
			l.balancer.Delete()
			w.store("network", l.upstream()...)
			w.expect(warning("endpoint-eni-unregistered", l.endpoint.ENI(w.c).ID))
		},
		"zones of another account are matched by ID": func(w *world) {
			hub := newNetwork(w.other(), "10.1")
			endpoint := hub.vpc.Endpoint("sqs", hub.a, hub.b, hub.c)
			first := endpoint.ENI(hub.a).IP
			group := w.vpc.TargetGroup("api", 443).Register(first)
			balancer := w.vpc.LoadBalancer("edge", w.a).Forward(group)
			w.store("network", endpoint.Record("aws_vpc_endpoint.sqs"))
			w.store("edge", declare(group, first)...)
			for i, zone := range []string{"a", "b", "c", "d", "e", "f"} {
				served := w.vpc.Subnet(fmt.Sprintf("10.0.%d.0/24", 100+i), zone)
				balancer.Move(served)
				var want outcome
				for _, subnet := range []*fakeaws.Subnet{hub.b, hub.c} {
					if subnet.ZoneID == served.ZoneID {
						want = warning("endpoint-eni-unregistered", endpoint.ENI(subnet).ID)
					}
				}
				w.expect(want)
			}
		},
		"a deregistered target": func(w *world) {
			l := w.storeLink(w.link())
			l.group.Deregister(l.ips[0])
			w.incident(w.expect(warning("endpoint-eni-unregistered", l.enis[0]), critical("target-missing", l.ips[0])))
		},
		"a dual-stack endpoint, in the group's family": func(w *world) {
			w.enableIPv6()
			endpoint := w.vpc.Endpoint("sqs", w.a, w.b).Dualstack()
			w.storeLink(w.linkTo(endpoint))
			first, second := endpoint.ENI(w.a), endpoint.ENI(w.b)
			group := w.web().IPv6().Register(first.IPs()[1])
			w.store("app", declare(group, first.IPs()[1])...)
			w.equal("expected", w.expect(warning("endpoint-eni-unregistered", second.ID)).Findings[0].Expected, second.IPs()[1]+" registered")
		},
		"an endpoint that the group does not front": func(w *world) {
			w.storeLink(w.link())
			w.store("app", w.vpc.Endpoint("sqs", w.a, w.b).Record("aws_vpc_endpoint.sqs"))
			w.quiet()
			w.equal("calls for load balancers and tags", w.cloud.Calls("DescribeLoadBalancers")+w.cloud.Calls("DescribeTags"), 0)
		},
	}.run(t)
}
