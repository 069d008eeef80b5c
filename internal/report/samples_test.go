package report

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/internal/inventory"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func render(t testing.TB, r *results.Report, o Options) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, r, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	file := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(filepath.Clean(file))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; if that is meant, run the test with -update:\n%s", file, diff)
	}
}

func compose(draft results.Report) *results.Report {
	return judge.Compose(draft, results.Options{})
}

func at(state, address string) []results.Location {
	return []results.Location{{State: state, Address: address}}
}

func eni(digit, zone string) results.Interface {
	return results.Interface{ENI: "eni-0" + strings.Repeat(digit, 16), Subnet: "subnet-0" + strings.Repeat(digit, 16), Zone: "eu-central-1" + zone}
}

func auditSample() *results.Report {
	const account, region, endpoint = "111111111111", "eu-central-1", "vpce-0123456789abcdef0"
	const edge, network = "s3://states/env:/prod/edge.tfstate", "s3://states/network.tfstate"
	dead, lost, stranger, fresh, sound := eni("1", "a"), eni("2", "b"), eni("3", "b"), eni("4", "a"), eni("5", "c")
	finding := func(incident, rule string, severity results.Severity, resource, message, expected, actual string, where []results.Location) results.Finding {
		return results.Finding{Incident: incident, Rule: rule, Severity: severity, Fingerprint: inventory.Fingerprint(rule, inventory.Scope{Account: account, Region: region}, resource),
			Account: account, Region: region, Resource: resource, Message: message, Expected: expected, Actual: actual, Locations: where, Explains: rule == "subnet-mismatch"}
	}
	return compose(results.Report{
		Summary: results.Summary{States: 4, StatesAudited: 3, APICalls: 12, Scopes: 1, Resources: 9, StatesExcluded: 1, PassedOver: 2, TargetsNotVerified: 1},
		Incidents: []results.Incident{{
			ID: "a1", Title: "Subnet " + sound.Subnet + " differs from its record", Account: account, Region: region, Resource: sound.Subnet,
			Cause: "The subnet now assigns public addresses.", Impact: "The next apply changes it back.",
			Steps: []results.Step{{Kind: results.StepPlan, Summary: "Save a plan", Commands: []string{"terraform plan -out=enidrift.tfplan"}}},
		}, {
			ID: "b2", Title: "Endpoint " + endpoint + " (execute-api) moved to other subnets", Account: account, Region: region, Resource: endpoint,
			Cause:  "The endpoint's subnets changed since Terraform last recorded it. AWS gives an endpoint one ENI in each subnet, so its addresses changed too.",
			Impact: "1 of 3 targets of `api` can carry traffic.",
			Path: []results.Hop{
				{Group: "api", Target: "10.120.100.14:443", Recorded: dead, Status: "dead address", Broken: true},
				{Group: "api", Target: "10.120.101.14:443", Recorded: lost, Live: stranger, Status: "wrong ENI", Broken: true},
				{Group: "api", Target: "10.120.102.14:443", Recorded: sound, Live: sound, Status: "healthy"},
				{Group: "api", Target: "10.120.103.14:443", Live: fresh, Status: "not registered", Broken: true},
				{Group: "internal", Target: "10.9.0.1:80", Status: "draining"}},
			Paths:  []results.Path{{Name: "api.corp.internal > internal:443 > api", Kind: results.PathTargetGroup, Status: results.StatusDegraded, InUse: true, Stages: []results.Stage{}, Incidents: []string{"b2"}}},
			Change: &results.Change{Call: "ModifyVpcEndpoint", Time: time.Date(2026, 3, 1, 2, 3, 4, 0, time.UTC), Identity: "arn:aws:sts::111111111111:assumed-role/admin/kim", Via: "console"},
			Steps: []results.Step{
				{Kind: results.StepAWS, Summary: "Restore traffic", Account: account, Region: region, State: edge, Commands: []string{
					"aws elbv2 register-targets --target-group-arn arn:aws:elasticloadbalancing:eu-central-1:111111111111:targetgroup/api/0123456789abcdef --targets Id=10.120.103.14,Port=443",
					"aws elbv2 wait target-in-service"}},
				{Kind: results.StepPlan, Summary: "Save a plan", Commands: []string{"(cd -- 'my stacks/edge' && terraform plan -out=enidrift.tfplan)"}}},
		}},
		Findings: []results.Finding{
			finding("a1", "subnet-mismatch", results.Warning, sound.Subnet, "The subnet now assigns public addresses.", "false", "true", at(network, "aws_subnet.private[2]")),
			finding("b2", "target-dangling", results.Critical, "10.120.100.14", "Target 10.120.100.14:443 is an address that no ENI has.", dead.ENI, "no ENI",
				append(at(edge, `aws_lb_target_group_attachment.api["a"]`), at(network, "output.addresses")...)),
			finding("b2", "target-reassigned", results.Critical, "10.120.101.14", "Another ENI holds 10.120.101.14.", lost.ENI, stranger.ENI, at(edge, `aws_lb_target_group_attachment.api["b"]`)),
			finding("b2", "endpoint-enis-mismatch", results.Warning, endpoint, "The endpoint lost "+dead.ENI+" and gained "+fresh.ENI+".", dead.ENI, fresh.ENI, at(network, "aws_vpc_endpoint.api")),
			finding("b2", "endpoint-unavailable", results.Warning, endpoint, "The endpoint waits to be accepted.", "available", "pendingAcceptance", at(network, "aws_vpc_endpoint.api"))},
		Gaps: []results.Gap{
			{Reason: "access-denied", Account: "222222222222", Region: region, Call: "ec2:DescribeSubnets", Message: "The role may not call ec2:DescribeSubnets. Add it to the policy."},
			{Reason: "state-unreadable", State: "s3://states/old.tfstate", Message: "The state is truncated."}},
		Notices: []results.Notice{{Reason: "lock-stale", State: network, Message: "The lock is 3 days old."}},
		NotVerified: []results.Unverified{{Resource: "10.9.0.1", Account: account, Region: region, Locations: at(edge, "aws_lb_target_group_attachment.internal"),
			Message: "This target of `internal` lies in no known VPC.", Advice: "Name its VPC under `networks`."}},
		SkippedChecks: []results.SkippedCheck{{Check: "dns", Denied: []string{"route53:ListResourceRecordSets"}}, {Check: "routes", Off: true, Denied: []string{}}},
	})
}

