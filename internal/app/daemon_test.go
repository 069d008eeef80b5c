package app

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestSchedules(t *testing.T) {
	noon := time.Date(2030, time.January, 7, 12, 0, 0, 0, time.UTC)
	for spec, want := range map[string]time.Duration{
		"*/15 * * * *":                  15 * time.Minute,
		" @every 90s ":                  90 * time.Second,
		"CRON_TZ=Asia/Tokyo 0 22 * * *": time.Hour,
	} {
		if schedule, err := parseSchedule(spec); err != nil || schedule.Next(noon).Sub(noon) != want {
			t.Errorf("%q: %v, want the next run after %s", spec, err, want)
		}
	}
	w := newWorld(t)
	for _, spec := range []string{"TZ=UTC", "CRON_TZ=UTC\t@daily", "0 0 30 2 *", "0 0 * * 7", "* * * * * *", "@every 0s", "@every 15", "CRON_TZ=Mars/Base * * * * *", "hourly"} {
		w.run("--state", allStates, "--schedule", spec).fails("is not valid")
	}
}

// eventually waits for something that is bound to happen.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func TestDaemon(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	process := w.process("--state", allStates, "--schedule", "@every 1s", "--listen", "127.0.0.1:0", "--log-format", "json")
	exit := make(chan int)
	go func() { exit <- Main(ctx, process) }()

	logged := func(text string, times int) {
		t.Helper()
		eventually(t, text, func() bool { return strings.Count(fmt.Sprint(process.Stderr), text) >= times })
	}
	logged("audit failed", 1)
	address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(fmt.Sprint(process.Stderr))
	get := func(path string, status int, text string) {
		t.Helper()
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+path, nil)
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = reply.Body.Close() }()
		if body, _ := io.ReadAll(reply.Body); reply.StatusCode != status || !strings.Contains(string(body), text) {
			t.Errorf("%s: %s\n%s", path, reply.Status, body)
		}
	}
	get("/healthz", http.StatusOK, "ok")
	get("/readyz", http.StatusServiceUnavailable, "no audit")
	w.wantPosts(1, "No Terraform state")

	p := w.path(w.home)
	state := p.state()
	p.move()
	w.bucket.Put("a.tfstate", state)
	logged("audit finished", 3)
	get("/readyz", http.StatusOK, "ok")
	get("/metrics", http.StatusOK, `enidrift_incidents{severity="critical"} 1`)
	announced := 0
	for _, post := range w.Slack().Messages() {
		announced += min(1, strings.Count(post.Content(), "moved to other subnets"))
	}
	if downloads := w.Calls("GetObject"); announced != 1 || downloads != 1 {
		t.Errorf("the incident was posted %d times and its state downloaded %d times, want once each", announced, downloads)
	}

	// Stopping in the middle of an audit is no failure.
	posts, calls := len(w.Slack().Messages()), w.Calls("DescribeSubnets")
	w.Inject(fakeaws.Fault{Kind: fakeaws.Hang, Action: "DescribeSubnets"})
	eventually(t, "a hung call", func() bool { return w.Calls("DescribeSubnets") > calls })
	stop()
	if code := <-exit; code != exitClean {
		t.Errorf("exit %d, want 0", code)
	}
	w.wantPosts(posts, "")
}

// constantly is a schedule whose next turn has always come.
type constantly struct{}

func (constantly) Next(now time.Time) time.Time { return now }

func (w *world) auditor(change func(*config.Config)) *auditor {
	w.t.Helper()
	cfg := config.Default()
	cfg.States, cfg.Schedule, cfg.APIBudget = []config.State{{Source: allStates}}, "@hourly", 1e6
	change(&cfg)
	process := w.process()
	process.Stdout, process.Stderr = io.Discard, io.Discard
	a, err := (&cli{Process: process}).newAuditor(cfg, awsOptions(cfg))
	if err != nil {
		w.t.Fatal(err)
	}
	return a
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestPanicOrHangDoesNotStopLaterRuns(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	for cause, misbehave := range map[string]func(){"bug": func() { panic("boom") }, "hung": func() { <-release }} {
		w := newWorld(t)
		first := make(chan struct{}, 1)
		a := w.auditor(func(cfg *config.Config) { cfg.States[0].Source, cfg.Timeout = "-", 200*time.Millisecond })
		a.options.Stdin = strings.NewReader(`{"version": 4, "serial": 1, "resources": []}`)
		a.options.Progress = func(string, int, int) {
			select {
			case first <- struct{}{}:
				misbehave()
			default:
			}
		}
		a.renewCollector()

		if _, err := a.run(t.Context()); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("the first run gave %v, want %q", err, cause)
		}
		if _, err := a.run(t.Context()); err != nil {
			t.Errorf("after a run that said %q: %v", cause, err)
		}
	}
}

func TestThousandRunsLeakNothing(t *testing.T) {
	w := newWorld(t)
	w.webhook()
	p := w.path(w.home)
	w.bucket.Put("a.tfstate", fakeaws.NewState(p.group.Record("aws_lb_target_group.api")).JSON())
	p.group.Delete()
	a := w.auditor(func(*config.Config) {})

	footprint := func() (goroutines int, objects uint64) {
		runtime.GC()
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return runtime.NumGoroutine(), stats.HeapObjects
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	runs, goroutines, objects := 0, 0, uint64(0)
	repeat(ctx, constantly{}, func() {
		if _, err := a.run(ctx); err != nil {
			t.Fatal(err)
		}
		if runs++; runs == 100 {
			goroutines, objects = footprint()
		} else if runs == 1100 {
			stop()
		}
	})
	// One goroutine or object left behind by each run would add a thousand.
	if g, o := footprint(); g > goroutines+20 || o > objects+900 {
		t.Errorf("goroutines went from %d to %d, and live objects from %d to %d", goroutines, g, objects, o)
	}
	runtime.KeepAlive(a)
	w.wantPosts(1, "is gone")
}
