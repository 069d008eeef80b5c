package app

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
)

// site is a name, a load balancer and a server, with a client in a subnet of its own and a way out through NAT.
type site struct {
	*world
	vpc               *fakeaws.VPC
	clients, servers  *fakeaws.Subnet
	client, server    *fakeaws.Instance
	front, back, lone *fakeaws.SecurityGroup
	acl               *fakeaws.NetworkACL
	balancer          *fakeaws.LoadBalancer
	listener          *fakeaws.Listener
	group             *fakeaws.TargetGroup
	internet, nat     *fakeaws.NextHop
	records           []fakeaws.Resource
}

const siteName = "api.corp.internal"

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{world: newWorld(t)}
	s.vpc = s.home.VPC("10.1.0.0/16")
	public := s.vpc.Subnet("10.1.0.0/24", "a")
	s.clients, s.servers = s.vpc.Subnet("10.1.1.0/24", "a"), s.vpc.Subnet("10.1.2.0/24", "a")
	s.client, s.server = s.clients.Instance("10.1.1.10"), s.servers.Instance("10.1.2.10")
	s.front, s.lone = s.vpc.SecurityGroup("front").SetIngress(fakeaws.TCP(443, s.vpc.CIDR)), s.vpc.SecurityGroup("lone")
	fromFront := fakeaws.TCP(8080, s.front.ID)
	s.back = s.vpc.SecurityGroup("back").SetIngress(fromFront, fakeaws.TCP(22, s.clients.CIDR))
	s.client.ENI.SetSecurityGroups(s.lone)
	s.server.ENI.SetSecurityGroups(s.back)
	s.acl = s.vpc.NetworkACL(s.servers).Put(fakeaws.ACLEntry{Number: 100, CIDR: "0.0.0.0/0"}, fakeaws.ACLEntry{Number: 100, Egress: true, CIDR: "0.0.0.0/0"})
	s.group = s.vpc.TargetGroup("api", 8080).Register(s.server.ENI.IP)
	s.balancer = s.vpc.ApplicationLoadBalancer("edge", public).SetSecurityGroups(s.front)
	s.listener = s.balancer.Listen(443, s.group)
	admin := s.listener.Rule(1).SetHosts(siteName).SetPaths("/admin/*").Respond(403)
	s.internet, s.nat = s.vpc.NextHop("igw"), public.NATGateway()
	outer, inner := s.vpc.RouteTable(public), s.vpc.RouteTable(s.clients)
	zone := s.home.HostedZone("corp.internal", s.vpc)

	s.records = []fakeaws.Resource{s.vpc.Record("aws_vpc.main"), s.front.Record("aws_security_group.front"), s.back.Record("aws_security_group.back"),
		s.back.RecordRule("aws_vpc_security_group_ingress_rule.from_edge", fromFront), s.acl.Record("aws_network_acl.servers"),
		s.balancer.Record("aws_lb.edge"), s.listener.Record("aws_lb_listener.api"), admin.Record("aws_lb_listener_rule.admin"),
		s.group.Record("aws_lb_target_group.api"), s.group.RecordTarget("aws_lb_target_group_attachment.api", s.server.ENI.IP),
		s.internet.Record("aws_internet_gateway.main"), s.nat.Record("aws_nat_gateway.main"),
		outer.Record("aws_route_table.public"), outer.Route("0.0.0.0/0", s.internet.ID).Record("aws_route.internet"),
		inner.Record("aws_route_table.private"), inner.Route("0.0.0.0/0", s.nat.ID).Record("aws_route.nat"),
		zone.Record("aws_route53_zone.corp"), zone.Alias(siteName, s.balancer.DNSName).Record("aws_route53_record.api")}
	s.store()
	return s
}

func (s *site) store(more ...fakeaws.Resource) {
	s.bucket.Put("site.tfstate", fakeaws.NewState(s.records...).Add(more...).JSON())
}

func (s *site) revoke() { s.back.SetIngress(fakeaws.TCP(22, s.clients.CIDR)) }

func (s *site) reach(args ...string) outcome {
	return s.run(slices.Concat([]string{"reach", "--state", allStates}, args)...)
}

func (s *site) reached(args ...string) present.Reached {
	s.t.Helper()
	return decoded[present.Reachability](s.world, append([]string{"reach"}, args...)...).Results[0]
}

