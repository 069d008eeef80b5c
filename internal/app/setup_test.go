package app

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/internal/awsread"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/iampolicy"
	"github.com/enidrift/enidrift/internal/inventory"
)

func (w *world) policies(yaml string) iampolicy.Policies {
	w.t.Helper()
	var all iampolicy.Policies
	if o := w.run("iam-policy", w.config(yaml)); json.Unmarshal([]byte(o.stdout), &all) != nil {
		w.t.Fatalf("no policies:\n%s%s", o.stdout, o.stderr)
	}
	return all
}

// An SDK operation cannot be called without its input type, so the source shows every call that can be made.
func TestPoliciesGrantExactlyTheCallsInTheSource(t *testing.T) {
	permissions := map[string]string{"s3:ListObjectsV2": "s3:ListBucket", "s3:HeadBucket": "s3:ListBucket", "sts:GetCallerIdentity": "sts:AssumeRole"}
	input := regexp.MustCompile(`\b(ec2|elb|autoscaling|route53|route53resolver|cloudtrail|s3|sts|dynamodb)\.(\w+)Input\b`)
	var needed []string
	for name, source := range moduleSources(t) {
		for _, match := range input.FindAllStringSubmatch(source, -1) {
			if dir := filepath.Dir(name); dir != "internal/awsread" && dir != "internal/alerting" {
				t.Errorf("%s uses the SDK", name)
			}
			call := strings.Replace(match[1], "elb", "elasticloadbalancing", 1) + ":" + match[2]
			if permission, renamed := permissions[call]; renamed {
				call = permission
			}
			needed = append(needed, call)
		}
	}

	var granted []string
	for _, s := range newWorld(t).policies("{states: [s3://b/], role_name: audit, memory: s3://b/m, buckets: [{name: b, lock_table: locks}]}")["runner"].Statement {
		granted = append(granted, s.Action...)
	}
	if diff := cmp.Diff(inventory.Sorted(needed), inventory.Sorted(granted)); diff != "" {
		t.Errorf("calls in the source (-) and granted (+):\n%s", diff)
	}
}

func TestIAMPolicyCommand(t *testing.T) {
	w := newWorld(t)
	w.env["AWS_REGION"] = "cn-north-1"
	w.run("iam-policy", "runner", "--state", "s3://b/", "--role-name", "audit").says("arn:aws-cn:s3:::b", "arn:aws-cn:iam::*:role/audit")
	w.run("iam-policy", "audit-role-trust", "--pod-identity").says("sts:TagSession")
	w.run("iam-policy", "nope").fails("audit-role")
}

func TestDoctor(t *testing.T) {
	w := newWorld(t)
	hook := w.webhook()
	w.stored("a.tfstate").move()
	w.bucket.Put("b.tfstate", w.path(w.Region(otherAccount, "eu-west-1")).state())
	args := []string{"doctor", "--state", allStates, "--role-name", "audit", "--memory", "s3://states/memory.json"}
	ill := func(text string, more ...string) {
		t.Helper()
		if o := w.run(append(args, more...)...).says(text); o.exit != exitFailed {
			t.Errorf("exit %d, want 1:\n%s", o.exit, o.stdout)
		}
	}

	ill("Create arn:aws:iam::222222222222:role/audit")
	w.AddRole(otherAccount, "audit", "")
	if o := w.run(args...).says("account 222222222222 in eu-west-1", "Every check passed"); o.exit != exitClean {
		t.Errorf("exit %d:\n%s", o.exit, o.stdout)
	}
	w.wantPosts(0, "")

	required := w.config("checks: {listeners: required, dns: required, routes: required, services: required, firewall: required, changes: required}")
	for _, action := range append(awsread.Actions(nil), "s3:GetObject", "s3:PutObject") {
		_, name, _ := strings.Cut(action, ":")
		allow := w.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: name})
		ill(action, required)
		allow()
	}
	ill("bucket does not exist", "--state", "s3://nope/")
	ill("is not valid", "--schedule", "often")
	w.bucket.Put("memory.json", []byte("{"))
	ill("FAIL  alert memory: s3://states/memory.json: ")
	w.bucket.Delete("memory.json")
	hook.Revoke()
	ill("FAIL")
}