func planSample() *results.Report {
	const cause, impact = "aws_vpc.main has a pending change, so the read is deferred.", "Terraform cannot plan the members."
	return compose(results.Report{
		Incidents: []results.Incident{{ID: "c3", Title: "The read of data.external.addresses is deferred", Resource: "aws_vpc.main", Cause: cause, Impact: impact,
			Chain: []string{"aws_vpc.main", `module.pool["a"].data.external.addresses`, `module.pool["a"].aws_instance.member`},
			Steps: []results.Step{{Kind: results.StepEdit, Summary: "Take aws_vpc.main out of depends_on", Code: "module \"pool\" {\n  depends_on = []\n}"}}}},
		Findings: []results.Finding{{Incident: "c3", Rule: "plan-deferred-read", Severity: results.Warning, Fingerprint: "0123456789abcdef", Resource: "aws_vpc.main",
			Message: cause + " " + impact, Explains: true, Expected: "a lookup that is read while planning", Actual: "deferred to the apply",
			Locations: at("plan.json", `module.pool["a"].aws_instance.member`)}},
	})
}

// filledWith returns a report that has s wherever text can come from a state or a plan.
func filledWith(s string) *results.Report {
	i := results.Interface{ENI: s, Subnet: s, Zone: s}
	stages := []results.Stage{{Kind: results.StageTarget, ID: s, Name: s, Detail: s, Status: results.StatusBroken, Locations: at(s, s)}}
	paths := []results.Path{{Name: s, Status: results.StatusBroken, InUse: true, Impact: s, Account: s, Region: s, Stages: stages},
		{Name: s, Status: results.StatusOK, Account: s + "2", Region: s, Stages: stages, Incidents: []string{"a"}}}
	incident := results.Incident{ID: "a", Title: s, Cause: s, Impact: "`" + s + "` is down.", Account: s, Region: s, Resource: s,
		Steps: []results.Step{{Summary: s, State: s, Notes: []string{s}, Commands: []string{"echo"}}, {Summary: "Look", Code: "echo " + s}},
		Paths: paths, Change: &results.Change{Call: s, Identity: s, Via: s}}
	path, chain := incident, incident
	path.Path = []results.Hop{{Group: s, Target: s, Status: s, Recorded: i, Broken: true}, {Target: s, Status: s, Live: i}}
	chain.ID, chain.Chain = "b", []string{s, s}
	finding := results.Finding{Incident: "a", Fingerprint: "a", Rule: "eni-dangling", Severity: results.Warning, Resource: s,
		Message: "At " + s, Expected: s, Actual: s, Locations: at(s, s)}
	other := finding
	other.Incident, other.Fingerprint = "b", "b"
	return compose(results.Report{Paths: paths, Incidents: []results.Incident{path, chain}, Findings: []results.Finding{finding, other},
		NotVerified: []results.Unverified{{Resource: s, Message: s, Advice: s, Locations: at(s, s)}},
		Gaps:        []results.Gap{{Reason: "state-unreadable", State: s + "/key", Message: s}},
		Notices:     []results.Notice{{Reason: "lock-stale", State: s + "/key", Message: s}}})
}
