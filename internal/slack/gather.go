package slack

import (
	"cmp"
	"slices"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

const (
	// maxCards is the most incidents that have a card in one message.
	maxCards = 3
	// longList is the room for a list that is a message's main news, and sideList for one beside other news.
	longList, sideList = 4000, 1500
)

// topic is a part of a gathered message, other than its open incidents.
type topic struct {
	holds func(results.Alert) bool
	show  func(alerts []results.Alert, room int) message
}

// topics are in the order in which a message shows them. An ignored incident is no news, and is in none.
func (l layout) topics() []topic {
	kind := func(kinds ...results.AlertKind) func(results.Alert) bool {
		return func(a results.Alert) bool { return slices.Contains(kinds, a.Kind) }
	}
	notice := func(reason results.GapReason) func(results.Alert) bool {
		return func(a results.Alert) bool { return a.Kind == results.AlertGap && a.Gap.Reason == reason }
	}
	isLock, isDenied := notice(results.NoticeLockStale), notice(results.NoticeCheckNotPermitted)
	return []topic{
		{kind(results.AlertPathDown), l.endings},
		{kind(results.AlertNotAudited), l.endings},
		{kind(results.AlertFailed, results.AlertRecovered), runStatus},
		{func(a results.Alert) bool { return a.Kind == results.AlertGap && !isLock(a) && !isDenied(a) }, gapList},
		{kind(results.AlertResolved), l.endings},
		{kind(results.AlertInfoOnly), l.endings},
		{isLock, lockList},
		{isDenied, deniedList},
	}
}

// gather puts alerts, the most urgent first, in one message. It has no blocks if there is nothing to say.
func (l layout) gather(alerts []results.Alert, note string) message {
	open := only(alerts, isOpen)
	topics := slices.DeleteFunc(l.topics(), func(t topic) bool { return !slices.ContainsFunc(alerts, t.holds) })
	if len(open)+len(topics) == 0 {
		if clean(note) == "" {
			return message{}
		}
		return oneSection(join(" ", own("⚠️"), prose(note, maxTitle)))
	}

	m := message{mentions: mentions(open...)}
	room := longList
	if len(open) > 0 || len(topics) > 1 {
		room = min(sideList, maxMessage/2/max(len(topics), 1))
	}
	var tail []block
	for _, t := range topics {
		part := t.show(only(alerts, t.holds), room)
		m.summary, tail = cmp.Or(m.summary, part.summary), append(tail, part.blocks...)
	}
	if clean(note) != "" {
		tail = append(tail, footnote(prose(note, maxTitle)))
	}
	if len(open) == 0 {
		m.blocks = tail
		return m
	}
	if len(topics) > 0 {
		tail = slices.Insert(tail, 0, block{kind: dividerBlock})
	}
	if m.summary = summary(open[0]); len(open) > 1 {
		m.summary = tally(open).plain + ". " + clean(open[0].Incident.Title)
	}
	m.blocks = append(l.openBlocks(open, m.mentions, maxMessage-size(tail...)), tail...)
	return m
}

func only(alerts []results.Alert, keep func(results.Alert) bool) (kept []results.Alert) {
	for _, a := range alerts {
		if keep(a) {
			kept = append(kept, a)
		}
	}
	return kept
}

// openBlocks gives the first incidents a card, and the rest a line each.
func (l layout) openBlocks(open []results.Alert, mentions text, room int) []block {
	if card := l.card(open[0], mentions, false); len(open) == 1 && size(card...) <= room {
		return card
	}
	blocks, footer := []block{section(join(" ", tally(open), mentions))}, footnote(l.rest(""))
	room -= size(footer)
	cards := maxCards
	if len(open) > storm {
		// A digest is for seeing the extent, so only a critical incident takes room from the list.
		blocks, cards = append(blocks, footnote(spread(open))), 0
		if open[0].Incident.Severity == results.Critical {
			cards = 1
		}
	}
	for ; cards > 0 && len(open) > 0; cards-- {
		card := l.card(open[0], text{}, true)
		if size(blocks...)+size(card...)+sideList > room {
			break
		}
		blocks, open = append(blocks, card...), open[1:]
	}
	var lines []text
	for _, a := range open {
		lines = append(lines, line(a))
	}
	return append(append(blocks, list(text{}, lines, min(longList, room-size(blocks...)), more("incident"))...), footer)
}

func line(a results.Alert) text {
	icon, _ := badge(a.Incident.Severity)
	return join(" · ", join(" ", own("%s", icon), prose(a.Incident.Title, 200)), place(a.Incident.Account, a.Incident.Region), own("%s", newsOf(a)))
}

func tally(open []results.Alert) text {
	incidents := make([]results.Incident, len(open))
	for i, a := range open {
		incidents[i] = a.Incident
	}
	icon, _ := badge(present.Gravest(incidents))
	return join(" ", own("%s", icon), bold(own("%s: %s", words.Count(len(open), "incident"), present.Tally(incidents))))
}

// spread says where most of a storm is, which often points at its cause.
func spread(open []results.Alert) text {
	const most = 5
	var places []text
	counts := map[text]int{}
	for _, a := range open {
		p := place(a.Incident.Account, a.Incident.Region)
		if counts[p]++; counts[p] == 1 {
			places = append(places, p)
		}
	}
	slices.SortStableFunc(places, func(a, b text) int { return counts[b] - counts[a] })
	var parts []text
	for _, p := range places[:min(len(places), most)] {
		parts = append(parts, join(" in ", own("%d", counts[p]), p))
	}
	if len(places) > most {
		parts = append(parts, own("the rest in %s", words.Count(len(places)-most, "other place")))
	}
	return join(" · ", parts...)
}

func gapList(gaps []results.Alert, room int) message {
	var lines []text
	for _, a := range gaps {
		g := present.Gap(a.Gap)
		parts := []text{own("•"), code(g.Subject, 40)}
		for _, field := range g.Place {
			parts = append(parts, own("%s", field.Label), code(field.Value, maxName))
		}
		lines = append(lines, join(" ", append(parts, prose(g.Message, maxSentence))...))
	}
	return titledList("❔", "Not checked: "+words.Count(len(gaps), "gap"), lines, room, "gap")
}

func lockList(locks []results.Alert, room int) message {
	var lines []text
	for _, a := range locks {
		lines = append(lines, join(" ", own("•"), code(a.Gap.State, maxName), prose(a.Gap.Message, maxSentence)))
	}
	return titledList("🔒", "Stale lock: "+words.Count(len(locks), "state"), lines, room, "state")
}

func deniedList(denied []results.Alert, room int) message {
	var lines []text
	for _, a := range denied {
		lines = append(lines, join(" ", own("•"), code(a.Gap.Call, 80), prose(a.Gap.Message, maxSentence)))
	}
	m := titledList("ℹ️", "Not permitted, so some optional checks are skipped", lines, room-2*minBlock, "action")
	m.blocks = append(m.blocks, footnote(own("`enidrift iam-policy` prints the policy that they need. This is posted once.")))
	return m
}

func titledList(icon, label string, lines []text, room int, noun string) message {
	title := join(" ", own("%s", icon), bold(own("%s", label)))
	return message{summary: title.plain, blocks: list(title, lines, room, more(noun))}
}

// runStatus shows the first alert only: a batch comes from one run, which cannot both fail and recover.
func runStatus(runs []results.Alert, _ int) message {
	a := runs[0]
	audit := labelled("Audit", prose(a.Run, 200))
	if a.Kind == results.AlertRecovered {
		return oneSection(join(" ", own("🔄"), bold(own("enidrift is auditing again"))), audit, labelled("Failing since", date(a.Since)))
	}
	return oneSection(join(" ", own("🚨"), bold(own("enidrift could not run, so nothing was checked"))),
		labelled("Cause", prose(a.Error, 700)), audit, labelled("Next", own("read the run's log, or run `enidrift doctor` with the same settings.")))
}
