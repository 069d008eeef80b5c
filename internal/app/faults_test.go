package app

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/collect"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

func faultWorld(t *testing.T) *world {
	t.Helper()
	w := &world{Cloud: fakeaws.New(), t: t}
	if err := w.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	w.Set(func(s *fakeaws.Settings) { s.PageSize = 2 })
	w.bucket, w.home = w.Bucket("states", "us-east-1"), w.Region(otherAccount, "eu-west-1")
	w.AddRole(otherAccount, "audit", "")
	w.Region(fakeaws.DefaultAccount, "us-east-1").LockTable("locks")
	return w
}

// waysEstate needs the calls that faultEstate does not: those about gateways, ACLs, Resolver and settings.
func waysEstate(t *testing.T, broken bool) *world {
	t.Helper()
	w := faultWorld(t)
	vpc := w.home.VPC("10.1.0.0/16")
	public, private := vpc.Subnet("10.1.0.0/24", "a"), vpc.Subnet("10.1.1.0/24", "b")
	acl := vpc.NetworkACL(private).Put(fakeaws.ACLEntry{Number: 100, CIDR: "0.0.0.0/0"}, fakeaws.ACLEntry{Number: 100, Egress: true, CIDR: "0.0.0.0/0"})
	internet, egress, nat, peering := vpc.NextHop("igw"), vpc.NextHop("eigw"), public.NATGateway(), vpc.Peer(w.home.VPC("10.2.0.0/16"))
	resolver := vpc.ResolverEndpoint(public)
	rule := resolver.Rule("corp.example", "192.0.2.53").Associate(vpc)

	// The load balancer's attributes are read only since one of its zones has no target, and Auto Scaling only for an empty group.
	server := public.ENI()
	served, empty := vpc.TargetGroup("served", 80).Register(server.IP), vpc.TargetGroup("empty", 80).SetType("instance")
	balancer, scaling := vpc.LoadBalancer("edge", public, private).SetCrossZone(true), w.home.ScalingGroup("servers", 0).Attach(empty)
	w.bucket.Put("ways.tfstate", fakeaws.NewState(vpc.Record("aws_vpc.a"), acl.Record("aws_network_acl.a"), internet.Record("aws_internet_gateway.a"),
		egress.Record("aws_egress_only_internet_gateway.a"), nat.Record("aws_nat_gateway.a"), peering.Record("aws_vpc_peering_connection.a"),
		vpc.RouteTable(public).Route("0.0.0.0/0", internet.ID).Record("aws_route.public"), vpc.RouteTable(private).Route("0.0.0.0/0", nat.ID).Record("aws_route.private"),
		resolver.Record("aws_route53_resolver_endpoint.a"), rule.Record("aws_route53_resolver_rule.a"), rule.RecordAssociation("aws_route53_resolver_rule_association.a", vpc),
		balancer.Listen(80, served).Record("aws_lb_listener.a"), balancer.Record("aws_lb.a"), served.RecordTarget("aws_lb_target_group_attachment.a", server.IP),
		empty.Record("aws_lb_target_group.empty"), scaling.RecordAttachment("aws_autoscaling_attachment.a", empty)).JSON())

	if broken {
		acl.Remove(100, true)
		internet.Detach()
		egress.Delete()
		peering.Delete()
		vpc.SetDNS(false, false)
		rule.SetTargets("192.0.2.54").Disassociate(vpc)
		balancer.SetCrossZone(false)
		scaling.Detach(empty)
	}
	return w
}

