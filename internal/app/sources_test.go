package app

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// statesWithFindings lists the states that a report's findings lie in.
func (o outcome) statesWithFindings() []string {
	var states []string
	for _, f := range o.report.Findings {
		states = append(states, strings.TrimPrefix(f.State, allStates))
	}
	slices.Sort(states)
	return slices.Compact(states)
}

func TestS3SourcesFindTheirStatesAndWorkspaces(t *testing.T) {
	w := newWorld(t)
	w.Set(func(s *fakeaws.Settings) { s.PageSize, s.EmptyPages = 3, true })
	for _, key := range []string{"net/a.tfstate", "net/b c+ü", "net/deep/c.tfstate", "net2/d.tfstate", "env:/prod/net/a.tfstate", "env:/prod/app/e.tfstate"} {
		w.stored(key).move()
	}
	for _, key := range []string{"net/", "net/a.tfstate.backup", "net/README.md", "net/notes", "net/package.json", "net/empty.tfstate", "net/.terraform/terraform.tfstate"} {
		w.bucket.Put(key, []byte(map[string]string{"net/notes": "hello", "net/package.json": `{"name": "x", "version": "1.0.0"}`}[key]))
	}

	underNet := []string{"env:/prod/net/a.tfstate", "net/a.tfstate", "net/b c+ü", "net/deep/c.tfstate"}
	for source, want := range map[string][]string{
		"s3://states/net/a.tfstate":           {"env:/prod/net/a.tfstate", "net/a.tfstate"},
		"s3://states/net/":                    underNet,
		"s3://states/net":                     underNet,
		"s3://states/net/*.tfstate":           {"env:/prod/net/a.tfstate", "net/a.tfstate"},
		"s3://states/env:/prod/app/e.tfstate": {"env:/prod/app/e.tfstate"},
		"s3://states/**/*.tfstate":            {"env:/prod/app/e.tfstate", "env:/prod/net/a.tfstate", "net/a.tfstate", "net/deep/c.tfstate", "net2/d.tfstate"},
		"s3://states":                         {"env:/prod/app/e.tfstate", "env:/prod/net/a.tfstate", "net/a.tfstate", "net/b c+ü", "net/deep/c.tfstate", "net2/d.tfstate"},
	} {
		o := w.audit("--state", source)
		if got := o.statesWithFindings(); !slices.Equal(got, want) || len(o.report.Gaps) > 0 || o.report.Summary.States != len(want) {
			t.Errorf("%s: got %q with gaps %v and %+v, want %q", source, got, o.report.Gaps, o.report.Summary, want)
		}
	}

	w.audit("--state", "s3://states/env:/prod/app/").want(exitFindings, moved).says("TF_WORKSPACE=prod")
	if o := w.audit("--state", "s3://states/net/", "--state", "s3://states/net/a.tfstate"); o.report.Summary.States != len(underNet) {
		t.Errorf("overlapping sources gave %d states, want %d", o.report.Summary.States, len(underNet))
	}
}

func TestWorkspaceKeyPrefix(t *testing.T) {
	for prefix, key := range map[string]string{"spaces": "spaces/prod/app.tfstate", "": "prod/app.tfstate"} {
		w := newWorld(t)
		w.stored(key).move()
		w.audit("--state", "s3://states/app.tfstate", w.config(fmt.Sprintf("buckets: [{name: states, workspace_key_prefix: %q}]", prefix))).
			want(exitFindings, moved).says("TF_WORKSPACE=prod")
	}
}

func TestBucketInAnotherRegionAndAccount(t *testing.T) {
	w := newWorld(t)
	role := w.AddRole(otherAccount, "state-reader", "shared-word")
	w.Bucket("far", "ap-south-1").OwnedBy(otherAccount).Put("a.tfstate", w.path(w.home).state())

	w.audit("--state", "s3://far/").fails("s3:ListBucket")
	cfg := w.config("buckets: [{name: far, role_arn: '" + role + "', external_id: shared-word}]")
	w.audit("--state", "s3://far/", "--memory", "s3://far/memory.json", cfg).want(exitClean, nil)
}

func TestOneKeyIsReadWithoutListing(t *testing.T) {
	w := newWorld(t)
	w.stored("a.tfstate").move()
	w.bucket.DenyListing()
	w.audit("--state", "s3://states/a.tfstate").want(exitFindings, moved, "access-denied").says("s3:ListBucket")
}

