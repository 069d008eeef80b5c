package app

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
)

// decoded runs a command on the whole bucket, unless args name a state, and decodes its JSON.
func decoded[T any](w *world, args ...string) T {
	w.t.Helper()
	if !slices.Contains(args, "--state") {
		args = append(args, "--state", allStates)
	}
	var value T
	o := w.run(append(args, "--format", "json")...)
	if err := json.Unmarshal([]byte(o.stdout), &value); err != nil || strings.Contains(o.stdout, ": null") {
		w.t.Fatalf("%v: exit %d, %v\n%s%s", args, o.exit, err, o.stdout, o.stderr)
	}
	return value
}

func (w *world) explain(args ...string) present.Explanation {
	w.t.Helper()
	return decoded[present.Explanation](w, append([]string{"explain"}, args...)...)
}

// wantAnswers requires exactly these answers, each as its existence, its paths' statuses and its holders.
func wantAnswers(t *testing.T, e present.Explanation, want ...string) {
	t.Helper()
	var got []string
	for _, a := range e.Answers {
		parts := []string{string(a.Existence)}
		for _, p := range a.Paths {
			parts = append(parts, string(p.Status))
		}
		for _, h := range a.Holders {
			parts = append(parts, filepath.Base(h.State)+":"+h.Address)
		}
		got = append(got, strings.Join(parts, " "))
	}
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("answers for %s (-want +got):\n%s", e.Query, diff)
	}
}

func TestExplainAnAddressThatAnEndpointLeft(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	p := w.path(w.home)
	old, oldENI := p.endpoint.IPs()[0], p.endpoint.ENIs()[0].ID
	w.bucket.Put("network.tfstate", fakeaws.NewState(p.network()...).JSON())
	w.bucket.Put("edge.tfstate", fakeaws.NewState(append(p.targets(),
		fakeaws.Generic("aws_ssm_parameter.host", map[string]any{"insecure_value": old}))...).JSON())
	const holders = "edge.tfstate:aws_lb_target_group_attachment.api[0] edge.tfstate:aws_ssm_parameter.host " +
		"network.tfstate:aws_vpc_endpoint.api network.tfstate:data.aws_network_interface.api[0]"

	wantAnswers(t, w.explain(old), "present ok "+holders)
	if o := w.run("explain", old, "--state", allStates).says("ENI "+oldENI+" has it", p.endpoint.ID, "(execute-api)"); strings.Contains(o.stdout, "Before") {
		t.Errorf("an address that never moved has a past:\n%s", o.stdout)
	}

	p.move()
	wantAnswers(t, w.explain(old), "absent broken "+holders)
	for _, format := range []string{"text", "markdown"} {
		w.run("explain", old, "--state", allStates, "--format", format).says("No ENI has it", "Before", oldENI, "moved to other subnets", "aws_ssm_parameter.host")
	}
	wantAnswers(t, w.explain(oldENI), "absent broken network.tfstate:aws_vpc_endpoint.api network.tfstate:data.aws_network_interface.api[0]")
	// No state knows the new address or the new ENI.
	wantAnswers(t, w.explain(p.endpoint.IPs()[0]), "present broken")
	wantAnswers(t, w.explain(p.endpoint.ENIs()[0].ID), "present broken")
	w.wantPosts(0, "")
}

func TestExplainGivesOneAnswerForEachVPC(t *testing.T) {
	w := newWorld(t)
	var twins []*path
	for _, name := range []string{"a", "b"} {
		w.paths = 0
		twins = append(twins, w.path(w.Region(fakeaws.DefaultAccount, map[string]string{"a": "us-east-1", "b": "eu-west-1"}[name])))
		w.bucket.Put(name, twins[len(twins)-1].state())
	}
	address, empty := twins[0].endpoint.IPs()[0], w.home.VPC("10.1.0.0/16")
	w.bucket.Put("c", fakeaws.NewState(empty.Record("aws_vpc.empty")).JSON())
	w.bucket.Put("d", fakeaws.NewState(fakeaws.Generic("aws_ssm_parameter.host", map[string]any{"insecure_value": address})).JSON())
	twins[1].move()

	e := w.explain(address)
	const holders = "%[1]s:aws_lb_target_group_attachment.api[0] %[1]s:aws_vpc_endpoint.api %[1]s:data.aws_network_interface.api[0]"
	wantAnswers(t, e, "absent broken "+fmt.Sprintf(holders, "b"), "present ok "+fmt.Sprintf(holders, "a"))
	if !slices.Equal(e.UnusedIn, []string{empty.ID}) || len(e.UnplacedHolders) != 1 {
		t.Errorf("unused in %v, with unplaced holders %v", e.UnusedIn, e.UnplacedHolders)
	}
	wantAnswers(t, w.explain(address, "--region", "us-east-1"), "present ok "+fmt.Sprintf(holders, "a"))
	w.run("explain", "192.168.0.1", "--state", allStates).says("is in no VPC that the states show")
}

