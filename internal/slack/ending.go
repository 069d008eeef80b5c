package slack

import (
	"slices"
	"strings"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// ending returns the icon and the words for a kind of alert that ends an incident.
func ending(kind results.AlertKind) (icon, label string, ended bool) {
	switch kind {
	case results.AlertResolved:
		return "✅", "Resolved", true
	case results.AlertPathDown:
		return "🟠", "Drift fixed; path still down", true
	case results.AlertInfoOnly:
		return "🔵", "Only info findings remain", true
	case results.AlertNotAudited:
		return "❔", "No longer audited", true
	case results.AlertIgnored:
		return "🔕", "Now ignored", true
	}
	return "", "", false
}

func isEnding(a results.Alert) bool {
	_, _, ended := ending(a.Kind)
	return ended
}

// endCard replaces the card of an incident that has ended.
func (l layout) endCard(a results.Alert) message {
	_, was := badge(a.Incident.Severity)
	return message{summary: join(" ", headline(a), parenthesised(lasted(a))).plain,
		blocks: withFootnote([]block{section(headline(a), outcome(a))}, place(a.Incident.Account, a.Incident.Region),
			join(" · ", consoleLinks(a)...), own("was %s", strings.ToLower(was)), since(a), lasted(a), l.reportLink(""))}
}

// endReply tells those who follow the thread, since an edit notifies nobody.
func endReply(a results.Alert) message {
	icon, label := state(a)
	return oneSection(join(" ", own("%s", icon), bold(own("%s", label)), parenthesised(lasted(a))), outcome(a))
}

func lasted(a results.Alert) text {
	if a.Since.IsZero() || a.Until.Before(a.Since) {
		return text{}
	}
	return own("lasted %s", span(a.Until.Sub(a.Since)))
}

// outcome says why an incident ended: what was verified, and what was not.
func outcome(a results.Alert) text {
	var why text
	switch {
	case a.Kind == results.AlertIgnored:
		return own("An ignore rule accepts it, and the drift is still there.")
	case a.Kind == results.AlertNotAudited && len(a.GoneStates) == 0:
		return own("No audit has been able to check it for 30 days. It may still be broken.")
	case a.Kind == results.AlertNotAudited:
		why = join(" ", own("Its state is gone"), parenthesised(firstNames(a.GoneStates)), own("and no other records it. It may still be broken."))
	case a.Fixed == 1:
		why = labelled("Verified", own("1 finding was checked again, and is gone."))
	case a.Fixed > 1:
		why = labelled("Verified", own("%d findings were checked again, and are gone.", a.Fixed))
	}
	paths := a.Incident.Paths
	if len(paths) == 0 {
		return why
	}
	return join("\n", why, labelled("Path", join(", ", join(" ", pathStatus(paths[0]), parenthesised(soundTargets(paths[0]))), otherPaths(len(paths)))),
		labelled("Impact", prose(paths[0].Impact, maxSentence)), labelled("Not checked", uncheckedStages(paths)))
}

func soundTargets(p results.Path) text {
	sound, all := 0, 0
	for _, stage := range p.Stages {
		if stage.Kind == results.StageTarget {
			if all++; stage.Status == results.StatusOK {
				sound++
			}
		}
	}
	if all == 0 {
		return text{}
	}
	return own("%d of %s ok", sound, words.Count(all, "target"))
}

func uncheckedStages(paths []results.Path) text {
	var kinds []string
	for _, p := range paths {
		for _, stage := range p.Stages {
			if kind := strings.ReplaceAll(string(stage.Kind), "-", " "); stage.Status == results.StatusUnknown && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	return prose(strings.Join(kinds, ", "), maxName)
}

// endings shows ended incidents of one kind in a message that gathers several alerts.
func (l layout) endings(alerts []results.Alert, room int) message {
	if len(alerts) == 1 {
		if m := l.endCard(alerts[0]); size(m.blocks...) <= room {
			return m
		}
	}
	icon, label := state(alerts[0])
	title := join(" ", own("%s", icon), bold(own("%s: %s", label, words.Count(len(alerts), "incident"))))
	var lines []text
	for _, a := range alerts {
		lines = append(lines, join(" · ", join(" ", own("•"), prose(a.Incident.Title, 200)), place(a.Incident.Account, a.Incident.Region), briefOutcome(a), lasted(a)))
	}
	return message{summary: title.plain, blocks: list(title, lines, room, more("incident"))}
}

func briefOutcome(a results.Alert) text {
	switch {
	case a.Kind == results.AlertNotAudited && len(a.GoneStates) == 0:
		return own("not checked for 30 days")
	case a.Kind == results.AlertNotAudited:
		return join(" ", code(a.GoneStates[0], 120), own("is gone"))
	case a.Kind == results.AlertPathDown && len(a.Incident.Paths) > 0:
		return pathStatus(a.Incident.Paths[0])
	case a.Fixed > 0:
		return join(" ", own("%s verified gone", words.Count(a.Fixed, "finding")), parenthesised(labelled("not checked", uncheckedStages(a.Incident.Paths))))
	}
	return text{}
}

// supersededCard replaces a card whose incident has another.
func supersededCard(a results.Alert) message {
	return oneSection(join(" ", own("↪️"), bold(own("Continued in another message:")), prose(a.Incident.Title, maxTitle)))
}

// digestNow replaces a digest, so that it lists only the incidents that are still open.
func (l layout) digestNow(t results.Tally) message {
	all := words.Count(t.Total, "incident")
	switch {
	case len(t.Open) == 0 && t.Resolved >= t.Total:
		return oneSection(join(" ", own("✅"), bold(own("Resolved: all %s of this digest", all))))
	case len(t.Open) == 0:
		return oneSection(join(" ", own("↪️"), bold(own("Closed: later messages follow up the %s of this digest", all))))
	}
	icon, _ := badge(t.Open[0].Severity)
	title := join(" ", own("%s", icon), bold(own("Still open, of %s: %s", all, present.Tally(t.Open))))
	var lines []text
	for _, in := range t.Open {
		lines = append(lines, line(results.Alert{Kind: results.AlertNew, Incident: in}))
	}
	return message{summary: title.plain, blocks: withFootnote(list(title, lines, longList, more("incident")), l.reportLink(""))}
}
