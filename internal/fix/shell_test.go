package fix_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/enidrift/enidrift/internal/testing/audittest"
)

// call is one run of a stub program.
type call struct {
	Dir, Workspace string
	Args           []string
}

// stub logs its call. It fails if its command line holds $FAIL, and `state pull` prints $LINEAGE.
// The stub of enidrift waits for its input, which orders the two ends of a pipe in the log.
const stub = `#!/bin/sh
name=${0##*/}
[ "$name" = enidrift ] && cat >/dev/null
printf '%s\0' "$PWD" "$TF_WORKSPACE" "$name" "$@" END >>"$HOME/log"
case "$name $*" in *"$FAIL"*) exit 1;; *" state pull") echo "$LINEAGE";; esac
`

// The shell writes the stubs, since a program cannot run while any fork of this process has it open for writing.
const prelude = `mkdir -p bin; : >log
for p in aws terraform tofu enidrift; do printf %s "$STUB" >bin/$p; chmod +x bin/$p; done
for p in cat grep rm; do ln -sf "$(command -v $p)" bin/$p; done
PATH=$HOME/bin
`

const lineage = "01234567-89ab-cdef-0123-456789abcdef"

// terminal is a shell in a temporary folder that can reach only the stubs.
type terminal struct {
	*World
	home string
	// fail makes the commands that hold it fail, and lineage is that of the state in every folder.
	fail, lineage string
}

func newTerminal(w *World) *terminal {
	if _, err := exec.LookPath("sh"); err != nil {
		w.Tester.(*testing.T).Skip("there is no sh")
	}
	home, err := filepath.EvalSymlinks(w.Tester.(*testing.T).TempDir())
	if err != nil {
		w.Fatalf("%v", err)
	}
	return &terminal{World: w, home: home, fail: "nothing fails", lineage: lineage}
}

func (t *terminal) mkdir(name string) string {
	dir := filepath.Join(t.home, name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatalf("%v", err)
	}
	return dir
}

// paste runs steps in one shell, and returns the calls that they made.
func (t *terminal) paste(steps ...string) (calls []call) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", prelude+strings.Join(steps, "\n")+"\nexit 0") //nolint:gosec // Running the steps is the test.
	cmd.Dir = t.home
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.home, "STUB=" + stub, "FAIL=" + t.fail, "LINEAGE=" + t.lineage}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("sh: %v\n%s\n%s", err, out, strings.Join(steps, "\n"))
	}
	log, err := os.ReadFile(filepath.Join(t.home, "log"))
	if err != nil {
		t.Fatalf("%v", err)
	}
	for entry := range strings.SplitSeq(string(log), "\x00END\x00") {
		if fields := strings.Split(entry, "\x00"); entry != "" {
			calls = append(calls, call{fields[0], fields[1], fields[2:]})
		}
	}
	return calls
}

// lines returns the command lines of calls.
func lines(calls []call) (all []string) {
	for _, c := range calls {
		all = append(all, strings.Join(c.Args, " "))
	}
	return all
}
