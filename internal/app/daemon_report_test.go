package app

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/judge"
)

// daemon runs a daemon until the test ends, and returns a function that fetches one of its routes.
func (w *world) daemon(args ...string) func(route string) (int, string) {
	ctx, stop := context.WithCancel(w.t.Context())
	process := w.process(append(args, "--state", allStates, "--schedule", "@every 1s", "--listen", "127.0.0.1:0")...)
	exit := make(chan int)
	go func() { exit <- Main(ctx, process) }()
	w.t.Cleanup(func() {
		stop()
		<-exit
	})
	var address string
	eventually(w.t, "the listener", func() bool {
		address = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(fmt.Sprint(process.Stderr))
		return address != ""
	})
	return func(route string) (int, string) {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+route, nil)
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			w.t.Fatal(err)
		}
		defer func() { _ = reply.Body.Close() }()
		body, _ := io.ReadAll(reply.Body)
		return reply.StatusCode, reply.Header.Get("Content-Type") + "\n" + string(body)
	}
}

func TestTheReportIsServedOnlyIfAskedFor(t *testing.T) {
	w := newWorld(t)
	w.stored("a.tfstate")
	get := w.daemon()
	eventually(t, "an audit", func() bool { status, _ := get("/readyz"); return status == http.StatusOK })
	for _, route := range []string{"/", "/report.json"} {
		if status, body := get(route); status != http.StatusNotFound {
			t.Errorf("%s: %d %s", route, status, body)
		}
	}
	w.run("--state", allStates, "--schedule", "@hourly", "--serve-report").fails("--serve-report needs --listen")
}

func TestServeReport(t *testing.T) {
	w := newWorld(t)
	get := w.daemon("--serve-report")
	serves := func(route string, want int, texts ...string) {
		t.Helper()
		eventually(t, fmt.Sprint(route, texts), func() bool {
			status, body := get(route)
			for _, text := range texts {
				if !strings.Contains(body, text) {
					return false
				}
			}
			return status == want
		})
	}
	serves("/", http.StatusServiceUnavailable, "no audit has finished yet")

	w.stored("a.tfstate").move()
	serves("/", http.StatusOK, "text/html", "moved to other subnets", "old when the page was loaded")
	serves("/report.json", http.StatusOK, "application/json", `"target-dangling"`, `"age_seconds": `, `"latest_audit_failed": false`)
	serves("/other", http.StatusNotFound)

	// With no state left, audits fail.
	w.bucket.Delete("a.tfstate")
	serves("/", http.StatusOK, "moved to other subnets", "The latest audit failed")
	serves("/report.json", http.StatusOK, `"latest_audit_failed": true`)
}

func TestAServedReportAgesFromItsOwnAudit(t *testing.T) {
	var latest latestReport
	noon := time.Date(2030, time.January, 7, 12, 0, 0, 0, time.UTC)
	latest.update(&judge.Report{}, noon)
	latest.update(nil, noon.Add(time.Hour))
	for format, want := range map[string]string{"json": `"age_seconds": 10800`, "html": "3 hours old"} {
		prepared, err := latest.prepared(format)
		if err != nil {
			t.Fatal(err)
		}
		var body strings.Builder
		if err := prepared.Write(&body, noon.Add(3*time.Hour)); err != nil || !strings.Contains(body.String(), want) {
			t.Errorf("%s lacks %s: %v", format, want, err)
		}
	}
}

func TestReadersShareOneRenderingOfEachAudit(t *testing.T) {
	var latest latestReport
	for _, format := range []string{"html", "json"} {
		latest.update(&judge.Report{}, time.Now())
		first, _ := latest.prepared(format)
		second, _ := latest.prepared(format)
		latest.update(&judge.Report{}, time.Now())
		if next, _ := latest.prepared(format); first == nil || second != first || next == first {
			t.Errorf("%s: two readers got %p and %p, and one after the next audit %p", format, first, second, next)
		}
	}
}
