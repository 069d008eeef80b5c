package report

import (
	"regexp"
	"strings"
)

var (
	// live matches the words that GitHub turns into mentions, references, links, emoji or formulas.
	// It does so after parsing, so no backslash stops it, and only a code span does.
	live = regexp.MustCompile(`(?i)\S*(@|\$|#\d|\bgh-\d|://|www\.|mailto:|\B:[\w+-]+:)\S*`)
	// markup matches what can open inline markup. Prose never starts a line, so blocks need no care.
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>&~#!]")
	backticks = regexp.MustCompile("`+")
)

// prose escapes a sentence. What it puts between backticks stays code.
func prose(s string) string {
	var b strings.Builder
	// pending gathers code until text follows, because two spans that touch would run together.
	var pending string
	text := func(t string) {
		if t != "" {
			b.WriteString(code(pending) + markup.ReplaceAllString(t, `\$0`))
			pending = ""
		}
	}
	for i, part := range splitAtBackticks(s) {
		if i%2 == 1 {
			pending += part
			continue
		}
		done := 0
		for _, word := range live.FindAllStringIndex(part, -1) {
			text(part[done:word[0]])
			// A comma after the word belongs to the sentence, and must not be copied with an ARN.
			span := strings.TrimRight(part[word[0]:word[1]], ",")
			pending, done = pending+span, word[0]+len(span)
		}
		text(part[done:])
	}
	return b.String() + code(pending)
}

// code writes s as a code span, or nothing if it is empty.
func code(s string) string {
	if s == "" {
		return ""
	}
	s = Printable(s)
	ticks := longerThanAnyRun(s, 1)
	if strings.Trim(s, "` ") != s {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// fence writes printable lines as a code block, or nothing if there are none.
func fence(language, lines string) string {
	if lines == "" {
		return ""
	}
	ticks := longerThanAnyRun(lines, 3)
	return ticks + language + "\n" + lines + "\n" + ticks
}

func longerThanAnyRun(s string, least int) string {
	for _, run := range backticks.FindAllString(s, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// tableRow joins escaped cells. A pipe ends a cell even inside a code span.
func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |"
}
