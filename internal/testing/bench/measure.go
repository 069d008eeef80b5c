package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

const launchFlag = "launch"

// usage is what a process and the children that it waited for used.
type usage struct {
	Wall, CPU time.Duration
	// PeakMiB is the resident memory of the largest of them.
	PeakMiB float64
	Exit    int
}

// measure runs a command through a fresh copy of this program. On Linux a
// child's peak memory starts from its parent's, and this process holds the estate.
func (b *bench) measure(ctx context.Context, env []string, command ...string) (used usage, stdout []byte, err error) {
	self, err := os.Executable()
	if err != nil {
		return used, nil, err
	}
	file := filepath.Join(b.scratch, "usage.json")
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, self, append([]string{"-" + launchFlag, file, "--"}, command...)...)
	cmd.Env, cmd.Stderr = env, &stderr
	if stdout, err = cmd.Output(); err != nil {
		return used, nil, fmt.Errorf("%s: %w\n%s", command[0], err, &stderr)
	}
	text, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(text, &used)
	}
	if err == nil && used.Exit != 0 {
		err = fmt.Errorf("%s exited with %d\n%.3000s%s", command[0], used.Exit, stdout, &stderr)
	}
	return used, stdout, err
}

// launch is the other end of measure.
func launch(ctx context.Context, file string, command []string) error {
	if len(command) == 0 {
		return errors.New("there is no command to launch")
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	ended := cmd.ProcessState
	peak, err := peakBytes(ended)
	if err != nil {
		return err
	}
	text, err := json.Marshal(usage{time.Since(start), ended.UserTime() + ended.SystemTime(), float64(peak) / (1 << 20), ended.ExitCode()})
	if err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o600)
}

// summary is the part of the JSON report that shows how much was audited.
type summary struct {
	States        int `json:"states"`
	StatesAudited int `json:"states_audited"`
	Findings      int `json:"findings"`
	Gaps          int `json:"gaps"`
	APICalls      int `json:"api_calls"`
	Resources     int `json:"resources"`
	Paths         int `json:"paths"`
}

// audit is one measured run of the binary.
type audit struct {
	usage
	summary
	// bytes is the size of the report.
	bytes int
	// These are as the fake counted them. elbCalls is the busiest account's.
	calls               map[string]int
	elbCalls, throttled int
}

// outcome is what an audit must report for its figures to count.
type outcome struct{ states, findings int }

// someFindings is an outcome's count of findings where any but none will do.
const someFindings = -1

// audit runs the binary, and fails unless it has this outcome and no gap.
func (b *bench) audit(ctx context.Context, env []string, want outcome, args ...string) (*audit, error) {
	used, stdout, err := b.measure(ctx, slices.Concat(env, b.env), append([]string{b.binary, "--once", "--format", "json"}, args...)...)
	if err != nil {
		return nil, err
	}
	var report struct {
		Summary summary `json:"summary"`
	}
	if err := json.Unmarshal(stdout, &report); err != nil {
		return nil, fmt.Errorf("reading the report: %w", err)
	}
	if want.findings == someFindings {
		want.findings = max(1, report.Summary.Findings)
	}
	if s := report.Summary; s.States != want.states || s.StatesAudited != want.states || s.Findings != want.findings || s.Gaps > 0 {
		return nil, fmt.Errorf("want %d states audited, %d findings and no gap, but got %+v:\n%.3000s", want.states, want.findings, s, stdout)
	}
	return &audit{usage: used, summary: report.Summary, bytes: len(stdout)}, nil
}
