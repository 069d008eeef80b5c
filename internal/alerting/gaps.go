package alerting

import (
	"slices"
	"time"

	"github.com/enidrift/enidrift/internal/results"
)

// gap is a gap or a notice that was announced.
type gap struct {
	Reason  results.GapReason `json:"reason"`
	State   string            `json:"state,omitempty"`
	Account string            `json:"account,omitempty"`
	Region  string            `json:"region,omitempty"`
	Call    string            `json:"call,omitempty"`
	Since   time.Time         `json:"since"`
	Checked time.Time         `json:"checked,omitzero"`
	// Shards are those that have a gap without an account. Every shard reads
	// every state, and one's success says nothing of another's.
	Shards []int `json:"shards,omitempty"`
}

func isNotice(g results.Gap) bool {
	return g.Reason == results.NoticeLockStale || g.Reason == results.NoticeCheckNotPermitted
}

// gapKey leaves out the message, which can hold request IDs and times.
func gapKey(g results.Gap) string {
	return Key(string(g.Reason), g.State, g.Account, g.Region, g.Call)
}

func (h *history) decideGaps(run Run) []results.Alert {
	var news []results.Alert
	open := map[string]bool{}
	for _, a := range run.Seen {
		if a.Kind != results.AlertGap || a.Gap.Transient {
			continue
		}
		key := gapKey(a.Gap)
		if h.Gaps[key] == nil && !open[key] && run.Routed(a) {
			news = append(news, a)
		}
		open[key] = true
	}
	for key, g := range h.Gaps {
		if open[key] {
			g.seenBy(run)
		} else if g.closedBy(run) {
			// A shard that no longer exists would keep the gap open for good.
			g.Shards = slices.DeleteFunc(g.Shards, func(shard int) bool { return shard == run.Shard || shard >= run.Shards })
			if len(g.Shards) == 0 {
				delete(h.Gaps, key)
			}
		}
	}
	return news
}

func (g *gap) closedBy(run Run) bool {
	// Some checks make their call only while there is an incident, so a run without the notice does not show that it is permitted now.
	if g.Reason == results.NoticeCheckNotPermitted || run.Coverage == nil || run.overtakenAt(g.Since) {
		return false
	}
	return run.Coverage.Closed(results.Gap{Reason: g.Reason, State: g.State, Account: g.Account, Region: g.Region, Call: g.Call})
}

func (g *gap) seenBy(run Run) {
	touch(&g.Checked, run.Now)
	if g.Account == "" && g.Reason != results.NoticeCheckNotPermitted {
		g.Shards = sorted(append(g.Shards, run.Shard))
	}
}

func (h *history) recordGap(g results.Gap, run Run) {
	key := gapKey(g)
	if h.Gaps[key] == nil {
		h.Gaps.put(key, &gap{Reason: g.Reason, State: g.State, Account: g.Account, Region: g.Region, Call: g.Call, Since: run.Now})
	}
	h.Gaps[key].seenBy(run)
}
