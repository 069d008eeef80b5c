package rules_test

import (
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestBalancerMissing(t *testing.T) {
	Cases{
		"with its listener, as one incident": func(w *World) {
			l := w.StoreLink(w.Link())
			listener := l.Balancer.Listeners()[0]
			w.Store("front", l.Front()...)
			w.Quiet()
			l.Balancer.Delete()
			in := w.Incident(w.Expect(Critical("balancer-missing", l.Balancer.ARN), Critical("listener-mismatch", listener.ARN)))
			w.Equal("impact", in.Impact, "Requests through load balancer `edge` cannot reach execute-api in "+w.VPC.ID+".")
		},
		"on no path, with a resource that holds its ARN": func(w *World) {
			lb := w.VPC.LoadBalancer("web", w.A)
			w.Store("front", lb.Record("aws_lb.web"))
			w.Store("api", Holding("aws_api_gateway_vpc_link.web", "target_arns", []string{lb.ARN}))
			w.Quiet()
			lb.Delete()
			w.Equal("locations", len(w.Expect(Critical("balancer-missing", lb.ARN)).Findings[0].Locations), 2)
		},
		"without the permission to read listeners": func(w *World) {
			l := w.StoreLink(w.Link())
			w.Store("front", l.Front()...)
			l.Balancer.Delete()
			w.Deny("DescribeListeners")
			w.Expect(Gap("access-denied"), Critical("balancer-missing", l.Balancer.ARN))
		},
		"deposed": func(w *World) {
			lb := w.VPC.LoadBalancer("web", w.A)
			w.Store("front", w.Anchor(), lb.Record("aws_lb.web").Deposed(DeposedKey))
			lb.Delete()
			w.Quiet()
		},
		"another party's, which is only referred to": func(w *World) {
			lb := NewNetwork(w.Stranger(), "10.1").Link().Balancer
			w.Store("api", w.Anchor(), Holding("aws_api_gateway_vpc_link.web", "target_arns", []string{lb.ARN}))
			w.Quiet()
		},
	}.Run(t)
}
