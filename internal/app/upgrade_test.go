package app

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/iampolicy"
	"github.com/enidrift/enidrift/reconcile"
)

// keepFirstPolicy denies every action that the policy printed by the first release (commit b54217c) lacks.
func (w *world) keepFirstPolicy() (denied []string) {
	var policy iampolicy.Policy
	if err := json.Unmarshal([]byte(readFile(w.t, "testdata/first-release-policy.json")), &policy); err != nil {
		w.t.Fatal(err)
	}
	for _, action := range awsread.Actions(nil) {
		if !slices.ContainsFunc(policy.Statement, func(s *iampolicy.Statement) bool { return slices.Contains(s.Action, action) }) {
			_, name, _ := strings.Cut(action, ":")
			w.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: name})
			denied = append(denied, action)
		}
	}
	return denied
}

// wholePath stores a path that gives each optional check something to read.
func (w *world) wholePath() (p *path, store func()) {
	p = w.path(w.home)
	balancer := p.vpc.LoadBalancer("front", p.subnets[:2]...)
	listener, service := balancer.Listen(443, p.group), w.home.EndpointService(balancer)
	zone, table := w.home.HostedZone("corp.internal", p.vpc), p.vpc.RouteTable(p.subnets[0])
	p.endpoint.SetSecurityGroups(p.vpc.SecurityGroup("vpce").SetIngress(fakeaws.TCP(443, p.vpc.CIDR)))
	w.bucket.Put("rest.tfstate", fakeaws.NewState(p.vpc.Record("aws_vpc.a"), balancer.Record("aws_lb.a"), listener.Record("aws_lb_listener.a"),
		service.Record("aws_vpc_endpoint_service.a"), zone.Record("aws_route53_zone.a"), zone.Alias("api", balancer.DNSName).Record("aws_route53_record.a"),
		table.Record("aws_route_table.a"), table.Route("0.0.0.0/0", p.vpc.NextHop("nat").ID).Record("aws_route.a")).JSON())
	store = func() { w.bucket.Put("path.tfstate", p.state()) }
	store()
	return p, store
}

func TestUpgradeNeedsNoNewPermission(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	p, store := w.wholePath()
	denied := w.keepFirstPolicy()
	memory := "--memory=" + filepath.Join(t.TempDir(), "memory.json")
	posted := func(text string) (n int) {
		for _, post := range w.Slack().Messages() {
			if strings.Contains(post.Content(), text) {
				n++
			}
		}
		return n
	}

	first := w.audit(memory).want(exitClean, nil).report
	for _, check := range []string{"dns", "listeners", "routes", "services"} {
		if !slices.ContainsFunc(first.SkippedChecks, func(s reconcile.SkippedCheck) bool { return s.Check == check && len(s.Denied) > 0 }) {
			t.Errorf("the report does not say that the %s check was denied: %+v", check, first.SkippedChecks)
		}
	}
	// Two outages in a row need the firewall and changes checks, which a healthy run does not.
	for round := 1; round <= 2; round++ {
		p.group.SetHealth("unhealthy")
		for range 2 {
			w.audit(memory).want(exitFindings, map[string]int{"target-group-down": 1})
		}
		p.group.SetHealth("")
		w.audit(memory).want(exitClean, nil)
		if round == 1 && posted("Resolved") != 1 {
			t.Errorf("%d messages say Resolved, want one", posted("Resolved"))
		}
	}
	p.move()
	w.audit(memory).want(exitFindings, moved)
	p.retarget()
	store()
	w.audit(memory).want(exitClean, nil)

	for _, action := range denied {
		_, name, _ := strings.Cut(action, ":")
		if want := min(w.Calls(name), 1); posted(action) != want {
			t.Errorf("%s was called %d times and named in %d messages, want %d", action, w.Calls(name), posted(action), want)
		}
	}
	if o := w.run("doctor", "--state", allStates); o.exit != exitClean {
		t.Errorf("doctor exits %d:\n%s", o.exit, o.stdout)
	}
}

func TestRequiredCheckMakesGapsAndOffMakesNoCall(t *testing.T) {
	w := newWorld(t)
	p, _ := w.wholePath()
	denied := w.keepFirstPolicy()
	w.audit(w.config("checks: {services: required}")).want(exitGaps, nil, "access-denied")

	w.ResetCalls()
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
