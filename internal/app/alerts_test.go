package app

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestAlertStatesOfOneNameAreKeptApart(t *testing.T) {
	for _, name := range []string{"-", "terraform.tfstate"} {
		w := newWorld(t)
		w.webhook()
		broken, healthy := w.path(w.home), w.path(w.home)
		memory := "--memory=" + filepath.Join(t.TempDir(), "memory.json")
		here, there := t.TempDir(), t.TempDir()
		record := func(p *path, lineage string) string {
			state := fakeaws.NewState(append(p.network(), p.targets()...)...)
			state.Lineage = lineage + "0000000-0000-4000-8000-000000000000"
			return string(state.JSON())
		}
		audit := func(dir, state string) {
			w.stdin = state
			writeFile(t, filepath.Join(dir, "terraform.tfstate"), w.stdin)
			t.Chdir(dir)
			w.audit("--state", name, memory)
		}
		before := record(broken, "a")
		broken.move()
		for range 2 {
			audit(here, before)
			audit(there, record(healthy, "b"))
			w.wantPosts(1, "Critical")
		}
		broken.retarget()
		audit(here, record(broken, "a"))
		w.wantPosts(2, "Resolved")
	}
}

func TestAlertDownloadThatFailsForSomeShards(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	w.stored("a.tfstate")
	w.stored("b.tfstate")
	memory := "--memory=" + filepath.Join(t.TempDir(), "memory.json")
	shard := func(shard string, denied bool, posts int) {
		t.Helper()
		if denied {
			defer w.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Key: "b.tfstate"})()
		}
		w.audit("--shard="+shard, memory)
		w.wantPosts(posts, "b.tfstate")
	}
	for range 2 {
		shard("1/2", true, 1)
		shard("0/2", false, 1)
	}
	// The gap passes to the other shard, and closes only when neither has it.
	shard("0/2", true, 1)
	shard("1/2", false, 1)
	shard("0/2", true, 1)
	shard("0/2", false, 1)
	shard("2/3", true, 2)
	// A shard that no longer exists does not keep it open.
	shard("0/2", false, 2)
	shard("0/2", true, 3)
}

func TestAlertDownloadThatFailsForALaterShardWithoutMemory(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	w.stored("a.tfstate")
	w.stored("b.tfstate")
	w.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Key: "b.tfstate"})
	w.audit("--shard=1/2")
	w.wantPosts(1, "b.tfstate")
}

func TestStateThatMovesKeepsItsIncident(t *testing.T) {
	w := newWorld(t)
	memory := w.remembering()
	p := w.stored("a.tfstate")
	state, ip := p.state(), p.endpoint.IPs()[0]
	p.group.Deregister(ip)
	w.audit(memory)
	w.Bucket("moved", "us-east-1").Put("renamed.tfstate", state)
	p.group.Register(ip)
	w.audit(memory, "--state", "s3://moved/")
	w.wantPosts(2, "Resolved")
	p.group.Deregister(ip)
	w.audit(memory, "--state", "s3://moved/")
	w.wantPosts(3, "back again")
}

func TestMemoryIsWrittenWithItsBucketsKey(t *testing.T) {
	const key = "arn:aws:kms:us-east-1:111111111111:key/1234abcd-12ab-34cd-56ef-1234567890ab"
	w := newWorld(t)
	w.stored("a.tfstate")
	var sent output
	recorder := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		_, _ = sent.Write([]byte(r.Header.Get("X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id")))
		w.ServeHTTP(rw, r)
	}))
	defer recorder.Close()
	t.Setenv("AWS_ENDPOINT_URL", recorder.URL)
	w.audit("--memory=s3://states/memory.json", w.config("buckets: [{name: states, kms_key_arn: '"+key+"'}]")).want(exitClean, nil)
	if sent.String() != key {
		t.Errorf("sent the keys %q", sent.String())
	}
}

func TestDeniedCloudTrailIsPostedOnceAndChangesNothingElse(t *testing.T) {
	w := newWorld(t)
	memory := w.remembering()
	p := w.stored("a.tfstate")
	w.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "LookupEvents"})
	ip := p.endpoint.IPs()[0]
	p.group.Deregister(ip)
	for range 2 {
		w.audit(memory).want(exitFindings, map[string]int{"target-missing": 1, "endpoint-eni-unregistered": 1})
		w.wantPosts(1, "cloudtrail:LookupEvents")
	}
	p.group.Register(ip)
	w.audit(memory).want(exitClean, nil)
	w.wantPosts(2, "Resolved")
}
