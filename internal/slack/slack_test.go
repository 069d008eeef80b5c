package slack

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/results"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const group = "arn:aws:elasticloadbalancing:eu-west-1:111111111111:targetgroup/api/0123456789abcdef"

func movedEndpoint() *results.Report {
	return &results.Report{
		Incidents: []results.Incident{{
			ID: "moved", Severity: results.Critical, Title: "Endpoint vpce-0a1 moved, and its targets did not",
			Cause: "Its subnets changed outside Terraform.", Impact: "0 of 1 targets of api can carry traffic.",
			Account: "111111111111", Region: "eu-west-1", Resource: "vpce-0a1",
			Locations: []results.Location{{State: "s3://states/app.tfstate", Address: `aws_lb_target_group_attachment.api["a"]`},
				{State: "s3://states/net.tfstate", Address: "aws_vpc_endpoint.api"}},
			Paths: []results.Path{{Name: "api", Status: results.StatusBroken, InUse: true, Obstacle: "10.0.1.5:443", Stages: []results.Stage{
				{Kind: results.StageTarget, ID: "10.0.1.5:443", Name: "10.0.1.5:443", Status: results.StatusBroken, Detail: "dead address"}}}},
			Steps: []results.Step{
				{Summary: "Register the new address", Commands: []string{"aws elbv2 register-targets --target-group-arn " + group + " --targets Id=10.0.3.9,Port=443"}},
				{Summary: "Plan, and check the plan", Commands: []string{"terraform plan -out=fix", "terraform show -json fix > fix.json"}}},
		}},
		Findings: []results.Finding{{Rule: "target-dangling", Severity: results.Critical, Incident: "moved",
			Region: "eu-west-1", Resource: "10.0.1.5", Related: []string{group}, Message: "10.0.1.5 belongs to no ENI."}},
	}
}

func start(t *testing.T) *fakeaws.Cloud {
	t.Helper()
	cloud := fakeaws.New()
	if err := cloud.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cloud.Close)
	return cloud
}

func mustNew(t *testing.T, opts Options) *Slack {
	t.Helper()
	s, err := New(opts)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func bot(cloud *fakeaws.Cloud, channel string) Options {
	return Options{Token: fakeaws.SlackToken, Channel: channel, APIURL: strings.TrimSuffix(cloud.Slack().APIURL(), "/")}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("want an error holding %q, got %v", want, err)
	}
	for shown := err; shown != nil; shown = errors.Unwrap(shown) {
		if s := shown.Error(); strings.Contains(s, "/services/") || strings.Contains(s, "127.0.0.1") || strings.Contains(s, "xoxb-f") {
			t.Errorf("a secret shows in %q", s)
		}
	}
}

func TestOneIncidentIsOneMessage(t *testing.T) {
	cloud := start(t)
	var preview bytes.Buffer
	s := mustNew(t, Options{WebhookURL: cloud.Slack().Channel("ops").Webhook().URL(), Mentions: []string{"here"}, Preview: &preview})
	for _, report := range []*results.Report{{Gaps: []results.Gap{{Transient: true}}}, movedEndpoint()} {
		if err := s.Post(t.Context(), report); err != nil {
			t.Fatal(err)
		}
	}
	messages := cloud.Slack().Messages()
	if len(messages) != 1 {
		t.Fatalf("got %d messages", len(messages))
	}
	for path, got := range map[string]string{"testdata/incident.mrkdwn": messages[0].Content() + "\n", "testdata/incident.txt": preview.String()} {
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		want, _ := os.ReadFile(path)
		if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
			t.Errorf("%s (-want +got; rewrite with -update):\n%s", path, diff)
		}
	}
}