func TestLocalSources(t *testing.T) {
	w := newWorld(t)
	p := w.path(w.home)
	state, dir := string(p.state()), t.TempDir()
	p.move()
	file := writeFile(t, filepath.Join(dir, "app [x]", "terraform.tfstate.d", "prod", "terraform.tfstate"), state)
	writeFile(t, filepath.Join(dir, "app [x]", "terraform.tfstate.backup"), "{")
	writeFile(t, filepath.Join(dir, "app [x]", ".terraform", "terraform.tfstate"), `{"version": 3, "backend": {}}`)
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir, link); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)

	for _, source := range []string{file, dir, ".", "app [x]/", link, dir + "/**/*.tfstate", "*/terraform.tfstate.d"} {
		w.audit("--state", source).want(exitFindings, moved).says("TF_WORKSPACE=prod")
	}
	if o := w.audit("--state", link, "--state", file).want(exitFindings, moved); o.report.Summary.States != 1 {
		t.Errorf("one file under two paths counted as %d states", o.report.Summary.States)
	}
	w.stdin = state
	w.audit("--state", "-").want(exitFindings, moved)
}

func TestBadStatesAreGapsAndStopNothing(t *testing.T) {
	for content, cause := range map[string]string{
		`{"version": 4, "serial": 1, "resources": [{"mo`:                       "truncated",
		`{"serial": 1, "encrypted_data": "x", "encryption_version": "v0"}`:     "encrypted",
		`{"version": 1, "serial": 1, "modules": []}`:                           "format 1",
		`{"version": 3, "serial": 1, "backend": {"type": "s3"}}`:               "backend stub",
		`{"format_version": "1.2", "planned_values": {}}`:                      "enidrift plan",
		`{"version": 4, "serial": 1, "x": ` + strings.Repeat("[", 20000) + "}": "nested deeper",
	} {
		w := newWorld(t)
		w.bucket.Put("bad.tfstate", []byte(content))
		w.audit().fails("bad.tfstate", cause)

		p := w.stored("good.tfstate")
		w.audit().want(exitGaps, nil, "state-unreadable").says(cause)
		p.move()
		w.audit().want(exitFindings, moved, "state-unreadable")
	}
}

func TestStatePastTheSizeLimitIsRefusedUnread(t *testing.T) {
	w := newWorld(t)
	dir := t.TempDir()
	for name, start := range map[string]string{"huge.tfstate": "", "huge": `{"version": 4, "serial": 1, `, "dump.sql": "CREATE TABLE"} {
		if err := os.Truncate(writeFile(t, filepath.Join(dir, name), start), 513<<20); err != nil {
			t.Fatal(err)
		}
	}
	w.stored("good.tfstate")
	w.audit("--state", allStates, "--state", dir).want(exitGaps, nil, "state-unreadable", "state-unreadable").says("512 MiB")
}

func TestTooManyStatesAreRefusedUnread(t *testing.T) {
	w := newWorld(t)
	for i := range 100_001 {
		w.bucket.Put(fmt.Sprintf("%06d", i), nil)
	}
	w.audit().fails("100,000")
	if n := w.Calls("GetObject"); n > 0 {
		t.Errorf("%d states were downloaded first", n)
	}
}

func TestSourceWithNoStateIsAGapBesideOthers(t *testing.T) {
	w := newWorld(t)
	w.stored("net/a.tfstate")
	w.audit("--state", "s3://states/net/", "--state", "s3://states/nte/").want(exitGaps, nil, "no-states")
	w.audit("--state", "s3://states/net/", "--state", "missing.tfstate").want(exitGaps, nil, "state-unreadable")
}

func TestNarrowingReachesACleanExit(t *testing.T) {
	w := newWorld(t)
	w.stored("good.tfstate")
	w.bucket.Put("legacy/old.tfstate", []byte("{"))
	w.bucket.Put("closed.tfstate", w.path(w.Region(otherAccount, "us-east-1")).state())
	far := w.path(w.Region(fakeaws.DefaultAccount, "eu-west-1"))
	w.bucket.Put("far.tfstate", far.state())
	far.move()
	w.audit().want(exitFindings, moved, "state-unreadable", "account-unreachable")

	for _, glob := range []string{"legacy/", "**/old.tfstate", "old.*", "s3://states/legacy/**"} {
		s := w.audit("--exclude", glob, "--account", fakeaws.DefaultAccount, "--region", "us-east-1").want(exitClean, nil).report.Summary
		if s.StatesExcluded != 1 || s.ResourcesExcluded != 12 {
			t.Errorf("%s: left out %d states and %d resources, want 1 and 12", glob, s.StatesExcluded, s.ResourcesExcluded)
		}
	}

	o := w.audit(w.config(`
ignore:
  - {gap: account-unreachable, account: "222222222222", reason: closed}
  - {gap: "*", state: "**/legacy/**", reason: retired}
  - {state: s3://states/far.tfstate, reason: migrating, expires: 2999-01-01}
  - {rule: subnet-missing, reason: old, expires: 2001-01-01}
  - {resource: eni-12345678, reason: mended}
`)).want(exitClean, nil).says("ignore-expired", "ignore-unused")
	if o.report.Summary.Ignored != 11 {
		t.Errorf("ignored %d, want 9 findings and 2 gaps", o.report.Summary.Ignored)
	}
}
