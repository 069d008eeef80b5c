package fakeaws

import (
	"maps"
	"net/url"
	"slices"
)

// React makes these users the ones who have left a reaction, such as "eyes", on a message. No users removes it.
func (s *Slack) React(m Message, name string, users ...string) {
	defer s.lock()()
	if s.reactions[m.TS] == nil {
		s.reactions[m.TS] = map[string][]string{}
	}
	if s.reactions[m.TS][name] = slices.Clone(users); len(users) == 0 {
		delete(s.reactions[m.TS], name)
	}
}

func (s *Slack) getReactions(p url.Values) reply {
	ch, ts := s.byID(p.Get("channel")), p.Get("timestamp")
	if ch == nil {
		return slackError("channel_not_found")
	}
	if !slices.ContainsFunc(s.messages, func(m Message) bool { return m.ChannelID == ch.ID && m.TS == ts }) {
		return slackError("message_not_found")
	}
	message := fields{"type": "message", "ts": ts}
	var reactions []fields
	for _, name := range slices.Sorted(maps.Keys(s.reactions[ts])) {
		users := s.reactions[ts][name]
		reactions = append(reactions, fields{"name": name, "users": users, "count": len(users)})
	}
	if reactions != nil {
		message["reactions"] = reactions
	}
	return slackOK(fields{"type": "message", "channel": ch.ID, "message": message})
}