func TestRefusalsAreExplainedAndNotRetried(t *testing.T) {
	hook := func(spoil func(*fakeaws.Channel, *fakeaws.Webhook)) func(*fakeaws.Cloud, *fakeaws.Channel) Options {
		return func(_ *fakeaws.Cloud, ch *fakeaws.Channel) Options {
			w := ch.Webhook()
			spoil(ch, w)
			return Options{WebhookURL: w.URL()}
		}
	}
	for want, setUp := range map[string]func(*fakeaws.Cloud, *fakeaws.Channel) Options{
		"Incoming Webhooks page (invalid_token)": hook(func(_ *fakeaws.Channel, w *fakeaws.Webhook) { w.Revoke() }),
		"Incoming Webhooks page (no_service)":    hook(func(_ *fakeaws.Channel, w *fakeaws.Webhook) { w.Remove() }),
		"(channel_is_archived)":                  hook(func(ch *fakeaws.Channel, _ *fakeaws.Webhook) { ch.Archive() }),
		"the bot is not in the channel":          func(c *fakeaws.Cloud, ch *fakeaws.Channel) Options { return bot(c, ch.Leave().ID) },
		"type /invite":                           func(c *fakeaws.Cloud, ch *fakeaws.Channel) Options { return bot(c, ch.Leave().Name) },
		"or is private":                          func(c *fakeaws.Cloud, ch *fakeaws.Channel) Options { return bot(c, ch.Hide().ID) },
		"unarchive it":                           func(c *fakeaws.Cloud, ch *fakeaws.Channel) Options { return bot(c, ch.Archive().ID) },
		"lacks the chat:write scope": func(c *fakeaws.Cloud, ch *fakeaws.Channel) Options {
			c.Slack().SetScopes("channels:read")
			return bot(c, ch.ID)
		},
		"the bot token is not valid": func(c *fakeaws.Cloud, ch *fakeaws.Channel) Options {
			return Options{Token: "xoxb-forged", Channel: ch.ID, APIURL: c.Slack().APIURL()}
		},
	} {
		cloud := start(t)
		s := mustNew(t, setUp(cloud, cloud.Slack().Channel("ops")))
		wantError(t, s.Post(t.Context(), movedEndpoint()), want)
		if calls := cloud.Calls("webhook") + cloud.Calls("chat.postMessage"); calls != 1 {
			t.Errorf("%s: %d calls", want, calls)
		}
		wantError(t, s.Check(t.Context()), want)
	}
}

func TestCheckPostsNothing(t *testing.T) {
	cloud := start(t)
	ch := cloud.Slack().Channel("ops")
	for _, opts := range []Options{bot(cloud, ch.ID), bot(cloud, "#ops"), {WebhookURL: ch.Webhook().URL()}, {DryRun: true}} {
		if err := mustNew(t, opts).Check(t.Context()); err != nil {
			t.Error(err)
		}
	}
	if got := cloud.Slack().Messages(); len(got) > 0 {
		t.Errorf("posted %+v", got)
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	for kind, want := range map[fakeaws.FaultKind]string{fakeaws.ServerError: "Slack is failing", fakeaws.Cut: "cannot reach Slack"} {
		cloud := start(t)
		for i, opts := range []Options{{WebhookURL: cloud.Slack().Channel("ops").Webhook().URL()}, bot(cloud, "ops")} {
			s := mustNew(t, opts)
			cloud.Inject(fakeaws.Fault{Kind: kind, Times: 2})
			if err := s.Post(t.Context(), movedEndpoint()); err != nil || len(cloud.Slack().Messages()) != i+1 {
				t.Errorf("%s: %v", kind, err)
			}
			remove := cloud.Inject(fakeaws.Fault{Kind: kind})
			wantError(t, s.Post(t.Context(), movedEndpoint()), want)
			remove()
		}
	}
}

func TestOddAnswersAreNoSuccess(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch first, _, _ := strings.Cut(r.URL.Path[1:], "/"); first {
		case "redirect":
			http.Redirect(w, r, "/html/", http.StatusFound)
		case "echo":
			http.Error(w, "no such page: "+r.URL.Path, http.StatusNotFound)
		case "empty":
		case "text":
			_, _ = io.WriteString(w, "Access denied by policy")
		case "list":
			_, _ = io.WriteString(w, "[]")
		case "json":
			_, _ = io.WriteString(w, "{}")
		default:
			_, _ = io.WriteString(w, "<html>")
		}
	}))
	for want, opts := range map[string]Options{
		"(HTTP 302)":           {WebhookURL: server.URL + "/redirect/services/secret"},
		"(HTTP 404)":           {WebhookURL: server.URL + "/echo/services/secret"},
		"or the webhook's URL": {WebhookURL: server.URL + "/html/services/secret"},
		"the answer is":        {WebhookURL: server.URL + "/text/services/secret"},
		"and any proxy":        {WebhookURL: server.URL + "/empty/services/secret"},
		"URL, and any":         {WebhookURL: server.URL + "/json/services/secret"},
		"answer is not":        {Token: "t", Channel: "c", APIURL: server.URL + "/empty"},
		"not Slack's":          {Token: "t", Channel: "c", APIURL: server.URL + "/list"},
		"is not Slack's":       {Token: "t", Channel: "c", APIURL: server.URL + "/json"},
		"check SLACK_API_URL":  {Token: "t", Channel: "c", APIURL: server.URL + "/html"},
	} {
		wantError(t, mustNew(t, opts).Post(t.Context(), movedEndpoint()), want)
		wantError(t, mustNew(t, opts).Check(t.Context()), want)
	}
	server.Close()
}

// script is a transport that answers in process, so that the clock can be a fake one.
type script func(*http.Request) (status int, retryAfter, body string)

