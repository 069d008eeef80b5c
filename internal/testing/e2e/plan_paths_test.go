//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

func TestPathsThroughOrdinaryWorkAndFixes(t *testing.T) {
	t.Parallel()
	s := newStack(t, aws6, "plans/paths/applied")
	s.init()
	s.applyQuietPlan()

	// One rule gives way to a wider one and the weights change, beside the two faults.
	s.write("terraform.tfvars", `consumers = { all = "10.60.0.0/15" }`+"\ngreen = 100\nport = 8081\n"+`route_keys = ["new"]`+"\n")
	s.run("plan", "-out=plan")
	report := s.checkSavedPlan(
		`plan-forced-replacement aws_route.internet["old"]`,
		"plan-target-outage aws_lb_target_group_attachment.provider")

	s.copy("plans/paths/rewritten")
	s.requireRewrites(report)
	log := s.applyQuietPlan()
	switched := strings.Index(log, `aws_lb_listener.provider["443"]: Modifications complete`)
	if deregistered := strings.Index(log, "aws_lb_target_group_attachment.provider (deposed object"); switched < 0 || deregistered < switched {
		t.Errorf("the old target went before the listener switched:\n%s", log)
	}
	if strings.Contains(log, "aws_route.internet") {
		t.Errorf("the route was not only moved:\n%s", log)
	}

	s.run("plan", "-out=plan", "-destroy")
	s.checkSavedPlan()
}
