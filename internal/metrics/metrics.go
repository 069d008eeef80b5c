// Package metrics exposes the results of audits to Prometheus, and pings a heartbeat.
package metrics

import (
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/enidrift/enidrift/internal/results"
)

// The values of the result label.
const (
	success = "success"
	failure = "failure"
)

var (
	lastSuccess   = desc("last_success_timestamp_seconds", "When the last audit that ran and was delivered ended.")
	lastRun       = desc("last_run_timestamp_seconds", "When the last audit ended, whatever its result.")
	lastRunOK     = desc("last_run_success", "1 if the last audit ran and was delivered, else 0.")
	runs          = desc("runs_total", "Audits by result. One that finds drift is a success.", "result")
	duration      = desc("run_duration_seconds", "How long the last audit took.")
	incidents     = desc("incidents", "Incidents in the last report.", "severity")
	findings      = desc("findings", "Findings in the last report.", "rule", "severity")
	gaps          = desc("gaps", "Things that the last report could not check.", "reason")
	notices       = desc("notices", "Notices in the last report, such as stale locks.", "reason")
	states        = desc("states", "States found for the last report.")
	statesAudited = desc("states_audited", "States audited for the last report.")
	resources     = desc("resources", "AWS resources checked for the last report.")
	ignored       = desc("ignored", "Findings and gaps that the configuration kept out of the last report.")
	apiCalls      = desc("api_calls", "AWS calls made for the last report.")
)

func desc(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("enidrift_"+name, help, labels, nil)
}

// Metrics holds the results of a process's audits. It is safe for concurrent use.
// A figure that no audit has given yet is absent, not zero.
type Metrics struct {
	mu        sync.Mutex
	runs      map[string]int
	succeeded bool
	// These are each replaced whole, so that a scrape never sees half a report.
	ofRun, ofSuccess, ofReport []prometheus.Metric
}

// New returns metrics that have seen no audit.
func New() *Metrics {
	return &Metrics{runs: map[string]int{success: 0, failure: 0}}
}

// Observe takes in one audit. It succeeded if it has a report and err is nil;
// a report with an error is one that could not be delivered. Without a report,
// the figures of the last one stand.
func (m *Metrics) Observe(report *results.Report, err error, start time.Time, took time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	end := float64(start.Add(took).UnixMilli()) / 1000
	m.succeeded = report != nil && err == nil
	result, ok := failure, 0
	if m.succeeded {
		result, ok = success, 1
		m.ofSuccess = []prometheus.Metric{gauge(lastSuccess, end)}
	}
	m.runs[result]++
	m.ofRun = []prometheus.Metric{gauge(lastRun, end), gauge(lastRunOK, ok), gauge(duration, took.Seconds())}
	if report != nil {
		m.ofReport = measure(report)
	}
}

func measure(r *results.Report) []prometheus.Metric {
	type series struct {
		desc   *prometheus.Desc
		labels [2]string
		n      int
	}
	counts := map[series]int{}
	for _, severity := range []results.Severity{results.Info, results.Warning, results.Critical} {
		counts[series{incidents, [2]string{string(severity)}, 1}] = 0
	}
	for _, in := range r.Incidents {
		counts[series{incidents, [2]string{string(in.Severity)}, 1}]++
	}
	for _, f := range r.Findings {
		counts[series{findings, [2]string{f.Rule, string(f.Severity)}, 2}]++
	}
	for _, g := range r.Gaps {
		counts[series{gaps, [2]string{string(g.Reason)}, 1}]++
	}
	for _, n := range r.Notices {
		counts[series{notices, [2]string{n.Reason}, 1}]++
	}
	all := []prometheus.Metric{
		gauge(states, r.Summary.States), gauge(statesAudited, r.Summary.StatesAudited), gauge(resources, r.Summary.Resources),
		gauge(ignored, r.Summary.Ignored), gauge(apiCalls, r.Summary.APICalls),
	}
	for s, count := range counts {
		all = append(all, gauge(s.desc, count, s.labels[:s.n]...))
	}
	return all
}

func gauge[N int | float64](d *prometheus.Desc, value N, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(d, prometheus.GaugeValue, float64(value), labels...)
}

// Handler serves the metrics, with those of the Go runtime and the process.
func (m *Metrics) Handler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{m}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

type collector struct{ m *Metrics }

// Describe announces nothing, because the set of series varies.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	c.m.mu.Lock()
	defer c.m.mu.Unlock()
	for result, count := range c.m.runs {
		out <- prometheus.MustNewConstMetric(runs, prometheus.CounterValue, float64(count), result)
	}
	for _, group := range [][]prometheus.Metric{c.m.ofRun, c.m.ofSuccess, c.m.ofReport} {
		for _, metric := range group {
			out <- metric
		}
	}
}
