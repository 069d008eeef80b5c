package slack

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/slack-go/slack"
)

var channelID = regexp.MustCompile(`^[CG][A-Z0-9]{6,}$`)

// Check verifies the destination as far as Slack allows without posting, and
// says how to fix what fails. In a dry run it does nothing.
func (s *Slack) Check(ctx context.Context) error {
	c := s.client
	if c == nil {
		return nil
	}
	if c.api == nil {
		return probed(c.call(ctx, func() error {
			return slack.PostWebhookCustomHTTPContext(ctx, c.webhook, c.http, &slack.WebhookMessage{})
		}))
	}

	err := c.call(ctx, func() error {
		auth, err := c.api.AuthTestContext(ctx)
		if err != nil {
			return err
		}
		if auth.UserID == "" && auth.Team == "" {
			return errNotSlack
		}
		return nil
	})
	if err != nil {
		return err
	}
	scopes := *cmp.Or(c.scopes.Load(), new([]string))
	if len(scopes) > 0 && !slices.ContainsFunc(scopes, func(s string) bool { return s == "chat:write" || s == "chat:write:bot" || s == "bot" }) {
		return errors.New(addScope)
	}
	if err := c.checkMembership(ctx, scopes); err != nil {
		return err
	}
	return probed(c.call(ctx, func() error {
		_, _, err := c.api.PostMessageContext(ctx, c.channel)
		return err
	}))
}

// checkMembership asks about the channel, which takes its ID and a scope that posting does not need.
func (c *client) checkMembership(ctx context.Context, scopes []string) error {
	if !channelID.MatchString(c.channel) || !slices.Contains(scopes, "channels:read") {
		return nil
	}
	var channel *slack.Channel
	err := c.call(ctx, func() (err error) {
		channel, err = c.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: c.channel})
		return err
	})
	switch {
	case err != nil || channel.ID == "":
		return nil //nolint:nilerr // A private channel needs yet another scope, so the empty post decides.
	case channel.IsArchived:
		return errors.New(advice("is_archived"))
	case !channel.IsMember && !slices.Contains(scopes, "chat:write.public"):
		return errors.New(invite)
	}
	return nil
}

// probed reads the answer to an empty post: all is well if its emptiness is the only complaint.
func probed(err error) error {
	if code := codeOf(err); code == "no_text" || code == "invalid_payload" || code == "missing_text_or_fallback_or_attachments" {
		return nil
	}
	return err
}
