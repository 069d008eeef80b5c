package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

const (
	latency    = 30 * time.Millisecond
	healthCall = "DescribeTargetHealth"
	// ELBv2's published bucket, and the default --api-budget.
	elbBurst, elbRefill, budget = 40, 10, 0.5
)

// floor is how long one account's target-health calls take within the budget.
func (s size) floor() time.Duration {
	calls := float64(s.servicesPerAccount * groupsPerService)
	return time.Duration((calls - elbBurst*budget) / (elbRefill * budget) * float64(time.Second))
}

// serve starts the fake with AWS's latency and rate limits. The caller closes the cloud.
func (e *estate) serve() error {
	e.cloud.Set(func(s *fakeaws.Settings) { s.Latency, s.RateLimits = latency, true })
	return e.cloud.Start()
}

// env is the binary's whole environment: the fake's address and dummy keys, and any Go runtime settings.
func (e *estate) env() []string {
	var env []string
	for name, value := range e.cloud.Env() {
		env = append(env, name+"="+value)
	}
	for _, name := range []string{"GOGC", "GOMEMLIMIT", "GOMAXPROCS"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	return env
}

// auditEstate audits the bucket, and fails unless every group's health was read.
func (b *bench) auditEstate(ctx context.Context, e *estate, states int) (*audit, error) {
	// The fake's own garbage is not to be collected on the binary's time.
	debug.FreeOSMemory()
	e.cloud.ResetCalls()
	a, err := b.audit(ctx, e.env(), states, "--state", "s3://"+bucketName+"/", "--role-name", roleName)
	if err != nil {
		return nil, err
	}
	a.calls, a.throttled = e.cloud.CallCounts(), e.cloud.ThrottledCalls()
	if a.calls[healthCall] < e.groups() {
		return nil, fmt.Errorf("the audit read the health of %d of %d groups", a.calls[healthCall], e.groups())
	}
	return a, nil
}

// auditNew builds an estate and audits it once.
func (b *bench) auditNew(ctx context.Context, s size) (*audit, error) {
	e := newEstate(s)
	e.storeStates()
	e.crowd()
	if err := e.serve(); err != nil {
		return nil, err
	}
	defer e.cloud.Close()
	return b.auditEstate(ctx, e, s.states())
}

// estate audits the standard estate without its unrelated interfaces, and then with them.
func (b *bench) estate(ctx context.Context) error {
	e := newEstate(standard)
	stored := e.storeStates()
	if err := e.serve(); err != nil {
		return err
	}
	defer e.cloud.Close()
	bare, err := b.auditEstate(ctx, e, e.states())
	if err != nil {
		return err
	}
	unrelated := e.crowd()
	if err := sleep(ctx, elbBurst/elbRefill*time.Second); err != nil {
		return err
	}
	a, err := b.auditEstate(ctx, e, e.states())
	if err != nil {
		return err
	}
	b.baseline = a

	accounts := len(e.accounts)
	note("size", "%d states of %d KB, %d accounts, %d groups, %d ENIs (%d unrelated)",
		e.states(), stored/e.states()/1000, accounts, e.groups(), accounts*e.enisPerAccount, unrelated)
	note("resources checked", "%d", a.Resources)
	check("wall time", seconds(a.Wall), "1.25 times the floor of "+seconds(e.floor()), a.Wall <= e.floor()*5/4)
	note("CPU", "%s", seconds(a.CPU))
	check("peak memory", mebibytes(a.PeakMiB), "150 MiB", a.PeakMiB <= 150)
	check("throttled calls", fmt.Sprint(a.throttled), "none", a.throttled == 0)
	batches := e.cloud.Calls("") - e.states() - e.groups()
	check("calls", fmt.Sprint(e.cloud.Calls("")), fmt.Sprintf("one per state and group, and a few per account (%.1f)", float64(batches)/float64(accounts)),
		a.calls["GetObject"] == e.states() && a.calls[healthCall] == e.groups() && batches <= 20*accounts)
	for _, action := range slices.Sorted(maps.Keys(a.calls)) {
		note("  "+action, "%d", a.calls[action])
	}
	check("calls added by unrelated ENIs", fmt.Sprint(a.APICalls-bare.APICalls), "none", maps.Equal(a.calls, bare.calls))
	return nil
}

func (b *bench) wide(ctx context.Context) error {
	return b.tenfold(ctx, size{10 * standard.accounts, standard.servicesPerAccount, standard.enisPerAccount})
}

func (b *bench) deep(ctx context.Context) error {
	return b.tenfold(ctx, size{standard.accounts, 10 * standard.servicesPerAccount, 10 * standard.enisPerAccount})
}

func (b *bench) tenfold(ctx context.Context, s size) (err error) {
	if b.baseline == nil {
		if b.baseline, err = b.auditNew(ctx, standard); err != nil {
			return err
		}
	}
	a, err := b.auditNew(ctx, s)
	if err != nil {
		return err
	}
	ratio := a.CPU.Seconds() / b.baseline.CPU.Seconds()
	note("size", "%d states, %d accounts, %d groups, %d ENIs", s.states(), s.accounts, s.groups(), s.accounts*s.enisPerAccount)
	note("wall time", "%s, with a floor of %s", seconds(a.Wall), seconds(s.floor()))
	note("CPU", "%s, against %s", seconds(a.CPU), seconds(b.baseline.CPU))
	check("CPU over the standard estate's", fmt.Sprintf("%.1f times", ratio), "11 times", ratio <= 11)
	note("peak memory", "%s", mebibytes(a.PeakMiB))
	check("throttled calls", fmt.Sprint(a.throttled), "none", a.throttled == 0)
	return nil
}

// largeState puts the whole standard estate in one state.
func (b *bench) largeState(ctx context.Context) error {
	e := newEstate(standard)
	state, file := e.oneState(), filepath.Join(b.scratch, "large.tfstate")
	megabytes := float64(len(state)) / 1e6
	e.cloud.Bucket(bucketName, regions[0]).Put("large.tfstate", state)
	if err := os.WriteFile(file, state, 0o600); err != nil {
		return err
	}
	if err := e.serve(); err != nil {
		return err
	}
	defer e.cloud.Close()
	whole, err := b.auditEstate(ctx, e, 1)
	if err != nil {
		return err
	}

	// Narrowed to an account that the state does not mention, the binary reads all of it and asks AWS nothing.
	var walls []time.Duration
	for range 5 {
		a, err := b.audit(ctx, e.env(), 1, "--state", file, "--account", fakeaws.DefaultAccount)
		if err != nil {
			return err
		}
		walls = append(walls, a.Wall)
	}
	rate, err := decodeRate(ctx)
	if err != nil {
		return err
	}

	note("size", "%.0f MB, %d resources checked", megabytes, whole.Resources)
	check("decoded", fmt.Sprintf("%.0f MB/s", rate), "300 MB/s", rate >= 300)
	note("read from a file, start to exit", "%.0f MB/s", megabytes/median(walls).Seconds())
	check("peak memory of its audit from S3", mebibytes(whole.PeakMiB), "100 MiB", whole.PeakMiB <= 100)
	return nil
}

// decodeRate returns BenchmarkDecode's megabytes a second on the large state.
func decodeRate(ctx context.Context) (float64, error) {
	out, err := exec.CommandContext(ctx, "go", "test", "./internal/bench", "-run=^$", "-bench=Decode/200MB", "-benchtime=3x", "-count=5").CombinedOutput()
	var rates []float64
	for _, match := range regexp.MustCompile(`([\d.]+) MB/s`).FindAllSubmatch(out, -1) {
		rate, _ := strconv.ParseFloat(string(match[1]), 64)
		rates = append(rates, rate)
	}
	if err != nil || len(rates) == 0 {
		return 0, fmt.Errorf("BenchmarkDecode gave no figure:\n%s", out)
	}
	return median(rates), nil
}

func median[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }
func mebibytes(n float64) string     { return fmt.Sprintf("%.0f MiB", n) }
