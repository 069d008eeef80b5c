package app

import (
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestLocks(t *testing.T) {
	const key = "net/a.tfstate"
	kinds := map[string]func(w *world, operation string, created time.Time) []string{
		"lock file": func(w *world, operation string, created time.Time) []string {
			w.bucket.Lock(key, operation, created)
			return []string{"--state", allStates + key}
		},
		"table": func(w *world, operation string, created time.Time) []string {
			w.Set(func(s *fakeaws.Settings) { s.BatchGetLimit = 1 })
			w.stored("net/0.tfstate")
			w.home.LockTable("locks").SetDigest("states", "net/0.tfstate", "abc")
			w.home.LockTable("locks").Lock("states", key, operation, created)
			return []string{w.config("buckets: [{name: states, lock_table: locks}]")}
		},
	}
	for name, lock := range kinds {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.webhook()
			w.stored(key).move()
			w.audit(lock(w, fakeaws.OperationApply, time.Now())...).want(exitGaps, nil, "state-locked")
			w.wantPosts(0, "")
			w.audit(lock(w, fakeaws.OperationPlan, time.Now())...).want(exitFindings, moved)
			w.audit(lock(w, fakeaws.OperationApply, time.Now().Add(-3*time.Hour))...).want(exitFindings, moved).says("lock-stale", "force-unlock")
		})
	}
}

func TestLocalLock(t *testing.T) {
	w := newWorld(t)
	p := w.path(w.home)
	state := w.file("terraform.tfstate", string(p.state()))
	writeFile(t, filepath.Join(filepath.Dir(state), ".terraform.tfstate.lock.info"), `{"Operation": "OperationTypeApply"}`)
	p.move()
	w.audit("--state", state).want(exitGaps, nil, "state-locked")
}

func TestLockedStateStillDeclares(t *testing.T) {
	w := newWorld(t)
	p := w.stored("net.tfstate")
	extra := p.subnets[0].ENI()
	p.group.Register(extra.IP)
	w.audit().want(exitFindings, map[string]int{"target-unmanaged": 1})

	w.bucket.Put("app.tfstate", fakeaws.NewState(p.group.RecordTarget("aws_lb_target_group_attachment.extra", extra.IP)).JSON())
	w.bucket.Lock("app.tfstate", fakeaws.OperationApply, time.Now())
	w.audit().want(exitGaps, nil, "state-locked")
}

// on runs do before the nth request for an action is served.
func (w *world) on(action string, nth int, do func()) {
	var mu sync.Mutex
	w.OnRequest(func(r fakeaws.Request) {
		mu.Lock()
		defer mu.Unlock()
		if r.Action == action {
			if nth--; nth == 0 {
				do()
			}
		}
	})
}

func TestApplyDuringTheAuditIsNoFinding(t *testing.T) {
	for _, action := range []string{"GetCallerIdentity", "DescribeVpcEndpoints", "DescribeNetworkInterfaces", "DescribeTargetHealth"} {
		t.Run(action, func(t *testing.T) {
			w := newWorld(t)
			p := w.stored("a.tfstate")
			w.on(action, 1, func() {
				p.move()
				p.retarget()
				w.bucket.Put("a.tfstate", p.state())
			})
			w.audit().want(exitClean, nil)
		})
	}
}

func TestLockTakenDuringTheAuditIsNoFinding(t *testing.T) {
	w := newWorld(t)
	p := w.stored("a.tfstate")
	w.on("GetCallerIdentity", 1, func() {
		w.bucket.Lock("a.tfstate", fakeaws.OperationApply, time.Now())
		p.move()
	})
	w.audit().want(exitGaps, nil, "state-locked")
}

func TestStateThatNeverRestsIsAGap(t *testing.T) {
	w := newWorld(t)
	p := w.path(w.home)
	state := fakeaws.NewState(p.network()...)
	p.move()
	w.OnRequest(func(r fakeaws.Request) {
		if r.Action == "ListObjectsV2" {
			state.Serial++
			w.bucket.Put("a.tfstate", state.JSON())
		}
	})
	w.audit().want(exitGaps, nil, "state-changing")
}

func TestConfirmAfter(t *testing.T) {
	// Each pass lists the bucket before and after it reads AWS, so the third listing opens the second pass.
	setup := func(t *testing.T) (*world, *path) {
		w := newWorld(t)
		w.stored("b.tfstate")
		return w, w.stored("a.tfstate")
	}
	const confirm = "--confirm-after=1ms"

	t.Run("keeps what persists, and leaves other groups alone", func(t *testing.T) {
		w, p := setup(t)
		p.move()
		w.audit(confirm).want(exitFindings, moved)
		if health, downloads := w.Calls("DescribeTargetHealth"), w.Calls("GetObject"); health != 3 || downloads != 2 {
			t.Errorf("%d health calls and %d downloads, want 3 and 2", health, downloads)
		}
	})
	t.Run("drops what has passed", func(t *testing.T) {
		w, p := setup(t)
		p.group.Deregister(p.endpoint.IPs()[0])
		w.on("ListObjectsV2", 3, func() { p.group.Register(p.endpoint.IPs()[0]) })
		w.audit(confirm).want(exitClean, nil)
	})
	t.Run("drops what a new state explains", func(t *testing.T) {
		w, p := setup(t)
		p.move()
		w.on("ListObjectsV2", 3, func() { p.retarget(); w.bucket.Put("a.tfstate", p.state()) })
		w.audit(confirm).want(exitClean, nil)
	})
	t.Run("holds back what only the second pass saw", func(t *testing.T) {
		w, p := setup(t)
		p.move()
		w.on("ListObjectsV2", 3, func() {
			late := w.stored("c.tfstate")
			late.group.Delete()
		})
		w.audit(confirm).want(exitFindings, moved, "unconfirmed")
	})
	t.Run("makes a gap of what it cannot confirm", func(t *testing.T) {
		w, p := setup(t)
		p.group.Deregister(p.endpoint.IPs()[0])
		w.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "DescribeTargetHealth", After: 2})
		w.audit(confirm).want(exitGaps, nil, "access-denied")
	})
	t.Run("says so if there is no time to wait", func(t *testing.T) {
		w, p := setup(t)
		p.move()
		w.audit("--confirm-after=2h", "--timeout=1h").want(exitFindings, moved).says("not-confirmed")
	})
	t.Run("does not wait when all is well", func(t *testing.T) {
		w, _ := setup(t)
		w.audit("--confirm-after=1h", "--timeout=0").want(exitClean, nil)
	})
}
