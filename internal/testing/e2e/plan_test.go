//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/internal/preflight"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

func TestRewritesOfAMove(t *testing.T) {
	t.Parallel()
	s := newStack(t, aws5, "plans/move/applied")
	s.init()
	s.applyQuietPlan()

	s.run("plan", "-out=plan", "-var", "moved=true")
	report := s.checkSavedPlan(
		"plan-stale-eni aws_ec2_tag.queue",
		"plan-stale-eni data.aws_network_interface.api[0]",
		`plan-target-outage aws_lb_target_group_attachment.api[0]`,
		`plan-target-outage aws_lb_target_group_attachment.legacy["10.24.0.99"]`)

	// As the fix says, pinned addresses take a newer provider.
	s.useProvider(aws6)
	s.copy("plans/move/rewritten")
	s.requireRewrites(report)
	s.init("-upgrade")
	// The plan also updates the gateway, which defers the lookup of its table, and so replaces the route.
	s.run("plan", "-out=plan")
	s.checkSavedPlan("plan-forced-replacement aws_ec2_transit_gateway_route.drop")
	log := s.run("apply", "plan")

	for _, key := range []string{`api["eni1"]`, `api["eni2"]`, `legacy["10.24.1.99"]`} {
		address := "aws_lb_target_group_attachment." + key
		registered, deregistered := strings.Index(log, address+": Creation complete"), strings.Index(log, address+" (deposed object")
		if registered < 0 || deregistered < registered {
			t.Errorf("%s was not registered before the old target went:\n%s", key, log)
		}
	}
	for group, want := range map[string][]string{"api": {"10.24.2.10", "10.24.3.10"}, "legacy": {"10.24.1.99"}} {
		if got := s.targetsOf(s.run("output", "-raw", group)); !slices.Equal(got, want) {
			t.Errorf("targets of %s = %v, want %v", group, got, want)
		}
	}
}

// targetsOf returns the sorted IDs of a group's targets.
func (s *stack) targetsOf(group string) []string {
	s.t.Helper()
	listed := s.exec("aws", "elbv2", "describe-target-health", "--target-group-arn", group,
		"--query", "TargetHealthDescriptions[].Target.Id", "--output", "text")
	if listed.code != 0 {
		s.t.Fatal(listed.stderr)
	}
	return slices.Sorted(strings.FieldsSeq(listed.stdout))
}

func TestRewritesOfAFirstApply(t *testing.T) {
	t.Parallel()
	s := newStack(t, aws6, "plans/first/faulty")
	s.init()
	if r := s.try("plan", "-out=plan"); strings.Count(r.stderr, "Invalid for_each argument") != 3 || !strings.Contains(r.stderr, "Invalid count argument") {
		t.Fatalf("the faulty plan did not fail as expected:\n%s", r.stderr)
	}
	report := s.checkSavedPlan(
		"plan-deferred-read aws_ec2_tag.zone",
		"plan-deferred-read module.pool.aws_network_interface.member",
		"plan-invalid-target aws_lb_target_group_attachment.api",
		"plan-invalid-target aws_lb_target_group_attachment.literal",
		"plan-invalid-target aws_lb_target_group_attachment.proxy",
		"plan-unknown-keys aws_lb_target_group_attachment.api",
		"plan-unknown-keys data.aws_network_interface.queue",
		"plan-unordered-lookup data.aws_subnet.by_cidr",
		"plan-unordered-lookup module.finder.data.aws_subnet.app")

	// Only an old provider plans an id as null, so that fault comes from a recording.
	recorded, err := os.ReadFile("../../preflight/testdata/null-lookup-id-tf0.13.json")
	if err != nil {
		t.Fatal(err)
	}
	nullID := checkPlanJSON(t, string(recorded), "plan-null-lookup aws_ec2_transit_gateway_route.spoke")

	s.copy("plans/first/rewritten")
	s.requireRewrites(report)
	s.requireRewrites(nullID)
	s.applyQuietPlan()
}

// applyQuietPlan plans, requires that the check finds nothing, applies that plan and returns the apply's log.
func (s *stack) applyQuietPlan() string {
	s.t.Helper()
	s.run("plan", "-out=plan")
	s.checkSavedPlan()
	return s.run("apply", "plan")
}

func (s *stack) checkSavedPlan(want ...string) *results.Report {
	s.t.Helper()
	return checkPlanJSON(s.t, s.run("show", "-json", "plan"), want...)
}

func decodePlan(t *testing.T, text string) *tfstate.Plan {
	t.Helper()
	plan, err := tfstate.DecodePlan(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// checkPlanJSON requires exactly the given findings, each a rule and an address, and no gap.
func checkPlanJSON(t *testing.T, text string, want ...string) *results.Report {
	t.Helper()
	report := preflight.Check(preflight.Input{Plan: decodePlan(t, text), Name: "plan"}, results.Options{})
	var got []string
	for _, f := range report.Findings {
		got = append(got, f.Rule+" "+f.Address)
	}
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" || len(report.Gaps) > 0 {
		t.Fatalf("findings (-want +got):\n%s\ngaps: %v", diff, report.Gaps)
	}
	return report
}

// requireRewrites requires that the stack holds every block that a report's fixes print.
func (s *stack) requireRewrites(report *results.Report) {
	s.t.Helper()
	files, _ := filepath.Glob(s.path("*.tf"))
	var written [][]string
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			s.t.Fatal(err)
		}
		written = append(written, hclBlocks(string(content))...)
	}
	printed := hclBlocks(fixesOf(report))
	if len(printed) == 0 {
		s.t.Error("no fix has any HCL")
	}
	for _, block := range printed {
		if !slices.ContainsFunc(written, func(whole []string) bool { return holdsLines(whole, block) }) {
			s.t.Errorf("the rewritten stack lacks:\n%s", strings.Join(block, "\n"))
		}
	}
}

var topLevelBlock = regexp.MustCompile(`(?ms)^[a-z][^\n]*\{\n.*?^\}`)

// hclBlocks returns the lines of each top-level block, with their spacing evened out.
func hclBlocks(text string) [][]string {
	var blocks [][]string
	for _, block := range topLevelBlock.FindAllString(text, -1) {
		var lines []string
		for line := range strings.Lines(block) {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
		blocks = append(blocks, lines)
	}
	return blocks
}

// holdsLines reports whether a block has all the lines of a printed one, in order. The placeholder ENI_ID stands for any value.
func holdsLines(whole, part []string) bool {
	for _, line := range part {
		prefix, open := strings.CutSuffix(line, "ENI_ID")
		at := slices.IndexFunc(whole, func(have string) bool { return have == line || open && strings.HasPrefix(have, prefix) })
		if at < 0 {
			return false
		}
		whole = whole[at+1:]
	}
	return true
}
