// Command bench measures the enidrift binary against the targets in docs/performance.md.
//
//	go run ./internal/bench [-binary FILE] [SCENARIO...]
//
// It serves the fake AWS itself and runs the binary as another process. A
// missed target is reported; an audit that is not clean and complete is an error.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
)

var scenarios = map[string]func(*bench, context.Context) error{
	"estate":     (*bench).estate,
	"state":      (*bench).largeState,
	"contention": (*bench).contention,
	"wide":       (*bench).wide,
	"deep":       (*bench).deep,
	"terraform":  (*bench).terraform,
}

// bench is one run of the command.
type bench struct {
	binary, scratch string
	// baseline is the audit of the standard estate, once it has been measured.
	baseline *audit
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	binary := flag.String("binary", "", "the enidrift binary to measure (default: build ./cmd/enidrift)")
	usageFile := flag.String(launchFlag, "", "for bench's own use: run the arguments and write what they used to this file")
	flag.Parse()
	if *usageFile != "" {
		return launch(ctx, *usageFile, flag.Args())
	}

	names := flag.Args()
	if len(names) == 0 {
		names = []string{"estate", "state", "contention"}
	}
	for _, name := range names {
		if scenarios[name] == nil {
			return fmt.Errorf("there is no scenario %q: choose from estate, state, contention, wide, deep and terraform", name)
		}
	}

	scratch, err := os.MkdirTemp("", "enidrift-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	b := &bench{binary: *binary, scratch: scratch}
	if b.binary == "" {
		b.binary = filepath.Join(scratch, "enidrift")
		if out, err := exec.CommandContext(ctx, "go", "build", "-o", b.binary, "./cmd/enidrift").CombinedOutput(); err != nil {
			return fmt.Errorf("building enidrift, which works only from the repository's root: %w\n%s", err, out)
		}
	}

	fmt.Printf("%s, %s/%s, %d CPUs\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, name := range names {
		fmt.Printf("\n%s\n", name)
		if err := scenarios[name](b, ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// note prints a figure that has no target.
func note(measure, format string, args ...any) {
	fmt.Printf("  %-38s %s\n", measure, fmt.Sprintf(format, args...))
}

// check prints a figure beside its target.
func check(measure, figure, target string, met bool) {
	verdict := "met"
	if !met {
		verdict = "MISSED"
	}
	note(measure, "%-16s %s: %s", figure, verdict, target)
}
