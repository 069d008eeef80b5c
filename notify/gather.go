package notify

import (
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/reconcile"
)

const (
	// maxCards is the most incidents that one message shows in full.
	maxCards = 5
	// sideList is the room for the gaps, the stale locks or the resolved incidents beside other news.
	sideList = 1500
)

// gather puts alerts, the most urgent first, in one message. It has no blocks if there is nothing to say.
func gather(alerts []reconcile.Alert, note string) message {
	var open, resolved, gaps, locks, runs []reconcile.Alert
	for _, a := range alerts {
		switch {
		case isOpen(a):
			open = append(open, a)
		case a.Kind == reconcile.AlertResolved:
			resolved = append(resolved, a)
		case a.Kind == reconcile.AlertGap && a.Gap.Reason == reconcile.NoticeLockStale:
			locks = append(locks, a)
		case a.Kind == reconcile.AlertGap:
			gaps = append(gaps, a)
		case a.Kind == reconcile.AlertFailed || a.Kind == reconcile.AlertRecovered:
			runs = append(runs, a)
		}
	}
	if len(open)+len(resolved)+len(gaps)+len(locks)+len(runs) == 0 {
		if clean(note) == "" {
			return message{}
		}
		alone := join(" ", own("⚠️"), prose(note, maxTitle))
		return message{summary: alone.plain, blocks: []block{section(alone)}}
	}

	var tail []block
	if len(runs) > 0 {
		// A batch comes from one run, which cannot both fail and recover.
		tail = append(tail, runBlock(runs[0]))
	}
	if clean(note) != "" {
		tail = append(tail, footnote(prose(note, maxTitle)))
	}
	tail = append(lockList(locks, sideList), tail...)
	room := sideList
	if len(open) == 0 {
		room = (maxMessage - size(tail...)) / 2
	}
	tail = slices.Concat(gapList(gaps, room), resolvedList(resolved, room), tail)

	m := message{mentions: mentions(open...)}
	switch {
	case len(open) == 1:
		m.summary = join(". ", headline(open[0]), prose(open[0].Incident.Impact, maxTitle)).plain
	case len(open) > 1:
		m.summary = tally(open).plain + ". " + clean(open[0].Incident.Title)
	case len(runs) > 0:
		m.summary, _, _ = strings.Cut(runBlock(runs[0]).text.plain, "\n")
	case len(gaps) > 0:
		m.summary = gapTitle(len(gaps)).plain
	case len(resolved) == 0:
		m.summary = lockTitle(len(locks)).plain
	case len(resolved) == 1:
		m.summary = headline(resolved[0]).plain
	default:
		m.summary = resolvedTitle(len(resolved)).plain
	}
	if len(open) > 0 && len(tail) > 0 {
		tail = slices.Insert(tail, 0, block{kind: dividerBlock})
	}
	m.blocks = append(openBlocks(open, m.mentions, maxMessage-size(tail...)), tail...)
	return m
}

// openBlocks shows the first incidents in full, and gives the rest a line each.
func openBlocks(open []reconcile.Alert, mentions text, room int) []block {
	switch len(open) {
	case 0:
		return nil
	case 1:
		return card(open[0], mentions, room)
	}
	blocks := []block{section(join(" ", tally(open), mentions))}
	cards := maxCards
	if len(open) > storm {
		// A digest is for seeing the extent, so only a critical incident takes room from the list.
		blocks, cards = append(blocks, footnote(spread(open))), 0
		if open[0].Incident.Severity == reconcile.Critical {
			cards = 1
		}
	}
	shown := 0
	for ; shown < min(cards, len(open)); shown++ {
		left := room - size(blocks...) - minBlock - min((len(open)-shown-1)*minPart, 3*sideList)
		next := card(open[shown], text{}, maxMessage)
		if shown == 0 {
			next = card(open[0], text{}, left)
		}
		if size(next...) > left {
			break
		}
		blocks = slices.Concat(blocks, []block{{kind: dividerBlock}}, next)
	}
	if shown == len(open) {
		return blocks
	}
	var lines []text
	for _, a := range open[shown:] {
		lines = append(lines, line(a))
	}
	blocks = append(blocks, block{kind: dividerBlock})
	title := join(" ", bold(own("%s in brief.", present.Count(len(lines), "incident"))), own("Paths and fixes are in the run's report."))
	return append(blocks, list(title, lines, room-size(blocks...), more("incident"))...)
}

