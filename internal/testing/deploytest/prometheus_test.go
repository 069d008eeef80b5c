//go:build deploy

package deploytest

import (
	"fmt"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/enidrift/enidrift/internal/metrics"
	"github.com/enidrift/enidrift/internal/results"
)

// The chart's alert is loaded into a real Prometheus, and evaluated over enidrift's own metrics.
func TestNoRecentAuditAlert(t *testing.T) {
	t.Parallel()
	succeeded := func(ago time.Duration) string {
		m := metrics.New()
		m.Observe(&results.Report{}, nil, time.Now().Add(-ago), 0)
		server := httptest.NewServer(m.Handler())
		t.Cleanup(server.Close)
		return server.Listener.Addr().String()
	}
	rules, err := yaml.Marshal(field[any](t, render(t, "shards"), "PrometheusRule", "spec"))
	if err != nil {
		t.Fatal(err)
	}
	// The labels are those that a PodMonitor and a Pushgateway give.
	config := fmt.Sprintf(`
global: {scrape_interval: 1s}
rule_files: [%q]
scrape_configs:
  - job_name: enidrift/daemon
    static_configs: [{targets: [%q]}]
  - job_name: enidrift/enidrift
    static_configs:
      - {targets: [%q], labels: {shard: "0"}}
      - {targets: [%q], labels: {shard: "1"}}
      - {targets: [%q], labels: {shard: "2"}}
      - {targets: [%q], labels: {shard: "3"}}
`, writeFile(t, string(rules)), succeeded(0), succeeded(0), succeeded(50*time.Minute), succeeded(2*time.Hour), succeeded(0))
	address := fmt.Sprint("127.0.0.1:", freePort(t))
	start(t, command(t, "prometheus", "--config.file", writeFile(t, config),
		"--storage.tsdb.path", t.TempDir(), "--web.listen-address", address))

	matches := func(expr string, after time.Duration) (bool, error) {
		query := url.Values{"query": {expr}, "time": {fmt.Sprint(time.Now().Add(after).Unix())}}
		body, err := get("http://" + address + "/api/v1/query?" + query.Encode())
		if err != nil {
			return false, err
		}
		return len(decode[struct{ Data struct{ Result []any } }](t, body).Data.Result) > 0, nil
	}
	eventually(t, func() error {
		if ok, err := matches("count(enidrift_last_success_timestamp_seconds) == 5", 0); !ok {
			return fmt.Errorf("not every target is scraped: %w", err)
		}
		return nil
	})

	for _, c := range []struct {
		name, mode, values string
		after              time.Duration
		fires              bool
	}{
		{"daemon", "daemon", "fullnameOverride: daemon", 0, false},
		{"daemon restarting", "daemon", "fullnameOverride: daemon", 30 * time.Minute, false},
		{"daemon gone", "daemon", "fullnameOverride: daemon", 2 * time.Hour, true},
		{"daemon never seen", "daemon", "fullnameOverride: other", 0, true},
		{"one shard, and those of an earlier layout", "shards", "cronjob: {shards: 1}", 0, false},
		{"two shards", "shards", "cronjob: {shards: 2}", 0, false},
		{"another release on the same Pushgateway", "shards", "{cronjob: {shards: 2}, fullnameOverride: other}", 0, true},
		{"a job that the config names", "shards", "{cronjob: {shards: 2}, fullnameOverride: other, config: {pushgateway_job: enidrift/enidrift}}", 0, false},
		{"one of three shards late", "shards", "", 0, true},
		{"a shard never seen", "shards", "{cronjob: {shards: 5}, prometheus: {rules: {noAuditForSeconds: 1000000}}}", 0, true},
		{"a longer limit", "shards", "prometheus: {rules: {noAuditForSeconds: 1000000}}", 0, false},
	} {
		groups := field[[]struct{ Rules []struct{ Expr string } }](t, render(t, c.mode, c.values), "PrometheusRule", "spec", "groups")
		if fires, err := matches(groups[0].Rules[0].Expr, c.after); err != nil || fires != c.fires {
			t.Errorf("%s: fires = %t, want %t; error: %v", c.name, fires, c.fires, err)
		}
	}
}