func (s script) RoundTrip(req *http.Request) (*http.Response, error) {
	status, retryAfter, body := s(req)
	if status == 0 {
		<-req.Context().Done()
		return nil, req.Context().Err()
	}
	return &http.Response{StatusCode: status, Header: http.Header{"Retry-After": {retryAfter}}, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func scripted(t *testing.T, s script) *Slack {
	t.Helper()
	slack := mustNew(t, Options{WebhookURL: "https://slack.invalid/services/secret"})
	slack.client.http.Transport = strictTransport{next: s}
	return slack
}

func TestPaceAndRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		var seconds []int
		s := scripted(t, func(*http.Request) (int, string, string) {
			if seconds = append(seconds, int(time.Since(began).Round(time.Second).Seconds())); len(seconds) == 5 {
				return http.StatusTooManyRequests, "30", "rate_limited"
			}
			return http.StatusOK, "", "ok"
		})
		for range 5 {
			if err := s.Post(t.Context(), movedEndpoint()); err != nil {
				t.Fatal(err)
			}
		}
		if want := []int{0, 0, 0, 1, 2, 32}; !slices.Equal(seconds, want) {
			t.Errorf("posted at seconds %v, want %v", seconds, want)
		}
	})
}

func TestWaitingIsBounded(t *testing.T) {
	for want, status := range map[string]int{"limiting the rate": http.StatusTooManyRequests, "timed out": 0} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			s := scripted(t, func(*http.Request) (int, string, string) { return status, "3600", "" })
			wantError(t, s.Post(t.Context(), movedEndpoint()), want)
			if time.Since(began) > maxRetrying {
				t.Errorf("waited %s", time.Since(began))
			}
		})
	}
}

func TestRefusedBlocksFallBackToText(t *testing.T) {
	var last []byte
	s := scripted(t, func(req *http.Request) (int, string, string) {
		if last, _ = io.ReadAll(req.Body); bytes.Contains(last, []byte(`"blocks"`)) {
			return http.StatusBadRequest, "", "invalid_blocks"
		}
		return http.StatusOK, "", "ok"
	})
	if err := s.Post(t.Context(), movedEndpoint()); err != nil || !bytes.Contains(last, []byte("vpce-0a1 moved")) {
		t.Errorf("sent %s: %v", last, err)
	}
}

func TestDeletedMessageIsPostedAnew(t *testing.T) {
	for _, kind := range []results.AlertKind{results.AlertWorse, results.AlertResolved} {
		cloud := start(t)
		gone := fmt.Sprintf("%s/1.000100", cloud.Slack().Channel("ops").ID)
		sent := 0
		err := mustNew(t, bot(cloud, "ops")).Send(t.Context(), Batch{Threaded: true,
			Alerts: []results.Alert{{Kind: kind, Incident: movedEndpoint().Incidents[0], Threads: []string{"C0OLD/1.0", gone}}},
			Sent:   func(alerts []results.Alert, _ bool) { sent += len(alerts) }})
		if got := cloud.Slack().Messages(); err != nil || sent != 1 || len(got) == 0 || got[0].ThreadTS != "" {
			t.Errorf("%s: sent %d, posted %+v: %v", kind, sent, got, err)
		}
	}
}

func TestChannelWithoutThreadsHearsEverything(t *testing.T) {
	cloud := start(t)
	cloud.Slack().Channel("ops")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte("thread_ts=")) {
			_, _ = io.WriteString(w, `{"ok": false, "error": "restricted_action_non_threadable_channel"}`)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		cloud.ServeHTTP(w, r)
	}))
	defer server.Close()
	s := mustNew(t, Options{Token: fakeaws.SlackToken, Channel: "ops", APIURL: server.URL + "/api/"})

	incident := results.Alert{Incident: movedEndpoint().Incidents[0]}
	for _, kind := range []results.AlertKind{results.AlertNew, results.AlertWorse, results.AlertResolved} {
		incident.Kind = kind
		sent := 0
		err := s.Send(t.Context(), Batch{Threaded: true, Alerts: []results.Alert{incident, {Kind: results.AlertGap}},
			Sent: func(alerts []results.Alert, whole bool) {
				if whole {
					sent += len(alerts)
				}
				if isOpen(alerts[0]) {
					incident = alerts[0]
				}
			}})
		if err != nil || sent != 2 {
			t.Fatalf("%s: sent %d: %v", kind, sent, err)
		}
	}
	var got []string
	for _, m := range cloud.Slack().Messages() {
		got = append(got, m.Content())
	}
	want := []string{"vpce-0a1", "register-targets", "Not checked", "vpce-0a1", "*Details and fix:* Endpoint", "Not checked", "Not checked", "Resolved"}
	if !slices.EqualFunc(got, want, strings.Contains) {
		t.Errorf("want messages holding %q, got %q", want, got)
	}
}
