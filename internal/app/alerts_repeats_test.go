package app

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestAlertSecondOutageIsWorseAgain(t *testing.T) {
	r := alertWebhookRig(t)
	down, up := alertReport("A a down!"), alertReport("A a")
	r.run(down, "Critical")
	// Flapping starts the grace period afresh each time.
	for range 3 {
		r.run(up)
		r.now = r.now.Add(8 * time.Minute)
		r.run(down)
	}
	// Time in which nobody checked it does not count.
	r.run(alertMissing("down", "A a"))
	r.now = r.now.Add(time.Hour)
	r.run(down)

	r.run(up)
	r.now = r.now.Add(9 * time.Minute)
	mend := r.cloud.Inject(fakeaws.Fault{Kind: fakeaws.ServerError})
	alertWantError(t, r.try(down), "Slack is failing")
	mend()
	r.run(down, "Critical, now worse")
	r.run(down)

	r.cfg.Alerts.Grace = 0
	r.run(up)
	r.run(down, "Critical, now worse")
	// The warning is out of sight, and keeps the incident open all the same.
	r.run(alertMissing("a"))
	r.run(down, "Critical, now worse")
}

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

func TestAlertSilenceIsExplained(t *testing.T) {
	r := alertWebhookRig(t)
	r.run(alertReport("Old a"), "Title of Old")
	report := alertWith(alertCoverage{modified: r.now}, alertReport("Old a", "Fresh b", "Minor c?", "Slight d?"))
	reasons := []string{"1 incident: already told", "1 incident: held by alerts.grace until 2026-03-01T03:11:00Z",
		"2 incidents: below slack.min_severity (warning)"}
	r.run(report)
	for _, want := range reasons {
		if _, reason, _ := strings.Cut(want, ": "); !strings.Contains(r.log.String(), reason) || r.preview.Len() > 0 {
			t.Errorf("want %q in the log alone:\n%s%s", reason, &r.log, &r.preview)
		}
	}
	r.cfg.DryRun = true
	r.run(report)
	for _, want := range reasons {
		if !strings.Contains(r.preview.String(), want) {
			t.Errorf("the preview lacks %q:\n%s", want, &r.preview)
		}
	}
}
