package alerting

import (
	"fmt"
	"time"

	"github.com/enidrift/enidrift/internal/results"
)

// explain says why a destination did not hear of incidents that are routed to it.
func (d *Dispatcher) explain(to *destination, silence Silence) {
	if silence.Held > 0 {
		until := silence.HeldUntil.UTC().Format(time.RFC3339)
		d.notPosted(to.label, silence.Held, "held by alerts.grace until "+until+", since a state was just written")
	}
	if silence.Told > 0 {
		d.notPosted(to.label, silence.Told, "already told")
	}
}

// explainMinor counts the incidents that no destination takes, for their severity.
func (d *Dispatcher) explainMinor(seen []results.Alert) {
	n := 0
	for _, alert := range seen {
		if alert.Kind == results.AlertNew && !d.router.fallback.matches(alert) && len(d.router.match(alert)) == 0 {
			n++
		}
	}
	if n > 0 && len(d.router.destinations) > 0 {
		d.notPosted("Slack", n, "below slack.min_severity ("+string(d.router.fallback.least)+")")
	}
}

func (d *Dispatcher) notPosted(destination string, incidents int, reason string) {
	d.log.Info("not posted", "destination", destination, "incidents", incidents, "reason", reason)
	if !d.dryRun {
		return
	}
	noun := "incidents"
	if incidents == 1 {
		noun = "incident"
	}
	_, _ = fmt.Fprintf(d.preview, "── %s: not posted ──\n%d %s: %s\n\n", destination, incidents, noun, reason)
}
