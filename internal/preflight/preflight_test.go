package preflight

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// The plans in testdata/variations come from internal/testing/e2e/testdata/plans/record. Those in
// testdata/modular and testdata/hub are also Terraform's, made against moto and trimmed in the same way.
func TestRecordedPlans(t *testing.T) {
	const (
		createFirst  = "target-outage module.create_first." + targets
		localsOutage = "target-outage module.locals." + targets + "[0]"
		localsStale  = "stale-eni module.locals." + targets + "[0]"
		nestedOutage = `target-outage module.nested["blue"].` + targets + `["0"]`
		nestedStale  = `stale-eni module.nested["blue"].module.endpoint.` + apiENIs + `["0"]`
	)
	want := map[string][]string{
		"first-apply":               nil,
		"move-subnets-aws5":         {"stale-eni " + apiENIs + "[0]", "target-outage " + targets + "[0]"},
		"move-subnets-aws6":         {"target-outage " + targets + "[0]"},
		"for-each-over-enis":        {"unknown-keys " + apiENIs},
		"eni-id-as-target":          {"invalid-target " + targets + "[0]"},
		"subnet-lookup-race":        {`unordered-lookup data.aws_subnet.by_cidr["10.30.1.0/24"]`},
		"subnet-lookup-errored":     {"unordered-lookup data.aws_subnet.by_cidr"},
		"null-lookup-id-tf0.13":     {"null-lookup aws_ec2_transit_gateway_route.spoke"},
		"module-depends-on-errored": {"deferred-read module.pool.aws_network_interface.member"},

		"modular/move-web":           {`target-outage module.lb.aws_lb_target_group_attachment.extra["vpce-0"]`},
		"modular/move-mail":          {"stale-eni aws_lb_target_group_attachment.mail[1]"},
		"modular/pins-in-module":     {`address-conflict module.vpce.aws_vpc_endpoint.this["sts"]`},
		"modular/keys-through-local": {"unknown-keys data.aws_network_interface.web"},
		"modular/lookup-race":        {"unordered-lookup module.probe.data.aws_subnets.tier"},
		"modular/deferred-keys":      {"deferred-read module.probe.aws_network_interface.probe"},
		"hub/retag":                  {`forced-replacement module.partner.aws_vpc_endpoint.this["kms"]`},
		"hub/move-smtp":              nil,
		"hub/move-by-name":           nil,
		"hub/replace-eni":            nil,

		"variations/aws5-move":         {localsStale, nestedStale, nestedOutage},
		"variations/aws5-move-one":     {localsStale, nestedStale, createFirst + "[0] (warning)", nestedOutage},
		"variations/aws5-add":          {createFirst + "[0] (warning)", nestedOutage},
		"variations/aws5-bad-variable": {"gap plan-errored"},
		"variations/aws5-repair":       {createFirst + "[1] (info)"},
		"variations/tofu-move":         {localsOutage, nestedOutage},
		"variations/tofu-retag":        {createFirst + "[0]", nestedOutage},
		"variations/keyed-steady":      {"unknown-keys " + apiENIs + " (info)"},
		"variations/keyed-add":         {"unknown-keys " + apiENIs, "unordered-lookup data.aws_subnet.by_cidr"},
		"variations/keyed-destroy":     nil,
		"variations/paths-first":       nil,
		"variations/paths-ordinary":    nil,
		"variations/paths-destroy":     nil,
		"variations/paths-closed": {"breaks-path aws_lb.web", `breaks-path aws_lb_listener.provider["443"]`, `breaks-path aws_route.internet["old"]`,
			"breaks-path " + ingress + `consumer["a"]`},
		"variations/paths-inline": {"breaks-path aws_route_table.app", "breaks-path aws_security_group.endpoint",
			"undoes-resource aws_route_table.app", "undoes-resource aws_security_group.endpoint"},
		"variations/paths-reverted": {"breaks-path aws_network_acl_rule.deny[0]", "breaks-reference aws_vpc_endpoint_service.provider", "undoes-resource aws_lb_listener.web"},
		"variations/unknown-keys": {
			"deferred-read aws_lb_target_group_attachment.by_address", "deferred-read aws_network_interface.member",
			"deferred-read module.per_subnet", "unknown-keys data.aws_network_interface.counted",
			"unknown-keys data.aws_network_interface.through_local", "unknown-keys module.per_eni"},
		"variations/lookups": {
			`invalid-target aws_lb_target_group_attachment.each["0"]`, "invalid-target aws_lb_target_group_attachment.secret",
			"invalid-target module.target.aws_lb_target_group_attachment.this", "unordered-lookup data.aws_subnet.secret",
			"unordered-lookup data.aws_subnet.through_local", "unordered-lookup data.aws_subnets.by_tag",
			"unordered-lookup data.aws_subnets.read_too_early", "unordered-lookup module.finder.data.aws_subnet.this"},
	}
	var cases []testCase
	for _, file := range recordings(t) {
		name := strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(file), "testdata/"), ".json")
		cases = append(cases, testCase{name: name, plan: name, want: want[name]})
	}
	if len(cases) != len(want) {
		t.Errorf("%d plans are recorded, and %d expected", len(cases), len(want))
	}
	run(t, cases)
}

func recordings(t testing.TB) []string {
	top, _ := filepath.Glob("testdata/*.json")
	variations, _ := filepath.Glob("testdata/*/*.json")
	if len(top) == 0 || len(variations) == 0 {
		t.Fatal("no recorded plans")
	}
	return append(top, variations...)
}