// faultEstate needs most calls that an audit can make.
func faultEstate(t *testing.T, broken bool) *world {
	t.Helper()
	w := faultWorld(t)
	p := w.path(w.home)
	// The load balancer does not serve the third zone, which an association in another state adds.
	network := p.network()
	third := p.vpc.Subnet("10.1.9.0/24", "c")
	p.endpoint.Move(p.subnets[0], p.subnets[1], third)

	// A controller, known by its tag alone, shares a group with a target in a delegated prefix.
	pods := p.vpc.TargetGroup("pods", 80).Register("10.1.0.65", p.subnets[0].ENI().IP)
	p.subnets[0].ENI().AddPrefix("10.1.0.64/28")
	podRecords := []fakeaws.Resource{pods.Record("aws_lb_target_group.pods"), pods.RecordTarget("aws_lb_target_group_attachment.pod", "10.1.0.65")}
	pods.Tag("elbv2.k8s.aws/cluster", "prod")

	instance := p.subnets[1].Instance()
	servers := p.vpc.TargetGroup("servers", 80).SetType("instance").Register(instance.ID)
	gateway := w.home.TransitGateway()
	attachment, vpn, table := gateway.AttachVPC(p.subnets[0]), gateway.AttachVPN(), gateway.RouteTable()
	route := gateway.DefaultTable().Route("10.1.0.0/16", attachment)

	w.bucket.Put("network.tfstate", fakeaws.NewState(network...).JSON())
	w.bucket.Put("targets.tfstate", fakeaws.NewState(p.targets()...).Add(podRecords...).JSON())
	w.bucket.Put("rest.tfstate", fakeaws.NewState(p.endpoint.RecordAssociation("aws_vpc_endpoint_subnet_association.c", third),
		instance.Record("aws_instance.a"), servers.RecordTarget("aws_lb_target_group_attachment.a", instance.ID),
		p.subnets[3].Record("data.aws_subnet.a"), attachment.Record("aws_ec2_transit_gateway_vpc_attachment.a"), vpn.Record("aws_vpn_connection.a"),
		gateway.Record("aws_ec2_transit_gateway.a"), table.Record("data.aws_ec2_transit_gateway_route_table.a"),
		p.vpc.MainRouteTable().Route("10.0.0.0/8", gateway.ID).Record("aws_route.a"),
		attachment.RecordAssociation("aws_ec2_transit_gateway_route_table_association.a", gateway.DefaultTable()),
		attachment.RecordAssociation("aws_ec2_transit_gateway_route_table_propagation.a", gateway.DefaultTable()),
		route.Record("aws_ec2_transit_gateway_route.a")).JSON())

	// One record is placed by the states, and the other only by what AWS says of its zone.
	zone, unrecorded := w.home.HostedZone("corp.internal", p.vpc), w.home.HostedZone("other.internal", p.vpc)
	old := p.endpoint.IPs()[0]
	firewall := p.vpc.SecurityGroup("clients").SetEgress(fakeaws.TCP(443, old+"/32"))
	w.bucket.Put("values.tfstate", fakeaws.NewState(zone.Record("aws_route53_zone.a"), zone.Alias("name", p.endpoint.DNSName).Record("aws_route53_record.a"),
		unrecorded.RecordSet("address", "A", old).Record("aws_route53_record.b"), firewall.Record("aws_security_group.a"),
		w.home.PrefixList("a", old+"/32").Record("aws_ec2_managed_prefix_list.a")).JSON())

	// An application load balancer's rule leads to an endpoint of a recorded service, through a security group.
	provider := p.vpc.LoadBalancer("provider", p.subnets[0])
	service, allowed := w.home.EndpointService(provider), w.home.PrefixList("allowed", p.vpc.CIDR)
	consumer := p.vpc.Endpoint(service.Name, p.subnets[0]).SetSecurityGroups(p.vpc.SecurityGroup("consumer").SetIngress(fakeaws.TCP(443, allowed.ID)))
	site := p.vpc.TargetGroup("site", 443).Register(consumer.IPs()...).PreserveClientIP(true)
	rule := p.vpc.ApplicationLoadBalancer("site", p.subnets[0]).Listen(443).Rule(1, site)
	w.bucket.Put("service.tfstate", fakeaws.NewState(service.Record("aws_vpc_endpoint_service.a"), consumer.Record("aws_vpc_endpoint.b"),
		site.Record("aws_lb_target_group.site"), site.RecordTarget("aws_lb_target_group_attachment.site", consumer.IPs()[0]),
		rule.Listener.Record("aws_lb_listener.site"), rule.Record("aws_lb_listener_rule.site")).JSON())
	site.PreserveClientIP(broken)

	if broken {
		service.SetBalancers()
		allowed.SetEntries()
		p.endpoint.Move(p.subnets[2], p.subnets[3], third)
		instance.Terminate()
		attachment.Delete()
		vpn.Delete()
		table.Purge()
	}
	return w
}

// collect audits through the library, which unlike the command line can run in parallel.
func (w *world) collect(callTimeout time.Duration) (*judge.Report, error) {
	c, err := collect.New(collect.Options{Sources: []collect.Source{{Location: allStates}}, Checks: everyCheck(inventory.Required),
		AWS: collect.AWS{Config: awsread.Loopback(w.URL), RoleName: "audit", Budget: 100, CallTimeout: callTimeout,
			Buckets: map[string]collect.Bucket{"states": {LockTable: "locks"}}}})
	if err != nil {
		return nil, err
	}
	snapshot, err := c.Collect(w.t.Context())
	if err != nil {
		snapshot = judge.Open(judge.Snapshot{})
	}
	return judge.Audit(snapshot, judge.Options{}), err
}

func everyCheck(mode inventory.CheckMode) inventory.Checks {
	checks := inventory.Checks{}
	for _, check := range inventory.OptionalChecks {
		checks[check] = mode
	}
	return checks
}

