package fakeaws

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// SlackToken is the one bot token that the fake accepts.
const SlackToken = "xoxb-fake" //nolint:gosec // It opens nothing but this fake.

// Slack is a workspace with one bot. It starts with no channels.
type Slack struct {
	cloud *Cloud

	mu       sync.Mutex
	scopes   []string
	channels []*Channel
	webhooks map[string]*Webhook // by path
	messages []Message
	updates  []Message
	// reactions holds, by a message's timestamp, the users who left each reaction.
	reactions map[string]map[string][]string
	// editRefusal is the error that every chat.update gets, if there is one.
	editRefusal string
}

// Channel is a Slack channel.
type Channel struct {
	ID, Name string

	slack                   *Slack
	left, private, archived bool
}

// Webhook is an incoming webhook.
type Webhook struct {
	channel *Channel
	path    string
	status  int // of the refusal, if there is one
	refusal string
}

// Message is what a client posted, or changed a message to.
type Message struct {
	Channel     string // the name, without "#"
	ChannelID   string
	TS          string
	ThreadTS    string
	Broadcast   bool // a reply that is also shown in the channel
	ViaWebhook  bool
	Text        string
	Blocks      json.RawMessage
	Attachments json.RawMessage
}

// Content returns the text of the message and of its blocks and attachments,
// one piece to a line.
func (m Message) Content() string {
	pieces := []string{m.Text}
	for _, raw := range []json.RawMessage{m.Blocks, m.Attachments} {
		var tree any
		if json.Unmarshal(raw, &tree) == nil {
			pieces = appendTexts(pieces, tree)
		}
	}
	return strings.Join(pieces, "\n")
}

func appendTexts(pieces []string, node any) []string {
	switch node := node.(type) {
	case string:
		return append(pieces, node)
	case []any:
		for _, child := range node {
			pieces = appendTexts(pieces, child)
		}
	case map[string]any:
		for _, key := range []string{"text", "fields", "elements", "accessory", "blocks"} {
			pieces = appendTexts(pieces, node[key])
		}
	}
	return pieces
}

func newSlack(c *Cloud) *Slack {
	return &Slack{cloud: c, scopes: []string{"chat:write", "channels:read"}, webhooks: map[string]*Webhook{},
		reactions: map[string]map[string][]string{}}
}

// Slack returns the cloud's workspace.
func (c *Cloud) Slack() *Slack { return c.slack }

func (s *Slack) lock() func() {
	s.mu.Lock()
	return s.mu.Unlock
}

// APIURL is the base of the Web API, with its trailing slash. Call it after Start.
func (s *Slack) APIURL() string { return s.cloud.URL + slackAPIPath }

// SetScopes replaces the bot's scopes, at first chat:write and channels:read.
func (s *Slack) SetScopes(scopes ...string) {
	defer s.lock()()
	s.scopes = slices.Clone(scopes)
}

// RefuseEdits makes chat.update fail with an error code, such as edit_window_closed. "" allows edits again.
func (s *Slack) RefuseEdits(code string) {
	defer s.lock()()
	s.editRefusal = code
}

// Channel returns the named channel, first creating it, public and with the
// bot in it, if there is none.
func (s *Slack) Channel(name string) *Channel {
	defer s.lock()()
	ch := s.find(name)
	if ch == nil {
		ch = &Channel{ID: fmt.Sprintf("C%010d", len(s.channels)+1), Name: strings.TrimPrefix(name, "#"), slack: s}
		s.channels = append(s.channels, ch)
	}
	return ch
}

func (s *Slack) find(nameOrID string) *Channel {
	for _, ch := range s.channels {
		if ch.ID == nameOrID || ch.Name == strings.TrimPrefix(nameOrID, "#") {
			return ch
		}
	}
	return nil
}

// Messages returns the messages of all channels as first posted, oldest first.
func (s *Slack) Messages() []Message {
	defer s.lock()()
	return slices.Clone(s.messages)
}

// Updates returns the result of each chat.update, oldest first.
func (s *Slack) Updates() []Message {
	defer s.lock()()
	return slices.Clone(s.updates)
}

// Timeline returns the messages that are not replies, as they read now, oldest first.
func (s *Slack) Timeline() []Message {
	defer s.lock()()
	edited := map[string]Message{}
	for _, m := range s.updates {
		edited[m.TS] = m
	}
	var timeline []Message
	for _, m := range s.messages {
		if now, found := edited[m.TS]; found {
			m = now
		}
		if m.ThreadTS == "" {
			timeline = append(timeline, m)
		}
	}
	return timeline
}

// Leave takes the bot out of the channel: posting gives not_in_channel, unless
// the bot has chat:write.public.
func (ch *Channel) Leave() *Channel {
	defer ch.slack.lock()()
	ch.left = true
	return ch
}

// Hide makes the channel private, without the bot: calls give channel_not_found.
func (ch *Channel) Hide() *Channel {
	defer ch.slack.lock()()
	ch.left, ch.private = true, true
	return ch
}

// Archive makes posts fail with is_archived, edits with is_inactive, and webhooks with 410.
func (ch *Channel) Archive() *Channel {
	defer ch.slack.lock()()
	ch.archived = true
	return ch
}

// Rename frees the channel's name for another. Its ID stays.
func (ch *Channel) Rename(name string) *Channel {
	defer ch.slack.lock()()
	ch.Name = name
	return ch
}

// Webhook adds an incoming webhook that posts to the channel.
func (ch *Channel) Webhook() *Webhook {
	s := ch.slack
	defer s.lock()()
	n := len(s.webhooks) + 1
	w := &Webhook{channel: ch, path: fmt.Sprintf("%s%s/B%010d/%016x", slackWebhookPath, slackTeamID, n, scramble(n))}
	s.webhooks[w.path] = w
	return w
}

// URL is the address to post to. Call it after Start.
func (w *Webhook) URL() string { return w.channel.slack.cloud.URL + w.path }

// Remove makes the webhook answer 404 no_service.
func (w *Webhook) Remove() {
	defer w.channel.slack.lock()()
	w.status, w.refusal = http.StatusNotFound, "no_service"
}

// Revoke makes the webhook answer 403 invalid_token.
func (w *Webhook) Revoke() {
	defer w.channel.slack.lock()()
	w.status, w.refusal = http.StatusForbidden, "invalid_token"
}