func TestExplainTakesThePastFromMemoryAndLeavesItAlone(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	p, memory := w.stored("a.tfstate"), filepath.Join(t.TempDir(), "memory.json")
	w.audit("--memory", memory).want(exitClean, nil)
	stored, address := readFile(t, memory), p.endpoint.IPs()[0]
	w.bucket.Put("a.tfstate", fakeaws.NewState(p.targets()...).JSON())
	p.endpoint.Delete()
	stranger := p.subnets[0].Instance(address)

	if a := w.explain(address).Answers[0]; len(a.Before) > 0 {
		t.Errorf("without memory: %v", a.Before)
	}
	a := w.explain(address, "--memory", memory).Answers[0]
	if !strings.Contains(a.Now, stranger.ID) || !slices.Equal(a.Before, []string{"Alert memory gives it to endpoint " + p.endpoint.ID + "."}) {
		t.Errorf("now: %s\nbefore: %v", a.Now, a.Before)
	}
	if a := w.explain(p.endpoint.ID, "--memory", memory).Answers[0]; a.Existence != present.Absent || len(a.Before) != 2 || len(a.Paths) != 1 {
		t.Errorf("the endpoint: %+v", a)
	}
	if readFile(t, memory) != stored {
		t.Error("the memory changed")
	}
}

func TestExplainReadsNoMoreOfALargerEstate(t *testing.T) {
	w := newWorld(t)
	p := w.stored("a.tfstate")
	calls := func() (all []int) {
		for _, query := range []string{p.endpoint.IPs()[0], p.endpoint.ID, p.group.ARN, p.group.Name} {
			e := w.explain(query)
			// Each state takes one download.
			all = append(all, e.APICalls-e.States)
		}
		return all
	}
	w.stored("b.tfstate")
	small := calls()
	for i := range 12 {
		w.stored(fmt.Sprint("other", i))
	}
	if large := calls(); !slices.Equal(small, large) {
		t.Errorf("calls among 2 paths: %v; among 14: %v", small, large)
	}
}

// The demo's estate has every kind of path, broken and not.
func TestExplainAgreesWithAWholeAudit(t *testing.T) {
	w := newWorld(t)
	w.wantExplainToAgree("--state", buildDemoEstate(w.Cloud), "--role-name", demoRole)
}

// wantExplainToAgree asks about each stage of each path, and requires the very path that a whole audit gives.
func (w *world) wantExplainToAgree(estate ...string) {
	t := w.t
	t.Helper()
	paths := decoded[struct{ Paths []results.Path }](w, append(estate, "paths")...).Paths
	if len(paths) < 2 {
		t.Fatalf("the estate has these paths: %v", paths)
	}
	// These stages have no ID of their own in AWS.
	unnamed := []results.StageKind{results.StageRoute, results.StageTransitRoute, results.StageTransitAssociation}
	for _, want := range paths {
		for _, stage := range want.Stages {
			query := stage.ID
			if stage.Kind == results.StageDNSName {
				query = stage.Name
			}
			if slices.Contains(unnamed, stage.Kind) {
				continue
			}
			var got []results.Path
			for _, a := range w.explain(append([]string{query}, estate...)...).Answers {
				got = append(got, slices.DeleteFunc(a.Paths, func(p results.Path) bool { return p.ID != want.ID })...)
			}
			if diff := cmp.Diff([]results.Path{want}, got); diff != "" {
				t.Errorf("%s %s (-audit +explain):\n%s", stage.Kind, query, diff)
			}
		}
	}
}