func card(a reconcile.Alert, mentions text, room int) []block {
	head := cardHead(a, mentions, "")
	if room -= size(head...); room < 4*minPart {
		return append(head, footnote(own("The path and the fix are left out; the run's report has them.")))
	}
	return append(head, cardDetails(a, room, false)...)
}

func line(a reconcile.Alert) text {
	icon, _ := badge(a.Incident.Severity)
	var status text
	switch a.Kind {
	case reconcile.AlertWorse:
		status = own("now worse")
	case reconcile.AlertReminder:
		status = own("still open")
	case reconcile.AlertResolved:
		icon = "•"
	}
	return join(" · ", join(" ", own("%s", icon), prose(a.Incident.Title, 200)), place(a.Incident.Account, a.Incident.Region), status)
}

func tally(open []reconcile.Alert) text {
	incidents := make([]reconcile.Incident, len(open))
	for i, a := range open {
		incidents[i] = a.Incident
	}
	icon, _ := badge(open[0].Incident.Severity)
	return join(" ", own("%s", icon), bold(own("%s: %s", present.Count(len(open), "incident"), present.Tally(incidents))))
}

// spread says where most of a storm is, which often points at its cause.
func spread(open []reconcile.Alert) text {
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
		parts = append(parts, own("the rest in %s", present.Count(len(places)-most, "other place")))
	}
	return join(" · ", parts...)
}

func gapTitle(n int) text {
	return join(" ", own("❔"), bold(own("Not checked: %s", present.Count(n, "gap"))))
}

func gapList(gaps []reconcile.Alert, room int) []block {
	var lines []text
	for _, a := range gaps {
		g := present.Gap(a.Gap)
		parts := []text{own("•"), code(g.Subject, 40)}
		for _, field := range g.Place {
			parts = append(parts, own("%s", field.Label), code(field.Value, maxName))
		}
		lines = append(lines, join(" ", append(parts, prose(g.Message, 400))...))
	}
	return list(gapTitle(len(gaps)), lines, room, more("gap"))
}

func lockTitle(n int) text {
	return join(" ", own("🔒"), bold(own("Stale lock: %s", present.Count(n, "state"))))
}

func lockList(locks []reconcile.Alert, room int) []block {
	var lines []text
	for _, a := range locks {
		lines = append(lines, join(" ", own("•"), code(a.Gap.State, maxName), prose(a.Gap.Message, 400)))
	}
	return list(lockTitle(len(locks)), lines, room, more("state"))
}

func resolvedTitle(n int) text {
	return join(" ", own("✅"), bold(own("Resolved: %s", present.Count(n, "incident"))))
}

func resolvedList(resolved []reconcile.Alert, room int) []block {
	if len(resolved) == 1 {
		if blocks := endCard(resolved[0]).blocks; size(blocks...) <= room {
			return blocks
		}
	}
	var lines []text
	for _, a := range resolved {
		lines = append(lines, line(a))
	}
	return list(resolvedTitle(len(resolved)), lines, room, more("resolved incident"))
}

func runBlock(a reconcile.Alert) block {
	audit := labelled("Audit", prose(a.Run, maxTitle))
	if a.Kind == reconcile.AlertRecovered {
		return section(join(" ", own("🔄"), bold(own("enidrift is auditing again"))), audit, labelled("Failing since", date(a.Since)))
	}
	return section(join(" ", own("🚨"), bold(own("enidrift could not run, so nothing was checked"))),
		labelled("Cause", prose(a.Error, maxSentence)), audit, labelled("Next", own("read the run's log, or run `enidrift doctor` with the same settings.")))
}
