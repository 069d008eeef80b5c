package app

import (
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