func TestExplainNeverTakesAFailedCallForAnAbsence(t *testing.T) {
	w := newWorld(t)
	p := w.stored("a.tfstate")
	w.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "DescribeNetworkInterfaces"})
	for _, query := range []string{p.endpoint.IPs()[0], p.endpoint.ENIs()[0].ID} {
		if e := w.explain(query); len(e.Answers) != 1 || e.Answers[0].Existence != present.Unknown || len(e.Gaps) != 1 {
			t.Errorf("%+v", e)
		}
		if o := w.run("explain", query, "--state", allStates).says("may be incomplete", "access-denied"); o.exit != exitGaps {
			t.Errorf("exit %d", o.exit)
		}
	}
}

func TestExplainShowsNoSecret(t *testing.T) {
	w := newWorld(t)
	p := w.path(w.home)
	const secret = "hunter2-very-secret"
	w.bucket.Put("a.tfstate", fakeaws.NewState(append(p.network(), fakeaws.Generic("aws_db_instance.main", map[string]any{
		"password": secret, "subnet_id": p.subnets[0].ID, "tags": map[string]string{"Name": secret}}))...).JSON())
	for _, query := range []string{secret, "https://example.com/" + secret, p.subnets[0].ID, p.endpoint.ID} {
		for _, format := range explainFormats {
			if o := w.run("explain", query, "--state", allStates, "--format", format); strings.Contains(o.stdout+o.stderr, "hunter2") || o.stdout+o.stderr == "" {
				t.Errorf("%s%s", o.stdout, o.stderr)
			}
		}
	}
	w.run("explain", p.subnets[0].ID, "--state", allStates).says("aws_db_instance.main")
	w.run("explain", "--state", allStates).fails("explain takes one")
}

func TestDocsShowARealExplanation(t *testing.T) {
	w := newWorld(t)
	text := w.run("explain", "10.20.0.4", "--state", buildDemoEstate(w.Cloud), "--account", fakeaws.DefaultAccount).stdout
	answer, _, found := strings.Cut(text, "\nSearched ")
	if !found {
		t.Fatalf("the output has another shape:\n%s", text)
	}
	checkGenerated(t, "docs/views.md", "explain", "```text\n"+answer+"```\n")
}

