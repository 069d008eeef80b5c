//go:build e2e

package e2e

import (
	"encoding/json"
	"strings"
)

// wantViews requires that paths and explain both show the privatelink stack's one path with this
// status, and that explain says these things of the first address that Terraform recorded.
func (s *stack) wantViews(enidrift []string, status string, explanation ...string) {
	s.t.Helper()
	var list struct {
		Paths []struct{ Name, Status string }
	}
	r := s.exec("env", append(enidrift, "paths", "--format", "json")...)
	if err := json.Unmarshal([]byte(r.stdout), &list); err != nil || len(list.Paths) != 1 || list.Paths[0].Status != status {
		s.t.Fatalf("want one path that is %s:\n%s%s", status, r.stdout, r.stderr)
	}
	address := s.attributes("aws_lb_target_group_attachment", "target_id")[0]
	r = s.exec("env", append(enidrift, "explain", address)...)
	unwrapped := strings.Join(strings.Fields(r.stdout), " ")
	for _, want := range append(explanation, status, list.Paths[0].Name, "aws_lb_target_group_attachment.api[0]", "data.aws_network_interface.api[0]", "output.endpoint_ips") {
		if r.code != 0 || !strings.Contains(unwrapped, want) {
			s.t.Errorf("explain exited %d, and should say %q:\n%s%s", r.code, want, r.stdout, r.stderr)
		}
	}
}
