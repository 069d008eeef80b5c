package iampolicy

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestKeysOfEncryptedStatesGoToWhoeverReadsThem(t *testing.T) {
	const reader, key = "arn:aws:iam::333333333333:role/reader", "arn:aws:kms:eu-west-1:333333333333:key/"
	got := map[string][]string{}
	for identity, p := range policies(t, Options{}, `
states:
  - {source: "S3://theirs/net/", kms_key_arn: "`+key+`a"}
  - {source: "https://gitlab.example/api/v4/projects/7/terraform/state/net", kms_key_arn: "`+key+`b"}
  - hcp://app.terraform.io/acme
buckets: [{name: theirs, role_arn: "`+reader+`"}]`) {
		for _, s := range p.Statement {
			if s.Sid == "DecryptStates" || s.Sid == "ReadStates" {
				got[identity+" "+s.Action[0]] = s.Resource
			}
		}
	}
	want := map[string][]string{
		"runner kms:Decrypt":     {key + "b"},
		reader + " kms:Decrypt":  {key + "a"},
		reader + " s3:GetObject": {"arn:aws:s3:::theirs/net/*", "arn:aws:s3:::theirs/env:/*/net/*"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
