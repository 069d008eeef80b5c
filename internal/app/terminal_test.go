//go:build linux

package app

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// onTerminal runs a command line with both output streams on a pseudo-terminal, and returns what that was sent.
func (w *world) onTerminal(args ...string) string {
	w.t.Helper()
	screen, device, err := pty.Open()
	if err != nil {
		w.t.Fatal(err)
	}
	defer func() { _ = screen.Close() }()
	shown := make(chan string)
	go func() {
		// Linux ends this read with an error, not EOF, once the device is closed.
		all, _ := io.ReadAll(screen)
		shown <- string(all)
	}()
	p := w.process(args...)
	p.Stdout, p.Stderr = device, device
	Main(w.t.Context(), p)
	_ = device.Close()
	return <-shown
}

func TestColourOnlyOnATerminalThatWantsIt(t *testing.T) {
	w := newWorld(t)
	w.stored("network.tfstate").move()
	args := []string{"--once", "--state", allStates}
	check := func(where, out string, want bool) {
		t.Helper()
		if !strings.Contains(out, "target-dangling") || strings.Contains(out, "\x1b[") != want {
			t.Errorf("%s: want a report with colour %v, got %q", where, want, out)
		}
	}
	check("a pipe", w.run(args...).stdout, false)
	check("a terminal", w.onTerminal(args...), true)
	check("JSON on a terminal", w.onTerminal(append(args, "--format=json")...), false)
	for _, env := range []map[string]string{{"NO_COLOR": "1"}, {"TERM": "dumb"}} {
		w.env = env
		check(fmt.Sprint(env), w.onTerminal(args...), false)
	}
}

func TestProgressOnlyOnATerminalAndErasedBeforeTheReport(t *testing.T) {
	w := newWorld(t)
	w.stored("network.tfstate").move()
	w.env["NO_COLOR"] = "1"
	args := []string{"--once", "--state", allStates}
	if out := w.onTerminal(args...); !regexp.MustCompile(`^\rListing states[^\n]*\r {14,}\r1 incident`).MatchString(out) {
		t.Errorf("a terminal got %q", out)
	}
	if o := w.run(args...).says("1 incident"); strings.Contains(o.stdout+o.stderr, "\r") {
		t.Errorf("pipes got %q and %q", o.stdout, o.stderr)
	}
}