func TestFaultMatrix(t *testing.T) {
	called := map[string]bool{}
	for _, broken := range []bool{true, false} {
		// The cases mostly wait, so they all run at once.
		var cases []func()
		for i, estate := range []func(*testing.T, bool) *world{waysEstate, faultEstate} {
			base := estate(t, broken)
			truth, err := base.collect(0)
			if err != nil || len(truth.Gaps) > 0 || broken != (len(truth.Findings) > 0) {
				t.Fatalf("estate %d without faults: %v, %+v", i, err, truth.Report)
			}
			for _, action := range slices.Sorted(maps.Keys(base.CallCounts())) {
				kinds := fakeaws.FaultKinds()
				if called[action] {
					// The other kinds differ from these only in how the reader learns that the call failed, which package awsread tests for every call.
					kinds = []fakeaws.FaultKind{fakeaws.Denied, fakeaws.LaterPagesLost}
				}
				called[action] = true
				for _, kind := range kinds {
					cases = append(cases, func() {
						t.Run(fmt.Sprintf("broken=%v/%d/%s/%s", broken, i, action, kind), func(t *testing.T) {
							checkFault(t, estate(t, broken), fakeaws.Fault{Kind: kind, Action: action}, truth)
						})
					})
				}
			}
		}
		awsread.Parallel(24, cases, func(run func()) { run() })
	}
	// CloudTrail is searched after the verdicts, and package changes has a matrix of its own.
	for _, action := range awsread.Actions(inventory.Checks{inventory.CheckChanges: inventory.Off}) {
		if _, name, _ := strings.Cut(action, ":"); !called[name] {
			t.Errorf("no estate calls %s, so no fault in it was tried", action)
		}
	}
}

func checkFault(t *testing.T, w *world, fault fakeaws.Fault, truth *judge.Report) {
	w.Inject(fault)
	// A busy machine may time out other calls too. That only adds gaps, which is allowed.
	timeout := 10 * time.Second
	if fault.Kind == fakeaws.Hang || fault.Kind == fakeaws.Drip {
		timeout = 500 * time.Millisecond
	}
	got, err := w.collect(timeout)
	unread := got.Summary.StatesAudited < got.Summary.States
	var messages []string
	if err != nil {
		messages = append(messages, err.Error())
	}
	for _, gap := range got.Gaps {
		messages = append(messages, gap.Message)
		if (gap.Call == "" || !strings.Contains(gap.Message, gap.Call)) && (!unread || gap.Reason != results.GapUnplaced) {
			t.Errorf("this gap does not name its call: %+v", gap)
		}
	}

	for _, f := range got.Findings {
		if !slices.ContainsFunc(truth.Findings, func(genuine results.Finding) bool { return genuine.Fingerprint == f.Fingerprint }) {
			t.Errorf("false finding: %+v", f)
		}
	}
	for _, genuine := range truth.Findings {
		found := slices.ContainsFunc(got.Findings, func(f results.Finding) bool { return genuine.Fingerprint == f.Fingerprint })
		if !found && (len(messages) == 0 || got.Coverage.Checked(genuine)) {
			t.Errorf("false all-clear for %+v", genuine)
		}
	}

	// Only a call with a second page can lose it.
	said := strings.Join(messages, "\n")
	if fault.Kind != fakeaws.LaterPagesLost && !strings.Contains(said, fault.Action) && !strings.Contains(said, "no answer in time") && !strings.Contains(said, "too slow") {
		t.Errorf("nothing names %s:\n%s", fault.Action, said)
	}
	permission := strings.Replace(fault.Action, "ListObjectsV2", "ListBucket", 1)
	if fault.Kind == fakeaws.Denied && strings.Contains(said, "was denied") && !strings.Contains(said, ":"+permission+";") && !strings.Contains(said, ":"+permission+",") {
		t.Errorf("nothing names the permission for %s:\n%s", fault.Action, said)
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	for _, kind := range []fakeaws.FaultKind{fakeaws.Throttled, fakeaws.ServerError, fakeaws.Cut, fakeaws.CutMidBody} {
		t.Run(kind.String(), func(t *testing.T) {
			t.Parallel()
			w := faultEstate(t, true)
			truth, _ := w.collect(0)
			for action := range w.CallCounts() {
				w.Inject(fakeaws.Fault{Kind: kind, Action: action, Times: 1})
			}
			if got, err := w.collect(3 * time.Second); err != nil || len(got.Gaps) > 0 || len(got.Findings) != len(truth.Findings) {
				t.Errorf("got %v, gaps %+v and %d findings, want %d", err, got.Gaps, len(got.Findings), len(truth.Findings))
			}
		})
	}
}

func TestTimeoutLeavesGapsAndIsStillPosted(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	w.stored("a.tfstate")
	w.Inject(fakeaws.Fault{Kind: fakeaws.Hang, Action: "DescribeTargetHealth"})
	// The way to the group's targets is asked about only once they are known, so its three calls are left unmade too.
	w.audit("--timeout", "2s").want(exitGaps, nil, "timeout", "timeout", "timeout", "timeout").says("--timeout")
	w.wantPosts(1, "DescribeTargetHealth")
}