func TestDoctorFailsForADeniedCheckUnlessItIsOff(t *testing.T) {
	w := newWorld(t)
	w.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "ListHostedZones"})
	if o := w.run("doctor").says("Allow route53:ListHostedZones"); o.exit != exitFailed {
		t.Errorf("exit %d:\n%s", o.exit, o.stdout)
	}
	w.ResetCalls()
	off := w.config("checks: {dns: off}")
	w.run("doctor", off).says("reached, with all")
	if policy := w.run("iam-policy", off).stdout; w.Calls("ListHostedZones") > 0 || strings.Contains(policy, "route53") {
		t.Errorf("a check that is off was tried, or is granted:\n%s", policy)
	}
}

func TestDoctorFailsForCloudTrailOnlyIfItIsRequired(t *testing.T) {
	w := newWorld(t)
	w.Inject(fakeaws.Fault{Kind: fakeaws.ServerError, Action: "LookupEvents", Code: "UnsupportedOperationException"})
	auto, required := w.run("doctor").says("the changes check will not run here"), w.run("doctor", w.config("checks: {changes: required}"))
	if auto.exit != exitClean || required.exit != exitFailed {
		t.Errorf("exit %d under auto and %d under required, want 0 and 1", auto.exit, required.exit)
	}
}

func TestDoctorCountsAMalformedIDAsPermissionGranted(t *testing.T) {
	w := newWorld(t)
	w.Inject(fakeaws.Fault{Kind: fakeaws.ServerError, Action: "SearchTransitGatewayRoutes", Code: "InvalidRouteTableId.Malformed"})
	if o := w.run("doctor").says("reached, with all"); o.exit != exitClean {
		t.Errorf("exit %d:\n%s", o.exit, o.stdout)
	}
}

func TestDoctorJudgesEachSourceOfABucket(t *testing.T) {
	w := newWorld(t)
	w.stored("good/a.tfstate")
	w.stored("good/b.tfstate")
	w.bucket.Put("bad/a.tfstate", []byte(`{"version": 4, "lineage": "l", "resources": [`))

	o := w.run("doctor", "--state", "s3://states/good/", "--state", "s3://states/bad/", "--state", "s3://states/good/none/")
	var got []string
	for _, line := range regexp.MustCompile(`(?m)^(\w+) +(s3://\S+):`).FindAllStringSubmatch(o.stdout, -1) {
		got = append(got, line[1]+" "+line[2])
	}
	if diff := cmp.Diff([]string{"ok s3://states/good/", "FAIL s3://states/bad/a.tfstate", "FAIL s3://states/good/none/"}, got); diff != "" {
		t.Errorf("%s\n%s", diff, o.stdout)
	}
	o.says("states: 2", "Checks that failed: 2.")

	w.run("doctor", "--state", "s3://states/good/").says("No check failed. Checks that were skipped: 1.")
}

// moduleSources returns the module's Go files that are not tests, by path from its root.
func moduleSources(t *testing.T) map[string]string {
	t.Helper()
	sources := map[string]string{}
	for _, pattern := range []string{"*/*.go", "*/*/*.go"} {
		names, _ := filepath.Glob("../../" + pattern)
		for _, name := range names {
			if !strings.HasSuffix(name, "_test.go") {
				sources[strings.TrimPrefix(filepath.ToSlash(name), "../../")] = readFile(t, name)
			}
		}
	}
	if !slices.Contains(slices.Collect(maps.Keys(sources)), "cmd/enidrift/main.go") {
		t.Fatal("the module's sources were not found")
	}
	return sources
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
