package notify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/enidrift/enidrift/internal/present"
	"github.com/enidrift/enidrift/reconcile"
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

func badge(severity reconcile.Severity) (icon, word string) {
	switch severity {
	case reconcile.Critical:
		return "🔴", "Critical"
	case reconcile.Warning:
		return "🟠", "Warning"
	}
	return "🔵", "Info"
}

// state returns the icon and the words that say how an alert's incident stands.
func state(a reconcile.Alert) (icon, words string) {
	if icon, words, ended := ending(a.Kind); ended {
		return icon, words
	}
	icon, words = badge(a.Incident.Severity)
	if !a.Until.IsZero() {
		return "🟡", "Flapping, clean at the moment"
	}
	if news := newsOf(a); news != "" {
		words += ", " + news
	}
	if a.FlapWindow > 0 {
		words += ", flapping"
	}
	return icon, words
}

// newsOf says why an incident that is not new is posted.
func newsOf(a reconcile.Alert) string {
	switch a.Kind {
	case reconcile.AlertWorse:
		return "now worse"
	case reconcile.AlertReminder, reconcile.AlertRegrouped:
		return "still open"
	case reconcile.AlertReturned:
		return "back again"
	}
	return ""
}

func headline(a reconcile.Alert) text {
	icon, words := state(a)
	return join(" ", own("%s", icon), bold(join(" ", own("%s:", words), prose(a.Incident.Title, maxTitle))))
}

func place(account, region string) text {
	return join(" ", prose(account, 40), prose(region, 40))
}

func since(a reconcile.Alert) text {
	if a.Since.IsZero() || a.Kind == reconcile.AlertNew {
		return text{}
	}
	return join(" ", own("first seen"), date(a.Since))
}

// card shows an open incident. A brief one, for a message that has several, gives its first step in words only.
func (l layout) card(a reconcile.Alert, mentions text, brief bool) []block {
	in := present.Of(a)
	var changed string
	if in.Change != nil && in.Change.Call != "" {
		changed, _ = in.Changed()
	}
	head := section(join(" ", headline(a), mentions), labelled("Impact", prose(in.Impact, maxSentence)), labelled("Cause", prose(in.Cause, maxSentence)),
		labelled("Change", prose(changed, maxSentence)), labelled("Path", firstPath(in)), formerly(a), flapping(a))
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
	return withFootnote(blocks, place(in.Account, in.Region), join(" · ", consoleLinks(a)...), since(a), rest)
}

func (l layout) cardMessage(a reconcile.Alert, mentions text) message {
	return message{summary: summary(a), mentions: mentions, blocks: l.card(a, mentions, false)}
}

// followUp is the reply that draws the channel's attention to a card that has changed.
func followUp(a reconcile.Alert) message {
	pings := mentions(a)
	return message{summary: summary(a), mentions: pings,
		blocks: []block{section(join(" ", headline(a), pings), labelled("Impact", prose(a.Incident.Impact, maxSentence)), flapping(a))}}
}

// summary is what a phone's notification shows of an open incident.
func summary(a reconcile.Alert) string {
	return join(". ", headline(a), prose(a.Incident.Impact, maxTitle)).plain
}

func withFootnote(blocks []block, parts ...text) []block {
	if note := join(" · ", parts...); note != (text{}) {
		return append(blocks, footnote(note))
	}
	return blocks
}

func pathStatus(p reconcile.Path) text {
	return join(": ", code(p.Name, 200), prose(present.PathStatus(p), 30))
}

// firstPath names the worst path, and the stage at which it first breaks.
func firstPath(in present.Incident) text {
	if len(in.Paths) == 0 {
		at := slices.IndexFunc(in.Path, func(hop reconcile.Hop) bool { return hop.Broken })
		if at < 0 {
			return text{}
		}
		return join(": ", code(present.Join(" > ", in.Path[at].Group, in.Path[at].Target), 200), prose(in.Path[at].Status, 60))
	}
	p := in.Paths[0]
	var where text
	if at := slices.IndexFunc(p.Stages, func(s reconcile.Stage) bool { return s.Status == reconcile.StatusBroken }); at >= 0 {
		where = join(" ", own("at"), code(cmp.Or(p.Stages[at].Name, p.Stages[at].ID), 80), parenthesised(prose(p.Stages[at].Detail, 60)))
	}
	return join(", ", join(" ", pathStatus(p), where), otherPaths(in.Paths))
}

func otherPaths(paths []reconcile.Path) text {
	if len(paths) < 2 {
		return text{}
	}
	return own("and %s", present.Count(len(paths)-1, "other path"))
}

func firstStep(in present.Incident, brief bool) text {
	steps := in.FixSteps()
	if len(steps) == 0 {
		return text{}
	}
	label, step := "Fix", steps[0]
	if len(steps) > 1 {
		label = fmt.Sprintf("First of %d steps", len(steps))
	}
	step.Number = 0
	script, exact := stepBlock(step)
	if exact && step.Script != "" && len(script.mrkdwn) <= maxFirstStep && (!brief || step.Summary == "") {
		return join("\n", bold(own("%s:", label)), script)
	}
	words := prose(step.Summary, maxTitle)
	if len(in.Steps) > 0 && in.Steps[0].Kind == reconcile.StepPlan && in.Steps[0].State != "" {
		words = join(" ", words, own("Its state is"), code(present.StateName(in.Steps[0].State), maxName))
	}
	return labelled(label, words)
}

func formerly(a reconcile.Alert) text {
	var titles []text
	for _, title := range a.Formerly[:min(len(a.Formerly), 3)] {
		if title != a.Incident.Title {
			titles = append(titles, prose(title, 120))
		}
	}
	return labelled("Announced as", join("; ", titles...))
}

func flapping(a reconcile.Alert) text {
	if a.FlapWindow <= 0 {
		return text{}
	}
	rule := own("It comes and goes, so it stays open until it has been clean for %s.", span(a.FlapWindow))
	if a.Until.IsZero() {
		return rule
	}
	return join(" ", join("", own("No drift since "), date(a.Until), own(".")), rule)
}
