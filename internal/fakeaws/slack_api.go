package fakeaws

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	slackAPIPath     = "/api/"
	slackWebhookPath = "/services/"
	slackTeamID      = "T0000000001"
	actionWebhook    = "webhook"
)

type fields = map[string]any

func identifySlack(r *request) bool {
	r.Service = serviceSlack
	if strings.HasPrefix(r.http.URL.Path, slackWebhookPath) {
		r.Action, r.Params = actionWebhook, jsonParams(r.body)
		return true
	}
	method, ok := strings.CutPrefix(r.http.URL.Path, slackAPIPath)
	r.Action = method
	if strings.HasPrefix(r.http.Header.Get("Content-Type"), "application/json") {
		r.Params = jsonParams(r.body)
	} else {
		r.Params, _ = url.ParseQuery(r.http.URL.RawQuery + "&" + string(r.body)) // What is malformed counts as absent.
	}
	return ok
}

// jsonParams gives a JSON object the shape of the equivalent form, or returns nil.
func jsonParams(body []byte) url.Values {
	var object map[string]json.RawMessage
	if json.Unmarshal(body, &object) != nil {
		return nil
	}
	params := url.Values{}
	for name, raw := range object {
		var value string
		if json.Unmarshal(raw, &value) != nil {
			value = string(raw)
		}
		params.Set(name, value)
	}
	return params
}

func slackOK(result fields) reply {
	result["ok"] = true
	return jsonReply(http.StatusOK, "application/json", result)
}

func slackError(code string) reply {
	return jsonReply(http.StatusOK, "application/json", fields{"ok": false, "error": code})
}

func plainReply(status int, text string) reply { return newReply(status, "text/plain", []byte(text)) }

func refuseSlack(r *request, f Fault) reply {
	webhook := r.Action == actionWebhook
	switch {
	case f.Kind == Throttled:
		answer := slackError("ratelimited")
		if webhook {
			answer = plainReply(0, "rate_limited")
		}
		answer.status = http.StatusTooManyRequests
		return answer.with("Retry-After", strconv.Itoa(max(1, int(f.RetryAfter/time.Second))))
	case f.Kind == Denied && webhook:
		return plainReply(http.StatusForbidden, "action_prohibited")
	case f.Kind == Denied:
		return slackError("missing_scope")
	case f.Kind == Expired && webhook:
		return plainReply(http.StatusForbidden, "invalid_token")
	case f.Kind == Expired:
		return slackError("token_expired")
	}
	return plainReply(http.StatusInternalServerError, "internal_error")
}

var slackMethods = map[string]struct {
	scope string
	serve func(*Slack, url.Values) reply
}{
	"auth.test":          {"", (*Slack).authTest},
	"chat.postMessage":   {"chat:write", (*Slack).postMessage},
	"chat.update":        {"chat:write", (*Slack).update},
	"reactions.get":      {"reactions:read", (*Slack).getReactions},
	"conversations.info": {"channels:read", (*Slack).conversationInfo},
}

func (s *Slack) serve(r *request) reply {
	defer s.lock()()
	if r.Action == actionWebhook {
		return s.serveWebhook(r)
	}
	method, known := slackMethods[r.Action]
	token := cmp.Or(strings.TrimPrefix(r.http.Header.Get("Authorization"), "Bearer "), r.Params.Get("token"))
	switch {
	case !known:
		return slackError("unknown_method")
	case token == "":
		return slackError("not_authed")
	case token != SlackToken:
		return slackError("invalid_auth")
	case method.scope != "" && !slices.Contains(s.scopes, method.scope):
		return slackError("missing_scope")
	}
	return method.serve(s, r.Params).with("X-OAuth-Scopes", strings.Join(s.scopes, ","))
}

