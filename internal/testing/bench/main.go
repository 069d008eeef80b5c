// Command bench measures the enidrift binary against the targets in docs/performance.md.
//
//	go run ./internal/testing/bench [-binary FILE] [-env NAME=VALUE] [-update FILE] [SCENARIO...|all]
//
// It serves the fake AWS itself and runs the binary as another process. A missed
// target is reported. An audit that is incomplete, or has findings that it should not, is an error.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

type scenario struct {
	name string
	run  func(*bench, context.Context) error
}

// scenarios are in the order of the table in docs/performance.md.
var scenarios = []scenario{
	{"estate", (*bench).estate},
	{"state", (*bench).largeState},
	{"explain", (*bench).explain},
	{"wide", (*bench).wide},
	{"deep", (*bench).deep},
	{"pod", (*bench).pod},
	{"broken", (*bench).broken},
	{"shapes", (*bench).shapes},
	{"plans", (*bench).plans},
	{"contention", (*bench).contention},
	{"terraform", (*bench).terraform},
}

// bench is one run of the command.
type bench struct {
	binary, scratch string
	// env holds variables to add to the binary's environment.
	env []string
	// baseline is the audit of the standard estate, once it has been measured.
	baseline *audit
	table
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

func run(ctx context.Context) (err error) {
	b := &bench{}
	flag.StringVar(&b.binary, "binary", "", "the enidrift binary to measure (default: build ./cmd/enidrift)")
	flag.Func("env", "set `NAME=VALUE` for the binary, as in GOGC=100", func(pair string) error {
		b.env = append(b.env, pair)
		return nil
	})
	page := flag.String("update", "", "write the figures into the table of this Markdown `file`")
	usageFile := flag.String(launchFlag, "", "for bench's own use: run the arguments and write what they used to this file")
	flag.Parse()
	if *usageFile != "" {
		return launch(ctx, *usageFile, flag.Args())
	}
	chosen, err := choose(flag.Args())
	if err != nil {
		return err
	}

	if b.scratch, err = os.MkdirTemp("", "enidrift-bench"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.scratch) }()
	if b.binary == "" {
		b.binary = filepath.Join(b.scratch, "enidrift")
		if out, err := exec.CommandContext(ctx, "go", "build", "-o", b.binary, "./cmd/enidrift").CombinedOutput(); err != nil {
			return fmt.Errorf("building enidrift, which works only from the repository's root: %w\n%s", err, out)
		}
	}

	fmt.Printf("%s, %s/%s, %d CPUs\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, s := range chosen {
		b.begin(s.name)
		// One scenario that fails does not cost the figures of the others.
		if failure := s.run(b, ctx); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", s.name, failure))
		} else if *page != "" {
			err = errors.Join(err, b.update(*page))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return err
}

// choose returns the scenarios with these names, or the quick ones if there is none.
func choose(names []string) ([]scenario, error) {
	if len(names) == 0 {
		names = []string{"estate", "state", "contention"}
	}
	for _, name := range names {
		if name != "all" && !slices.Contains(scenarioNames(), name) {
			return nil, fmt.Errorf("there is no scenario %q: choose from %s, or all", name, strings.Join(scenarioNames(), ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(scenarios), func(s scenario) bool {
		return !slices.Contains(names, s.name) && !slices.Contains(names, "all")
	}), nil
}

func scenarioNames() (names []string) {
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	return names
}
