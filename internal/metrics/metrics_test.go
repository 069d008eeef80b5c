package metrics

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/results"
)

var drifted = &results.Report{
	Summary:   results.Summary{States: 3, StatesAudited: 2, APICalls: 40},
	Incidents: []results.Incident{{Severity: results.Critical}},
	Findings:  []results.Finding{{Rule: "target-dangling", Severity: results.Critical}, {Rule: "target-dangling", Severity: results.Critical}},
	Gaps:      []results.Gap{{Reason: "access-denied"}},
}

// scrape expects each line, or the absence of one that begins with "no ".
func scrape(t *testing.T, m *Metrics, lines ...string) {
	t.Helper()
	w := httptest.NewRecorder()
	m.Handler().ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	for _, line := range lines {
		if name, absent := strings.CutPrefix(line, "no "); absent && strings.Contains(w.Body.String(), "enidrift_"+name) ||
			!absent && !strings.Contains(w.Body.String(), "\nenidrift_"+line+"\n") {
			t.Errorf("want %s in:\n%s", line, w.Body)
		}
	}
}

func TestObserve(t *testing.T) {
	m := New()
	scrape(t, m, `runs_total{result="success"} 0`, `runs_total{result="failure"} 0`, "no last_", "no incidents")
	m.Observe(drifted, nil, time.Unix(100, 0), 2*time.Second)
	scrape(t, m, "last_success_timestamp_seconds 102", "last_run_timestamp_seconds 102", "last_run_success 1", "run_duration_seconds 2",
		`incidents{severity="critical"} 1`, `incidents{severity="warning"} 0`, `findings{rule="target-dangling",severity="critical"} 2`,
		`gaps{reason="access-denied"} 1`, "states 3", "states_audited 2", "api_calls 40")
	m.Observe(nil, errors.New("no credentials"), time.Unix(200, 0), time.Second)
	scrape(t, m, "last_success_timestamp_seconds 102", "last_run_timestamp_seconds 201", "last_run_success 0", `incidents{severity="critical"} 1`)
	m.Observe(&results.Report{}, errors.New("not delivered"), time.Unix(300, 0), time.Second)
	scrape(t, m, "last_success_timestamp_seconds 102", `runs_total{result="success"} 1`, `runs_total{result="failure"} 2`,
		`incidents{severity="critical"} 0`, "no findings", "no gaps")
}

func TestFailedRunLeavesTheLastSuccessInThePushgateway(t *testing.T) {
	requests := make(chan string, 1)
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := r.Method + " " + r.URL.Path
		if strings.Contains(string(body), "enidrift_last_success_timestamp_seconds") {
			request += " with a success"
		}
		requests <- request
		w.WriteHeader(http.StatusNoContent)
	}))
	defer gateway.Close()
	for _, tc := range []struct {
		report      *results.Report
		shard, want string
	}{
		{drifted, "", "PUT /metrics/job/enidrift/shard/0 with a success"},
		{nil, "2/4", "POST /metrics/job/enidrift/shard/2"},
	} {
		m := New()
		m.Observe(tc.report, nil, time.Unix(100, 0), time.Second)
		if err := m.Push(t.Context(), gateway.URL+"/", "", tc.shard); err != nil {
			t.Fatal(err)
		}
		if got := <-requests; got != tc.want {
			t.Errorf("got %q, want %q", got, tc.want)
		}
	}
}

func TestPingIsRetried(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer server.Close()
	if err := Ping(t.Context(), server.URL+"\n"); err != nil || calls.Load() != 2 {
		t.Errorf("%d calls: %v", calls.Load(), err)
	}
}

func TestErrorsHoldNoURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "cut") {
			panic(http.ErrAbortHandler)
		}
		http.Error(w, r.URL.Path, http.StatusNotFound)
	}))
	defer server.Close()
	for url, want := range map[string]string{
		server.URL + "/secret":     "404 Not Found",
		server.URL + "/cut/secret": "the connection failed",
		server.URL + "/secret%zz":  "not a valid",
		"ftp://127.0.0.1/secret":   "not a valid",
	} {
		for _, err := range []error{Ping(t.Context(), url), New().Push(t.Context(), url, "", "")} {
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") || strings.Contains(err.Error(), "127.") {
				t.Errorf("%s: got %v, want %q", url, err, want)
			}
		}
	}
}
