//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/inventory"
)

type iamStatement struct {
	Effect    string
	Principal map[string]string
	Action    []string
	Resource  []string
	Condition map[string]map[string]string
}

type iamRole struct {
	RoleName                 string
	AssumeRolePolicyDocument struct{ Statement []iamStatement }
	RolePolicyList           []struct {
		PolicyDocument struct{ Statement []iamStatement }
	}
}

// grants maps each action that the role is allowed to its sorted resources.
func (r iamRole) grants() map[string][]string {
	grants := map[string][]string{}
	for _, policy := range r.RolePolicyList {
		for _, s := range policy.PolicyDocument.Statement {
			for _, action := range s.Action {
				if s.Effect == "Allow" && s.Condition == nil {
					grants[action] = slices.Sorted(slices.Values(append(grants[action], s.Resource...)))
				} else {
					grants["denied or conditional: "+action] = s.Resource
				}
			}
		}
	}
	return grants
}

// moto parses policies but does not enforce them, so this test compares them with what the code calls.
func TestIAMModules(t *testing.T) {
	t.Parallel()
	s := newStack(t, aws6, "iam")
	if err := os.CopyFS(s.path("modules"), os.DirFS("../../../deploy/terraform")); err != nil {
		t.Fatal(err)
	}
	s.run("fmt", "-check", "-diff", "-recursive", "modules")
	s.init()
	s.run("apply", "-auto-approve")
	if got, want := s.run("output", "-raw", "memory"), "s3://memory/enidrift/memory.json"; got != want {
		t.Errorf("memory = %q, want %q", got, want)
	}

	listed := s.exec("aws", "iam", "get-account-authorization-details", "--filter", "Role", "--output", "json")
	var account struct{ RoleDetailList []iamRole }
	if err := json.Unmarshal([]byte(listed.stdout), &account); err != nil {
		t.Fatalf("%v\n%s", err, listed.stderr)
	}
	roles := map[string]iamRole{}
	for _, role := range account.RoleDetailList {
		roles[role.RoleName] = role
	}

	type conditions = map[string]map[string]string
	allow := func(kind, principal string, c conditions, actions ...string) iamStatement {
		return iamStatement{Effect: "Allow", Principal: map[string]string{kind: principal}, Action: actions, Condition: c}
	}
	const s3, own = "arn:aws:s3:::", "arn:aws:iam::123456789012:"
	fromOtherAccount := conditions{"ArnEquals": {"aws:PrincipalArn": "arn:aws:iam::012345678901:role/enidrift"}}
	fromIRSA := map[string]string{"aws:PrincipalArn": own + "role/iam-irsa"}

	for name, want := range map[string]struct {
		trust []iamStatement
		// grants are those beyond awsread.Actions, which every role has.
		grants map[string][]string
	}{
		"iam-irsa": {
			[]iamStatement{allow("Federated", own+"oidc-provider/oidc.invalid/id/ABC", conditions{"StringEquals": {
				"oidc.invalid/id/ABC:aud": "sts.amazonaws.com",
				"oidc.invalid/id/ABC:sub": "system:serviceaccount:enidrift:enidrift",
			}}, "sts:AssumeRoleWithWebIdentity")},
			map[string][]string{
				"s3:ListBucket": {s3 + "memory", s3 + "states", s3 + "whole"},
				"s3:GetObject": {
					s3 + "memory/enidrift/memory.json", s3 + "states/*/apps/*", s3 + "states/apps/*",
					s3 + "states/env:/*/network/*", s3 + "states/network/*", s3 + "whole/*",
				},
				"s3:PutObject":          {s3 + "memory/enidrift/memory.json"},
				"dynamodb:BatchGetItem": {"arn:aws:dynamodb:us-east-1:123456789012:table/locks"},
				"kms:Decrypt":           {"arn:aws:kms:us-east-1:123456789012:key/memory", "arn:aws:kms:us-east-1:123456789012:key/states"},
				"kms:GenerateDataKey":   {"arn:aws:kms:us-east-1:123456789012:key/memory"},
				"sts:AssumeRole":        {"arn:aws:iam::*:role/enidrift-audit"},
			},
		},
		"iam-pod-identity": {
			[]iamStatement{allow("Service", "pods.eks.amazonaws.com", conditions{"StringEquals": {
				"aws:RequestTag/eks-cluster-arn":            "arn:aws:eks:us-east-1:123456789012:cluster/main",
				"aws:RequestTag/kubernetes-namespace":       "audit",
				"aws:RequestTag/kubernetes-service-account": "drift",
			}}, "sts:AssumeRole", "sts:TagSession")},
			map[string][]string{"sts:AssumeRole": {own + "role/iam-audit"}, "sts:TagSession": {own + "role/iam-audit"}},
		},
		"iam-audit": {
			[]iamStatement{
				allow("AWS", "arn:aws:iam::012345678901:root", fromOtherAccount, "sts:AssumeRole"),
				allow("AWS", "arn:aws:iam::012345678901:root", fromOtherAccount, "sts:TagSession"),
			},
			map[string][]string{},
		},
		"iam-audit-external-id": {
			[]iamStatement{
				allow("AWS", own+"root", conditions{"ArnEquals": fromIRSA, "StringEquals": {"sts:ExternalId": "0123"}}, "sts:AssumeRole"),
				allow("AWS", own+"root", conditions{"ArnEquals": fromIRSA}, "sts:TagSession"),
			},
			map[string][]string{"s3:ListBucket": {s3 + "theirs"}, "s3:GetObject": {s3 + "theirs/*"}, "kms:Decrypt": {"arn:aws:kms:us-east-1:123456789012:key/locks"}},
		},
	} {
		var checks inventory.Checks
		if name == "iam-audit" {
			checks = inventory.Checks{inventory.CheckDNS: inventory.Off, inventory.CheckChanges: inventory.Off}
		}
		for _, action := range awsread.Actions(checks) {
			want.grants[action] = []string{"*"}
		}
		if diff := cmp.Diff(want.trust, roles[name].AssumeRolePolicyDocument.Statement); diff != "" {
			t.Errorf("%s trusts (-want +got):\n%s", name, diff)
		}
		if diff := cmp.Diff(want.grants, roles[name].grants()); diff != "" {
			t.Errorf("%s grants (-want +got):\n%s", name, diff)
		}
	}
}