func TestEachRuleHasItsFiles(t *testing.T) {
	for _, r := range Rules() {
		base := strings.ReplaceAll(strings.TrimPrefix(r.ID, "plan-"), "-", "_")
		for _, file := range []string{base + ".go", base + "_test.go"} {
			if _, err := os.Stat(file); err != nil {
				t.Error(err)
			}
		}
		if r.Family != results.FamilyPlan || r.Severity.Rank() == 0 || r.Fires == "" || r.Quiet == "" || r.Fix == "" {
			t.Errorf("%s is not fully documented", r.ID)
		}
	}
}

func TestOneCauseIsOneIncident(t *testing.T) {
	report := load(t, "move-subnets-aws5").check()
	if len(report.Incidents) != 1 {
		t.Fatalf("%d incidents, want 1", len(report.Incidents))
	}
	in := report.Incidents[0]
	if diff := cmp.Diff([]string{api, apiENIs, targets, "aws_lb_target_group.api"}, in.Chain); diff != "" {
		t.Errorf("chain (-want +got):\n%s", diff)
	}
	if len(in.Fix) != 4 || in.Account != "123456789012" || in.Region != "us-east-1" || !strings.HasPrefix(in.Resource, "vpce-") {
		t.Errorf("incident = %+v", in)
	}
}

func TestFingerprintsOutlastARename(t *testing.T) {
	before := load(t, "move-subnets-aws5").check()
	after := load(t, "move-subnets-aws5", ".api", ".edge", `"api"`, `"edge"`).check()
	if !slices.EqualFunc(before.Findings, after.Findings, func(a, b results.Finding) bool {
		return a.Fingerprint == b.Fingerprint && a.Address != b.Address
	}) {
		t.Errorf("before: %+v\nafter: %+v", before.Findings, after.Findings)
	}
}

func TestAnErroredPlanIsNeverClean(t *testing.T) {
	ignored := load(t, "for-each-over-enis").check(results.Ignore{Rule: "plan-unknown-keys"})
	if got := verdicts(ignored); !slices.Equal(got, []string{"gap plan-errored"}) || ignored.Summary.Ignored != 1 {
		t.Errorf("with its cause ignored: %v, %+v", got, ignored.Summary)
	}
	run(t, []testCase{{name: "a finding that does not explain the error", plan: "eni-id-as-target",
		edit: func(s *sample) { s.Errored = true }, want: []string{"gap plan-errored", "invalid-target " + targets + "[0]"}}})
}

func TestGapsAndSummaryPassThrough(t *testing.T) {
	s := load(t, "first-apply")
	s.Incomplete = true
	report := Check(Input{Plan: s.Plan, Gaps: []results.Gap{{Reason: "state-unreadable"}}, Summary: results.Summary{States: 3}}, results.Options{})
	if report.Summary.States != 3 || report.Summary.Gaps != 1 || len(report.Notices) != 1 {
		t.Errorf("report = %+v", report)
	}
}

func TestSensitiveValuesStayOut(t *testing.T) {
	const eni, cidr = "eni-57a64720540173902", "10.30.3.0/24"
	// A sensitive variable makes secret whatever it holds, wherever else that appears.
	withSecret := func(name, secret string) *sample {
		var doc map[string]any
		content, err := os.ReadFile("testdata/" + name + ".json")
		if err != nil || json.Unmarshal(content, &doc) != nil {
			t.Fatal(name, err)
		}
		doc["variables"].(map[string]any)["secret"] = map[string]any{"value": []string{secret}}
		root := doc["configuration"].(map[string]any)["root_module"].(map[string]any)
		root["variables"].(map[string]any)["secret"] = map[string]any{"sensitive": true}
		content, _ = json.Marshal(doc)
		plan, err := tfstate.DecodePlan(bytes.NewReader(content))
		if err != nil {
			t.Fatal(err)
		}
		return &sample{Plan: plan, t: t}
	}
	for secret, s := range map[string]*sample{
		"10.23.77.":              load(t, "variations/lookups"),
		"eni-05ec2e75ec2e75ec2":  load(t, "variations/lookups"),
		eni:                      withSecret("move-subnets-aws5", eni),
		"vpce-38f549f7ed5771f72": withSecret("move-subnets-aws5", "vpce-38f549f7ed5771f72"),
		"123456789012":           withSecret("move-subnets-aws6", "123456789012"),
		"10.21.1.7":              withSecret("variations/aws5-move-one", "10.21.1.7"),
		cidr:                     withSecret("subnet-lookup-errored", cidr),
	} {
		report := s.check()
		if printed, _ := json.Marshal(report); len(report.Findings) == 0 || bytes.Contains(printed, []byte(secret)) {
			t.Errorf("%s is in the report, or nothing is:\n%s", secret, printed)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, file := range recordings(f) {
		if content, err := os.ReadFile(file); err == nil && len(content) < 20<<10 {
			f.Add(content)
		}
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		plan, err := tfstate.DecodePlan(bytes.NewReader(content))
		if err != nil {
			return
		}
		report := Check(Input{Plan: plan}, results.Options{})
		if plan.Errored && len(report.Findings)+len(report.Gaps) == 0 {
			t.Error("an errored plan passed as clean")
		}
		if diff := cmp.Diff(report.Incidents, Check(Input{Plan: plan}, results.Options{}).Incidents); diff != "" {
			t.Errorf("two runs differ:\n%s", diff)
		}
	})
}
