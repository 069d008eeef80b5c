package slack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/slack-go/slack"

	"github.com/enidrift/enidrift/internal/results"
)

// The person on call takes an incident with a reaction, or accepts it with an ignore rule.

const (
	takingReaction = "eyes"
	reactionsScope = "reactions:read"
	maxTakers      = 3
	// ignoreDays limits the printed rule, because an incident's ID also stands for any later drift of the same resource.
	ignoreDays = 7
)

// ErrCannotReadReactions means that the bot works, but that nobody can take an incident.
var ErrCannotReadReactions = errors.New("the bot token lacks the " + reactionsScope + " scope, so an :eyes: reaction does not stop reminders; " +
	"add it on the app's OAuth & Permissions page, and reinstall the app")

// HasBot reports whether the destination is a channel that a bot really posts to.
func (s *Slack) HasBot() bool { return s.client != nil && s.client.api != nil }

// Reactions says whether a bot may read reactions, as far as Slack's answers so far show. It makes no request.
func (s *Slack) Reactions() (allowed, known bool) {
	if !s.HasBot() {
		return false, false
	}
	scopes := s.client.scopes.Load()
	return scopes != nil && slices.Contains(*scopes, reactionsScope), scopes != nil
}

// TakenBy returns the first of a bot's messages that has the reaction, and the IDs of the first few users who left it.
// A message that is gone has none. Alerts wait for the answer, so it tries only once.
func (s *Slack) TakenBy(ctx context.Context, messages []string) (users []string, message string, _ error) {
	for _, message := range messages {
		t := parseThread(message)
		item, err := s.client.api.GetReactionsContext(ctx, slack.NewRefToMessage(t.channel, t.ts), slack.GetReactionsParameters{Full: true})
		if err != nil {
			switch f := classify(err); {
			case f.code == "missing_scope":
				return nil, "", ErrCannotReadReactions
			case !refused(f):
				return nil, "", f
			}
		}
		for _, reaction := range item.Reactions {
			for _, user := range reaction.Users {
				if reaction.Name == takingReaction && userID.MatchString(user) && len(users) < maxTakers {
					users = append(users, user)
				}
			}
		}
		if users != nil {
			return users, message, nil
		}
	}
	return nil, "", nil
}

// takenBy is the line of a card that says who has the incident. Slack notifies nobody of a mention in an edit.
func takenBy(a results.Alert) text {
	var users []text
	for _, id := range a.TakenBy {
		if user, _ := mention(id); userID.MatchString(id) {
			users = append(users, user)
		}
	}
	return labelled("Taken by", join(", ", users...))
}

// withHandOver adds to an incident's details how to take it and how to accept it. If they leave no room, that is a second message.
func (d *delivery) withHandOver(details message, in results.Incident) []message {
	var take text
	if allowed, _ := d.Reactions(); allowed && d.Threaded {
		take = own("To take it and stop the reminders, react with 👀 to its message in the channel.")
	}
	b := section(take, own("To accept it, add this under `ignore:` in the configuration:"), codeBlock(ignoreRule(in, d.Now)))
	if !fits(b, maxMessage-size(details.blocks...)) {
		return []message{details, {summary: "How to accept it: " + clean(in.Title), blocks: []block{b}}}
	}
	details.blocks = append(slices.Clip(details.blocks), b)
	return []message{details}
}

// ignoreRule is one line of YAML, so that it fits at any indentation. It does not expire if now is the zero time.
func ignoreRule(in results.Incident, now time.Time) string {
	// Go's escapes are YAML's too.
	quoted := func(s string) string { return strconv.Quote(prose(s, 160).plain) }
	reason, expires := quoted("Accepted for now: "+in.Title), ""
	if !showable(reason) {
		reason = quoted("Accepted for now")
	}
	if !now.IsZero() {
		expires = fmt.Sprintf(", expires: %q", now.UTC().AddDate(0, 0, ignoreDays).Format(time.DateOnly))
	}
	return fmt.Sprintf("- {incident: %s%s, reason: %s}", quoted(in.ID), expires, reason)
}
