package app

import (
	"testing"
	"time"

	"github.com/spf13/cobra"
)

func TestChosenTimeoutIsKept(t *testing.T) {
	w := newWorld(t)
	timeout := func(args ...string) time.Duration {
		t.Helper()
		cmd := &cobra.Command{}
		addFlags(cmd)
		if err := cmd.ParseFlags(append(args, "--confirm-after=6m", "--fail-on=Warning")); err != nil {
			t.Fatal(err)
		}
		cfg, err := (&cli{Process: w.process()}).settings(cmd)
		if err != nil || cfg.FailOn != "warning" {
			t.Fatalf("%v, and fail_on is %q", err, cfg.FailOn)
		}
		return cfg.Timeout
	}
	if got := timeout(); got != 16*time.Minute {
		t.Errorf("the default became %s, want 16m", got)
	}
	byFlag, byFile := timeout("--timeout=10m"), timeout(w.config("timeout: 10m"))
	w.env["ENIDRIFT_TIMEOUT"] = "10m"
	if byVariable := timeout(); byFlag != 10*time.Minute || byFile != byFlag || byVariable != byFlag {
		t.Errorf("10m became %s by flag, %s by file and %s by variable", byFlag, byFile, byVariable)
	}
}
