package app

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/fakeaws"
)

// remembering gives the world a webhook, and returns the flag of a memory.
func (w *world) remembering() string {
	w.webhook()
	return "--memory=" + filepath.Join(w.t.TempDir(), "memory.json")
}

func TestAnotherStateOfTheSameNameResolvesNothing(t *testing.T) {
	for name, supply := range map[string]func(w *world, state []byte) string{
		"standard input": func(w *world, state []byte) string { w.stdin = string(state); return "-" },
		"one file":       func(w *world, state []byte) string { return writeFile(w.t, "pulled.tfstate", string(state)) },
		"two folders": func(w *world, state []byte) string {
			w.t.Chdir(w.t.TempDir())
			return writeFile(w.t, "terraform.tfstate", string(state))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			t.Chdir(t.TempDir())
			memory, broken := w.remembering(), w.path(w.home)
			state := broken.state()
			broken.move()
			w.audit(memory, "--state", supply(w, state)).want(exitFindings, moved)
			w.audit(memory, "--state", supply(w, w.path(w.home).state())).want(exitClean, nil)
			w.wantPosts(1, "moved")
		})
	}
}

func TestLocalStateEndsItsIncidentWhenFixedOrDeleted(t *testing.T) {
	for deleted, ending := range map[bool]string{false: "Resolved", true: "No longer audited"} {
		w := newWorld(t)
		t.Chdir(t.TempDir())
		memory, p := w.remembering(), w.path(w.home)
		writeFile(t, "other.tfstate", string(w.path(w.home).state()))
		writeFile(t, "a.tfstate", string(fakeaws.NewState(p.targets()...).JSON()))
		p.group.Deregister(p.endpoint.IPs()[0])
		w.audit(memory, "--state", ".")
		if !deleted {
			p.group.Register(p.endpoint.IPs()[0])
		} else if err := os.Remove("a.tfstate"); err != nil {
			t.Fatal(err)
		}
		w.audit(memory, "--state", ".").want(exitClean, nil)
		w.wantPosts(2, ending)
	}
}

func TestRuinedStateIsNotResolved(t *testing.T) {
	for key, ruin := range map[string]string{"network": "oops", "network.tfstate": ""} {
		w := newWorld(t)
		memory := w.remembering()
		w.stored("other.tfstate")
		w.stored(key).move()
		w.audit(memory)
		w.bucket.Put(key, []byte(ruin))
		if o := w.audit(memory); ruin == "" {
			o.says("state-empty")
		}
		w.wantPosts(1, "moved")
	}
}

func TestKeysThatLookLikeCodeAreRead(t *testing.T) {
	w := newWorld(t)
	w.stored("network.tf").move()
	for key, content := range map[string]string{"main.tf": `resource "a" "b" {}`, "chart.yaml": "{{ .Values }}", "flow.yml": "{a: b}"} {
		w.bucket.Put(key, []byte(content))
	}
	w.audit().want(exitFindings, moved)
}

func TestOneKeyWithoutListingStillSeesLocksAndRewrites(t *testing.T) {
	w := newWorld(t)
	p := w.stored("network")
	w.bucket.DenyListing()
	w.on("GetCallerIdentity", 1, func() { p.move(); p.retarget(); w.bucket.Put("network", p.state()) })
	w.audit("--state", "s3://states/network").want(exitGaps, nil, "access-denied")

	p.group.Delete()
	w.bucket.Lock("network", fakeaws.OperationApply, time.Now())
	w.audit("--state", "s3://states/network").want(exitGaps, nil, "access-denied", "state-locked")
}

func TestFindingsWaitIfTheClosingListingFails(t *testing.T) {
	w := newWorld(t)
	w.stored("a.tfstate").move()
	w.stored("b.tfstate")
	w.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "ListObjectsV2", After: 1})
	if o := w.audit().want(exitGaps, nil, "access-denied", "access-denied"); o.report.Summary.StatesAudited != 1 {
		t.Errorf("%d states were audited, want the healthy one", o.report.Summary.StatesAudited)
	}
}

func TestFirstApplyIsInFlight(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	p := w.stored("a.tfstate")
	w.bucket.Lock("new.tfstate", fakeaws.OperationPlan, time.Now())
	w.audit().want(exitClean, nil)

	w.bucket.Lock("new.tfstate", fakeaws.OperationApply, time.Now())
	p.group.Register(p.subnets[0].ENI().IP)
	w.audit().want(exitGaps, map[string]int{"target-unmanaged": 1}, "state-locked")
	w.wantPosts(0, "")
}