func TestExplainEachKind(t *testing.T) {
	w := newWorld(t)
	p := w.path(w.home)
	instance := p.subnets[0].Instance()
	servers := p.vpc.TargetGroup("servers", 80).SetType("instance").Register(instance.ID)
	balancer := p.vpc.ApplicationLoadBalancer("web", p.subnets[:2]...)
	listener := balancer.Listen(80, servers)
	rule, zone, table, nat := listener.Rule(7, servers), w.home.HostedZone("corp.internal", p.vpc), p.vpc.RouteTable(p.subnets[0]), p.vpc.NextHop("nat")
	provider := p.vpc.LoadBalancer("provider", p.subnets[0])
	alias, service := zone.Alias("web.corp.internal", balancer.DNSName), w.home.EndpointService(provider)
	consumer, firewall := p.vpc.Endpoint(service.Name, p.subnets[2]), p.vpc.SecurityGroup("db")
	allowed := fakeaws.TCP(5432, instance.IP+"/32")
	w.bucket.Put("a", fakeaws.NewState(p.vpc.Record("aws_vpc.main"), instance.Record("aws_instance.web"), servers.Record("aws_lb_target_group.web"),
		servers.RecordTarget("aws_lb_target_group_attachment.web", instance.ID), balancer.Record("aws_lb.web"), listener.Record("aws_lb_listener.web"),
		rule.Record("aws_lb_listener_rule.web"), zone.Record("aws_route53_zone.corp"), alias.Record("aws_route53_record.web"),
		table.Record("aws_route_table.private"), table.Route("0.0.0.0/0", nat.ID).Record("aws_route.out"),
		provider.Record("aws_lb.provider"), service.Record("aws_vpc_endpoint_service.own"), consumer.Record("aws_vpc_endpoint.own"),
		zone.RecordSet("own.corp.internal", "A", consumer.IPs()...).Record("aws_route53_record.own"),
		firewall.SetIngress(allowed).RecordRule("aws_vpc_security_group_ingress_rule.web", allowed)).JSON())

	check := func(query, existence string, paths int, holder, now string) {
		t.Helper()
		e := w.explain(query)
		if len(e.Answers) != 1 {
			t.Errorf("%s: %+v", query, e)
			return
		}
		if a := e.Answers[0]; string(a.Existence) != existence || len(a.Paths) != paths || !strings.Contains(a.Now, now) ||
			!slices.ContainsFunc(a.Holders, func(h present.Holder) bool { return h.Address == holder }) {
			t.Errorf("%s is %s, on %d paths: %s\nheld by %v", query, a.Existence, len(a.Paths), a.Now, a.Holders)
		}
	}
	check(instance.ID, "present", 1, "aws_lb_target_group_attachment.web", "running")
	check(instance.IP, "present", 1, "aws_vpc_security_group_ingress_rule.web", instance.ID)
	check("servers", "present", 1, "aws_lb_listener_rule.web", "load balancer web")
	check("web", "present", 1, "aws_route53_record.web", "application load balancer web is active")
	check(balancer.DNSName, "present", 1, "aws_lb.web", "is active")
	check(listener.ARN, "present", 1, "aws_lb_listener.web", "port 80 of web. It forwards to servers")
	check(rule.ARN, "present", 1, "aws_lb_listener_rule.web", "priority 7")
	check("Web.Corp.Internal.", "present", 1, "aws_route53_record.web", strings.ToLower(balancer.DNSName))
	check("own.corp.internal", "present", 1, "aws_route53_record.own", consumer.IPs()[0])
	check(consumer.IPs()[0], "present", 1, "aws_route53_record.own", consumer.ID)
	check(consumer.DNSName, "present", 1, "aws_vpc_endpoint.own", service.Name)
	check(service.Name, "present", 1, "aws_vpc_endpoint.own", "provider")
	check(table.ID, "present", 1, "aws_route.out", p.subnets[0].ID)
	check(p.subnets[0].ID, "present", 1, "aws_instance.web", "10.1.0.0/24")
	check(nat.ID, "present", 1, "aws_route.out", p.vpc.ID)
	check(p.vpc.ID, "present", 0, "aws_vpc.main", "10.1.0.0/16")
	check(firewall.ID, "present", 0, "aws_vpc_security_group_ingress_rule.web", "2 rules")
	w.wantExplainToAgree()

	service.Delete()
	alias.Delete()
	listener.Delete()
	instance.Terminate()
	check("web.corp.internal", "absent", 1, "aws_route53_record.web", "no record of this name")
	check(listener.ARN, "absent", 1, "aws_lb_listener.web", "does not have it")
	check(instance.ID, "absent", 1, "aws_instance.web", "does not have it")
	w.wantExplainToAgree()
}

func TestExplainCallsAnEndpointThatIsListedAsDeletedGone(t *testing.T) {
	w := newWorld(t)
	p := w.stored("a.tfstate")
	p.endpoint.SetState("deleted")
	if a := w.explain(p.endpoint.ID).Answers[0]; a.Existence != present.Absent {
		t.Errorf("got %+v", a)
	}
}

func TestExplainAgreesWithTheAuditAcrossAccounts(t *testing.T) {
	w := newWorld(t)
	w.AddRole("222222222222", "audit", "")
	p := w.path(w.Region("222222222222", "us-east-1"))
	zone := w.home.HostedZone("corp.internal", w.home.VPC("10.9.0.0/16"))
	record := zone.Alias("api.corp.internal", p.endpoint.DNSName)
	w.bucket.Put("a.tfstate", fakeaws.NewState(append(p.network(), zone.Record("aws_route53_zone.corp").Alias("dns"), record.Record("aws_route53_record.api").Alias("dns"))...).JSON())
	record.Delete()

	audited := decoded[results.Report](w, "--once", "--confirm-after=0", "--role-name", "audit")
	explained := w.explain(p.endpoint.ID, "--role-name", "audit").Answers[0]
	if len(audited.Incidents) != 1 || len(explained.Incidents) != 1 || len(explained.Paths) != 1 || explained.Incidents[0].ID != audited.Incidents[0].ID {
		t.Fatalf("the audit has %+v, and explain %+v", audited.Incidents, explained)
	}
	if got, want := explained.Paths[0], audited.Incidents[0].Paths[0]; got.Status != want.Status || got.Obstacle != want.Obstacle {
		t.Errorf("explain has %+v, and the audit %+v", got, want)
	}
}
