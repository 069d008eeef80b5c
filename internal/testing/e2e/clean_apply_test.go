//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/enidrift/enidrift/internal/results"
)

func TestQuietAfterEachCleanApply(t *testing.T) {
	t.Parallel()
	s := newStack(t, aws6, "stacks/lagging")
	s.init()
	// The second apply changes nothing, but its refresh fills in the mirrors that the next ones leave behind.
	for i, step := range []int{0, 0, 1, 2} {
		s.run("apply", "-auto-approve", "-var", fmt.Sprint("step=", step))
		r := s.exec("enidrift", "--once", "--format", "json", "--state", "terraform.tfstate")
		var report results.Report
		if err := json.Unmarshal([]byte(r.stdout), &report); err != nil {
			t.Fatalf("apply %d: exit %d, and no report: %s", i+1, r.code, r.stderr)
		}
		for _, f := range report.Findings {
			if f.Severity != results.Info {
				t.Errorf("apply %d: %s %s in %s: %s", i+1, f.Severity, f.Rule, f.Address, f.Message)
			}
		}
		if r.code != 0 || len(report.Gaps) > 0 {
			t.Errorf("apply %d: exit %d with gaps %v", i+1, r.code, report.Gaps)
		}
		if step > 0 && len(report.Findings) == 0 {
			t.Errorf("apply %d left nothing stale in the state, so it proves nothing", i+1)
		}
	}
}
