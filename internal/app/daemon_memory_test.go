package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/enidrift/enidrift/config"
)

func (w *world) settings(args ...string) (*cli, config.Config) {
	w.t.Helper()
	cmd := &cobra.Command{}
	addFlags(cmd)
	if err := cmd.ParseFlags(args); err != nil {
		w.t.Fatal(err)
	}
	c := &cli{Process: w.process()}
	cfg, err := c.settings(cmd)
	if err != nil {
		w.t.Fatal(err)
	}
	return c, cfg
}

func TestRestartedDaemonRemembers(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	p := w.stored("a.tfstate")
	startAndStop := func() {
		ctx, stop := context.WithCancel(t.Context())
		process := w.process("--state", allStates, "--schedule", "@hourly", "--log-level", "debug")
		exit := make(chan int)
		go func() { exit <- Main(ctx, process) }()
		eventually(t, "a delivery", func() bool { return strings.Contains(fmt.Sprint(process.Stderr), "destination=") })
		stop()
		<-exit
	}
	p.move()
	startAndStop()
	startAndStop()
	w.wantPosts(1, "moved to other subnets")
	p.retarget()
	w.bucket.Put("a.tfstate", p.state())
	startAndStop()
	w.wantPosts(2, "Resolved")
}

func TestWhichMemoryADaemonGets(t *testing.T) {
	w := newWorld(t)
	memory := func(args ...string) string {
		_, cfg := w.settings(append(args, "--schedule=@hourly", "--state=terraform.tfstate")...)
		return cfg.Memory
	}
	withoutSlack := memory()
	w.webhook()
	if got := withoutSlack + memory("--once") + memory("--dry-run"); got != "" {
		t.Errorf("a run that is no posting daemon got %s", got)
	}
	if got := memory("--memory=mine.json"); got != "mine.json" {
		t.Errorf("--memory became %s", got)
	}
	if memory("--state=a", "--state=b") != memory("--state=b", "--state=./a") {
		t.Error("the same sources got different files")
	}

	files := []string{memory(), memory("--state=a"), memory("--shard=0/2"), memory("--shard=1/2"),
		memory("--exclude=a"), memory("--region=eu-west-1"), memory("--account=" + otherAccount)}
	t.Chdir(t.TempDir())
	seen := map[string]bool{}
	for _, file := range append(files, memory()) {
		if seen[file] || filepath.Dir(file) != filepath.Join(os.Getenv("XDG_STATE_HOME"), "enidrift") {
			t.Errorf("%s is shared, or not in the state folder", file)
		}
		seen[file] = true
	}
}
