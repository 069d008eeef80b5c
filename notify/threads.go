package notify

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/reconcile"
)

// storm is the most incidents that get a message each in one run.
const storm = 10

// thread identifies a message. Edits need the channel's ID, which only a post's answer gives.
type thread struct{ channel, ts string }

func (t thread) String() string { return t.channel + "/" + t.ts }

func parseThread(ref string) thread {
	channel, ts, _ := strings.Cut(ref, "/")
	return thread{channel, ts}
}

// placement says where a message goes. The zero value is a new message in the channel.
type placement struct {
	thread thread
	// edit replaces the thread's first message, and broadcast shows a reply in the channel too.
	edit, broadcast bool
}

func (p placement) String() string {
	switch {
	case p.edit:
		return "edit of an earlier message"
	case p.broadcast:
		return "reply in thread and channel"
	case p.thread != thread{}:
		return "reply in thread"
	}
	return "message"
}

func (s *Slack) sendThreaded(ctx context.Context, b Batch) error {
	var open, ended, rest []reconcile.Alert
	for _, a := range b.Alerts {
		switch {
		case isOpen(a):
			open = append(open, a)
		case len(a.Threads) > 0:
			ended = append(ended, a)
		default:
			rest = append(rest, a)
		}
	}
	if len(open) > storm {
		open, rest = nil, append(open, rest...)
	}
	for _, a := range open {
		if err := s.announce(ctx, a, b); err != nil {
			return err
		}
	}
	if err := s.sendTogether(ctx, rest, b); err != nil {
		return err
	}

	var homeless []reconcile.Alert
	for _, a := range ended {
		live, err := s.edit(ctx, a.Threads, endCard(a))
		if err != nil {
			return err
		}
		if live == (thread{}) {
			homeless = append(homeless, a)
			continue
		}
		// An edit notifies nobody, and a reply tells those who follow the thread.
		if a.Kind == reconcile.AlertResolved && len(ended) <= storm {
			if _, err := s.post(ctx, endReply(), placement{thread: live}); refused(err) {
				homeless = append(homeless, a)
				continue
			} else if err != nil {
				return err
			}
		}
		b.Sent([]reconcile.Alert{a}, true)
	}
	b.Note = ""
	return s.sendTogether(ctx, homeless, b)
}

// announce posts an incident's card, and then its details in the card's thread.
func (s *Slack) announce(ctx context.Context, a reconcile.Alert, b Batch) error {
	card := message{summary: headline(a).plain, mentions: mentions(a), blocks: cardHead(a, mentions(a), "details and fix in the thread")}
	root, err := s.followUp(ctx, a, card)
	if err != nil {
		return err
	}
	if root == (thread{}) {
		if root, err = s.post(ctx, card, placement{}); err != nil {
			return err
		}
		a.Threads = append(slices.Clone(a.Threads), root.String())
	}
	err = s.postDetails(ctx, a, root)
	b.Sent([]reconcile.Alert{a}, err == nil)
	return err
}

// postDetails falls back on the channel itself, since a channel can forbid threads.
func (s *Slack) postDetails(ctx context.Context, a reconcile.Alert, root thread) error {
	title := labelled("Details and fix", prose(a.Incident.Title, maxTitle))
	details := message{summary: "Details and fix: " + clean(a.Incident.Title), blocks: cardDetails(a, maxMessage-size(section(title)), true)}
	if len(details.blocks) == 0 {
		return nil
	}
	_, err := s.post(ctx, details, placement{thread: root})
	if refused(err) {
		details.blocks = slices.Insert(details.blocks, 0, section(title))
		_, err = s.post(ctx, details, placement{})
	}
	return err
}

// followUp refreshes an incident's earlier messages, and posts the card under
// the newest. It returns no thread if the card needs a new message.
func (s *Slack) followUp(ctx context.Context, a reconcile.Alert, card message) (thread, error) {
	quiet := message{summary: card.summary, blocks: cardHead(a, text{}, "details and fix in the thread")}
	root, err := s.edit(ctx, a.Threads, quiet)
	// Slack does not notify @here and @channel from a thread.
	if err != nil || root == (thread{}) || pingsChannel(card.mentions) {
		return thread{}, err
	}
	if _, err = s.post(ctx, card, placement{thread: root, broadcast: true}); refused(err) {
		return thread{}, nil
	}
	return root, err
}

// edit replaces the messages that still exist, and returns the newest of them.
func (s *Slack) edit(ctx context.Context, refs []string, m message) (live thread, err error) {
	for _, ref := range refs {
		t := parseThread(ref)
		if _, err := s.post(ctx, m, placement{thread: t, edit: true}); err == nil {
			live = t
		} else if !errors.Is(err, errGone) {
			return thread{}, err
		}
	}
	return live, nil
}
