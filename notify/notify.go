// Package notify posts audit results to Slack, by incoming webhook or bot token.
//
// Text from a report can neither ping anyone nor become a link, and no error
// holds the token or the webhook's URL.
package notify

import (
	"context"

	"github.com/enidrift/enidrift/internal/slack"
	"github.com/enidrift/enidrift/reconcile"
)

// Options names one destination: a Channel with its Token, or else a WebhookURL.
type Options = slack.Options

// Slack posts to one destination.
type Slack struct{ inner *slack.Slack }

// New checks the options. It makes no request.
func New(opts Options) (*Slack, error) {
	inner, err := slack.New(opts)
	if err != nil {
		return nil, err
	}
	return &Slack{inner}, nil
}

// Post sends, as one message, a report's warnings, critical incidents and
// lasting gaps. It remembers nothing, and posts nothing if there are none.
func (s *Slack) Post(ctx context.Context, report *reconcile.Report) error {
	return s.inner.Post(ctx, report)
}
