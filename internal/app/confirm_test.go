package app

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

// postingWorld has a webhook, and leaves --confirm-after to its default.
func postingWorld(t *testing.T) *world {
	w := newWorld(t)
	w.webhook()
	delete(w.env, "ENIDRIFT_CONFIRM_AFTER")
	return w
}

func (w *world) auditorFor(args ...string) *auditor {
	w.t.Helper()
	c, cfg := w.settings(append(args, "--state", allStates)...)
	a, err := c.newAuditor(cfg, awsOptions(cfg))
	if err != nil {
		w.t.Fatal(err)
	}
	return a
}

// runWaiting audits once, with meanwhile in place of the wait, and reports whether there was one.
func (w *world) runWaiting(a *auditor, meanwhile func()) (waited bool) {
	w.t.Helper()
	a.options.ConfirmAfter = time.Nanosecond
	a.options.Progress = func(stage string, _, _ int) {
		if stage == "Waiting to confirm findings" {
			waited = true
			meanwhile()
		}
	}
	a.renewCollector()
	if _, err := a.run(w.t.Context()); err != nil {
		w.t.Fatal(err)
	}
	return waited
}

func TestWhichRunsWaitByDefault(t *testing.T) {
	w := postingWorld(t)
	if a := w.auditorFor(); a.options.ConfirmAfter != time.Minute || a.confirming.FirstLookTimeout != 10*time.Minute || a.cfg.Timeout != 21*time.Minute {
		t.Errorf("the wait is %s, the first look has %s, and the audit %s", a.options.ConfirmAfter, a.confirming.FirstLookTimeout, a.cfg.Timeout)
	}
	if a := w.auditorFor("--timeout=5m"); a.options.ConfirmAfter != time.Minute || a.cfg.Timeout != 5*time.Minute {
		t.Errorf("with a timeout of 5m the wait is %s, and the audit has %s", a.options.ConfirmAfter, a.cfg.Timeout)
	}
	never := map[string]*auditor{"flag": w.auditorFor("--confirm-after=0"), "file": w.auditorFor(w.config("confirm_after: 0s")), "dry run": w.auditorFor("--dry-run")}
	w.env["ENIDRIFT_CONFIRM_AFTER"] = "0"
	never["variable"] = w.auditorFor()
	clear(w.env)
	never["no Slack"] = w.auditorFor()
	for name, a := range never {
		if a.options.ConfirmAfter != 0 || a.cfg.Timeout != 10*time.Minute {
			t.Errorf("%s: the wait is %s, and the audit has %s", name, a.options.ConfirmAfter, a.cfg.Timeout)
		}
	}
}

func TestOnlyANewIncidentIsWaitedFor(t *testing.T) {
	w := postingWorld(t)
	memory := "--memory=" + filepath.Join(t.TempDir(), "memory.json")
	w.stored("a.tfstate").move()
	if w.runWaiting(w.auditorFor(memory, w.config("ignore: [{region: us-east-1, reason: known}]")), func() {}) {
		t.Error("it waited for an ignored incident")
	}
	if !w.runWaiting(w.auditorFor(memory), func() { w.wantPosts(0, "") }) {
		t.Error("it did not wait for a new incident")
	}
	if w.runWaiting(w.auditorFor(memory), func() {}) {
		t.Error("it waited for an incident that was announced")
	}
	w.wantPosts(1, "moved to other subnets")

	// An apply that shows no lock writes its state during the wait. The open incident neither ends nor repeats.
	p := w.stored("b.tfstate")
	p.move()
	if !w.runWaiting(w.auditorFor(memory), func() { p.retarget(); w.bucket.Put("b.tfstate", p.state()) }) {
		t.Error("it did not wait for a second incident")
	}
	w.wantPosts(1, "moved to other subnets")
}

func TestFirstLookThatRunsOutOfTimeIsStillConfirmed(t *testing.T) {
	w := postingWorld(t)
	w.stored("a.tfstate").move()
	release := w.Inject(fakeaws.Fault{Kind: fakeaws.Hang, Action: "DescribeTargetHealth"})
	a := w.auditorFor()
	a.confirming.FirstLookTimeout = 3 * time.Second
	if !w.runWaiting(a, release) {
		t.Error("the wait was lost")
	}
	w.wantPosts(1, "moved to other subnets")
}
