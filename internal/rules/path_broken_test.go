package rules_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

func TestPathBroken(t *testing.T) {
	const rule = "path-broken"
	without := func(records []fakeaws.Resource, kinds ...string) []fakeaws.Resource {
		return slices.DeleteFunc(records, func(r fakeaws.Resource) bool { return slices.Contains(kinds, strings.Split(r.Address, ".")[0]) })
	}
	Cases{
		"an apply closes it, which only memory can tell": func(w *World) {
			s := w.StoreSite()
			w.Remember()
			s.Front.SetIngress()
			w.Store("site", s.Records()...)
			w.Remember()
			in := w.Incident(w.Paths(w.Expect(Critical(rule, s.Group.ID)), "target-group broken at way-in"))
			w.Mentions(strings.Join(in.Fix, ""), "rule: path-broken")
			w.Remembered = nil
			w.Equal("paths down", w.Quiet().Summary.PathsDown, 1)
		},
		"an apply removes the last listener behind a name": func(w *World) {
			s := w.StoreSite()
			w.Remember()
			records := s.Records()
			s.Listener.Delete()
			w.Store("site", without(records, "aws_lb_listener")...)
			w.Expect(Critical(rule, s.Balancer.ARN))
		},
		"it is retired from its front end": func(w *World) {
			s := w.StoreSite()
			w.Remember()
			s.Front.SetIngress()
			w.Store("site", without(s.Records(), "aws_route53_record")...)
			s.Name.Delete()
			w.Quiet()
		},
		"private DNS alone does not count": func(w *World) {
			group := w.VPC.SecurityGroup("vpce").SetIngress(fakeaws.TCP(443, w.VPC.CIDR))
			w.Store("sqs", w.VPC.Endpoint("sqs", w.A).SetPrivateDNS(true).SetSecurityGroups(group).Record("aws_vpc_endpoint.sqs"))
			w.Remember()
			group.SetIngress()
			w.Paths(w.Quiet(), "endpoint broken at way-in")
		},
		"failing servers are not configuration": func(w *World) {
			s := w.StoreSite()
			w.Remember()
			s.Group.SetHealth("unhealthy")
			w.Expect(Info("target-group-down", s.Group.ID))
		},
		"drift is told by its own rule alone": func(w *World) {
			s := w.StoreSite()
			w.Remember()
			s.Front.SetIngress()
			w.Expect(Critical("security-group-mismatch", s.Front.ID))
		},
		"the load balancer has failed": func(w *World) {
			s := w.StoreSite()
			s.Balancer.SetState("failed")
			w.Expect(Warning(rule, s.Group.ID))
		},
		"every declared target is in a zone that it does not serve": func(w *World) {
			server := w.C.ENI()
			group := w.Web(server.IP)
			w.Store("web", Declare(group, server.IP)...)
			w.Expect(Warning(rule, group.ID))
		},
	}.Run(t)
}
