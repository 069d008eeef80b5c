package app

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// remote is a path whose network is in HCP Terraform, and whose targets are encrypted behind an http backend.
type remote struct {
	*path
	hcp, gitlab string
	// states is the part of a config that gives both sources.
	states string
}

var remoteSecrets = map[string]string{"token": "abc.atlasv1.hush", "GITLAB_TOKEN": "glpat-hush", "EDGE_PASSPHRASE": "a long hush passphrase"}

func (w *world) remote() remote {
	r := remote{path: w.path(w.home)}
	organisation, backend := w.HCP("acme", remoteSecrets["token"]), w.HTTPBackend("ci", remoteSecrets["GITLAB_TOKEN"])
	organisation.Workspace("network").Put(fakeaws.NewState(r.network()...).JSON())
	backend.Put("/state/edge", fakeaws.Encryption{Passphrase: remoteSecrets["EDGE_PASSPHRASE"], Iterations: 100}.Encrypt(fakeaws.NewState(r.targets()...).JSON()))

	secure, plain, usual := httptest.NewTLSServer(organisation), httptest.NewServer(backend), http.DefaultTransport
	http.DefaultTransport = secure.Client().Transport
	w.t.Cleanup(func() {
		http.DefaultTransport = usual
		secure.Close()
		plain.Close()
	})
	host := strings.TrimPrefix(secure.URL, "https://")
	w.env["TF_TOKEN_"+strings.ReplaceAll(host, ".", "_")], w.env["GITLAB_USER"] = remoteSecrets["token"], "ci"
	w.env["GITLAB_TOKEN"], w.env["EDGE_PASSPHRASE"] = remoteSecrets["GITLAB_TOKEN"], remoteSecrets["EDGE_PASSPHRASE"]
	r.hcp, r.gitlab = "hcp://"+host+"/acme", plain.URL+"/state/edge"
	r.states = "states:\n- " + r.hcp + "\n- {source: '" + r.gitlab + "', username_env: GITLAB_USER, password_env: GITLAB_TOKEN, passphrase_env: EDGE_PASSPHRASE}\n"
	return r
}

func TestRemoteSourcesAreRoutedAndKeepTheirSecrets(t *testing.T) {
	w := newWorld(t)
	r, memory := w.remote(), w.file("memory.json", "")
	_ = os.Remove(memory)
	w.env["TEAM_HOOK"] = w.Slack().Channel("team").Webhook().URL()
	args := []string{w.config(r.states + "slack: {routes: [{states: ['acme/net*'], webhook_env: TEAM_HOOK}]}"),
		"--state", r.hcp, "--state", r.gitlab, "--memory", memory, "--log-level=debug"}
	w.audit(args...).want(exitClean, nil)
	r.move()
	o := w.audit(args...).want(exitFindings, moved).says(r.hcp+"/network", r.gitlab)
	w.wantPosts(1, "moved")

	stored, err := os.ReadFile(memory)
	if err != nil {
		t.Fatal(err)
	}
	if said := o.stdout + o.stderr + string(stored) + w.Slack().Messages()[0].Content(); strings.Contains(said, "hush") || strings.Contains(said, fakeaws.HCPDownloadSecret) {
		t.Errorf("a secret is shown or stored:\n%s", said)
	}
	w.run(append(args, "--format=sarif")...).says(`"hcp/127.0.0.1`, `"http/127.0.0.1`)
}

func TestDoctorAndPlanReadRemoteSources(t *testing.T) {
	w := newWorld(t)
	r := w.remote()
	cfg := w.config(r.states)
	if o := w.run("doctor", cfg).says("ok    "+r.hcp, "ok    "+r.gitlab); o.exit != exitClean {
		t.Errorf("doctor exited %d:\n%s", o.exit, o.stdout)
	}
	plan := w.file("plan.json", `{"format_version": "1.2", "planned_values": {}}`)
	w.run("plan", plan, cfg, "--state", r.hcp, "--state", r.gitlab, "--format=json").says(`"states_audited": 2`)

	w.env["EDGE_PASSPHRASE"] = "another passphrase"
	if o := w.run("doctor", cfg).says("FAIL  "+r.gitlab, "passphrase in EDGE_PASSPHRASE"); o.exit != exitFailed {
		t.Errorf("doctor exited %d with a wrong passphrase", o.exit)
	}
}

func TestDoctorTriesTheLockTable(t *testing.T) {
	w := newWorld(t)
	w.Bucket("far", "ap-south-1").Put("a.tfstate", w.path(w.home).state())
	w.Region(fakeaws.DefaultAccount, "ap-south-1").LockTable("locks")
	cfg := w.config("{states: [s3://far/], buckets: [{name: far, lock_table: locks}]}")
	w.run("doctor", cfg).says("ok    lock table locks")
	w.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "BatchGetItem"})
	if o := w.run("doctor", cfg).says("dynamodb:BatchGetItem"); o.exit != exitFailed {
		t.Errorf("doctor exited %d", o.exit)
	}
}

func TestApplyInFlightResolvesNothing(t *testing.T) {
	w := newWorld(t)
	args := []string{w.remembering(), w.config("buckets: [{name: states, lock_table: locks}]")}
	table, p := w.home.LockTable("locks"), w.stored("a.tfstate")
	p.move()
	w.audit(args...).want(exitFindings, moved)

	table.Lock("states", "a.tfstate", fakeaws.OperationApply, time.Now())
	p.retarget()
	w.bucket.Put("a.tfstate", p.state())
	w.audit(args...).want(exitGaps, nil, "state-locked")
	w.wantPosts(1, "moved")

	table.Unlock("states", "a.tfstate")
	w.audit(args...).want(exitClean, nil)
	w.wantPosts(2, "Resolved")
}
