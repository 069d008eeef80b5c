package alerting

import (
	"maps"
	"time"
)

const (
	oneDay = 24 * time.Hour
	// retention is how many whole days a record is kept after the last on which a run had a use for it.
	retention = 30 * oneDay
)

// Prune removes the records that no run has had a use for in 30 days. Call it after Decide,
// which ends a destination's unchecked incidents with an alert. Prune drops them in silence
// only with the whole history of a destination that is no longer configured.
func (m *Memory) Prune(now time.Time) {
	maps.DeleteFunc(m.Destinations, func(_ string, h *history) bool { return expired(&h.Checked, now) })
	for _, h := range m.Destinations {
		maps.DeleteFunc(h.Gaps, func(_ string, g *gap) bool { return expired(&g.Checked, now) })
		maps.DeleteFunc(h.Failures, func(_ string, f *failure) bool { return expired(&f.Checked, now) })
	}
	maps.DeleteFunc(m.Owners, func(_ string, g *addressGroup) bool { return expired(&g.Checked, now) })
	maps.DeleteFunc(m.Searches, func(_ string, s *search) bool { return expired(&s.Checked, now) })
	maps.DeleteFunc(m.Sound, func(_ string, at time.Time) bool { return now.Sub(at) > retention })
}

func day(t time.Time) time.Time { return t.UTC().Truncate(oneDay) }

// touch notes the day only, so that runs with no news do not each rewrite the memory.
func touch(checked *time.Time, now time.Time) {
	if today := day(now); !checked.Equal(today.Add(oneDay)) {
		*checked = today
	}
}

// expired starts the count for a record that has no day yet, or one in the future.
func expired(checked *time.Time, now time.Time) bool {
	if checked.IsZero() || checked.After(now) {
		touch(checked, now)
	}
	return day(now).Sub(*checked) > retention
}
