//go:build e2e

package e2e

import "testing"

func TestOrganisation(t *testing.T) {
	t.Parallel()
	o := buildOrganisation(t)
	report := o.audit(nil, "enidrift", "--state", "s3://"+organisationBucket+"/prod/")
	if report.Summary.StatesAudited != 4 {
		t.Fatalf("the audit read %d states, want 4", report.Summary.StatesAudited)
	}
}
