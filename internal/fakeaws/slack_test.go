package fakeaws_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slack-go/slack"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

func (e *estate) bot(token string) *slack.Client {
	return slack.New(token, slack.OptionAPIURL(e.Slack().APIURL()))
}

func mrkdwn(n int) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.MarkdownType, strings.Repeat("é", n), false, false)
}

func section(n int) slack.Block { return slack.NewSectionBlock(mrkdwn(n), nil, nil) }

func postError(client *slack.Client, channel string, options ...slack.MsgOption) string {
	_, _, err := client.PostMessage(channel, options...)
	return code(0, err)
}

func TestPostReplyAndUpdate(t *testing.T) {
	e := start(t)
	ch, bot := e.Slack().Channel("alerts"), e.bot(fakeaws.SlackToken)
	id, ts, err := bot.PostMessage("#alerts", slack.MsgOptionText("first", false), slack.MsgOptionBlocks(section(2)))
	equal(t, "post", []string{code(0, err), id}, []string{"", ch.ID})
	equal(t, "reply", postError(bot, id, slack.MsgOptionText("reply", false), slack.MsgOptionTS(ts)), "")
	update := func(channel, ts, text string) string {
		_, _, _, err := bot.UpdateMessage(channel, ts, slack.MsgOptionText(text, false))
		return code(0, err)
	}
	equal(t, "update by name", update("#alerts", ts, "x"), "channel_not_found")
	equal(t, "update of nothing", update(id, "1.1", "x"), "message_not_found")
	equal(t, "long update", update(id, ts, strings.Repeat("x", 4001)), "msg_too_long")
	equal(t, "update", update(id, ts, "resolved"), "")
	ch.Archive()
	equal(t, "update in an archived channel", update(id, ts, "x"), "is_inactive")

	messages, updates := e.Slack().Messages(), e.Slack().Updates()
	equal(t, "messages", []any{len(messages), messages[0].Content(), messages[1].ThreadTS}, []any{2, "first\néé", ts})
	equal(t, "updates", updates, []fakeaws.Message{{Channel: "alerts", ChannelID: id, TS: ts, Text: "resolved"}})
	equal(t, "AWS calls", e.Calls(""), 0)
}

func TestSlackAccess(t *testing.T) {
	e := start(t)
	bot, hello := e.bot(fakeaws.SlackToken), slack.MsgOptionText("hello", false)
	unjoined := e.Slack().Channel("unjoined").Leave()
	e.Slack().Channel("private").Hide()
	e.Slack().Channel("old").Archive()
	for channel, want := range map[string]string{"unjoined": "not_in_channel", "private": "channel_not_found", "none": "channel_not_found", "old": "is_archived"} {
		equal(t, channel, postError(bot, channel, hello), want)
	}
	equal(t, "wrong token", code(e.bot("other").AuthTest()), "invalid_auth")
	equal(t, "scopes", must(bot.AuthTest()).Header.Get("X-OAuth-Scopes"), "chat:write,channels:read")
	query := &slack.GetConversationInfoInput{ChannelID: unjoined.ID}
	info := must(bot.GetConversationInfo(query))
	equal(t, "info", []any{info.Name, info.IsMember}, []any{"unjoined", false})
	e.Slack().SetScopes("chat:write", "chat:write.public")
	equal(t, "with chat:write.public", postError(bot, "unjoined", hello), "")
	equal(t, "without channels:read", code(bot.GetConversationInfo(query)), "missing_scope")
}

func TestBlockLimits(t *testing.T) {
	e := start(t)
	ch := e.Slack().Channel("alerts")
	one := func(b slack.Block) []slack.Block { return []slack.Block{b} }
	fields := func(count, n int) []slack.Block {
		return one(slack.NewSectionBlock(nil, slices.Repeat([]*slack.TextBlockObject{mrkdwn(n)}, count), nil))
	}
	header := func(n int) []slack.Block {
		return one(slack.NewHeaderBlock(slack.NewTextBlockObject(slack.PlainTextType, strings.Repeat("é", n), false, false)))
	}
	note := func(id string, count int) []slack.Block {
		return one(slack.NewContextBlock(id, slices.Repeat([]slack.MixedElement{mrkdwn(1)}, count)...))
	}
	const invalid = "invalid_blocks"
	for name, c := range map[string]struct {
		blocks []slack.Block
		want   string
	}{
		"at the limits":  {slices.Concat(one(section(3000)), fields(10, 1), fields(1, 2000), header(150), note(strings.Repeat("x", 255), 10), slices.Repeat(one(section(1)), 45)), ""},
		"51 blocks":      {slices.Repeat(one(section(1)), 51), invalid},
		"empty section":  {one(section(0)), invalid},
		"long section":   {one(section(3001)), invalid},
		"11 fields":      {fields(11, 1), invalid},
		"long field":     {fields(1, 2001), invalid},
		"long header":    {header(151), invalid},
		"11 in context":  {note("", 11), invalid},
		"long block ID":  {note(strings.Repeat("x", 256), 1), invalid},
		"same block ID":  {slices.Repeat(note("x", 1), 2), invalid},
		"too much total": {slices.Repeat(one(section(3000)), 5), "msg_blocks_too_long"},
	} {
		equal(t, name, postError(e.bot(fakeaws.SlackToken), ch.ID, slack.MsgOptionBlocks(c.blocks...)), c.want)
		err := slack.PostWebhook(ch.Webhook().URL(), &slack.WebhookMessage{Blocks: &slack.Blocks{BlockSet: c.blocks}})
		equal(t, name+" refused by a webhook", err != nil, c.want != "")
	}
	equal(t, "messages", len(e.Slack().Messages()), 2)
}

func TestWebhooks(t *testing.T) {
	e := start(t)
	kept, removed, revoked := e.Slack().Channel("a").Webhook(), e.Slack().Channel("b").Webhook(), e.Slack().Channel("b").Webhook()
	removed.Remove()
	revoked.Revoke()
	post := func(w *fakeaws.Webhook) error {
		return slack.PostWebhook(w.URL(), &slack.WebhookMessage{Text: "hello"})
	}
	for w, want := range map[*fakeaws.Webhook]int{kept: 0, removed: 404, revoked: 403} {
		failure, _ := errors.AsType[slack.StatusCodeError](post(w))
		equal(t, "status", failure.Code, want)
	}
	m := e.Slack().Messages()
	equal(t, "messages", []any{len(m), m[0].Channel, m[0].Text, m[0].ViaWebhook}, []any{1, "a", "hello", true})

	e.Inject(fakeaws.Fault{Kind: fakeaws.Throttled, RetryAfter: 7 * time.Second})
	_, _, apiErr := e.bot(fakeaws.SlackToken).PostMessage("a", slack.MsgOptionText("hello", false))
	for _, err := range []error{post(kept), apiErr} {
		if limited, ok := errors.AsType[*slack.RateLimitedError](err); !ok || limited.RetryAfter != 7*time.Second {
			t.Errorf("got %v, want a wait of 7s", err)
		}
	}
	e.ClearFaults()
	equal(t, "afterwards", []any{code(0, post(kept)), e.Calls("webhook")}, []any{"", 5})
}
