package app

import (
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
)

// denyOptionalChecks denies every action that only an optional check needs.
func (w *world) denyOptionalChecks() (denied []string) {
	off := inventory.Checks{}
	for _, check := range inventory.OptionalChecks {
		off[check] = inventory.Off
	}
	denied = inventory.Without(awsread.Actions(nil), awsread.Actions(off))
	for _, action := range denied {
		_, name, _ := strings.Cut(action, ":")
		w.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: name})
	}
	return denied
}

// wholePath stores a path that gives each optional check something to read.
func (w *world) wholePath() *path {
	p := w.path(w.home)
	balancer := p.vpc.LoadBalancer("front", p.subnets[:2]...)
	listener, service := balancer.Listen(443, p.group), w.home.EndpointService(balancer)
	zone, table := w.home.HostedZone("corp.internal", p.vpc), p.vpc.RouteTable(p.subnets[0])
	p.endpoint.SetSecurityGroups(p.vpc.SecurityGroup("vpce").SetIngress(fakeaws.TCP(443, p.vpc.CIDR)))
	w.bucket.Put("rest.tfstate", fakeaws.NewState(p.vpc.Record("aws_vpc.a"), balancer.Record("aws_lb.a"), listener.Record("aws_lb_listener.a"),
		service.Record("aws_vpc_endpoint_service.a"), zone.Record("aws_route53_zone.a"), zone.Alias("api", balancer.DNSName).Record("aws_route53_record.a"),
		table.Record("aws_route_table.a"), table.Route("0.0.0.0/0", p.vpc.NextHop("nat").ID).Record("aws_route.a")).JSON())
	w.bucket.Put("path.tfstate", p.state())
	return p
}

func TestDeniedCallsAreGaps(t *testing.T) {
	w := newWorld(t)
	w.wholePath()
	w.denyOptionalChecks()
	o := w.run("--once", "--state", allStates)
	for _, call := range []string{"DescribeListeners", "ListHostedZones", "DescribeRouteTables", "DescribeVpcEndpointServiceConfigurations"} {
		if o.exit != exitGaps || !strings.Contains(o.stdout, call) {
			t.Errorf("exit %d, want a gap for %s:\n%s", o.exit, call, o.stdout)
		}
	}
	if o := w.run("doctor", "--state", allStates); o.exit != exitFailed {
		t.Errorf("doctor exits %d:\n%s", o.exit, o.stdout)
	}
}

func TestDeniedCallsWithNothingToCheckAreNoGaps(t *testing.T) {
	w := newWorld(t)
	w.bucket.Put("path.tfstate", fakeaws.NewState(w.home.VPC("10.0.0.0/16").Subnet("10.0.1.0/24", "a").Record("aws_subnet.a")).JSON())
	w.denyOptionalChecks()
	w.audit().want(exitClean, nil)
}

func TestCheckThatIsOffMakesNoCall(t *testing.T) {
	w := newWorld(t)
	p := w.wholePath()
	denied := w.denyOptionalChecks()
	p.group.SetHealth("unhealthy")
	off := w.config("checks: {listeners: off, dns: off, routes: off, services: off, firewall: off, changes: off}")
	if notices := w.audit(off).want(exitFindings, map[string]int{"target-group-down": 1}).report.Notices; len(notices) > 0 {
		t.Errorf("notices: %+v", notices)
	}
	for _, action := range denied {
		if _, name, _ := strings.Cut(action, ":"); w.Calls(name) > 0 {
			t.Errorf("%s was called though its check is off", action)
		}
	}
}
