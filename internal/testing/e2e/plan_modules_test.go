//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/tfstate"
)

// The stack is written as public modules are, so its fixes are described. The rewritten stack follows them word for word.
func TestRewritesOfSharedModules(t *testing.T) {
	t.Parallel()
	s := newStack(t, aws6, "plans/modular/applied")
	s.init()
	s.run("apply", "-auto-approve", "-target=aws_subnet.private")
	s.run("apply", "-auto-approve")

	const probe, targets = "module.probe.aws_network_interface.probe", "module.lb.aws_lb_target_group_attachment.extra"
	s.run("plan", "-out=plan", "-var", "changed=true")
	text := s.run("show", "-json", "plan")
	report := checkPlanJSON(t, text,
		`plan-forced-replacement module.partner.aws_vpc_endpoint.this["kms"]`,
		"plan-target-outage "+targets+`["vpce-0"]`,
		"plan-unordered-lookup module.probe.data.aws_subnets.tier")
	faulty := decodePlan(t, text)
	if slices.ContainsFunc(changesOf(faulty), func(change string) bool { return strings.Contains(change, probe) }) {
		t.Error("the lookup saw the new subnet after all")
	}

	kept := regexp.MustCompile(`extra\["(vpce-\d)"\] must keep ([\d.]+),`).FindStringSubmatch(fixesOf(report))
	if kept == nil {
		t.Fatalf("no fix names the address that stays:\n%s", fixesOf(report))
	}
	s.copy("plans/modular/rewritten")
	s.write("terraform.tfvars", fmt.Sprintf("changed = true\nkept_key = %q\nkept_address = %q\n", kept[1], kept[2]))
	var moved string
	for _, c := range faulty.Changes {
		if c.Address.Type == "aws_subnet" && c.Before.ID != "" {
			moved += fmt.Sprintf("moved {\n  from = %s[%q]\n  to = %[1]s%[3]s\n}\n", probe, c.Before.ID, c.Address.Key)
		}
	}
	s.write("moved.tf", moved)
	s.requireRewrites(report)

	// The subnets get a tag too. With a depends_on on the module, that would fail the plan.
	s.run("plan", "-out=plan", "-var", `tags={Team="edge"}`)
	text = s.run("show", "-json", "plan")
	checkPlanJSON(t, text)
	replaced := map[string]string{"vpce-0": "vpce-1", "vpce-1": "vpce-0"}[kept[1]]
	want := []string{
		`create aws_subnet.private["d"]`, "create " + probe + `["d"]`, "replace " + targets + `["` + replaced + `"]`,
		"update aws_security_group.vpce", `update aws_subnet.private["a"]`, `update aws_subnet.private["b"]`, `update aws_subnet.private["c"]`,
		`update module.vpce.aws_vpc_endpoint.this["web"]`}
	if diff := cmp.Diff(want, changesOf(decodePlan(t, text))); diff != "" {
		t.Errorf("changes after the rewrite (-want +got):\n%s", diff)
	}
	s.run("apply", "plan")
}

func TestAPlanIsStoppedBeforeAndAfterAMove(t *testing.T) {
	t.Parallel()
	s := newStack(t, aws6, "plans/copied")
	s.init()
	// moto hands out a subnet's addresses in order.
	const old = "10.26.0.4"
	s.write("terraform.tfvars", fmt.Sprintf("addresses = [%q]\n", old))
	s.run("apply", "-auto-approve")
	group := s.run("output", "-raw", "group")
	if got := s.run("output", "-raw", "address"); got != old {
		t.Fatalf("the endpoint has %s, want %s", got, old)
	}

	s.write("moved.auto.tfvars", "moved = true\n")
	s.run("plan", "-out=plan")
	s.checkSavedPlan(
		"plan-breaks-reference aws_vpc_endpoint.logs",
		"plan-breaks-reference aws_vpc_endpoint.queue",
		"plan-stale-eni aws_lb_target_group_attachment.api[0]")

	// Unlike AWS, moto deletes a subnet that has an ENI in it, so only the order shows here.
	log := s.run("apply", "plan")
	for subnet, endpoint := range map[string]string{"aws_subnet.resized": "queue", "aws_subnet.retired[0]": "logs"} {
		deleted, updated := strings.Index(log, subnet+": Destruction complete"), strings.Index(log, "aws_vpc_endpoint."+endpoint+": Modifying")
		if deleted < 0 || updated < deleted {
			t.Errorf("%s was not deleted before its endpoint was updated:\n%s", subnet, log)
		}
	}
	if got := s.targetsOf(group); !slices.Equal(got, []string{old}) {
		t.Fatalf("targets after the move = %v, want the old address", got)
	}

	// An audit's fix deregisters the dead target. The variable still holds its address.
	if r := s.exec("aws", "elbv2", "deregister-targets", "--target-group-arn", group, "--targets", "Id="+old); r.code != 0 {
		t.Fatal(r.stderr)
	}
	s.run("plan", "-out=plan")
	report := s.checkSavedPlan("plan-dead-target aws_lb_target_group_attachment.api[0]")
	if fix := fixesOf(report); report.Findings[0].Severity != results.Critical || !strings.Contains(fix, "now has 10.26.1.4.") || !strings.Contains(fix, "var.addresses") {
		t.Errorf("want a critical finding whose fix names the live address and the variable: %+v", report)
	}
}

func fixesOf(report *results.Report) string {
	var steps []string
	for _, incident := range report.Incidents {
		steps = append(steps, incident.Fix...)
	}
	return strings.Join(steps, "\n")
}

// changesOf lists what a plan does to managed resources, sorted.
func changesOf(plan *tfstate.Plan) []string {
	verbs := map[tfstate.Action]string{tfstate.Create: "create", tfstate.Update: "update", tfstate.Delete: "delete",
		tfstate.DeleteThenCreate: "replace", tfstate.CreateThenDelete: "replace"}
	var changes []string
	for _, c := range plan.Changes {
		if verb := verbs[c.Action]; verb != "" {
			changes = append(changes, verb+" "+c.Address.String())
		}
	}
	slices.Sort(changes)
	return changes
}
