package report

import (
	"strings"
	"testing"
	"time"
)

func TestPreparedReportIsTheRenderedOneAtEveryAge(t *testing.T) {
	r := withPaths(4)
	r.Paths[0].ID = `"age_seconds": 0 <span id="age" data-seconds="0">This audit was 0 seconds`
	for _, format := range []string{"html", "json"} {
		served := Served{AuditedAt: time.Unix(1.8e9, 0), LatestAuditFailed: true}
		prepared, err := Prepare(r, format, served)
		if err != nil {
			t.Fatal(err)
		}
		for _, served.AgeSeconds = range []int{0, 1, 10800} {
			var got strings.Builder
			err := prepared.Write(&got, served.AuditedAt.Add(time.Duration(served.AgeSeconds)*time.Second))
			if err != nil || got.String() != render(t, r, Options{Format: format, Served: &served}) {
				t.Errorf("%s differs at %d seconds: %v", format, served.AgeSeconds, err)
			}
		}
	}
}
