package app

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestUnreachableAccountIsOneGap(t *testing.T) {
	w := newWorld(t)
	w.stored("own.tfstate")
	for _, region := range []string{"us-east-1", "eu-west-1"} {
		w.bucket.Put(region+".tfstate", w.path(w.Region(otherAccount, region)).state())
	}
	w.audit().want(exitGaps, nil, "account-unreachable").says("arn:aws:iam::222222222222:role/enidrift", "--role-name")
	w.audit("--role-name", "audit").want(exitGaps, nil, "account-unreachable").says("Create arn:aws:iam::222222222222:role/audit")

	role := w.AddRole(otherAccount, "audit", "shared-word")
	w.audit("--role-name", "audit").want(exitGaps, nil, "account-unreachable").says("external ID")
	w.audit(w.config("{role_name: audit, external_id: shared-word}")).want(exitClean, nil)
	w.ResetCalls()
	w.audit(w.config(fmt.Sprintf("accounts: [{id: %q, role_arn: %q, external_id: shared-word}]", otherAccount, role))).want(exitClean, nil)
	if n := w.Calls("AssumeRole"); n != 1 {
		t.Errorf("the role was assumed %d times for two regions, want once", n)
	}
}

func TestProfileReachesAnotherPartition(t *testing.T) {
	w := newWorld(t)
	p := w.path(w.Region(otherAccount, "us-gov-west-1"))
	w.bucket.Put("gov.tfstate", p.state())
	p.move()
	w.audit().want(exitGaps, nil, "account-unreachable").says("arn:aws-us-gov:iam::222222222222:role/")

	t.Setenv("AWS_CONFIG_FILE", w.file("config", "[profile gov]\nregion = us-gov-west-1\naws_secret_access_key = x\naws_access_key_id = "+fakeaws.AccessKey(otherAccount)))
	w.audit(w.config(`accounts: [{id: "222222222222", profile: gov}]`)).want(exitFindings, moved)
}

func TestCredentialsAreRenewed(t *testing.T) {
	w := newWorld(t)
	w.AddRole(otherAccount, "audit", "")
	w.bucket.Put("a.tfstate", w.path(w.Region(otherAccount, "us-east-1")).state())
	w.Inject(fakeaws.Fault{Kind: fakeaws.Expired, Action: "DescribeTargetHealth", Times: 1})
	w.audit("--role-name", "audit").want(exitClean, nil)
	if n := w.Calls("AssumeRole"); n != 2 {
		t.Errorf("the role was assumed %d times, want twice", n)
	}

	// Credentials that are about to expire are renewed before they fail.
	w.Set(func(s *fakeaws.Settings) { s.CredentialLifetime = time.Minute })
	w.ResetCalls()
	w.audit("--role-name", "audit").want(exitClean, nil)
	if n := w.Calls("AssumeRole"); n < 2 {
		t.Errorf("the role was assumed %d times, want more than once", n)
	}
}

func TestHealthyEstateTakesFewCalls(t *testing.T) {
	w := newWorld(t)
	const states = 25
	for i := range states {
		p := w.stored(fmt.Sprintf("%d.tfstate", i))
		for range 20 {
			p.subnets[0].ENI()
		}
	}
	o := w.audit("--api-budget", "1").want(exitClean, nil)
	want := map[string]int{"ListObjectsV2": 2, "GetObject": states, "GetCallerIdentity": 1, "DescribeVpcEndpoints": 1,
		"DescribeNetworkInterfaces": 1, "DescribeSubnets": 1, "DescribeTargetGroups": 1, "DescribeTargetHealth": states,
		// Each group fronts an endpoint, so whether it preserves client addresses matters.
		"DescribeTargetGroupAttributes": states}
	if got := w.CallCounts(); fmt.Sprint(got) != fmt.Sprint(want) || o.report.Summary.APICalls != w.Calls("") {
		t.Errorf("calls were %v, reported as %d; want %v", got, o.report.Summary.APICalls, want)
	}
}

func TestShardsAddUp(t *testing.T) {
	w := newWorld(t)
	for i := range 6 {
		account := fmt.Sprintf("%012d", i+1)
		w.AddRole(account, "audit", "")
		p := w.path(w.Region(account, []string{"us-east-1", "eu-west-1"}[i%2]))
		w.bucket.Put(account+".tfstate", p.state())
		p.move()
	}
	fingerprints := func(args ...string) (all []string) {
		for _, f := range w.audit(append(args, "--role-name", "audit")...).report.Findings {
			all = append(all, f.Fingerprint)
		}
		return all
	}
	whole := fingerprints()
	w.ResetCalls()
	parts := slices.Concat(fingerprints("--shard", "0/3"), fingerprints("--shard", "1/3"), fingerprints("--shard", "2/3"))
	slices.Sort(whole)
	slices.Sort(parts)
	if len(whole) != 54 || !slices.Equal(whole, parts) || w.Calls("DescribeTargetHealth") != 6 {
		t.Errorf("the whole has %d findings and the shards %d, after %d health calls", len(whole), len(parts), w.Calls("DescribeTargetHealth"))
	}
}

func TestRoleIsAssumedInTheDefaultRegionIfTheAccountLacksTheCallers(t *testing.T) {
	w := newWorld(t)
	t.Setenv("AWS_REGION", "af-south-1")
	w.DisableRegion(otherAccount, "af-south-1")
	w.bucket.Put("a.tfstate", w.path(w.Region(otherAccount, "eu-west-1")).state())
	w.audit("--role-name", "audit").want(exitGaps, nil, "account-unreachable").says("Create arn:aws:iam::222222222222:role/audit")
	w.AddRole(otherAccount, "audit", "")
	w.audit("--role-name", "audit").want(exitClean, nil)
}

func TestUnreachableDefaultRegionDoesNotHideADeniedRole(t *testing.T) {
	w := newWorld(t)
	t.Setenv("AWS_REGION", "eu-west-1")
	w.Inject(fakeaws.Fault{Kind: fakeaws.Cut, Action: "AssumeRole", Region: "us-east-1"})
	w.bucket.Put("a.tfstate", w.path(w.Region(otherAccount, "eu-west-1")).state())
	w.audit("--role-name", "audit").want(exitGaps, nil, "account-unreachable").says("was denied")
}
