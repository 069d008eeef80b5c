//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/enidrift/enidrift/internal/results"
)

// aboveInfo audits with alert memory, and returns the rules of the findings that are above info, and of the others.
func (s *stack) aboveInfo() (above, info []string, report results.Report) {
	s.t.Helper()
	r := s.exec("enidrift", "--once", "--format", "json", "--state", "terraform.tfstate", "--memory", "memory.json", "--confirm-after", "0s")
	if err := json.Unmarshal([]byte(r.stdout), &report); err != nil || len(report.Gaps) > 0 {
		s.t.Fatalf("exit %d with gaps %v: %s", r.code, report.Gaps, r.stderr)
	}
	for _, f := range report.Findings {
		if f.Severity == results.Info {
			info = append(info, f.Rule)
		} else {
			above = append(above, f.Rule)
		}
	}
	return above, info, report
}

func TestTrafficIsQuietAfterCleanAppliesAndNotAfterARevokedRule(t *testing.T) {
	t.Parallel()
	s := newStack(t, aws6, "stacks/traffic")
	s.init()
	apply := func(step int) (info []string) {
		s.run("apply", "-auto-approve", "-var", fmt.Sprint("step=", step))
		above, info, report := s.aboveInfo()
		if len(above) > 0 {
			t.Fatalf("after step %d: %+v", step, report.Findings)
		}
		return info
	}
	apply(0)
	// This apply's refresh fills in the lists of the parents.
	apply(0)

	s.aws("ec2", "revoke-security-group-ingress", "--group-id", s.attributes("aws_security_group", "id")[0], "--protocol", "tcp", "--port", "80", "--cidr", "10.80.0.0/16")
	_, _, report := s.aboveInfo()
	in := onlyIncident(t, report)
	if f := report.Findings[0]; in.Severity != results.Critical || f.Address != "aws_vpc_security_group_ingress_rule.own" {
		t.Errorf("after a revoked rule: %+v", report.Findings)
	}
	s.paste(in)

	for step := 1; step <= 2; step++ {
		info := apply(step)
		for _, rule := range []string{"security-group-mismatch", "network-acl-mismatch", "dns-zone-mismatch"} {
			if !slices.Contains(info, rule) {
				t.Errorf("step %d left nothing stale for %s, so it proves nothing", step, rule)
			}
		}
	}
}