func (s *Slack) serveWebhook(r *request) reply {
	w := s.webhooks[r.http.URL.Path]
	switch {
	case w == nil:
		return plainReply(http.StatusNotFound, "no_service")
	case w.refusal != "":
		return plainReply(w.status, w.refusal)
	case w.channel.archived:
		return plainReply(http.StatusGone, "channel_is_archived")
	case r.Params == nil:
		return plainReply(http.StatusBadRequest, "invalid_payload")
	}
	m := newMessage(w.channel, r.Params)
	m.ViaWebhook = true
	if code := m.violation(); code != "" {
		return plainReply(http.StatusBadRequest, code)
	}
	s.post(m)
	return plainReply(http.StatusOK, "ok")
}

func (s *Slack) authTest(url.Values) reply {
	return slackOK(fields{
		"url": "https://example.slack.com/", "team": "Example", "team_id": slackTeamID,
		"user": "enidrift", "user_id": "U0000000001", "bot_id": "B0000000000",
	})
}

func (s *Slack) postMessage(p url.Values) reply {
	ch := s.find(p.Get("channel"))
	switch {
	case ch == nil || ch.private:
		return slackError("channel_not_found")
	case ch.archived:
		return slackError("is_archived")
	case ch.left && !slices.Contains(s.scopes, "chat:write.public"):
		return slackError("not_in_channel")
	}
	m := newMessage(ch, p)
	if code := m.violation(); code != "" {
		return slackError(code)
	}
	return slackOK(fields{"channel": ch.ID, "ts": s.post(m)})
}

func (s *Slack) post(m Message) (ts string) {
	if text := []rune(m.Text); len(text) > maxPostedText {
		m.Text = string(text[:maxPostedText])
	}
	m.TS = fmt.Sprintf("%d.000100", 1_800_000_001+len(s.messages))
	s.messages = append(s.messages, m)
	return m.TS
}

// byID is for the methods that, unlike chat.postMessage, take no channel name.
func (s *Slack) byID(id string) *Channel {
	if ch := s.find(id); ch != nil && ch.ID == id && !ch.private {
		return ch
	}
	return nil
}

func (s *Slack) update(p url.Values) reply {
	ch := s.byID(p.Get("channel"))
	if ch == nil {
		return slackError("channel_not_found")
	}
	i := slices.IndexFunc(s.messages, func(m Message) bool { return m.ChannelID == ch.ID && m.TS == p.Get("ts") })
	m := newMessage(ch, p)
	switch {
	case ch.archived:
		return slackError("is_inactive")
	case i < 0:
		return slackError("message_not_found")
	case s.messages[i].ViaWebhook:
		return slackError("cant_update_message")
	case s.editRefusal != "":
		return slackError(s.editRefusal)
	case length(m.Text) > maxUpdatedText:
		return slackError("msg_too_long")
	}
	if code := m.violation(); code != "" {
		return slackError(code)
	}
	m.TS, m.ThreadTS = s.messages[i].TS, s.messages[i].ThreadTS
	s.updates = append(s.updates, m)
	return slackOK(fields{"channel": ch.ID, "ts": m.TS, "text": m.Text})
}

func (s *Slack) conversationInfo(p url.Values) reply {
	ch := s.byID(p.Get("channel"))
	if ch == nil {
		return slackError("channel_not_found")
	}
	return slackOK(fields{"channel": fields{
		"id": ch.ID, "name": ch.Name, "is_channel": true, "is_member": !ch.left, "is_archived": ch.archived,
	}})
}

func newMessage(ch *Channel, p url.Values) Message {
	list := func(name string) json.RawMessage {
		if v := p.Get(name); v != "" && v != "[]" && v != "null" {
			return json.RawMessage(v)
		}
		return nil
	}
	return Message{
		Channel: ch.Name, ChannelID: ch.ID, ThreadTS: p.Get("thread_ts"), Broadcast: p.Get("reply_broadcast") == "true",
		Text: p.Get("text"), Blocks: list("blocks"), Attachments: list("attachments"),
	}
}
