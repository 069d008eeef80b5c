package alerting

import (
	"errors"
	"strings"
	"testing"

	"github.com/enidrift/enidrift/config"
	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/judge"
	"github.com/enidrift/enidrift/internal/results"
)

func routedRig(t *testing.T) (*rig, *fakeaws.Webhook) {
	t.Helper()
	r := webhookRig(t)
	pager := r.slack.Channel("pager").Webhook()
	r.slack.Channel("pay")
	r.env["SLACK_BOT_TOKEN"], r.env["PAGER_HOOK"] = fakeaws.SlackToken, pager.URL()
	r.cfg.Slack.Mentions = []string{"here"}
	r.cfg.Slack.Routes = []config.Route{
		{MinSeverity: "critical", WebhookEnv: "PAGER_HOOK", Mentions: []string{"S0ONCALL"}},
		{States: []string{"s3://states/pay/**"}, Channel: "#pay"},
		{Accounts: []string{"222"}, Channel: "pay", Mentions: []string{}},
		{Rules: []string{"rule-tgw*"}, Accounts: []string{"333"}, MinSeverity: "info", Channel: "#pay"},
	}
	return r, pager
}

func TestRoutes(t *testing.T) {
	r, _ := routedRig(t)
	r.store, r.skipReplies = nil, true
	r.run(reportOf("A a"), "#ops")
	r.run(reportOf("A a @other @s3://states/pay/eu/x =222"), "#pay")
	r.run(reportOf("A a? =222"))
	r.run(reportOf("A tgw-route? =333"), "#pay")
	r.run(reportOf("A tgw-route"), "#ops")
	if m := r.run(reportOf("A a! @s3://states/pay/x"), "<!subteam^S0ONCALL>", "<!here>"); strings.Contains(m[0].Content(), "<!here>") {
		t.Error("a route with mentions of its own got the general ones")
	}
	if m := r.run(reportOf("A a! =222"), "#pager", "#pay"); strings.Contains(m[1].Content(), "<!") {
		t.Error("a route with an empty list of mentions pinged")
	}
	gap := func(account string) *judge.Report {
		return with(coverage{}, reportOf(), results.Gap{Reason: "access-denied", Account: account})
	}
	r.run(gap("222"), "#pay")
	r.run(gap("333"), "#ops")

	delete(r.env, "SLACK_WEBHOOK_URL")
	r.run(gap("333"), "#pager", "#pay")
	r.run(reportOf("A a"))
	if !strings.Contains(r.log.String(), "match no route") {
		t.Errorf("an incident went nowhere in silence: %s", &r.log)
	}
	if err := r.dispatcher().Fail(t.Context(), errors.New("no state"), r.now); err != nil {
		t.Fatal(err)
	}
	r.expect("#pager", "#pay")
}

func TestRoutesMatchStatesAsExcludeDoes(t *testing.T) {
	r, _ := routedRig(t)
	r.store, r.skipReplies = nil, true
	for glob, want := range map[string]string{"pay/**": "#pay", "s3://states/pay/": "#pay", "pay": "#pay", "*.tfstate": "#pay", "pay/*": "#ops"} {
		r.cfg.Slack.Routes = []config.Route{{States: []string{glob}, Channel: "#pay"}}
		r.run(reportOf("A a @s3://states/pay/eu/x.tfstate"), want)
	}
}

func TestEveryDestinationThatHeardHearsTheEnd(t *testing.T) {
	r, _ := routedRig(t)
	r.run(reportOf("A a"), "#ops")
	r.run(reportOf("A a b!"), "#pager")
	r.run(reportOf("A a"))
	r.run(reportOf(), "#ops ✅ Resolved", "#pager ✅ Resolved")
}

func TestBrokenDestinationLeavesTheOthersAlone(t *testing.T) {
	r, pager := routedRig(t)
	pager.Revoke()
	err := r.try(reportOf("A a! =222"))
	wantError(t, err, "PAGER_HOOK: cannot post to Slack webhook: the webhook was revoked")
	r.expect("#pay", "#pay")

	checks := r.dispatcher().Check(t.Context())
	if len(checks) != 5 {
		t.Fatalf("got %v", checks)
	}
	for _, c := range checks {
		if (c.Err != nil) != (c.Label == "Slack webhook in PAGER_HOOK" || c.Label == "Slack reactions") {
			t.Errorf("%s: %v", c.Label, c.Err)
		}
	}
	if shown := err.Error() + r.log.String(); strings.Contains(shown, "/services/") || strings.Contains(shown, fakeaws.SlackToken) {
		t.Errorf("a secret shows in %s", shown)
	}

	r.env["PAGER_HOOK"] = r.slack.Channel("pager").Webhook().URL()
	r.run(reportOf("A a! =222"), "#pager")
}

func TestHalfASetting(t *testing.T) {
	const hook = "http://127.0.0.1:1/services/secret"
	route := func(r config.Route) config.Slack { return config.Slack{Routes: []config.Route{r}} }
	for want, given := range map[string]struct {
		slack config.Slack
		env   map[string]string
	}{
		"set SLACK_BOT_TOKEN":                 {config.Slack{Channel: "#ops"}, map[string]string{"SLACK_BOT_TOKEN": " \n"}},
		"pass --slack-channel":                {env: map[string]string{"SLACK_BOT_TOKEN": "xoxb-secret"}},
		"slack.routes[0]: HOOK is not set":    {slack: route(config.Route{WebhookEnv: "HOOK"})},
		"slack.routes[0]: the Slack channel":  {slack: route(config.Route{Channel: "#pay"})},
		"either a channel or a webhook_env":   {slack: route(config.Route{})},
		"the name of an environment variable": {slack: route(config.Route{WebhookEnv: hook})},
		"SLACK_WEBHOOK_URL: the Slack":        {env: map[string]string{"SLACK_WEBHOOK_URL": "services/secret"}},
		`cannot mention "alice"`:              {config.Slack{Mentions: []string{"alice"}}, map[string]string{"SLACK_WEBHOOK_URL": hook}},
	} {
		r := &rig{t: t, cfg: config.Config{Slack: given.slack}, env: given.env}
		_, err := r.build()
		wantError(t, err, want)
		if strings.Contains(err.Error(), "secret") {
			t.Errorf("a secret shows in %v", err)
		}
	}
}