func TestLockOfUnknownAgeIsPosted(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	w.stored("a.tfstate").move()
	w.home.LockTable("locks").Put("states/a.tfstate", "Info", "?")
	w.audit(w.config("buckets: [{name: states, lock_table: locks}]")).want(exitGaps, nil, "state-locked")
	w.wantPosts(1, "unknown age")
}

func TestGapThatReturnsIsPostedAgain(t *testing.T) {
	w := newWorld(t)
	memory := w.remembering()
	w.stored("a.tfstate")
	w.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "DescribeSubnets"})
	for round := range 2 {
		allow := w.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "DescribeTargetHealth"})
		w.audit(memory)
		allow()
		w.audit(memory)
		w.wantPosts(round+1, "DescribeTargetHealth")
	}
}

func TestGapThatOneShardRaisesIsPosted(t *testing.T) {
	for _, region := range []string{"us-east-1", "us-east-2", "eu-west-1"} {
		w := newWorld(t)
		memory := w.remembering()
		w.bucket.Put("a.tfstate", fakeaws.NewState(w.Region(fakeaws.DefaultAccount, region).VPC("10.0.0.0/16").Record("aws_vpc.a"),
			fakeaws.Generic("data.terraform_remote_state.net", map[string]any{"outputs": map[string]string{"eni": "eni-12345678"}})).JSON())
		for _, shard := range []string{"0/2", "1/2", "0/2", "1/2"} {
			w.audit(memory, "--shard", shard)
		}
		w.wantPosts(1, "remote state")
	}
}

func TestFilterThatSelectsNothingSaysSo(t *testing.T) {
	w := newWorld(t)
	w.stored("a.tfstate").move()
	w.audit("--region", "us-east-2").want(exitClean, nil).says("leaves out every resource", "111111111111 us-east-1")
	w.run("doctor", "--state", allStates, "--region", "us-east-2").says("FAIL  accounts and regions")
}

func TestDaemonPicksUpRenewedCredentials(t *testing.T) {
	w := newWorld(t)
	w.stored("a.tfstate")
	w.Inject(fakeaws.Fault{Kind: fakeaws.Expired, Account: otherAccount})
	t.Setenv("AWS_ACCESS_KEY_ID", fakeaws.AccessKey(otherAccount))
	a := w.auditor(func(cfg *config.Config) { cfg.Memory = "s3://states/memory.json" })
	if _, err := a.run(t.Context()); err == nil || !strings.Contains(err.Error(), "expired") {
		t.Fatalf("got %v, want expired credentials", err)
	}
	t.Setenv("AWS_ACCESS_KEY_ID", fakeaws.AccessKey(fakeaws.DefaultAccount))
	if _, err := a.run(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestCredentialFaultsNameTheirCause(t *testing.T) {
	w := newWorld(t)
	w.stored("a.tfstate")
	const base = "[profile base]\naws_access_key_id = a\naws_secret_access_key = b\n[profile p]\n"
	const role = "source_profile = base\nrole_arn = arn:aws:iam::222222222222:role/nope\n"
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	t.Setenv("AWS_PROFILE", "p")
	for profile, cause := range map[string]string{"credential_process = echo hunter2": "credential_process failed", role: "trust policy", role + "mfa_serial = x": "MFA"} {
		t.Setenv("AWS_CONFIG_FILE", w.file("config", base+profile))
		o := w.run("--state", allStates)
		if o.fails(cause); strings.Contains(o.stderr, "hunter2") {
			t.Errorf("the process's output leaked: %s", o.stderr)
		}
	}
}

func TestRolesOfTheEnvironmentUseItsEndpoint(t *testing.T) {
	w := newWorld(t)
	w.stored("a.tfstate")
	role := w.AddRole(fakeaws.DefaultAccount, "audit", "")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	t.Setenv("AWS_CONFIG_FILE", w.file("config", "[profile base]\naws_access_key_id = a\naws_secret_access_key = b\n[default]\nsource_profile = base\nrole_arn = "+role))
	w.audit().want(exitClean, nil)

	// The fake issues nothing for a web identity, so its refusal shows where the call went.
	t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", w.file("token", "dummy"))
	t.Setenv("AWS_ROLE_ARN", role)
	w.audit().fails("AWS refused to issue credentials")
}

func TestStandardInput(t *testing.T) {
	w := newWorld(t)
	w.run("--state", "-", "--schedule", "@hourly").fails("for ever")

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	process := w.process("plan", "-")
	process.Stdin = readerFunc(func([]byte) (int, error) {
		interrupt()
		<-t.Context().Done()
		return 0, io.EOF
	})
	if exit := Main(ctx, process); exit != exitFailed {
		t.Errorf("an interrupted read exited %d", exit)
	}
}