// siteFaults break the site's path through its load balancer, each in another place.
var siteFaults = map[string]func(*site){
	"nothing":            func(*site) {},
	"a revoked rule":     (*site).revoke,
	"a closed front":     func(s *site) { s.front.SetIngress() },
	"an added denial":    func(s *site) { s.acl.Put(fakeaws.ACLEntry{Number: 50, Deny: true, CIDR: s.vpc.CIDR}) },
	"no way back":        func(s *site) { s.acl.Remove(100, true) },
	"a deleted listener": func(s *site) { s.listener.Delete() },
	"a failing server":   func(s *site) { s.group.SetHealth("unhealthy", s.server.ENI.IP) },
	"a lost server":      func(s *site) { s.server.Terminate() },
	"no target":          func(s *site) { s.group.Deregister(s.server.ENI.IP).FinishDraining() },
}

func TestReachTakesEachKindOfSourceAndDestination(t *testing.T) {
	s := newSite(t)
	s.webhook()
	for _, from := range []string{s.client.ID, s.client.ENI.ID, s.client.ENI.IP, s.clients.ID} {
		to := []string{s.server.ENI.IP + ":22", s.server.ID + ":22", s.server.ENI.ID + ":22", siteName, "https://API.corp.internal/v1", s.balancer.ARN, s.balancer.DNSName, "192.0.2.1"}
		answer := decoded[present.Reachability](s.world, append([]string{"reach", from}, to...)...)
		for i, r := range answer.Results {
			if r.To != to[i] || r.Status != results.StatusOK || r.Obstacle != "" || len(r.Stages) < 3 || len(answer.Results) != len(to) {
				t.Errorf("from %s to %s: %+v", from, to[i], r)
			}
		}
	}
	s.reach(s.client.ID, "https://"+siteName+"/admin/users").says("fixed-response by rule 1")
	s.wantPosts(0, "")
}

func TestReachFromOutside(t *testing.T) {
	s := newSite(t)
	s.balancer.SetInternetFacing()
	if r := s.reached("198.51.100.7", s.balancer.DNSName); r.Status != results.StatusBroken || r.Obstacle != s.front.ID {
		t.Errorf("with no rule for the source: %+v", r)
	}
	s.front.SetIngress(fakeaws.TCP(443, "198.51.100.0/24"))
	if r := s.reached("198.51.100.7", s.balancer.DNSName); r.Status != results.StatusOK {
		t.Errorf("with a rule for the source: %+v", r)
	}
}

func TestReachExitCodes(t *testing.T) {
	s := newSite(t)
	open, closed, unknown := siteName, s.server.ENI.IP+":5432", "db.elsewhere.example"
	for _, c := range []struct {
		exit int
		args []string
	}{
		{exitClean, []string{open}}, {exitClean, []string{s.server.ID, "--port", "22"}}, {exitFindings, []string{s.server.ID, "--port", "22", "--protocol", "udp"}},
		{exitFindings, []string{s.server.ID, "--protocol", "icmp"}}, {exitFindings, []string{"http://" + siteName}}, {exitGaps, []string{open, unknown}},
		{exitFindings, []string{unknown, closed}}, {exitFindings, []string{closed, unknown, open}},
	} {
		if o := s.reach(append([]string{s.client.ID}, c.args...)...); o.exit != c.exit {
			t.Errorf("%v: exit %d, want %d:\n%s%s", c.args, o.exit, c.exit, o.stdout, o.stderr)
		}
	}
}

func TestReachRefusesBadInput(t *testing.T) {
	s := newSite(t)
	for message, args := range map[string][]string{
		"at least one destination":   {s.client.ID},
		"the source must be":         {siteName, s.server.ID},
		"a destination must be":      {s.client.ID, s.back.ID},
		"an IP address, the ID":      {s.client.ID, "https://user:hunter2@[::1"},
		"a port must be":             {s.client.ID, siteName + ":70000"},
		"from 1 to 65535":            {s.client.ID, "https://" + siteName + ":0"},
		"--port must be":             {s.client.ID, siteName, "--port", "-1"},
		"--protocol must be":         {s.client.ID, siteName, "--protocol", "sctp"},
		"UDP has no usual port":      {s.client.ID, siteName, "--protocol", "udp"},
		"a URL needs a port":         {s.client.ID, "postgres://user:hunter2@" + siteName + "/db"},
		"is in none of the accounts": {"i-0123456789abcdef0", siteName},
		"no ENI has 10.1.1.99":       {"10.1.1.99", siteName},
	} {
		o := s.reach(args...)
		if o.fails(message); strings.Contains(o.stderr, "hunter2") {
			t.Errorf("a secret is repeated: %s", o.stderr)
		}
	}
}

