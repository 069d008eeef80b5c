// Package slack renders alerts and posts them to Slack, by incoming webhook or bot token.
//
// Text from a report can neither ping anyone nor become a link, and no error
// holds the token or the webhook's URL.
package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/enidrift/enidrift/internal/results"
)

// Options names one destination: a Channel with its Token, or else a WebhookURL.
type Options struct {
	// Token is a bot token with the chat:write scope.
	Token string
	// Channel is a channel's ID or name.
	Channel    string
	WebhookURL string
	// APIURL replaces https://slack.com/api/.
	APIURL string

	// Mentions are pinged for critical incidents: "here", "channel", or user and user group IDs.
	Mentions []string
	// ReportURL, if set, is where the latest report can be read. Messages about incidents link to it.
	ReportURL string

	// Preview, if set, is given each message as plain text that is safe for a terminal.
	Preview io.Writer
	// DryRun sends nothing, and needs no destination.
	DryRun bool
}

// Slack posts to one destination. It makes about one post a second, and retries
// what may pass, for as long as Slack's Retry-After asks within two minutes.
type Slack struct {
	opts   Options
	client *client
	report string
}

// New checks the options. It makes no request.
func New(opts Options) (*Slack, error) {
	for _, name := range opts.Mentions {
		if _, ok := mention(name); !ok {
			return nil, fmt.Errorf("cannot mention %q in Slack: use here, channel, a user's ID (U…) or a user group's ID (S…)", name)
		}
	}
	report, err := reportAddress(opts.ReportURL)
	if err != nil {
		return nil, err
	}
	s := &Slack{opts: opts, report: report}
	if !opts.DryRun {
		if s.client, err = newClient(opts); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Post sends, as one message, a report's warnings, critical incidents and
// lasting gaps. It remembers nothing, and posts nothing if there are none.
func (s *Slack) Post(ctx context.Context, report *results.Report) error {
	findings := map[string][]results.Finding{}
	for _, f := range report.Findings {
		findings[f.Incident] = append(findings[f.Incident], f)
	}
	var alerts []results.Alert
	for _, in := range report.Incidents {
		if in.Severity != results.Info {
			alerts = append(alerts, results.Alert{Kind: results.AlertNew, Incident: in, Findings: findings[in.ID]})
		}
	}
	for _, g := range report.Gaps {
		if !g.Transient {
			alerts = append(alerts, results.Alert{Kind: results.AlertGap, Gap: g})
		}
	}
	return s.Send(ctx, Batch{Alerts: alerts})
}

// Batch is one run's news, from a caller that remembers what was posted.
type Batch struct {
	Alerts []results.Alert
	// Note is a footer for the message that gathers the alerts. With none to gather, it is posted alone.
	Note string
	// Threaded gives each incident a message of its own, with details in its
	// thread, unless there is a storm of them. It has no effect on a webhook.
	Threaded bool
	// Details puts the details of the first few incidents in the thread of a message that gathers several alerts.
	// It has no effect on a webhook.
	Details bool
	// Now dates the ignore rule that ends an incident's details.
	Now time.Time
	// Posted, if set, is called as soon as an incident has a new message, with its Threads brought up to date, and before Sent.
	Posted func(alert results.Alert)
	// Sent, if set, is called as alerts arrive, with their Threads brought up to
	// date. They are not whole if a message arrived and its details did not.
	Sent func(alerts []results.Alert, whole bool)
}

// Send posts a batch, the most urgent alerts first, and stops at the first post that fails. An edit
// that fails stops nothing else. An alert that a full message only counts is sent all the same.
//
// Once ctx ends it starts no post. It waits up to 15 seconds for the reply to one in flight, and reports that post as sent.
func (s *Slack) Send(ctx context.Context, b Batch) error {
	if b.Sent == nil {
		b.Sent = func([]results.Alert, bool) {}
	}
	if b.Posted == nil {
		b.Posted = func(results.Alert) {}
	}
	b.Alerts = slices.Clone(b.Alerts)
	for i, a := range b.Alerts {
		b.Alerts[i].Mentions = slices.Concat(s.opts.Mentions, a.Mentions)
	}
	slices.SortStableFunc(b.Alerts, func(x, y results.Alert) int { return cmp.Compare(urgency(y), urgency(x)) })

	d := &delivery{Slack: s, Batch: b, layout: layout{s.report, s.opts.Channel != "" && (b.Threaded || b.Details)}}
	var err error
	if b.Threaded && s.opts.Channel != "" {
		err = d.sendThreaded(ctx)
	} else {
		err = d.sendTogether(ctx, b.Alerts, b.Note, false)
	}
	if err != nil {
		return fmt.Errorf("cannot post to %s: %w", s.name(), err)
	}
	return nil
}

// delivery is the sending of one batch.
type delivery struct {
	*Slack
	Batch
	layout layout
	// editErr is the first edit's failure that may pass. No more edits are tried after it.
	editErr error
}

// sendTogether posts alerts as one message. If that is a digest, it tells the caller which message it is.
func (d *delivery) sendTogether(ctx context.Context, alerts []results.Alert, note string, digest bool) (err error) {
	var root thread
	if m := d.layout.gather(alerts, note); len(m.blocks) > 0 {
		if root, err = d.post(ctx, m, placement{}); err != nil {
			return err
		}
	}
	if digest {
		for i := range alerts {
			alerts[i].Digest = root.String()
		}
	}
	if len(alerts) > 0 {
		d.Sent(alerts, true)
	}
	open := only(alerts, isOpen)
	for i := 0; d.layout.thread && i < min(len(open), maxCards) && err == nil; i++ {
		err = d.postDetails(ctx, open[i], root)
	}
	return err
}

func (s *Slack) post(ctx context.Context, m message, at placement) (thread, error) {
	if s.opts.Preview != nil {
		if _, err := fmt.Fprintf(s.opts.Preview, "── %s: %s ──\n%s\n\n", s.name(), at, m.plain()); err != nil {
			return thread{}, fmt.Errorf("cannot write the preview: %w", err)
		}
	}
	if s.opts.DryRun {
		return thread{channel: "dry", ts: "run"}, nil
	}
	posted, err := s.client.post(ctx, m, at)
	if errors.Is(err, errLayout) {
		// The same blocks would be refused on every run, and the alert never heard.
		return s.client.post(ctx, m.bare(), at)
	}
	return posted, err
}

func (s *Slack) name() string {
	switch {
	case s.opts.Channel != "":
		return "Slack channel " + clean(s.opts.Channel)
	case s.opts.WebhookURL != "":
		return "Slack webhook"
	}
	return "Slack"
}

// isAlarm reports whether an alert tells of drift that the destination does not know to be there.
func isAlarm(a results.Alert) bool {
	return a.Kind == results.AlertNew || a.Kind == results.AlertWorse || a.Kind == results.AlertReturned
}

// isOpen reports whether an alert announces an incident that still holds.
func isOpen(a results.Alert) bool {
	return isAlarm(a) || a.Kind == results.AlertReminder || a.Kind == results.AlertRegrouped
}

func urgency(a results.Alert) int {
	// Harm counts before severity, and that before being news.
	weight := 4*a.Incident.Harm.Rank() + a.Incident.Severity.Rank()
	switch {
	case isAlarm(a):
		return 2*weight + 1
	case isOpen(a):
		return 2 * weight
	}
	return 0
}
