package slack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/slack-go/slack"
	"golang.org/x/time/rate"

	"github.com/enidrift/enidrift/internal/retry"
)

const (
	requestTimeout = 15 * time.Second
	maxTries       = 5
	maxRetrying    = 2 * time.Minute
)

// client makes paced, retried calls to one destination.
type client struct {
	// api is nil for a webhook.
	api              *slack.Client
	channel, webhook string

	http       *http.Client
	pace       *rate.Limiter
	firstPause time.Duration
	// scopes holds the token's scopes, once an answer has named them.
	scopes atomic.Pointer[[]string]
}

func newClient(opts Options) (*client, error) {
	c := &client{
		channel: opts.Channel, webhook: opts.WebhookURL,
		// Slack allows a post a second in each channel, with short bursts.
		pace: rate.NewLimiter(1, 3), firstPause: time.Second,
	}
	c.http = &http.Client{Timeout: requestTimeout, Transport: strictTransport{http.DefaultTransport, &c.scopes}}
	target, problem := opts.WebhookURL, "the Slack webhook's URL is not an http or https URL; copy it again from the app's Incoming Webhooks page"
	switch {
	case opts.Channel != "" && opts.Token == "":
		return nil, errors.New("a Slack channel needs a bot token")
	case opts.Channel != "":
		target, problem = strings.TrimSuffix(cmp.Or(opts.APIURL, slack.APIURL), "/")+"/", "the Slack API's URL is not an http or https URL"
		c.api = slack.New(opts.Token, slack.OptionAPIURL(target), slack.OptionHTTPClient(c.http))
	case opts.WebhookURL == "":
		return nil, errors.New("no Slack destination: give a channel and a bot token, or a webhook's URL")
	}
	parsed, ok := webURL(target)
	if !ok {
		return nil, errors.New(problem)
	}
	// A stand-in on this machine has no limit to keep to, unless it answers with one.
	if ip, _ := netip.ParseAddr(parsed.Hostname()); ip.IsLoopback() || parsed.Hostname() == "localhost" {
		c.pace, c.firstPause = rate.NewLimiter(rate.Inf, 0), 5*time.Millisecond
	}
	return c, nil
}

func (c *client) post(ctx context.Context, m message, at placement) (posted thread, err error) {
	// Slack may have taken a request that is in flight, and only its reply says so and names the message.
	// The end of ctx therefore keeps a request from starting, and requestTimeout alone cuts one short.
	inFlight := context.WithoutCancel(ctx)
	if c.api == nil {
		payload := &slack.WebhookMessage{Text: m.fallback(), Parse: "none", UnfurlLinks: new(false), UnfurlMedia: new(false)}
		if len(m.blocks) > 0 {
			payload.Blocks = &slack.Blocks{BlockSet: m.blockKit()}
		}
		return thread{}, c.call(ctx, func() error { return slack.PostWebhookCustomHTTPContext(inFlight, c.webhook, c.http, payload) })
	}

	channel := cmp.Or(at.thread.channel, c.channel)
	options := []slack.MsgOption{slack.MsgOptionText(m.fallback(), false), slack.MsgOptionBlocks(m.blockKit()...), slack.MsgOptionParse(false)}
	if at.edit {
		options = append(options, slack.MsgOptionUpdate(at.thread.ts))
	} else {
		options = append(options, slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())
		if at.thread.ts != "" {
			options = append(options, slack.MsgOptionTS(at.thread.ts))
		}
		if at.broadcast {
			options = append(options, slack.MsgOptionBroadcast())
		}
	}
	err = c.call(ctx, func() (err error) {
		posted.channel, posted.ts, _, err = c.api.SendMessageContext(inFlight, channel, options...)
		// slack-go takes any JSON without an "error" for success.
		if err == nil && posted.ts == "" {
			return errNotSlack
		}
		return err
	})
	return posted, err
}

// call returns only errors that are safe to show.
func (c *client) call(ctx context.Context, request func() error) error {
	var last *failure
	retry.Do(ctx, retry.Pauses{First: c.firstPause, Longest: time.Minute, Total: maxRetrying}, func(count int) retry.Verdict {
		if c.pace.Wait(ctx) != nil {
			last = &failure{text: "the run ended before the message was sent", cause: cmp.Or(ctx.Err(), context.DeadlineExceeded)}
			return retry.Verdict{}
		}
		err := request()
		if err == nil {
			last = nil
			return retry.Verdict{}
		}
		last = classify(err)
		return retry.Verdict{Again: (last.temporary || last.retryAfter > 0) && count < maxTries, NotBefore: last.retryAfter}
	})
	if last == nil {
		return nil
	}
	return last
}

// strictTransport turns every answer but 200 into a failure. slack-go would
// drop the body, where a webhook names the cause, and would follow the redirect
// by which Slack answers a malformed webhook URL to a page that says 200.
// It also reads none of a webhook's 200, which is Slack's only if it says "ok".
type strictTransport struct {
	next   http.RoundTripper
	scopes *atomic.Pointer[[]string]
}

func (t strictTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if scopes := strings.FieldsFunc(resp.Header.Get("X-OAuth-Scopes"), func(r rune) bool { return r == ',' || r == ' ' }); len(scopes) > 0 {
		t.scopes.Store(&scopes)
	}
	// The API's answers are left to slack-go, which posts forms to it and JSON to a webhook.
	if resp.StatusCode == http.StatusOK && req.Header.Get("Content-Type") != "application/json" {
		return resp, nil
	}
	original := resp.Body
	defer func() { _ = original.Close() }()
	body, _ := io.ReadAll(io.LimitReader(original, 256))
	if resp.StatusCode == http.StatusOK {
		if string(bytes.TrimSpace(body)) != "ok" {
			return nil, errNotSlack
		}
		resp.Body = http.NoBody
		return resp, nil
	}
	f := refusal(resp.StatusCode, strings.TrimSpace(string(body)))
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 31); err == nil && f.temporary {
		f.retryAfter = time.Duration(seconds) * time.Second
	}
	return nil, f
}
