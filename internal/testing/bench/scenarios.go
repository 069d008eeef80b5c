package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

const (
	latency    = 30 * time.Millisecond
	healthCall = "DescribeTargetHealth"
	// ELBv2's published bucket, and the default --api-budget.
	elbBurst, elbRefill, budget = 40, 10, 0.5
	// maxGrowth is how many times more ten times the work may cost.
	maxGrowth = 11
)

// elbActions share one bucket in each account and region.
var elbActions = []string{healthCall, "DescribeTargetGroups", "DescribeTargetGroupAttributes", "DescribeTags",
	"DescribeLoadBalancers", "DescribeLoadBalancerAttributes", "DescribeListeners", "DescribeRules"}

// elbCalls returns how many ELB calls the busiest account has made.
func (e *estate) elbCalls() (most int) {
	for _, a := range e.accounts {
		calls := 0
		for _, action := range elbActions {
			calls += e.cloud.CallsBy(a.Account, action)
		}
		most = max(most, calls)
	}
	return most
}

// floor is how long the busiest account's ELB calls take within the budget.
func (a *audit) floor() time.Duration {
	return time.Duration((float64(a.elbCalls) - elbBurst*budget) / (elbRefill * budget) * float64(time.Second))
}

// serve starts the fake with AWS's latency and rate limits. The caller closes the cloud.
func (e *estate) serve() error {
	e.cloud.Set(func(s *fakeaws.Settings) { s.Latency, s.RateLimits = latency, true })
	return e.cloud.Start()
}

// env is the binary's whole environment: the fake's address and dummy keys.
func (e *estate) env() []string {
	var env []string
	for name, value := range e.cloud.Env() {
		env = append(env, name+"="+value)
	}
	return env
}

// webhook is the variable that points the binary at the fake Slack.
func (e *estate) webhook() string {
	return "SLACK_WEBHOOK_URL=" + e.cloud.Slack().Channel("network").Webhook().URL()
}

// bucketArgs point the binary at an estate's states and accounts.
var bucketArgs = []string{"--state", "s3://" + bucketName + "/", "--role-name", roleName}

// auditEstate audits the bucket, and fails unless every group's health was read.
func (b *bench) auditEstate(ctx context.Context, e *estate, want outcome, env []string, args ...string) (*audit, error) {
	// The fake's own garbage is not to be collected on the binary's time.
	debug.FreeOSMemory()
	e.cloud.ResetCalls()
	a, err := b.audit(ctx, append(e.env(), env...), want, append(append(args, "--confirm-after=0"), bucketArgs...)...)
	if err != nil {
		return nil, err
	}
	a.calls, a.elbCalls, a.throttled = e.cloud.CallCounts(), e.elbCalls(), e.cloud.ThrottledCalls()
	if a.calls[healthCall] < e.groups() {
		return nil, fmt.Errorf("the audit read the health of %d of %d groups", a.calls[healthCall], e.groups())
	}
	return a, nil
}

// auditHealthy is auditEstate for an estate that must be quiet, with one state for each service.
func (b *bench) auditHealthy(ctx context.Context, e *estate) (*audit, error) {
	return b.auditEstate(ctx, e, outcome{states: e.states()}, nil)
}

// serveNew builds a crowded estate and serves it. The caller closes the cloud.
func serveNew(s size) (*estate, error) {
	e := newEstate(s)
	e.storeStates()
	e.crowd()
	return e, e.serve()
}

// auditNew builds an estate and audits it once.
func (b *bench) auditNew(ctx context.Context, s size) (*audit, error) {
	e, err := serveNew(s)
	if err != nil {
		return nil, err
	}
	defer e.cloud.Close()
	return b.auditHealthy(ctx, e)
}

// checkPace sets an audit's wall time against its floor.
func (b *bench) checkPace(a *audit, most float64) {
	b.check("Wall time", seconds(a.Wall), fmt.Sprint(most, " times the floor of ", seconds(a.floor())), a.Wall.Seconds() <= most*a.floor().Seconds())
	b.check("Throttled calls", count(a.throttled), "none", a.throttled == 0)
}

func (b *bench) checkMemory(measure string, a *audit, most float64) {
	b.check(measure, mebibytes(a.PeakMiB), mebibytes(most), a.PeakMiB <= most)
}

// checkGrowth compares what ten times the work cost with what the work did.
func (b *bench) checkGrowth(measure string, small, large float64, format string) {
	b.check(measure, fmt.Sprintf("%.1f times: "+format+" against "+format, large/small, large, small), fmt.Sprint(maxGrowth, " times"), large <= maxGrowth*small)
}

// estate audits the standard estate without its unrelated interfaces, and then with them.
func (b *bench) estate(ctx context.Context) error {
	e := newEstate(standard)
	stored := e.storeStates()
	if err := e.serve(); err != nil {
		return err
	}
	defer e.cloud.Close()
	bare, err := b.auditHealthy(ctx, e)
	if err != nil {
		return err
	}
	unrelated := e.crowd()
	if err := awaitRefill(ctx); err != nil {
		return err
	}
	a, err := b.auditHealthy(ctx, e)
	if err != nil {
		return err
	}
	b.baseline = a

	b.note("Size", "%s states of %d KB, %s resources checked, %s paths", count(e.states()), stored/e.states()/1000, count(a.Resources), count(a.Paths))
	b.checkPace(a, 1.15)
	b.note("CPU", "%s", seconds(a.CPU))
	b.note("Peak memory", "%s", mebibytes(a.PeakMiB))
	b.note("Calls", "%s, of which %s to ELB", count(e.cloud.Calls("")), count(a.elbCalls*len(e.accounts)))
	for _, action := range slices.Sorted(maps.Keys(a.calls)) {
		detail("  "+action, "%d", a.calls[action])
	}
	b.check("Calls added by "+count(unrelated)+" unrelated ENIs", fmt.Sprint(a.APICalls-bare.APICalls), "none", maps.Equal(a.calls, bare.calls))
	return nil
}

var tenfoldAccounts = size{10 * standard.accounts, standard.servicesPerAccount, standard.enisPerAccount}

func (b *bench) wide(ctx context.Context) error {
	a, err := b.tenfold(ctx, tenfoldAccounts)
	if err == nil {
		b.checkPace(a, 1.5)
	}
	return err
}

func (b *bench) deep(ctx context.Context) error {
	a, err := b.tenfold(ctx, size{standard.accounts, 10 * standard.servicesPerAccount, 10 * standard.enisPerAccount})
	if err == nil {
		b.checkPace(a, 1.25)
	}
	return err
}

// tenfold audits an estate of ten times the standard size.
func (b *bench) tenfold(ctx context.Context, s size) (a *audit, err error) {
	if b.baseline == nil {
		if b.baseline, err = b.auditNew(ctx, standard); err != nil {
			return nil, err
		}
	}
	if a, err = b.auditNew(ctx, s); err != nil {
		return nil, err
	}
	b.checkGrowth("CPU over that of `estate`", b.baseline.CPU.Seconds(), a.CPU.Seconds(), "%.1f s")
	b.checkGrowth("Peak memory over that of `estate`", b.baseline.PeakMiB, a.PeakMiB, "%.0f MiB")
	return a, nil
}

func median[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}

// awaitRefill waits until the fake's buckets are full again.
func awaitRefill(ctx context.Context) error { return sleep(ctx, elbBurst/elbRefill*time.Second) }

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
