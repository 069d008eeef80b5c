package alerting

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/slack"
)

const (
	// maxReactionReads bounds the messages that a run asks one destination about. Slack allows about 50 a minute.
	maxReactionReads = 40
	// reactionsTimeout bounds how long asking can hold up the run's alerts.
	reactionsTimeout = 8 * time.Second
)

// taken says who has acknowledged an incident with a reaction. The zero value means nobody.
type taken struct {
	// By holds Slack's IDs of the users, and On the message that they reacted to.
	By []string `json:"by"`
	On string   `json:"on"`
}

// readReactions asks each bot who has taken its open incidents, and returns the answers by incident ID.
// An incident that has no answer stays as it is remembered, and no failure here fails the run.
func (d *Dispatcher) readReactions(ctx context.Context, run Run) map[*destination]table[taken] {
	ctx, cancel := context.WithTimeout(ctx, reactionsTimeout)
	defer cancel()
	answers := map[*destination]table[taken]{}
	for _, to := range d.router.destinations {
		if h := d.keeper.known.Destinations[to.key]; h != nil && to.slack.HasBot() {
			var err error
			if answers[to], err = h.askWhoTook(ctx, to.slack, run); err != nil {
				d.log.Warn("cannot read who has taken incidents", "destination", to.label, "error", err)
			}
		}
	}
	return answers
}

func (h *history) askWhoTook(ctx context.Context, bot *slack.Slack, run Run) (table[taken], error) {
	answers, reads := table[taken]{}, 0
	for _, id := range h.takeable(run) {
		messages := h.Incidents[id].messagesToTake()
		if reads += len(messages); reads > maxReactionReads {
			break
		}
		by, on, err := bot.TakenBy(ctx, messages)
		if errors.Is(err, slack.ErrCannotReadReactions) {
			// Nobody could hand an incident back, so none stays taken.
			for id := range h.Incidents {
				answers[id] = taken{}
			}
			break
		} else if err != nil {
			return answers, err
		}
		answers[id] = taken{By: by, On: on}
	}
	return answers, nil
}

// takeable returns the IDs of the run's incidents that have a message of their own. Those about to be reminded of come first.
// The order of the others changes from run to run, so that each has its turn.
func (h *history) takeable(run Run) []string {
	var ids []string
	turns := map[string]string{}
	for _, a := range run.Seen {
		if in := h.Incidents[a.Incident.ID]; a.Kind == results.AlertNew && in != nil && in.Told.Message != "" {
			ids, turns[a.Incident.ID] = append(ids, a.Incident.ID), Key(a.Incident.ID, run.Now.String())
		}
	}
	slices.SortFunc(ids, func(a, b string) int {
		return cmp.Or(trueFirst(h.Incidents[a].reminderDue(run), h.Incidents[b].reminderDue(run)), cmp.Compare(turns[a], turns[b]))
	})
	return ids
}

// messagesToTake returns the messages on which a reaction counts, the likeliest first.
func (in *incident) messagesToTake() (messages []string) {
	for _, message := range []string{in.Taken.On, in.Told.Message, in.Told.FollowUp} {
		if message != "" && !slices.Contains(messages, message) {
			messages = append(messages, message)
		}
	}
	return messages
}

func (in *incident) reminderDue(run Run) bool {
	return len(in.Taken.By) == 0 && run.RemindAfter > 0 && run.Now.Sub(in.Told.At) >= run.RemindAfter
}

// noteTaken stores what readReactions found for a destination.
func (m *Memory) noteTaken(destination string, answers table[taken]) {
	for id, answer := range answers {
		if in := m.history(destination).Incidents[id]; in != nil {
			in.Taken = answer
		}
	}
}
