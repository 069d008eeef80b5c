package slack

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/results"
)

const (
	// storm is the most incidents that get a message each in one run.
	storm = 10
	// maxQuietEdits bounds the edits of one batch that tell no news. The rest wait for the next run.
	maxQuietEdits = 40
)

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

func (d *delivery) sendThreaded(ctx context.Context) error {
	var open, ended, quiet, rest []results.Alert
	for _, a := range d.Alerts {
		switch {
		case isOpen(a):
			open = append(open, a)
		case len(a.Threads) == 0:
			rest = append(rest, a)
		case isEnding(a):
			ended = append(ended, a)
		default:
			quiet = append(quiet, a)
		}
	}
	if len(open) > storm {
		if err := d.sendTogether(ctx, open, "", true); err != nil {
			return err
		}
		for _, a := range only(open, func(a results.Alert) bool { return len(a.Threads) > 0 }) {
			a.Kind = results.AlertRefreshed
			quiet = append(quiet, a)
		}
		open = nil
	}
	for _, a := range open {
		if err := d.announce(ctx, a); err != nil {
			return err
		}
	}
	if err := d.sendTogether(ctx, rest, d.Note, false); err != nil {
		return err
	}
	if err := d.sendEndings(ctx, ended); err != nil {
		return err
	}
	return errors.Join(d.sendQuietly(ctx, quiet[:min(len(quiet), maxQuietEdits)]), d.editErr)
}

// announce posts or updates an incident's card, and then posts its details in the card's thread.
func (d *delivery) announce(ctx context.Context, a results.Alert) error {
	var root thread
	var err error
	// Slack does not notify @here and @channel from a thread, so those need a new card.
	if !pingsChannel(mentions(a)) {
		if root, err = d.updateCard(ctx, &a); err != nil {
			return err
		}
	} else if a.Kind == results.AlertReturned {
		// The old card keeps its ending.
		a.Threads = nil
	}
	if root == (thread{}) {
		if root, err = d.post(ctx, d.layout.cardMessage(a, mentions(a)), placement{}); err != nil {
			return err
		}
		a.Threads = append(slices.Clone(a.Threads), root.String())
		d.Posted(a)
	}
	err = d.postDetails(ctx, a, root)
	d.Sent([]results.Alert{a}, err == nil)
	return err
}

// updateCard edits an incident's card, and draws the channel's attention to it. It returns no thread if a new card is needed.
func (d *delivery) updateCard(ctx context.Context, a *results.Alert) (thread, error) {
	root := d.edit(ctx, a.Threads, d.layout.cardMessage(*a, text{}))
	if root == (thread{}) || a.Kind == results.AlertRegrouped {
		return root, nil
	}
	reply, err := d.post(ctx, followUp(*a), placement{thread: root, broadcast: true})
	if refused(err) {
		return thread{}, nil
	}
	a.FollowUp = reply.String()
	return root, err
}

// postDetails falls back on the channel itself, since a channel can forbid threads.
func (d *delivery) postDetails(ctx context.Context, a results.Alert, root thread) error {
	for _, m := range d.withHandOver(details(a), a.Incident) {
		_, err := d.post(ctx, m, placement{thread: root})
		if refused(err) {
			_, err = d.post(ctx, m, placement{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sendEndings edits each incident's cards. An ending that cannot go on a card and in its thread goes in a new message.
func (d *delivery) sendEndings(ctx context.Context, ended []results.Alert) error {
	var edited, unplaced []results.Alert
	for _, a := range ended {
		root := d.edit(ctx, a.Threads, d.layout.endCard(a))
		switch {
		case d.editErr != nil:
		case root == thread{}:
			unplaced = append(unplaced, a)
		case a.Kind == results.AlertIgnored || len(ended) > storm:
			edited = append(edited, a)
		default:
			if _, err := d.post(ctx, endReply(a), placement{thread: root}); refused(err) {
				unplaced = append(unplaced, a)
			} else if err != nil {
				d.sentAll(edited)
				return err
			} else {
				d.Sent([]results.Alert{a}, true)
			}
		}
	}
	d.sentAll(edited)
	return d.sendTogether(ctx, unplaced, "", false)
}

// sendQuietly sends the alerts that do not show in the channel. One whose message cannot be edited counts as sent.
func (d *delivery) sendQuietly(ctx context.Context, alerts []results.Alert) error {
	var done []results.Alert
	defer func() { d.sentAll(done) }()
	for _, a := range alerts {
		var m message
		switch a.Kind {
		case results.AlertSuperseded:
			m = supersededCard(a)
		case results.AlertDigestChanged:
			m = d.layout.digestNow(a.Tally)
		default:
			m = d.layout.cardMessage(a, text{})
		}
		if d.edit(ctx, a.Threads, m); d.editErr != nil {
			return nil
		}
		if a.Kind == results.AlertChangeFound {
			if _, err := d.post(ctx, changeFound(a), placement{thread: parseThread(a.Threads[len(a.Threads)-1])}); err != nil && !refused(err) {
				return err
			}
		}
		done = append(done, a)
	}
	return nil
}

// sentAll reports many edits at once. An edit can be repeated unnoticed, so it need not be recorded sooner.
func (d *delivery) sentAll(alerts []results.Alert) {
	if len(alerts) > 0 {
		d.Sent(alerts, true)
	}
}

// edit replaces those of the messages that Slack lets it, and returns the newest of them.
// It returns none after a failure that may pass, which it keeps in editErr.
func (d *delivery) edit(ctx context.Context, refs []string, m message) (newest thread) {
	for _, ref := range refs {
		if d.editErr != nil {
			break
		}
		t := parseThread(ref)
		if _, err := d.post(ctx, m, placement{thread: t, edit: true}); err == nil {
			newest = t
		} else if !refused(err) {
			d.editErr = err
		}
	}
	if d.editErr != nil {
		return thread{}
	}
	return newest
}
