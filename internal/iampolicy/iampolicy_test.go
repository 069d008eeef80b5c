package iampolicy

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/config"
)

func policies(t *testing.T, opts Options, yaml string) Policies {
	t.Helper()
	cfg, err := config.Load(strings.NewReader(yaml))
	if err != nil {
		t.Fatal(err)
	}
	return For(cfg, opts)
}

func TestPoliciesAreNarrow(t *testing.T) {
	const reader, key = "arn:aws:iam::333333333333:role/reader", "arn:aws:kms:eu-west-1:333333333333:key/k"
	got := map[string][]string{}
	all := policies(t, Options{}, `
states: [s3://own/net/, "s3://theirs/**/*.tfstate", local.tfstate]
role_name: audit
external_id: word
only: {accounts: ["222222222222"]}
buckets: [{name: theirs, role_arn: "`+reader+`", kms_key_arn: "`+key+`", region: eu-west-1, lock_table: locks,
  lock_table_kms_key_arn: "`+key+`2"}]`)
	for identity, p := range all {
		for _, s := range p.Statement {
			got[identity+" "+s.Sid] = slices.Concat(s.Resource, s.Condition["StringLike"]["s3:prefix"], s.Condition["StringEquals"]["sts:ExternalId"])
		}
	}
	want := map[string][]string{
		"runner DescribeNetwork":       {"*"},
		"runner AssumeRoles":           {"arn:aws:iam::222222222222:role/audit", reader},
		"runner ListStates1":           {"arn:aws:s3:::own", "net/*", "env:/"},
		"runner ReadStates":            {"arn:aws:s3:::own/net/*", "arn:aws:s3:::own/env:/*/net/*"},
		"audit-role DescribeNetwork":   {"*"},
		"audit-role-trust TrustRunner": {"word"},
		reader + " ListStates2":        {"arn:aws:s3:::theirs", "*", "env:/"},
		reader + " ReadStates":         {"arn:aws:s3:::theirs/*"},
		reader + " ReadLocks":          {"arn:aws:dynamodb:eu-west-1:*:table/locks"},
		reader + " DecryptLocks":       {key + "2"},
		reader + " DecryptStates":      {key},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

}

func TestSessionTagsAreOutsideTheExternalIDCondition(t *testing.T) {
	all := policies(t, Options{PodIdentity: true}, "{role_name: audit, external_id: word}")
	principal := map[string]string{"AWS": "RUNNER_ROLE_ARN"}
	want := []*Statement{
		{Sid: "TrustRunner", Effect: "Allow", Principal: principal, Action: []string{"sts:AssumeRole"},
			Condition: map[string]map[string][]string{"StringEquals": {"sts:ExternalId": {"word"}}}},
		{Sid: "KeepSessionTags", Effect: "Allow", Principal: principal, Action: []string{"sts:TagSession"}},
	}
	if diff := cmp.Diff(want, all[auditRoleTrust].Statement); diff != "" {
		t.Error(diff)
	}
	if got := all[runner].Statement[1].Action; !slices.Equal(got, []string{"sts:AssumeRole", "sts:TagSession"}) {
		t.Errorf("the runner may %v", got)
	}
}