func TestReachNamesWhatClosesAHop(t *testing.T) {
	s := newSite(t)
	s.revoke()
	s.reach(s.client.ID, siteName).says("broken: ", s.back.ID, "inbound rule for TCP port 8080 from "+s.front.ID,
		"aws_vpc_security_group_ingress_rule.from_edge in s3://states/site.tfstate", "It is open as recorded")
	s.internet.Delete()
	s.reach(s.client.ID, "192.0.2.1").says("has a blackhole for 0.0.0.0/0\n", "aws_internet_gateway.main")
	s.reach(s.client.ID, s.server.ID+":5432").says("aws_security_group.back", "No difference from the states")
	closedAt := func(r present.Reached) string {
		h := r.Stages[slices.IndexFunc(r.Stages, func(h present.Hop) bool { return h.Status == results.StatusBroken })]
		return fmt.Sprint(r.Obstacle, " ", h.Locations[0].Address, " ", h.Reply, " ", h.OpenAsRecorded, ": ", h.Detail)
	}
	denial := fakeaws.ACLEntry{Number: 50, Egress: true, Deny: true, CIDR: s.clients.CIDR}
	s.acl.Put(denial)
	want := s.acl.ID + " %s true %v: denies replies to 10.1.1.10/32 by outbound entry 50"
	if got := closedAt(s.reached(s.client.ID, s.server.ID+":22")); got != fmt.Sprintf(want, "aws_network_acl.servers", true) {
		t.Errorf("an added entry: %s", got)
	}
	s.store(s.acl.RecordRule("aws_network_acl_rule.deny", denial))
	if got := closedAt(s.reached(s.client.ID, s.server.ID+":22")); got != fmt.Sprintf(want, "aws_network_acl_rule.deny", false) {
		t.Errorf("a declared entry: %s", got)
	}
}

func TestReachAndExplainAgreeWithTheAudit(t *testing.T) {
	for name, fault := range siteFaults {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			fault(s)
			all := decoded[struct{ Paths []results.Path }](s.world, "paths").Paths
			audited := all[slices.IndexFunc(all, func(p results.Path) bool { return p.Kind == results.PathTargetGroup })]
			if (audited.Status == results.StatusOK) != (name == "nothing") {
				t.Errorf("the audit says %s", audited.Status)
			}
			if r := s.reached(s.client.ID, siteName); r.Status != audited.Status || r.Obstacle != audited.Obstacle {
				t.Errorf("reach says %s at %s, and the audit %s at %s", r.Status, r.Obstacle, audited.Status, audited.Obstacle)
			}
			for _, query := range []string{siteName, s.group.ARN, s.front.ID} {
				paths := s.explain(query).Answers[0].Paths
				i := slices.IndexFunc(paths, func(p results.Path) bool { return p.ID == audited.ID })
				if i < 0 || paths[i].Status != audited.Status || paths[i].Obstacle != audited.Obstacle || !slices.Equal(paths[i].Incidents, audited.Incidents) {
					t.Errorf("explain %s says %+v, and the audit %+v", query, paths, audited)
				}
			}
		})
	}
}

func TestExplainFindsThePathsThroughAGroupAnACLOrAGateway(t *testing.T) {
	s := newSite(t)
	want := func(query, want string) {
		t.Helper()
		a := s.explain(query).Answers[0]
		var got []string
		for _, p := range a.Paths {
			got = append(got, fmt.Sprint(p.Kind, " ", p.Status))
		}
		if slices.Sort(got); fmt.Sprint(a.Existence, got, len(a.Incidents)) != want {
			t.Errorf("%s: got %s %v %v, want %s", query, a.Existence, got, a.Incidents, want)
		}
	}
	want(s.front.ID, "present[listener ok target-group ok] 0")
	want(s.back.ID, "present[target-group ok] 0")
	want(s.lone.ID, "present[] 0")
	want(s.acl.ID, "present[target-group ok] 0")
	want(s.nat.ID, "present[route ok] 0")
	want(s.internet.ID, "present[route ok route ok] 0")
	s.revoke()
	s.internet.Delete()
	want(s.back.ID, "present[target-group broken] 1")
	want(s.internet.ID, "absent[route broken route broken] 1")
}

func TestReachGoesOnThroughAnEndpoint(t *testing.T) {
	s := newSite(t)
	endpoint := s.vpc.Endpoint("sqs", s.servers).SetSecurityGroups(s.front).SetPrivateDNS(true)
	s.store(endpoint.Record("aws_vpc_endpoint.sqs"))
	for _, want := range []results.Status{results.StatusOK, results.StatusBroken} {
		for _, to := range []string{endpoint.ID, endpoint.DNSName, endpoint.IPs()[0], "sqs.us-east-1.amazonaws.com"} {
			if r := s.reached(s.client.ID, to); r.Status != want {
				t.Errorf("to %s, want %s: %+v", to, want, r)
			}
		}
		s.front.SetIngress()
	}
}

