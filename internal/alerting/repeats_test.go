package alerting

import (
	"strings"
	"testing"
	"time"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func TestSecondOutageIsWorseAgain(t *testing.T) {
	r := webhookRig(t)
	r.cfg.Alerts.FlapWindow = 0
	down, up := reportOf("A a down!"), reportOf("A a")
	r.run(down, "Critical")
	// Flapping starts the grace period afresh each time.
	for range 3 {
		r.run(up)
		r.now = r.now.Add(8 * time.Minute)
		r.run(down)
	}
	// Time in which nobody checked it does not count.
	r.run(missing("down", "A a"))
	r.now = r.now.Add(time.Hour)
	r.run(down)

	r.run(up)
	r.now = r.now.Add(9 * time.Minute)
	fix := r.cloud.Inject(fakeaws.Fault{Kind: fakeaws.ServerError})
	wantError(t, r.try(down), "Slack is failing")
	fix()
	r.run(down, "Critical, now worse")
	r.run(down)

	r.cfg.Alerts.Grace = 0
	r.run(up)
	r.run(down, "Critical, now worse")
	// The warning is out of sight, and keeps the incident open all the same.
	r.run(missing("a"))
	r.run(down, "Critical, now worse")
}

func TestSilenceIsExplained(t *testing.T) {
	r := webhookRig(t)
	r.run(reportOf("Old a"), "Title of Old")
	report := with(coverage{modified: r.now}, reportOf("Old a", "Fresh b", "Minor c?", "Slight d?"))
	reasons := []string{"1 incident: already told", "1 incident: held by alerts.grace until 2026-03-01T03:11:00Z",
		"2 incidents: below slack.min_severity (warning)"}
	r.run(report)
	for _, want := range reasons {
		if _, reason, _ := strings.Cut(want, ": "); !strings.Contains(r.log.String(), reason) || r.preview.Len() > 0 {
			t.Errorf("want %q in the log alone:\n%s%s", reason, &r.log, &r.preview)
		}
	}
	r.cfg.DryRun = true
	r.run(report)
	for _, want := range reasons {
		if !strings.Contains(r.preview.String(), want) {
			t.Errorf("the preview lacks %q:\n%s", want, &r.preview)
		}
	}
}
