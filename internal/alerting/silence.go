package alerting

import (
	"fmt"
	"time"

	"github.com/enidrift/enidrift/internal/memory"
	"github.com/enidrift/enidrift/reconcile"
)

// explain says why a destination did not hear of incidents that are routed to it.
func (a *Dispatcher) explain(to *destination, silence memory.Silence) {
	if silence.Held > 0 {
		until := silence.HeldUntil.UTC().Format(time.RFC3339)
		a.notPosted(to.label, silence.Held, "held by alerts.grace until "+until+", since a state was just written")
	}
	if silence.Told > 0 {
		a.notPosted(to.label, silence.Told, "already told")
	}
}

// explainMinor counts the incidents that no destination takes, for their severity.
func (a *Dispatcher) explainMinor(seen []reconcile.Alert) {
	n := 0
	for _, alert := range seen {
		if !a.router.fallback.matches(alert) && len(a.router.match(alert)) == 0 {
			n++
		}
	}
	if n > 0 && len(a.router.destinations) > 0 {
		a.notPosted("Slack", n, "below slack.min_severity ("+string(a.router.fallback.least)+")")
	}
}

func (a *Dispatcher) notPosted(destination string, incidents int, reason string) {
	a.log.Info("not posted", "destination", destination, "incidents", incidents, "reason", reason)
	if !a.dryRun {
		return
	}
	noun := "incidents"
	if incidents == 1 {
		noun = "incident"
	}
	_, _ = fmt.Fprintf(a.preview, "── %s: not posted ──\n%d %s: %s\n\n", destination, incidents, noun, reason)
}