func TestReachGivesFurtherOpenWaysOneLineEach(t *testing.T) {
	s := newSite(t)
	s.group.Register(s.servers.ENI("10.1.2.11").SetSecurityGroups(s.back).IP, s.servers.ENI("10.1.2.12").SetSecurityGroups(s.back).IP)
	s.reach(s.client.ID, siteName).says("To load balancer edge in 10.1.0.0/24\n", "To target 10.1.2.10:8080\n", "To target 10.1.2.12:8080: every hop is ok.")
}

func TestOnPremisesAddressesAreNeitherJudgedNorListed(t *testing.T) {
	s := newSite(t)
	const far = "192.168.7.7"
	gateway := s.vpc.NextHop("vgw")
	group := s.vpc.TargetGroup("legacy", 443).Register(far).SetHealth("healthy", far)
	s.vpc.LoadBalancer("legacy", s.servers).Forward(group)
	s.vpc.MainRouteTable().Route("192.168.0.0/16", gateway.ID)
	s.store(group.RecordTarget("aws_lb_target_group_attachment.legacy", far),
		s.home.HostedZone("old.internal", s.vpc).RecordSet("db", "A", far).Record("aws_route53_record.db"))
	for networks, want := range map[string]int{"": 2, "{cidr: 192.168.8.0/24, on_premises: true}": 2, "{cidr: 192.168.0.0/16, on_premises: true}": 0} {
		r := s.audit(s.config("networks: ["+networks+"]")).want(exitClean, nil).report
		if len(r.NotVerified) != want || r.Summary.TargetsNotVerified != want/2 {
			t.Errorf("with %q: %d targets, and not verified: %+v", networks, r.Summary.TargetsNotVerified, r.NotVerified)
		}
	}
	everything := s.config("networks: [{cidr: 0.0.0.0/0, on_premises: true}]")
	for _, p := range decoded[struct{ Paths []results.Path }](s.world, "paths", everything).Paths {
		if p.Status != results.StatusOK {
			t.Errorf("%s is %s", p.Name, p.Status)
		}
	}
	// An address in its holder's own VPC is still judged.
	s.server.Terminate()
	s.audit(everything).says("target-dangling")
}

func TestReachIsUnknownWhereACallIsDenied(t *testing.T) {
	s := newSite(t)
	for _, action := range []string{"DescribeSecurityGroups", "DescribeNetworkAcls", "DescribeRouteTables", "DescribeInstances", "DescribeSubnets",
		"DescribeListeners", "DescribeRules", "DescribeTargetHealth", "DescribeLoadBalancers", "ListResourceRecordSets", "DescribeVpcAttribute", "GetHostedZone"} {
		allow := s.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: action})
		if o := s.reach(s.client.ID, siteName).says("unknown: ", action); o.exit != exitGaps {
			t.Errorf("without %s: exit %d", action, o.exit)
		}
		allow()
	}
}

func TestNoSecretReachesTheOutput(t *testing.T) {
	s := newSite(t)
	const office = "10.1.1.8/29"
	hidden := fakeaws.TCP(5432, office)
	s.back.SetIngress(hidden, fakeaws.TCP(8080, s.front.ID))
	rule := s.listener.Rule(2, s.group).SetHeader("X-Origin", "hunter2")
	endpoint := s.vpc.Endpoint("sqs", s.servers).SetPolicy(`{"Statement": [{"Resource": "hunter2"}]}`)
	s.store(rule.Record("aws_lb_listener_rule.origin"), endpoint.Record("aws_vpc_endpoint.sqs"),
		s.back.RecordRule("aws_vpc_security_group_ingress_rule.office", hidden).Sensitive("cidr_ipv4"))
	rule.SetHeader("X-Origin", "hunter2-new")
	endpoint.SetPolicy(`{"Statement": [{"Resource": "hunter2-new"}]}`)

	outputs := []outcome{s.reach(s.client.ID, s.server.ID+":5432").says("ok: ", "sensitive value")}
	s.back.SetIngress(fakeaws.TCP(8080, s.front.ID))
	for _, format := range []string{"text", "json"} {
		outputs = append(outputs, s.run("--state", allStates, "--format", format).says("listener-mismatch", "endpoint-settings-mismatch"),
			s.reach(s.client.ID, s.server.ID+":5432", "--format", format).says("aws_vpc_security_group_ingress_rule.office"),
			s.run("explain", rule.ARN, "--state", allStates, "--format", format),
			s.reach(s.client.ID, "https://user:hunter2@"+siteName+"/v1", "https://"+siteName+"/v1?key=hunter2", "https://"+siteName+"/v1#hunter2", "--format", format).says(siteName+"/v1"))
	}
	for _, o := range outputs {
		if said := o.stdout + o.stderr; strings.Contains(said, "hunter2") || strings.Contains(said, office) {
			t.Errorf("a secret is printed:\n%s%s", o.stdout, o.stderr)
		}
	}
}
