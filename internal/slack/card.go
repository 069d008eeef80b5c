package slack

import (
	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// A card shows one incident on a phone's screen: what is down, the cause, the path and the first step of the fix.

// The limits are in bytes.
const (
	maxTitle     = 300
	maxSentence  = 400
	maxName      = 250
	maxFirstStep = 900
)

// layout holds what the messages to one destination have in common.
type layout struct {
	// report is the address of the latest report, if it is served somewhere.
	report string
	// thread is set if an incident's details follow in a thread.
	thread bool
}

// rest says where to find what a card leaves out.
func (l layout) rest(incident string) text {
	switch {
	case l.thread:
		return join(" · ", own("details and fix in the thread"), l.reportLink(incident))
	case l.report != "":
		return join(" ", own("details and fix in the"), l.reportLink(incident))
	}
	return own("details and fix in the run's report")
}

func badge(severity results.Severity) (icon, word string) {
	switch severity {
	case results.Critical:
		return "🔴", "Critical"
	case results.Warning:
		return "🟠", "Warning"
	}
	return "🔵", "Info"
}

// state returns the icon and the words that say how an alert's incident stands.
func state(a results.Alert) (icon, label string) {
	if icon, label, ended := ending(a.Kind); ended {
		return icon, label
	}
	icon, label = badge(a.Incident.Severity)
	if !a.Until.IsZero() {
		return "🟡", "Flapping, clean at the moment"
	}
	if news := newsOf(a); news != "" {
		label += ", " + news
	}
	if a.FlapWindow > 0 {
		label += ", flapping"
	}
	return icon, label
}

// newsOf says why an incident that is not new is posted.
func newsOf(a results.Alert) string {
	switch a.Kind {
	case results.AlertWorse:
		return "now worse"
	case results.AlertReminder, results.AlertRegrouped:
		return "still open"
	case results.AlertReturned:
		return "back again"
	}
	return ""
}

func headline(a results.Alert) text {
	icon, label := state(a)
	return join(" ", own("%s", icon), bold(join(" ", own("%s:", label), prose(a.Incident.Title, maxTitle))))
}

func place(account, region string) text {
	return join(" ", prose(account, 40), prose(region, 40))
}

func since(a results.Alert) text {
	if a.Since.IsZero() || a.Kind == results.AlertNew {
		return text{}
	}
	return join(" ", own("first seen"), date(a.Since))
}

// card shows an open incident. A brief one, for a message that has several, gives its first step in label only.
func (l layout) card(a results.Alert, mentions text, brief bool) []block {
	in := present.Of(a)
	var changed string
	if in.Change != nil && in.Change.Call != "" {
		changed, _ = in.Changed()
	}
	head := section(join(" ", headline(a), mentions), labelled("Impact", prose(in.Impact, maxSentence)), labelled("Cause", prose(in.Cause, maxSentence)),
		labelled("Change", prose(changed, maxSentence)), labelled("Path", firstPath(in)), formerly(a), flapping(a), takenBy(a))
	blocks := []block{head}
	if step := firstStep(in, brief); fits(section(head.text, step), maxMessage) {
		blocks[0] = section(head.text, step)
	} else {
		blocks = append(blocks, section(step))
	}
	var rest text
	if !brief {
		rest = l.rest(in.ID)
	}
	return withFootnote(blocks, place(in.Account, in.Region), idNote(in.ID), join(" · ", consoleLinks(a)...), since(a), rest)
}

func (l layout) cardMessage(a results.Alert, mentions text) message {
	return message{summary: summary(a), mentions: mentions, blocks: l.card(a, mentions, false)}
}

// followUp is the reply that draws the channel's attention to a card that has changed.
func followUp(a results.Alert) message {
	pings := mentions(a)
	return message{summary: summary(a), mentions: pings,
		blocks: []block{section(join(" ", headline(a), pings), labelled("Impact", prose(a.Incident.Impact, maxSentence)), flapping(a))}}
}

// summary is what a phone's notification shows of an open incident.
func summary(a results.Alert) string {
	return join(". ", headline(a), prose(a.Incident.Impact, maxTitle)).plain
}

func withFootnote(blocks []block, parts ...text) []block {
	if note := join(" · ", parts...); note != (text{}) {
		return append(blocks, footnote(note))
	}
	return blocks
}

func pathStatus(p results.Path) text {
	return join(": ", code(p.Name, 200), prose(present.PathStatus(p), 30))
}

// firstPath names the worst path with its obstacle and, if the incident lies elsewhere on it, the incident's own stage.
func firstPath(in present.Incident) text {
	if len(in.Paths) == 0 {
		return text{}
	}
	var where []text
	for _, s := range in.Obstacles() {
		detail := parenthesised(prose(s.Detail, 60))
		if s.ID == in.Resource {
			// The title has said what happened to it.
			detail = text{}
		}
		where = append(where, join(" ", own("at"), code(present.StageName(s), 80), detail))
	}
	return join(", ", join(" ", pathStatus(in.Paths[0]), join(" and ", where...)), otherPaths(in.PathCount))
}

func otherPaths(count int) text {
	if count < 2 {
		return text{}
	}
	return own("and %s", words.Count(count-1, "other path"))
}

// firstStep shows the first step that changes something. Steps that only look are left to the thread.
func firstStep(in present.Incident, brief bool) text {
	step, state, found := in.FirstAction()
	switch {
	case !found:
		return text{}
	case state != "":
		return labelled("Fix", join(" ", own("%s", step.Summary), code(state, maxName), otherStates(in)))
	}
	label := "Fix"
	if len(in.Steps) > 1 {
		label = "Fix, to start with"
	}
	if script, exact := stepBlock(step); exact && step.Script != "" && len(script.mrkdwn) <= maxFirstStep && !brief {
		return join("\n", bold(own("%s:", label)), script)
	}
	return labelled(label, prose(step.Summary, maxTitle))
}

func otherStates(in present.Incident) text {
	applies := 0
	for _, step := range in.Steps {
		if step.Kind == results.StepApply {
			applies++
		}
	}
	if applies < 2 {
		return text{}
	}
	return own("and %s", words.Count(applies-1, "other state"))
}

func idNote(id string) text {
	if shown := code(id, 40); shown != (text{}) {
		return join(" ", own("ID"), shown)
	}
	return text{}
}

func formerly(a results.Alert) text {
	var titles []text
	for _, title := range a.Formerly[:min(len(a.Formerly), 3)] {
		if title != a.Incident.Title {
			titles = append(titles, prose(title, 120))
		}
	}
	return labelled("Announced as", join("; ", titles...))
}

func flapping(a results.Alert) text {
	if a.FlapWindow <= 0 {
		return text{}
	}
	rule := own("It comes and goes, so it stays open until it has been clean for %s.", span(a.FlapWindow))
	if a.Until.IsZero() {
		return rule
	}
	return join(" ", join("", own("No drift since "), date(a.Until), own(".")), rule)
}
