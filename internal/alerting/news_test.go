package alerting

import (
	"testing"

	"github.com/enidrift/enidrift/config"
)

func TestWouldAlarm(t *testing.T) {
	r := webhookRig(t)
	r.cfg.Slack.MinSeverity = "info"
	r.run(reportOf("A a"), "Title of A")
	d := r.dispatcher()
	d.Addresses(t.Context())
	for incident, want := range map[string]bool{"A a": false, "A a worse!": true, "B b": true, "C c?": false} {
		// Asking must leave no trace, so the second answer is the same.
		for range 2 {
			if got := d.WouldAlarm(reportOf(incident), r.now); got != want {
				t.Errorf("%s: got %v", incident, got)
			}
		}
	}
	if d.WouldAlarm(with(coverage{modified: r.now}, reportOf("B b")), r.now) {
		t.Error("a warning that the grace period holds back would alarm")
	}

	r.cfg.Slack.Routes = []config.Route{{Accounts: []string{"222"}, WebhookEnv: "OTHER"}}
	r.env = map[string]string{"OTHER": r.env["SLACK_WEBHOOK_URL"]}
	if d := r.dispatcher(); d.WouldAlarm(reportOf("B b!"), r.now) || !d.WouldAlarm(reportOf("B b! =222"), r.now) {
		t.Error("only an incident that is routed somewhere should alarm")
	}
}
