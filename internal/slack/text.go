package slack

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/enidrift/enidrift/internal/results"
	"github.com/enidrift/enidrift/internal/words"
)

// text is the same words in Slack's markup and for a terminal. Words from a
// report enter only through prose, code and codeBlock, which escape them.
type text struct{ mrkdwn, plain string }

var (
	escaper   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	linkLike  = regexp.MustCompile(`(?i)(https?|ftp|slack|mailto):`)
	pingLike  = regexp.MustCompile(`(?i)@(here|channel|everyone)`)
	backticks = regexp.MustCompile("``+")
	userID    = regexp.MustCompile(`^[UW][A-Z0-9]+$`)
	groupID   = regexp.MustCompile(`^S[A-Z0-9]+$`)
)

// own is for enidrift's fixed words.
func own(format string, args ...any) text {
	s := fmt.Sprintf(format, args...)
	return text{s, s}
}

// prose shows untrusted words on one line, in at most limit bytes.
func prose(s string, limit int) text {
	s = defuse(clean(s))
	for room := limit; ; {
		// The backticks of code spans take room too.
		shown := clip(s, room)
		marked := escaper.Replace(withCodeSpans(shown))
		if len(marked) <= limit || room <= 0 {
			return text{marked, shown}
		}
		room -= max(1, (len(marked)-limit)/2)
	}
}

// code shows an untrusted name in a code span, where Slack leaves _, * and :words: alone.
func code(s string, limit int) text {
	s = clip(defuse(clean(strings.ReplaceAll(s, "`", "ˋ"))), limit)
	if s == "" {
		return text{}
	}
	return text{"`" + escaper.Replace(s) + "`", s}
}

// codeBlock shows lines exactly. They must satisfy showable.
func codeBlock(lines string) text {
	return text{"```\n" + escaper.Replace(lines) + "\n```", lines}
}

// showable reports whether a code block can hold s unchanged, and hide none of it from the reader.
func showable(s string) bool {
	return utf8.ValidString(s) && !strings.Contains(s, "```") &&
		!strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) })
}

func bold(t text) text {
	return text{"*" + strings.ReplaceAll(t.mrkdwn, "*", "∗") + "*", t.plain}
}

// join puts a separator between the parts that are not empty.
func join(separator string, parts ...text) text {
	var mrkdwn, plain []string
	for _, p := range parts {
		if p.mrkdwn != "" {
			mrkdwn, plain = append(mrkdwn, p.mrkdwn), append(plain, p.plain)
		}
	}
	return text{strings.Join(mrkdwn, separator), strings.Join(plain, separator)}
}

// labelled returns nothing if there is nothing to label.
func labelled(label string, t text) text {
	if t.mrkdwn == "" {
		return t
	}
	return join(" ", bold(own("%s:", label)), t)
}

func parenthesised(t text) text {
	if t.mrkdwn == "" {
		return t
	}
	return join("", own("("), t, own(")"))
}

// span gives a length of time in its two largest units, down to minutes.
func span(d time.Duration) string {
	minutes := int(d / time.Minute)
	unit := func(n int, name string) string {
		if n == 0 {
			return ""
		}
		return words.Count(n, name)
	}
	switch days := minutes / (24 * 60); {
	case minutes < 1:
		return "under a minute"
	case days > 0:
		return words.Join(" ", unit(days, "day"), unit(minutes/60%24, "hour"))
	}
	return words.Join(" ", unit(minutes/60, "hour"), unit(minutes%60, "minute"))
}

// clean makes one line of s, without control, direction or invisible characters.
func clean(s string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsGraphic(r):
			return utf8.RuneError
		}
		return r
	}, s))
}

// defuse visibly breaks what a Slack client might act on even without markup.
func defuse(s string) string {
	s = linkLike.ReplaceAllString(s, "$1[:]")
	s = pingLike.ReplaceAllString(s, "＠$1")
	return backticks.ReplaceAllStringFunc(s, func(run string) string { return strings.Repeat("ˋ", len(run)) })
}

// clip shortens s so that it takes at most limit bytes once it is escaped.
func clip(s string, limit int) string {
	if len(s) <= limit && len(escaper.Replace(s)) <= limit {
		return s
	}
	used := len("…")
	for i, r := range s {
		if used += len(escaper.Replace(string(r))); used > limit {
			return s[:i] + "…"
		}
	}
	return s
}

// date is shown by Slack in each reader's time zone.
func date(t time.Time) text {
	utc := t.UTC().Format("2006-01-02 15:04 UTC")
	return text{fmt.Sprintf("<!date^%d^{date_short_pretty} {time}|%s>", t.Unix(), utc), utc}
}

func mention(name string) (t text, ok bool) {
	name = strings.TrimPrefix(name, "@")
	switch {
	case name == "here" || name == "channel":
		return text{"<!" + name + ">", "@" + name}, true
	case userID.MatchString(name):
		return text{"<@" + name + ">", "@" + name}, true
	case groupID.MatchString(name):
		return text{"<!subteam^" + name + ">", "@" + name}, true
	}
	return text{}, false
}

// mentions pings for the critical incidents that are new, worse or back.
func mentions(alerts ...results.Alert) text {
	const most = 30
	var all []text
	for _, a := range alerts {
		if a.Incident.Severity != results.Critical || !isAlarm(a) {
			continue
		}
		for _, name := range a.Mentions {
			if t, ok := mention(name); ok && len(all) < most && !slices.Contains(all, t) {
				all = append(all, t)
			}
		}
	}
	return join(" ", all...)
}

func pingsChannel(mentions text) bool {
	return strings.Contains(mentions.mrkdwn, "<!here>") || strings.Contains(mentions.mrkdwn, "<!channel>")
}
